//! The ids of the things that a module and its functions hold.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An SSA value, a constant or a hard register.
    Value "v",
    Insn "insn",
    Block "block",
    /// An area of the stack frame.
    Slot "slot",
    /// A function, object or label that has an address. It belongs to the module.
    Symbol "symbol",
    /// A place in the function's own body, which is the default, or in one inlined into it.
    Scope "scope",
    /// A block of the source, and a variable that is declared in one. They belong to the module.
    Lexical "lexical",
    Variable "variable",
    /// A type of the source. It belongs to the module.
    SourceType "type",
    CallId "call",
    SwitchId "switch",
    AsmId "asm",
}

/// A side table that has a row for each of `count` ids from the start. One that grows does so a row at a time.
#[inline]
pub fn side_table<K: cranelift_entity::EntityRef, V: Clone + Default>(
    count: usize,
) -> cranelift_entity::SecondaryMap<K, V> {
    let mut table = cranelift_entity::SecondaryMap::new();
    table.resize(count);
    table
}
