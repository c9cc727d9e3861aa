//! The description explaining itself: what `rcc-md` prints.

mod constraints;
mod dump;
mod opcodes;
mod operations;
mod patterns;

use rcc_machine::{Lack, Machine, Opcode, Pattern, RegisterSet, TargetMachine};

pub use constraints::{constraint_reference, explain};
pub use dump::dump;
pub use opcodes::instruction_reference;
pub use operations::operation_reference;
pub use patterns::check;

use rcc_gen::syntax::unknown;

/// Every opcode and pattern of that name.
pub fn show(machine: &TargetMachine<'_>, name: &str) -> Result<String, String> {
    let opcodes = machine.opcodes_named(name).map(|opcode| opcodes::show(machine, opcode));
    let is_named = |pattern: &&Pattern| machine[pattern.name].trim_start_matches('*') == name.trim_start_matches('*');
    let patterns: Vec<_> = machine.patterns.iter().filter(is_named).collect();
    // Copies that are for other targets are shown only if there is nothing else.
    let has_enabled = patterns.iter().any(|pattern| machine.holds(pattern.guard));
    let patterns = patterns.into_iter().filter(|pattern| !has_enabled || machine.holds(pattern.guard));
    let sections: Vec<_> = opcodes.chain(patterns.map(|pattern| patterns::show(machine, pattern))).collect();
    if sections.is_empty() {
        let names = machine.names::<Opcode>().chain(machine.names::<Pattern>());
        return Err(unknown(Default::default(), "opcode or pattern", name, names).message);
    }
    Ok(sections.join("\n"))
}

/// A heading and its facts, of which the empty ones are left out.
fn section(heading: &str, facts: &[(&str, String)]) -> String {
    let lines = facts.iter().filter(|(_, text)| !text.is_empty());
    let lines = lines.map(|(label, text)| format!("  {label:<13}{}\n", text.replace('\n', "\n               ")));
    std::iter::once(format!("{heading}\n")).chain(lines).collect()
}

/// The words whose flags are set.
fn flagged(words: &[(bool, &str)]) -> String {
    words.iter().filter_map(|&(is_set, word)| is_set.then_some(word)).collect::<Vec<_>>().join(", ")
}

/// Runs of neighbours, by their numbered names: `x8-x15`.
fn register_ranges(machine: &Machine, registers: RegisterSet) -> String {
    let mut runs: Vec<(rcc_machine::Register, rcc_machine::Register)> = Vec::new();
    for register in registers.iter() {
        match runs.last_mut() {
            Some((_, last)) if last.0 + 1 == register.0 && machine.register_number(register) > 0 => *last = register,
            _ => runs.push((register, register)),
        }
    }
    let name = |register| match register {
        rcc_machine::Register(..96) => {
            format!("{}{}", &machine[machine.register_file(register).name], machine.register_number(register))
        }
        _ => machine.register_name(register).to_owned(),
    };
    let text = |&(first, last)| if first == last { name(first) } else { format!("{}-{}", name(first), name(last)) };
    runs.iter().map(text).collect::<Vec<_>>().join(",")
}

/// Why something is off for this target.
fn lack_text(lack: Lack<'_>) -> String {
    match (lack.extension, lack.xlen, lack.condition) {
        (Some(extension), _, Some(condition)) => format!("{condition} is false without the '{extension}' extension"),
        (Some(extension), ..) => format!("it needs the '{extension}' extension"),
        (_, Some(xlen), _) => format!("it needs RV{xlen}"),
        (_, _, Some(condition)) => format!("{condition} is false"),
        _ => "its condition is false".into(),
    }
}

fn availability(machine: &TargetMachine<'_>, guard: rcc_machine::Id<rcc_machine::Guard>) -> String {
    if machine.holds(guard) { "yes".into() } else { format!("no: {}", lack_text(machine.lack(machine[guard].test))) }
}
