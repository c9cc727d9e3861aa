//! The table of warnings.

macro_rules! warnings {
    ($($variant:ident $option:literal [$($source:literal)*],)*) => {
        /// A kind of warning, which `-WNAME` and `-Wno-NAME` control.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Warning {
            $($variant,)*
        }

        const TABLE: &[(Warning, &str, &[&str])] = &[$((Warning::$variant, $option, &[$($source),*]),)*];
    };
}

// In alphabetical order, each with the options that turn it on. `Unnamed` is for the warnings that GCC gives no flag.
warnings! {
    AbsoluteValue "absolute-value" ["extra"],
    Address "address" ["all"],
    AddressOfPackedMember "address-of-packed-member" ["default"],
    AggregateReturn "aggregate-return" [],
    AggressiveLoopOptimizations "aggressive-loop-optimizations" ["default"],
    AllocSize "alloc-size" ["extra"],
    AllocSizeLargerThan "alloc-size-larger-than=" ["default"],
    AllocZero "alloc-zero" [],
    Alloca "alloca" [],
    AllocaLargerThan "alloca-larger-than=" [],
    ArithConversion "arith-conversion" [],
    ArrayBounds "array-bounds=" ["all"],
    ArrayCompare "array-compare" ["all"],
    ArrayParameter "array-parameter=" ["all"],
    AsmClobber "asm-clobber" ["default" "asm"],
    AsmEarlyclobber "asm-earlyclobber" ["default" "asm"],
    AsmInputWritten "asm-input-written" ["default" "asm"],
    AsmJump "asm-jump" ["default" "asm"],
    AsmMemory "asm-memory" ["default" "asm"],
    AsmSection "asm-section" ["default" "asm"],
    AsmTrapVector "asm-trap-vector" ["default" "asm"],
    AsmUninitialized "asm-uninitialized" ["default" "asm"],
    AsmUnwrittenOutput "asm-unwritten-output" ["default" "asm"],
    AsmVolatile "asm-volatile" ["default" "asm"],
    AttributeAlias "attribute-alias=" ["default"],
    AttributeWarning "attribute-warning" ["default"],
    Attributes "attributes" ["default"],
    BadFunctionCast "bad-function-cast" [],
    BidiChars "bidi-chars=" ["default"],
    BoolCompare "bool-compare" ["all"],
    BoolOperation "bool-operation" ["all"],
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" ["default"],
    BuiltinMacroRedefined "builtin-macro-redefined" ["default"],
    CallocTransposedArgs "calloc-transposed-args" ["extra"],
    CastAlign "cast-align" [],
    CastFunctionType "cast-function-type" ["extra"],
    CastQual "cast-qual" [],
    CharSubscripts "char-subscripts" ["all"],
    Comment "comment" ["all" "comments"],
    CompareDistinctPointerTypes "compare-distinct-pointer-types" ["default"],
    Conversion "conversion" [],
    CoverageMismatch "coverage-mismatch" ["default"],
    Cpp "cpp" ["default"],
    DanglingElse "dangling-else" ["parentheses"],
    DanglingPointer "dangling-pointer=" ["all"],
    DateTime "date-time" [],
    DeclarationAfterStatement "declaration-after-statement" [],
    DeclarationMissingParameterType "declaration-missing-parameter-type" ["default"],
    DeprecatedDeclarations "deprecated-declarations" ["default"],
    DesignatedInit "designated-init" ["default"],
    DiscardedArrayQualifiers "discarded-array-qualifiers" ["default"],
    DiscardedQualifiers "discarded-qualifiers" ["default"],
    DivByZero "div-by-zero" ["default"],
    DoublePromotion "double-promotion" [],
    DuplicateDeclSpecifier "duplicate-decl-specifier" ["all"],
    DuplicatedBranches "duplicated-branches" [],
    DuplicatedCond "duplicated-cond" [],
    EmptyBody "empty-body" ["extra"],
    EndifLabels "endif-labels" ["default"],
    EnumCompare "enum-compare" ["all"],
    EnumConversion "enum-conversion" ["extra"],
    EnumIntMismatch "enum-int-mismatch" ["all"],
    ExpansionToDefined "expansion-to-defined" ["extra" "pedantic"],
    Extra "extra" [],
    FlexArrayMemberNotAtEnd "flex-array-member-not-at-end" [],
    FloatConversion "float-conversion" ["conversion"],
    FloatEqual "float-equal" [],
    Format "format=" ["all"],
    FormatContainsNul "format-contains-nul" ["format"],
    FormatExtraArgs "format-extra-args" ["format"],
    FormatNonliteral "format-nonliteral" ["format=2"],
    FormatOverflow "format-overflow=" ["format"],
    FormatSecurity "format-security" ["format=2"],
    FormatSignedness "format-signedness" [],
    FormatTruncation "format-truncation=" ["format"],
    FormatY2k "format-y2k" ["format=2"],
    FormatZeroLength "format-zero-length" ["format"],
    FrameAddress "frame-address" ["all"],
    FrameLargerThan "frame-larger-than=" [],
    FreeNonheapObject "free-nonheap-object" ["default"],
    IgnoredQualifiers "ignored-qualifiers" ["extra"],
    ImplicitFallthrough "implicit-fallthrough=" ["extra"],
    ImplicitFunctionDeclaration "implicit-function-declaration" ["default" "implicit"],
    ImplicitInt "implicit-int" ["default" "implicit"],
    IncompatiblePointerTypes "incompatible-pointer-types" ["default"],
    InfiniteRecursion "infinite-recursion" ["all"],
    InitSelf "init-self" [],
    IntConversion "int-conversion" ["default"],
    IntInBoolContext "int-in-bool-context" ["all"],
    IntToPointerCast "int-to-pointer-cast" ["default"],
    InvalidMemoryModel "invalid-memory-model" ["default"],
    JumpMissesInit "jump-misses-init" [],
    LargerThan "larger-than=" [],
    LogicalNotParentheses "logical-not-parentheses" ["all"],
    LogicalOp "logical-op" [],
    LongLong "long-long" ["pedantic"],
    Main "main" ["all" "pedantic"],
    MaybeUninitialized "maybe-uninitialized" ["uninitialized"],
    MemsetEltSize "memset-elt-size" ["all"],
    MemsetTransposedArgs "memset-transposed-args" ["all"],
    MisleadingIndentation "misleading-indentation" ["all"],
    MismatchedDealloc "mismatched-dealloc" ["all"],
    MissingAttributes "missing-attributes" ["all"],
    MissingBraces "missing-braces" ["all"],
    MissingDeclarations "missing-declarations" [],
    MissingFieldInitializers "missing-field-initializers" ["extra"],
    MissingParameterType "missing-parameter-type" ["extra"],
    MissingProfile "missing-profile" ["default"],
    MissingPrototypes "missing-prototypes" [],
    MissingVariableDeclarations "missing-variable-declarations" [],
    Multichar "multichar" ["default"],
    MultistatementMacros "multistatement-macros" ["all"],
    NestedExterns "nested-externs" [],
    Nonnull "nonnull" ["format" "all"],
    NonnullCompare "nonnull-compare" ["all"],
    NullDereference "null-dereference" [],
    OldStyleDeclaration "old-style-declaration" ["extra"],
    OldStyleDefinition "old-style-definition" [],
    Overflow "overflow" ["default"],
    OverlengthStrings "overlength-strings" ["pedantic"],
    OverrideInit "override-init" ["extra"],
    OverrideInitSideEffects "override-init-side-effects" ["default"],
    Packed "packed" [],
    PackedNotAligned "packed-not-aligned" ["all"],
    Padded "padded" [],
    Parentheses "parentheses" ["all"],
    Pedantic "pedantic" [],
    PointerArith "pointer-arith" ["pedantic"],
    PointerCompare "pointer-compare" ["default"],
    PointerSign "pointer-sign" ["all" "pedantic"],
    PointerToIntCast "pointer-to-int-cast" ["default"],
    Pragmas "pragmas" ["default"],
    RedundantDecls "redundant-decls" [],
    Restrict "restrict" ["all"],
    ReturnLocalAddr "return-local-addr" ["default"],
    ReturnMismatch "return-mismatch" ["default"],
    ReturnType "return-type" ["all"],
    SequencePoint "sequence-point" ["all"],
    Shadow "shadow" [],
    ShiftCountNegative "shift-count-negative" ["default"],
    ShiftCountOverflow "shift-count-overflow" ["default"],
    ShiftNegativeValue "shift-negative-value" ["extra"],
    ShiftOverflow "shift-overflow=" ["default"],
    SignCompare "sign-compare" ["extra"],
    SignConversion "sign-conversion" ["conversion"],
    SizeofArrayArgument "sizeof-array-argument" ["default"],
    SizeofArrayDiv "sizeof-array-div" ["all"],
    SizeofPointerDiv "sizeof-pointer-div" ["all"],
    SizeofPointerMemaccess "sizeof-pointer-memaccess" ["all"],
    StackUsage "stack-usage=" [],
    StrictAliasing "strict-aliasing" ["all"],
    StrictPrototypes "strict-prototypes" [],
    StringCompare "string-compare" ["extra"],
    StringopOverflow "stringop-overflow=" ["default"],
    StringopOverread "stringop-overread" ["default"],
    StringopTruncation "stringop-truncation" ["all"],
    Switch "switch" ["all"],
    SwitchBool "switch-bool" ["default"],
    SwitchDefault "switch-default" [],
    SwitchEnum "switch-enum" [],
    SwitchOutsideRange "switch-outside-range" ["default"],
    SwitchUnreachable "switch-unreachable" ["default"],
    TautologicalCompare "tautological-compare" ["all"],
    Trigraphs "trigraphs" ["all"],
    TypeLimits "type-limits" ["extra"],
    Undef "undef" [],
    Uninitialized "uninitialized" ["all" "extra"],
    UnknownPragmas "unknown-pragmas" ["all"],
    Unnamed "" ["default"],
    UnsuffixedFloatConstants "unsuffixed-float-constants" [],
    Unused "unused" ["all"],
    UnusedButSetParameter "unused-but-set-parameter" ["extra"],
    UnusedButSetVariable "unused-but-set-variable" ["unused"],
    UnusedConstVariable "unused-const-variable=" ["unused-variable"],
    UnusedFunction "unused-function" ["unused"],
    UnusedLabel "unused-label" ["unused"],
    UnusedLocalTypedefs "unused-local-typedefs" ["unused"],
    UnusedParameter "unused-parameter" ["extra"],
    UnusedResult "unused-result" ["default"],
    UnusedValue "unused-value" ["unused"],
    UnusedVariable "unused-variable" ["unused"],
    UseAfterFree "use-after-free" ["all"],
    UselessCast "useless-cast" [],
    Varargs "varargs" ["default"],
    VariadicMacros "variadic-macros" ["pedantic"],
    Vla "vla" [],
    VlaLargerThan "vla-larger-than=" [],
    VlaParameter "vla-parameter" ["all"],
    VolatileRegisterVar "volatile-register-var" ["all"],
    WriteStrings "write-strings" [],
    XorUsedAsPow "xor-used-as-pow" ["default"],
    ZeroLengthBounds "zero-length-bounds" ["array-bounds"],
}

