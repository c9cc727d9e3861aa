cat > t.c <<'END'
#include <newlib.h>
#include <sys/cdefs.h>
#include <time.h>
#if CLOCKS_PER_SEC < 1000000
#error the clock is coarse
#endif
#define NAME first
struct __packed { char __CONCAT(a, b); int wide; } record __used __aligned(8);
static __always_inline int size(int other __unused) { return sizeof record.ab; }
_Static_assert(sizeof record == 5 && sizeof __XSTRING(NAME) == sizeof "first", "");
END
rcc -march=rv32imac --libc=rcc -Wall -Werror -fsyntax-only t.c

cat > digits.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    char text[4][33];
    printf("%s %s %s %s", itoa(-2147483647 - 1, text[0], 10), itoa(-1, text[1], 16), utoa(0, text[2], 2), utoa(71, text[3], 36));
    return itoa(1, text[0], 37) || *text[0];
}
END
rcc -march=rv32imac --libc=rcc digits.c -o digits
[ "$(rcc-sim digits && echo .)" = "-2147483648 ffffffff 0 1z." ]

# Where no library suits the target, newlib's spec files choose this one.
printf '#include <stdio.h>\nint main(void) { puts(__RCC_LIBC__ ? "own" : ""); }\n' > nano.c
rcc -march=rv64ec -mabi=lp64e -c nano.c
rcc -march=rv64ec -mabi=lp64e --specs=nano.specs --specs=nosys.specs nano.o -o nano
test "$(rcc-sim nano)" = own
