# needs: riscv64-linux-gnu-gcc qemu-riscv64 gdb-multiarch llvm-dwarfdump-19
# debug PROGRAM COMMAND...
debug() {
    llvm-dwarfdump-19 --verify --quiet "$1.o"
    rcc -static "$1.o" -o "$1"
    rm -f socket
    timeout 60 qemu-riscv64 -g socket "$1" > /dev/null &
    while [ ! -S socket ]; do sleep 0.05; done
    printf '%s\n' 'target remote socket' "${@:2}" continue > commands
    gdb-multiarch -nx -batch -x commands "$1" > said 2>&1
    wait
}

cat > limits.h <<'END'
#define LIMIT 5
#define TWICE(x) (2 * (x))
END
cat > plain.c <<'END'
#include "limits.h"
struct config { unsigned baud; unsigned char bits; };
static int scale(int v, int k)
{
    int t = v * k;
    return t + 1;
}
static int process(struct config *c, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += scale(i, c->bits);
    return sum;
}
#undef LIMIT
#define LIMIT 6
int main(int argc, char **argv)
{
    struct config c = {9600, 8};
    static struct __attribute__((scalar_storage_order("big-endian"))) { short port, pair[2]; } wire = {80, {1, 2}};
    int unused = wire.port - 80 + process(&c, LIMIT + argc);
    return 0;
}
END
rcc -Og -g3 -DFROM_COMMAND=7 -c plain.c
debug plain 'tbreak 10' continue 'tbreak scale if v == 2' continue next 'print t' 'print TWICE(LIMIT) + FROM_COMMAND' \
    'up 2' 'print &c' 'print c' 'print LIMIT' 'tbreak 22' continue 'print unused' 'print wire'
grep -q 'process (c=0x[0-9a-f]*, n=7) at plain.c:10' said
grep -q 'scale (v=2, k=8) at plain.c:5' said
for answer in '1 = 16' '2 = 17' '3 = (struct config \*) 0x' '4 = {baud = 9600, bits = 8' '5 = 6' '6 = 175' \
    '7 = {port = 80, pair = {1, 2}}'; do
    grep -q "^\$$answer" said
done

cat > small.c <<'END'
#define APART __attribute__((noipa))
volatile int sink;
APART void stop(void) { sink = 1; }
APART int inner(int lost, const char *name) { sink = lost; stop(); return 3; }
APART int middle(int passed) { sink = 2; return inner(passed, "name"); }
APART int outer(int kept) { return middle(kept) + kept; }
int main(int argc, char **argv) { return outer(argc + 41) != 45; }
END
for version in 5 4; do
    rcc -Os -gdwarf-$version -c small.c
    debug small 'tbreak stop' continue backtrace
    grep -q '^#1 .* inner (lost=lost@entry=42, name=name@entry=0x[0-9a-f]* "name")' said
    grep -q '^#2 .* middle (passed=passed@entry=42) at small.c:5' said
    grep -q '^#3 .* outer (kept=' said
done
