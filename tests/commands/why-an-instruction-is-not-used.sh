cat > s.md <<'END'
(define_extension "xs" (version 1 0))
(define_opcode "s.add" "TARGET_XS" (syntax "rd,rs1,rs2") (encoding "0000000 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (us_plus:SI rs1:SI rs2:SI))) (select))
(define_opcode "s.field" "TARGET_XS" (syntax "rd,rs1,uimm5") (encoding "0000001 uimm5 rs1 000 rd 0001011")
  (semantics (set rd:SI (xor:SI (ashift:SI rs1:SI 3) uimm5))) (select))
(define_opcode "s.slow" "TARGET_XS" (syntax "rd,rs1,rs2") (encoding "0000010 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (not:SI (ior:SI rs1:SI rs2:SI)))) (type idiv) (select))
END
cat > s.c <<'END'
unsigned right(unsigned a, unsigned b) { return a + b < a ? -1 : a + b; }
unsigned wrong(unsigned a, unsigned b) { return a + b <= a ? -1 : a + b; }
unsigned large(unsigned a) { return a << 3 ^ 100; }
unsigned cheap(unsigned a, unsigned b) { return ~a & ~b; }
END
says() { rcc -march=rv32imac -O2 -fmd=s.md -S s.c -fwhy-not="$1" 2>&1 | grep -q "$2"; }
says s.add:1 "'s.add' is used on line 1"
says s.add:2 'a value differs: with the operands'
says s.field:3 'an immediate does not fit its field'
says s.slow:4 'it costs 20 simple instructions, and the code that it would replace costs 2'
says s.none:1 'there is no instruction'
