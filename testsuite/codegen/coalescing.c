/* A loop's variables stay in their registers. */
/* { dg-options "-O2" } */
unsigned long hash(const unsigned char *text, unsigned long seed)
{
    do
        seed = (seed << 5) ^ *text;
    while (*++text);
    return seed >> 1;
}
/* { dg-final { scan-assembler-not {\m(mv|j|sp)\M} } } */
