/* A volatile one is still read byte by byte. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
struct __attribute__((packed)) header { char kind; long length; };

long length(const struct header *p) { return p->length; }
long of_device(const volatile struct header *p) { return p->length; }

/* { dg-final { scan-assembler-times {\mld\M} 2 } } */
/* { dg-final { scan-assembler-times {\mlbu?\M} 8 } } */
