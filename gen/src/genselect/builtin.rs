//! `(builtin "PROTOTYPE")`: a C function that is one instruction.
//!
//! Its insn is opaque, so it is never selected from other code, and has the effects of its opcode. The operands are the
//! registers that it writes, in the order of the syntax, and then the parameters.

use rcc_machine::{Code, DescribedBuiltin, FieldKind, Flow, Id, Machine, Mode, Term, TermKind};

use super::build::{self, atom, modeless, operand, rtx, set, vector};
use super::{Subject, generate};
use crate::Generator;
use crate::syntax::{Node, Result};

pub fn define(
    generator: &mut Generator<'_>,
    subject: &Subject<'_>,
    prototype: &Node,
    choice: Option<i64>,
) -> Result<()> {
    let text = prototype.string()?.trim().trim_end_matches(';');
    let plain = rcc_machine::plain_prototype(text);
    let parts = plain.strip_suffix(')').and_then(|text| text.split_once('('));
    let (head, list) =
        parts.ok_or_else(|| prototype.error("expected a prototype, such as \"int __builtin_riscv_name(int rs1)\""))?;
    let name = last_identifier(head);
    let result_type = head.trim_end().trim_end_matches(name).trim();
    if name.is_empty() || result_type.is_empty() {
        return Err(prototype.error("the prototype needs a return type and a name"));
    }
    let machine = &*generator.machine;
    let field = |parameter: &str| {
        let (name, names) = (last_identifier(parameter), || subject.fields.iter().map(|field| &machine[field.name]));
        names().position(|field| field == name).ok_or_else(|| prototype.unknown("field", name, names()))
    };
    // A last parameter `FIELD_out` points to where that register's new value goes.
    let mut declared: Vec<&str> = list.split(',').map(str::trim).filter(|it| !matches!(*it, "" | "void")).collect();
    declared.pop_if(|last| choice.is_some() && last_identifier(last) == "choice");
    let is_written = |&index: &usize| machine[machine[subject.opcode].effects].writes_operand(index);
    let receiver = |parameter: &str| field(parameter.strip_suffix("_out")?).ok().filter(is_written);
    let mut receivers = Vec::new();
    while let Some(index) = declared.last().and_then(|last| receiver(last)) {
        declared.pop();
        receivers.insert(0, index);
    }
    let parameters = declared.into_iter().map(field).collect::<Result<Vec<_>>>()?;
    let insn =
        insn(machine, subject, name, &parameters, result_type != "void").map_err(|reason| prototype.error(reason))?;
    // A builtin of a standard instruction may have a namesake for another target, or in a user's file.
    if let Some(old) = machine.find::<DescribedBuiltin>(name)
        && machine[old].opcode != subject.opcode
        && choice.is_none()
        && !machine[machine[old].opcode].origin.is_built_in
    {
        return Err(generator.duplicate("builtin", prototype, name, Some(machine[machine[old].opcode].origin)));
    }
    let first = machine.patterns.len();
    generate(generator, insn, prototype.location)?;
    if generator.machine.patterns.len() > first {
        let fields: Vec<_> = parameters
            .iter()
            .chain(&receivers)
            .map(|&index| generator.machine[generator.machine[subject.opcode].operands][index].field)
            .collect();
        let builtin = DescribedBuiltin {
            name: generator.text(name),
            prototype: generator.text(text),
            header: rcc_machine::Text::EMPTY,
            opcode: subject.opcode,
            pattern: Id::new(first),
            parameters: generator.machine.add_all(fields),
            choice,
        };
        generator.machine.add(builtin);
    }
    Ok(())
}

