//! Finds instructions that claim the same bits. Which of them are on depends on the target, so this is a step of its
//! own, taken once a description is loaded and `-march` is known.

use rcc_base::{Diagnostic, Diagnostics};
use rcc_machine::{BitRun, Opcode, OpcodeKind, TargetMachine};

use crate::Description;

/// Reports each enabled instruction of `description` that has an encoding in common with an earlier enabled one.
pub fn check_overlaps(machine: &TargetMachine<'_>, description: &Description, diagnostics: &Diagnostics) {
    if description.definitions.is_empty() {
        return;
    }
    let enabled: Vec<&Opcode> = machine
        .opcodes
        .iter()
        .filter(|opcode| opcode.kind == OpcodeKind::Instruction && machine.holds(opcode.guard))
        .collect();
    for definition in description.definitions.iter().filter(|definition| definition.head() == "define_opcode") {
        let place = diagnostics.sources().position(definition.location).map(|at| (at.file.as_str(), at.line));
        let is_defined = |opcode: &&Opcode| {
            Some((&machine[opcode.origin.file], opcode.origin.line)) == place
                && definition.definition_name() == Some(&machine[opcode.mnemonic])
        };
        let Some(index) = enabled.iter().rposition(is_defined) else { continue };
        let opcode = enabled[index];
        if let Some(other) = enabled[..index].iter().find(|other| overlap(machine, opcode, other)) {
            let message = format!(
                "the encoding of '{}' overlaps that of '{}', defined at {}: both match {:#010x}",
                &machine[opcode.mnemonic],
                &machine[other.mnemonic],
                machine.origin_text(other.origin),
                opcode.bits | other.bits,
            );
            diagnostics.report(Diagnostic::error(definition.location, message));
        }
    }
}

/// Says which opcodes, from the one numbered `first` on, have bits that a built-in extension uses where it is on.
pub fn note_standard_overlaps(machine: &TargetMachine<'_>, first: usize) -> String {
    let is_instruction = |opcode: &&Opcode| opcode.kind == OpcodeKind::Instruction;
    let mut notes = String::new();
    for opcode in machine.opcodes[first..].iter().filter(is_instruction).filter(|opcode| machine.holds(opcode.guard)) {
        let others = machine.opcodes[..first].iter().filter(is_instruction).filter(|other| !machine.holds(other.guard));
        let mut taken = others.filter(|other| overlap(machine, opcode, other));
        if let Some((other, extension)) =
            taken.find_map(|other| Some((other, machine.lack(machine[other.guard].test).extension?)))
        {
            notes += &format!(
                "{}: note: '{}' has an encoding of '{}', which the standard extension '{extension}' has taken\n",
                machine.origin_text(opcode.origin),
                &machine[opcode.mnemonic],
                &machine[other.mnemonic],
            );
        }
    }
    notes
}

fn overlap(machine: &TargetMachine<'_>, first: &Opcode, second: &Opcode) -> bool {
    let refines = |one: &Opcode, other: &Opcode| machine[machine[one.notes].refines] == machine[other.mnemonic];
    // A user's file may have described a standard instruction before rcc did.
    let is_restated = machine[first.mnemonic] == machine[second.mnemonic]
        && (first.bits, first.mask) == (second.bits, second.mask)
        && second.origin.is_built_in;
    first.size == second.size
        && !is_restated
        && (first.bits ^ second.bits) & first.mask & second.mask == 0
        && !refines(first, second)
        && !refines(second, first)
        && admits(machine, first, second)
        && admits(machine, second, first)
}

/// Whether the operands of `opcode` can hold the fixed bits of `other`. That `c.mv` may not name `zero` is what leaves
/// room for `c.jr`.
fn admits(machine: &TargetMachine<'_>, opcode: &Opcode, other: &Opcode) -> bool {
    machine[opcode.operands].iter().all(|operand| {
        let runs = &machine[operand.runs];
        let is_decided = !runs.is_empty() && BitRun::scatter(runs, -1) & !other.mask == 0;
        !is_decided || machine.decode_field(&machine[operand.field], BitRun::gather(runs, other.bits)).is_some()
    })
}
