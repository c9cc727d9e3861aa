# needs: riscv64-linux-gnu-gcc qemu-riscv64
cat > t.c <<'END'
static int twice(int x) { return x ^ 1234; }
int other(int x);
int (*volatile handlers[])(int) = { twice, other };
__attribute__((noipa)) int dispatch(int which, int x) { return handlers[which](x) + 1; }
int main(int count, char **words)
{
    int sum = 0, expected = 0;
    for (int i = 0; i < 100; i++) {
        int which = count == 1 ? i % 20 == 0 : count == 2 ? i % 20 != 0 : i % 2;
        sum += dispatch(which, i);
        expected += (which ? i ^ 567 : i ^ 1234) + 1;
    }
    return sum != expected;
}
END
echo 'int other(int x) { return x ^ 567; }' > u.c
train() { rm -f t.gcda u.gcda; qemu-riscv64 trained "$@"; }
build() {
    rcc -O2 -flto -fprofile-use -fverify-rtl -c t.c u.c && rcc -static t.o u.o -o t
    qemu-riscv64 t && qemu-riscv64 t a && qemu-riscv64 t a b
    rcc-objdump --disassemble=dispatch t > code
}
rcc -O2 -fprofile-generate -ftest-coverage -c t.c u.c && rcc -fprofile-generate -static t.o u.o -o trained

train && build
grep -q ',1234' code && grep -q jalr code
riscv64-linux-gnu-gcov t.c > summary && grep -q '100.00%' summary

# The target may be in another file, and runs add up.
qemu-riscv64 trained a && qemu-riscv64 trained a && qemu-riscv64 trained a && qemu-riscv64 trained a && build
grep -q ',567' code

# With no favourite, the call stays as it is.
train a b && build
fails grep -Eq ',(567|1234)' code
