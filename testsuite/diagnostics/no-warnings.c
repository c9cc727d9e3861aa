/* Idioms that resemble mistakes, and that GCC lets pass.
   { dg-options "-Wall -Wextra -Wshadow -Werror" } */
int printf(const char *, ...);
_Noreturn void fail(void);
enum colour { RED, GREEN };

int returns(int x, enum colour colour)
{
  if (x) goto spin;
  switch (colour) {
  case RED: return 1;
  default: do fail(); while (0);
  }
spin:
  while (1)
    if (x++ == 9) return 0;
}

int compares(int a, unsigned b, unsigned char c, short s)
{
  int chained, last;
  chained = last = a;
  if ((a = chained))
    return (a & 7) < b || c < b || (s > 0) == b || sizeof a > 2;
  return sizeof(int) > 4 ? a << 40 : 0 && 1 / 0;
}

void converts(unsigned char *byte, unsigned *word, __SIZE_TYPE__ size, short half)
{
  *byte = -1;
  *word = 1 << 31;
  printf("%zu %hd %c %-8.*s %p %lx %Lg%%\n", size, half, *byte, 2, byte, (void *)word, 1L, 1.0L);
}
