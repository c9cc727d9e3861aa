/* A dot product, whose inner loop xmac.md turns into one instruction fewer.  */
#include <stdio.h>

enum { LENGTH = 256 };

int left[LENGTH], right[LENGTH];

__attribute__((noinline)) int dot(const int *a, const int *b, int length)
{
    int sum = 0;
    for (int i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(void)
{
    int total = 0;
    for (int i = 0; i < LENGTH; i++)
        left[i] = right[LENGTH - 1 - i] = i;
    for (int length = 0; length <= LENGTH; length++)
        total ^= dot(left, right, length);
    printf("%d\n", total);
    return 0;
}
