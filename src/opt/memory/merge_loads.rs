//! Makes one load of several that read neighbouring bytes.
//!
//! Bytes that are put together into a number are loaded as that number, where the target allows its alignment. Loads of one
//! aligned word that are only taken apart again, as those of bit-fields are, share a load of the word.
//!
//! It assumes that the loads are plain, that the alignment which they state is true, and that all of an aligned word can be
//! read if a part of it can.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Access, Builder, Context, Effects, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{Base, split_address};
use crate::gvn;

/// How many loads are compared with one another.
const WINDOW: usize = 32;
const MOST_TERMS: usize = 16;
/// Fewer loads of one word save no more than the shifts and masks that sharing adds.
const FEWEST_SHARERS: usize = 3;

#[derive(Clone, Copy)]
struct Load {
    insn: Insn,
    base: Base,
    offset: i64,
    size: i64,
}

struct Merger<'a> {
    context: &'a Context<'a>,
    uses: SecondaryMap<Value, u32>,
    /// Some user does more than shift or mask the value.
    is_needed_whole: SecondaryMap<Value, bool>,
    /// The narrow loads since the last write, in order.
    loads: Vec<Load>,
    added: FxHashMap<Insn, Vec<Insn>>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let is_narrow = |data: &&rcc_rtl::InsnData| data.op == Op::Load && data.access.mode < function.word_mode();
    if function.insns.values().filter(is_narrow).nth(1).is_none() {
        return;
    }
    let mut is_needed_whole = SecondaryMap::with_capacity(function.value_count());
    for &block in &function.layout {
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            let takes_part = matches!(data.op, Op::Pure(Code::And | Code::Lshiftrt | Code::Ashift))
                && function.integer(data.argument(1)).is_some();
            data.arguments().iter().for_each(|&argument| is_needed_whole[argument] |= !takes_part);
        }
        function[block].edges.iter().flat_map(|edge| &edge.arguments).for_each(|&it| is_needed_whole[it] = true);
    }
    let uses = use_counts(function);
    let mut merger = Merger { context, uses, is_needed_whole, loads: Vec::new(), added: FxHashMap::default() };
    for block in function.layout.clone() {
        let mut sums = Vec::new();
        for position in 0..function[block].insns.len() {
            let insn = function[block].insns[position];
            if function.effects(insn).intersects(Effects::WRITES | Effects::VOLATILE) || merger.loads.len() == WINDOW {
                // A later sum has the earlier ones among its terms.
                sums.drain(..).rev().for_each(|sum| merger.join(function, sum));
                merger.share(function);
            } else if function[insn].op == Op::Load {
                merger.note(function, insn);
            } else if merger.loads.len() > 1 && matches!(function[insn].op, Op::Pure(Code::Ior | Code::Plus)) {
                sums.push(insn);
            }
        }
    }
    if !merger.added.is_empty() {
        function.insert_before(merger.added);
        function.tidy();
        gvn::run(function, context);
    }
}

/// The operands of a tree of one operation, whose inner results have no other use.
fn terms(function: &Function, uses: &SecondaryMap<Value, u32>, root: Insn) -> SmallVec<[Value; 8]> {
    let (mut found, mut pending) = (SmallVec::new(), SmallVec::<[Value; 8]>::from_slice(function[root].arguments()));
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            Some(data)
                if data.op == function[root].op && uses[value] == 1 && found.len() + pending.len() < MOST_TERMS =>
            {
                pending.extend_from_slice(data.arguments());
            }
            _ => found.push(value),
        }
    }
    found
}

