printf '# a table\n.data\n.globl table\ntable: .word 1\n' > t.s
rcc -c t.s -o clean.o
printf '# a table\r.data\r.globl table\rtable: .word 1\r' > t.s
rcc -c t.s && cmp t.o clean.o
printf '\xef\xbb\xbf# a table\r\n.data\r\n.globl table\r\ntable: .word 1' > t.s
rcc -c t.s && cmp t.o clean.o
