/* A sign extension goes if nothing reads the upper bits, and stays for a comparison. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2 -fno-pie" } */

void stored(long x, int *p, int n) { int low = x; if (n) p[n] = low; else *p = low + 1; }
int compared(long x, int y) { return (int)x < y; }

/* { dg-final { scan-assembler-times {sext\.w|addiw\s+\w+,\w+,0} 1 } } */
