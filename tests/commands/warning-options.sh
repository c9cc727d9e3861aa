cat > t.c <<'END'
void use(void *);
int table[4];
void big(void) { char b[4096]; use(b); }
float scaled(float x) { return x * 0.1; }
unsigned char narrowed(int x) { return x; }
int unset(int c) { int x; if (c) x = table[c]; return x + table[4]; }
END
for name in stack-usage=256 frame-larger-than=256 double-promotion conversion array-bounds maybe-uninitialized; do
    fails rcc -Werror=$name -c t.c 2> errors
    grep -q -- "-Werror=${name%256}\|-Werror=float-$name" errors
done
rcc -Werror -Wstack-usage=1MB -Wframe-larger-than=4KiB -c t.c
fails rcc -Wstack-usage=much -c t.c

# A warning that is never given is noted, and fails nothing.
rcc -Werror -Werror=traditional -c t.c 2> notes
grep -q "note: '-Werror=traditional' has no effect" notes
rcc -Werror=shadow -Wtraditional -c t.c 2> notes
test ! -s notes

# Warnings are the same at every level, and do not change the code.
all="-Wall -Wextra -Wconversion -Wjump-misses-init -Wwrite-strings"
rcc $all -fsyntax-only t.c 2> expected
for level in -O0 -Og -O2 -Os; do
    rcc $all $level -g -gno-record-gcc-switches -c t.c -o warned.o 2> given
    rcc -w $level -g -gno-record-gcc-switches -c t.c -o quiet.o
    cmp expected given
    cmp warned.o quiet.o
done