/// The levels of `-Wshadow=`.
pub mod shadow {
    pub const COMPATIBLE_LOCAL: u64 = 1;
    pub const LOCAL: u64 = 2;
    pub const GLOBAL: u64 = 3;
}

/// The bits of `-Wbidi-chars=`.
pub mod bidi {
    pub const UNPAIRED: u64 = 1;
    pub const ANY: u64 = 2;
    pub const ESCAPES: u64 = 4;
}

impl Warning {
    pub(crate) const COUNT: usize = TABLE.len();

    pub(crate) fn is_about_asm(self) -> bool {
        self.sources().contains(&"asm")
    }

    pub fn all() -> impl Iterator<Item = Warning> {
        TABLE.iter().map(|row| row.0)
    }

    pub(crate) fn named(flag: &str) -> Option<Warning> {
        Warning::all().find(|warning| warning.flag() == flag && !flag.is_empty())
    }

    /// The name that follows `-W`.
    pub fn flag(self) -> &'static str {
        self.option().trim_end_matches('=')
    }

    /// The name as a message shows it, which ends in `=` where GCC's does.
    pub(crate) fn option(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(crate) fn sources(self) -> &'static [&'static str] {
        TABLE[self as usize].2
    }

    pub fn is_on_by_default(self) -> bool {
        self.sources().first() == Some(&"default")
    }

    /// Whether its value is a number of bytes, and not a level.
    pub(crate) fn takes_size(self) -> bool {
        self == Warning::StackUsage || self.option().ends_with("larger-than=")
    }

    /// The value that it has if none is given. `is_named` is whether its own option turned it on.
    pub(crate) fn usual_value(self, is_named: bool) -> u64 {
        use Warning::*;
        match self {
            ImplicitFallthrough | StrictAliasing => 3,
            ArrayParameter | DanglingPointer | StringopOverflow | UseAfterFree => 2,
            UnusedConstVariable if is_named => 2,
            Shadow => shadow::GLOBAL,
            _ if self.takes_size() => u64::MAX,
            _ => 1,
        }
    }

    /// Reads what follows the `=` of its option.
    pub(crate) fn read_value(self, text: &str) -> Option<u64> {
        let bidi_bit = |word| match word {
            "none" => Some(0),
            "unpaired" => Some(bidi::UNPAIRED),
            "any" => Some(bidi::ANY),
            "ucn" => Some(bidi::ESCAPES),
            _ => None,
        };
        match (self, text) {
            (Warning::Attributes, _) | (Warning::CastAlign, "strict") => Some(2),
            (Warning::Shadow, "compatible-local") => Some(shadow::COMPATIBLE_LOCAL),
            (Warning::Shadow, "local") => Some(shadow::LOCAL),
            (Warning::Shadow, "global") => Some(shadow::GLOBAL),
            (Warning::BidiChars, _) => text.split(',').try_fold(0, |bits, word| Some(bits | bidi_bit(word)?)),
            _ if self.takes_size() => read_size(text),
            _ => text.parse().ok(),
        }
    }
}

/// A number of bytes, with any unit such as `kB` or `MiB`.
fn read_size(text: &str) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    let (digits, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let power = |letter: &u8| b"KMGTPE".iter().position(|it| *it == letter.to_ascii_uppercase());
    let scale = match unit.as_bytes() {
        [] => 1,
        b"KB" => 1024,
        [letter, b'B'] => 1000_u64.pow(power(letter)? as u32 + 1),
        [letter, b'i', b'B'] => 1024_u64.pow(power(letter)? as u32 + 1),
        _ => return None,
    };
    Some(u64::try_from(digits.parse::<u128>().ok()?).unwrap_or(u64::MAX).saturating_mul(scale))
}
