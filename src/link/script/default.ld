/* One image at 0x10000: code and constants, and from the next page the data. It suits a program that a loader maps. */

ENTRY(_start)

SECTIONS
{
  PROVIDE(__executable_start = SEGMENT_START("text-segment", 0x10000));
  . = SEGMENT_START("text-segment", 0x10000) + SIZEOF_HEADERS;

  .interp            : { *(.interp) }
  .note.gnu.build-id : { *(.note.gnu.build-id) }
  .hash              : { *(.hash) }
  .gnu.hash          : { *(.gnu.hash) }
  .dynsym            : { *(.dynsym) }
  .dynstr            : { *(.dynstr) }
  .gnu.version       : { *(.gnu.version) }
  .gnu.version_d     : { *(.gnu.version_d) }
  .rela.dyn          : { *(.rela.dyn) }
  .rela.plt          : { PROVIDE_HIDDEN(__rela_iplt_start = .); *(.rela.iplt) PROVIDE_HIDDEN(__rela_iplt_end = .); }

  .init : { KEEP(*(SORT_NONE(.init))) }
  .plt  : { *(.iplt) }
  /* Code that seldom runs is kept apart from the rest. */
  .text : {
    *(.text.unlikely .text.unlikely.* .text.*_unlikely)
    *(.text.exit .text.exit.*)
    *(.text.startup .text.startup.*)
    *(.text.hot .text.hot.*)
    *(SORT_BY_NAME(.text.sorted.*))
    *(.text .text.* .gnu.linkonce.t.*)
  }
  .fini : { KEEP(*(SORT_NONE(.fini))) }
  PROVIDE(etext = .); PROVIDE(_etext = .); PROVIDE(__etext = .);

  .rodata           : { *(.rodata .rodata.* .gnu.linkonce.r.*) }
  .sdata2           : { *(.sdata2 .sdata2.*) }
  .eh_frame_hdr     : { *(.eh_frame_hdr) }
  .eh_frame         : ONLY_IF_RO { KEEP(*(.eh_frame)) }
  .gcc_except_table : ONLY_IF_RO { *(.gcc_except_table .gcc_except_table.*) }

  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));

  .eh_frame         : ONLY_IF_RW { KEEP(*(.eh_frame)) }
  .gcc_except_table : ONLY_IF_RW { *(.gcc_except_table .gcc_except_table.*) }
  .tdata            : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.*) }
  .tbss             : { *(.tbss .tbss.*) *(.tcommon) }

  .preinit_array : {
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
  }
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .ctors))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .dtors))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }
  .ctors       : { KEEP(*(.ctors)) }
  .dtors       : { KEEP(*(.dtors)) }
  .data.rel.ro : { *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.*) }
  .dynamic     : { *(.dynamic) }

  . = DATA_SEGMENT_RELRO_END(0, .);

  .data : { __DATA_BEGIN__ = .; *(.data .data.* .gnu.linkonce.d.*) }
  .got  : { *(.got.plt) *(.igot.plt) *(.got) }
  /* The small data lies where the initialized data meets the rest, so that gp reaches both kinds. */
  .sdata : {
    __SDATA_BEGIN__ = .;
    *(.srodata.cst16) *(.srodata.cst8) *(.srodata.cst4) *(.srodata.cst2) *(.srodata .srodata.*)
    *(.sdata .sdata.*)
  }
  _edata = .; PROVIDE(edata = .);
  . = .;
  __bss_start = .;
  .sbss : { *(.sbss .sbss.*) *(.scommon) }
  .bss  : { *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) . = ALIGN(. != 0 ? WORD_BYTES : 1); }
  . = ALIGN(WORD_BYTES);
  __BSS_END__ = .;
  __global_pointer$ = MIN(__SDATA_BEGIN__ + 0x800, MAX(__DATA_BEGIN__ + 0x800, __BSS_END__ - 0x800));
  _end = .; PROVIDE(end = .);
  . = DATA_SEGMENT_END(.);

  .comment 0 : { *(.comment) }
}
