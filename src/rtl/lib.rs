//! The intermediate representation. It depends on `rcc-base` and `rcc-machine`.
//!
//! A [`Function`] is a graph of blocks in SSA form, with block parameters in place of phi nodes. Its insns are first
//! generic operations, which are RTL codes, and after selection alternatives of the description's patterns.
//!
//! - Values have the modes SI, DI, TI, HF, SF, DF, TF and VR1 to VR8. Narrower integers exist only in memory: a load
//!   extends and a store truncates.
//! - Constants, symbol addresses and frame addresses are values that no insn defines. They are interned, so equal
//!   constants are the same [`Value`].
//! - There are no use lists. [`Function::replace`] leaves an alias and [`Function::remove`] a no-op, and a pass that
//!   used either ends with [`Function::tidy`].
//! - A pass inserts insns by taking a block's list and appending it again through a [`Builder`].

mod abi;
pub mod analysis;
mod asm;
mod builder;
mod context;
pub mod debug;
pub mod declarations;
mod entities;
mod function;
mod groups;
mod insn;
mod instrumentation;
mod module;
mod options;
mod overrides;
pub mod vector;
mod verify;

pub use abi::{ArgumentAssigner, EXCEPTION_REGISTER, Passed, Place, STATIC_CHAIN, Signature, TRAMPOLINE};
pub use asm::{AsmData, AsmOperand, AsmOperandKind, AsmVerdict, Pointee, TemplateError, TemplatePart};
pub use builder::Builder;
pub use context::Context;
pub use entities::{
    AsmId, Block, CallId, Insn, Lexical, Scope, Slot, SourceType, SwitchId, Symbol, Value, Variable, side_table,
};
pub use function::{BlockData, Edge, Function, Risk, SlotData, SlotKind, Stage, ValueKind};
pub use insn::{
    Access, AtomicOperation, CallData, Case, Effects, InsnData, MemoryOrder, Op, Operands, SizeQuery, SwitchData,
};
pub use instrumentation::{Instrumentation, LikelyTarget, Zeroing, checksum};
pub use module::{
    Binding, Data, FileScopeAsm, FunctionAttributes, Inlining, Interrupt, Module, Piece, Purity, SymbolData,
    SymbolKind, TlsModel, Usage, Visibility, is_runtime_routine,
};
pub use options::{DebugOptions, Level, Options, StackProtector};
pub use overrides::{Override, Overrides};
pub use vector::{Rounding, VectorOp};
pub use verify::verify;
