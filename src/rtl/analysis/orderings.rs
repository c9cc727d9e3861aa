//! Comparisons as sets, so that implying, combining and negating them are set operations.

use std::ops::{BitAnd, BitOr};

use rcc_machine::{Code, Mode};

/// A set of the ways in which two values may be related.
///
/// Two integers are equal, or ordered in one of four ways: less or greater as signed, and less or greater as unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Orderings(u8);

const EQUAL: u8 = 1;
const BOTH_LESS: u8 = 2;
const BOTH_GREATER: u8 = 4;
const ONLY_SIGNED_LESS: u8 = 8;
const ONLY_SIGNED_GREATER: u8 = 16;
const UNORDERED: u8 = 32;

const LESS: u8 = BOTH_LESS | ONLY_SIGNED_LESS;
const GREATER: u8 = BOTH_GREATER | ONLY_SIGNED_GREATER;
const BELOW: u8 = BOTH_LESS | ONLY_SIGNED_GREATER;
const ABOVE: u8 = BOTH_GREATER | ONLY_SIGNED_LESS;

impl Orderings {
    /// Every relation that values of `mode` can have.
    pub fn all(mode: Mode) -> Orderings {
        Orderings(if mode.is_float() { EQUAL | BOTH_LESS | BOTH_GREATER | UNORDERED } else { EQUAL | LESS | GREATER })
    }

    /// The relations in which the comparison holds.
    pub fn of(code: Code, mode: Mode) -> Orderings {
        let set = match code {
            Code::Eq => EQUAL,
            Code::Ne => !EQUAL,
            Code::Lt => LESS,
            Code::Le => LESS | EQUAL,
            Code::Gt => GREATER,
            Code::Ge => GREATER | EQUAL,
            Code::Ltu => BELOW,
            Code::Leu => BELOW | EQUAL,
            Code::Gtu => ABOVE,
            Code::Geu => ABOVE | EQUAL,
            Code::Ordered => !UNORDERED,
            Code::Unordered => UNORDERED,
            Code::Uneq => UNORDERED | EQUAL,
            Code::Ltgt => LESS | GREATER,
            Code::Unlt => UNORDERED | LESS,
            Code::Unle => !GREATER,
            Code::Ungt => UNORDERED | GREATER,
            Code::Unge => !LESS,
            _ => unreachable!("{code} is not a comparison"),
        };
        Orderings(set) & Orderings::all(mode)
    }

    /// The relations that two integers of the same sign can have.
    pub(super) const SAME_SIGN: Orderings = Orderings(EQUAL | BOTH_LESS | BOTH_GREATER);

    /// The relations that a value can have with itself.
    pub fn reflexive(mode: Mode) -> Orderings {
        Orderings(EQUAL | UNORDERED) & Orderings::all(mode)
    }

    /// The simplest comparison that holds in exactly these relations.
    pub fn code(self, mode: Mode) -> Option<Code> {
        use Code::*;
        let codes: &[Code] = if mode.is_float() {
            &[Eq, Ne, Lt, Le, Gt, Ge, Ordered, Unordered, Uneq, Ltgt, Unlt, Unle, Ungt, Unge]
        } else {
            &[Eq, Ne, Lt, Le, Gt, Ge, Ltu, Leu, Gtu, Geu]
        };
        codes.iter().copied().find(|&code| Orderings::of(code, mode) == self)
    }

    /// The same relations, seen from the other operand.
    pub fn swapped(self) -> Orderings {
        let (less, greater) = (self.0 & LESS, self.0 & GREATER);
        Orderings(self.0 & (EQUAL | UNORDERED) | less << 1 | greater >> 1)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn without(self, other: Orderings) -> Orderings {
        Orderings(self.0 & !other.0)
    }

    /// The outcome of a comparison of operands that are related in one of these ways, if there is only one.
    pub fn decide(self, code: Code, mode: Mode) -> Option<bool> {
        let holding = self & Orderings::of(code, mode);
        if holding.is_empty() { Some(false) } else { (holding == self).then_some(true) }
    }
}

impl BitAnd for Orderings {
    type Output = Orderings;
    fn bitand(self, other: Orderings) -> Orderings {
        Orderings(self.0 & other.0)
    }
}

impl BitOr for Orderings {
    type Output = Orderings;
    fn bitor(self, other: Orderings) -> Orderings {
        Orderings(self.0 | other.0)
    }
}
