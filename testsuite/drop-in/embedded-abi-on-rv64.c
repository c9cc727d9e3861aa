/* { dg-do assemble } */
/* { dg-options "-march=rv64emc -mabi=lp64e -O2 -save-temps" } */

#if !__riscv_abi_rve || !__riscv_64e
#error this is not LP64E
#endif
long seventh(long a, long b, long c, long d, long e, long f, long g) { return g; }

/* { dg-final { scan-assembler {ld\s+a0,0\(sp\)} } } */
