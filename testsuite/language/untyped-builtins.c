/* { dg-do run } */
#define CHECK(holds) ((holds) ? (void)0 : __builtin_abort())
#define APART __attribute__((noipa))

APART static double sum(int a, float b, long long c, double d, int e, int f, int g, int h, int i, int j, int k)
{
  return (double)a + b + c + d + e + f + g + h + i + j + k;
}

APART static double forward(int a, float b, long long c, double d, int e, int f, int g, int h, int i, int j, int k)
{
  __builtin_return(__builtin_apply((void (*)())sum, __builtin_apply_args(), 32));
}

struct inner { char c; short s; };
struct padded { char c; int bits : 3, : 2, more : 1; struct inner pair[2]; union { char c; struct inner i; } u; };

APART static void padding(int n)
{
  struct padded rows[n];
  __builtin_memset(rows, -1, sizeof rows);
  __builtin_clear_padding(&rows);
  CHECK(__builtin_memcmp(&rows[n - 1], "\377\47" "\377\0\377\377" "\377\0\377\377" "\377\0\377\377" "\0\0", 16) == 0);
}

__attribute__((cold, aligned(16))) void marked(void);
struct __attribute__((packed)) tight { char c; int i; };
_Static_assert(__builtin_has_attribute(marked, cold) && !__builtin_has_attribute(marked, hot), "");
_Static_assert(__builtin_has_attribute(marked, aligned(16)) && !__builtin_has_attribute(marked, aligned(8)), "");
_Static_assert(__builtin_has_attribute(struct tight, packed) && !__builtin_has_attribute(struct inner, packed), "");

int main(void)
{
  CHECK(forward(1, 0.5f, 1LL << 40, 0.25, 2, 3, 4, 5, 6, 7, 8) == (1LL << 40) + 36.75);
  CHECK(__builtin_call_with_static_chain(sum(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2), "chain") == 3);
  padding(3);
  return 0;
}
