//! Keeps a scalar in a register while a loop runs, where the loop stores to it and nothing else there may change it.
//!
//! It is loaded in the preheader, and the loads in the loop go. The stores move to the exits if nothing else in the loop
//! may read it, and if that puts no store on a path that had none, which another thread could notice.
//!
//! It assumes that accesses which the alias analysis parts are independent, and that no other thread touches a plain
//! object meanwhile. Stores that may overlap keep their order, whatever their types.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rcc_base::Arrange;
use rcc_machine::Mode;
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Access, Block, Builder, Context, Effects, Function, Insn, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::memory::{Accesses, Certainty};
use super::nest::{Nest, Shape, at_end};
use super::pressure::Pressure;
use crate::analysis::{Aliases, Base, Reference};
use crate::cfg;
use crate::ssa::{SsaUpdater, Variable};

/// The accesses of a loop to one address.
#[derive(Clone)]
struct Scalar {
    reference: Reference,
    access: Access,
    mode: Mode,
    insns: SmallVec<[Insn; 4]>,
    /// All are plain, and have the same modes.
    is_uniform: bool,
    is_surely_accessed: bool,
    moves_stores: bool,
}

impl Scalar {
    fn address(&self, builder: &mut Builder) -> Value {
        let (offset, word) = (self.reference.offset, builder.word_mode());
        match self.reference.base {
            Base::Slot(slot) => builder.frame_address(slot, offset),
            Base::Symbol(symbol) => builder.symbol_address(symbol, offset),
            Base::Value(base) => builder.offset(base, offset),
            Base::Absolute => builder.constant(word, offset),
        }
    }

