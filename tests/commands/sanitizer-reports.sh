# needs: riscv64-linux-gnu-gcc riscv64-unknown-elf-gcc qemu-riscv64
# A line that ends in a comment must draw that report, once, and no other line may draw any.
cat > t.c <<'END'
#include <limits.h>
#define APART __attribute__((noipa))
volatile int one = 1, zero, sink, least = INT_MIN;
volatile long long wide = LLONG_MAX;
volatile double real = 3e9;
struct packet { int head[2], length, tail[1]; };
int table[4], grid[2][3], after[64];
union { int words[4]; char bytes[16]; _Bool truth; } store = {{2}};
__attribute__((nonnull(2))) APART void wants(void *maybe, void *sure) {}
__attribute__((returns_nonnull)) APART void *gives(void *p) {
    return p; // null pointer returned from function declared to never return null
}
APART void members(struct packet *p, int i) {
    sink = p->tail[i];
    sink = p->head[i]; // index 2 out of bounds for type 'int \[2\]'
}
APART int element(int i) { int *p = table;
    return p[i]; // OPTIMIZED load of address 0x[0-9a-f]* with insufficient space for an object of type 'int'
}
__attribute__((no_sanitize("signed-integer-overflow"))) APART int exempt(int x) { return x + x; }
int main(void) {
    for (int turn = 0; turn < 2; turn++)
        sink = INT_MAX + one; // signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'
    sink = *(int *)((char *)table + one); // load of misaligned address
    sink = least - one; // signed integer overflow: -2147483648 - 1 cannot
    wide *= 2; // signed integer overflow: 9223372036854775807 \* 2 cannot be represented in type 'long long int'
    sink = -least; // negation of -2147483648 cannot be represented in type 'int'
    sink = least / -one; // division of -2147483648 by -1 cannot be represented in type 'int'
    sink = one % zero; // division by zero
    sink = one << 31 + one; // shift exponent 32 is too large for 32-bit type 'int'
    sink = one >> -one; // shift exponent -1 is negative
    sink = -one << 1; // left shift of negative value -1
    sink = one << 31; // left shift of 1 by 31 places cannot be represented in type 'int'
    sink = grid[zero][3 * one]; // index 3 out of bounds for type 'int \[3\]'
    sink = &table[5 * one] != 0; // index 5 out of bounds for type 'int \[4\]'
    sink = *(int *)(store.bytes + one); // load of misaligned address 0x[0-9a-f]* for type 'int', which requires 4 byte
    sink = store.truth; // load of value 2, which is not a valid value for type '_Bool'
    sink = sizeof(char[zero]); // variable length array bound evaluates to non-positive value 0
    sink = __builtin_ctz(zero); // passing zero to ctz(), which is not a valid argument
    sink = real; // 3e+09 is outside the range of representable values of type 'int'
    sink = (char *)-1L + 2 * one != 0; // pointer index expression with base 0xf* overflowed to 0x1
    wants(0, (void *)(long)zero); // null pointer passed as argument 2, which is declared to never be null
    gives(0), members((struct packet *)after, 2), element(4), exempt(INT_MAX);
    sink = (unsigned)least - one + (1u << 31 * one) + (&table[4 * one] - table) + (unsigned)real + (int)(-real / 2);
    sink = (long)&((struct packet *)(long)zero)->length; // member access within null pointer of type 'struct packet'
    sink = (long)&((struct packet *)0)->length + (long)&*(int *)(long)zero + (signed char)(127 + one);
    return 0;
}
END
check() {
    grep -n ' // ' t.c | grep -v "$1" | sed -E 's|^([0-9]+):.* // (OPTIMIZED )?|^t.c:\1:[0-9]*: runtime error: |' > wanted
    while read -r pattern; do grep -q "$pattern" reports; done < wanted
    test "$(wc -l < reports)" = "$(wc -l < wanted)"
}
options='-w -fverify-rtl -fsanitize=undefined,float-cast-overflow'
rcc $options -O0 -static t.c -o t
qemu-riscv64 t 2> reports
check OPTIMIZED
rcc $options -O2 -static t.c -o t
qemu-riscv64 t 2> reports
check nothing
rcc $options -Os -march=rv32imac -run t.c > reports 2>&1
check nothing
rcc $options -O1 -march=rv32ec --libc=rcc -run t.c 2> reports
check nothing

fails env UBSAN_OPTIONS=halt_on_error=1 qemu-riscv64 t 2> reports
test "$(grep -c 'runtime error' reports)" = 1

cat > null.c <<'END'
struct pair { int first, second; } *volatile nowhere;
int main(int count, char **words) { if (count > 1) __builtin_unreachable(); return nowhere->second; }
END
rcc -O2 -fsanitize=undefined -fno-sanitize-recover=null -static null.c -o null
fails qemu-riscv64 null 2> reports
grep -q "^null.c:2:91: runtime error: member access within null pointer of type 'struct pair'$" reports
fails qemu-riscv64 null more 2> reports
grep -q 'execution reached an unreachable program point' reports

rcc -O2 -fsanitize=undefined -fsanitize-trap=all -S null.c
grep -q ebreak null.s
fails grep -q ubsan null.s
fails rcc -fsanitize=thread -c null.c
fails rcc -fsanitize=nonsense -c null.c
