cat > t.s <<'END'
.macro twice r
addi \r, \r, 1
addi \r, \r, 1
.endm
start: twice a0
.nolist
hidden: nop
.list
.data
.ascii "abcde"
END
rcc -march=rv32i -c -Wa,-al=t.lst t.s
grep -P '^   5 0000 13051500 \tstart: twice a0' t.lst
grep -P '^  10 0000 61626364 \t.ascii' t.lst
grep -x '  10      65' t.lst
fails grep hidden t.lst
rcc -march=rv32i -c -Wa,-alms t.s > both.lst
grep -P '0004 13051500 \t> addi a0, a0, 1' both.lst
grep '.text:00000000 start' both.lst

# A listing changes nothing in the object, and shows the C beside its code.
echo 'int g(int); int f(int x) { return g(x) + 1; }' > t.c
rcc -g -O2 -march=rv32imac -c t.c -o plain.o
rcc -g -O2 -march=rv32imac -c -Wa,-adhln=c.lst t.c -o listed.o
grep -F '**** int g(int);' c.lst
fails grep cfi_ c.lst
diff <(rcc-objdump -D -j .text -j .debug_frame plain.o | cut -sf2) <(rcc-objdump -D -j .text -j .debug_frame listed.o | cut -sf2)

printf '.macro save area\nsw ra, 0(\\area)\nsw s0, 4(area)\n.endm\n\nsave a0\n' > macro.s
fails rcc -c macro.s 2> errors
grep 'macro.s:6:1: error' errors
grep 'macro.s:3:1: note' errors
