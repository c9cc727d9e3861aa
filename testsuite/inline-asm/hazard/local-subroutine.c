/* A `jal` to the template's own label writes its link register, and comes back. */
/* { dg-options "-march=rv32imac -mabi=ilp32" } */
long address(void)
{
    long here;
    asm volatile("jal 1f\n1: mv %0, ra" : "=r"(here)); /* { dg-warning "changes ra" } */
    asm volatile("jal t0, 1f\nj 2f\n1: li %0, 1\njr t0\n2:" : "=r"(here)); /* { dg-warning "changes t0" } */
    asm volatile("jal t0, 1f\nj 2f\n1: li %0, 1\njr t0\n2:" : "=r"(here) : : "t0");
    return here;
}
