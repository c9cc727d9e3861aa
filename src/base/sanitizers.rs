//! The checks that `-fsanitize=` names.

use std::ops::BitOr;

/// A set of checks.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Sanitizers(pub u32);

macro_rules! sanitizers {
    ($($name:ident $spelling:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }

        impl Sanitizers {
            $(pub const $name: Sanitizers = Sanitizers(1 << Position::$name as u32);)*

            fn single(name: &str) -> Option<Sanitizers> {
                match name {
                    $($spelling => Some(Sanitizers::$name),)*
                    _ => None,
                }
            }
        }
    };
}

sanitizers! {
    ALIGNMENT "alignment",
    BOOL "bool",
    BOUNDS "bounds",
    BUILTIN "builtin",
    INTEGER_DIVISION "integer-divide-by-zero",
    NONNULL_ARGUMENT "nonnull-attribute",
    NONNULL_RESULT "returns-nonnull-attribute",
    NULL "null",
    OBJECT_SIZE "object-size",
    POINTER_OVERFLOW "pointer-overflow",
    SHIFT_BASE "shift-base",
    SHIFT_EXPONENT "shift-exponent",
    SIGNED_OVERFLOW "signed-integer-overflow",
    UNREACHABLE "unreachable",
    ARRAY_LENGTH "vla-bound",
    // Those from here on are not among `undefined`.
    STRICT_BOUNDS "bounds-strict",
    FLOAT_CAST "float-cast-overflow",
    FLOAT_DIVISION "float-divide-by-zero",
    KERNEL_ADDRESS "kernel-address",
}

impl Sanitizers {
    pub const NONE: Sanitizers = Sanitizers(0);
    pub const UNDEFINED: Sanitizers = Sanitizers(Sanitizers::STRICT_BOUNDS.0 - 1);
    pub const ALL: Sanitizers = Sanitizers(2 * Sanitizers::KERNEL_ADDRESS.0 - 1);

    /// GCC's sanitizers that rcc lacks. They may be turned off, but not on.
    pub const ABSENT: [&str; 8] = [
        "address",
        "hwaddress",
        "kernel-hwaddress",
        "leak",
        "pointer-compare",
        "pointer-subtract",
        "shadow-call-stack",
        "thread",
    ];

    pub fn from_name(name: &str) -> Option<Sanitizers> {
        Some(match name {
            "all" => Sanitizers::ALL,
            "undefined" => Sanitizers::UNDEFINED,
            "shift" => Sanitizers::SHIFT_BASE | Sanitizers::SHIFT_EXPONENT,
            "address" => Sanitizers::KERNEL_ADDRESS,
            // These check what only C++ leaves undefined.
            "enum" | "return" | "vptr" => Sanitizers::NONE,
            _ if Sanitizers::ABSENT.contains(&name) => Sanitizers::NONE,
            _ => return Sanitizers::single(name),
        })
    }

    /// Whether any of `other` is among these.
    #[inline]
    pub fn has(self, other: Sanitizers) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Sanitizers) -> Sanitizers {
        Sanitizers(self.0 & !other.0)
    }
}

impl BitOr for Sanitizers {
    type Output = Sanitizers;

    fn bitor(self, other: Sanitizers) -> Sanitizers {
        Sanitizers(self.0 | other.0)
    }
}
