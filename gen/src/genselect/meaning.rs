//! The opaque pattern through which an added opcode is selected by what it computes.

use rcc_base::Location;
use rcc_machine::{Code, FieldKind, Flow, Id, Machine, Meaning, Mode, Register, Term, TermKind};

use super::build::{self, atom, modeless, operand, set, vector};
use super::{Subject, builtin, generate};
use crate::Generator;
use crate::syntax::{Node, Result};

/// Whether the opcode only computes integers from its operands, or only branches on them.
pub fn is_function(machine: &Machine, subject: &Subject<'_>) -> bool {
    fn is_plain(machine: &Machine, term: &Term) -> bool {
        let has_mode = term.mode.is_none_or(|mode| mode.is_integer() || mode == Mode::Void);
        let is_known =
            !matches!(term.kind, TermKind::Primitive { .. } | TermKind::Operation(Code::Clobber | Code::Use));
        has_mode && is_known && machine[term.operands].iter().all(|operand| is_plain(machine, operand))
    }
    let opcode = &machine[subject.opcode];
    let effects = &machine[opcode.effects];
    let has_one_job = if effects.written_operands == 0 { Flow::Branch } else { Flow::Next } == effects.flow;
    let has_target = subject.fields.iter().any(|field| field.kind == FieldKind::PcRelative);
    has_one_job
        && has_target == (effects.flow == Flow::Branch)
        && !(effects.loads || effects.stores || effects.is_volatile)
        && effects.writes.is_empty()
        && effects.reads.iter().all(|register| register == Register::ZERO)
        && machine[opcode.semantics].iter().all(|effect| is_plain(machine, effect))
}

/// Returns whether there is such a pattern.
pub fn define(generator: &mut Generator<'_>, subject: &Subject<'_>, location: Location) -> Result<bool> {
    let machine = &*generator.machine;
    if !generator.is_extension || !is_function(machine, subject) {
        return Ok(false);
    }
    let inputs = machine.opcode_inputs(subject.opcode);
    let insn = match machine[machine[subject.opcode].effects].flow {
        Flow::Next => builtin::insn(machine, subject, &subject.mnemonic, &inputs, true),
        _ => branch(machine, subject, &inputs),
    };
    let (Ok(insn), first) = (insn, machine.patterns.len()) else { return Ok(false) };
    generate(generator, insn, location)?;
    if generator.machine.patterns.len() > first {
        generator.machine.add(Meaning { pattern: Id::new(first), opcode: Some(subject.opcode) });
    }
    Ok(true)
}

fn branch(machine: &Machine, subject: &Subject<'_>, inputs: &[usize]) -> std::result::Result<Node, String> {
    let input = |(number, &index): (usize, &usize)| {
        let is_register = subject.fields[index].kind == FieldKind::Register;
        let predicate = if is_register { "register_operand" } else { "const_int_operand" };
        operand(subject.group_mode(machine, index), number, predicate, &subject.constraints[index])
    };
    let operands = vector(inputs.iter().enumerate().map(input).collect());
    let condition = modeless(Code::Unspec, [operands, atom("UNSPEC_BUILTIN")]);
    let label = modeless(Code::LabelRef, [modeless(Code::MatchOperand, [atom(inputs.len())])]);
    let pc = || modeless(Code::Pc, []);

    let spelling = |index: usize| match inputs.iter().position(|&input| input == index) {
        Some(number) => Ok(format!("%{number}")),
        None if subject.fields[index].kind == FieldKind::PcRelative => Ok(format!("%{}", inputs.len())),
        None => subject.implied(machine, index),
    };
    let spellings = (0..subject.fields.len()).map(spelling).collect::<std::result::Result<Vec<_>, _>>()?;
    let template = subject.template(machine, |index| spellings[index].clone());
    let effect = set(pc(), modeless(Code::IfThenElse, [condition, label, pc()]));
    Ok(build::insn(&subject.mnemonic, vec![effect], &subject.condition_with(&[]), &template))
}

/// Tells each opaque branch, from the meaning numbered `first` on, which one is taken when it is not.
pub fn link_reversed_branches(machine: &mut Machine, first: usize) {
    let insn_of = |machine: &Machine, meaning: &Meaning| machine[meaning.pattern].insns().ids().next();
    for index in first..machine.meanings.len() {
        let meaning = machine.meanings[index];
        let Some(opposite) = meaning.opcode.and_then(|opcode| machine.opposite_branch(opcode)) else { continue };
        let other = machine.meanings.iter().find(|other| other.opcode == Some(opposite));
        if let (Some(own), Some(other)) = (insn_of(machine, &meaning), other.and_then(|other| insn_of(machine, other)))
        {
            machine.row_mut(own).reversed = Some(other);
        }
    }
}
