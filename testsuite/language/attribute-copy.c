/* { dg-do compile } */
/* { dg-additional-options "-Werror=return-type" } */
__attribute__((noreturn, section(".boot"), weak)) void stop(void);
__attribute__((copy(stop))) void halt(void) { for (;;) {} }
int caller(void) { halt(); }

int first __attribute__((aligned(64)));
int second __attribute__((copy(first)));
_Static_assert(__alignof__(second) == 64, "");
/* { dg-final { scan-assembler {\.section\s+"?\.boot} } } */
/* { dg-final { scan-assembler-not {\.weak\s+halt} } } */
