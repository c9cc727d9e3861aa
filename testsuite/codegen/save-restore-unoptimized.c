/* Build systems link their probes at -O0 with -nostdlib, where libgcc's routines are not to be had.  */
/* { dg-options "-O0 -msave-restore" } */
int callee(void);
int main(void) { return callee() + 1; }
/* { dg-final { scan-assembler-not {__riscv_(save|restore)} } } */
