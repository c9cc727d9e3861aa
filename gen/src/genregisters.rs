//! Register files, names, classes and roles.

use nom::Offset;
use rcc_machine::{
    Guard, Machine, Mode, Register, RegisterClass, RegisterDefinition, RegisterFile, RegisterName, RegisterRole,
    RegisterUse,
};

use crate::Generator;
use crate::generator::mode_named;
use crate::syntax::{Form, Node, Result, comma_list, unknown};

/// `(define_register_file "PREFIX" COUNT (mode M) (condition "C"))`. A file of one register also answers to its prefix.
pub fn define_register_file(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let first = generator.machine.registers.len();
    let count = form.take("a count")?;
    let room = Register::LIMIT - 1 - first;
    let mut file = RegisterFile {
        name: generator.unique_name("register file", name, |_: &RegisterFile| None)?,
        first: Register(first as u8),
        count: count.integer_in(1..=room as i64)? as u8,
        mode: Mode::Void,
        guard: Guard::ALWAYS,
    };
    for clause in form.remaining() {
        let mut clause = clause.form()?;
        match clause.name {
            "mode" => {
                let mode = clause.take("a mode")?;
                file.mode = mode_named(mode, Some(mode.atom()?).filter(|&name| name != "X"))?;
            }
            "condition" => file.guard = generator.guard_of(clause.take("a condition")?)?,
            other => return Err(clause.node.unknown("clause", other, ["mode", "condition"])),
        }
        clause.finish()?;
    }
    let names = (0..file.count).map(|index| Ok(format!("{}{index}", name.word()?))).collect::<Result<Vec<_>>>()?;
    names.iter().try_for_each(|text| check_unused(generator, name, text))?;
    let id = generator.machine.add(file);
    for (register, text) in file.registers().iter().zip(&names) {
        let name = add_name(generator, text, register);
        generator.machine.add(RegisterDefinition { name, file: id });
    }
    if file.count == 1 && generator.machine.lookup_register(name.word()?).is_none() {
        add_name(generator, name.word()?, file.first);
    }
    Ok(())
}

fn check_unused(generator: &Generator<'_>, at: &Node, name: &str) -> Result<()> {
    generator.machine.lookup_register(name).map_or(Ok(()), |_| Err(generator.duplicate("register", at, name, None)))
}

fn add_name(generator: &mut Generator<'_>, name: &str, register: Register) -> rcc_machine::Text {
    let name = generator.text(name);
    generator.machine.add(RegisterName { name, register });
    name
}

/// `(define_register_names "REGISTERS" "NAME NAME ...")` gives the names that are printed.
pub fn define_register_names(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let registers = register_list(generator.machine, form.take("registers")?)?;
    let names = form.take("their names")?;
    if names.string()?.split_whitespace().count() != registers.len() {
        return Err(names.error(format!("expected {} names", registers.len())));
    }
    for (register, name) in registers.into_iter().zip(names.string()?.split_whitespace()) {
        check_unused(generator, names, name)?;
        generator.machine.registers.to_mut()[register.index()].name = add_name(generator, name, register);
    }
    Ok(())
}

/// `(define_register_alias "NAME" "REGISTER")`
pub fn define_register_alias(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let (name, target) = (form.take("a name")?, form.take("a register")?);
    check_unused(generator, name, name.word()?)?;
    let register = register_named(generator.machine, target.word()?, target.location)?;
    add_name(generator, name.word()?, register);
    Ok(())
}

/// `(define_register_class "NAME" "REGISTERS")`
pub fn define_register_class(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let class = RegisterClass {
        name: generator.new_name("class", name, |old: &RegisterClass| Some(old.origin))?,
        registers: register_list(generator.machine, form.take("registers")?)?.into_iter().collect(),
        origin: generator.origin(name.location),
    };
    generator.machine.add(class);
    Ok(())
}

/// `(define_register_use ROLE "REGISTERS" "CONDITION")`
pub fn define_register_use(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let role = form.take("a role")?;
    let role = match role.word()? {
        "absent" => RegisterRole::Absent,
        "fixed" => RegisterRole::Fixed,
        "callee_saved" => RegisterRole::CalleeSaved,
        other => return Err(role.unknown("role", other, ["absent", "fixed", "callee_saved"])),
    };
    let registers = register_list(generator.machine, form.take("registers")?)?.into_iter().collect();
    let guard = form.optional().map_or(Ok(Guard::ALWAYS), |condition| generator.guard_of(condition))?;
    generator.machine.add(RegisterUse { role, registers, guard });
    Ok(())
}

/// `(define_allocation_order "REGISTERS")`. Those that no such list names come last. A list that names a register again
/// overrules the earlier ones.
pub fn define_allocation_order(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let listed = register_list(generator.machine, form.take("registers")?)?;
    let earlier = std::mem::take(generator.machine.allocation_order.to_mut());
    let overrules = listed.iter().any(|register| earlier.contains(register));
    let lists = if overrules { [listed, earlier] } else { [earlier, listed] };
    for register in lists.concat() {
        if !generator.machine.allocation_order.contains(&register) {
            generator.machine.add(register);
        }
    }
    Ok(())
}

pub fn register_named(machine: &Machine, name: &str, location: rcc_base::Location) -> Result<Register> {
    machine.lookup_register(name).ok_or_else(|| unknown(location, "register", name, machine.names::<RegisterName>()))
}

/// Reads `"t3-t4,a0"`. A range counts through names where they share a stem, as `s0-s11` does, and else through numbers.
pub fn register_list(machine: &Machine, list: &Node) -> Result<Vec<Register>> {
    let text = list.string()?;
    let mut registers = Vec::new();
    for item in comma_list(text) {
        let location = list.location_in_string(text.offset(item));
        let (first, last) = item.split_once('-').map_or((item, item), |(first, last)| (first.trim(), last.trim()));
        let (low, high) = (register_named(machine, first, location)?, register_named(machine, last, location)?);
        match split_number(first).zip(split_number(last)) {
            Some(((stem, from), (other_stem, to))) if stem == other_stem => {
                for number in either_way(from, to) {
                    registers.push(register_named(machine, &format!("{stem}{number}"), location)?);
                }
            }
            _ => registers.extend(either_way(low.0, high.0).map(Register)),
        }
    }
    Ok(registers)
}

fn split_number(name: &str) -> Option<(&str, u8)> {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

fn either_way(from: u8, to: u8) -> impl Iterator<Item = u8> {
    (0..=from.abs_diff(to)).map(move |step| if from <= to { from + step } else { from - step })
}