impl Merger<'_> {
    fn note(&mut self, function: &Function, insn: Insn) {
        let data = &function[insn];
        let (base, offset) = split_address(function, data.argument(0));
        if data.access.mode.is_integer() && data.access.mode <= Mode::SI && i32::try_from(offset).is_ok() {
            self.loads.push(Load { insn, base, offset, size: data.access.mode.bytes().into() });
        }
    }

    /// A term that is a load with zeros above it, and how far that is shifted up.
    fn placed(&self, function: &Function, mut term: Value) -> Option<(Load, i64)> {
        let mut shift = 0;
        let mut room = function.mode(term).bits();
        while let (ValueKind::Result(insn), 1) = (function.kind(term), self.uses[term]) {
            let data = &function[insn];
            match data.op {
                Op::Pure(Code::Ashift) if shift == 0 => {
                    shift = function.integer(data.argument(1)).filter(|count| (0..64).contains(count))?;
                    room = function.mode(term).bits();
                }
                Op::Pure(Code::ZeroExtend) => {}
                Op::Load if !data.access.signed || data.access.mode == function.mode(term) => {
                    let load = *self.loads.iter().find(|load| load.insn == insn)?;
                    return (shift + 8 * load.size <= room.into()).then_some((load, shift));
                }
                _ => return None,
            }
            term = data.argument(0);
        }
        None
    }

    /// Loads `mode` from `offset`, ahead of the first of `parts`.
    fn load(&mut self, function: &mut Function, parts: &[Load], offset: i64, access: Access) -> Value {
        let first =
            *self.loads.iter().find(|load| parts.iter().any(|part| part.insn == load.insn)).expect("they are noted");
        let mut value = None;
        let insns = Builder::aside(function, first.insn, |builder| {
            let address = builder.offset(builder[first.insn].argument(0), offset - first.offset);
            value = Some(builder.load(access.mode.max(Mode::SI), address, access));
        });
        self.added.entry(first.insn).or_default().extend(insns);
        self.loads.retain(|load| parts.iter().all(|part| part.insn != load.insn));
        value.expect("it was built")
    }

    fn join(&mut self, function: &mut Function, sum: Insn) {
        let Op::Pure(code) = function[sum].op else { return };
        let (result, word) = (function[sum].result(), function.word_mode());
        let mode = function.mode(result);
        let mut rest = terms(function, &self.uses, sum);
        let placed = |&term: &Value| self.placed(function, term).map(|(load, shift)| (load, shift, term));
        let mut parts: SmallVec<[_; 8]> = rest.iter().filter_map(placed).collect();
        parts.arrange_by_key(|part| part.1);
        let mut wholes: SmallVec<[(Value, i64, bool); 2]> = SmallVec::new();
        let mut left = &parts[..];
        while let [(lowest, shift, _), ..] = *left {
            let can_reverse =
                lowest.size == 1 && self.context.machine.cost(Code::Bswap, word, word).is_some_and(|it| it.bytes <= 8);
            let run = |count: usize, direction: i64| {
                let follows = |(&(load, own, _), number): (&(Load, i64, Value), i64)| {
                    (load.base, load.size) == (lowest.base, lowest.size)
                        && (load.offset, own)
                            == (lowest.offset + direction * number * load.size, shift + 8 * number * load.size)
                };
                let start = if direction > 0 { lowest } else { left.get(count - 1)?.0 };
                let whole =
                    Mode::integer_of_bytes(count as u64 * lowest.size as u64).filter(|&it| it <= word.min(mode))?;
                let access =
                    Access { alignment_log2: function[start.insn].access.alignment_log2, ..Access::new(whole) };
                let is_allowed = !self.context.target.strict_alignment || access.alignment() >= whole.bytes().into();
                (is_allowed && left.get(..count)?.iter().zip(0..).all(follows)).then_some((
                    count,
                    start.offset,
                    access,
                    direction < 0,
                ))
            };
            let found = [8, 4, 2]
                .into_iter()
                .find_map(|count| run(count, 1).or_else(|| if can_reverse { run(count, -1) } else { None }));
            let is_merged = found.is_some() && self.context.spend_fuel();
            let (Some((count, offset, access, is_reversed)), true) = (found, is_merged) else {
                left = &left[1..];
                continue;
            };
            let loads: SmallVec<[Load; 8]> = left[..count].iter().map(|part| part.0).collect();
            rest.retain(|term| left[..count].iter().all(|part| part.2 != *term));
            wholes.push((self.load(function, &loads, offset, access), shift, is_reversed));
            left = &left[count..];
        }
        if wholes.is_empty() {
            return;
        }
        let insns = Builder::aside(function, sum, |builder| {
            for (mut whole, shift, is_reversed) in wholes {
                if is_reversed {
                    let own = builder.mode(whole);
                    let unused = own.bits() - builder.definition(whole).map_or(0, |load| load.access.mode.bits());
                    let swapped = builder.unary(Code::Bswap, own, whole);
                    whole = builder.binary_constant(Code::Lshiftrt, swapped, unused.into());
                }
                let wide = builder.resize(whole, mode, false);
                rest.push(builder.binary_constant(Code::Ashift, wide, shift));
            }
            let all = rest.iter().copied().reduce(|all, term| builder.binary(code, all, term));
            builder.replace(result, all.expect("there is a term"));
        });
        function.remove(sum);
        self.added.entry(sum).or_default().extend(insns);
    }

    /// Also forgets the loads.
    fn share(&mut self, function: &mut Function) {
        let size = i64::from(Mode::SI.bytes());
        self.loads.retain(|load| !self.is_needed_whole[function[load.insn].result()] || load.size == size);
        while self.loads.len() >= FEWEST_SHARERS {
            let is_aligned = |load: &Load| function[load.insn].access.alignment() >= size as u64;
            let Some(start) = self.loads.iter().copied().find(is_aligned) else { break };
            let is_within =
                |load: &Load| load.base == start.base && (0..=size - load.size).contains(&(load.offset - start.offset));
            let parts: SmallVec<[Load; 8]> = self.loads.iter().copied().filter(is_within).collect();
            if parts.len() < FEWEST_SHARERS || !self.context.spend_fuel() {
                self.loads.retain(|load| !is_within(load));
                continue;
            }
            let whole = self.load(function, &parts, start.offset, Access::new(Mode::SI));
            for Load { insn, offset, .. } in parts {
                let (result, access) = (function[insn].result(), function[insn].access);
                let insns = Builder::aside(function, insn, |builder| {
                    let raw = super::bytes::extract(builder, whole, (offset - start.offset) as u64, access.mode);
                    let value = super::bytes::extend(builder, raw, access, builder.mode(result));
                    builder.replace(result, value);
                });
                function.remove(insn);
                self.added.entry(insn).or_default().extend(insns);
            }
        }
        self.loads.clear();
    }
}
