/* A store that is overwritten unread goes, unless it is volatile or may be read between. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

void twice(int *p, int *q) { *p = 1; *q = 5; *p = 2; }
void device(volatile short *p) { *p = 1; *p = 2; }
int read_between(char *p, char *q) { *p = 1; int seen = *q; *p = 2; return seen; }

/* { dg-final { scan-assembler-times {\ssw\s} 2 } } */
/* { dg-final { scan-assembler-times {\ssh\s} 2 } } */
/* { dg-final { scan-assembler-times {\ssb\s} 2 } } */
