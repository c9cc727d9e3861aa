//! The table of builtins that are not library functions.

use std::ops::RangeInclusive;

use super::atomic::{self, Operation};
use super::bits::BitQuery;
use super::prototype::split_real_suffix;
use crate::{Builtin, RealKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourcePosition {
    File,
    Function,
    Line,
}

/// Clang's `align_up`, `align_down` and `is_aligned`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alignment {
    Up,
    Down,
    Test,
}

/// What a call becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Emit(Builtin),
    /// The vector intrinsic that its arguments choose.
    Overloaded,
    /// Its first argument.
    First,
    Infinity,
    SignalingNan,
    Position(SourcePosition),
    ConstantP,
    ObjectSize(Builtin),
    AssociationBarrier,
    Align(Alignment),
    ClassifyType,
    Complex,
    RealPredicate(Builtin),
    FpClassify,
    Overflow {
        builtin: Builtin,
        is_predicate: bool,
    },
    Shuffle,
    ShuffleVector,
    TypeGenericMath,
    /// `clzg` and its kin.
    GenericCount(Builtin),
    /// With whether the argument is complemented.
    BitQuery(BitQuery, bool),
    WithCarry(Builtin),
    Forwarding(Builtin),
    WithStaticChain,
    ClearPadding,
    NextArgument,
    VaStart,
    VaCopy,
    VaEnd,
    /// With the size in its name, if there is one.
    Atomic(Operation, Option<u8>),
    LockFree {
        is_always: bool,
    },
    /// GCC has it, and calling it is an error.
    Unsupported,
}

impl Action {
    /// How many arguments it takes, if it has no prototype.
    pub fn argument_counts(self) -> RangeInclusive<usize> {
        use Builtin::*;
        match self {
            Action::RealPredicate(
                IsNan | IsSignaling | IsInfinite | IsInfiniteSign | IsFinite | IsNormal | SignBit,
            ) => 1..=1,
            Action::RealPredicate(_) | Action::Complex | Action::Align(_) | Action::VaCopy => 2..=2,
            Action::First | Action::VaStart => 1..=2,
            Action::GenericCount(Clz | Ctz) => 1..=2,
            Action::WithStaticChain => 2..=2,
            Action::Overflow { .. } | Action::Forwarding(_) => 3..=3,
            Action::FpClassify => 6..=6,
            Action::Shuffle => 2..=3,
            Action::ShuffleVector | Action::TypeGenericMath => 3..=usize::MAX,
            Action::Atomic(operation, _) => operation.argument_counts(),
            Action::Unsupported | Action::Overloaded => 0..=usize::MAX,
            _ => 1..=1,
        }
    }
}

/// The action of a builtin; its prototype, which is empty if it is type-generic; and what `T` stands for in that.
pub fn find(name: &str) -> Option<(Action, &'static str, Option<RealKind>)> {
    let Some(rest) = name.strip_prefix("__builtin_") else {
        return atomic::find(name).map(|(action, prototype)| (action, prototype, None));
    };
    let plain = plain(rest).or_else(|| checked_arithmetic(rest)).map(|(action, prototype)| (action, prototype, None));
    plain.or_else(|| {
        split_real_suffix(rest)
            .find_map(|(stem, real)| of_real(stem).map(|(action, prototype)| (action, prototype, Some(real))))
    })
}

