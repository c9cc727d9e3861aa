/* { dg-do run } */
__asm__(".text\n.balign 4\ncall 1f\n1: ret\n.balign 16, 0\ntable: .word 5\n.balign 4");
extern char table[];
int main(void) { char *volatile address = table; return (unsigned long)address & 15; }
