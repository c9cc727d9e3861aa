//! The table of RTL codes. Descriptions, the optimizer's operations and dumps all speak in these.
//!
//! A format has a letter for each operand: `e` an expression, `E` a vector of them, `i` an integer, `s` a string.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CodeClass {
    Constant,
    Object,
    Unary,
    Binary,
    Commutative,
    Comparison,
    Ternary,
    /// Stands for an operand in a description.
    Match,
    Extra,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $format:literal $class:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Code { $($(#[$doc])* $variant,)* }

        const TABLE: &[(&str, &str, CodeClass)] = &[$(($name, $format, CodeClass::$class),)*];

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The variant's name in Rust.
            pub fn identifier(self) -> &'static str {
                [$(stringify!($variant),)*][self as usize]
            }

            pub fn from_name(name: &str) -> Option<Code> {
                match name {
                    $($name => Some(Code::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    ConstInt "const_int" "i" Constant,
    ConstDouble "const_double" "i" Constant,
    /// A symbol, with any constant offset.
    SymbolRef "symbol_ref" "s" Constant,
    LabelRef "label_ref" "e" Constant,

    Reg "reg" "i" Object,
    Mem "mem" "e" Object,
    Pc "pc" "" Object,
    Scratch "scratch" "" Object,

    Neg "neg" "e" Unary,
    Not "not" "e" Unary,
    Abs "abs" "e" Unary,
    Sqrt "sqrt" "e" Unary,
    /// Of zero, the mode's width; so too `Ctz`.
    Clz "clz" "e" Unary,
    Ctz "ctz" "e" Unary,
    Popcount "popcount" "e" Unary,
    Bswap "bswap" "e" Unary,
    SignExtend "sign_extend" "e" Unary,
    ZeroExtend "zero_extend" "e" Unary,
    Truncate "truncate" "e" Unary,
    FloatExtend "float_extend" "e" Unary,
    FloatTruncate "float_truncate" "e" Unary,
    Float "float" "e" Unary,
    UnsignedFloat "unsigned_float" "e" Unary,
    /// Rounds toward zero and saturates; so too `UnsignedFix`.
    Fix "fix" "e" Unary,
    UnsignedFix "unsigned_fix" "e" Unary,
    /// The same bits in another mode. It stands in for GCC's `subreg` between integer and floating modes.
    Bitcast "bitcast" "e" Unary,
    /// The low half of a double-word value.
    Lo "lo" "e" Unary,
    /// The high half of a double-word value.
    Hi "hi" "e" Unary,
    /// The part of a symbol's address that `LoSum` completes.
    High "high" "e" Unary,

    Plus "plus" "ee" Commutative,
    Mult "mult" "ee" Commutative,
    And "and" "ee" Commutative,
    Ior "ior" "ee" Commutative,
    Xor "xor" "ee" Commutative,
    Smin "smin" "ee" Commutative,
    Smax "smax" "ee" Commutative,
    Umin "umin" "ee" Commutative,
    Umax "umax" "ee" Commutative,
    SmulHighpart "smul_highpart" "ee" Commutative,
    UmulHighpart "umul_highpart" "ee" Commutative,

    Minus "minus" "ee" Binary,
    /// No division traps. By zero, the quotient is all ones and the remainder is the dividend.
    Div "div" "ee" Binary,
    Udiv "udiv" "ee" Binary,
    Mod "mod" "ee" Binary,
    Umod "umod" "ee" Binary,
    /// The count of every shift and rotate has the result's mode, and is taken modulo its width.
    Ashift "ashift" "ee" Binary,
    Ashiftrt "ashiftrt" "ee" Binary,
    Lshiftrt "lshiftrt" "ee" Binary,
    Rotate "rotate" "ee" Binary,
    Rotatert "rotatert" "ee" Binary,
    Copysign "copysign" "ee" Binary,
    /// A double-word value from its low and high halves.
    Concat "concat" "ee" Binary,
    LoSum "lo_sum" "ee" Binary,

    /// Every comparison yields 0 or 1. Of floats, only `Ne`, `Unordered` and the `Un` forms hold for a NaN.
    Eq "eq" "ee" Comparison,
    Ne "ne" "ee" Comparison,
    Lt "lt" "ee" Comparison,
    Le "le" "ee" Comparison,
    Gt "gt" "ee" Comparison,
    Ge "ge" "ee" Comparison,
    Ltu "ltu" "ee" Comparison,
    Leu "leu" "ee" Comparison,
    Gtu "gtu" "ee" Comparison,
    Geu "geu" "ee" Comparison,
    Ordered "ordered" "ee" Comparison,
    Unordered "unordered" "ee" Comparison,
    Uneq "uneq" "ee" Comparison,
    Ltgt "ltgt" "ee" Comparison,
    Unlt "unlt" "ee" Comparison,
    Unle "unle" "ee" Comparison,
    Ungt "ungt" "ee" Comparison,
    Unge "unge" "ee" Comparison,

    /// The second operand if the first is not zero, or else the third.
    IfThenElse "if_then_else" "eee" Ternary,
    Fma "fma" "eee" Ternary,
    /// Value, width, position. Only in descriptions: the canonical form is shifts and masks.
    ZeroExtract "zero_extract" "eee" Ternary,
    SignExtract "sign_extract" "eee" Ternary,

    MatchOperand "match_operand" "iss" Match,
    MatchScratch "match_scratch" "is" Match,
    MatchDup "match_dup" "i" Match,
    MatchOperator "match_operator" "isE" Match,
    MatchOpDup "match_op_dup" "iE" Match,
    /// A constant that is computed from a pattern's operands, written `(const_int "EXPRESSION")`.
    Computed "computed" "i" Match,

    Set "set" "ee" Extra,
    Clobber "clobber" "e" Extra,
    Use "use" "e" Extra,
    Parallel "parallel" "E" Extra,
    /// A condition, and the effect that depends on it.
    If "if" "ee" Extra,
    Call "call" "ee" Extra,
    Return "return" "" Extra,
    TrapIf "trap_if" "ee" Extra,
    Unspec "unspec" "Ei" Extra,
    UnspecVolatile "unspec_volatile" "Ei" Extra,
}

impl Code {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    pub fn format(self) -> &'static str {
        TABLE[self as usize].1
    }

    #[inline]
    pub fn class(self) -> CodeClass {
        TABLE[self as usize].2
    }

    #[inline]
    pub fn is_comparison(self) -> bool {
        self.class() == CodeClass::Comparison
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        self.class() == CodeClass::Commutative
    }

    /// Whether it is a comparison that raises no flag for a quiet NaN. Any other may raise the invalid flag.
    #[inline]
    pub fn is_quiet_comparison(self) -> bool {
        matches!(self, Code::Eq | Code::Ne | Code::Ordered | Code::Unordered)
    }

    /// Whether it computes a value from other values.
    #[inline]
    pub fn is_operation(self) -> bool {
        !matches!(self.class(), CodeClass::Constant | CodeClass::Object | CodeClass::Match | CodeClass::Extra)
    }

    /// The comparison that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Code {
        use Code::*;
        self.partner(&[(Lt, Gt), (Le, Ge), (Ltu, Gtu), (Leu, Geu), (Unlt, Ungt), (Unle, Unge)])
    }

    /// The comparison that gives the opposite answer for operands of a floating or an integer mode.
    pub fn reversed(self, is_float: bool) -> Code {
        use Code::*;
        if is_float {
            self.partner(&[
                (Eq, Ne),
                (Lt, Unge),
                (Le, Ungt),
                (Gt, Unle),
                (Ge, Unlt),
                (Ordered, Unordered),
                (Uneq, Ltgt),
            ])
        } else {
            self.partner(&[(Eq, Ne), (Lt, Ge), (Le, Gt), (Ltu, Geu), (Leu, Gtu)])
        }
    }

    /// The unsigned form of an integer comparison.
    pub fn unsigned(self) -> Code {
        match self {
            Code::Lt => Code::Ltu,
            Code::Le => Code::Leu,
            Code::Gt => Code::Gtu,
            Code::Ge => Code::Geu,
            other => other,
        }
    }

    #[inline]
    fn partner(self, pairs: &[(Code, Code)]) -> Code {
        for &(first, second) in pairs {
            if self == first {
                return second;
            } else if self == second {
                return first;
            }
        }
        self
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
