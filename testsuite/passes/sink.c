/* A division is done only on the path that needs it.  */
/* { dg-options "-O2" } */

void report(int);

void check(int total, int count, int failed)
{
    int mean = total / count;
    if (failed)
        report(mean);
}

/* { dg-final { scan-assembler {\tb[a-z]+\t.*\mdivw?\M} } } */
