/* A static that nothing writes is a constant, unless it is marked as used. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

static int fixed = 1234;
static int patched __attribute__((used)) = 77;
int first(void) { return fixed; }
int second(void) { return patched; }

/* { dg-final { scan-assembler-times {li\s+a0,1234} 1 } } */
/* { dg-final { scan-assembler-times {%lo\(patched\)} 1 } } */
