/* The callee may be given an accumulator that the interrupted code is using.  */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32 -fmd=results.md" } */
void filter(void);

__attribute__((interrupt)) void handler(void)
{
    filter(); /* { dg-error "must preserve acc0" } */
}
