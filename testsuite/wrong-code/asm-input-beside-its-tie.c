/* An early-clobbered output shares no register with an input, even one whose value is also tied to it.  */
/* { dg-do run } */

__attribute__((noinline)) long sum(long x)
{
    long r;
    asm("addi %0, %0, 1; add %0, %0, %1" : "=&r"(r) : "r"(x), "0"(x));
    return r;
}

int main(void) { return sum(10) != 21; }
