//! Hard registers and sets of them. Their names and classes come from the description.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

/// A hard register: x0 to x31, then f0 to f31, then v0 to v31, then any others in the order they are declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Register(pub u8);

impl Register {
    /// How many registers a description may declare.
    pub const LIMIT: usize = 256;

    pub const ZERO: Register = Register(0);
    pub const RETURN_ADDRESS: Register = Register(1);
    pub const STACK_POINTER: Register = Register(2);
    pub const GLOBAL_POINTER: Register = Register(3);
    pub const THREAD_POINTER: Register = Register(4);
    /// A call or a jump that the linker cannot shorten may overwrite it.
    pub const CALL_TEMPORARY: Register = Register::integer(6);
    pub const FRAME_POINTER: Register = Register(8);

    pub const fn integer(number: u8) -> Register {
        Register(number)
    }

    pub const fn float(number: u8) -> Register {
        Register(32 + number)
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        self.0 < 32
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >= 32 && self.0 < 64
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct RegisterSet(pub [u64; 4]);

impl RegisterSet {
    pub const EMPTY: RegisterSet = RegisterSet([0; 4]);
    pub const INTEGER: RegisterSet = RegisterSet([0xffff_ffff, 0, 0, 0]);
    pub const FLOAT: RegisterSet = RegisterSet([0xffff_ffff << 32, 0, 0, 0]);
    pub const VECTOR: RegisterSet = RegisterSet([0, 0xffff_ffff, 0, 0]);

    #[inline]
    pub fn only(register: Register) -> RegisterSet {
        let mut set = RegisterSet::EMPTY;
        set.insert(register);
        set
    }

    #[inline]
    pub fn contains(&self, register: Register) -> bool {
        self.0[register.index() / 64] >> (register.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, register: Register) {
        self.0[register.index() / 64] |= 1 << (register.index() % 64);
    }

    #[inline]
    pub fn remove(&mut self, register: Register) {
        self.0[register.index() / 64] &= !(1 << (register.index() % 64));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        *self == RegisterSet::EMPTY
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn first(&self) -> Option<Register> {
        let index = self.0.iter().position(|&word| word != 0)?;
        Some(Register((index as u32 * 64 + self.0[index].trailing_zeros()) as u8))
    }

    /// How many members come before `register`.
    #[inline]
    pub fn count_below(&self, register: Register) -> usize {
        let (word, bit) = (register.index() / 64, register.index() % 64);
        let earlier: u32 = self.0[..word].iter().map(|word| word.count_ones()).sum();
        (earlier + (self.0[word] & ((1 << bit) - 1)).count_ones()) as usize
    }

    /// The members, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || self.first().inspect(|&register| self.remove(register)))
    }

    #[inline]
    fn combine(self, other: RegisterSet, operation: impl Fn(u64, u64) -> u64) -> RegisterSet {
        RegisterSet(std::array::from_fn(|index| operation(self.0[index], other.0[index])))
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;
    #[inline]
    fn bitand(self, other: RegisterSet) -> RegisterSet {
        self.combine(other, |left, right| left & right)
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;
    #[inline]
    fn bitor(self, other: RegisterSet) -> RegisterSet {
        self.combine(other, |left, right| left | right)
    }
}

impl Sub for RegisterSet {
    type Output = RegisterSet;
    #[inline]
    fn sub(self, other: RegisterSet) -> RegisterSet {
        self.combine(other, |left, right| left & !right)
    }
}

impl BitAndAssign for RegisterSet {
    #[inline]
    fn bitand_assign(&mut self, other: RegisterSet) {
        *self = *self & other;
    }
}

impl BitOrAssign for RegisterSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegisterSet) {
        *self = *self | other;
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> RegisterSet {
        let mut set = RegisterSet::EMPTY;
        registers.into_iter().for_each(|register| set.insert(register));
        set
    }
}
