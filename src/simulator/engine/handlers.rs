//! The portable code that runs operations.
//!
//! Each handler ends by calling that of the next operation, which an optimizing build turns into a jump. Other builds
//! really nest the calls, so the engine never lets a run go on for long.

use rcc_machine::Code;

use super::operations::{Evaluation, Exit, Extension, Handler, Kind, Operation, Operations};
use crate::{Access, Hart};

impl Kind {
    /// Gives `None` if there is no such operation.
    #[inline]
    pub fn handler(self) -> Option<Handler> {
        let by_size = |size: u8, handlers: [Handler; 4]| handlers.get(size.trailing_zeros() as usize).copied();
        Some(match self {
            Kind::General => general,
            Kind::Constant => constant,
            Kind::Arithmetic { code, is_word } => by_width(code)?[usize::from(!is_word)]?,
            Kind::Compare(code) => comparisons(code)?[0],
            Kind::SignExtend => sign_extend,
            Kind::Select => select,
            Kind::Evaluation => evaluation,
            Kind::Float { kind, is_single } => kind.handler(is_single),
            Kind::Load(size, Extension::Sign) => by_size(size, [load_byte, load_half, load_word, load_double])?,
            Kind::Load(size, Extension::Zero) => {
                by_size(size, [load_unsigned_byte, load_unsigned_half, load_unsigned_word, load_double])?
            }
            Kind::Load(4, Extension::Box) => load_boxed_word,
            Kind::Load(_, Extension::Box) => return None,
            Kind::Store(size) => by_size(size, [store_byte, store_half, store_word, store_double])?,
            Kind::Csr(_) => csr,
            Kind::Reserve | Kind::Release => reserve,
            Kind::IsReserved => is_reserved,
            Kind::Require => require,
            Kind::RequireAlignment => require_alignment,
            Kind::RequireFloatUnit => require_float_unit,
            Kind::Go => go,
            Kind::GoIf(code) => comparisons(code)?[1],
            Kind::Jump => jump,
        })
    }
}

/// The handlers for words and for whole registers.
fn by_width(code: Code) -> Option<[Option<Handler>; 2]> {
    let both = |word: Handler, whole: Handler| Some([Some(word), Some(whole)]);
    let only = |whole: Handler| Some([None, Some(whole)]);
    match code {
        Code::Plus => both(add_word, add),
        Code::Minus => both(subtract_word, subtract),
        Code::Mult => both(multiply_word, multiply),
        Code::SmulHighpart => both(high_product_word, high_product),
        Code::UmulHighpart => both(unsigned_high_product_word, unsigned_high_product),
        Code::Div => both(divide_word, divide),
        Code::Mod => both(remainder_word, remainder),
        Code::Udiv => both(unsigned_divide_word, unsigned_divide),
        Code::Umod => both(unsigned_remainder_word, unsigned_remainder),
        Code::Ashift => both(shift_left_word, shift_left),
        Code::Ashiftrt => both(shift_right_word, shift_right),
        Code::Lshiftrt => both(unsigned_shift_right_word, unsigned_shift_right),
        Code::Rotate => both(rotate_left_word, rotate_left),
        Code::Rotatert => both(rotate_right_word, rotate_right),
        Code::And => only(and),
        Code::Ior => only(or),
        Code::Xor => only(xor),
        Code::Smin => only(minimum),
        Code::Smax => only(maximum),
        Code::Umin => only(unsigned_minimum),
        Code::Umax => only(unsigned_maximum),
        _ => None,
    }
}

/// The handlers that compute a comparison, and that branch on it.
fn comparisons(code: Code) -> Option<[Handler; 2]> {
    Some(match code {
        Code::Eq => [equal, go_if_equal],
        Code::Ne => [unequal, go_if_unequal],
        Code::Lt => [less, go_if_less],
        Code::Ge => [not_less, go_if_not_less],
        Code::Ltu => [below, go_if_below],
        Code::Geu => [not_below, go_if_not_below],
        _ => return None,
    })
}

