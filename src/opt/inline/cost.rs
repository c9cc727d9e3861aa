//! Chooses the calls to inline.
//!
//! A call is worth the growth of the caller up to a limit, which is higher for a frequent call, in a function that has many
//! callers and for one declared `inline`. It is zero where the call is cold or size comes first. The growth is what would be
//! left of the callee once its constant arguments had been folded, less the call itself.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::Mode;
use rcc_machine::evaluate::evaluate;
use rcc_rtl::analysis::{ControlFlow, Loops, frequencies};
use rcc_rtl::{Block, Context, Function, Inlining, Insn, InsnData, Level, Op, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::obstacle;
use super::summary::{Summaries, Summary, frame_bytes};
use crate::analysis::size;
use crate::interprocedural::{direct_calls, is_transparent};

// Limits on the growth for one call, in instructions.
const LIMIT_IF_RARE: i32 = 2;
const LIMIT: i32 = 8;
const LIMIT_IF_POPULAR: i32 = 20;
const LIMIT_IF_HINTED: i32 = 40;
const LIMIT_IF_FREQUENT: i32 = 100;
/// The most that one call may claim of a function that goes once all its calls are inlined.
const LARGEST_SHARE: u32 = 60;
/// How often a call is made in each run of its caller, if it is rare and if it is frequent.
const RARE: f32 = 0.2;
const FREQUENT: f32 = 2.0;
/// A function that is called from this many places probably runs often, and so do the calls on its usual paths.
const POPULAR: u32 = 4;
const USUAL: f32 = 0.3;
/// A caller may grow to this size, or by half if it is larger already.
const LARGE_FUNCTION: u32 = 700;
/// Inlining the only call of a function adds no code, but the passes are not quite linear.
const HUGE_FUNCTION: u32 = 3000;
/// A caller's frame may grow by this much, or tenfold.
const LARGE_FRAME: u64 = 512;
/// A block is cold if the source says that it is entered less often than this.
const COLD_PROBABILITY: f32 = 0.11;

struct Candidate {
    call: Insn,
    callee: Symbol,
    growth: i32,
    /// How much of its limit the call takes, in percent. Calls that add no code have none.
    price: Option<i32>,
}

pub fn choose(function: &Function, context: &Context, summaries: &Summaries) -> Vec<(Insn, Symbol)> {
    let has_body = |&(_, callee): &(Insn, Symbol)| context.module[callee].function.is_some();
    let calls: Vec<_> = direct_calls(function).filter(has_body).collect();
    if calls.is_empty() {
        return calls;
    }
    let flow = ControlFlow::of(function);
    let frequencies = frequencies(function, &flow, &Loops::of(&flow));
    let judge = Judge {
        function,
        context,
        summaries,
        is_cold: cold_blocks(function, &flow),
        frequencies,
        frame_bytes: frame_bytes(function),
    };
    let mut candidates: Vec<_> = calls.into_iter().filter_map(|(call, callee)| judge.candidate(call, callee)).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    candidates.arrange_by_key(|candidate| candidate.price);

    let own_size = size::of_function(function, context.machine);
    let mut total = own_size;
    candidates.retain(|candidate| {
        let ceiling =
            if candidate.price.is_some() { LARGE_FUNCTION.max(own_size + own_size / 2) } else { HUGE_FUNCTION };
        let grown = total.saturating_add_signed(candidate.growth);
        let is_taken = (candidate.growth <= 0 || grown <= ceiling) && context.spend_fuel();
        total = if is_taken { grown } else { total };
        is_taken
    });
    candidates.into_iter().map(|candidate| (candidate.call, candidate.callee)).collect()
}

/// The blocks that lead only to the end of the program, or that the source calls unlikely.
fn cold_blocks(function: &Function, flow: &ControlFlow) -> SecondaryMap<Block, bool> {
    let mut is_cold = SecondaryMap::new();
    for &block in flow.order.iter().rev() {
        is_cold[block] = match function[function.terminator(block)].op {
            Op::Return | Op::TailCall(_) => false,
            _ => function.successors(block).all(|next| is_cold[next]),
        };
    }
    // What every run goes through is not cold, even if it ends in `exit`.
    if is_cold[function.entry()] {
        is_cold.clear();
    }
    for &block in &flow.order[1..] {
        is_cold[block] |= flow.predecessors(block).iter().all(|from| {
            let source = &function[from.block];
            is_cold[from.block] || source.is_hinted && source.edges[from.edge as usize].probability < COLD_PROBABILITY
        });
    }
    is_cold
}

struct Judge<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    summaries: &'a Summaries,
    is_cold: SecondaryMap<Block, bool>,
    frequencies: SecondaryMap<Block, f32>,
    frame_bytes: u64,
}

