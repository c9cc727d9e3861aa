# A description that was written before rcc knew an extension or a builtin still means what it meant.
cat > own.md <<'END'
(define_extension "zimop" (version 0 1))
(define_opcode "x.count" "TARGET_ZIMOP"
  (syntax "rd,rs1")
  (encoding "0000001 00000 rs1 000 rd 0001011")
  (semantics (set rd (plus rs1 1)))
  (builtin "int __builtin_riscv_clz_32(int rs1)"))
END
echo 'int f(int x) { return __builtin_riscv_clz_32(x); }' > t.c
rcc -march=rv32imac_zbb -fmd=own.md -O2 -c t.c
rcc-objdump -fmd=own.md -d t.o | grep x.count
