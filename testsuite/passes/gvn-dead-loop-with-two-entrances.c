/* Both entrances of the loop turn out to be dead, while each of its halves still seems to be reached from the other. */
/* { dg-do run } */
/* { dg-options "-O2" } */
int cell;

__attribute__((noipa)) int f(int *p, int y)
{
    cell = 0;
    if (cell == 1) goto second;
    if (cell == 2) goto first;
    return y - 3;
first:
    *p ^= y;
    if (y == 5) return 1;
second:
    if (--y != 7) goto first;
    return 2;
}

int main(void) { return f(&cell, 3); }
