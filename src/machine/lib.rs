//! What is known of the machine: RTL's codes and modes, their meaning, and the tables that `rcc-gen` fills from
//! the description. It depends on no other crate of rcc.

mod arch;
mod asm_constraint;
mod code;
mod constraint;
mod decode;
pub mod evaluate;
mod expression;
mod field;
mod insn;
mod machine;
mod mode;
mod names;
mod opcode;
mod pattern;
mod recog;
mod register;
mod register_file;
mod semantics;
mod subject;
mod table;
mod target;
mod target_machine;
mod template;

pub use arch::*;
pub use asm_constraint::{AsmConstraint, Column};
pub use code::{Code, CodeClass};
pub use constraint::*;
pub use decode::{Decoded, Decoder, instruction_length};
pub use expression::*;
pub use field::*;
pub use insn::*;
pub use machine::{Machine, Named, Row, TableData};
pub use mode::Mode;
pub use names::*;
pub use opcode::*;
pub use pattern::*;
pub use recog::*;
pub use register::{Register, RegisterSet};
pub use register_file::*;
pub use semantics::*;
pub use subject::{Leaf, Leaves, Subject};
pub use table::{Datum, Id, Plain, Span, Text};
pub use target::{Abi, CodeModel, Extension, Isa, PositionIndependence, System, Target};
pub use target_machine::{Lack, TargetMachine};
pub use template::*;
