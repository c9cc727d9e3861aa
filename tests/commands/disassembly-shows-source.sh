# needs: riscv64-linux-gnu-ld
cat > t.c <<'END'
int first(int x) { return x + 17; }
int second(int x)
{
    return first(x) * 3;
}
END
rcc -g -ffunction-sections -c t.c
rcc -g -nostdlib -e second t.c -o program
for file in t.o program; do
    rcc-objdump -S -l --disassemble=second $file > listing
    grep -x "$PWD/t.c:4" listing
    grep -A9 'return first(x)' listing | grep -E 'jal|auipc'
    fails grep '<first>:' listing
    rcc-objdump -S $file | grep -A12 'x + 17' | grep ',17'
done
