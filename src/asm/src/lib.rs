//! The assembler and disassembler of rcc.
//!
//! The compiler writes structured instructions and directives to a [`Stream`], which is a [`TextWriter`] under `-S` and
//! an object writer otherwise. All that is known of instructions comes from the machine's opcode tables.

mod aliases;
mod directive;
mod encoder;
mod operand;
mod print;
mod stream;
mod text_writer;

pub use directive::*;
pub use encoder::Encoder;
pub use operand::{Address, Label, Operand, Symbol};
pub use stream::{InlineAsm, Options, Stream, Substitution};
pub use text_writer::TextWriter;
