//! The operands of instructions, and the symbols that they refer to.

use rcc_base::Name;
use rcc_machine::{Id, Register, Relocation};
use smallvec::SmallVec;

/// `.L1`, `.L2` and so on. It has no name until it is printed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Label(pub u32);

impl Label {
    /// The label that comes `count` after this one, among those reserved together.
    #[inline]
    pub fn plus(self, count: usize) -> Label {
        Label(self.0 + count as u32)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    Named(Name),
    Label(Label),
    /// `.`, the start of the instruction or datum.
    Here,
    /// An entry of the assembler's own table. Only its parser makes these.
    Entry(u32),
}

impl From<Name> for Symbol {
    fn from(name: Name) -> Symbol {
        Symbol::Named(name)
    }
}

impl From<Label> for Symbol {
    fn from(label: Label) -> Symbol {
        Symbol::Label(label)
    }
}

/// `symbol+addend`, or `%operator(symbol+addend)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Address {
    pub symbol: Symbol,
    pub addend: i64,
    pub operator: Option<Id<Relocation>>,
}

impl Address {
    #[inline]
    pub fn new(symbol: impl Into<Symbol>, addend: i64) -> Address {
        Address { symbol: symbol.into(), addend, operator: None }
    }

    #[inline]
    pub fn under(self, operator: Id<Relocation>) -> Address {
        Address { operator: Some(operator), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    Register(Register),
    /// A number, the value of a keyword, or the distance to a branch target.
    Integer(i64),
    Address(Address),
}

impl From<Label> for Operand {
    #[inline]
    fn from(label: Label) -> Operand {
        Operand::Address(Address::new(label, 0))
    }
}

pub type Operands = SmallVec<[Operand; 4]>;
