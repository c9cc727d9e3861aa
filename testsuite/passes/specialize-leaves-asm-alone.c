/* A copy of the function would define the asm's label twice.  */
/* { dg-do assemble } */
/* { dg-options "-O2" } */
__attribute__((noinline)) void divide(int *p, int count, int divisor)
{
    asm volatile("marker: nop");
    for (int i = 0; i < count; i++)
        p[i] = p[i] / divisor + p[i + count] % divisor;
}
void by_seven(int *p, int count) { divide(p, count, 7); }
