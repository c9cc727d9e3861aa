/* Dividing by zero gives the same whatever the register held.  */
/* { dg-do assemble } */
void relax(void)
{
    int dummy;
    asm volatile("div %0, %0, zero" : "=r"(dummy));
}
