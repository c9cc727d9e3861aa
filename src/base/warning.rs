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
    AsmJump "asm-jump" Default,
    AsmMemory "asm-memory" Default,
    AsmSection "asm-section" Default,
    AsmTrapVector "asm-trap-vector" Default,
    CoverageMismatch "coverage-mismatch" Default,
    MissingProfile "missing-profile" Default,
    AsmUninitialized "asm-uninitialized" Default,
    AsmUnwrittenOutput "asm-unwritten-output" Default,
    AsmVolatile "asm-volatile" Default,
    Attributes "attributes" Default,
    AttributeWarning "attribute-warning" Default,
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" Default,
    BuiltinMacroRedefined "builtin-macro-redefined" Default,
    CharSubscripts "char-subscripts" All,
    Comment "comment" All,
    Cpp "cpp" Default,
    DateTime "date-time" Request,
    DeclarationAfterStatement "declaration-after-statement" Request,
    DeprecatedDeclarations "deprecated-declarations" Default,
    DiscardedArrayQualifiers "discarded-array-qualifiers" Default,
    DiscardedQualifiers "discarded-qualifiers" Default,
    DivByZero "div-by-zero" Default,
    EndifLabels "endif-labels" Default,
    Format "format" All,
    FormatExtraArgs "format-extra-args" All,
    ImplicitFunctionDeclaration "implicit-function-declaration" Default,
    ImplicitInt "implicit-int" Default,
    IncompatiblePointerTypes "incompatible-pointer-types" Default,
    IntConversion "int-conversion" Default,
    IntToPointerCast "int-to-pointer-cast" Default,
    LongLong "long-long" Pedantic,
    MaybeUninitialized "maybe-uninitialized" All,
    MissingDeclarations "missing-declarations" Request,
    MissingPrototypes "missing-prototypes" Request,
    Multichar "multichar" Default,
    OldStyleDefinition "old-style-definition" Request,
    Overflow "overflow" Default,
    Parentheses "parentheses" All,
    Pedantic "pedantic" Pedantic,
    PointerArith "pointer-arith" Pedantic,
    PointerSign "pointer-sign" All,
    PointerToIntCast "pointer-to-int-cast" Default,
    Pragmas "pragmas" Default,
    ReturnType "return-type" All,
    Shadow "shadow" Request,
    ShiftCountNegative "shift-count-negative" Default,
    ShiftCountOverflow "shift-count-overflow" Default,
    ShiftNegativeValue "shift-negative-value" Extra,
    ShiftOverflow "shift-overflow" Default,
    SignCompare "sign-compare" Extra,
    SizeofArrayArgument "sizeof-array-argument" Default,
    StrictPrototypes "strict-prototypes" Request,
    Switch "switch" All,
    SwitchDefault "switch-default" Request,
    SwitchEnum "switch-enum" Request,
    Undef "undef" Request,
    Uninitialized "uninitialized" All,
    UnknownPragmas "unknown-pragmas" All,
    Unnamed "" Default,
    UnusedButSetParameter "unused-but-set-parameter" Extra,
    UnusedButSetVariable "unused-but-set-variable" All,
    UnusedFunction "unused-function" All,
    UnusedLabel "unused-label" All,
    UnusedLocalTypedefs "unused-local-typedefs" All,
    UnusedParameter "unused-parameter" Extra,
    UnusedResult "unused-result" Default,
    UnusedValue "unused-value" All,
    UnusedVariable "unused-variable" All,
    VariadicMacros "variadic-macros" Pedantic,
    Vla "vla" Request,
}

impl Warning {
    pub(crate) fn is_about_asm(self) -> bool {
        self.flag().starts_with("asm-")
    }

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
