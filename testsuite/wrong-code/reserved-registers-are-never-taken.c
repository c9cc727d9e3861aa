/* Not for a tail call, a large frame, an aligned frame or the outliner. */
/* { dg-options "-march=rv32imac -mabi=ilp32 -Oz -ffixed-t0 -ffixed-t1 -ffixed-s1 -msave-restore" } */
int work(void *);
int last(void *p) { return work(p); }
int large(void) { char buffer[5000]; return work(buffer) + 1; }
int aligned(int n) { _Alignas(64) char fixed[64]; char varying[n]; return work(fixed) + work(varying); }
#define BODY(n) long f##n(volatile long *p) { p[100] = p[201] * p[302] ^ p[403]; p[504] = p[105] * p[206]; return n; }
BODY(1) BODY(2) BODY(3) BODY(4)
/* { dg-final { scan-assembler-not {\m(t0|t1|s1|tail)\M} } } */
