cat > t.s <<'END'
    .globl _start
_start:
    lla a0, __jvt_base$
    csrw jvt, a0
    li a0, 0
    call work
    addi a0, a0, -(200 + 2 + 60 * 4)
    li a7, 93
    ecall
    j .

    .section .text.work, "ax"
work:
    mv s0, ra
    .rept 200
    call often
    .endr
    call once
    .rept 60
    jal 1f
    j 2f
1:  tail tailed
2:
    .endr
    jr s0
    .skip 4096
often: addi a0, a0, 1
    ret
once: addi a0, a0, 2
    ret
tailed: addi a0, a0, 4
    ret
END
count() { rcc-objdump -d a.out | grep -c "$1" || true; }
for xlen in 32 64; do
    sed -i "s/rept 200/rept $((xlen * 200 / 32))/; s/(200 +/($((xlen * 200 / 32)) +/" t.s
    rcc -march=rv${xlen}im_zca_zcmt -nostdlib t.s -Wl,--stack-limit=0
    [ "$(count 'cm\.jalt')" = $((xlen * 200 / 32)) ]
    [ "$(count 'cm\.jt')" = 60 ]
    rcc-sim a.out
done
# A program that does not set the CSR gets no table.
sed -i /jvt/d t.s
rcc -march=rv32im_zca_zcmt -nostdlib t.s
[ "$(count 'cm\.j')" = 0 ]
