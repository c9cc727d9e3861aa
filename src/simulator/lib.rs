//! A simulator that runs programs by executing the description's semantics.
//!
//! [`Hart::execute`] interprets an instruction's RTL, and is the reference; the [`engine`] runs the same RTL quickly. A
//! [`Simulator`] either serves one hart's system calls from the [`host`], or puts [`privileged`] harts on a [`board`].

mod access;
mod board;
mod commit_log;
mod engine;
pub mod float;
mod gdb;
mod hart;
mod host;
mod memory;
mod misses;
mod modelled;
mod primitives;
mod privileged;
mod profile;
mod program;
mod simulator;
mod source;
mod timing;
mod trap;
mod vector;

pub use board::{Board, Boot, Image, parse_size};
pub use commit_log::commit_log;
pub use engine::{Instruction, Observer};
pub use gdb::Listener;
pub use hart::Hart;
pub use memory::Memory;
pub use program::Program;
pub use simulator::{Settings, Simulator, Stop};
pub use source::Source;
pub use trap::{Access, Trap};
