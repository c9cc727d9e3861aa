# needs: riscv64-unknown-elf-nm riscv64-unknown-elf-ar riscv64-unknown-elf-objcopy
cat > main.c <<'END'
extern int factor, unread;
int scaled(int), chosen(void), first_alias(void);
static int counter = 1;
static __attribute__((noinline)) int step(void) { return counter++; }
int main(void)
{
    unread = 1;
    return scaled(step()) != 7 * 12 || step() != 2 || chosen() != 2 || first_alias() != 1 || factor != 7;
}
END
cat > scaled.c <<'END'
int factor = 7, unread;
static int counter = 11;
static __attribute__((noinline)) int step(void) { return counter++; }
int scaled(int a) { return (a + step()) * factor; }
__attribute__((weak)) int chosen(void) { return 1; }
int first_alias(void) __attribute__((alias("chosen")));
int never_called(void) { return 3; }
__attribute__((used)) int asked_for(void) { return 4; }
END
echo 'int chosen(void) { return 2; }' > chosen.c
board="-march=rv32imac --libc=rcc"
has() { riscv64-unknown-elf-nm "$1" | grep -q " $2\$"; }

rcc $board -O2 -g -flto -fverify-rtl -c main.c chosen.c
rcc $board -Os -g -flto -fverify-rtl -c scaled.c
rcc $board main.o scaled.o chosen.o -o whole 2> notes
test ! -s notes
rcc-sim whole
has whole asked_for
for gone in scaled never_called unread factor; do fails has whole $gone; done

# The objects hold ordinary code too.
rcc $board -fno-lto main.o scaled.o chosen.o -o plain
rcc-sim plain
has plain never_called

# A static function may have a name that starts as those of the runtime's routines do.
echo 'static int __get_one(void) { return 1; } static int __addsi(void) { return 2; }
int main(void) { return __get_one() + __addsi() - 3; }' > like.c
(ulimit -t 10; rcc $board -Os -flto like.c -o like)
rcc-sim like

# A library may come before its user.
riscv64-unknown-elf-ar rc libscaled.a scaled.o
rcc $board -L. -lscaled main.o chosen.o -o early
rcc-sim early
fails has early scaled

# A tool that changes an object drops its module.
riscv64-unknown-elf-objcopy --redefine-sym never_called=renamed scaled.o changed.o
rcc $board main.o changed.o chosen.o -o changed
rcc-sim changed
has changed renamed

# A module of another version is passed over.
sed 's/rcc-module 1/rcc-module 0/' scaled.o > old.o
rcc $board main.o old.o chosen.o -o old 2> notes
grep -q 'old.o: its module is from another version' notes
rcc-sim old
