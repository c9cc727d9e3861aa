/* Functions of every level call and inline one another. */
/* { dg-do run } */

static int total;
static inline __attribute__((always_inline)) int sum(const int *p, int n)
{
  int s = 0;
  for (int i = 0; i < n; i++)
    s += p[i] > 2 ? p[i] : -p[i];
  return s;
}
static int helper(int x, int unused) { return total += x; }

#define AT(name, level) \
  __attribute__((optimize(level))) static int name(int n) { int a[] = {1, 2, 3, 4, 5}; return helper(sum(a, n), 7); }
AT(none, 0)
AT(some, "O1")
AT(much, "-O3")
AT(small, "s")

__attribute__((optimize("wrapv"), noipa)) int grows(int x) { return x + 1 > x; }

int main(void) { return none(5) != 9 || some(4) != 13 || much(3) != 13 || small(5) != 22 || grows(__INT_MAX__); }
