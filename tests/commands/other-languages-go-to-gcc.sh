# needs: riscv64-unknown-elf-g++
echo 'template <int N> int times(int x) { return N * x * FACTOR; } extern "C" int triple(int x) { return times<3>(x); }' > t.cpp
echo 'int triple(int); int main(void) { return triple(4); }' > main.c
status=0
rcc -march=rv32imac -O2 -DFACTOR=2 -std=c++17 -fno-rtti -fno-exceptions -run main.c t.cpp 2> errors || status=$?
[ $status = 24 ]
grep "'-fno-rtti' is valid for another language" errors
rcc -march=rv32imac -DFACTOR=1 -MMD -c t.cpp -o out.o
grep '^out.o: t.cpp' out.d
