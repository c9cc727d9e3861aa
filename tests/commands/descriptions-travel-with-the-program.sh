# needs: riscv64-unknown-elf-ld
describe() {
    echo "(define_extension \"xh\" (version 1 0))
          (define_opcode \"h.add\" \"TARGET_XH\" (syntax \"rd,rs1,rs2\") (encoding \"0000000 rs2 rs1 000 rd 0001011\")
            (semantics (set rd:SI $1)) (select) ${2-})"
}
describe '(ashiftrt:SI (plus:SI rs1:SI rs2:SI) 1)' > one.md
describe '(ashiftrt:SI (plus:SI rs1:SI rs2:SI) 2)' > other.md
describe '(ashiftrt:SI (plus:SI rs1:SI rs2:SI) 1)' '(latency 3)' > more.md
echo '(define_csr "gain" 0x800)' >> more.md
echo 'int middle(int a, int b) { return (a + b) >> 1; }' > middle.c
echo 'int middle(int, int); int main(void) { return middle(10, 30) != 20; }' > main.c
board="-march=rv32imac -O2 --libc=rcc"
rcc $board -fmd=one.md -c middle.c
rcc-objdump -d middle.o | grep -q 'h\.add'

# Neither the link nor the simulator is told of the description.
rcc $board main.c middle.o -o program
rcc-sim program
rcc-sim -fmd=more.md program
fails rcc-sim -fmd=other.md program 2> errors
grep -q "other.md and one.md disagree about 'h.add'" errors

# A description may grow, and its timing may change.
rcc $board -fmd=more.md -c main.c
rcc $board main.o middle.o -o program
rcc-sim program

rcc $board -fmd=other.md -c main.c
fails rcc $board main.o middle.o -o mixed
fails rcc $board -fuse-ld=bfd main.o middle.o -o mixed
fails rcc-ld -r main.o middle.o -o mixed
test ! -e mixed

# Another extension may not take the same bits.
sed 's/xh/xk/; s/XH/XK/; s/h\.add/k.add/' other.md > rival.md
rcc $board -fmd=rival.md -c main.c
fails rcc $board main.o middle.o -o mixed 2> errors
grep -q 'overlaps' errors