#[cold]
#[inline(never)]
fn leave(hart: &mut Hart, rest: &[Operation], exit: Exit) -> Exit {
    hart.operations_left = rest.len();
    // An optimizer that knew the result would return it itself, and so turn jumps to here back into calls.
    std::hint::black_box(exit)
}

fn general(hart: &mut Hart, rest: &[Operation], _: &Operations) -> Exit {
    leave(hart, rest, Exit::General)
}

/// Does the first operation by `act` and goes on, or else leaves it to `otherwise`.
#[inline(always)]
fn attempt(
    hart: &mut Hart,
    rest: &[Operation],
    all: &Operations,
    act: impl FnOnce(&mut Hart, &Operation) -> Option<()>,
    otherwise: Handler,
) -> Exit {
    let [operation, next, ..] = rest else { return general(hart, rest, all) };
    match act(hart, operation) {
        Some(()) => (next.handler)(hart, &rest[1..], all),
        None => otherwise(hart, rest, all),
    }
}

/// Gives the first operation's destination the value, if there is one, and goes on.
#[inline(always)]
pub fn assign(
    hart: &mut Hart,
    rest: &[Operation],
    all: &Operations,
    value: impl FnOnce(&mut Hart, &Operation) -> Option<u64>,
) -> Exit {
    let act = |hart: &mut Hart, operation: &Operation| {
        hart.registers[usize::from(operation.destination)] = value(hart, operation)?;
        Some(())
    };
    attempt(hart, rest, all, act, general)
}

macro_rules! binary {
    ($($name:ident($left:ident, $right:ident): $type:ty = $value:expr;)*) => {$(
        fn $name(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
            assign(hart, rest, all, |hart, operation| {
                let $left = operation.left(hart) as $type;
                let $right = operation.right(hart).wrapping_add(operation.number) as $type;
                let value: $type = $value;
                Some(value as u64)
            })
        }
    )*};
}

// Those on words ignore the upper bits of their operands, and sign-extend their results.
binary! {
    add(left, right): i64 = left.wrapping_add(right);
    add_word(left, right): i32 = left.wrapping_add(right);
    subtract(left, right): i64 = left.wrapping_sub(right);
    subtract_word(left, right): i32 = left.wrapping_sub(right);
    multiply(left, right): i64 = left.wrapping_mul(right);
    multiply_word(left, right): i32 = left.wrapping_mul(right);
    high_product(left, right): i64 = ((i128::from(left) * i128::from(right)) >> 64) as i64;
    high_product_word(left, right): i32 = ((i64::from(left) * i64::from(right)) >> 32) as i32;
    unsigned_high_product(left, right): i64 = ((u128::from(left as u64) * u128::from(right as u64)) >> 64) as i64;
    unsigned_high_product_word(left, right): i32 = ((u64::from(left as u32) * u64::from(right as u32)) >> 32) as i32;
    divide(left, right): i64 = if right == 0 { -1 } else { left.wrapping_div(right) };
    divide_word(left, right): i32 = if right == 0 { -1 } else { left.wrapping_div(right) };
    remainder(left, right): i64 = if right == 0 { left } else { left.wrapping_rem(right) };
    remainder_word(left, right): i32 = if right == 0 { left } else { left.wrapping_rem(right) };
    unsigned_divide(left, right): i64 = (left as u64).checked_div(right as u64).map_or(-1, u64::cast_signed);
    unsigned_divide_word(left, right): i32 = (left as u32).checked_div(right as u32).map_or(-1, u32::cast_signed);
    unsigned_remainder(left, right): i64 = (left as u64).checked_rem(right as u64).map_or(left, u64::cast_signed);
    unsigned_remainder_word(left, right): i32 = (left as u32).checked_rem(right as u32).map_or(left, u32::cast_signed);
    shift_left(left, right): i64 = left.wrapping_shl(right as u32);
    shift_left_word(left, right): i32 = left.wrapping_shl(right as u32);
    shift_right(left, right): i64 = left.wrapping_shr(right as u32);
    shift_right_word(left, right): i32 = left.wrapping_shr(right as u32);
    unsigned_shift_right(left, right): i64 = (left as u64).wrapping_shr(right as u32) as i64;
    unsigned_shift_right_word(left, right): i32 = (left as u32).wrapping_shr(right as u32) as i32;
    rotate_left(left, right): i64 = left.rotate_left(right as u32);
    rotate_left_word(left, right): i32 = left.rotate_left(right as u32);
    rotate_right(left, right): i64 = left.rotate_right(right as u32);
    rotate_right_word(left, right): i32 = left.rotate_right(right as u32);
    and(left, right): i64 = left & right;
    or(left, right): i64 = left | right;
    xor(left, right): i64 = left ^ right;
    equal(left, right): i64 = (left == right).into();
    unequal(left, right): i64 = (left != right).into();
    less(left, right): i64 = (left < right).into();
    not_less(left, right): i64 = (left >= right).into();
    below(left, right): i64 = ((left as u64) < right as u64).into();
    not_below(left, right): i64 = (left as u64 >= right as u64).into();
    minimum(left, right): i64 = left.min(right);
    maximum(left, right): i64 = left.max(right);
    unsigned_minimum(left, right): i64 = (left as u64).min(right as u64) as i64;
    unsigned_maximum(left, right): i64 = (left as u64).max(right as u64) as i64;
    sign_extend(value, unused_bits): i64 = value.wrapping_shl(unused_bits as u32).wrapping_shr(unused_bits as u32);
}

