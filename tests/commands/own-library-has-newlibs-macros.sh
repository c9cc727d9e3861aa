cat > t.c <<'END'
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
