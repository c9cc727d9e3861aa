# The largest `#embed` and long ranges fit in a gigabyte, and a size past the limit gets a located error.
ulimit -v 1000000
head -c 33554432 /dev/zero | tr '\0' x > image.bin
printf 'const unsigned char image[] = {\n#embed "image.bin"\n};\n' > t.c
rcc -c t.c
test "$(wc -c < t.o)" -gt 33554432

echo 'void use(void *); void f(int x) { struct { int a; char b; } t[1 << 20] = {[0 ... (1 << 20) - 1] = {x, 1}}; use(t); }' > t.c
test "$(rcc -O2 -S t.c -o - | wc -l)" -lt 100

printf 'int small;\nchar large[3L << 29] = {1};\n' > t.c
fails rcc -c t.c 2> log
grep '^t.c:2:.*error' log
printf '.data\n.byte 1\n.zero 3 << 29\n' > t.s
fails rcc -c t.s 2> log
grep '^t.s:3:.*error' log
