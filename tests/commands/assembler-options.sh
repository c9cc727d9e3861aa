# needs: riscv64-linux-gnu-as
echo 'csrr a0, mstatus' > t.s
fails rcc -march=rv32i -c t.s
rcc -march=rv32i -Wa,-misa-spec=2.2 -c t.s

echo nop > mapped.S
rcc -g -fno-integrated-as -ffile-prefix-map="$PWD=/src" -c "$PWD/mapped.S"
fails grep -a "$PWD" mapped.o
