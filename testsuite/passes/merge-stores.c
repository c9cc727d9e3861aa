/* Neighbouring constants are stored at once, where the address is known to be aligned for that. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

struct aligned { int word; char a, b, c, d; } whole;
void clear(void) { whole.a = 0, whole.b = 0, whole.c = 0, whole.d = 0; }
void bytes(char *p) { p[0] = p[1] = 0; }

/* { dg-final { scan-assembler-times {\ssw\s} 1 } } */
/* { dg-final { scan-assembler-times {\ssb\s} 2 } } */
