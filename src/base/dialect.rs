//! The options that decide what a C program means.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Standard {
    C89,
    /// C89 with its first amendment.
    C94,
    C99,
    C11,
    C17,
    C23,
}

#[derive(Clone, Debug)]
pub struct Dialect {
    pub standard: Standard,
    /// `-std=gnuNN` rather than `-std=cNN`.
    pub gnu: bool,
    /// `-fhosted`.
    pub hosted: bool,
    /// `-fbuiltin`: library functions have their standard meaning, except those in `not_builtin`.
    pub builtins: bool,
    pub not_builtin: Vec<String>,
    /// `-fgnu89-inline`, which C89 implies.
    pub gnu89_inline: bool,
    /// `-fcommon`.
    pub common: bool,
    pub signed_char: bool,
    pub short_enums: bool,
    pub short_wchar: bool,
    /// `-fsingle-precision-constant`.
    pub float_constants: bool,
    /// `-fms-extensions`: a structure that has a name may be an anonymous member too.
    pub named_anonymous_members: bool,
    /// `-fpack-struct`.
    pub packs_records: bool,
    /// `-fsso-struct=big-endian`.
    pub big_endian_records: bool,
    /// `-fpack-struct=N`: what `#pragma pack` starts as.
    pub member_alignment_limit: Option<u32>,
    /// `-funsigned-bitfields`.
    pub unsigned_bit_fields: bool,
    /// `-fno-asm`: only the standard's keywords, and those with underscores.
    pub hides_gnu_keywords: bool,
    /// `-flax-vector-conversions`.
    pub converts_vectors: bool,
    /// `-mrvv-vector-bits=zvl`: the bits of a vector register, where the program may count on those.
    pub vector_bits: Option<u32>,
    /// `-fopenmp-simd`.
    pub has_simd_pragmas: bool,
    /// `-fstrict-flex-arrays`: a record's last array is taken to be flexible only if it has fewer elements than this.
    pub flexible_length_limit: u64,
    pub sanitizers: crate::Sanitizers,
    /// `-fkeep-static-functions` and `-fkeep-inline-functions`.
    pub keeps_static_functions: bool,
    pub keeps_inline_functions: bool,
    /// `-fwrapv`.
    pub wrapping_overflow: bool,
    /// `-ftrapv`.
    pub trapping_overflow: bool,
    pub strict_aliasing: bool,
    /// `-fmath-errno`.
    pub math_errno: bool,
    /// `-frounding-math`.
    pub rounding_math: bool,
    /// The source has asked that no product be fused with a sum.
    pub keeps_products: bool,
    /// The source has asked that some definitions keep their order, so all do.
    pub keeps_order: bool,
    /// Any level but `-O0`.
    pub optimizing: bool,
}

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect {
            standard: Standard::C17,
            gnu: true,
            hosted: true,
            builtins: true,
            not_builtin: Vec::new(),
            gnu89_inline: false,
            common: false,
            signed_char: false,
            short_enums: false,
            short_wchar: false,
            float_constants: false,
            named_anonymous_members: false,
            packs_records: false,
            big_endian_records: false,
            member_alignment_limit: None,
            unsigned_bit_fields: false,
            hides_gnu_keywords: false,
            converts_vectors: false,
            vector_bits: None,
            has_simd_pragmas: false,
            flexible_length_limit: u64::MAX,
            sanitizers: crate::Sanitizers::NONE,
            keeps_static_functions: false,
            keeps_inline_functions: false,
            wrapping_overflow: false,
            trapping_overflow: false,
            strict_aliasing: true,
            math_errno: true,
            rounding_math: false,
            keeps_products: false,
            keeps_order: false,
            optimizing: false,
        }
    }
}

/// The options that the source asks for, for one function. Each string is as it was written, and unchecked.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Request {
    /// The arguments of `optimize`, parted by commas.
    pub optimize: Option<crate::Name>,
    pub target: Option<crate::Name>,
}

impl Request {
    pub fn is_empty(self) -> bool {
        self == Request::default()
    }

    /// This one, amended by a later one.
    pub fn then(self, later: Request) -> Request {
        let join = |first, separator, second| match (first, second) {
            (Some(first), Some(second)) => Some(crate::Name::new(&format!("{first}{separator}{second}"))),
            _ => Option::or(first, second),
        };
        Request { optimize: join(self.optimize, ',', later.optimize), target: join(self.target, ';', later.target) }
    }
}
