/* { dg-do run } */
#include <stdarg.h>
#define CHECK(holds) ((holds) ? (void)0 : __builtin_abort())
#define APART __attribute__((noipa))

APART static int twice(int (*function)(int), int x) { return function(function(x)); }

APART static int three_deep(int a)
{
  int b = 10;
  int middle(int c)
  {
    int inner(int d) { return b++, a + c + d; }
    return twice(inner, 1) + inner(0);
  }
  return middle(100) + b;
}

APART static int forward(int n)
{
  int calls = 0;
  auto int is_odd(int);
  int is_even(int n) { return calls++, n == 0 || is_odd(n - 1); }
  int is_odd(int n) { return calls++, n != 0 && is_even(n - 1); }
  return is_even(n) * 100 + calls;
}

/* Each level of the recursion has a trampoline of its own. */
APART static int levels(int depth, int (*outer)(int))
{
  int mine(int x) { return outer ? outer(x) * 10 + depth : depth; }
  return depth == 3 ? mine(0) : levels(depth + 1, mine);
}

struct large { long words[5]; };

APART static long shares_parameters(struct large large, int n, double scale)
{
  int row[n];
  char aligned __attribute__((aligned(64))) = 3;
  APART long many(int a, int b, int c, int d, int e, int f, int g, int h, int i, ...)
  {
    va_list list;
    va_start(list, i);
    row[n - 1] = va_arg(list, int);
    CHECK((unsigned long)&aligned % 64 == 0);
    return large.words[4]++ + a + h + i + sizeof row + scale + aligned;
  }
  long sum = many(1, 2, 3, 4, 5, 6, 7, 8, 9, 77);
  return sum + row[n - 1] + large.words[4];
}

APART static void clobber_stack(void) { volatile char junk[256]; for (int i = 0; i < 256; i++) junk[i] = -1; }

APART static int escapes(int n)
{
  __label__ found;
  int seen = 0, array[n];
  int visit(int x) { if (++seen == 2) goto found; return x; }
  for (int i = 0; i < n; i++) array[i] = i;
  twice(visit, 1);
  return -1;
found:
  clobber_stack();
  return seen * 100 + array[n - 1] + array[1];
}

APART static int escapes_within_expression(int x)
{
  return x * 3 + ({ __label__ out; int r = 1;
                    void middle(void) { void inner(void) { r = 5; goto out; } inner(); r = 9; }
                    middle(); r = 7; out: r; });
}

APART static int variable_records(int n)
{
  struct text { char bytes[n]; } first;
  struct text shifted(struct text text, int by) { for (int i = 0; i < n; i++) text.bytes[i] += by; return text; }
  for (int i = 0; i < n; i++) first.bytes[i] = i;
  struct text second;
  second = shifted(shifted(first, 1), 10);
  return first.bytes[n - 1] * 100 + second.bytes[n - 1];
}

static int last(int n; int rows[][n], int n) { return rows[1][n - 1]; }

int main(void)
{
  int alone(int x) { return x + 1; }
  static int (*constant)(int) = alone;
  CHECK(twice(constant, 1) == 3);
  CHECK(three_deep(1000) == 2201 + 1100 + 13);
  CHECK(forward(6) == 107);
  CHECK(levels(1, 0) == 123);
  CHECK(shares_parameters((struct large){{0, 0, 0, 0, 50}}, 3, 2.0) == 85 + 77 + 51);
  CHECK(escapes(40) == 240);
  CHECK(escapes_within_expression(2) == 11);
  CHECK(variable_records(4) == 314);
  CHECK(last((int[][2]){{1, 2}, {3, 4}}, 2) == 4);
  return 0;
}
