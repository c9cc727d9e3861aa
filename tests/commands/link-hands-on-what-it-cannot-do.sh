# needs: riscv64-linux-gnu-gcc qemu-riscv64
cat > t.c <<'END'
#include <pthread.h>
static __thread int own = 5;
static int cleaned;
static void clean(void *unused) { cleaned = own; }
static void *run(void *unused) { own = 7; pthread_cleanup_push(clean, 0); pthread_exit(0); pthread_cleanup_pop(0); }
int main(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); pthread_join(thread, 0); return own + cleaned != 12; }
END
rcc -O1 -c t.c
rcc -v -static t.o 2> log
grep '^ rcc-ld ' log
fails grep 'makes this link' log
qemu-riscv64 a.out

rcc -v t.o 2>&1 | grep 'dynamic linking is not supported by rcc-ld, so .*ld makes this link'
rcc -v -static t.o -Wl,--stats 2>&1 | grep 'the option --stats is not supported by rcc-ld, so'
fails rcc -static t.o -Wl,--stats -fuse-ld=rcc
rcc -v -static -fuse-ld=bfd t.o 2> log
fails grep rcc-ld log

# A small shared object, as the dynamic loader finds it.
cat > library.c <<'END'
extern int given;
static int count = 2, *pointer = &count;
int hidden(void) { return 1; }
int answer(void) { return *pointer++ + given; }
END
echo 'V1 { global: answer; local: *; };' > versions
echo 'int given = 3, answer(void); int main(void) { return answer() != 5; }' > user.c
rcc -O1 -fPIC -c library.c
for style in sysv gnu; do
    rcc-ld -shared -soname libsmall.so --version-script versions --hash-style=$style library.o -o libsmall.so
    rcc user.c -L. -lsmall
    LD_LIBRARY_PATH=. qemu-riscv64 -L /usr/riscv64-linux-gnu a.out
done
riscv64-linux-gnu-nm -D libsmall.so > names
grep 'answer@@V1' names
fails grep hidden names