fn plain(name: &str) -> Option<(Action, &'static str)> {
    use Action::{Emit, RealPredicate};
    Some(match name {
        "alloca_with_align" | "alloca_with_align_and_max" => (Emit(Builtin::Alloca), "void *(size_t, size_t, ...)"),
        "assoc_barrier" => (Action::AssociationBarrier, ""),
        "speculation_safe_value" => (Action::First, ""),
        "assume_aligned" => (Emit(Builtin::AssumeAligned), "void *(const void *, size_t, ...)"),
        "bswap16" => (Emit(Builtin::Bswap), "uint16_t (uint16_t)"),
        "bswap32" => (Emit(Builtin::Bswap), "uint32_t (uint32_t)"),
        "bswap64" => (Emit(Builtin::Bswap), "uint64_t (uint64_t)"),
        "bswap128" => (Emit(Builtin::Bswap), "uint128_t (uint128_t)"),
        "classify_type" => (Action::ClassifyType, ""),
        "__clear_cache" => (Emit(Builtin::ClearCache), "void (void *, void *)"),
        "align_up" => (Action::Align(Alignment::Up), ""),
        "align_down" => (Action::Align(Alignment::Down), ""),
        "is_aligned" => (Action::Align(Alignment::Test), ""),
        "complex" => (Action::Complex, ""),
        "constant_p" => (Action::ConstantP, ""),
        "expect" => (Emit(Builtin::Expect), "long (long, long)"),
        "expect_with_probability" => (Emit(Builtin::Expect), "long (long, long, double)"),
        "extract_return_addr" | "frob_return_addr" => (Action::First, "void *(void *)"),
        "FILE" => (Action::Position(SourcePosition::File), "const char *(void)"),
        "fpclassify" => (Action::FpClassify, ""),
        "frame_address" => (Emit(Builtin::FrameAddress), "void *(unsigned)"),
        "FUNCTION" => (Action::Position(SourcePosition::Function), "const char *(void)"),
        "iseqsig" => (RealPredicate(Builtin::IsEqualSignaling), ""),
        "isfinite" => (RealPredicate(Builtin::IsFinite), ""),
        "isgreater" => (RealPredicate(Builtin::IsGreater), ""),
        "isgreaterequal" => (RealPredicate(Builtin::IsGreaterEqual), ""),
        "isinf" => (RealPredicate(Builtin::IsInfinite), ""),
        "isinf_sign" => (RealPredicate(Builtin::IsInfiniteSign), ""),
        "isless" => (RealPredicate(Builtin::IsLess), ""),
        "islessequal" => (RealPredicate(Builtin::IsLessEqual), ""),
        "islessgreater" => (RealPredicate(Builtin::IsLessGreater), ""),
        "isnan" => (RealPredicate(Builtin::IsNan), ""),
        "isnormal" => (RealPredicate(Builtin::IsNormal), ""),
        "issignaling" => (RealPredicate(Builtin::IsSignaling), ""),
        "isunordered" => (RealPredicate(Builtin::IsUnordered), ""),
        "LINE" => (Action::Position(SourcePosition::Line), "int (void)"),
        "longjmp" => (Emit(Builtin::Longjmp), "void (void *, int)"),
        "object_size" => (Action::ObjectSize(Builtin::ObjectSize), "size_t (const void *, int)"),
        "dynamic_object_size" => (Action::ObjectSize(Builtin::DynamicObjectSize), "size_t (const void *, int)"),
        "prefetch" => (Emit(Builtin::Prefetch), "void (const void *, ...)"),
        "return_address" => (Emit(Builtin::ReturnAddress), "void *(unsigned)"),
        "setjmp" => (Emit(Builtin::Setjmp), "int (void *)"),
        "shuffle" => (Action::Shuffle, ""),
        "shufflevector" => (Action::ShuffleVector, ""),
        "signbit" => (RealPredicate(Builtin::SignBit), ""),
        "tgmath" => (Action::TypeGenericMath, ""),
        "thread_pointer" => (Emit(Builtin::ThreadPointer), "void *(void)"),
        "trap" => (Emit(Builtin::Trap), "void (void)"),
        "unreachable" => (Emit(Builtin::Unreachable), "void (void)"),
        "unwind_init" => (Emit(Builtin::UnwindInit), "void (void)"),
        "va_arg_pack" => (Emit(Builtin::VaArgPack), "int (void)"),
        "va_arg_pack_len" => (Emit(Builtin::VaArgPackLength), "int (void)"),
        "va_copy" => (Action::VaCopy, ""),
        "va_end" => (Action::VaEnd, ""),
        "va_start" => (Action::VaStart, ""),
        "apply" => (Action::Forwarding(Builtin::Apply), ""),
        "apply_args" => (Action::Forwarding(Builtin::ApplyArguments), "void *(void)"),
        "return" => (Action::Forwarding(Builtin::Return), "void (void *)"),
        "call_with_static_chain" => (Action::WithStaticChain, ""),
        "clear_padding" => (Action::ClearPadding, ""),
        "next_arg" => (Action::NextArgument, ""),
        "stack_restore" => (Emit(Builtin::StackRestore), "void (void *)"),
        "stack_save" | "stack_address" => (Emit(Builtin::StackSave), "void *(void)"),
        "dwarf_cfa" | "dwarf_sp_column" | "eh_return" | "eh_return_data_regno" => (Action::Unsupported, ""),
        "init_dwarf_reg_size_table" | "saveregs" => (Action::Unsupported, ""),
        _ => match name.strip_prefix("stdc_").and_then(BitQuery::named) {
            Some((query, complements)) => (Action::BitQuery(query, complements), ""),
            None => return bit_count(name).or_else(|| with_carry(name)),
        },
    })
}

