# needs: riscv64-unknown-elf-gcc
cat > shared.h <<'END'
#define SHARED 1
END
cat > a.c <<'END'
#include "shared.h"
int total, other(int);
int unused(int x) { return other(x) + other(total); }
int _start(void)
{
    total += other(SHARED);
    total += other(2);
    asm volatile(".globl marker\nmarker: nop");
    return other(total) + 1;
}
END
printf '#include "shared.h"\nint other(int x) { return x + SHARED; }\n' > b.c
for cc in rcc riscv64-unknown-elf-gcc; do
    $cc -march=rv32imc -mabi=ilp32 -O1 -g3 -fasynchronous-unwind-tables -ffunction-sections -c a.c b.c
    rcc-ld a.o b.o --gc-sections --eh-frame-hdr --build-id -o linked
    read -r start size < <(riscv64-unknown-elf-nm -S linked | awk '/ _start/ { print $1, $2 }')
    marker=$(riscv64-unknown-elf-nm linked | awk '/ marker/ { print $1 }')
    riscv64-unknown-elf-addr2line -fe linked "$marker" | tr '\n' ' ' | grep '^_start .*a.c:8'
    riscv64-unknown-elf-readelf -w linked > dump 2> complaints
    [ ! -s complaints ]
    grep "FDE .*pc=$start\.\.$(printf %08x $((0x$start + 0x$size)))" dump
    [ "$(sed -n '/\.eh_frame section/,/^Contents/p' dump | grep -c ' FDE ')" = 2 ]
done
# The identifier follows the contents.
rcc-ld a.o b.o --build-id -o again
[ "$(riscv64-unknown-elf-readelf -n linked)" != "$(riscv64-unknown-elf-readelf -n again)" ]
