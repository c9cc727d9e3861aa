/* The secret is in a register only while it is stored or compared. */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fstack-protector-all" } */
int f(int x) { return x; }
/* { dg-final { scan-assembler {lw\t(\w+),[^\n]*\n\tsw\t[^\n]*\n\tli\t\w+,0} } } */
/* { dg-final { scan-assembler {xor\t[^\n]*\n\tli\t\w+,0} } } */
