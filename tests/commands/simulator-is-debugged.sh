# needs: gdb-multiarch riscv64-unknown-elf-gcc
. "$(dirname "$0")/../simulator/board.sh"
cat > sum.md <<'END'
(define_extension "xsum" (version 1 0))
(define_register_file "acc" 1 (mode SI))
(define_register_use fixed "acc0")
(define_opcode "x.sum" "TARGET_XSUM" (syntax "rd,rs1") (encoding "0000000 00000 rs1 000 rd 0001011")
  (semantics (set acc0:SI (plus:SI acc0:SI rs1:SI)) (set rd:SI (plus:SI acc0:SI rs1:SI))))
END
cat > t.c <<'END'
volatile int total;
int accumulate(int value)
{
    __asm__ volatile("x.sum %0,%0" : "+r"(value));
    return value;
}
void start(int hart)
{
    for (int step = 5; hart == 0 && step < 8; step++)
        total = accumulate(step);
#ifdef BOARD
    for (; hart == 0;)
        *(volatile int *)0x100000 = total << 16 | 0x3333;
#else
    __asm__ volatile("mv a0,%0\nli a7,93\necall" : : "r"(total));
#endif
}
char stack[1024] __attribute__((aligned(16)));
__asm__(".globl _start\n_start: lla sp,stack+512\nslli t0,a0,9\nadd sp,sp,t0\ncall start\n1: j 1b");
END
cat > commands <<'END'
break accumulate
continue
monitor disassemble accumulate 12
finish
delete
watch total
continue
print $acc0
set $acc0 = 100
continue
delete
stepi
info threads
print $mhartid
continue
END
session() {
    rcc-sim --md sum.md --gdb "$@" t 2> waiting &
    until grep 'target remote' waiting; do kill -0 $!; sleep 0.1; done
    gdb-multiarch -nx -batch -ex "$(grep -o 'target remote.*' waiting)" -x commands t 2>&1 | tee got
    ends 113 wait $!
    rm waiting
    grep 'Breakpoint 1, accumulate (value=5)' got
    grep '(accumulate+0x.*):.x\.sum a.,a.' got
    grep 'Value returned is $1 = 5' got
    grep -A1 'Old value = 0' got | grep 'New value = 5'
    grep '$2 = 5' got
    grep -A1 'Old value = 5' got | grep 'New value = 106'
    grep 'exited with code 0161' got
}
compile() { rcc -g -fmd=sum.md -mcmodel=medany -mno-relax -nostdlib -static -fno-pie t.c -o t "$@"; }
compile -march=rv64gc -mabi=lp64d
session socket
test ! -e socket
compile -march=rv32imac -mabi=ilp32 -DBOARD -Wl,-Ttext=0x80000000
session 0 --machine virt --harts 2
grep 'Thread.* 1\.2' got
grep '$3 = 0' got
