/* { dg-do compile } */
__attribute__((symver("open@V1"))) int old_open(void) { return 1; }
__attribute__((symver("open@@V2"), symver("create@V2"))) int new_open(void) { return 2; }
/* { dg-final { scan-assembler {\.symver old_open, open@V1} } } */
/* { dg-final { scan-assembler-times {\.symver new_open} 2 } } */
