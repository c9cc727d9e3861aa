/* The default script: code and constants in flash; data, the heap and the stack in RAM. A board sets __flash, __ram,
   their sizes and __stack_size, with --defsym or in a script that then includes this one. */

ENTRY(_start)

MEMORY
{
    flash (rx) : ORIGIN = DEFINED(__flash) ? __flash : 0x10000000, LENGTH = DEFINED(__flash_size) ? __flash_size : 16M
    ram (rw) : ORIGIN = DEFINED(__ram) ? __ram : 0x20000000, LENGTH = DEFINED(__ram_size) ? __ram_size : 256M
}

PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD;
    zeros PT_LOAD;
    tls PT_TLS;
    /* PT_GNU_STACK. As on a board, the stack can hold the trampolines of nested functions. */
    stack 0x6474e551 FLAGS(7);
}

SECTIONS
{
    .text : {
        KEEP(*(.text.init.enter))
        KEEP(*(.init .init.*))
        *(.text .text.*)
    } > flash :text

    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > flash :text
    .riscv.jvt : { KEEP(*(.riscv.jvt)) } > flash :text
    .eh_frame : { KEEP(*(.eh_frame)) } > flash :text

    .init_array : ALIGN(8) {
        PROVIDE_HIDDEN(__preinit_array_start = .);
        KEEP(*(.preinit_array))
        PROVIDE_HIDDEN(__preinit_array_end = .);
        PROVIDE_HIDDEN(__init_array_start = .);
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        PROVIDE_HIDDEN(__init_array_end = .);
        PROVIDE_HIDDEN(__fini_array_start = .);
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        PROVIDE_HIDDEN(__fini_array_end = .);
    } > flash :text

    /* The start-up code copies these as one, with any section that the linker puts between them. */
    .data : ALIGN_WITH_INPUT {
        *(.data .data.* .got .got.*)
        PROVIDE(__global_pointer$ = . + 0x800);
        *(.sdata .sdata.*)
    } > ram AT > flash :data
    .tdata : ALIGN_WITH_INPUT { *(.tdata .tdata.*) *(.tbss .tbss.* .tcommon) } > ram AT > flash :data :tls

    PROVIDE(__stack_size = MIN(LENGTH(ram) / 8, 8M));
    /* With no board, a loader maps this by pages: so it starts on one, and has the rest of RAM. On a board it ends
       by making sure of room for the stack. */
    .bss (NOLOAD) : ALIGN(DEFINED(__ram_size) ? 4 : 4K) {
        *(.sbss .sbss.* .scommon)
        *(.bss .bss.* COMMON)
        __bss_end = .;
        *(.noinit .noinit.*)
        __heap_start = .;
        . += DEFINED(__ram_size) ? __stack_size : ORIGIN(ram) + LENGTH(ram) - ABSOLUTE(.);
    } > ram AT > ram :zeros

    __data_start = ADDR(.data);
    __data_end = ADDR(.tdata) + SIZEOF(.tdata);
    __data_source = LOADADDR(.data);
    __tls_base = ADDR(.tdata);
    __bss_start = ADDR(.bss);
    __stack = ORIGIN(ram) + LENGTH(ram);
    __heap_end = __stack - __stack_size;
    PROVIDE(_end = __heap_start);
    PROVIDE(end = __heap_start);
}
