/* Loops that only count, fill or copy are no loops in the end.  */
/* { dg-options "-O2 -march=rv64gc -mabi=lp64d" } */

int first[500], second[500];

int count(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += 3; return sum; }
void nothing(void) { for (int i = 0; i < 1000; i++) for (int j = 0; j < 1000; j++) continue; }
void clear(long *values, int n) { for (int i = 0; i < n; i++) values[i] = 0; }
void copy(void) { for (int i = 0; i < 500; i++) first[i] = second[i]; }

/* { dg-final { scan-assembler-not {\mb(ne|eq)\M} } } */
/* { dg-final { scan-assembler {memset} } } */
/* { dg-final { scan-assembler {memcpy} } } */
