//! The table of warnings.

macro_rules! warnings {
    ($($variant:ident $flag:literal $enabled_by:ident,)*) => {
        /// A kind of warning, which `-WNAME` and `-Wno-NAME` control.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Warning { $($variant,)* }

        const TABLE: &[(Warning, &str, EnabledBy)] = &[$((Warning::$variant, $flag, EnabledBy::$enabled_by),)*];
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EnabledBy {
    Default,
    All,
    Extra,
    Pedantic,
}

// In alphabetical order. `Unnamed` is for the warnings that GCC gives no flag.
warnings! {
    Attributes "attributes" Default,
    ImplicitFunctionDeclaration "implicit-function-declaration" Default,
    Pedantic "pedantic" Pedantic,
    Unnamed "" Default,
    UnusedParameter "unused-parameter" Extra,
    UnusedVariable "unused-variable" All,
}

impl Warning {
    /// The name that follows `-W`.
    pub fn flag(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn is_on_by_default(self) -> bool {
        TABLE[self as usize].2 == EnabledBy::Default
    }
}
