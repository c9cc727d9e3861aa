# needs: riscv64-linux-gnu-gcc
echo 'int main(void) { return 0; }' > start.c
for extension in i s o; do echo '# written by hand' > start.$extension; done
rcc -save-temps start.c -o program
for extension in i s o; do grep 'by hand' start.$extension; test -s program-start.$extension; done
rcc -save-temps -c start.c -o start.obj
grep 'by hand' start.s

# Its own earlier files it does replace.
rm start.[iso]
rcc -save-temps start.c -o again
rcc -save-temps -O2 start.c -o again
test -s start.s -a ! -e again-start.s

echo 'int kept;' > uart.c
echo 'syntax error' > bad.c
fails rcc -c -o uart.c absent.c
fails rcc -c -o uart.c bad.c
grep kept uart.c

echo '; mine' > my.md
echo '/* mine */' > my.ld
fails rcc -fmd=my.md -c uart.c -o my.md
fails rcc -T my.ld start.c -o my.ld
grep mine my.md && grep mine my.ld
