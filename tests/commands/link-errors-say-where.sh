# Each failed link says what is wrong and where, and leaves no output.
says() {
    local pattern=$1
    shift
    touch out
    fails rcc-ld -o out "$@" 2> errors
    grep -E -- "$pattern" errors
    [ ! -e out ]
}
cc="rcc -march=rv32imac -mabi=ilp32 -O1 -c"
printf 'int helper(int);\nchar big[5000] = {1};\nint _start(void)\n{\n    return helper(1) + 1;\n}\n' > main.c
echo 'int helpers(int x) { return x; }' > near.c
echo 'int helper(int x) { return x; }' > helper.c
$cc -g -fdata-sections main.c near.c helper.c
rcc -march=rv32imafc -mabi=ilp32f -c helper.c -o float.o
rcc -march=rv64gc -c helper.c -o wide.o

says "main.c:5: undefined reference to 'helper', from main.o:\(.text\+0x[0-9a-f]+\), in function '_start'" main.o near.o
grep "did you mean 'helpers'" errors
says "helper.o:\(.text\+0x0\): multiple definition of 'helper'; it is first defined at helper.o" main.o helper.o helper.o
says 'float.o has the ABI ilp32f, and cannot be linked with main.o, which has ilp32' main.o float.o
says 'wide.o: this object is for RV64' main.o wide.o
says 'cannot find -lnone' main.o -lnone
head -c 200 main.o > cut.o
says 'cut.o: this object is damaged' cut.o

script() { printf '%b' "$1" > s.ld; }
script 'MEMORY { ram : o = 0x1000, l = 4K }\nSECTIONS { .all : { *(.text* .*data*) } > ram }'
says "region 'ram' overflowed by [0-9]+ bytes" main.o helper.o -T s.ld -Map map
grep -E '5000 +main.o:\(.data.big\)' errors
grep '^\.all' map
script 'SECTIONS {\r\n .text : { *(.text) }\r\n x = 1 + ;\r\n}'
says 's.ld:3: syntax error' main.o helper.o -T s.ld
script 'SECTIONS { .text : { *(.text) }\n ASSERT(SIZEOF(.text) < 2, "too much code") }'
says 's.ld:2: too much code' main.o helper.o -T s.ld
script 'SECTIONS { .text : { *(.text) . = 1; } }'
says 's.ld:1: cannot move location counter backwards' main.o helper.o -T s.ld
script 'x = nothing;'
says "s.ld:1: undefined symbol 'nothing'" main.o helper.o s.ld
script 'SECTIONS { .text : { *(.text) . += SIZEOF(.text); } }'
says 'never settle|past the end' main.o helper.o -T s.ld
script 'SECTIONS { .text 0x1000 : { *(.text) } .data 0x1004 : { *(.data*) } }'
says 'section .data LMA .* overlaps section .text' main.o helper.o -T s.ld
script 'SECTIONS { .text : { main.o(.text) } /DISCARD/ : { helper.o(.text) } }'
says "'helper' is defined in the discarded section helper.o" main.o helper.o -T s.ld
script 'SECTIONS { .one : { main.o(.text) } .two : { helper.o(.text) } } NOCROSSREFS(.one .two)'
says "prohibited cross reference from .one to 'helper' in .two" main.o helper.o -T s.ld
says 'is an orphan' main.o helper.o -T <(echo 'SECTIONS {}') --orphan-handling=error

printf '.globl _start\n_start: jal far\n' > jump.s
$cc jump.s
says "jump.o:\(.text\+0x0\): relocation truncated to fit: R_RISCV_JAL against 'far'" jump.o --defsym=far=0x40000000
says 'not a multiple of 2' jump.o --defsym=far=0x10001

# Nothing is passed over, and no input is written over.
fails rcc-ld main.o helper.o --icf=all 2> errors
grep 'the option --icf=all is not supported' errors
fails rcc-ld main.o helper.o -o main.o
rcc-ld main.o helper.o
