/* Bytes beside a word are cleared together. A word that a call may keep from being stored says nothing of them. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
void may_not_return(void);

void beside(char *p, int n) { p[4] = p[5] = p[6] = p[7] = 0; *(int *)p = n; }
void astride(char *p, int n) { *(int *)p = n; p[5] = p[6] = 0; }
void before_a_call(char *p, int n) { p[4] = p[5] = 0; may_not_return(); *(int *)p = n; }

/* { dg-final { scan-assembler-times {\ssw\s+zero,4\(} 1 } } */
/* { dg-final { scan-assembler-times {\ssb\s+zero} 4 } } */
