cat > t.s <<'END'
    .globl _start
_start:
    .option push
    .option norelax
    lla gp, __global_pointer$
    .option pop
calls:
    call near
    call far
    tail addresses
near: ret

    # One high part serves two low parts, and only the first is within the reach of gp.
addresses:
    lui a1, %hi(edge)
    lw a2, %lo(edge)(a1)
    lw a3, %lo(edge + 4)(a1)
    add a0, a2, a3
    # Here one of two may not be changed.
1:  auipc a1, %pcrel_hi(small)
    lw a2, %pcrel_lo(1b)(a1)
    .option push
    .option norelax
    lw a3, %pcrel_lo(1b)(a1)
    .option pop
    add a0, a0, a2
    add a0, a0, a3
shortened:
    lw a2, small
    lui a3, %hi(low)
    addi a3, a3, %lo(low)
    lui a4, %tprel_hi(own)
    add a4, a4, tp, %tprel_add(own)
    addi a4, a4, %tprel_lo(own)
    .balign 16
aligned:
    sub a4, a4, tp
    add a0, a0, a2
    add a0, a0, a3
    add a0, a0, a4
    lla a1, aligned
    andi a1, a1, 15
    add a0, a0, a1
    lw a1, distance
    lla a2, calls
    add a1, a1, a2
    lla a2, aligned
    xor a1, a1, a2
    add a0, a0, a1
    addi a0, a0, -(1 + 2 + 3 * 4 + 100 + 8)
    li a7, 93
    ecall
    .skip 4000
far: ret

    .data
small: .word 4
distance: .word aligned - calls
    .balign 8
edge: .word 1, 2
    .section .tbss,"awT",@nobits
    .skip 8
own: .skip 4
END
echo 'SECTIONS { . = 0x100000; .text : { *(.text) } . = 0x200000; .data : { *(.data) } .tbss : { *(.tbss) } }
      ENTRY(_start) low = 100; __global_pointer$ = ADDR(.data) + 8 - 0x7fc;' > t.ld
for arch in rv32imc rv32im rv64imc; do
    rcc -march=$arch -nostdlib -T t.ld t.s -o $arch
    rcc-sim $arch
    rcc -march=$arch -nostdlib -T t.ld t.s -Wl,--no-relax -o whole
    rcc-sim whole
done
part() { rcc-objdump -d -M no-aliases --no-show-raw-insn "$1" | sed -n "/<$2>:/,/^$/p" | awk 'NR > 1 && NF { printf "%s ", $2 }'; }
[ "$(part rv32imc calls)" = 'c.jal jal c.j ' ]
[ "$(part rv64imc calls)" = 'jal jal c.j ' ]
[ "$(part rv32im calls)" = 'jal jal jal ' ]
part rv32im addresses | grep '^lui lw lw add auipc lw lw'
part rv32im shortened | grep -E '^lw addi addi (addi )*$'

# A static program has no descriptors of thread-local variables, and gets the offset itself.
cat > descriptor.s <<'END'
    .globl _start
_start:
1:  auipc a0, %tlsdesc_hi(own)
    lw a1, %tlsdesc_load_lo(1b)(a0)
    addi a0, a0, %tlsdesc_add_lo(1b)
    jalr t0, 0(a1), %tlsdesc_call(1b)
    li a1, 6000
    sub a0, a0, a1
    snez a0, a0
    li a7, 93
    ecall
    .section .tbss,"awT",@nobits
    .skip 6000
own: .skip 4
END
rcc -march=rv32imc -nostdlib descriptor.s
rcc-sim a.out

# With no place for gp in the script, it goes where it reaches most.
cat > gp.c <<'END'
char rare[8192] = {1}, often[16] = {2}, after[8192] = {3};
__attribute__((noipa)) int use(int i) { return often[1] + often[9] * i + rare[0]; }
__attribute__((noipa)) int again(void) { return often[0]; }
int work(void) { return use(1) + again() - 3; }
asm(".globl _start\n_start: .option push\n.option norelax\nlla gp, __global_pointer$\n.option pop\ncall work\nli a7, 93\necall");
END
rcc -march=rv32imc -O1 -fdata-sections -nostdlib gp.c -o gp
rcc-sim gp
rcc-objdump -d gp | sed -n '/<again>:/,/^$/p' | grep '(gp)'
