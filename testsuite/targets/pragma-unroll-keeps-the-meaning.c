/* { dg-do run } */

#define TURNS 6
volatile int seen;

__attribute__((noipa)) int partly(const int *p, int n)
{
  int s = 0;
#pragma GCC unroll TURNS
  for (int i = 0; i < n; i++)
    s = s * 3 + p[i];
  return s;
}

__attribute__((noipa)) int nested(int n)
{
  int s = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 3; i++)
#pragma GCC unroll 1
    for (int j = 0; j < n; j++)
      s += (seen = i) * j;
  return s;
}

int main(void)
{
  static const int data[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  for (int n = 0, expected = 0; n < 11; expected = expected * 3 + data[n++])
    if (partly(data, n) != expected)
      return 1;
  return nested(5) != 30;
}
