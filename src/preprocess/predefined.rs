//! The macros that describe the dialect and the target. They are those of GCC 12.2, with the ones that the RISC-V C API
//! has gained since.

use std::fmt::{Display, Write};

use rcc_base::{Dialect, Standard};
use rcc_machine::{CodeModel, Isa, PositionIndependence, System, Target};

use crate::Language;

/// The version of GCC that rcc presents itself as.
pub const GCC_VERSION: &str = "12.2.0";

/// The directives that define the macros. With `only_standard`, just those that ISO C asks for.
pub fn predefined_macros(language: Language, dialect: &Dialect, target: &Target, only_standard: bool) -> String {
    let mut macros = Definitions(String::with_capacity(20 << 10));
    macros.standard(language, dialect);
    if !only_standard {
        macros.compiler(dialect);
        macros.integers(dialect, target);
        macros.floats(target);
        macros.atomics(target);
        macros.system(dialect, target);
        macros.machine(target);
    }
    macros.0
}

struct Definitions(String);

/// An integer type, by the rank of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    Char,
    Short,
    Int,
    Long,
    LongLong,
}

#[derive(Clone, Copy)]
struct Integer {
    rank: Rank,
    bits: u32,
    is_signed: bool,
}

impl Integer {
    fn unsigned(self) -> Integer {
        Integer { is_signed: false, ..self }
    }

    fn name(self) -> &'static str {
        const SIGNED: [&str; 5] = ["signed char", "short int", "int", "long int", "long long int"];
        const UNSIGNED: [&str; 5] =
            ["unsigned char", "short unsigned int", "unsigned int", "long unsigned int", "long long unsigned int"];
        (if self.is_signed { SIGNED } else { UNSIGNED })[self.rank as usize]
    }

    fn suffix(self) -> &'static str {
        (if self.is_signed { ["", "", "", "L", "LL"] } else { ["", "", "U", "UL", "ULL"] })[self.rank as usize]
    }
}

/// The characteristics of a floating format (C17 5.2.4.2.2).
struct Format {
    mantissa: u32,
    digits: u32,
    decimal_digits: u32,
    max_exponent: i32,
    decimal_exponents: (i32, i32),
    /// The greatest value, the least normal one, epsilon, and the least of all.
    values: [&'static str; 4],
}

const HALF: Format = Format {
    mantissa: 11,
    digits: 3,
    decimal_digits: 5,
    max_exponent: 16,
    decimal_exponents: (-4, 4),
    values: ["6.5504e+4", "6.103515625e-5", "9.765625e-4", "5.9604644775390625e-8"],
};

const SINGLE: Format = Format {
    mantissa: 24,
    digits: 6,
    decimal_digits: 9,
    max_exponent: 128,
    decimal_exponents: (-37, 38),
    values: [
        "3.40282346638528859811704183484516925e+38",
        "1.17549435082228750796873653722224568e-38",
        "1.19209289550781250000000000000000000e-7",
        "1.40129846432481707092372958328991613e-45",
    ],
};

const DOUBLE: Format = Format {
    mantissa: 53,
    digits: 15,
    decimal_digits: 17,
    max_exponent: 1024,
    decimal_exponents: (-307, 308),
    values: [
        "1.79769313486231570814527423731704357e+308",
        "2.22507385850720138309023271733240406e-308",
        "2.22044604925031308084726333618164062e-16",
        "4.94065645841246544176568792868221372e-324",
    ],
};

const QUAD: Format = Format {
    mantissa: 113,
    digits: 33,
    decimal_digits: 36,
    max_exponent: 16384,
    decimal_exponents: (-4931, 4932),
    values: [
        "1.18973149535723176508575932662800702e+4932",
        "3.36210314311209350626267781732175260e-4932",
        "1.92592994438723585305597794258492732e-34",
        "6.47517511943802511092443895822764655e-4966",
    ],
};

impl Definitions {
    fn define(&mut self, name: impl Display, body: impl Display) {
        let _ = writeln!(self.0, "#define {name} {body}");
    }

    /// Defines each of `names` as 1, if `condition` holds.
    fn flags(&mut self, condition: bool, names: &str) {
        if condition {
            names.split(' ').for_each(|name| self.define(name, 1));
        }
    }

