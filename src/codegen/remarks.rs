//! `-fopt-info-md`: where a user's patterns were used, and what stopped those that nearly were.

use rcc_base::{Arrange, Location};
use rcc_machine::{Id, InsnCode, Mismatch, Pattern, Stage, Subject, TargetMachine, TemplateLine};

use crate::Context;

fn title(machine: &TargetMachine, pattern: &Pattern) -> String {
    let name = if pattern.name.is_empty() { "the rule".into() } else { format!("'{}'", &machine[pattern.name]) };
    format!("{name} ({})", machine.origin_text(pattern.origin))
}

/// Whether `-fwhy-not` asks about this line.
pub fn is_line_in_question(context: &Context, location: Location) -> bool {
    context.options.question.as_ref().is_some_and(|&(_, line)| {
        let sources = context.diagnostics.sources();
        sources.position(sources.expansion_point(location)).is_some_and(|position| position.line == line)
    })
}

/// Whether `-fwhy-not` asks about this pattern, by its own name or by that of an instruction in it.
pub fn is_pattern_in_question(context: &Context, pattern: &Pattern) -> bool {
    let (machine, Some((name, _))) = (context.machine, &context.options.question) else { return false };
    let mut lines = pattern.insns().ids().flat_map(|code| &machine[machine[code].template]);
    machine[pattern.name].trim_start_matches('*') == name
        || lines.any(|line| match *line {
            TemplateLine::Instruction { opcodes, .. } => machine.is_text(machine[machine[opcodes][0]].mnemonic, name),
            _ => false,
        })
}

fn is_in_question(context: &Context, location: Location, pattern: &Pattern) -> bool {
    is_line_in_question(context, location) && is_pattern_in_question(context, pattern)
}

pub fn used(context: &Context, location: Location, pattern: &Pattern) {
    if is_in_question(context, location, pattern) {
        context.unit.is_question_moot.set(true);
    }
    if context.options.report_patterns && pattern.is_extension {
        context.diagnostics.note(location, &format!("used {}", title(context.machine, pattern)));
    }
}

pub fn used_insn(context: &Context, location: Location, code: InsnCode) {
    used(context, location, &context.machine[context.machine[code].pattern]);
}

/// Reports each of the user's patterns whose shape fits `root` and which was not chosen. `price` gives what a match
/// would have cost, and `paid` is the price of the choice that was made.
pub fn missed<S: Subject>(
    context: &Context,
    location: Location,
    (subject, root): (&S, S::Node),
    (chosen, paid): (Id<Pattern>, u32),
    price: impl Fn(Id<Pattern>, &[S::Node]) -> Option<u32>,
) {
    let machine = context.machine;
    // Of a pattern's copies and commuted forms, the one that came nearest speaks for all.
    let mut misses: Vec<(&Pattern, u8, String)> = Vec::new();
    machine.recognize_at(Stage::Select, subject, root, |id, outcome| {
        let pattern = &machine[id];
        let is_wanted =
            context.options.report_patterns && pattern.is_extension || is_in_question(context, location, pattern);
        if !is_wanted || pattern.origin == machine[chosen].origin {
            return;
        }
        let operand = |number: u8| machine[pattern.operands][usize::from(number)];
        let (nearness, reason) = match outcome.map(|nodes| price(id, nodes)) {
            Err(Mismatch::Guard) => (0, "this target does not have it".into()),
            Err(Mismatch::Duplicate { operand }) => {
                (1, format!("the uses of operand {operand} are not the same value"))
            }
            Err(Mismatch::Mode { operand: number }) => {
                (2, format!("operand {number} is not of mode {}", operand(number).mode))
            }
            Err(Mismatch::Predicate { operand: number }) => {
                let name = operand(number).predicate.map_or("", |predicate| &machine[machine[predicate].name]);
                (3, format!("operand {number} fails the predicate '{name}'"))
            }
            Err(Mismatch::Condition) => (4, format!("its condition is false: {}", &machine[pattern.condition_source])),
            Ok(None) => (5, "the operands fit none of its constraints".into()),
            Ok(Some(price)) => (6, format!("it costs {price}, and '{}' costs {paid}", &machine[machine[chosen].name])),
        };
        misses.push((pattern, nearness, reason));
    });
    misses.arrange_by_key(|(pattern, nearness, _)| (pattern.origin.file, pattern.origin.line, u8::MAX - nearness));
    misses.dedup_by_key(|(pattern, ..)| pattern.origin);
    for (pattern, _, reason) in misses {
        context.diagnostics.note(location, &format!("did not use {}: {reason}", title(machine, pattern)));
    }
}
