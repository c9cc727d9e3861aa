/* memset does not become a call of itself, and a copy that may overlap stays a loop.  */
/* { dg-options "-O2" } */

void *memset(void *memory, int byte, __SIZE_TYPE__ size)
{
    for (char *p = memory; size--;)
        *p++ = byte;
    return memory;
}

void smear(char *to, const char *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

/* { dg-final { scan-assembler-not {\m(call|tail)\M} } } */
