//! The assembler and disassembler of rcc.
