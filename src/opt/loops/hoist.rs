//! Loop-invariant code motion. It runs on generic RTL, where it also moves loads and pure calls, and again after
//! selection, when constants and addresses have become insns.
//!
//! It first finds every insn that could move, and merges those that are equal. The roots are the ones whose results
//! the rest of the loop uses: each will take a register throughout. Roots move, with what they depend on, in order of
//! the work that they save, for as long as there are registers. Inner loops go first, so an insn may move several times.
//!
//! It assumes that a loop may be left, or never end, before an insn is reached. So an insn that is not sure to run
//! moves only if it may be speculated, or loads from within a known object, and it loses its promise.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::{Code, Mode, Register};
use rcc_rtl::{Block, Context, Effects, Function, Insn, Op, Operands, Purity, Stage, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::{Accesses, Certainty};
use super::nest::{Nest, Shape, at_end};
use super::pressure::Pressure;
use crate::analysis::{Aliases, may_speculate, size, speculate};
use crate::simplify::is_small;
use crate::thread_addresses::may_switch_threads;
use crate::{cfg, gvn};

/// Work that costs this much is better fetched from the frame than done again.
const DEARER_THAN_A_RELOAD: f32 = 2.5;
/// What saving and restoring one more register costs.
const SAVE_AND_RESTORE: f32 = 2.0;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let frequencies = nest.frequencies(function);
    let aliases = (function.stage == Stage::Generic).then(|| Aliases::new(function, context, &nest.flow));
    let (mut has_merged, mut has_moved_bound, mut has_loaded_bound) = (false, false, false);
    for shape in nest.shapes(function) {
        let mut hoister = Hoister {
            context,
            shape: &shape,
            frequencies: &frequencies,
            aliases: aliases.as_ref(),
            writes: None,
            invariants: Vec::new(),
            numbers: FxHashMap::default(),
            equals: FxHashMap::default(),
        };
        hoister.find(function);
        if hoister.invariants.iter().any(|invariant| invariant.is_root) {
            hoister.choose(function);
            for bound in hoister.moving_bounds(function) {
                has_moved_bound = true;
                has_loaded_bound |= hoister.invariants[bound].loads;
            }
            hoister.move_chosen(function);
            has_merged |= hoister.invariants.iter().any(|invariant| invariant.is_chosen && invariant.insns.len() > 1);
        }
    }
    if has_merged {
        function.tidy();
    }
    if function.stage == Stage::Selected {
        cfg::clean_tidied(function);
    } else if has_loaded_bound {
        // A trip count depends on seeing that the loop's guard tested the same value.
        gvn::run_thorough(function, context);
    } else if has_moved_bound {
        gvn::run(function, context);
    }
}

/// One computation that gives the same in every turn.
struct Invariant {
    /// The insns that do it.
    insns: SmallVec<[Insn; 2]>,
    /// The invariants that it uses.
    inputs: SmallVec<[usize; 2]>,
    /// In cycles, with its inputs.
    cost: f32,
    /// It or one of its inputs is a load.
    loads: bool,
    /// How often the loop computes it, and how often it would have to be copied if it stood in a register of its own.
    frequency: f32,
    copies: f32,
    is_root: bool,
    /// Some user needs it as it is, and cannot swallow it.
    needs_register: bool,
    /// The loop might not have computed it.
    is_guarded: bool,
    is_chosen: bool,
}

struct Hoister<'h, 'a> {
    context: &'h Context<'a>,
    shape: &'h Shape<'h>,
    frequencies: &'h SecondaryMap<Block, f32>,
    aliases: Option<&'h Aliases<'h>>,
    writes: Option<Accesses>,
    invariants: Vec<Invariant>,
    numbers: FxHashMap<Value, usize>,
    equals: FxHashMap<(Op, Mode, Operands), usize>,
}

impl Hoister<'_, '_> {
    /// How much an insn in the block counts: by how often it runs, or just once where size is what matters.
    fn weight(&self, block: Block) -> f32 {
        if self.context.options.for_size { 1.0 } else { self.frequencies[block] }
    }

