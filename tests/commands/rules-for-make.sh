# needs: riscv64-unknown-elf-as
echo one > font.bin
printf '.data\n.incbin "font.bin"\n' > font.s
rcc -march=rv32imac -Wa,--MD,font.d -c font.s -o font.o
tr -d '\\\n' < font.d | grep '^font\.o:.*font\.bin'

: > my.h
echo '#include "my.h"' > t.c
DEPENDENCIES_OUTPUT=rules rcc -c t.c
DEPENDENCIES_OUTPUT='rules goal' rcc -c t.c
printf 't.o: t.c my.h\ngoal: t.c my.h\n' | diff - rules

rcc -fstack-usage -c t.c
test -e t.su
