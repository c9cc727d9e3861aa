# Only a built-in instruction may be described again, whatever the path of the file that described it first.
mkdir -p md/opcodes
describe() {
    cat <<END
(define_extension "$1" (version 1 0))
(define_opcode "x.sum" "$2"
  (syntax "rd,rs1,rs2") (encoding "0000001 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (plus:SI rs1:SI rs2:SI))))
END
}
describe xfirst TARGET_XFIRST > md/opcodes/first.md
describe xsecond TARGET_XSECOND > second.md
echo 'int x;' > t.c
rcc -march=rv32imac -fmd=md/opcodes/first.md -c t.c
if rcc -march=rv32imac -fmd=md/opcodes/first.md -fmd=second.md -c t.c 2> errors; then exit 1; fi
grep "overlaps that of 'x.sum', defined at md/opcodes/first.md" errors
test "$(grep -c error: errors)" = 1