impl Judge<'_> {
    fn candidate(&self, call: Insn, callee: Symbol) -> Option<Candidate> {
        let (function, context) = (self.function, self.context);
        let (data, caller) = (&context.module[callee], &context.module[function.symbol].attributes);
        let attributes = &data.attributes;
        if attributes.inlining == Inlining::Never || obstacle(function, context, call, callee).is_some() {
            return None;
        }
        let free = |growth: i32| Some(Candidate { call, callee, growth, price: None });
        if attributes.inlining == Inlining::Always {
            return free(0);
        }
        // Another library may replace a function, but one declared `inline` only with the same.
        let is_promised =
            attributes.inlining == Inlining::Hinted && data.binding != rcc_rtl::Binding::Weak && !attributes.opaque;
        let is_reliable = is_transparent(context, callee) || is_promised || attributes.inline_only;
        let is_marked = attributes.error.or(attributes.warning).is_some();
        let summary =
            self.summaries.of(callee).filter(|summary| is_reliable && !is_marked && !summary.needs_own_frame)?;
        if caller.flatten {
            return free(summary.size as i32);
        }
        let grows_frame = summary.frame_bytes > LARGE_FRAME.max(self.frame_bytes.saturating_mul(10));
        if !context.options.inline || caller.naked || summary.is_recursive || summary.is_too_deep || grows_frame {
            return None;
        }
        let is_cold = self.is_cold[function[call].block] || attributes.cold || attributes.noreturn || caller.cold;
        if data.usage.is_private
            && data.usage.calls == 1
            && (context.options.for_size || !attributes.cold && !attributes.noreturn)
        {
            return free(summary.size as i32);
        }
        let call_size = size::of_insn(function, context.machine, call) as i32 + function[call].results().len() as i32;
        let limit = self.limit(call, attributes.inlining, is_cold);
        // If every call is inlined the function itself goes, and each call may claim its share of that.
        let share = if data.usage.is_private { (summary.size + 2) / data.usage.calls.max(1) } else { 0 };
        let allowance = limit.max(share.min(LARGEST_SHARE) as i32);
        let body = data.function.as_deref()?;
        let growth =
            folded_size(context, function, call, body, summary, (allowance + call_size) as u32)? as i32 - call_size;
        Some(Candidate { call, callee, growth, price: Some(100 * growth / allowance.max(1)) })
    }

    fn limit(&self, call: Insn, inlining: Inlining, is_cold: bool) -> i32 {
        let options = self.context.options;
        let frequency = self.frequencies[self.function[call].block];
        let callers = self.context.module[self.function.symbol].usage.calls;
        let limit = match inlining {
            _ if is_cold || options.for_size => return 0,
            _ if options.level == Level::O1 => return if inlining == Inlining::Hinted { LIMIT } else { LIMIT_IF_RARE },
            _ if frequency >= FREQUENT => LIMIT_IF_FREQUENT,
            Inlining::Hinted => LIMIT_IF_HINTED,
            _ if frequency >= USUAL && callers >= POPULAR => LIMIT_IF_POPULAR,
            _ if frequency < RARE => LIMIT_IF_RARE,
            _ => LIMIT,
        };
        if options.level == Level::O3 { 2 * limit } else { limit }
    }
}

/// The size of what would be left of `body` in place of `call`, unless that is above `most`.
fn folded_size(
    context: &Context,
    caller: &Function,
    call: Insn,
    body: &Function,
    summary: &Summary,
    most: u32,
) -> Option<u32> {
    let mut given = FxHashMap::default();
    for (&parameter, &argument) in body[body.entry()].parameters.iter().zip(&caller[call].arguments()[1..]) {
        given.extend(caller.bits(argument).map(|bits| (parameter, bits)));
    }
    if given.is_empty() && summary.size > 4 * most {
        return None;
    }
    let mut is_reached = FxHashSet::from_iter([body.entry()]);
    let mut total = 0;
    for &block in &summary.order {
        if !is_reached.contains(&block) {
            continue;
        }
        let mut only_edge = None;
        total += size::of_insns(body, context.machine, block, |data| {
            let folded = fold(body, data, &given);
            match (data.op, folded) {
                (Op::Branch(_), Some(holds)) => only_edge = Some(usize::from(holds == 0)),
                (Op::Switch(switch), Some(bits)) => {
                    only_edge = Some(body[switch].edge_for(body.mode(data.argument(0)).wrap(bits as i64)));
                }
                (Op::Pure(_) | Op::IsConstant, Some(known)) => _ = given.insert(data.result(), known),
                _ => {}
            }
            folded.is_none() && data.op != Op::Return
        });
        if total > most {
            return None;
        }
        let edges = body[block].edges.iter().enumerate();
        is_reached.extend(
            edges.filter(|&(index, _)| only_edge.is_none_or(|only| only == index)).map(|(_, edge)| edge.target),
        );
    }
    Some(total)
}

/// The constant that an insn computes or tests, given the constants so far.
fn fold(body: &Function, data: &InsnData, given: &FxHashMap<Value, u128>) -> Option<u128> {
    let number = |value: &Value| body.bits(*value).or_else(|| given.get(value).copied());
    let first = data.arguments().first()?;
    match data.op {
        Op::IsConstant => Some(number(first).is_some().into()),
        Op::Switch(_) => number(first),
        Op::Pure(code) | Op::Branch(code) => {
            let operands: SmallVec<[u128; 3]> = data.arguments().iter().map(number).collect::<Option<_>>()?;
            let mode = data.results().first().map_or(Mode::SI, |&result| body.mode(result));
            evaluate(code, mode, body.mode(*first), &operands).map(|outcome| outcome.bits)
        }
        _ => None,
    }
}
