//! The table of warnings.

macro_rules! warnings {
    ($($variant:ident $flag:literal $enabled_by:ident,)*) => {
        /// A kind of warning, which `-WNAME` and `-Wno-NAME` control.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Warning { $($variant,)* }

        pub(crate) const TABLE: &[(Warning, &str, EnabledBy)] = &[$((Warning::$variant, $flag, EnabledBy::$enabled_by),)*];
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EnabledBy {
    Default,
    All,
    Extra,
    Pedantic,
    /// Only its own flag.
    Request,
}

// In alphabetical order. `Unnamed` is for the warnings that GCC gives no flag.
warnings! {
    AsmClobber "asm-clobber" Default,
    AsmEarlyclobber "asm-earlyclobber" Default,
    AsmInputWritten "asm-input-written" Default,
    AsmMemory "asm-memory" Default,
    AsmUninitialized "asm-uninitialized" Default,
    AsmUnwrittenOutput "asm-unwritten-output" Default,
    AsmVolatile "asm-volatile" Default,
    AttributeWarning "attribute-warning" Default,
    Attributes "attributes" Default,
    BuiltinMacroRedefined "builtin-macro-redefined" Default,
    Comment "comment" All,
    Cpp "cpp" Default,
    DateTime "date-time" Request,
    EndifLabels "endif-labels" Default,
    ImplicitFunctionDeclaration "implicit-function-declaration" Default,
    Multichar "multichar" Default,
    Pedantic "pedantic" Pedantic,
    Pragmas "pragmas" Default,
    Undef "undef" Request,
    Unnamed "" Default,
    UnusedParameter "unused-parameter" Extra,
    UnusedVariable "unused-variable" All,
    VariadicMacros "variadic-macros" Pedantic,
}

impl Warning {
    pub fn all() -> impl Iterator<Item = Warning> {
        TABLE.iter().map(|row| row.0)
    }

    /// The name that follows `-W`.
    pub fn flag(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn is_on_by_default(self) -> bool {
        TABLE[self as usize].2 == EnabledBy::Default
    }
}
