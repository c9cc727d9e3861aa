//! The name that a selected insn goes by.

/// One alternative of one pattern of the description.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct InsnCode(pub u32);
