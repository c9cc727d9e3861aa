//! Global value numbering: one walk of the dominator tree that simplifies each insn, and then replaces it by an equal
//! one that dominates it, if there is one.
//!
//! The walk carries the known bits and ranges of values and the conditions of the branches above, so it also propagates
//! constants and decides branches. It asks the [`Forwarder`] for the value of each load. What a rewrite builds is walked
//! at once, before the insn that it replaces is left, so the rules see canonical operands and never call one another.
//!
//! It ends by removing dead code and cleaning up the graph.
//!
//! It assumes that promises hold where their insns stand, and that a pure operation depends on its operands alone. Of a
//! symbol it knows only what the linker cannot change.

mod accesses;
mod parameters;
mod paths;
mod selected;
mod table;

use rcc_machine::Code;
use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Block, Context, Effects, Function, Insn, Op, Value, ValueKind};
pub use selected::{merge_equal_insns, run_selected};

use self::paths::Paths;
use self::table::Table;
use crate::analysis::{Facts, Known, is_tracked};
use crate::memory::forward::Forwarder;
use crate::simplify::{Comparison, Simplifier};
use crate::{cfg, dce};

/// What rewrites have built this many times over is left as it is.
const MOST_REWRITES: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Light,
    Thorough,
    Legalized,
}

/// Cleans up after another pass. It knows nothing of what loops carry, and of memory only what is constant.
pub fn run(function: &mut Function, context: &mut Context) {
    number_values(function, context, Effort::Light);
}

pub fn run_thorough(function: &mut Function, context: &mut Context) {
    number_values(function, context, Effort::Thorough);
}

/// Walks again if a load turned out to be a constant, since the ranges of what loops carry were found without it.
pub fn run_before_loops(function: &mut Function, context: &mut Context) {
    if number_values(function, context, Effort::Thorough) {
        run_thorough(function, context);
    }
}

/// Cleans up after double words have been split. It builds only operations that every machine has.
pub fn run_legalized(function: &mut Function, context: &mut Context) {
    let abilities = context.machine.abilities();
    if function.modes().any(|mode| !abilities.is_legal(mode)) {
        run_after_legalizing(function, context);
    }
}

pub fn run_after_legalizing(function: &mut Function, context: &Context) {
    number_values(function, context, Effort::Legalized);
}

/// Returns whether it solved for the ranges in loops, and then found a loaded integer to be constant.
fn number_values(function: &mut Function, context: &Context, effort: Effort) -> bool {
    let flow = cfg::remove_unreachable(function);
    let dominators = Dominators::of(&flow);
    let carries_values = |&block: &Block| {
        let is_backward = |from: &rcc_rtl::analysis::Predecessor| flow.position(from.block) >= flow.position(block);
        !function[block].parameters.is_empty() && flow.predecessors(block).iter().any(is_backward)
    };
    let solves_loops = effort == Effort::Thorough && flow.order.iter().any(carries_values);
    let facts = if solves_loops {
        // The walk learns of each result for itself.
        Facts::analyze_for(function, context, &flow, &dominators, |_| false)
    } else {
        Facts::new(function, context)
    };
    let mut walk = Walk {
        context,
        is_legalized: effort == Effort::Legalized,
        has_loaded_constant: false,
        dominators: &dominators,
        table: Table::for_blocks(function, &flow.order),
        spare: Vec::new(),
        paths: Paths::new(function, &flow, &dominators),
        forwarder: (effort == Effort::Thorough).then(|| Forwarder::new(function, context, &flow)),
        simplifier: Simplifier::new(function, context, &flow, facts),
    };
    dominators.order.iter().for_each(|&block| walk.visit_block(block));
    let has_new_parameters = walk.forwarder.as_ref().is_some_and(|forwarder| forwarder.has_added_parameters);
    let Walk { paths, mut simplifier, has_loaded_constant, .. } = walk;
    paths.apply(&mut simplifier);
    dce::sweep(function);
    if has_new_parameters {
        parameters::merge_equal(function, context);
    }
    cfg::clean_tidied(function);
    solves_loops && has_loaded_constant
}