    fn find(&mut self, function: &mut Function) {
        let shape = self.shape;
        let mut certainty = Certainty::default();
        for &block in shape.blocks {
            for position in 0..function[block].insns.len() {
                let insn = function[block].insns[position];
                function.resolve_arguments(insn);
                let is_sure = certainty.reaches(shape, block);
                let is_last = position + 1 == function[block].insns.len();
                if !is_last
                    && shape.owns(block)
                    && self.has_fixed_arguments(function, insn)
                    && self.may_move(function, insn, is_sure)
                {
                    self.add(function, insn, is_sure);
                } else if !self.invariants.is_empty() {
                    self.note_user(function, insn);
                }
                certainty.pass(function, shape, insn);
            }
            for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
                if let Some(&number) = self.numbers.get(&function.resolve(argument)) {
                    self.invariants[number].copies += self.weight(block);
                    self.invariants[number].is_root = true;
                }
            }
        }
    }

    fn has_fixed_arguments(&self, function: &Function, insn: Insn) -> bool {
        function[insn].arguments().iter().all(|&argument| match function.kind(argument) {
            ValueKind::Register(register) => register == Register::ZERO,
            _ => !self.shape.defines(function, argument) || self.numbers.contains_key(&argument),
        })
    }

    /// `is_sure` says that the insn runs whenever the preheader does.
    fn may_move(&mut self, function: &Function, insn: Insn, is_sure: bool) -> bool {
        let data = &function[insn];
        let effects = function.effects(insn);
        let has_own_result = data.result_count == 1 && function.is_variable(data.result());
        if !has_own_result || !effects.is_removable() {
            return false;
        }
        match (data.op, self.aliases) {
            (Op::Pure(_) | Op::Copy | Op::Machine(..), _) => {
                effects == Effects::NONE && (is_sure || may_speculate(function, self.context, insn))
            }
            // A call would send the value to memory, and a mask has only one register to be used from.
            (Op::Vector(_) | Op::VectorLength(_), Some(_)) => {
                let gives_mask = |op: rcc_rtl::VectorOp| {
                    let result = self.context.machine.opcode_fields(op.opcode()).next();
                    result.is_some_and(|field| field.is_vector() && field.group == rcc_machine::VectorGroup::Count(1))
                };
                is_sure
                    && effects == Effects::NONE
                    && function.mode(data.result()) <= Mode::VR2
                    && !matches!(data.op, Op::Vector(op) if gives_mask(op))
                    && !self.shape.has_calls(function)
            }
            (Op::ThreadAddress, _) => !self.shape.insns(function).any(|other| may_switch_threads(function, other)),
            (Op::Asm(_), Some(_)) => is_sure && effects == Effects::NONE,
            (Op::Call(call), Some(_)) => {
                is_sure
                    && (function[call].purity == Purity::Const || self.shape.effectful_insns(function).next().is_none())
            }
            (Op::Load, Some(aliases)) => aliases.read(function, insn).is_some_and(|read| {
                let writes =
                    self.writes.get_or_insert_with(|| Accesses::new(function, aliases, self.shape, Effects::WRITES));
                (is_sure || aliases.is_dereferenceable(function, &read))
                    && (read.is_read_only || !writes.may_touch(&read, &[]))
            }),
            _ => false,
        }
    }

    fn add(&mut self, function: &Function, insn: Insn, is_sure: bool) {
        let data = &function[insn];
        let mut number = self.invariants.len();
        if matches!(data.op, Op::Pure(_) | Op::Copy | Op::Machine(..)) {
            let leader =
                |argument: &Value| self.numbers.get(argument).map_or(*argument, |&input| self.result(function, input));
            let key = (data.op, function.mode(data.result()), data.arguments().iter().map(leader).collect());
            number = *self.equals.entry(key).or_insert(number);
        }
        if number == self.invariants.len() {
            let inputs: SmallVec<[usize; 2]> =
                data.arguments().iter().filter_map(|argument| self.numbers.get(argument).copied()).collect();
            let cost = self.cost(function, insn) + inputs.iter().map(|&input| self.invariants[input].cost).sum::<f32>();
            self.invariants.push(Invariant {
                insns: SmallVec::new(),
                loads: data.op == Op::Load || inputs.iter().any(|&input| self.invariants[input].loads),
                inputs,
                cost: cost.min(100.0),
                frequency: 0.0,
                copies: 0.0,
                is_root: false,
                needs_register: false,
                is_guarded: !is_sure,
                is_chosen: false,
            });
        }
        self.invariants[number].insns.push(insn);
        self.invariants[number].frequency += self.weight(data.block);
        self.numbers.insert(data.result(), number);
    }

    fn result(&self, function: &Function, number: usize) -> Value {
        function[self.invariants[number].insns[0]].result()
    }

    fn cost(&self, function: &Function, insn: Insn) -> f32 {
        let data = &function[insn];
        /// What a call of the library is taken to cost, and a load whose result is half the time waited for.
        const CALL_CYCLES: f32 = 20.0;
        const LOAD_CYCLES: f32 = 1.5;
        let machine = self.context.machine;
        let instructions = size::of_insn(function, machine, insn) as f32;
        match data.op {
            Op::Machine(code, _) => f32::from(self.context.machine[code].cost) / 4.0,
            Op::Copy => 0.0,
            Op::Call(_) | Op::Asm(_) => CALL_CYCLES,
            Op::Load => LOAD_CYCLES * instructions,
            Op::Pure(Code::Truncate) => 1.0,
            Op::Pure(code) => match size::cost_of(function, machine, code, data) {
                Some(cost) => cost.cycles as f32,
                None if data.operands.iter().any(|&value| function.mode(value).is_float()) => CALL_CYCLES,
                None if matches!(code, Code::Mult | Code::Div | Code::Udiv | Code::Mod | Code::Umod) => CALL_CYCLES,
                None => instructions,
            },
            _ => instructions,
        }
    }

    fn note_user(&mut self, function: &Function, user: Insn) {
        let data = &function[user];
        let weight = self.weight(data.block);
        for (index, argument) in data.arguments().iter().enumerate() {
            let Some(invariant) = self.numbers.get(argument).map(|&number| &mut self.invariants[number]) else {
                continue;
            };
            let definition = &function[invariant.insns[0]];
            let is_swallowed = match (data.op, definition.op) {
                (Op::Load | Op::Store, Op::Pure(Code::Plus)) => {
                    index == 0 && function.integer(definition.argument(1)).is_some_and(is_small)
                }
                (Op::Pure(Code::IfThenElse), Op::Pure(code)) => index == 0 && code.is_comparison(),
                _ => false,
            };
            invariant.is_root = true;
            invariant.needs_register |= !is_swallowed;
            if matches!(data.op, Op::Call(_)) && index > 0 {
                invariant.copies += weight;
            }
        }
    }

    fn choose(&mut self, function: &Function) {
        self.look_through_free_roots(function);
        let mut pressure = Pressure::new(function, self.context, self.shape, self.frequencies);
        let saving = if pressure.crosses_calls { SAVE_AND_RESTORE } else { 0.0 };
        let once = self.weight(self.shape.preheader);
        let gain = |invariant: &Invariant| (invariant.frequency - once) * invariant.cost - invariant.copies - saving;
        let is_worthwhile = |&number: &usize| {
            let invariant = &self.invariants[number];
            invariant.is_root && invariant.cost > 0.0 && gain(invariant) >= 0.0
        };
        let mut roots: Vec<usize> = (0..self.invariants.len()).filter(is_worthwhile).collect();
        roots.arrange_by(|&first, &second| gain(&self.invariants[second]).total_cmp(&gain(&self.invariants[first])));
        for number in roots {
            let mode = function.mode(self.result(function, number));
            let is_dear = self.invariants[number].cost >= DEARER_THAN_A_RELOAD;
            // Generic operations mostly take the place of an operand.
            let may_crowd = function.stage == Stage::Generic && !self.context.options.for_size;
            // Where registers run short, the allocator makes a constant again, in the cheapest places that it can.
            let definition = &function[self.invariants[number].insns[0]];
            let is_constant = matches!(definition.op, Op::Machine(_, rcc_rtl::Effects::NONE))
                && !definition.arguments().iter().any(|&argument| function.is_variable(argument));
            if is_constant && !self.context.options.for_size {
                self.invariants[number].is_chosen = self.context.spend_fuel();
            } else if (is_dear || may_crowd || pressure.has_room(mode)) && self.context.spend_fuel() {
                pressure.take(mode);
                self.invariants[number].is_chosen = true;
            }
        }
        for number in (0..self.invariants.len()).rev() {
            for input in self.invariants[number].inputs.clone() {
                self.invariants[input].is_chosen |= self.invariants[number].is_chosen;
            }
        }
    }

    /// A root that costs its users nothing stays, so that it takes no register. Its inputs become roots.
    fn look_through_free_roots(&mut self, function: &Function) {
        for number in (0..self.invariants.len()).rev() {
            let invariant = &self.invariants[number];
            let is_free =
                !invariant.needs_register && invariant.copies == 0.0 || self.cost(function, invariant.insns[0]) == 0.0;
            if invariant.is_root && is_free {
                let copies = invariant.copies;
                for input in invariant.inputs.clone() {
                    let input = &mut self.invariants[input];
                    (input.is_root, input.needs_register, input.copies) = (true, true, input.copies + copies);
                }
                self.invariants[number].is_root = false;
            }
        }
    }

    /// The operands of the test that ends a turn that are to move.
    fn moving_bounds(&self, function: &Function) -> impl Iterator<Item = usize> {
        let test = &function[function.terminator(self.shape.latch.block)];
        let operands = if matches!(test.op, Op::Branch(_)) { test.arguments() } else { &[] };
        let numbers = operands.iter().filter_map(|operand| self.numbers.get(operand).copied());
        numbers.filter(|&number| self.invariants[number].is_chosen)
    }

    fn move_chosen(&self, function: &mut Function) {
        at_end(function, self.shape.preheader, |builder| {
            for invariant in self.invariants.iter().filter(|invariant| invariant.is_chosen) {
                let leader = invariant.insns[0];
                builder.keep(leader);
                if invariant.is_guarded {
                    speculate(builder, leader);
                }
                // A debugger would otherwise seem to step into the loop before it starts.
                if builder.debug.is_some() {
                    (builder[leader].location, builder[leader].scope) = (builder.location, builder.scope);
                }
                for &equal in &invariant.insns[1..] {
                    builder[leader].no_signed_wrap &= builder[equal].no_signed_wrap;
                    let (old, new) = (builder[equal].result(), builder[leader].result());
                    builder.replace(old, new);
                    builder.remove(equal);
                }
            }
        });
        let Function { blocks, insns, .. } = function;
        for &block in self.shape.blocks {
            blocks[block].insns.retain(|&insn| insns[insn].block == block);
        }
    }
}
