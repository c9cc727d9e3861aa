cat > x.md <<'END'
(define_extension "xlong" (version 1 0))
(define_field xoff (pcrel branch) (signed 11))
(define_field xbit (unsigned 5))
(define_field xword (signed 32))
(define_relocation "word")
(define_relocation_type "R_RISCV_X_BRANCH" 241 (vendor "EXAMPLE")
  (encoding "value[10] . value[9:5] ..... ..... ... value[4:1] . .......") (value "S + A - P"))
(define_relocation_type "R_RISCV_X_WORD" 242 (vendor "EXAMPLE") (operator "word") (relaxes 1)
  (encoding "value[31:0] .... ..... .......") (value "S + A"))
(define_opcode "x.bbs" "TARGET_XLONG"
  (syntax "rs1,xbit,xoff") (encoding "xoff[10] 1 xoff[9:5] xbit rs1 111 xoff[4:1] 0 1011011")
  (semantics (if (ne (and:X rs1 (ashift:X 1 xbit)) 0) (set pc (plus:X pc xoff)))) (type branch))
(define_opcode "x.li" "TARGET_XLONG"
  (syntax "rd,xword") (encoding "xword 0000 rd 0011111") (semantics (set rd xword)))
(define_relaxation "R_RISCV_X_WORD" "" (from "x.li rd,_") (to "addi rd,zero,_") (becomes "R_RISCV_ZEROREL_I"))
END
cat > t.s <<'END'
    .globl _start
_start:
    x.li a1, %word(value)
    lw a0, (a1)
    x.li a2, %word(little)
    x.bbs a0, 1, there
    call _start
    unimp
there:
    sub a0, a0, a2
    li a7, 93
    ecall
    .data
value: .word 6
END
cc="rcc -march=rv32imc -fmd=x.md"
$cc -c t.s
rcc-objdump -fmd=x.md -dr t.o | grep R_RISCV_X_BRANCH
$cc -nostdlib t.o -Wl,--defsym=little=6
rcc-sim -fmd=x.md a.out
[ "$(rcc-objdump -fmd=x.md -d a.out | grep -c 'x\.li')" = 1 ]

printf '.reloc ., R_RISCV_X_BRANCH, there\n.word 0x4000705b\n' > far.s
$cc -c far.s
fails rcc-ld -fmd=x.md far.o --defsym=there=0x20000 2> errors
grep "R_RISCV_X_BRANCH against 'there'" errors
sed 's/ (value "S + A - P")//' x.md > y.md
fails rcc-ld -fmd=y.md t.o --defsym=little=6
