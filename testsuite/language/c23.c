/* { dg-do run }
   { dg-options "-std=c2x -pedantic-errors" } */
#define CHECK(...) if (!(__VA_ARGS__)) return __LINE__
#define IS(type, ...) static_assert(_Generic((__VA_ARGS__), type: true, default: false))

enum small : unsigned char { FIRST = 254, LAST };
constexpr struct { int width, height; } size = { 3, 0b100 };
static int grid[size.width * size.height];
static_assert(sizeof LAST == 1 && sizeof grid == 12 * sizeof(int) && 1'000 == 1000);
IS(bool, true);
IS(_BitInt(4), 7wb);
IS(unsigned _BitInt(3), 7uwb + 1uwb);
IS(unsigned char, u8'a');
IS(int *, (typeof_unqual(const int) *)nullptr);

[[nodiscard, gnu::noinline]] static int second(int, [[maybe_unused]] int value) { return value; }
static int *counter() { return &(static int){ 5 }; }

int main()
{
  auto pointer = grid;
  unsigned _BitInt(5) wraps = second(0, 30);
  int zeros[second(0, 3)] = {};
  IS(int *, pointer);
  wraps += 3uwb;
  ++*counter();
  CHECK(wraps == 1 && zeros[2] == 0 && *counter() == 6 && pointer != nullptr);
  goto end;
end:
}
