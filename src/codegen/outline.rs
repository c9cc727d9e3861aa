//! The outliner of `-Os` and `-Oz`: a run of instructions that the unit repeats becomes one routine, which each place calls.
//!
//! A run that ends in a call is called as usual, and its routine ends by jumping to the callee. Any other is called
//! through t0, where that is free. The insns stay in their blocks, so that debugging information still follows them; a
//! function's notes say which are not to be written.
//!
//! Every window of up to `LONGEST_RUN` insns is hashed. Repeats are then taken in order of the bytes that they save, which
//! is counted again whenever one comes to the top, since those before it may have taken some of its places.
//!
//! A script may put a function where the others are out of reach, as in RAM while flash is written. So only functions that
//! no script can separate share a routine, which goes in their section.
//!
//! It assumes that the link register which it takes is not reserved.

use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rcc_asm::Encoder;
use rcc_base::Name;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::analysis::Loops;
use rcc_rtl::{Binding, Block, Function, Inlining, Insn, Op, Symbol, SymbolData, SymbolKind, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Context;
use crate::allocate::is_compressed;
use crate::liveness::{self, Liveness};
use crate::notes::Outlined;
use crate::notes::{OUTLINE_LINK as LINK, is_vast};

const LONGEST_RUN: usize = 24;
/// In insns. An innermost loop that is no larger, and makes no call, is where `-Os` takes the time to go.
const SMALL_LOOP: usize = 48;
/// In bytes, once the linker has shortened it.
const CALL_SIZE: i64 = 4;
/// Whether or not it is compressed, a return is given this much: outlining should not be a near thing.
const RETURN_SIZE: i64 = 4;

/// An insn that may be outlined.
#[derive(Clone, Copy)]
struct Site {
    function: Symbol,
    insn: Insn,
    size: i64,
    is_call: bool,
    /// Whether the registers that a call through `LINK` changes are dead before it.
    may_link: bool,
}

/// An insn, with any function that alone may share it.
type Spelling = (Option<Symbol>, Op, SmallVec<[ValueKind; 3]>);

/// The unit as a string, in which equal insns have equal letters. `None` parts the stretches.
#[derive(Default)]
struct Text {
    letters: Vec<Option<u32>>,
    sites: Vec<Option<Site>>,
    alphabet: FxHashMap<Spelling, u32>,
}

pub fn run(context: &mut Context) {
    let free = context.machine.allocatable_registers() - context.set_aside();
    if !context.options.outlines || !free.contains(LINK) || !free.contains(Register::CALL_TEMPORARY) {
        return;
    }
    let (encoder, mut text) = (Encoder::new(context.machine.clone()), Text::default());
    for data in context.module.symbols.values() {
        let is_plain = data.section.is_none()
            && data.attributes.request.is_empty()
            && data.attributes.interrupt.is_none()
            && !data.attributes.naked;
        if let Some(function) = data.function.as_deref().filter(|function| is_plain && !is_vast(function)) {
            text.add(function, &encoder, context);
        }
    }
    let repeats = text.repeats();
    let mut is_taken = vec![false; text.sites.len()];
    let mut queue: BinaryHeap<(i64, usize)> =
        repeats.iter().enumerate().map(|(index, repeat)| (text.choose(repeat, &is_taken).0, index)).collect();
    while let Some((hoped, index)) = queue.pop().filter(|&(hoped, _)| hoped > 0) {
        let ((saving, starts), length) = (text.choose(&repeats[index], &is_taken), repeats[index].0);
        if saving < hoped {
            queue.push((saving, index));
        } else if context.spend_fuel() {
            starts.iter().for_each(|&start| is_taken[start..start + length].fill(true));
            text.outline(&starts, length, context);
        }
    }
}

/// The function itself, if a script could tell its section from the others'.
fn owner(data: &SymbolData, function: Symbol, context: &Context) -> Option<Symbol> {
    let may_be_placed = !context.options.is_linked || data.attributes.inlining == Inlining::Never;
    (data.is_retained || context.options.function_sections && may_be_placed).then_some(function)
}

fn small_loops(function: &Function, flow: &ControlFlow) -> SecondaryMap<Block, bool> {
    let (loops, mut is_in_one) = (Loops::of(flow), SecondaryMap::new());
    for (id, data) in &loops.loops {
        let mut insns = data.blocks.iter().flat_map(|&block| &function[block].insns).enumerate();
        let is_small = insns.all(|(count, &insn)| count < SMALL_LOOP && !matches!(function[insn].op, Op::Call(_)));
        if is_small && data.blocks.iter().all(|&block| loops.loop_of(block) == Some(id)) {
            data.blocks.iter().for_each(|&block| is_in_one[block] = true);
        }
    }
    is_in_one
}

/// A length, and each place where the same run of that length starts.
type Repeat = (usize, Vec<usize>);

impl Text {
    fn add(&mut self, function: &Function, encoder: &Encoder, context: &Context) {
        let flow = ControlFlow::of(function);
        let (liveness, owner) =
            (Liveness::new(function, &flow), owner(&context.module[function.symbol], function.symbol, context));
        let is_spared = if context.options.outlines_loops { SecondaryMap::new() } else { small_loops(function, &flow) };
        let linkage: RegisterSet = [LINK, Register::CALL_TEMPORARY].into_iter().collect();
        for &block in function.layout.iter().filter(|&&block| !is_spared[block]) {
            let mut live = liveness.live_out(function, block);
            let site = |&insn: &Insn| {
                live = liveness::live_before(function, insn, live);
                let size = movable_size(function, insn, encoder, context)?;
                let is_call = matches!(function[insn].op, Op::Call(_));
                Some(Site { function: function.symbol, insn, size, is_call, may_link: (live & linkage).is_empty() })
            };
            let sites: Vec<_> = function[block].insns.iter().rev().map(site).collect();
            for site in sites.into_iter().rev() {
                let letter = site.map(|site| self.letter(function, site.insn, owner));
                self.letters.push(letter);
                self.sites.push(site);
            }
        }
    }

    fn letter(&mut self, function: &Function, insn: Insn, owner: Option<Symbol>) -> u32 {
        let (op, operands) = match function[insn].op {
            Op::Call(_) => (Op::Call(Default::default()), &function[insn].arguments()[..1]),
            op => (op, &function[insn].operands[..]),
        };
        let next = self.alphabet.len() as u32;
        *self
            .alphabet
            .entry((owner, op, operands.iter().map(|&operand| function.kind(operand)).collect()))
            .or_insert(next)
    }

    fn run_at(&self, start: usize, length: usize) -> impl Iterator<Item = Site> {
        self.sites[start..start + length].iter().flatten().copied()
    }

    /// Only a run that repeats can be the start of a longer one that does.
    fn repeats(&self) -> Vec<Repeat> {
        let mut repeats = Vec::new();
        let mut starts: Vec<usize> = (0..self.sites.len()).filter(|&start| self.sites[start].is_some()).collect();
        for length in 2..=LONGEST_RUN {
            let mut groups: IndexMap<&[Option<u32>], Vec<usize>, FxBuildHasher> = IndexMap::default();
            for start in starts.drain(..) {
                // Each block ends with an insn that cannot move, so this stays within the text.
                if matches!(self.sites[start + length - 2..start + length], [Some(last), Some(_)] if !last.is_call) {
                    groups.entry(&self.letters[start..start + length]).or_default().push(start);
                }
            }
            for group in groups.into_values().filter(|group| group.len() > 1) {
                starts.extend(&group);
                repeats.push((length, group));
            }
        }
        repeats
    }

    /// The bytes that a repeat would still save, and at which of its places.
    fn choose(&self, (length, starts): &Repeat, is_taken: &[bool]) -> (i64, Vec<usize>) {
        let ends_in_call = self.run_at(starts[0], *length).any(|site| site.is_call);
        let mut chosen: Vec<usize> = Vec::new();
        for &start in starts {
            let is_free = chosen.last().is_none_or(|last| last + length <= start)
                && !is_taken[start..start + length].contains(&true);
            if is_free && self.sites[start].is_some_and(|site| site.may_link) {
                chosen.push(start);
            }
        }
        let size: i64 = self.run_at(starts[0], *length).map(|site| site.size).sum();
        let routine = size + if ends_in_call { 0 } else { RETURN_SIZE };
        (chosen.len() as i64 * (size - CALL_SIZE) - routine, chosen)
    }

    fn outline(&self, starts: &[usize], length: usize, context: &mut Context) {
        let first = self.sites[starts[0]].expect("a run has insns").function;
        let section = owner(&context.module[first], first, context)
            .map(|_| crate::sections::of_function(&context.module[first], context).name);
        let module = &mut *context.common.module;
        let routine = module.declare(Name::new(&format!("outlined.{}", module.symbols.len())), SymbolKind::Function);
        (module[routine].binding, module[routine].section) = (Binding::Local, section);
        module[routine].is_retained = module[first].is_retained;
        for &start in starts {
            let run: Vec<Site> = self.run_at(start, length).collect();
            let function = module[run[0].function].function.as_deref_mut().expect("it was read");
            let callee = function.symbol_address(routine, 0);
            let notes = &mut context.unit.notes[run[0].function];
            notes.outlined.insert(run[0].insn, Outlined::First { callee, ends_in_call: run[length - 1].is_call });
            notes.outlined.extend(run[1..].iter().map(|site| (site.insn, Outlined::Later)));
            if start == starts[0] {
                notes.routines.push((routine, run.iter().map(|site| site.insn).collect()));
            }
        }
    }
}

/// The size of an insn, if it would do the same in a routine. One that changes the frame stays, for the unwinder's sake.
fn movable_size(function: &Function, insn: Insn, encoder: &Encoder, context: &Context) -> Option<i64> {
    let data = &function[insn];
    match data.op {
        Op::Call(call) => {
            let ValueKind::Symbol(callee, _) = function.kind(data.argument(0)) else { return None };
            let attributes = &context.module[callee].attributes;
            let is_plain = !function[call].returns_twice
                && !function[call].signature.catches()
                && attributes.error.or(attributes.warning).is_none();

            is_plain.then_some(CALL_SIZE)
        }
        Op::Machine(code, _) => {
            let changed = liveness::changes(function, insn, context);
            let touched = changed | liveness::reads(function, insn);
            let is_bound = insn == function.terminator(data.block)
                || context.unit.notes[function.symbol].unwind.contains_key(&insn)
                || changed.contains(Register::STACK_POINTER)
                || touched.contains(LINK) || crate::low_parts::is_paired(function, insn, context)
                || touched.contains(Register::RETURN_ADDRESS)
                // Such a constant is known only by its number in the function.
                || data.operands.iter().any(|&operand| matches!(function.kind(operand), ValueKind::Bits(_)));
            let size = if is_compressed(function, insn, encoder) { 2 } else { context.machine[code].length.into() };
            (!is_bound).then_some(size)
        }
        _ => None,
    }
}
