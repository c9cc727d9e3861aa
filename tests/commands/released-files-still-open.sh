# What users stored with a release opens in every later one. `tests/released/N` holds files in version N of the formats.
released=$(dirname "$0")/../released/1
cat >main.c <<'C'
#include <stdio.h>
extern int calls;
int weighted(int count);
double halve(long long number);
int sample(int index) { return index + 1; }
int main(void) { int sum = weighted(6); printf("%d %d %.1f\n", sum, calls, halve(5)); }
C

# Such an object does not carry its description, so the tools are given it.
for options in -O2 '-Os -flto -Wl,--gc-sections'; do
    rcc -march=rv32imac --libc=rcc -fmd="$released/xmac.md" $options main.c "$released/library.o" -o program
    test "$(rcc-sim program)" = '152 1 2.5'
done
rcc-objdump -d -fmd="$released/xmac.md" "$released/library.o" | grep 'x\.mac'

# Vendors' descriptions that users copied then, and whose names are also built in.
echo 'int least(int a, int b) { return a < b ? a : b; } int either(int c, int a, int b) { return c ? a : b; }' >choose.c
rcc -march=rv32imac -O2 -fmd="$released/xcvalu.md" -S choose.c -o - | grep 'cv\.min'
rcc -march=rv32imac -O2 -fmd="$released/xtheadcondmov.md" -S choose.c -o - | grep 'th\.mv'
