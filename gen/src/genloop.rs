//! `define_hardware_loop`: registers that make a run of instructions repeat with no branch.

use rcc_machine::{FieldKind, HardwareLoop, Id, LoopUsage, Opcode, Pattern};

use crate::Generator;
use crate::genregisters::register_named;
use crate::syntax::{Form, Node, Result};

/// `(define_hardware_loop "CONDITION" START END COUNT [(setup "MNEMONIC" NUMBER) (least N) (interrupts "SAVE" "RESTORE")])`
pub fn define_hardware_loop(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let guard = generator.guard_of(form.take("a condition")?)?;
    let mut register = |what| {
        let node = form.take(what)?;
        register_named(generator.machine, node.word()?, node.location)
    };
    let (start, end) = (register("a register for its start")?, register("a register for its end")?);
    let count = register("a register for its count")?;
    let (mut setup, mut number, mut least_instructions, mut patterns) = (None, 0, 1, None);
    for node in form.remaining() {
        let mut clause = node.form()?;
        match clause.name {
            "setup" => {
                setup = Some(setup_opcode(generator, clause.take("a mnemonic")?)?);
                number = clause.optional().map_or(Ok(0), Node::integer)?;
            }
            "least" => least_instructions = clause.take("a number")?.integer_in(1..=255)? as u8,
            "interrupts" => {
                let save = state_pattern(generator, clause.take("a pattern that saves the loop")?, [3, 0])?;
                patterns = Some((save, state_pattern(generator, clause.take("a pattern that restores it")?, [0, 3])?));
            }
            other => return Err(node.unknown("clause", other, ["setup", "least", "interrupts"])),
        }
        clause.finish()?;
    }
    if setup.is_some() != patterns.is_some() {
        return Err(form
            .node
            .error("'setup' and 'interrupts' go together, since a handler may call code that has loops"));
    }
    let usage = setup.zip(patterns).map(|(setup, (save, restore))| LoopUsage {
        setup,
        number,
        least_instructions,
        save,
        restore,
    });
    generator.machine.add(HardwareLoop { guard, start, end, count, usage });
    Ok(())
}

fn setup_opcode(generator: &Generator<'_>, node: &Node) -> Result<Id<Opcode>> {
    let machine = &*generator.machine;
    let has_one = |opcode, kind| machine.opcode_fields(opcode).filter(|field| field.kind == kind).count() == 1;
    let suits = |&opcode: &Id<Opcode>| has_one(opcode, FieldKind::Register) && has_one(opcode, FieldKind::PcRelative);
    let found = machine.opcodes_named(node.word()?).find(suits);
    found.ok_or_else(|| node.error("expected an opcode that takes one register and one target"))
}

fn state_pattern(generator: &mut Generator<'_>, node: &Node, counts: [usize; 2]) -> Result<Id<Pattern>> {
    let pattern: Id<Pattern> = generator.named("pattern", node.word()?, node.location)?;
    let machine = &*generator.machine;
    match machine[pattern].insns().ids().next() {
        Some(code) if [machine[code].results.len(), machine[code].arguments.len()] == counts => Ok(pattern),
        _ => Err(node.error(format!("expected an insn with {} results and {} arguments", counts[0], counts[1]))),
    }
}