fn constant(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |_, operation| Some(operation.number))
}

/// The register that `number` names holds the condition.
fn select(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| {
        let holds = hart.registers[usize::from(operation.number as u8)] != 0;
        Some(std::hint::select_unpredictable(holds, operation.left(hart), operation.right(hart)))
    })
}

fn evaluation(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| Evaluation::run(hart, operation))
}

/// `number` is the register's, and the left operand has the bits for the change.
fn csr(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| {
        let Kind::Csr(change) = operation.kind else { return None };
        let old = hart.access_csr(operation.number, change.map(|change| (change, operation.left(hart))))?;
        Some(hart.word_mode().wrap(old as i64) as u64)
    })
}

fn reserve(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    let act = |hart: &mut Hart, operation: &Operation| {
        hart.reservation =
            matches!(operation.kind, Kind::Reserve).then_some(operation.address(hart) & hart.address_mask());
        Some(())
    };
    attempt(hart, rest, all, act, general)
}

fn is_reserved(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| {
        Some((hart.reservation == Some(operation.address(hart) & hart.address_mask())).into())
    })
}

/// Goes on only if the left operand is not zero.
fn require(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    attempt(hart, rest, all, |hart, operation| (operation.left(hart) != 0).then_some(()), general)
}

/// Goes on only if the address has none of the bits of `count`.
fn require_alignment(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    let check = |hart: &mut Hart, operation: &Operation| {
        (operation.address(hart) & u64::from(operation.count) == 0).then_some(())
    };
    attempt(hart, rest, all, check, general)
}

/// Goes on only if the floating-point unit is on, and is already marked as changed.
fn require_float_unit(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    attempt(hart, rest, all, |hart, _| hart.is_float_unit_dirty().then_some(()), general)
}

