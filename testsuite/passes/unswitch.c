/* An invariant test leaves the loop, which leaves one straight loop for each outcome.  */
/* { dg-options "-O2 -fdisable-rtl-unroll" } */

void shift(int *values, int count, int upward)
{
    for (int i = 0; i < count; i++)
        if (upward)
            values[i] <<= 3;
        else
            values[i] >>= 5;
}

/* { dg-final { scan-assembler-times {\.L\w+:\n(\t(lw|sw|slliw?|sraiw?|addi)\t[^\n]*\n){4}\tbne\t} 2 } } */