fn last_identifier(text: &str) -> &str {
    text.trim_end()
        .rsplit(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .next()
        .unwrap_or_default()
}

pub fn insn(
    machine: &Machine,
    subject: &Subject<'_>,
    name: &str,
    parameters: &[usize],
    returns: bool,
) -> std::result::Result<Node, String> {
    let effects = machine[machine[subject.opcode].effects];
    let field_name = |index: usize| &machine[subject.fields[index].name];
    let written: Vec<_> = (0..subject.fields.len()).filter(|&index| effects.writes_operand(index)).collect();
    if effects.flow != Flow::Next {
        return Err("an instruction that branches cannot be a builtin".into());
    } else if returns && written.is_empty() {
        return Err(format!("'{}' writes no register, so its builtin must return void", subject.mnemonic));
    }
    let mut inputs = Vec::new();
    for (position, &index) in parameters.iter().enumerate() {
        let (number, tie) = (written.len() + position, written.iter().position(|&output| output == index));
        let constraint = tie.map_or_else(|| subject.constraints[index].clone(), |output| output.to_string());
        let predicate = match subject.fields[index].kind {
            _ if parameters[..position].contains(&index) => {
                return Err(format!("'{}' is a parameter twice", field_name(index)));
            }
            FieldKind::Register if effects.reads_operand(index) => "register_operand",
            FieldKind::Integer | FieldKind::Keyword => "const_int_operand",
            _ => return Err(format!("'{}' is not read, so it cannot be a parameter", field_name(index))),
        };
        inputs.push(operand(subject.group_mode(machine, index), number, predicate, &constraint));
    }
    let any_memory = || rtx(Code::Mem, Mode::BLK, [modeless(Code::Scratch, [])]);
    inputs.extend(effects.loads.then(any_memory));

    // State that no operand names is kept in order by keeping every instruction that touches it in order.
    let is_volatile =
        effects.is_volatile || !(effects.reads | effects.writes).is_empty() || (written.is_empty() && !effects.stores);
    let opaque = |code, inputs| modeless(code, [vector(inputs), atom("UNSPEC_BUILTIN")]);
    let mut whole = Some(opaque(if is_volatile { Code::UnspecVolatile } else { Code::Unspec }, inputs));
    let mut rtl = Vec::new();
    for (number, &index) in written.iter().enumerate() {
        let mode = written_mode(machine, &machine[machine[subject.opcode].semantics], index)
            .map_or(subject.group_mode(machine, index), |mode| mode.max(Mode::SI));
        let result = operand(mode, number, "register_operand", &format!("={}", subject.constraints[index]));
        rtl.push(set(result, whole.take().unwrap_or_else(|| opaque(Code::Unspec, Vec::new()))));
    }
    rtl.extend(whole);
    rtl.extend(effects.stores.then(|| modeless(Code::Clobber, [any_memory()])));
    rtl.extend(
        effects.writes.iter().map(|register| modeless(Code::Clobber, [modeless(Code::Reg, [atom(register.0)])])),
    );
    let operand = |index: usize| {
        let parameter =
            parameters.iter().position(|&parameter| parameter == index).map(|position| written.len() + position);
        match (parameter, written.iter().position(|&output| output == index)) {
            (None, Some(_)) if effects.reads_operand(index) => {
                Err(format!("'{}' is read, so it must be a parameter", field_name(index)))
            }
            (_, Some(number)) | (Some(number), None) => Ok(format!("%{number}")),
            (None, None) => subject.implied(machine, index).map_err(|reason| format!("{reason}; make it a parameter")),
        }
    };
    let operands = (0..subject.fields.len()).map(operand).collect::<std::result::Result<Vec<_>, _>>()?;
    let template = subject.template(machine, |index| operands[index].clone());
    Ok(build::insn(name, rtl, &subject.condition_with(&[]), &template))
}

/// The mode in which the semantics write a field, unless that is `X`.
fn written_mode(machine: &Machine, effects: &[Term], index: usize) -> Option<Mode> {
    let sets = effects.iter().filter(|effect| effect.kind == TermKind::Operation(Code::Set));
    sets.map(|set| machine[set.operands][0]).find(|place| place.kind == TermKind::Operand(index as u8))?.mode
}
