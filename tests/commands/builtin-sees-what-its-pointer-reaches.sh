echo '(define_extension "xd" (version 1 0))
      (define_opcode "d.sum" "TARGET_XD" (syntax "rd,rs1") (encoding "0000000 00000 rs1 000 rd 0101011")
        (effects (reads rs1) (writes rd)) (builtin "int __builtin_sum(const int *rs1)"))' > sum.md
echo 'int f(int a) { int block[2] = {a, a + 1}; return __builtin_sum(block); }' > sum.c
test "$(rcc -O2 -march=rv32imac -fmd=sum.md -S sum.c -o - | grep -cw sw)" -ge 2
