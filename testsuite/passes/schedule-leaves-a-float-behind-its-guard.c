/* The comparison could raise a flag, so it does not fill the stall after the load.  */
/* { dg-options "-march=rv32imafc -mabi=ilp32f -O2" } */

void note(int);

void compare(const int *count, float a, float b)
{
    if (*count > 0)
        note(a < b);
}

/* { dg-final { scan-assembler {\tb[a-z]*\t.*\tf[lg]t\.s} } } */
