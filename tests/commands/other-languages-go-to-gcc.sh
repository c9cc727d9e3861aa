# needs: riscv64-unknown-elf-g++
echo 'template <int N> int times(int x) { return N * x * FACTOR; } extern "C" int triple(int x) { return times<3>(x); }' > t.cpp
echo 'int triple(int); int main(void) { return triple(4); }' > main.c
status=0
rcc -march=rv32imac -O2 -DFACTOR=2 -std=c++17 -fno-rtti -fno-exceptions -run main.c t.cpp 2> errors || status=$?
[ $status = 24 ]
grep "'-fno-rtti' is valid for another language" errors
rcc -march=rv32imac -DFACTOR=1 -MMD -c t.cpp -o out.o
grep '^out.o: t.cpp' out.d

# It finds the C library, under C++'s names too.
cat > library.cpp <<'END'
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits.h>
#include <math.h>
int main() { assert(std::strlen("a")); std::printf("%d\n", std::atoi("41") + (int)sizeof(std::uint8_t)); }
END
rcc -march=rv32imac -fsyntax-only library.cpp
rcc -march=rv32imac --libc=rcc -fno-exceptions library.cpp -lstdc++ -o library
test "$(rcc-sim library)" = 42
