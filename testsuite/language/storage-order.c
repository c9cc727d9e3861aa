/* { dg-do run } */
#define CHECK(holds) ((holds) ? (void)0 : __builtin_abort())
#define HOLDS(object, bytes) CHECK(__builtin_memcmp(&object, bytes, sizeof bytes - 1) == 0)

struct native { short value; };
struct __attribute__((packed, scalar_storage_order("big-endian"))) header {
  unsigned version : 4, length : 4;
  signed offset : 13;
  unsigned flags : 3;
  short port;
  unsigned short grid[2][2];
  struct native inner;
  float ratio;
  long long stamp;
};
#pragma scalar_storage_order big-endian
struct word { unsigned high : 12, low : 20; };
#pragma scalar_storage_order default
struct plain { unsigned value; };

#define VALUES {4, 5, -2, 3, -256, {{1, 2}, {3, 0x405}}, {0x607}, 1.5f, 0x0102030405060708}
#define BYTES "\x45\xff\xf3\xff\0" "\0\1\0\2\0\3\4\5" "\7\6" "\x3f\xc0\0\0" "\1\2\3\4\5\6\7\10"
const struct header fixed = VALUES;

__attribute__((noipa)) static void check(const struct header *h, int i)
{
  HOLDS(*h, BYTES);
  CHECK(h->version == 4 && h->length == 5 && h->offset == -2 && h->flags == 3 && h->port == -256);
  CHECK(h->grid[i][i] == 0x405 && h->inner.value == 0x607 && h->ratio == 1.5f && h->stamp == 0x0102030405060708);
}

int main(void)
{
  volatile int one = 1;
  struct header local = VALUES, built = {one + 3, 5, -one - 1, 3, -255 - one};
  check(&fixed, 1);
  check(&local, 1);
  CHECK(fixed.port == -256);
  built.grid[0][0]++, built.grid[0][one] = 2, built.grid[one][0] += 3, built.grid[one][one] = 0x405;
  built.inner.value = 0x607, built.ratio = 1.5f, built.stamp = fixed.stamp;
  check(&built, 1);

  struct word word = {0x123, 0};
  struct plain plain = {1};
  typedef struct plain __attribute__((scalar_storage_order("big-endian"))) reversed;
  reversed copy = {one};
  HOLDS(copy, "\0\0\0\1");
  word.low = 0x45678;
  HOLDS(word, "\x12\x34\x56\x78");
  HOLDS(plain, "\1\0\0\0");
  return 0;
}
