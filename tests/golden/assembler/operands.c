/* run: rcc -march=rv64gc -mabi=lp64d -O2 -Wno-asm -c %s -o %t/out.o */
long faults(long a, double d, int *p)
{
  asm volatile("add %0, %0, %1" : "+r"(a) : "f"(d));
  asm volatile("nop\n\t"
               "clz %0, %0" : "+r"(a));
  asm volatile("addi %0, %0, %[step]" : "+r"(a) : [step] "i"(4096));
  asm volatile("adi %0, %0, 1" : "+r"(a));
  asm volatile("addi %0, %0, 1" "slli %0, %0, 2" : "+r"(a));
  asm volatile("slli %0, %0, %1" : "+r"(a) : "r"(p));
  asm volatile("lw %0, %1" : "=r"(a) : "r"(p));
  asm volatile("amoadd.w zero, %1, %0" : "+m"(p[3]) : "r"(a));
  asm volatile("csrr %0, mstatos" : "=r"(a));
  asm volatile("scall");
  asm volatile("again: nop");
  asm volatile("again: nop");
  return a;
}
