/* Designators, elided braces and overrides give the same bytes in static and automatic objects.
   { dg-do run }
   { dg-options "-w" } */
#define CHECK(...) if (!(__VA_ARGS__)) return __LINE__

struct inner { short x, y; };
struct outer { char name[4]; struct inner parts[2]; union { int whole; char low; }; unsigned a : 3, : 2, b : 9; };
static const int seven = 7;
static int table[4];

#define CASES(storage) { \
  storage struct outer elided = { "abcd", 1, 2, 3, 4, 5, 6, 300 }; \
  storage struct outer overridden = { "abc", .name[1] = 'x', .parts[1] = { 1, 2 }, .parts[1] = { 3 }, \
                                      .whole = -1, .low = 1, .b = 1, .a = seven }; \
  storage int ranges[][3] = { [0 ... 1] = { [1 ... 2] = 9 }, [1][2] = 4, 5 }; \
  storage int *addresses[] = { table + 3, &table[1], (int *)((char *)&table + 8) }; \
  storage _Complex double product = (1 + 2i) * (3.0 - 1i); \
  storage char many[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, "xyz"[1], [20] = 1 }; \
  CHECK(elided.name[3] == 'd' && elided.parts[1].y == 4 && elided.whole == 5 && elided.a == 6 && elided.b == 300); \
  CHECK(overridden.name[1] == 'x' && overridden.name[2] == 'c' && overridden.parts[1].x == 3); \
  CHECK(overridden.parts[1].y == 0 && overridden.low == 1 && overridden.a == 7 && overridden.b == 1); \
  CHECK(sizeof ranges == 36 && ranges[0][2] == 9 && ranges[1][1] == 9 && ranges[1][2] == 4 && ranges[2][0] == 5); \
  CHECK(addresses[0] - table == 3 && addresses[1] - table == 1 && addresses[2] - table == 2); \
  CHECK(__real__ product == 5 && __imag__ product == 5); \
  CHECK(sizeof many == 21 && many[9] == 'y' && many[10] == 0 && many[20] == 1); \
}

static struct { int count; short items[]; } flexible = { 3, { 1, 2, 3 } };

int main(void)
{
  int calls = 0, once[3] = { [0 ... 2] = ++calls };
  CASES(static)
  CASES(auto)
  CHECK(calls == 1 && once[2] == 1 && flexible.items[2] == 3);
  return 0;
}
