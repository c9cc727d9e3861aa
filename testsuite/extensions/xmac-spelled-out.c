/* { dg-options "-O2 -fmd=xmac.md -fmd-insn" } */
int mac(int sum, int a, int b) { return sum + a * b; }
/* { dg-final { scan-assembler {\.insn\s+4, 0x2c5850b\s+# x\.mac a0,a1,a2} } } */
