# needs: riscv64-unknown-elf-gcc
cat > twice.md <<'END'
(define_extension "xa" (version 1 0))
(define_opcode "x.mac" "TARGET_XA" (syntax "rd,rs1,rs2") (encoding "0000000 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (plus:SI rd:SI (mult:SI rs1:SI rs2:SI)))) (type imul) (select))
(define_opcode "x.mac" "TARGET_XA" (syntax "rd,rs1,rs2") (encoding "0000001 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (minus:SI rd:SI (mult:SI rs1:SI rs2:SI)))) (type imul) (select))
(define_opcode "mul" "TARGET_XA" (syntax "rd,rs1,rs2") (encoding "0000010 rs2 rs1 000 rd 0001011")
  (semantics (set rd (xor:X (mult:X rs1 rs2) rs1))) (select))
END
cat > t.c <<'END'
__attribute__((noipa)) int more(int s, int a, int b) { return s + a * b; }
__attribute__((noipa)) int less(int s, int a, int b) { return s - a * b; }
__attribute__((noipa)) int mixed(int a, int b) { return a * b ^ a; }
__attribute__((noipa)) int plain(int a, int b) { return a * b; }
int main(void) { return more(100, 3, 5) != 115 || less(100, 3, 5) != 85 || mixed(3, 5) != 12 || plain(3, 5) != 15; }
END
rcc -O2 -march=rv32imc -fmd=twice.md -run t.c
rcc -O2 -march=rv32imc -fmd=twice.md -S t.c
test "$(grep -c '\.insn' t.s)" = 2
rcc -march=rv32imc -fmd=twice.md -run t.s
