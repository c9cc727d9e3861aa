/* Macros for system calls tie an input to an output that is already read. */
/* { dg-do run } */

int main(void) {
    register long a0 asm("a0") = 20;
    asm volatile("add %0, %0, %1" : "+r"(a0) : "0"(a0));
    return a0 != 40;
}
