/* An unsigned index that its test keeps from wrapping is not extended in every turn.  */
/* { dg-options "-O2 -march=rv64gc -mabi=lp64d -fdisable-rtl-unroll" } */

long sum(const long *values, unsigned from, unsigned to)
{
    long sum = 0;
    for (unsigned i = from; i < to; i++)
        sum += values[i];
    return sum;
}

/* { dg-final { scan-assembler {\.L\w+:\n(\t(ld|add|addi)\t[^\n]*\n){3}\tbne\t} } } */
