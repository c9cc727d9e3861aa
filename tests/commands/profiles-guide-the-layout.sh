# needs: riscv64-linux-gnu-gcc qemu-riscv64
cat > t.c <<'END'
__attribute__((noipa)) void left(void) {}
__attribute__((noipa)) void right(void) {}
int turns;
__attribute__((noipa)) void choose(int x) { if (x > 1) left(); else right(); turns++; }
int main(int count, char **words) { for (int i = 0; i < 100; i++) choose(count); return 0; }
END
first_call() { rcc -O2 -fprofile-use -S t.c && grep -Em1 'call\s+(left|right)' t.s; }
rcc -O2 -fprofile-generate -static t.c -o t
qemu-riscv64 t
first_call | grep -q right
for run in 1 2 3; do qemu-riscv64 t argument; done
first_call | grep -q left

sed -i 's/turns++;/if (x) turns++;/' t.c
rcc -O2 -fprofile-use -c t.c 2>&1 | grep -q "profile of 'choose' is out of date"
truncate -s 42 t.gcda
fails rcc -O2 -fprofile-use -c t.c
rm t.gcda
rcc -O2 -fprofile-use -c t.c 2>&1 | grep -q 'Wmissing-profile'

# A function that never ran is compiled for size.
cat > c.c <<'END'
int table[64];
__attribute__((noipa)) int third(int x) { return x / 3; }
int main(int count, char **words) { return count > 5 ? third(count) : 0; }
END
rcc -O2 -S c.c && fails grep -q divw c.s
rcc -O2 -fprofile-generate -static c.c -o c && qemu-riscv64 c
rcc -O2 -fprofile-use -S c.c && grep -q divw c.s
