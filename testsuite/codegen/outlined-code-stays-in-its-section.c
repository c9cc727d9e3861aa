/* A script may put either function in RAM, so they share no routine. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -Oz -ffunction-sections" } */
#define WORK(p) (p[1] = p[2] * 77777 + p[3], p[4] ^= 99999, p[5] = p[6] * 55555 + p[7], p[8] |= 88888)

void in_flash(volatile int *p) { WORK(p); p[0] = 1; }
void in_ram(volatile int *p) { WORK(p); p[0] = 2; }

/* { dg-final { scan-assembler-not {(?m)^[^"\n]*outlined} } } */
