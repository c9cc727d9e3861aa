# needs: riscv64-unknown-elf-ld riscv64-unknown-elf-gcc
# The parts of the script language and the options that the random scripts do not have.
same() { "${0%/tests/*}/testsuite/checks/same-link" -melf32lriscv "$@"; }
cat > one.c <<'END'
#define IN(name) __attribute__((section(name), used))
IN(".first") int first(int x) { return x + 1; }
IN(".second") int second(int x) { return x * x + 2; }
IN("table") const int entry = 3;
IN(".keep.20") const char twenty = 20;
IN(".keep.100") const char hundred = 100;
__attribute__((constructor(300))) static void late(void) { first(1); }
__attribute__((constructor(200))) static void early(void) { second(1); }
extern const int __start_table[], __stop_table[];
extern int missing __attribute__((weak));
int tentative[5], data = 4, wrapped(void), from_archive(void);
__thread int own = 2;
int _start(void) { asm(".option push; .option norelax; lla gp, __global_pointer$; .option pop"); return __stop_table - __start_table + wrapped() + from_archive() + own + (&missing ? missing : *"one string"); }
END
cat > two.c <<'END'
char small; long long large; int tentative[9];
int __real_wrapped(void), needed_later(void);
int wrapped(void) { return large + small; }
const char *text = "string";
END
echo 'int __real_wrapped(void); int __wrap_wrapped(void) { return __real_wrapped() + 1; }' > wrap.c
echo 'int needed_later(void); int from_archive(void) { return needed_later(); } ' > three.c
echo 'int last(void); int needed_later(void) { return last(); }' > four.c
echo 'int last(void) { return 1; }' > five.c
riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 -O1 -g -fcommon -ffunction-sections -fdata-sections -c one.c two.c wrap.c three.c five.c
riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O1 -fPIC -c four.c
riscv64-unknown-elf-ar rcs libone.a three.o five.o
riscv64-unknown-elf-ar rcsT libtwo.a four.o
inputs="one.o two.o -L. --start-group -lone -ltwo --end-group"

same $inputs
same $inputs --gc-sections -u last --wrap=wrapped wrap.o --sort-common --sort-section=name
same $inputs -Ttext=0x20000 -Tdata=0x40000 --section-start=.first=0x50000 --defsym=alias=first+2 -N
same one.o two.o --whole-archive libone.a libtwo.a --emit-relocs -e second
echo 'some bytes' > blob.txt
same $inputs -b binary blob.txt

cat > memory.ld <<'END'
MEMORY {
    rom (rx) : ORIGIN = 0x1000, LENGTH = DEFINED(size) ? size : 16K
    ram (w) : org = ORIGIN(rom) + LENGTH(rom), len = 010000
}
REGION_ALIAS("code", rom)
END
cat > board.ld <<'END'
OUTPUT_ARCH("riscv") OUTPUT_FORMAT("elf32-littleriscv") ENTRY(_start) EXTERN(last) SEARCH_DIR(.)
INCLUDE memory.ld
GROUP(libone.a -ltwo)
PHDRS { text PT_LOAD FLAGS(5); over PT_LOAD; other PT_LOAD; data PT_LOAD; tls PT_TLS; }
SECTIONS {
    .text : { *libone.a:(.text*) :*(.text*) *(.text*) . = ALIGN(16); QUAD(ADDR(.data)) BYTE(1) } > code :text =0x0100
    .keep : { KEEP(*(SORT_BY_INIT_PRIORITY(.keep.*))) KEEP(*(SORT(.init_array.*))) } > code
    .rodata : { INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(.*rodata* tabl[a-e]) __start_table = .; __stop_table = .; } > code
    OVERLAY : NOCROSSREFS { .first { *(.first) } :over .second { *(.second) } :other } > ram AT > rom
    .data : { *(.*data* .got*) HIDDEN(inner = .); } > ram AT > rom :data
    __global_pointer$ = .;
    .tdata : { *(.tdata*) } > ram AT > rom :data :tls
    .bss (NOLOAD) : { *(.*bss* COMMON) } > ram :data
    .stack (COPY) : { . += 256; } > ram
    start = __load_start_second; log = LOG2CEIL(SIZEOF(.text)); log <<= 1;
    /DISCARD/ : { *(.comment) }
    ASSERT(SIZEOF(.text) < 1K, "too much code")
}
END
sed -i 's/\*(\.\*data\* /*(.data* .sdata* /' board.ld
same one.o two.o -T board.ld
same --defsym=size=8K one.o two.o -T board.ld --gc-sections

echo 'SECTIONS { .extra : { extra = .; KEEP(*(.keep.*)) } } INSERT AFTER .text;' > insert.ld
same $inputs -T insert.ld
echo 'rom_routine = 0x400; INPUT(two.o)' > implicit.ld
same one.o implicit.ld libone.a libtwo.a libone.a

# The object of -r links to the same program, with either linker.
rcc-ld -r one.o two.o -o own.o
riscv64-unknown-elf-ld -melf32lriscv -r one.o two.o -o gnu.o
same own.o three.o four.o five.o
for name in own gnu; do
    rcc-ld $name.o three.o four.o five.o --oformat=binary -o $name.bin
done
cmp own.bin gnu.bin

rcc-ld $inputs -Ttext=0x3000 -o base --write-binary=base.bin --write-ihex=base.hex
riscv64-unknown-elf-objcopy -O binary base expected.bin
cmp base.bin expected.bin
riscv64-unknown-elf-objcopy -I ihex -O binary base.hex from-hex.bin
cmp from-hex.bin expected.bin
rcc-ld one.o two.o three.o four.o -e 0 --just-symbols=base -z muldefs -o /dev/null

# What other programs read.
for linker in rcc-ld 'riscv64-unknown-elf-ld -melf32lriscv'; do
    $linker one.o two.o -T board.ld --no-relax -Map map --print-memory-usage --cref > "${linker:0:3}.txt"
    grep -E '^ ?\.(text|data|bss)|^ +0x[0-9a-f]+ +(_start|data|start = .*)$|^r[oa]m |^(first|last) ' map | grep -v ' 0x0 ' >> "${linker:0:3}.txt"
done
diff rcc.txt ris.txt

# Two sections of one name, flags that have no value, and an entry point that the script defines in an object's place.
echo 'PHDRS { all PT_LOAD FLAGS(SHF_ALLOC); } SECTIONS { . = 0x8000; .text : { *(.none) } :all
      .first : { *(.first) } .text : { *(.text*) } }' > twice.ld
same $inputs -T twice.ld --defsym='__global_pointer$=0'
echo 'ENTRY(_start) SECTIONS { .text 0x8000 : { _start = .; KEEP(*(.first)) *(.text*) } }' > replaced.ld
same $inputs -T replaced.ld --gc-sections
# An orphan that is not loaded leaves the location counter alone.
echo 'SECTIONS { . = 0x8000; .text : { *(.text*) } .bss : { *(.*bss*) } . = ALIGN(64); last_byte = .;
      __global_pointer$ = .; /DISCARD/ : { *(.note) } }' > ending.ld
same $inputs -T ending.ld
