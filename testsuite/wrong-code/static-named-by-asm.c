/* An asm calls the function by name, so it keeps its parameters and its body. */
/* { dg-do run } */
static __attribute__((noinline)) long scale(long x, long by) { return x * by; }
long through_asm(long, long);
__asm__(".text\n.balign 4\nthrough_asm: tail scale");
int main(void) { return scale(2, 3) != 6 || through_asm(4, 5) != 20; }
