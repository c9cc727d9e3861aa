/* Dividing by zero gives the same whatever the register held.  */
/* { dg-do assemble } */
void relax(void)
{
    int dummy;
    asm volatile("div %0, %0, zero" : "=r"(dummy));
}

/* Nor does an instruction whose result is a choice read its destination.  */
#ifdef __riscv_flen
float magnitude(float x)
{
    asm("fabs.s %0, %1" : "=f"(x) : "f"(x));
    return x;
}
#endif
