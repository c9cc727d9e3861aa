//! Puts a function in the form that both allocators expect.
//!
//! - Each variable has one bank, and every insn that reads it in a register accepts any register of that bank. Other
//!   reads go through a copy, which keeps an odd demand from following the variable around.
//! - A copy within a bank is gone: in SSA form its result is simply another name for its source.
//! - A block with one predecessor has no parameters, so the moves for an edge that has arguments precede the jump.

use cranelift_entity::SecondaryMap;
use rcc_rtl::{Block, Builder, Function, Insn, Op, Value, ValueKind};

use crate::constraints::{Constraints, Demand, Role, Rules};
use crate::registers::Bank;

/// Returns a mark for some of the insns that are [plain](Rules::is_plain), and as a rule for all.
pub fn run(function: &mut Function, rules: &mut Rules) -> SecondaryMap<Insn, bool> {
    copy_sole_arguments(function);
    let survey = choose_banks(function, rules);
    forward_copies(function, rules, &survey.copies);
    if survey.has_odd_demands {
        copy_for_odd_demands(function, rules);
        return SecondaryMap::new();
    }
    survey.is_plain
}

pub fn predecessor_counts(function: &Function) -> SecondaryMap<Block, u32> {
    let mut counts = rcc_rtl::side_table(function.blocks.len());
    function.layout.iter().flat_map(|&block| function.successors(block)).for_each(|target| counts[target] += 1);
    counts
}

fn copy_sole_arguments(function: &mut Function) {
    let counts = predecessor_counts(function);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in 0..function[block].edges.len() {
            let edge = &mut function[block].edges[index];
            if edge.arguments.is_empty() || counts[edge.target] > 1 {
                continue;
            }
            let (target, arguments) = (edge.target, std::mem::take(&mut edge.arguments));
            let mut builder = Builder::new(function, target);
            let insns = builder.rebuild(target);
            builder.locate_at(insns[0]);
            for (parameter, argument) in std::mem::take(&mut builder[target].parameters).into_iter().zip(arguments) {
                builder.insn_defining(Op::Copy, &[parameter], &[argument]);
            }
            builder[target].insns.extend(insns);
        }
    }
}

struct Survey {
    /// It holds only if there are no odd demands, which change the banks.
    is_plain: SecondaryMap<Insn, bool>,
    copies: Vec<Insn>,
    /// Some operand asks for less than, or other than, the whole default bank of its mode.
    has_odd_demands: bool,
}

fn choose_banks(function: &Function, rules: &mut Rules) -> Survey {
    let mut survey =
        Survey { is_plain: rcc_rtl::side_table(function.insns.len()), copies: Vec::new(), has_odd_demands: false };
    let mut constraints = Constraints::default();
    for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
        match function[insn].op {
            Op::Copy => survey.copies.push(insn),
            Op::Machine(..) if rules.is_plain(function, insn) => survey.is_plain[insn] = true,
            Op::Machine(..) | Op::Asm(_) => {
                rules.describe(function, insn, &mut constraints);
                for operand in &constraints.operands {
                    let (bank, mask) = match operand.demand {
                        Demand::Class(bank, mask) => (bank, mask),
                        Demand::Fixed(register) => (Bank::of(register), rules.whole(Bank::of(register))),
                        Demand::Tied(_) => continue,
                    };
                    let is_foreign = bank != rules.bank(function, operand.value);
                    survey.has_odd_demands |= is_foreign || mask != rules.whole(bank);
                    if is_foreign && operand.role != Role::Read {
                        rules.set_bank(operand.value, bank);
                    }
                }
            }
            _ => {}
        }
    }
    if survey.has_odd_demands {
        carry_banks_along_edges(function, rules);
    }
    survey
}

/// Keeps a value of a user's register file there while it goes round a loop.
fn carry_banks_along_edges(function: &Function, rules: &mut Rules) {
    for edge in function.layout.iter().rev().chain(&function.layout).flat_map(|&block| &function[block].edges) {
        for (&argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
            let bank = rules.bank(function, argument);
            if bank.index() > Bank::VECTOR.index() {
                rules.set_bank(parameter, bank);
            }
        }
    }
}

fn forward_copies(function: &mut Function, rules: &Rules, copies: &[Insn]) {
    let mut has_changed = false;
    for &insn in copies {
        let (result, source) = (function[insn].result(), function.resolve(function[insn].argument(0)));
        let home = |value| (rules.bank(function, value), rules.storage_mode(function, value));
        if function.is_variable(result) && function.is_variable(source) && home(result) == home(source) {
            function.redefine(result, ValueKind::Alias(source));
            function.remove(insn);
            has_changed = true;
        }
    }
    if has_changed {
        function.tidy();
    }
}

fn copy_for_odd_demands(function: &mut Function, rules: &mut Rules) {
    let mut constraints = Constraints::default();
    for block in function.layout.clone() {
        for index in 0..function[block].edges.len() {
            copy_foreign_arguments(function, rules, block, index);
        }
        let mut builder = Builder::new(function, block);
        for insn in builder.rebuild(block) {
            builder.locate_at(insn);
            rules.describe(&builder, insn, &mut constraints);
            let is_instruction = matches!(builder[insn].op, Op::Machine(..) | Op::Asm(_));
            for operand in constraints.operands.iter().filter(|operand| operand.role == Role::Read) {
                let Demand::Class(bank, mask) = operand.demand else { continue };
                if bank != rules.bank(&builder, operand.value) || is_instruction && mask != rules.whole(bank) {
                    let copy = copy_to_bank(&mut builder, rules, operand.value, bank);
                    builder[insn].operands[operand.index as usize] = copy;
                }
            }
            builder.keep(insn);
        }
    }
}

/// The copies get a block of their own, since an argument may be a result of the terminator.
fn copy_foreign_arguments(function: &mut Function, rules: &mut Rules, block: Block, index: usize) {
    let edge = &function[block].edges[index];
    let banks = function[edge.target].parameters.iter().map(|&parameter| rules.bank(function, parameter));
    let foreign: Vec<(usize, Bank)> = (banks.enumerate())
        .filter(|&(position, bank)| {
            function.is_variable(edge.arguments[position]) && rules.bank(function, edge.arguments[position]) != bank
        })
        .collect();
    if foreign.is_empty() {
        return;
    }
    let middle = function.split_edge(block, index);
    let mut builder = Builder::new(function, middle);
    let jump = builder.rebuild(middle)[0];
    builder.locate_at(jump);
    for (position, bank) in foreign {
        let argument = builder[middle].edges[0].arguments[position];
        let copy = copy_to_bank(&mut builder, rules, argument, bank);
        builder[middle].edges[0].arguments[position] = copy;
    }
    builder.keep(jump);
}

fn copy_to_bank(builder: &mut Builder, rules: &mut Rules, value: Value, bank: Bank) -> Value {
    let mode = builder.mode(value);
    let copy = builder.value(Op::Copy, mode, &[value]);
    rules.set_bank(copy, bank);
    copy
}
