//! What is recorded of the code as it is written out, for the writer of DWARF.

use indexmap::IndexSet;
use rcc_base::{Location, Name};
use rcc_machine::Register;
use rcc_rtl::debug::{FrameAddress, Owner};
use rcc_rtl::{Lexical, Scope, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// A place in the output: the number of a label, and an offset from that.
pub type Mark = (u32, u8);

/// Where some bytes of a variable are to be found.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Fragment {
    pub offset: u32,
    /// 0 for the whole variable.
    pub size: u8,
    /// What is found there is the variable's address.
    pub is_address: bool,
    pub place: Whereabouts,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Whereabouts {
    Register(Register),
    Memory(FrameAddress),
    Number(u64),
    SymbolAddress(Symbol, i64),
    FrameAddress(FrameAddress),
    /// What the register held when the function was entered, which only the caller may still know.
    AtEntry(Register),
}

#[derive(Clone, Debug)]
pub struct CallSite {
    /// Just after the call.
    pub end: Mark,
    pub is_tail: bool,
    pub callee: Option<Symbol>,
    /// The address that an indirect call goes to, and the arguments, as far as they can be found during the call.
    pub target: Option<Fragment>,
    pub arguments: Vec<(Register, Fragment)>,
}

/// Where a variable is over a stretch of code. Its fragments are in order.
#[derive(Clone, Debug)]
pub struct Residence {
    /// `None` if that holds throughout.
    pub range: Option<(Mark, Mark)>,
    pub fragments: SmallVec<[Fragment; 1]>,
}

/// The code of a block in one copy of a body.
#[derive(Clone, Debug)]
pub struct Region {
    pub body: Scope,
    pub block: Lexical,
    /// Only for the outermost block of an inlined body.
    pub call: Option<Location>,
    pub children: Vec<usize>,
    pub ranges: Vec<(Mark, Mark)>,
}

/// A function that has been written out. Its first region is the whole of it.
#[derive(Clone, Debug)]
pub struct FunctionRecord {
    pub symbol: Symbol,
    pub regions: Vec<Region>,
    pub residences: FxHashMap<Owner, Vec<Residence>>,
    /// There are none without optimization.
    pub calls: Vec<CallSite>,
}

#[derive(Default)]
pub struct Records {
    /// The source files that the line table has been told of, which it numbers from 1.
    pub files: IndexSet<Name, FxBuildHasher>,
    pub functions: Vec<FunctionRecord>,
}