    fn standard(&mut self, language: Language, dialect: &Dialect) {
        self.define("__STDC__", 1);
        self.define("__STDC_HOSTED__", u8::from(dialect.hosted));
        if language == Language::Assembler {
            return self.define("__ASSEMBLER__", 1);
        }
        let version = [0, 199409, 199901, 201112, 201710, 202311][dialect.standard as usize];
        if version != 0 {
            self.define("__STDC_VERSION__", format_args!("{version}L"));
        }
        let has_unicode = dialect.standard >= if dialect.gnu { Standard::C99 } else { Standard::C11 };
        self.flags(has_unicode, "__STDC_UTF_16__ __STDC_UTF_32__");
        for (value, outcome) in ["NOT_FOUND", "FOUND", "EMPTY"].iter().enumerate() {
            self.define(format_args!("__STDC_EMBED_{outcome}__"), value);
        }
    }

    fn compiler(&mut self, dialect: &Dialect) {
        for (name, number) in ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"].iter().zip(GCC_VERSION.split('.')) {
            self.define(name, number);
        }
        self.define("__VERSION__", format_args!("\"{GCC_VERSION}\""));
        self.define("__GXX_ABI_VERSION", 1017);
        self.flags(true, "__rcc__ __ELF__ __PRAGMA_REDEFINE_EXTNAME");
        self.flags(true, if dialect.gnu89_inline { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" });
        self.flags(dialect.optimizing, "__OPTIMIZE__");
        self.flags(!dialect.gnu, "__STRICT_ANSI__");
        self.flags(!dialect.signed_char, "__CHAR_UNSIGNED__");
        self.flags(!dialect.math_errno, "__NO_MATH_ERRNO__");
        self.flags(dialect.rounding_math, "__ROUNDING_MATH__");
        self.define("__REGISTER_PREFIX__", "");
        self.define("__USER_LABEL_PREFIX__", "");
        self.define("__GNUC_EXECUTION_CHARSET_NAME", "\"UTF-8\"");
        self.define(
            "__GNUC_WIDE_EXECUTION_CHARSET_NAME",
            if dialect.short_wchar { "\"UTF-16LE\"" } else { "\"UTF-32LE\"" },
        );
        for (name, order) in [("LITTLE", 1234), ("BIG", 4321), ("PDP", 3412)] {
            self.define(format_args!("__ORDER_{name}_ENDIAN__"), order);
        }
        self.define("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__");
        self.define("__FLOAT_WORD_ORDER__", "__ORDER_LITTLE_ENDIAN__");
        self.define("__BIGGEST_ALIGNMENT__", 16);
        self.define("__CHAR_BIT__", 8);
    }

    /// Describes an integer type by the macros that `facts` picks: Type, Maximum, Width and Constant.
    fn integer(&mut self, name: impl Display, integer: Integer, facts: &str) {
        let suffix = integer.suffix();
        for fact in facts.chars() {
            match fact {
                'T' => self.define(format_args!("__{name}_TYPE__"), integer.name()),
                'W' => self.define(format_args!("__{name}_WIDTH__"), integer.bits),
                'M' => {
                    let greatest = u64::MAX >> (64 - integer.bits + u32::from(integer.is_signed));
                    self.define(format_args!("__{name}_MAX__"), format_args!("{greatest:#x}{suffix}"));
                }
                _ if suffix.is_empty() => self.define(format_args!("__{name}_C(c)"), "c"),
                _ => self.define(format_args!("__{name}_C(c)"), format_args!("c ## {suffix}")),
            }
        }
    }

    fn integers(&mut self, dialect: &Dialect, target: &Target) {
        let xlen = target.isa.xlen;
        let [char, short, int, long, long_long] =
            [(Rank::Char, 8), (Rank::Short, 16), (Rank::Int, 32), (Rank::Long, xlen), (Rank::LongLong, 64)]
                .map(|(rank, bits)| Integer { rank, bits, is_signed: true });
        let is_linux = target.system == System::Linux;
        let (word, int64) = if target.is_64_bit() { (long, long) } else { (int, long_long) };
        let int32 = if is_linux || target.is_64_bit() { int } else { long };
        let wide = if dialect.short_wchar { short.unsigned() } else { int };
        let fast = if is_linux { [char, word, word, int64] } else { [int, int, int, int64] };

        for (name, integer) in
            [("SCHAR", char), ("SHRT", short), ("INT", int), ("LONG", long), ("LONG_LONG", long_long)]
        {
            self.integer(name, integer, "MW");
        }
        for (exact, fast) in [char, short, int32, int64].into_iter().zip(fast) {
            let bits = exact.bits;
            self.integer(format_args!("INT{bits}"), exact, "TMC");
            self.integer(format_args!("UINT{bits}"), exact.unsigned(), "TMC");
            for (kind, integer) in [("LEAST", exact), ("FAST", fast)] {
                self.integer(format_args!("INT_{kind}{bits}"), integer, "TMW");
                self.integer(format_args!("UINT_{kind}{bits}"), integer.unsigned(), "TM");
            }
        }
        for (name, integer, facts) in [
            ("INTMAX", int64, "TMWC"),
            ("UINTMAX", int64.unsigned(), "TMC"),
            ("INTPTR", word, "TMW"),
            ("UINTPTR", word.unsigned(), "TM"),
            ("PTRDIFF", word, "TMW"),
            ("SIZE", word.unsigned(), "TMW"),
            ("SIG_ATOMIC", int, "TMW"),
            ("WCHAR", wide, "TMW"),
            ("WINT", int.unsigned(), "TMW"),
            ("CHAR16", short.unsigned(), "T"),
            ("CHAR32", int32.unsigned(), "T"),
        ] {
            self.integer(name, integer, facts);
        }
        self.define("__SIG_ATOMIC_MIN__", "(-__SIG_ATOMIC_MAX__ - 1)");
        self.define("__WCHAR_MIN__", if wide.is_signed { "(-__WCHAR_MAX__ - 1)" } else { "0" });
        self.define("__WINT_MIN__", "0U");
        self.define("__BITINT_MAXWIDTH__", u16::MAX);
        self.flags(target.is_64_bit(), "_LP64 __LP64__");

        let words = ["LONG", "POINTER", "SIZE_T", "PTRDIFF_T"].map(|name| (name, xlen));
        let others = [("SHORT", 16), ("INT", 32), ("LONG_LONG", 64), ("WCHAR_T", wide.bits), ("WINT_T", 32)];
        let floats = [("FLOAT", 32), ("DOUBLE", 64), ("LONG_DOUBLE", 128)];
        for (name, bits) in
            words.into_iter().chain(others).chain(floats).chain(target.is_64_bit().then_some(("INT128", 128)))
        {
            self.define(format_args!("__SIZEOF_{name}__"), bits / 8);
        }
    }

    fn floats(&mut self, target: &Target) {
        self.float("FLT", &SINGLE, ("", "F"));
        self.float("DBL", &DOUBLE, ("((double)", "L)"));
        self.float("LDBL", &QUAD, ("", "L"));
        // Without the instructions, `_Float16` needs functions that GCC 12's libgcc lacks, so it is not advertised.
        if target.isa.has("zfhmin") || target.isa.has("zfh") {
            self.float("FLT16", &HALF, ("", "F16"));
        }
        self.float("FLT32", &SINGLE, ("", "F32"));
        self.float("FLT64", &DOUBLE, ("", "F64"));
        self.float("FLT128", &QUAD, ("", "F128"));
        self.float("FLT32X", &DOUBLE, ("", "F32x"));
        self.float("FLT64X", &QUAD, ("", "F64x"));
        self.define("__FLT_RADIX__", 2);
        self.define("__DECIMAL_DIG__", QUAD.decimal_digits);
        self.define("__FLT_EVAL_METHOD__", 0);
        self.define("__FLT_EVAL_METHOD_TS_18661_3__", 0);
        self.define("__DEC_EVAL_METHOD__", 2);
        self.flags(target.isa.widest_float() >= 32, "__FP_FAST_FMAF __FP_FAST_FMAF32");
        self.flags(target.isa.flen() >= 64, "__FP_FAST_FMA __FP_FAST_FMAF64 __FP_FAST_FMAF32x");
    }

    /// Describes a floating type whose constants are written between `before` and `after`.
    fn float(&mut self, name: &str, format: &Format, (before, after): (&str, &str)) {
        let mut define = |fact: &str, body: &dyn Display| self.define(format_args!("__{name}_{fact}__"), body);
        define("MANT_DIG", &format.mantissa);
        define("DIG", &format.digits);
        define("DECIMAL_DIG", &format.decimal_digits);
        define("MIN_EXP", &format_args!("({})", 3 - format.max_exponent));
        define("MAX_EXP", &format.max_exponent);
        define("MIN_10_EXP", &format_args!("({})", format.decimal_exponents.0));
        define("MAX_10_EXP", &format.decimal_exponents.1);
        for (fact, index) in [("MAX", 0), ("NORM_MAX", 0), ("MIN", 1), ("EPSILON", 2), ("DENORM_MIN", 3)] {
            define(fact, &format_args!("{before}{}{after}", format.values[index]));
        }
        ["HAS_DENORM", "HAS_INFINITY", "HAS_QUIET_NAN"].iter().for_each(|fact| define(fact, &1));
        define("IS_IEC_60559", &2);
    }

    fn atomics(&mut self, target: &Target) {
        for (value, order) in ["RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"].iter().enumerate() {
            self.define(format_args!("__ATOMIC_{order}"), value);
        }
        let widest = if target.isa.has_atomics() { target.word_bytes() } else { 0 };
        for name in ["BOOL", "CHAR", "CHAR16_T", "CHAR32_T", "WCHAR_T", "SHORT", "INT", "LONG", "LLONG", "POINTER"] {
            let is_lock_free = widest >= if name == "LLONG" { 8 } else { 4 };
            self.define(format_args!("__GCC_ATOMIC_{name}_LOCK_FREE"), 1 + u8::from(is_lock_free));
        }
        for bytes in [1, 2, 4, 8].into_iter().filter(|&bytes| bytes <= widest) {
            self.define(format_args!("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_{bytes}"), 1);
        }
        self.define("__GCC_ATOMIC_TEST_AND_SET_TRUEVAL", 1);
    }

    fn system(&mut self, dialect: &Dialect, target: &Target) {
        if let Some(bits) = dialect.vector_bits {
            self.define("__riscv_v_fixed_vlen", bits);
        }
        self.flags(target.system == System::Linux, "__gnu_linux__ __linux __linux__ __unix __unix__");
        self.flags(target.system == System::Linux && dialect.gnu, "linux unix");
    }

    fn machine(&mut self, target: &Target) {
        let isa = &target.isa;
        self.flags(true, "__riscv __riscv_arch_test");
        self.define("__riscv_xlen", isa.xlen);
        for extension in &isa.extensions {
            self.define(
                format_args!("__riscv_{}", extension.name),
                extension.major * 1_000_000 + extension.minor * 1000,
            );
        }
        if isa.flen() > 0 {
            self.define("__riscv_flen", if isa.has("q") { 128 } else { isa.flen() });
        }
        self.vector(isa);
        self.flags(isa.widest_float() > 0 && !target.avoids_float_division, "__riscv_fdiv __riscv_fsqrt");
        self.flags(isa.has("m") || isa.has("zmmul"), "__riscv_mul");
        self.flags(isa.has("m") && !target.avoids_division, "__riscv_div __riscv_muldiv");
        self.flags(isa.has("a"), "__riscv_atomic");
        self.flags(isa.has_compressed(), "__riscv_compressed");
        self.flags(isa.has("e"), if target.is_64_bit() { "__riscv_64e" } else { "__riscv_32e" });
        self.flags(target.abi.is_embedded(), "__riscv_abi_rve");
        let float_abi = ["soft", "single", "double"][target.abi.flen() as usize / 32];
        self.define(format_args!("__riscv_float_abi_{float_abi}"), 1);
        self.flags(true, if target.strict_alignment { "__riscv_misaligned_avoid" } else { "__riscv_misaligned_slow" });
        let models = match (target.position_independence, target.code_model) {
            (PositionIndependence::None, CodeModel::Medlow) => "__riscv_cmodel_medlow",
            (PositionIndependence::None, CodeModel::Medany) => "__riscv_cmodel_medany",
            (_, CodeModel::Large) => "__riscv_cmodel_large",
            _ => "__riscv_cmodel_medany __riscv_cmodel_pic",
        };
        self.flags(true, models);
    }

    fn vector(&mut self, isa: &Isa) {
        if !isa.has("zve32x") {
            return;
        }
        let lengths =
            isa.extensions.iter().filter_map(|it| it.name.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok());
        let widest_float = [("zve64d", 64), ("zve32f", 32)].into_iter().find(|row| isa.has(row.0));
        self.define("__riscv_vector", 1);
        self.define("__riscv_v_intrinsic", 1_000_000);
        self.define("__riscv_v_min_vlen", lengths.max().unwrap_or(32u32));
        self.define("__riscv_v_elen", if isa.has("zve64x") { 64 } else { 32 });
        self.define("__riscv_v_elen_fp", widest_float.map_or(0, |row| row.1));
    }
}
