/* The early exit comes before the frame is made. */
/* { dg-options "-O2" } */
int slow(int);

int cached(int *cache, int key)
{
    if (cache[key])
        return cache[key];
    return cache[key] = slow(key) + slow(key + 1);
}
/* { dg-final { scan-assembler {\mb(eq|ne)z?\M.*addi\s+sp,\s*sp,\s*-} } } */
/* { dg-final { scan-assembler-not {addi\s+sp,\s*sp,\s*-.*\mb(eq|ne)} } } */
