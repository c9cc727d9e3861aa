/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O2" } */

typedef int eight __attribute__((vector_size(32)));

__attribute__((noipa)) void gather(eight *total, const eight *rows, int n)
{
    eight sum = *total;
    for (int i = 0; i < n; i++)
        sum += rows[i] * rows[i] ^ (rows[i] > 2);
    *total = sum;
}

int main(void)
{
    static eight total = {100}, rows[2] = {{1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2, 2, 2, 2, 2, 2}};
    gather(&total, rows, 2);
    return total[0] != 105 || total[7] != -61;
}

/* { dg-final { scan-assembler-times {vse32\.v} 1 } } */
/* { dg-final { scan-assembler {vmul\.vv} } } */