    fn blocks_of<'s>(&'s self, function: &'s Function, op: Op) -> impl Iterator<Item = Block> + 's {
        self.insns.iter().map(|&insn| &function[insn]).filter(move |data| data.op == op).map(|data| data.block)
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let mut analyses = None;
    let mut updater = SsaUpdater::default();
    let mut exit_stores: Vec<(Predecessor, Variable, Scalar)> = Vec::new();
    let mut is_changed = false;
    // Outer loops go first, since they could not see the stores that are still to be put on an inner loop's exits.
    for shape in nest.shapes(function).iter().rev() {
        if !shape.insns(function).any(|insn| stores_to_fixed_address(function, shape, insn)) {
            continue;
        }
        let (aliases, frequencies) =
            analyses.get_or_insert_with(|| (Aliases::new(function, context, &nest.flow), nest.frequencies(function)));
        let scalars = choose(function, context, aliases, frequencies, shape);
        let variables = promote(function, &mut updater, shape, &scalars);
        is_changed |= !scalars.is_empty();
        for (scalar, variable) in scalars.iter().zip(variables).filter(|(scalar, _)| scalar.moves_stores) {
            exit_stores.extend(shape.exits.iter().map(|&exit| (exit, variable, scalar.clone())));
        }
    }
    let mut exit_blocks = cfg::EdgeBlocks::default();
    for (exit, variable, scalar) in exit_stores {
        let block = exit_blocks.on(function, exit);
        let value = updater.value_on_entry(function, variable, block);
        at_end(function, block, |builder| {
            let address = scalar.address(builder);
            builder.store(address, value, scalar.access);
        });
    }
    if is_changed {
        updater.finish(function);
        cfg::clean(function);
    }
}

fn has_fixed_address(function: &Function, shape: &Shape, insn: Insn) -> bool {
    let (base, _) = crate::analysis::split_address(function, function[insn].argument(0));
    !matches!(base, Base::Value(value) if shape.defines(function, value))
}

fn stores_to_fixed_address(function: &Function, shape: &Shape, insn: Insn) -> bool {
    function[insn].op == Op::Store && has_fixed_address(function, shape, insn)
}

fn find_scalars(function: &Function, aliases: &Aliases, shape: &Shape) -> impl Iterator<Item = Scalar> + use<> {
    let mut scalars = IndexMap::<(Base, i64), Scalar, FxBuildHasher>::default();
    let mut certainty = Certainty::default();
    for insn in shape.insns(function) {
        let data = &function[insn];
        if matches!(data.op, Op::Load | Op::Store)
            && has_fixed_address(function, shape, insn)
            && let Some(reference) = aliases.read(function, insn).or_else(|| aliases.written(function, insn))
        {
            let (access, mode) = (data.access, function.mode(data.operands[usize::from(data.op == Op::Store)]));
            let scalar = scalars.entry((reference.base, reference.offset)).or_insert_with(|| Scalar {
                reference,
                access,
                mode,
                insns: SmallVec::new(),
                is_uniform: true,
                is_surely_accessed: false,
                moves_stores: false,
            });
            if scalar.reference != reference {
                scalar.reference = scalar.reference.untyped();
                (scalar.access.type_tag, scalar.access.member_tag) = (0, 0);
            }
            scalar.access.alignment_log2 = scalar.access.alignment_log2.min(access.alignment_log2);
            scalar.is_uniform &= access.is_plain() && (access.mode, mode) == (scalar.access.mode, scalar.mode);
            scalar.is_surely_accessed |= certainty.reaches(shape, data.block);
            scalar.insns.push(insn);
        }
        certainty.pass(function, shape, insn);
    }
    scalars.into_values()
}

fn choose(
    function: &Function,
    context: &Context,
    aliases: &Aliases,
    frequencies: &SecondaryMap<Block, f32>,
    shape: &Shape,
) -> Vec<Scalar> {
    let [reads, writes] = [Effects::READS, Effects::WRITES].map(|kind| Accesses::new(function, aliases, shape, kind));
    let can_split_exits = shape
        .exits
        .iter()
        .all(|exit| matches!(function[function.terminator(exit.block)].op, Op::Branch(_) | Op::Switch(_)));
    let weight = |block: Block| if context.options.for_size { 1.0 } else { frequencies[block] };
    let mut candidates = Vec::new();
    for mut scalar in find_scalars(function, aliases, shape) {
        let is_always_there = aliases.is_dereferenceable(function, &scalar.reference);
        let is_stored = scalar.blocks_of(function, Op::Store).next().is_some();
        if !(is_stored && scalar.is_uniform && (is_always_there || scalar.is_surely_accessed))
            || writes.may_touch(&scalar.reference, &scalar.insns)
        {
            continue;
        }
        let follows_store = |exit: &Predecessor| {
            scalar.blocks_of(function, Op::Store).any(|block| shape.nest.dominators.dominates(block, exit.block))
        };
        let invents_no_store =
            is_always_there && scalar.reference.is_hidden_from_calls() || shape.exits.iter().all(follows_store);
        let suits_exits =
            can_split_exits && !shape.exits.is_empty() && (shape.exits.len() == 1 || !context.options.for_size);
        scalar.moves_stores = suits_exits
            && invents_no_store
            && !reads.may_touch(&scalar.reference, &scalar.insns)
            && writes
                .overlapping(&scalar.reference, &scalar.insns)
                .all(|other| is_overwritten(function, shape, &scalar, other));
        let saved = |op: Op| {
            (scalar.blocks_of(function, op).map(weight).sum::<f32>() - weight(shape.preheader))
                .max(-weight(shape.preheader))
        };
        let gain = saved(Op::Load) + if scalar.moves_stores { saved(Op::Store) } else { 0.0 };
        if gain >= 0.0 {
            candidates.push((gain, scalar));
        }
    }
    if candidates.is_empty() {
        return Vec::new();
    }
    candidates.arrange_by(|first, second| second.0.total_cmp(&first.0));
    let mut pressure = Pressure::new(function, context, shape, frequencies);
    candidates.retain(|(_, scalar)| {
        let is_chosen = pressure.has_room(scalar.mode) && context.spend_fuel();
        pressure.take(scalar.mode);
        is_chosen
    });
    candidates.into_iter().map(|(_, scalar)| scalar).collect()
}

/// Whether a store of the scalar follows `write` on every way out of the loop. A write of another type may reuse the
/// scalar's bytes, and if it is the last one then the scalar's store must not pass it.
fn is_overwritten(function: &Function, shape: &Shape, scalar: &Scalar, write: Insn) -> bool {
    let place = |insn: Insn| {
        let block = function[insn].block;
        (shape.nest.flow.position(block), function[block].insns.iter().position(|&other| other == insn))
    };
    let is_last_word = |&store: &Insn| {
        function[store].op == Op::Store
            && place(write) < place(store)
            && shape.exits.iter().all(|exit| shape.nest.dominators.dominates(function[store].block, exit.block))
    };
    scalar.insns.iter().any(is_last_word) && !shape.has_inner_cycle(function)
}

/// Returns the variable of each scalar. Its bits beyond those of the access are unspecified.
fn promote(function: &mut Function, updater: &mut SsaUpdater, shape: &Shape, scalars: &[Scalar]) -> Vec<Variable> {
    let mut owners = FxHashMap::default();
    let mut variables = Vec::new();
    for (index, scalar) in scalars.iter().enumerate() {
        let initial = at_end(function, shape.preheader, |builder| {
            let address = scalar.address(builder);
            builder.load(scalar.mode, address, scalar.access)
        });
        if let (Base::Slot(slot), true) = (scalar.reference.base, scalar.moves_stores) {
            function.distrust_slot(slot);
        }
        variables.push(updater.variable(scalar.mode));
        updater.define(variables[index], shape.preheader, initial);
        owners.extend(scalar.insns.iter().map(|&insn| (insn, index)));
    }
    let mut builder = Builder::new(function, shape.header);
    if !scalars.is_empty() {
        for &block in shape.blocks.iter() {
            let mut held: SmallVec<[Option<Value>; 8]> = SmallVec::from_elem(None, scalars.len());
            for insn in builder.rebuild(block) {
                let Some(&index) = owners.get(&insn) else {
                    builder.keep(insn);
                    continue;
                };
                if builder[insn].op == Op::Store {
                    held[index] = Some(builder[insn].argument(1));
                    updater.define(variables[index], block, builder[insn].argument(1));
                    if !scalars[index].moves_stores {
                        builder.keep(insn);
                    }
                    continue;
                }
                let mut value =
                    *held[index].get_or_insert_with(|| updater.value_on_entry(&mut builder, variables[index], block));
                let (access, result) = (builder[insn].access, builder[insn].result());
                if access.mode != scalars[index].mode {
                    builder.locate_at(insn);
                    value = builder.extend_low_bits(value, access.mode.bits(), access.signed);
                }
                builder.replace(result, value);
            }
        }
    }
    variables
}
