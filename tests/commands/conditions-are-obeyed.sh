# A memory constraint's own test holds for asm, and no register is assumed before it is allocated.
cat > my.md <<'END'
(define_memory_constraint "Q" "Aligned." (and (match_code "mem") (match_test "MEM_ALIGN (op) >= 32")))
(define_insn "*twice"
  [(set (match_operand:SI 0 "register_operand" "=r")
        (minus:SI (match_operand:SI 1 "register_operand" "r") (match_operand:SI 2 "register_operand" "r")))]
  "REGNO (operands[1]) == REGNO (operands[2])"
  "li\t%0,0")
END
echo 'int f(int *p, int a, int b) { asm volatile("" : : "Q"(*p)); return a - b; }' > t.c
rcc -O2 -march=rv32i -fmd=my.md -S t.c -o - | grep -w sub
echo 'void f(char *p) { asm volatile("" : : "Q"(*p)); }' > t.c
fails rcc -O2 -march=rv32i -fmd=my.md -S t.c
