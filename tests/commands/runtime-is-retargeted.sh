# A board's own functions replace the defaults and the library's, and the rest of their families still link.
cat > board.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char sent[64], pool[256];
static size_t length, used;
static int copies = 40;
int _write(int file, const char *bytes, int size) { sent[length++] = *bytes; return 1; }
int _read(int file, char *bytes, int size) { static const char *typed = "12\n"; return (*bytes = *typed++) != 0; }
void *_sbrk(ptrdiff_t growth) { return used + growth > sizeof pool ? (void *)-1 : pool + (used += growth) - growth; }
char *strchr(const char *text, int wanted) { return NULL; }
char *strcpy(char *to, const char *from) { copies++; return memmove(to, from, strlen(from) + 1); }
void _exit(int status)
{
    register int number __asm__("t0") = 93, result __asm__("a0") = status + strcmp(sent, "24 ab 41 1\n");
    for (;;)
        __asm__ volatile("ecall" : : "r"(number), "r"(result));
}
int main(void)
{
    int number;
    char *text = calloc(10, 1);
    scanf("%d", &number);
    strcat(text, index("cab", 'a'));
    printf("%d %s %d %d\n", 2 * number, text, copies, !malloc(300));
}
END
flags='-march=rv32ec_zmmul -Os --libc=rcc -fno-builtin'
printf '__flash = 0x8000000; __flash_size = 16K; __ram = 0x20000000; __ram_size = 2K; __stack_size = 1K;\nINCLUDE rcc.ld\n' > board.ld
rcc $flags -T board.ld board.c
rcc-sim a.out
rcc-objdump -d a.out > code
grep '^ *8000000:' code
fails grep ebreak code

printf '#include <assert.h>\nint main(void) { assert(1 > 2); }\n' > false.c
rcc $flags false.c
status=0
rcc-sim a.out 2> message || status=$?
test $status = 134
grep 'false.c:2: main: assertion failed: 1 > 2' message

# Objects are not mixed with another library.
echo '#include <stdio.h>
int main(void) { return puts("hello") < 0; }' > hello.c
rcc -march=rv32ec_zmmul -c --libc=rcc hello.c
fails rcc -march=rv32ec_zmmul --libc=installed hello.o 2> message
grep 'hello.o was compiled for .* link it with --libc=rcc' message
fails rcc $flags -shared hello.c
rcc $flags --specs=nano.specs --specs=nosys.specs hello.o -lc -lm -lnosys
test "$(rcc-sim a.out)" = hello

# A link of one's own can name the libraries.
cat > bare.c <<'END'
volatile double half = 0.5;
void _exit(int);
void _start(void) { _exit(half * 84); }
END
for libraries in '-lc -lgcc' "$(rcc $flags -print-file-name=libc.a) $(rcc $flags -print-libgcc-file-name)"; do
    rcc $flags -nostdlib -Wl,--no-relax bare.c $libraries
    status=0
    rcc-sim a.out || status=$?
    test $status = 42
done
