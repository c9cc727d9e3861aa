/* Indexes become pointers, and the counter goes.  */
/* { dg-options "-O2 -fdisable-rtl-unroll" } */

void add_neighbours(int *to, const int *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i] + from[i + 1] * from[i + 2];
}

/* The loop holds only its accesses, its arithmetic, a step for each pointer and the test.  */
/* { dg-final { scan-assembler {\.L\w+:\n(\t(lw|sw|mulw?|addw?)\t[^\n]*\n|\taddi\t\w+,\w+,4\n){8}\tbne\t} } } */
