/* Bytes may lie anywhere, so a loop of words cannot copy them.  */
/* { dg-options "-O2 -ffreestanding" } */
struct text { char bytes[200]; };
void copy(struct text *to, const struct text *from) { *to = *from; }
/* { dg-final { scan-assembler "memcpy" } } */
