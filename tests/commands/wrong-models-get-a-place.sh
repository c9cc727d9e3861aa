cat > m.md <<'END'
(define_extension "xm" (version 1 0))
(define_models "m.h")
(define_opcode "m.do" "TARGET_XM" (syntax "rd,rs1") (encoding "0000000 00000 rs1 000 rd 0001011")
  (model "model") (builtin "int __builtin_do(int rs1)"))
END
is_refused() {
    printf "$1" > m.h
    fails rcc-md check m.md 2> errors
    grep -q "$2" errors
}
is_refused 'int model(int rs1) {\n for (;;);\n}' 'm.h:2:.*has not ended'
is_refused 'int model(int rs1) {\n return model(rs1) + 1;\n}' 'm.h:2:.*nest too deeply'
is_refused 'int puts(const char *);\nint model(int rs1) {\n return puts("");\n}' "m.h:3:.*does not define 'puts'"
is_refused '#include <stdio.h>' 'm.h:1:.*stdio.h'
is_refused 'int model(int rs9) { return rs9; }' "m.h:1:.*'rs9' is not a field"
is_refused 'int other(int rs1) { return rs1; }' "m.md:4: no file of models defines a function 'model'"
is_refused 'int model(int rs1) {\n static int table[4];\n return table[rs1 & 7];\n}' 'm.h:3:.*out of bounds'

# The simulator has the model from the program, and says the same when it goes wrong.
echo 'int main(int count) { return __builtin_do(2 * count); }' > main.c
rcc -w -march=rv32imac --libc=rcc -fmd=m.md main.c -o program
rm m.h
rcc-sim program
fails rcc-sim program one 2> errors
grep -q 'm.h:3:.*out of bounds' errors