macro_rules! accesses {
    ($($name:ident: $access:ident $pages:ident $size:literal, $transfer:expr;)*) => {$(
        fn $name(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
            #[inline(always)]
            fn transfer(hart: &mut Hart, operation: &Operation, offset: usize) -> Option<()> {
                let bytes: &mut [u8; $size] = hart.memory.bytes.get_mut(offset..)?.first_chunk_mut()?;
                $transfer(bytes, &mut hart.registers, operation);
                Some(())
            }
            #[cold]
            #[inline(never)]
            fn missed(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                let act = |hart: &mut Hart, operation: &Operation| {
                    let offset = hart.find_offset(operation.address(hart), $size, Access::$access)?;
                    transfer(hart, operation, offset)
                };
                attempt(hart, rest, all, act, general)
            }
            let act = |hart: &mut Hart, operation: &Operation| {
                let offset = hart.caches.$pages.find(operation.address(hart), $size)?;
                transfer(hart, operation, offset)
            };
            attempt(hart, rest, all, act, missed)
        }
    )*};
}

macro_rules! load {
    ($type:ty, $above:expr) => {
        |bytes: &mut [u8; _], registers: &mut [u64; _], operation: &Operation| {
            registers[usize::from(operation.destination)] = <$type>::from_le_bytes(*bytes) as u64 | $above;
        }
    };
}

macro_rules! store {
    ($type:ty) => {
        |bytes: &mut [u8; _], registers: &mut [u64; _], operation: &Operation| {
            *bytes = (registers[usize::from(operation.right)] as $type).to_le_bytes();
        }
    };
}

accesses! {
    load_byte: Read readable 1, load!(i8, 0);
    load_half: Read readable 2, load!(i16, 0);
    load_word: Read readable 4, load!(i32, 0);
    load_double: Read readable 8, load!(i64, 0);
    load_unsigned_byte: Read readable 1, load!(u8, 0);
    load_unsigned_half: Read readable 2, load!(u16, 0);
    load_unsigned_word: Read readable 4, load!(u32, 0);
    load_boxed_word: Read readable 4, load!(u32, super::float_operations::SINGLE_BOX);
    store_byte: Write writable 1, store!(u8);
    store_half: Write writable 2, store!(u16);
    store_word: Write writable 4, store!(u32);
    store_double: Write writable 8, store!(u64);
}

/// Counts what a trace has done, and tells whether the hart may go on to another.
#[inline(always)]
fn end_trace(hart: &mut Hart, operation: &Operation) -> bool {
    hart.retired += u64::from(operation.count);
    hart.cycles += u64::from(operation.cycles);
    hart.retired < hart.pause
}

#[inline(always)]
fn go(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    let [operation, ..] = rest else { return general(hart, rest, all) };
    if end_trace(hart, operation)
        && let Some(target @ [first, ..]) = all.0.get(operation.number as usize..)
    {
        return (first.handler)(hart, target, all);
    }
    leave(hart, rest, Exit::Branched)
}

macro_rules! branches {
    ($($name:ident($left:ident, $right:ident) = $condition:expr;)*) => {$(
        fn $name(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
            let [operation, next, ..] = rest else { return general(hart, rest, all) };
            let ($left, $right) = (operation.left(hart), operation.right(hart));
            if $condition { go(hart, rest, all) } else { (next.handler)(hart, &rest[1..], all) }
        }
    )*};
}

branches! {
    go_if_equal(left, right) = left == right;
    go_if_unequal(left, right) = left != right;
    go_if_less(left, right) = (left as i64) < right as i64;
    go_if_not_less(left, right) = left as i64 >= right as i64;
    go_if_below(left, right) = left < right;
    go_if_not_below(left, right) = left >= right;
}

/// Goes to a computed address, less its lowest bit, or to a known one whose page may have been remapped.
fn jump(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    let [operation, ..] = rest else { return general(hart, rest, all) };
    let address = operation.address(hart) & !1;
    if end_trace(hart, operation)
        && let Some(index) = hart.caches.jumps.find(address, operation.pipeline)
        && let Some(target @ [first, ..]) = all.0.get(index..)
    {
        return (first.handler)(hart, target, all);
    }
    hart.pc = address;
    leave(hart, rest, Exit::Jumped)
}
