# needs: iverilog verilator riscv64-unknown-elf-gcc
cat > mix.c <<'END'
#include <stdio.h>
static unsigned turn(unsigned x, int count) { return x << count | x >> (32 - count); }
int main(void)
{
    unsigned a = 1, b = 2, sum = 0;
    for (int i = 0; i < 3000; i++) {
        a += b, b = turn(a ^ b, 7);
        a += b, b = turn(a ^ b, 13);
        sum ^= a & 255;
        for (int bit = 0; bit < 8; bit++)
            sum = sum & 1 ? sum >> 1 ^ 0xa001 : sum >> 1;
    }
    printf("%x %x\n", b, sum);
}
END
build="-O2 -march=rv32im --libc=rcc mix.c"
rcc-md propose --count 2 -o found.md -- $build > report
grep -q 'It is used at mix.c:' report
grep -Eq 'from [0-9]+: 0\.[0-3]' report
# The two rotations share an instruction.
grep -q 'define_field' found.md
rcc $build -o plain
rcc $build -fmd=found.md -o fast
test "$(rcc-sim fast)" = "$(rcc-sim plain)"

# A short limit on the delay makes instructions of several cycles.
for interface in pcpi cfu; do
    rcc-md export $interface --delay 4 found.md > unit.v
    grep -q last_cycle unit.v
    rcc-md export $interface-bench found.md > bench.v
    verilator --lint-only -Wall unit.v
    iverilog -g2012 unit.v bench.v -o bench
    vvp -n bench | grep -q '80 vectors pass'
done
sed 's/ ^ / | /' unit.v > wrong.v
iverilog -g2012 wrong.v bench.v -o bench
fails vvp -n bench

cat > own.md <<'END'
(define_extension "xown" (version 1 0))
(define_opcode "o.mac" "TARGET_XOWN" (syntax "rd,rs1,uimm5") (encoding "0000011 uimm5 rs1 010 rd 0001011")
  (semantics (set rd:SI (plus:SI rd:SI (mult:SI rs1:SI uimm5)))))
END
fails rcc-md export pcpi own.md 2> errors
grep -q "own.md:2:.*it reads 'rd'" errors
rcc-md export header own.md > own.h
echo 'int f(int sum, int a) { return insn_o_mac(sum, a, 9); }' > own.c
riscv64-unknown-elf-gcc -O2 -march=rv32im -mabi=ilp32 -include own.h -c own.c
rcc-objdump -fmd=own.md -d own.o | grep -q 'o.mac	a0,a1,9'

echo 'int main(void) { return 0; }' > idle.c
rcc-md propose -o none.md -- -O2 -march=rv32im --libc=rcc idle.c | grep -q 'No instruction pays'
