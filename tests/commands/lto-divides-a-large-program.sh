# needs: riscv64-unknown-elf-nm make gdb-multiarch
cat > main.c <<'END'
#define APART __attribute__((noinline))
int walk(int), jump(int), same_text(const char *);
extern int (*const steps[])(int), order[2], started;
const char *text(void);
static int counter = 5;
static _Thread_local int own = 3;
static APART int step(void) { return counter++ + own++; }
static APART int through_table(int a) { return steps[1](a); }
static APART int label(void) { int a; asm volatile("li %0, 7" : "=r"(a)); return a; }
__attribute__((constructor)) static void first(void) { order[started++] = 1; }
int main(void)
{
    return step() != 8 || walk(3) != 14 || through_table(4) != 15 || step() != 10 || jump(1) != 20 || label() != 7
        || !same_text(text()) || order[0] != 1 || order[1] != 2;
}
END
cat > other.c <<'END'
#define APART __attribute__((noinline))
int order[2], started;
static int counter = 10;
static APART int up(int a) { return a + ++counter; }
static APART int down(int a) { return a + counter; }
int (*const steps[])(int) = { up, down };
APART int walk(int a) { return steps[0](a); }
APART int jump(int a) { static void *const places[] = { &&one, &&two }; goto *places[a]; one: return 10; two: return 20; }
const char *text(void) { return "text"; }
__attribute__((noipa)) int same_text(const char *given) { return given == text(); }
__attribute__((constructor)) static void second(void) { order[started++] = 2; }
END
board="-march=rv32imac --libc=rcc" divided="--param lto-min-partition=1"
rcc $board -O2 -g -flto -fverify-rtl -c main.c
rcc $board -O1 -g -flto -fverify-rtl -c other.c
rcc $board $divided -flto=1 main.o other.o -o one 2> notes
test ! -s notes
rcc-sim one
test "$(riscv64-unknown-elf-nm -a one | grep -c ' a main.c')" -gt 3

# What the parts share stays local, and is described once.
riscv64-unknown-elf-nm one > symbols
test "$(grep -c ' t up$' symbols) $(grep -c ' [dg] counter' symbols)" = '1 2'
gdb-multiarch -batch -ex 'print started' -ex 'info line walk' one > answers
grep -q '= 0' answers && grep -q 'Line 7 of ".*other.c"' answers

rcc $board $divided -flto=5 main.o other.o -o five
cmp one five
printf 'made:\n\t+rcc %s -flto=auto main.o other.o -o made\n' "$board $divided" > Makefile
for jobs in 1 2 8; do rm -f made; make -s -j$jobs; cmp one made; done

# A table that is spread over a named section keeps its order, whichever parts use its entries.
cat > table.c <<'END'
#define USER(name) __attribute__((noipa)) int *of_##name(void) { return &name; }
__attribute__((section("table"))) int a = 1, b = 1, c = 1, d = 1;
USER(d) USER(b) USER(c) USER(a)
int main(void) { return *of_d() + *of_b() + *of_c() + *of_a() != 4; }
END
for parts in "" "$divided"; do
    rcc $board -O2 -flto $parts table.c -o table
    riscv64-unknown-elf-nm -n table | grep ' [a-d]$' | cut -d' ' -f3 > "order${parts:+-divided}"
done
test "$(wc -l < order)" = 4
cmp order order-divided
