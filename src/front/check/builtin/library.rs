//! The table of library functions whose meaning is known. Each is also a builtin, with `__builtin_` before its name.

use rcc_base::{Dialect, Location, Name, Standard};

use super::prototype::split_real_suffix;
use crate::check::Checker;

use crate::{Format, FormatKind, FunctionId, Linkage, RealKind, SignatureForm, Type};

/// Where a name comes from, which says in what dialects it is reserved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    C89,
    C99,
    Gnu,
    /// It has a meaning only after `__builtin_`.
    Compiler,
}

#[derive(Clone, Copy)]
enum Trait {
    Plain,
    Const,
    Pure,
    /// It depends only on its arguments, unless it may set `errno` or heed the rounding mode.
    Math,
    Noreturn,
    /// With the positions, from 0, of the arguments that give the size.
    Malloc(Option<(u8, Option<u8>)>),
    /// With the positions, from 1, of the format and of the arguments.
    Printf(u8, u8),
    Scanf(u8, u8),
}

#[derive(Clone, Copy)]
pub struct Entry {
    origin: Origin,
    behaviour: Trait,
    prototype: &'static str,
    real: Option<RealKind>,
}

type Facts = (Origin, Trait, &'static str);

fn general(name: &str) -> Option<Facts> {
    use {Origin::*, Trait::*};
    Some(match name {
        "abort" => (C89, Noreturn, "void (void)"),
        "abs" => (C89, Const, "int (int)"),
        "aligned_alloc" => (Gnu, Malloc(Some((1, None))), "void *(size_t, size_t)"),
        "alloca" => (Gnu, Plain, "void *(size_t)"),
        "bcmp" => (Gnu, Pure, "int (const void *, const void *, size_t)"),
        "bcopy" => (Gnu, Plain, "void (const void *, void *, size_t)"),
        "bzero" => (Gnu, Plain, "void (void *, size_t)"),
        "calloc" => (C89, Malloc(Some((0, Some(1)))), "void *(size_t, size_t)"),
        "exit" => (C89, Noreturn, "void (int)"),
        "_Exit" => (C99, Noreturn, "void (int)"),
        "_exit" => (Gnu, Noreturn, "void (int)"),
        "ffs" | "isascii" | "toascii" => (Gnu, Const, "int (int)"),
        "fork" => (Gnu, Plain, "int (void)"),
        "fprintf" => (C89, Printf(2, 3), "int (void *, const char *, ...)"),
        "fprintf_unlocked" => (Gnu, Printf(2, 3), "int (void *, const char *, ...)"),
        "fputc" | "putc" => (C89, Plain, "int (int, void *)"),
        "fputc_unlocked" | "putc_unlocked" => (Gnu, Plain, "int (int, void *)"),
        "fputs" => (C89, Plain, "int (const char *, void *)"),
        "fputs_unlocked" => (Gnu, Plain, "int (const char *, void *)"),
        "free" => (C89, Plain, "void (void *)"),
        "fscanf" => (C89, Scanf(2, 3), "int (void *, const char *, ...)"),
        "fwrite" => (C89, Plain, "size_t (const void *, size_t, size_t, void *)"),
        "fwrite_unlocked" => (Gnu, Plain, "size_t (const void *, size_t, size_t, void *)"),
        "imaxabs" => (C99, Const, "intmax_t (intmax_t)"),
        "index" | "rindex" => (Gnu, Pure, "char *(const char *, int)"),
        "isalnum" | "isalpha" | "iscntrl" | "isdigit" | "isgraph" | "islower" | "isprint" => (C89, Pure, "int (int)"),
        "ispunct" | "isspace" | "isupper" | "isxdigit" | "tolower" | "toupper" => (C89, Pure, "int (int)"),
        "isblank" => (C99, Pure, "int (int)"),
        "labs" => (C89, Const, "long (long)"),
        "llabs" => (C99, Const, "long long (long long)"),
        "malloc" => (C89, Malloc(Some((0, None))), "void *(size_t)"),
        "memchr" => (C89, Pure, "void *(const void *, int, size_t)"),
        "memcmp" => (C89, Pure, "int (const void *, const void *, size_t)"),
        "memcpy" | "memmove" => (C89, Plain, "void *(void *, const void *, size_t)"),
        "mempcpy" => (Gnu, Plain, "void *(void *, const void *, size_t)"),
        "memset" => (C89, Plain, "void *(void *, int, size_t)"),
        "posix_memalign" => (Gnu, Plain, "int (void **, size_t, size_t)"),
        "printf" => (C89, Printf(1, 2), "int (const char *, ...)"),
        "printf_unlocked" => (Gnu, Printf(1, 2), "int (const char *, ...)"),
        "putchar" => (C89, Plain, "int (int)"),
        "putchar_unlocked" => (Gnu, Plain, "int (int)"),
        "puts" => (C89, Plain, "int (const char *)"),
        "realloc" => (C89, Plain, "void *(void *, size_t)"),
        "scanf" => (C89, Scanf(1, 2), "int (const char *, ...)"),
        "snprintf" => (C99, Printf(3, 4), "int (char *, size_t, const char *, ...)"),
        "sprintf" => (C89, Printf(2, 3), "int (char *, const char *, ...)"),
        "sscanf" => (C89, Scanf(2, 3), "int (const char *, const char *, ...)"),
        "stpcpy" => (Gnu, Plain, "char *(char *, const char *)"),
        "stpncpy" => (Gnu, Plain, "char *(char *, const char *, size_t)"),
        "strcasecmp" => (Gnu, Pure, "int (const char *, const char *)"),
        "strcat" | "strcpy" => (C89, Plain, "char *(char *, const char *)"),
        "strchr" | "strrchr" => (C89, Pure, "char *(const char *, int)"),
        "strcmp" => (C89, Pure, "int (const char *, const char *)"),
        "strcspn" | "strspn" => (C89, Pure, "size_t (const char *, const char *)"),
        "strdup" => (Gnu, Malloc(None), "char *(const char *)"),
        "strfmon" => (Gnu, Plain, "long (char *, size_t, const char *, ...)"),
        "strftime" => (C89, Plain, "size_t (char *, size_t, const char *, const void *)"),
        "strlen" => (C89, Pure, "size_t (const char *)"),
        "strncasecmp" => (Gnu, Pure, "int (const char *, const char *, size_t)"),
        "strncat" | "strncpy" => (C89, Plain, "char *(char *, const char *, size_t)"),
        "strncmp" => (C89, Pure, "int (const char *, const char *, size_t)"),
        "strndup" => (Gnu, Malloc(None), "char *(const char *, size_t)"),
        "strnlen" => (Gnu, Pure, "size_t (const char *, size_t)"),
        "strpbrk" | "strstr" => (C89, Pure, "char *(const char *, const char *)"),
        "vfprintf" => (C89, Printf(2, 0), "int (void *, const char *, void *)"),
        "vfscanf" => (C99, Scanf(2, 0), "int (void *, const char *, void *)"),
        "vprintf" => (C89, Printf(1, 0), "int (const char *, void *)"),
        "vscanf" => (C99, Scanf(1, 0), "int (const char *, void *)"),
        "vsnprintf" => (C99, Printf(3, 0), "int (char *, size_t, const char *, void *)"),
        "vsprintf" => (C89, Printf(2, 0), "int (char *, const char *, void *)"),
        "vsscanf" => (C99, Scanf(2, 0), "int (const char *, const char *, void *)"),
        _ => return fortified(name),
    })
}

/// The checking forms that `_FORTIFY_SOURCE` calls.
fn fortified(name: &str) -> Option<Facts> {
    use Trait::*;
    let (behaviour, prototype) = match name.strip_prefix("__")?.strip_suffix("_chk")? {
        "fprintf" => (Printf(3, 4), "int (void *, int, const char *, ...)"),
        "memcpy" | "memmove" | "mempcpy" => (Plain, "void *(void *, const void *, size_t, size_t)"),
        "memset" => (Plain, "void *(void *, int, size_t, size_t)"),
        "printf" => (Printf(2, 3), "int (int, const char *, ...)"),
        "snprintf" => (Printf(5, 6), "int (char *, size_t, int, size_t, const char *, ...)"),
        "sprintf" => (Printf(4, 5), "int (char *, int, size_t, const char *, ...)"),
        "stpcpy" | "strcat" | "strcpy" => (Plain, "char *(char *, const char *, size_t)"),
        "stpncpy" | "strncat" | "strncpy" => (Plain, "char *(char *, const char *, size_t, size_t)"),
        "vfprintf" => (Printf(3, 0), "int (void *, int, const char *, void *)"),
        "vprintf" => (Printf(2, 0), "int (int, const char *, void *)"),
        "vsnprintf" => (Printf(5, 0), "int (char *, size_t, int, size_t, const char *, void *)"),
        "vsprintf" => (Printf(4, 0), "int (char *, int, size_t, const char *, void *)"),
        _ => return None,
    };
    Some((Origin::Gnu, behaviour, prototype))
}

/// Those that have a form for each real type.
fn mathematical(stem: &str) -> Option<Facts> {
    use {Origin::*, Trait::*};
    Some(match stem {
        "ceil" | "fabs" | "floor" => (C89, Const, "T (T)"),
        "round" | "trunc" => (C99, Const, "T (T)"),
        "acos" | "asin" | "atan" | "cos" | "cosh" | "exp" | "log" | "log10" => (C89, Math, "T (T)"),
        "sin" | "sinh" | "sqrt" | "tan" | "tanh" => (C89, Math, "T (T)"),
        "acosh" | "asinh" | "atanh" | "cbrt" | "erf" | "erfc" | "exp2" | "expm1" => (C99, Math, "T (T)"),
        "log1p" | "log2" | "logb" | "tgamma" => (C99, Math, "T (T)"),
        "lgamma" | "nearbyint" | "rint" => (C99, Plain, "T (T)"),
        "exp10" | "j0" | "j1" | "roundeven" | "significand" | "y0" | "y1" => (Gnu, Math, "T (T)"),
        "atan2" | "fmod" | "pow" => (C89, Math, "T (T, T)"),
        "copysign" | "fmax" | "fmin" => (C99, Const, "T (T, T)"),
        "fdim" | "hypot" | "nextafter" | "remainder" => (C99, Math, "T (T, T)"),
        "drem" | "scalb" => (Gnu, Math, "T (T, T)"),
        "fma" => (C99, Math, "T (T, T, T)"),
        "frexp" => (C89, Plain, "T (T, int *)"),
        "ilogb" => (C99, Math, "int (T)"),
        "jn" | "yn" => (Gnu, Math, "T (int, T)"),
        "ldexp" => (C89, Math, "T (T, int)"),
        "llrint" | "llround" => (C99, Plain, "long long (T)"),
        "lrint" | "lround" => (C99, Plain, "long (T)"),
        "modf" => (C89, Plain, "T (T, T *)"),
        "nan" => (C99, Pure, "T (const char *)"),
        "nexttoward" => (C99, Math, "T (T, long double)"),
        "powi" => (Compiler, Const, "T (T, int)"),
        "remquo" => (C99, Plain, "T (T, T, int *)"),
        "scalbln" => (C99, Math, "T (T, long)"),
        "scalbn" => (C99, Math, "T (T, int)"),
        "sincos" => (Gnu, Plain, "void (T, T *, T *)"),
        "cabs" | "carg" => (C99, Math, "T (_Complex T)"),
        "cimag" | "creal" => (C99, Const, "T (_Complex T)"),
        "conj" | "cproj" => (C99, Const, "_Complex T (_Complex T)"),
        "cacos" | "cacosh" | "casin" | "casinh" | "catan" | "catanh" | "ccos" => (C99, Math, "_Complex T (_Complex T)"),
        "ccosh" | "cexp" | "clog" | "csin" | "csinh" | "csqrt" | "ctan" | "ctanh" => {
            (C99, Math, "_Complex T (_Complex T)")
        }
        "cpow" => (C99, Math, "_Complex T (_Complex T, _Complex T)"),
        _ => return None,
    })
}

pub fn find(name: &str) -> Option<Entry> {
    // Half of what headers declare is the library's own.
    if name.starts_with("__") && !name.ends_with("_chk") {
        return None;
    }
    if let Some((origin, behaviour, prototype)) = general(name) {
        return Some(Entry { origin, behaviour, prototype, real: None });
    }
    split_real_suffix(name).find_map(|(stem, real)| {
        let (origin, behaviour, prototype) = mathematical(stem)?;
        let origin = match real {
            RealKind::Double => origin,
            RealKind::Float | RealKind::LongDouble if origin == Origin::C89 => Origin::C99,
            RealKind::Float | RealKind::LongDouble => origin,
            _ => Origin::Compiler,
        };
        Some(Entry { origin, behaviour, prototype, real: Some(real) })
    })
}

/// Whether a name has its library meaning in a dialect.
pub fn is_known(name: &str, dialect: &Dialect) -> bool {
    let is_reserved = |entry: Entry| match entry.origin {
        Origin::C89 => true,
        Origin::C99 => dialect.gnu || dialect.standard >= Standard::C99,
        Origin::Gnu => dialect.gnu,
        Origin::Compiler => false,
    };
    dialect.builtins && find(name).is_some_and(is_reserved) && !dialect.not_builtin.iter().any(|other| other == name)
}

impl Checker<'_> {
    pub(in crate::check) fn is_library_name(&self, name: &str) -> bool {
        is_known(name, self.dialect)
    }

    pub(in crate::check) fn library_type(&mut self, name: &str) -> Option<Type> {
        let entry = find(name)?;
        self.read_prototype(entry.prototype, entry.real)
    }

    /// Declares `name`, which is `library` with the prefix of builtins.
    pub(super) fn library_builtin(
        &mut self,
        name: Name,
        library: &'static str,
        location: Location,
    ) -> Option<FunctionId> {
        let (real, ty) = (find(library)?.real, self.library_type(library)?);
        let function = self.new_function(name, ty, Linkage::External, location);
        self.unit[function].symbol.name = match real {
            Some(real) if library.starts_with("powi") => {
                Name::new(&format!("__powi{}2", real.mode().name().to_ascii_lowercase()))
            }
            _ => Name::new(library),
        };
        self.make_library_function(function, library);
        Some(function)
    }

    /// Gives a newly declared function its library meaning, if its name has one and its type is near enough.
    pub(in crate::check) fn recognize_library_function(&mut self, function: FunctionId) {
        let (name, declared) = (self.unit[function].name.as_str(), self.unit[function].ty);
        let Some(standard) = self.is_library_name(name).then(|| self.library_type(name)).flatten() else { return };
        self.lint_library_declaration(function, standard);
        let types = self.types();
        let (Some(ours), Some(theirs)) = (types.signature(standard), types.signature(declared)) else { return };
        let is_alike = |left: Type, right: Type| match types.mode(left) {
            _ if types.is_pointer(left) != types.is_pointer(right) => false,
            mode if mode.is_integer() => mode == types.mode(right),
            _ => types.are_compatible_unqualified(left, right),
        };
        let (expected, given) = (types.parameters(ours), types.parameters(theirs));
        let has_like_parameters = (ours.form, expected.len()) == (theirs.form, given.len())
            && expected.iter().zip(given).all(|(&a, &b)| is_alike(a, b));
        if is_alike(ours.result, theirs.result) && (theirs.form == SignatureForm::Unprototyped || has_like_parameters) {
            self.make_library_function(function, name);
        }
    }

    pub(in crate::check) fn make_library_function(&mut self, function: FunctionId, name: &'static str) {
        let Some(entry) = find(name) else { return };
        let it = &mut self.unit[function];
        it.library = Some(name);
        match entry.behaviour {
            Trait::Plain if name == "strftime" => {
                self.functions[function].format =
                    Some(Format { kind: FormatKind::Strftime, string: 2, first_argument: None });
            }
            Trait::Plain if name == "strfmon" => {
                self.functions[function].format =
                    Some(Format { kind: FormatKind::Strfmon, string: 2, first_argument: Some(3) });
            }
            Trait::Plain => {}
            Trait::Const => it.attributes.is_const = true,
            Trait::Pure => it.attributes.pure = true,
            Trait::Math => it.attributes.is_const = !self.dialect.math_errno && !self.dialect.rounding_math,
            Trait::Noreturn => it.attributes.noreturn = true,
            Trait::Malloc(size) => (it.attributes.malloc, it.attributes.alloc_size) = (true, size),
            Trait::Printf(string, first_argument) | Trait::Scanf(string, first_argument) => {
                let kind =
                    if matches!(entry.behaviour, Trait::Scanf(..)) { FormatKind::Scanf } else { FormatKind::Printf };
                let (string, first_argument) = (usize::from(string) - 1, usize::from(first_argument).checked_sub(1));
                self.functions[function].format = Some(Format { kind, string, first_argument });
            }
        }
    }
}