struct Walk<'a> {
    context: &'a Context<'a>,
    is_legalized: bool,
    has_loaded_constant: bool,
    dominators: &'a Dominators,
    table: Table,
    /// Holds the insns of the block being walked, so that the block keeps its own allocation.
    spare: Vec<Insn>,
    paths: Paths<'a>,
    forwarder: Option<Forwarder<'a>>,
    simplifier: Simplifier<'a>,
}

impl Walk<'_> {
    fn visit_block(&mut self, block: Block) {
        let Simplifier { builder, facts, .. } = &mut self.simplifier;
        if !self.paths.enter(builder, facts, block) {
            return;
        }
        self.forwarder.iter_mut().for_each(|forwarder| forwarder.enter(block));
        for index in 0..self.simplifier[block].parameters.len() {
            let parameter = self.simplifier[block].parameters[index];
            let equal = self.paths.only_argument(&self.simplifier, block, index);
            let equal = equal.unwrap_or_else(|| self.simplifier.operand(parameter));
            if equal != parameter && self.context.spend_fuel() {
                self.simplifier.substitute(parameter, equal);
            }
        }
        self.simplifier.block = block;
        let mut insns = std::mem::take(&mut self.spare);
        insns.append(&mut self.simplifier[block].insns);
        for insn in insns.drain(..) {
            self.simplifier.begin(insn);
            self.visit(insn, 0);
            self.forwarder.iter_mut().for_each(|forwarder| forwarder.pass(&self.simplifier, insn));
        }
        self.spare = insns;
        let Simplifier { builder, facts, .. } = &mut self.simplifier;
        builder.resolve_edge_arguments(block);
        let mut only = facts.certain_edge(builder, block);
        if only.is_some() && !self.context.spend_fuel() {
            only = None;
        }
        self.paths.leave(builder, facts, block, only);
    }

    /// Appends `insn` to the block, or what it simplifies to. `depth` counts the rewrites that led to it.
    fn visit(&mut self, insn: Insn, depth: u32) {
        self.simplifier.update_operands(insn);
        let data = &self.simplifier[insn];
        let equal = match data.op {
            Op::Nop => return,
            Op::Pure(code) => self.visit_pure(insn, code, depth),
            Op::Load | Op::Store | Op::BlockCopy | Op::BlockSet => {
                let loaded = self.visit_access(insn);
                self.has_loaded_constant |=
                    loaded.is_some_and(|value| matches!(self.simplifier.kind(value), ValueKind::Integer(_)));
                loaded
            }
            Op::Call(_) => self.visit_call(insn),
            Op::Vector(_) | Op::VectorLength(_) | Op::VectorPart(_) | Op::VectorJoin if data.result_count == 1 => {
                self.simplifier.fold_vector_part(insn).or_else(|| self.find_equal(insn))
            }
            Op::IsConstant => {
                let is_constant = self.simplifier.bits(data.argument(0)).is_some();
                is_constant.then(|| self.simplifier.constant(rcc_machine::Mode::SI, 1))
            }
            Op::Branch(code) => {
                self.visit_branch(insn, code);
                None
            }
            Op::Switch(_) => {
                self.simplifier.simplify_switch(insn);
                None
            }
            _ => None,
        };
        if let Some(equal) = equal {
            let result = self.simplifier[insn].result();
            self.simplifier.substitute(result, equal);
            self.simplifier.discard(insn);
        } else if self.simplifier[insn].op != Op::Nop {
            self.simplifier.keep(insn);
            if !matches!(self.simplifier[insn].op, Op::Pure(_)) {
                self.simplifier.facts.learn(&self.simplifier.builder, insn);
            }
        }
    }

    /// Runs a rewrite, and walks what it built.
    fn rewrite<T>(&mut self, depth: u32, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let block = self.simplifier.block;
        let mark = self.simplifier[block].insns.len();
        let outcome = rule(self);
        if self.simplifier[block].insns.len() == mark {
            return if outcome.is_some() && self.context.spend_fuel() { outcome } else { None };
        }
        let built = self.simplifier[block].insns.split_off(mark);
        let is_allowed = !self.is_legalized || built.iter().all(|&insn| is_basic(&self.simplifier, insn));
        let outcome = outcome?;
        if !is_allowed || !self.context.spend_fuel() {
            return None;
        }
        built.iter().for_each(|&insn| self.simplifier.count_uses(insn));
        built.into_iter().for_each(|insn| self.visit(insn, depth + 1));
        Some(outcome)
    }

    fn visit_pure(&mut self, insn: Insn, code: Code, depth: u32) -> Option<Value> {
        if let Some(constant) = self.simplifier.fold_constants(insn, code) {
            return Some(constant);
        }
        let Simplifier { builder, facts, .. } = &mut self.simplifier;
        facts.learn(builder, insn);
        let result = builder[insn].result();
        if is_tracked(builder.mode(result)) {
            if let Some(constant) = facts.of(builder, result).as_constant()
                && self.context.spend_fuel()
            {
                let mode = builder.mode(result);
                return Some(builder.constant(mode, constant));
            }
            if let (Code::Plus | Code::Minus | Code::Mult, &[left, right]) = (code, builder[insn].arguments()) {
                let (left, right) = (facts.of(builder, left), facts.of(builder, right));
                builder[insn].no_signed_wrap |= Known::cannot_overflow(code, builder.mode(result), left, right);
            }
        }
        // What is known of an insn that cannot wrap is not true of one that can.
        let is_as_defined = |&earlier: &Insn| builder[insn].no_signed_wrap || !builder[earlier].no_signed_wrap;
        let earlier = self.table.find(builder, self.dominators, insn).filter(is_as_defined);
        if let Some(earlier) = earlier
            && self.context.spend_fuel()
        {
            return Some(builder[earlier].result());
        }
        let simpler =
            if depth < MOST_REWRITES { self.rewrite(depth, |walk| walk.simplifier.simplify(insn)) } else { None };
        if simpler.is_none() {
            self.table.insert(&self.simplifier, insn);
        }
        simpler
    }

    fn visit_branch(&mut self, insn: Insn, code: Code) {
        let data = &self.simplifier[insn];
        let mut comparison = Comparison { code, left: data.argument(0), right: data.argument(1) };
        for _ in 0..MOST_REWRITES {
            let Some(simpler) = self.rewrite(0, |walk| walk.simplifier.simplify_comparison(comparison)) else { break };
            if self.is_legalized && !is_word(&self.simplifier, simpler.left) {
                break;
            }
            self.simplifier.set_arguments(insn, Op::Branch(simpler.code), &[simpler.left, simpler.right]);
            let data = &self.simplifier[insn];
            comparison = Comparison { left: data.argument(0), right: data.argument(1), ..simpler };
        }
    }

    fn visit_call(&mut self, insn: Insn) -> Option<Value> {
        if self.simplifier[insn].result_count != 1 {
            return None;
        }
        if let Some(value) = self.rewrite(0, |walk| walk.simplifier.simplify_library_call(insn)) {
            return Some(value);
        }
        self.find_equal(insn)
    }

    fn find_equal(&mut self, insn: Insn) -> Option<Value> {
        if self.simplifier.effects(insn) != Effects::NONE {
            return None;
        }
        let earlier = self.table.find(&self.simplifier, self.dominators, insn);
        if earlier.is_none() || !self.context.spend_fuel() {
            self.table.insert(&self.simplifier, insn);
            return None;
        }
        earlier.map(|earlier| self.simplifier[earlier].result())
    }
}

fn is_word(function: &Function, value: Value) -> bool {
    function.mode(value) <= function.word_mode()
}

/// Whether a pure insn is of the base instruction set.
fn is_basic(function: &Function, insn: Insn) -> bool {
    use Code::*;
    let Op::Pure(code) = function[insn].op else { return false };
    let is_simple = matches!(code, Plus | Minus | Neg | Not | And | Ior | Xor | Ashift | Ashiftrt | Lshiftrt);
    (is_simple || code.is_comparison() || matches!(code, SignExtend | ZeroExtend | Truncate))
        && function[insn].operands.iter().all(|&operand| is_word(function, operand))
}
