cat > t.s <<'END'
    la t0, handler
    csrw mtvec, t0
    la t0, aligned
    csrw stvec, t0
    j ra
    j t1
t1: ret
handler: mret
    .balign 4
aligned: sret
    .section .boot
    nop
    .section .other, "ax"
    nop
END
rcc -fdiagnostics-plain-output -c t.s 2> log
sed 's/:[0-9]*: warning.*\[/ /' log | diff - <(printf 't.s:2 -Wasm-trap-vector]\nt.s:5 -Wasm-jump]\nt.s:12 -Wasm-section]\n')
