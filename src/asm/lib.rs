//! The assembler and disassembler of rcc.
//!
//! The compiler writes structured instructions and directives to a [`Stream`], which is a [`TextWriter`] under `-S` and
//! an [`ObjectWriter`] otherwise. Only inline asm and assembly files are parsed, and the parser drives the same
//! assembler. All that is known of instructions comes from the machine's opcode tables.
//!
//! It depends on `rcc-base` and `rcc-machine`.

mod aliases;
mod assembler;
mod directive;
mod disassemble;
mod encoder;
mod encodings;
mod estimate;
mod object;
mod object_writer;
mod operand;
mod parse;
mod print;
mod slips;
mod spelling;
mod stream;
mod text_writer;
mod trace;

pub use directive::*;
pub use disassemble::{Disassembler, ListingOptions, list_object};
pub use encoder::Encoder;
pub use estimate::size_bound;
pub use object::{ListingStyle, push_leb128};
pub use object_writer::{Assembled, ObjectWriter, assemble, assemble_with_reports};
pub use operand::{Address, Label, Operand, Operands, Symbol};
pub use print::instruction_text;
pub use slips::{Slip, Suspicion, TRAP_VECTOR_ALIGNMENT};
pub use stream::{InlineAsm, Options, SourcePaths, Stream, Substitution};
pub use text_writer::TextWriter;
pub use trace::{Event, Step, Tracer};
