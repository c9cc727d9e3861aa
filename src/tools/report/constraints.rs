//! `rcc-md explain`, and the reference page for constraints.

use rcc_machine::{Constraint, ConstraintType, Machine, RegisterClass, TargetMachine};

use super::{flagged, lack_text, register_ranges, section};
use rcc_gen::syntax::unknown;

fn kind_name(kind: ConstraintType) -> &'static str {
    match kind {
        ConstraintType::Unknown => "unknown",
        ConstraintType::Register => "register",
        ConstraintType::ConstInt => "integer",
        ConstraintType::Memory => "memory",
        ConstraintType::Address => "address",
        ConstraintType::FixedForm => "other",
    }
}

/// Explains each constraint in a string such as `=&rJ`.
pub fn explain(machine: &TargetMachine<'_>, text: &str) -> Result<String, String> {
    let mut sections = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|character: char| "=+&%?!*, ".contains(character));
        if rest.is_empty() && !sections.is_empty() {
            return Ok(sections.join("\n"));
        }
        let id = machine
            .lookup_constraint(rest)
            .ok_or_else(|| unknown(Default::default(), "constraint", rest, machine.names::<Constraint>()).message)?;
        let constraint = &machine[id];
        rest = &rest[constraint.name.len()..];
        let class = machine.reg_class_for_constraint(id);
        let is_off = constraint.kind == ConstraintType::Register && class == RegisterClass::NO_REGS;
        let facts = [
            ("kind", kind_name(constraint.kind).to_owned()),
            (
                "accepts",
                flagged(&[
                    (constraint.allows_register(), "register"),
                    (constraint.allows_memory(), "memory"),
                    (constraint.allows_constant(), "constant"),
                ]),
            ),
            (
                "class",
                if constraint.allows_register() { machine[machine[class].name].to_owned() } else { String::new() },
            ),
            ("registers", register_ranges(machine, machine[class].registers & machine.present_registers())),
            ("range", constraint.range.map_or(String::new(), |(low, high)| format!("{low} to {high}"))),
            ("condition", machine[constraint.source].to_owned()),
            (
                "available",
                if is_off { format!("no: {}", lack_text(machine.lack(constraint.class))) } else { "yes".into() },
            ),
            ("defined at", machine.origin_text(constraint.origin)),
        ];
        sections
            .push(section(&format!("'{}': {}", &machine[constraint.name], &machine[constraint.documentation]), &facts));
    }
}

/// A page of Markdown.
pub fn constraint_reference(machine: &Machine) -> String {
    let mut page =
        String::from("# Constraints\n\n`rcc-md doc constraints` writes this page from the machine description.\n\n");
    page += "| constraint | kind | meaning |\n|---|---|---|\n";
    for constraint in machine.constraints.iter().filter(|constraint| !constraint.documentation.is_empty()) {
        page += &format!(
            "| `{}` | {} | {} |\n",
            &machine[constraint.name],
            kind_name(constraint.kind),
            &machine[constraint.documentation]
        );
    }
    page
}
