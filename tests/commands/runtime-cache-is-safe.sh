export XDG_CACHE_HOME=$PWD/cache
echo 'int printf(const char *, ...); int main(int count) { printf("%g\n", count / 8.0); }' > t.c
cat > xmac.md <<'END'
(define_extension "xmac" (version 1 0))
(define_opcode "x.mac" "TARGET_XMAC" (syntax "rd,rs1,rs2") (encoding "0000001 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (plus:SI (mult:SI rs1:SI rs2:SI) rd:SI))) (select))
END
link() { rcc -march=rv32imc -fmd=xmac.md --libc=rcc -w -v t.c -o "$1" 2> "$1.log" && test "$(rcc-sim -fmd=xmac.md "$1")" = 0.125; }

# Two at once, after one that was killed.
timeout -s KILL 0.2 rcc -march=rv32imc -fmd=xmac.md --libc=rcc -w t.c || true
link first & other=$!
link second
wait $other
cmp first second
link again
fails grep Building again.log

# The user's instruction is in the runtime, and an edit to its description is seen.
rcc-objdump -fmd=xmac.md -d first > code
grep x.mac code
folder=$(echo cache/rcc/runtime/*)
echo ';' >> xmac.md
rcc -march=rv32imc -fmd=xmac.md --libc=rcc -### t.c 2> log
fails grep "$folder" log
sed -i '$d' xmac.md

# A damaged file is built again, and nothing else is.
printf 'x' | dd of="$folder/libgcc.a" bs=1 seek=20000 conv=notrunc
link repaired
cmp first repaired
test "$(grep -c Building repaired.log)" = 1

touch file
XDG_CACHE_HOME=$PWD/file link uncached
cmp first uncached
