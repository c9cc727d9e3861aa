//! Keywords, found by indexing with the number of a name.

use rcc_base::{Dialect, Name, Standard};

use crate::check::declaration::{Base, StorageClass, TagKind, TypeWord};
use crate::{Qualifiers, RealKind, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Keyword {
    Storage(StorageClass),
    Word(TypeWord),
    Qualifier(Qualifiers),
    Tag(TagKind),
    Alignas,
    Alignof,
    Asm,
    Attribute,
    AutoType,
    BitInt,
    Break,
    Case,
    ChooseExpression,
    ComplexPart(u8),
    Constexpr,
    Continue,
    ConvertVector,
    Default,
    Do,
    Else,
    Extension,
    For,
    FunctionName,
    Generic,
    Goto,
    HasAttribute,
    If,
    Inline,
    Label,
    Noreturn,
    Nullptr,
    Offsetof,
    Return,
    Sizeof,
    StaticAssert,
    Switch,
    ThreadLocal,
    Truth(bool),
    Typeof,
    TypeofUnqualified,
    TypesCompatible,
    /// A type that this target lacks.
    UnsupportedType,
    VaArg,
    While,
}

const fn base(base: Base) -> Keyword {
    Keyword::Word(TypeWord::Base(base))
}

const fn real(kind: RealKind) -> Keyword {
    base(Base::Real(kind))
}

/// Each keyword with its spellings. A spelling may be followed by `:` and the standard that has it, with a `+` if it is
/// also in every GNU dialect; then by `!` and the standard before which `-pedantic` reports it.
const KEYWORDS: &[(Keyword, &str)] = &[
    (Keyword::Storage(StorageClass::Auto), "auto"),
    (Keyword::Storage(StorageClass::Extern), "extern"),
    (Keyword::Storage(StorageClass::Register), "register"),
    (Keyword::Storage(StorageClass::Static), "static"),
    (Keyword::Storage(StorageClass::Typedef), "typedef"),
    (base(Base::Whole(Type::VOID)), "void"),
    (base(Base::Whole(Type::BOOL)), "_Bool!99 bool:23"),
    (base(Base::Char), "char"),
    (base(Base::Int), "int"),
    (base(Base::Int128), "__int128 __int128__"),
    (real(RealKind::Float), "float"),
    (real(RealKind::Double), "double"),
    (real(RealKind::Float16), "_Float16!23"),
    (real(RealKind::Float32), "_Float32!23"),
    (real(RealKind::Float32x), "_Float32x!23"),
    (real(RealKind::Float64), "_Float64!23"),
    (real(RealKind::Float64x), "_Float64x!23"),
    (real(RealKind::Float128), "_Float128!23"),
    (Keyword::Word(TypeWord::Short), "short"),
    (Keyword::Word(TypeWord::Long), "long"),
    (Keyword::Word(TypeWord::Signed), "signed __signed __signed__"),
    (Keyword::Word(TypeWord::Unsigned), "unsigned"),
    (Keyword::Word(TypeWord::Complex), "_Complex!99 __complex!99 __complex__!99"),
    (Keyword::Qualifier(Qualifiers::CONST), "const __const __const__"),
    (Keyword::Qualifier(Qualifiers::VOLATILE), "volatile __volatile __volatile__"),
    (Keyword::Qualifier(Qualifiers::RESTRICT), "restrict:99 __restrict __restrict__"),
    (Keyword::Qualifier(Qualifiers::ATOMIC), "_Atomic!11"),
    (Keyword::Tag(TagKind::Struct), "struct"),
    (Keyword::Tag(TagKind::Union), "union"),
    (Keyword::Tag(TagKind::Enum), "enum"),
    (Keyword::Alignas, "_Alignas!11 alignas:23"),
    (Keyword::Alignof, "_Alignof!11 alignof:23 __alignof __alignof__"),
    (Keyword::Asm, "asm:+ __asm __asm__"),
    (Keyword::Attribute, "__attribute __attribute__"),
    (Keyword::AutoType, "__auto_type"),
    (Keyword::BitInt, "_BitInt!23"),
    (Keyword::Break, "break"),
    (Keyword::Case, "case"),
    (Keyword::ChooseExpression, "__builtin_choose_expr"),
    (Keyword::ComplexPart(0), "__real __real__"),
    (Keyword::ComplexPart(1), "__imag __imag__"),
    (Keyword::Constexpr, "constexpr:23"),
    (Keyword::Continue, "continue"),
    (Keyword::ConvertVector, "__builtin_convertvector"),
    (Keyword::Default, "default"),
    (Keyword::Do, "do"),
    (Keyword::Else, "else"),
    (Keyword::Extension, "__extension__"),
    (Keyword::For, "for"),
    (Keyword::FunctionName, "__func__ __FUNCTION__ __PRETTY_FUNCTION__"),
    (Keyword::Generic, "_Generic!11"),
    (Keyword::Goto, "goto"),
    (Keyword::HasAttribute, "__builtin_has_attribute"),
    (Keyword::If, "if"),
    (Keyword::Inline, "inline:99+ __inline __inline__"),
    (Keyword::Label, "__label__"),
    (Keyword::Noreturn, "_Noreturn!11"),
    (Keyword::Nullptr, "nullptr:23"),
    (Keyword::Offsetof, "__builtin_offsetof"),
    (Keyword::Return, "return"),
    (Keyword::Sizeof, "sizeof"),
    (Keyword::StaticAssert, "_Static_assert!11 static_assert:23"),
    (Keyword::Switch, "switch"),
    (Keyword::ThreadLocal, "_Thread_local!11 thread_local:23 __thread"),
    (Keyword::Truth(false), "false:23"),
    (Keyword::Truth(true), "true:23"),
    (Keyword::Typeof, "typeof:23+ __typeof __typeof__"),
    (Keyword::TypeofUnqualified, "typeof_unqual:23 __typeof_unqual __typeof_unqual__"),
    (Keyword::TypesCompatible, "__builtin_types_compatible_p"),
    (Keyword::UnsupportedType, "_Decimal32 _Decimal64 _Decimal128 _Float128x _Imaginary"),
    (Keyword::VaArg, "__builtin_va_arg"),
    (Keyword::While, "while"),
];

fn standard(year: &str) -> Option<Standard> {
    match year {
        "99" => Some(Standard::C99),
        "11" => Some(Standard::C11),
        "23" => Some(Standard::C23),
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub keyword: Option<Keyword>,
    /// The later standard that it comes from.
    pub is_from: Option<Standard>,
}

pub struct Keywords(Vec<Entry>);

impl Keywords {
    pub fn new(dialect: &Dialect) -> Keywords {
        let mut entries = Vec::new();
        for &(keyword, spellings) in KEYWORDS {
            for spelling in spellings.split(' ') {
                let (spelling, reported_before) = spelling.split_once('!').unwrap_or((spelling, ""));
                let (spelling, condition) = spelling.split_once(':').unwrap_or((spelling, ""));
                let is_standard = standard(condition.trim_end_matches('+')).is_some_and(|it| dialect.standard >= it);
                if condition.is_empty()
                    || is_standard
                    || dialect.gnu && !dialect.hides_gnu_keywords && condition.ends_with('+')
                {
                    let index = Name::new(spelling).index();
                    entries.resize(entries.len().max(index + 1), Entry::default());
                    entries[index] = Entry {
                        keyword: Some(keyword),
                        is_from: standard(reported_before).filter(|&it| dialect.standard < it),
                    };
                }
            }
        }
        Keywords(entries)
    }

    #[inline]
    pub fn get(&self, name: Name) -> Entry {
        self.0.get(name.index()).copied().unwrap_or_default()
    }
}

/// Whether a name is a builtin with a syntax of its own.
pub fn is_builtin_keyword(name: &str) -> bool {
    name.starts_with("__builtin_") && KEYWORDS.iter().any(|&(_, spelling)| spelling == name)
}
