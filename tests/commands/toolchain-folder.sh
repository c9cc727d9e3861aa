# needs: cmake make clangd-19
cat > xmac.md <<'END'
(define_extension "xmac" (version 1 0))
(define_register_class "TEMPORARIES" "t0-t2")
(define_opcode "x.mac" "TARGET_XMAC"
  (syntax "rd,rs1,rs2")
  (encoding "0000001 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (plus:SI (mult:SI rs1:SI rs2:SI) rd:SI)))
  (builtin "int32_t __builtin_riscv_mac(int32_t rd, int32_t rs1, int32_t rs2)"))
END
cat > mac.c <<'END'
#include <riscv_bitmanip.h>
#include <stdatomic.h>
#include <stdio.h>
#if !defined __riscv_xmac || !defined __riscv_zicond || __riscv_xlen != 32
#error the folder's options are lost
#endif
int mac(atomic_int *sum, int a, int b) {
    printf("%u\n", __riscv_clz_32(a));
    asm("x.mac %0,%1,%1" : "+r"(a) : "r"(b));
    return __builtin_riscv_mac(atomic_load(sum), a, b);
}
END
rcc '--make-toolchain=the kit' --target=riscv32-unknown-elf -march=rv32imac_zbb_zicond -fmd=xmac.md

printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(demo C)' 'add_library(mac mac.c)' \
    'target_compile_options(mac PRIVATE -fno-tree-loop-distribute-patterns -Wlogical-op)' > CMakeLists.txt
cmake -B build --toolchain "$PWD/the kit/toolchain.cmake" -DCMAKE_EXPORT_COMPILE_COMMANDS=1
cmake --build build
rcc-objdump -fmd=xmac.md -d build/libmac.a | grep x.mac

# clangd finds no error, but only with the folder's help, and still finds a true one.
check() { clangd-19 --check=mac.c --check-locations=false "$@"; }
fails check
cp 'the kit/.clangd' .
check
check --query-driver="$PWD/the kit/bin/*"
echo 'int wrong(void) { return __builtin_riscv_mac(1); }' >> mac.c
fails check

# The assembler and the linker are for RV32 too, and the preprocessor takes its files as GCC's does.
rcc --make-toolchain=plain --target=riscv32-unknown-elf -march=rv32im
echo 'ENTRY(START)' > script.lds
plain/bin/riscv32-unknown-elf-cpp -P -DSTART=here script.lds script.ld
[ "$(echo START | plain/bin/riscv32-unknown-elf-cpp -P -DSTART=there)" = there ]
echo '.globl here; here: ret' | plain/bin/riscv32-unknown-elf-as -o here.o
plain/bin/riscv32-unknown-elf-ld --fatal-warnings here.o script.ld -o here
rcc-objdump -d here | grep elf32

# Asked by clangd, the link names the headers for bare metal.
'the kit/bin/riscv32-unknown-elf-gcc' -E -v -x c /dev/null 2>&1 | grep '^ .*picolibc.*include$'
