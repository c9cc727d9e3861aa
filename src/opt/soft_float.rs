//! Spares calls of the library on a machine with no floating-point unit.
//!
//! Read as an unsigned number, a float's bits run from zero to infinity, through the NaNs, and then do the same with the
//! sign set. A comparison with a constant holds on a few stretches of that circle, and a stretch is tested with one
//! subtraction and one comparison.
//!
//! It assumes that such a machine has no flags for a comparison to raise.

use rcc_base::Arrange;
use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Builder, Context, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{Facts, is_tracked};
use crate::cfg;

/// The most words that are compared in line, over all the stretches.
const MOST_WORDS: u32 = 2;

/// The bit patterns for which a comparison holds.
struct Stretches {
    /// The start and the length of each. One may wrap round.
    list: SmallVec<[(u128, u128); 4]>,
    /// They are of the bits below the sign.
    ignores_sign: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let machine = context.machine;
    if machine.abilities().has_float_state || !function.modes().any(Mode::is_float) {
        return;
    }
    let (mut added, mut conversions) = (FxHashMap::default(), Vec::new());
    for insn in function.layout.iter().flat_map(|&block| function[block].insns.clone()).collect::<Vec<_>>() {
        let (Op::Pure(code) | Op::Branch(code)) = function[insn].op else { continue };
        let mode = function.mode(function[insn].argument(0));
        if code == Code::Float && machine.cost(code, function.mode(function[insn].result()), mode).is_none() {
            conversions.push(insn);
        } else if code.is_comparison()
            && matches!(mode, Mode::SF | Mode::DF)
            && [code, Code::Lt].iter().all(|&code| machine.cost(code, Mode::SI, mode).is_none())
            && let Some(stretches) = stretches(function, insn, code)
            && (1..=MOST_WORDS)
                .contains(&(stretches.list.len() as u32 * mode.bits().div_ceil(function.word_mode().bits())))
            && context.spend_fuel()
        {
            added.insert(insn, Builder::aside(function, insn, |builder| compare(builder, insn, &stretches)));
        }
    }
    function.insert_before(added);
    if !conversions.is_empty() {
        convert_without_sign(function, context, &conversions);
    }
}

/// The library's unsigned conversions have less to do.
fn convert_without_sign(function: &mut Function, context: &Context, conversions: &[Insn]) {
    let flow = cfg::remove_unreachable(function);
    let facts = Facts::analyze(function, context, &flow, &Dominators::of(&flow));
    for &insn in conversions {
        if let &[operand] = function[insn].arguments()
            && flow.is_reachable(function[insn].block)
            && is_tracked(function.mode(operand))
            && facts.of(function, operand).is_nonnegative()
        {
            function[insn].op = Op::Pure(Code::UnsignedFloat);
        }
    }
}

/// For a comparison of a value with a constant or with itself.
fn stretches(function: &Function, insn: Insn, code: Code) -> Option<Stretches> {
    let (left, right) = (function[insn].argument(0), function[insn].argument(1));
    let mode = function.mode(left);
    let constant = if left == right { None } else { Some(function.bits(right)?) };
    let holds =
        |bits: u128| evaluate(code, Mode::SI, mode, &[bits, constant.unwrap_or(bits)]).is_some_and(|it| it.bits != 0);
    let (sign, infinity) = (1 << (mode.bits() - 1), evaluate(Code::Div, mode, mode, &[1, 0])?.bits);
    let magnitude = constant.unwrap_or(0) % sign;
    // The outcome can change only at these patterns.
    let mut turns: SmallVec<[u128; 8]> = [0, magnitude, (magnitude + 1) % sign, infinity + 1].into_iter().collect();
    turns.arrange();
    let ignores_sign = turns.iter().all(|&bits| holds(bits) == holds(bits | sign));
    if !ignores_sign {
        turns.extend(turns.clone().into_iter().map(|bits| bits | sign));
    }
    let circle = if ignores_sign { sign } else { 2 * sign };
    turns.dedup();
    turns.retain(|&mut bits| holds(bits) != holds((bits + circle - 1) % circle));
    let ends = turns.iter().cycle().skip(1);
    let held = turns.iter().zip(ends).filter(|&(&start, _)| holds(start));
    Some(Stretches {
        list: held.map(|(&start, &end)| (start, (end + circle - start) % circle)).collect(),
        ignores_sign,
    })
}

/// Builds the tests, and makes `insn` ask whether any holds.
fn compare(builder: &mut Builder, insn: Insn, stretches: &Stretches) {
    let value = builder[insn].argument(0);
    let mode = if builder.mode(value) == Mode::SF { Mode::SI } else { Mode::DI };
    let shift = u32::from(stretches.ignores_sign);
    let bits = builder.unary(Code::Bitcast, mode, value);
    let bits = if shift == 0 { bits } else { builder.binary_constant(Code::Ashift, bits, 1) };
    let mut tests: SmallVec<[(Code, Value, Value); 2]> = SmallVec::new();
    for &(start, length) in &stretches.list {
        let [start, span] = [start, length].map(|number| mode.wrap((number << shift) as i64));
        let rest = mode.wrap(-1 << shift).wrapping_sub(span.wrapping_sub(1 << shift));
        tests.push(match (length, mode.wrap(rest) >> shift) {
            (1, _) => (Code::Eq, bits, builder.constant(mode, start)),
            (_, 1) => (Code::Ne, bits, builder.constant(mode, mode.wrap(start.wrapping_add(span)))),
            _ if start == 0 => (Code::Ltu, bits, builder.constant(mode, span)),
            _ => {
                let distance = builder.binary_constant(Code::Plus, bits, mode.wrap(start.wrapping_neg()));
                (Code::Ltu, distance, builder.constant(mode, span))
            }
        });
    }
    let (code, left, right) = match tests[..] {
        [first, second] => {
            let [first, second] = [first, second].map(|(code, left, right)| builder.compare(code, left, right));
            (Code::Ne, builder.binary(Code::Ior, first, second), builder.constant(Mode::SI, 0))
        }
        _ => tests[0],
    };
    let data = &mut builder[insn];
    data.op = if matches!(data.op, Op::Branch(_)) { Op::Branch(code) } else { Op::Pure(code) };
    data.arguments_mut().copy_from_slice(&[left, right]);
}