/// `clz`, `clzl`, `clzll`, `clzimax` and their kin.
fn bit_count(name: &str) -> Option<(Action, &'static str)> {
    use Builtin::*;
    let all = [("clz", Clz), ("ctz", Ctz), ("clrsb", Clrsb), ("ffs", Ffs), ("popcount", Popcount), ("parity", Parity)];
    let (suffix, builtin) = all.into_iter().find_map(|(stem, builtin)| Some((name.strip_prefix(stem)?, builtin)))?;
    let [unsigned, signed] = match suffix {
        "g" => return Some((Action::GenericCount(builtin), "")),
        "" => ["int (unsigned)", "int (int)"],
        "l" => ["int (unsigned long)", "int (long)"],
        "ll" | "imax" => ["int (unsigned long long)", "int (long long)"],
        _ => return None,
    };
    Some((Action::Emit(builtin), if matches!(builtin, Clrsb | Ffs) { signed } else { unsigned }))
}

/// `addc`, `subcll` and their kin.
fn with_carry(name: &str) -> Option<(Action, &'static str)> {
    let all = [("addc", Builtin::AddOverflow), ("subc", Builtin::SubOverflow)];
    let (suffix, builtin) = all.into_iter().find_map(|(stem, builtin)| Some((name.strip_prefix(stem)?, builtin)))?;
    let prototype = match suffix {
        "" => "unsigned (unsigned, unsigned, unsigned, unsigned *)",
        "l" => "unsigned long (unsigned long, unsigned long, unsigned long, unsigned long *)",
        "ll" => "unsigned long long (unsigned long long, unsigned long long, unsigned long long, unsigned long long *)",
        _ => return None,
    };
    Some((Action::WithCarry(builtin), prototype))
}

/// `add_overflow`, `add_overflow_p`, `saddl_overflow` and their kin.
fn checked_arithmetic(name: &str) -> Option<(Action, &'static str)> {
    let (stem, tail) = name.split_once("_overflow")?;
    let all = [("add", Builtin::AddOverflow), ("sub", Builtin::SubOverflow), ("mul", Builtin::MulOverflow)];
    let ((sign, length), builtin) =
        all.into_iter().find_map(|(word, builtin)| Some((stem.split_once(word)?, builtin)))?;
    let prototype = match (sign, length, tail) {
        ("", "", "" | "_p") => "",
        ("s", "", "") => "_Bool (int, int, int *)",
        ("s", "l", "") => "_Bool (long, long, long *)",
        ("s", "ll", "") => "_Bool (long long, long long, long long *)",
        ("u", "", "") => "_Bool (unsigned, unsigned, unsigned *)",
        ("u", "l", "") => "_Bool (unsigned long, unsigned long, unsigned long *)",
        ("u", "ll", "") => "_Bool (unsigned long long, unsigned long long, unsigned long long *)",
        _ => return None,
    };
    Some((Action::Overflow { builtin, is_predicate: tail == "_p" }, prototype))
}

/// Those that have a form for each real type.
fn of_real(stem: &str) -> Option<(Action, &'static str)> {
    Some(match stem {
        "finite" => (Action::RealPredicate(Builtin::IsFinite), "int (T)"),
        "huge_val" | "inf" => (Action::Infinity, "T (void)"),
        "isinf" => (Action::RealPredicate(Builtin::IsInfinite), "int (T)"),
        "isnan" => (Action::RealPredicate(Builtin::IsNan), "int (T)"),
        "nans" => (Action::SignalingNan, "T (const char *)"),
        "signbit" => (Action::RealPredicate(Builtin::SignBit), "int (T)"),
        _ => return None,
    })
}
