/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fmd=results.md" } */

void fill(long long sum)
{
    asm volatile("r.mac %0,%1,%1" : "+wa"(sum) : "r"(3)); /* { dg-error "must enter or leave an added register" } */
}
