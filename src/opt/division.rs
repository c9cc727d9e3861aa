//! Turns division by a constant into multiplication by its reciprocal (Granlund and Montgomery, 1994).
//!
//! With `m = ceil (2^s / d)`, `x / d` is `x * m >> s` as long as the error `(m * d - 2^s) * x` stays below `2^s`. The
//! least such `s` gives the smallest `m`, and a known bound on `x` often lets the product fit in one word.
//!
//! A remainder whose quotient is worked out anyway is taken from that, with a multiplication.
//!
//! It assumes that the operand is within its known range. It leaves a divisor of zero alone.

use rcc_machine::Code::{self, *};
use rcc_machine::{Cost, Mode, TargetMachine};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops};
use rcc_rtl::{Block, Builder, Context, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::Facts;
use crate::cfg;

/// The multiplications in the upper half of a product of double words.
const DOUBLE_WORD_PRODUCTS: u32 = 7;

pub fn run(function: &mut Function, context: &mut Context) {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let (by_constant, others): (Vec<_>, Vec<_>) =
        insns.filter(|&insn| is_division(function[insn].op)).partition(|&insn| as_division(function, insn).is_some());
    if others.len() > 1 && !context.options.for_size {
        share_quotients(function, context, &others);
    }
    let mut blocks: Vec<Block> = by_constant.into_iter().map(|insn| function[insn].block).collect();
    blocks.dedup();
    if !blocks.is_empty() {
        replace_by_constants(function, context, blocks);
    }
}

fn is_division(op: Op) -> bool {
    matches!(op, Op::Pure(Div | Mod | Udiv | Umod))
}

/// Divides again for such a remainder. Value numbering then keeps only the first of the two divisions.
fn share_quotients(function: &mut Function, context: &Context, divisions: &[Insn]) {
    let (flow, machine) = (ControlFlow::of(function), context.machine);
    let dominators = Dominators::of(&flow);
    let mut quotients = FxHashMap::default();
    for data in divisions.iter().map(|&insn| &function[insn]).filter(|data| flow.is_reachable(data.block)) {
        quotients.entry((data.op, data.argument(0), data.argument(1))).or_insert(data.block);
    }
    // A division that may come later is likely to, unless it lies outside the remainder's loop.
    let loops = Loops::of(&flow);
    let follows_soon =
        |first: Block, later: Block| dominators.dominates(first, later) && loops.depth(later) >= loops.depth(first);
    let mut added = FxHashMap::default();
    for &insn in divisions {
        let data = function[insn].clone();
        let Op::Pure(code @ (Mod | Umod)) = data.op else { continue };
        let (dividend, divisor, mode) = (data.argument(0), data.argument(1), function.mode(data.result()));
        let division = if code == Mod { Div } else { Udiv };
        let Some(&block) = quotients.get(&(Op::Pure(division), dividend, divisor)) else { continue };
        let word = function.word_mode().min(mode);
        let is_quicker = |product: Cost| machine.cost(code, mode, mode).is_none_or(|it| product.cycles + 1 < it.cycles);
        if flow.is_reachable(data.block)
            && (dominators.dominates(block, data.block) || follows_soon(data.block, block))
            && machine.cost(Mult, word, word).is_some_and(is_quicker)
            && context.spend_fuel()
        {
            let insns = Builder::aside(function, insn, |builder| {
                let quotient = builder.binary(division, dividend, divisor);
                let product = builder.binary(Mult, quotient, divisor);
                let remainder = builder.binary(Minus, dividend, product);
                builder.replace(data.result(), remainder);
            });
            function.remove(insn);
            added.insert(insn, insns);
        }
    }
    function.insert_before(added);
    function.tidy();
}

fn replace_by_constants(function: &mut Function, context: &Context, blocks: Vec<Block>) {
    let flow = cfg::remove_unreachable(function);
    let facts = Facts::analyze_for(function, context, &flow, &Dominators::of(&flow), is_division);
    let (machine, for_size) = (context.machine, context.options.for_size);
    let entry = function.entry();
    let mut builder = Builder::new(function, entry);
    for block in blocks {
        for insn in builder.rebuild(block) {
            let is_wanted = |&(code, dividend, divisor): &(Code, Value, i64)| {
                let mode = builder.mode(dividend);
                let division = machine.cost(code, mode, mode);
                if matches!(code, Div | Mod) && divisor.unsigned_abs().is_power_of_two() {
                    !for_size || division.is_none()
                } else {
                    !for_size
                        && reciprocal_cycles(machine, mode)
                            .is_some_and(|cycles| division.is_none_or(|it| cycles < it.cycles))
                }
            };
            if let Some((code, dividend, divisor)) = as_division(&builder, insn).filter(is_wanted)
                && context.spend_fuel()
            {
                let (_, greatest) = facts.of(&builder, dividend).unsigned_bounds(builder.mode(dividend));
                builder.locate_at(insn);
                let value = divide(&mut builder, code, dividend, divisor, greatest);
                let result = builder[insn].result();
                builder.replace(result, value);
            } else {
                builder.keep(insn);
            }
        }
    }
    function.tidy();
}

/// The time to multiply by a reciprocal and shift the product, if the target can.
fn reciprocal_cycles(machine: &TargetMachine, mode: Mode) -> Option<u32> {
    let word = machine.target.word_mode();
    if mode > Mode::DI || !machine.can(Mult, word) || !machine.can(SmulHighpart, word) {
        return None;
    }
    let products = if mode > word { DOUBLE_WORD_PRODUCTS } else { 1 };
    Some(products * (machine.cost(UmulHighpart, word, word)?.cycles + 1))
}

fn as_division(function: &Function, insn: Insn) -> Option<(Code, Value, i64)> {
    let data = &function[insn];
    let Op::Pure(code @ (Div | Mod | Udiv | Umod)) = data.op else { return None };
    let divisor = function.integer(data.argument(1)).filter(|divisor| divisor.unsigned_abs() > 1)?;
    Some((code, data.argument(0), divisor))
}

/// `greatest` bounds the dividend as unsigned.
fn divide(builder: &mut Builder, code: Code, dividend: Value, divisor: i64, greatest: u64) -> Value {
    let mode = builder.mode(dividend);
    let magnitude = divisor.unsigned_abs();
    let product = match code {
        Udiv | Umod => {
            let quotient = unsigned_quotient(builder, dividend, mode.unsigned(divisor), greatest);
            if code == Udiv {
                return quotient;
            }
            builder.binary_constant(Mult, quotient, divisor)
        }
        Mod if magnitude.is_power_of_two() => {
            let rounded = rounded_toward_zero(builder, dividend, magnitude.ilog2());
            builder.binary_constant(And, rounded, (magnitude as i64).wrapping_neg())
        }
        Mod => {
            let quotient = signed_quotient(builder, dividend, magnitude);
            builder.binary_constant(Mult, quotient, magnitude as i64)
        }
        _ => {
            let quotient = signed_quotient(builder, dividend, magnitude);
            return if divisor < 0 { builder.unary(Neg, mode, quotient) } else { quotient };
        }
    };
    builder.binary(Minus, dividend, product)
}

/// The least shift from `least` on, and its multiplier, that are exact for dividends up to `greatest`.
fn reciprocal(divisor: u64, greatest: u64, least: u32) -> (u32, u128) {
    let candidates = (least..128).map(|shift| (shift, (1u128 << shift).div_ceil(divisor.into())));
    let is_exact = |&(shift, multiplier): &(u32, u128)| {
        (multiplier * u128::from(divisor) - (1 << shift)) * u128::from(greatest) < 1 << shift
    };
    { candidates }.find(is_exact).expect("a shift of the dividend's and the divisor's widths together is exact")
}

fn unsigned_quotient(builder: &mut Builder, dividend: Value, divisor: u64, greatest: u64) -> Value {
    let (mode, word) = (builder.mode(dividend), builder.word_mode());
    if divisor > greatest / 2 {
        let divisor = builder.constant(mode, divisor as i64);
        return builder.pure(Geu, mode, &[dividend, divisor]);
    }
    let (shift, multiplier) = reciprocal(divisor, greatest, 0);
    let fits_in = |mode: Mode| {
        shift < mode.bits() && multiplier.checked_mul(greatest.into()).is_some_and(|product| product <= mode.mask())
    };
    if let Some(wide) =
        [mode, word].into_iter().find(|&wide| fits_in(wide) && (wide == mode || greatest <= i32::MAX as u64))
    {
        let extended = builder.resize(dividend, wide, true);
        let product = builder.binary_constant(Mult, extended, multiplier as i64);
        let quotient = builder.binary_constant(Lshiftrt, product, shift.into());
        return builder.resize(quotient, mode, false);
    }
    let width = mode.bits();
    let (shift, multiplier) = reciprocal(divisor, greatest, width);
    if mode < word {
        // Shifting up takes the place of a zero extension, and leaves room for a multiplier of 33 bits.
        let extended = builder.resize(dividend, word, true);
        let raised = builder.binary_constant(Ashift, extended, width.into());
        let high = builder.binary_constant(UmulHighpart, raised, multiplier as i64);
        let quotient = builder.binary_constant(Lshiftrt, high, (shift - width).into());
        return builder.resize(quotient, mode, false);
    }
    if multiplier > mode.mask() && divisor.is_multiple_of(2) {
        let zeros = divisor.trailing_zeros();
        let lowered = builder.binary_constant(Lshiftrt, dividend, zeros.into());
        return unsigned_quotient(builder, lowered, divisor >> zeros, greatest >> zeros);
    }
    let high = builder.binary_constant(UmulHighpart, dividend, multiplier as i64);
    if multiplier <= mode.mask() {
        return builder.binary_constant(Lshiftrt, high, (shift - width).into());
    }
    // The multiplier's top bit adds the dividend once more. Halving first keeps the sum from overflowing.
    let excess = builder.binary(Minus, dividend, high);
    let half = builder.binary_constant(Lshiftrt, excess, 1);
    let mean = builder.binary(Plus, half, high);
    builder.binary_constant(Lshiftrt, mean, (shift - width - 1).into())
}

/// Adds to a negative value what makes a shift by `count` round toward zero.
fn rounded_toward_zero(builder: &mut Builder, value: Value, count: u32) -> Value {
    let width = builder.mode(value).bits();
    let sign = if count == 1 { value } else { builder.binary_constant(Ashiftrt, value, (width - 1).into()) };
    let bias = builder.binary_constant(Lshiftrt, sign, (width - count).into());
    builder.binary(Plus, value, bias)
}

fn signed_quotient(builder: &mut Builder, dividend: Value, divisor: u64) -> Value {
    let (mode, word) = (builder.mode(dividend), builder.word_mode());
    if divisor.is_power_of_two() {
        let rounded = rounded_toward_zero(builder, dividend, divisor.ilog2());
        return builder.binary_constant(Ashiftrt, rounded, divisor.ilog2().into());
    }
    let width = mode.bits();
    // A negative dividend may take the error right up to the limit, so the least one needs no more than the greatest.
    let (shift, multiplier) = reciprocal(divisor, (1 << (width - 1)) - 1, width);
    let floor = if mode < word {
        let extended = builder.resize(dividend, word, true);
        let product = builder.binary_constant(Mult, extended, multiplier as i64);
        let floor = builder.binary_constant(Ashiftrt, product, shift.into());
        builder.resize(floor, mode, true)
    } else {
        let mut high = builder.binary_constant(SmulHighpart, dividend, multiplier as i64);
        if multiplier >> (width - 1) != 0 {
            high = builder.binary(Plus, high, dividend);
        }
        builder.binary_constant(Ashiftrt, high, (shift - width).into())
    };
    let sign = builder.binary_constant(Ashiftrt, dividend, (width - 1).into());
    builder.binary(Minus, floor, sign)
}
