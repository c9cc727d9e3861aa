/* Two asm statements with the same operands are still two statements.  */
/* { dg-options "-Os" } */
void after(void);
void either(int which)
{
    if (which)
        asm volatile("fence r, r");
    else
        asm volatile("fence w, w");
    after();
}
/* { dg-final { scan-assembler "r, ?r" } } */
/* { dg-final { scan-assembler "w, ?w" } } */
