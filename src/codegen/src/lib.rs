//! Instruction selection, frames and output for rcc.
