/* expect: PASS PASS PASS PASS FAIL FAIL XFAIL PASS PASS UNRESOLVED UNSUPPORTED */
/* { dg-options "-DREPLACED" } { dg-additional-options "-DADDED" } { dg-options "-DKEPT" } */
/* emit: add a0 */
/* emit: addw a0 */
/* { dg-final { scan-assembler "-DKEPT -DADDED" } } */
/* { dg-final { scan-assembler-not "REPLACED" } } */
/* { dg-final { scan-assembler-times {\madd\M\s} 1 } } */
/* { dg-final { scan-assembler-times " a0" 1 } } */
/* { dg-final { scan-assembler-not "addw" } } */
/* { dg-final { scan-assembler "subw" { xfail *-*-* } } } */
/* { dg-final { scan-assembler "subw" { target ilp32 } } } */
/* { dg-final { scan-rtl-dump-times " a0" 2 "final" } } */
/* { dg-final { scan-file scans.s "addw" } } */
/* { dg-final { scan-rtl-dump-not "a0" "absent" } } */
/* { dg-final { scan-tree-dump "a0" "optimized" } } */
