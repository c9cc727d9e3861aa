# needs: riscv64-linux-gnu-gcc riscv64-linux-gnu-gcov riscv64-unknown-elf-gcc qemu-riscv64
cat > t.c <<'END'
#include <stdlib.h>
int sink;
static int classify(int x)
{
    switch (x % 4) {
    case 0:
        return 10;
    case 1:
        sink++;
        break;
    default:
        if (x > 5 && x < 7)
            goto out;
        sink--;
    }
    sink *= 2;
out:
    return x;
}
void never(void)
{
    sink = 1;
}
static void leave(int code)
{
    if (code >= 0)
        exit(code);
    sink = 2;
}
int main(void)
{
    int total = 0, i;
    for (i = 0; i < 10; i++) {
        if (i == 3)
            continue;
        total += classify(i);
    }
    do
        total--;
    while (total & 3);
    while (1) {
        if (++i > 12)
            break;
    }
    leave(-1);
    leave(0);
    return 1;
}
END
# The lines that have counts, but for bare braces and labels, which compilers treat as they like.
counts() { riscv64-linux-gnu-gcov -t "$@" 2> errors | grep -vE '^ *-:|: *(\{|\}|do|out:|while \(1\) \{)$' | tr -d '*'; test ! -s errors; }
riscv64-linux-gnu-gcc --coverage -static t.c -o t
qemu-riscv64 t && qemu-riscv64 t
counts t.c | tr -d ' ' > wanted
grep -q '^18:3:' wanted

for level in -O0 '-O2 -fprofile-update=atomic'; do
    rm t.gcno
    # The first run replaces the counts of the other build, and the second adds to them.
    rcc $level -fverify-rtl --coverage -static t.c -o t
    qemu-riscv64 t && qemu-riscv64 t
    counts t.c | tr -d ' ' | diff wanted -
    rm t.gcda
done

rcc -Os -march=rv32imac --coverage -c t.c
rcc -march=rv32imac --coverage --oslib=semihost t.o -o firmware
rcc-sim --allow . firmware && rcc-sim --allow . firmware
counts t.c | tr -d ' ' | diff wanted -

rcc --coverage -static t.c -o other
GCOV_PREFIX=moved/here GCOV_PREFIX_STRIP=99 qemu-riscv64 other
test -f other-t.gcno -a -f moved/here/other-t.gcda
