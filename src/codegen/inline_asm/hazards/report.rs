//! Puts a finding into words, and works out the edit that mends it.

use rcc_base::{Diagnostic, Fix, Location, Severity};
use rcc_machine::RegisterSet;

use super::super::Statement;
use super::interface::Interface;
use super::program::Kind;
use super::rules::{Fault, Finding};
use crate::Context;

/// A change to the statement.
enum Remedy {
    Constraint(usize, String),
    Clobbers(Vec<String>),
    Volatile,
    /// It cannot be made by changing one place.
    Advice(&'static str),
}

/// `all` are the statement's findings, from which every register that wants a clobber is gathered.
pub fn diagnostic(
    finding: &Finding,
    all: &[Finding],
    statement: Statement,
    interface: &Interface,
    context: &Context,
) -> Diagnostic {
    let asm = statement.asm;
    let name = |number: usize| match asm.operands[number].name {
        name if name.is_empty() => format!("%{number}"),
        name => format!("%[{name}]"),
    };
    let register_name = |register| context.machine.register_name(register);
    let constraint = |number: usize| asm.operands[number].spelling.as_str();
    let updated = |number: usize| Remedy::Constraint(number, constraint(number).replacen('=', "+", 1));
    let memory = || Remedy::Clobbers(vec!["memory".to_owned()]);
    let unlisted: RegisterSet = all
        .iter()
        .filter_map(|other| {
            if let Fault::Clobbered { register, .. } | Fault::Borrowed { register, .. } = other.fault {
                Some(register)
            } else {
                None
            }
        })
        .collect();
    let clobbers = || Remedy::Clobbers(unlisted.iter().map(|register| register_name(register).to_owned()).collect());
    let (message, operand, remedy) = match finding.fault {
        Fault::Clobbered { register, .. } => {
            let others = if unlisted.len() > 1 { format!(" and {} more", unlisted.len() - 1) } else { String::new() };
            (
                format!(
                    "the asm changes {}{others} without saying so, and the compiler may be keeping a value there",
                    register_name(register)
                ),
                None,
                clobbers(),
            )
        }
        Fault::Borrowed { register, operand } => {
            let (register, used) = (register_name(register), name(operand));
            (
                format!(
                    "the asm changes {register} and then uses {used}, which the compiler may have put in {register}"
                ),
                Some(operand),
                clobbers(),
            )
        }
        Fault::UnbalancedStack { .. } => (
            "the asm leaves the stack pointer changed, so the compiler loses its frame".to_owned(),
            None,
            Remedy::Advice("restore sp on every path"),
        ),
        Fault::InputWritten { input, .. } => (
            format!("the asm changes the input {}, whose register the compiler takes to keep its value", name(input)),
            Some(input),
            Remedy::Advice("make it an output with \"+\", of a copy if the value is still wanted"),
        ),
        Fault::InputStoredTo { input } => (
            format!("the asm stores to the input {}, so the compiler may go on using the old value", name(input)),
            Some(input),
            memory(),
        ),
        Fault::EarlyClobber { output, input, .. } => {
            let (modifier, rest) = constraint(output).split_at(constraint(output).len().min(1));
            let message = format!(
                "the asm writes {} and later reads {}, and the compiler may give both the same register",
                name(output),
                name(input)
            );
            (message, Some(output), Remedy::Constraint(output, format!("{modifier}&{}", rest.replace(',', ",&"))))
        }
        Fault::OutputRead { output } => (
            format!("the asm reads {} before writing it, and an \"=\" operand starts with no value", name(output)),
            Some(output),
            updated(output),
        ),
        Fault::RegisterRead { register } => (
            format!(
                "the asm reads {} before writing it, and nothing keeps a value there for it",
                register_name(register)
            ),
            None,
            Remedy::Advice("pass the value as an operand"),
        ),
        Fault::UnwrittenOutput { output, .. } => (
            format!("the asm can end without writing {}, and the code after it uses whatever is there", name(output)),
            Some(output),
            updated(output),
        ),
        Fault::HalfWritten { output, .. } => (
            format!(
                "{} takes two registers and the asm writes only the first, so its high half is whatever the second holds",
                name(output)
            ),
            Some(output),
            Remedy::Advice("give each half an output of its own"),
        ),
        Fault::UndeclaredAccess { stores: true, pointer } => (
            "the asm stores to memory without saying so, and the compiler may go on using the old contents".to_owned(),
            pointer,
            memory(),
        ),
        Fault::UndeclaredAccess { pointer, .. } => (
            "the asm loads from memory without saying so, and the compiler may drop or delay stores to it".to_owned(),
            pointer,
            memory(),
        ),
        Fault::PointerToSystemCall { pointer } => (
            format!(
                "the asm hands the pointer {} to the environment, and the compiler takes no memory to be touched",
                name(pointer)
            ),
            Some(pointer),
            memory(),
        ),
        Fault::NotVolatile { kind } => {
            let deed = match kind {
                Kind::Plain => "stores to memory",
                Kind::Volatile => "touches the processor's state",
                _ => "calls the environment",
            };
            (
                format!("the asm {deed} but is not volatile, so the compiler may move, merge or delete it"),
                None,
                Remedy::Volatile,
            )
        }
    };
    let location = context
        .diagnostics
        .sources()
        .location_in_string(asm.template_location, interface.template_offset(finding.offset));
    let mut diagnostic = Diagnostic::new(Severity::Warning(finding.warning()), location, message);
    let advice = match &remedy {
        Remedy::Constraint(_, constraint) => format!("write \"{constraint}\""),
        Remedy::Clobbers(names) => format!("add {} to the clobbers", quoted(names)),
        Remedy::Volatile => "write 'asm volatile'".to_owned(),
        Remedy::Advice(advice) => (*advice).to_owned(),
    };
    diagnostic.fix = fix(&remedy, statement, context).map(Box::new);
    match operand {
        Some(operand) => {
            diagnostic.with_note(asm.operands[operand].location, format!("{} is this operand; {advice}", name(operand)))
        }
        None => diagnostic.with_note(statement.function[statement.insn].location, advice),
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}

/// Where the parts of a statement are, counted from its keyword.
#[derive(Default)]
struct Outline {
    keyword_end: usize,
    /// The colon or the parenthesis that ends the template, the outputs, the inputs and so on.
    section_ends: Vec<usize>,
    /// The string literals that are directly in each section.
    strings: Vec<(usize, std::ops::Range<usize>)>,
}

fn outline(text: &[u8]) -> Option<Outline> {
    let keyword_end = text.iter().position(|&byte| !byte.is_ascii_alphabetic() && byte != b'_')?;
    let mut outline = Outline { keyword_end, ..Outline::default() };
    let (mut at, mut depth) = (keyword_end, 0);
    let skip_to = |from: usize, end: &[u8]| {
        Some(from + text.get(from..)?.windows(end.len()).position(|window| window == end)? + end.len() - 1)
    };
    loop {
        match (*text.get(at)?, text.get(at + 1)) {
            (quote @ (b'"' | b'\''), _) => {
                let start = at;
                at += 1;
                while *text.get(at)? != quote {
                    at += 1 + usize::from(text[at] == b'\\');
                }
                outline.strings.extend((depth == 1).then(|| (outline.section_ends.len(), start..at + 1)));
            }
            (b'/', Some(b'*')) => at = skip_to(at + 2, b"*/")?,
            (b'/', Some(b'/')) => at = skip_to(at, b"\n")?,
            (b'(', _) => depth += 1,
            (b':' | b')', _) if depth == 1 => {
                outline.section_ends.push(at);
                if text[at] == b')' {
                    return text[..keyword_end].windows(3).any(|window| window == b"asm").then_some(outline);
                }
            }
            (b')', _) => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The edit, if the statement is spelled out in one place.
fn fix(remedy: &Remedy, statement: Statement, context: &Context) -> Option<Fix> {
    const CLOBBERS: usize = 3;
    let sources = context.diagnostics.sources();
    let start: Location = sources.spelling(statement.function[statement.insn].location);
    let (text, offset) = sources.text_around(start)?;
    let outline = outline(&text[offset..])?;
    let in_section = |section: usize| {
        outline.strings.iter().filter(move |string| string.0 == section).map(|string| string.1.clone())
    };
    let (range, replacement) = match remedy {
        Remedy::Volatile => (outline.keyword_end..outline.keyword_end, " volatile".to_owned()),
        Remedy::Constraint(number, constraint) => {
            let old = format!("\"{}\"", statement.asm.operands[*number].spelling);
            (
                in_section(1).nth(*number).filter(|range| text[offset..][range.clone()] == *old.as_bytes())?,
                format!("\"{constraint}\""),
            )
        }
        // Colons would change the meaning of `%` in a basic asm.
        Remedy::Clobbers(_) if statement.asm.is_basic && statement.asm.template.as_bytes().contains(&b'%') => {
            return None;
        }
        Remedy::Clobbers(names) => match in_section(CLOBBERS).next_back() {
            Some(last) => (last.end..last.end, format!(", {}", quoted(names))),
            None if !statement.asm.clobbers.is_empty() => return None,
            None => {
                let sections = outline.section_ends.len().min(CLOBBERS + 1);
                let end = outline.section_ends[sections - 1];
                (end..end, format!("{} {}", " :".repeat(CLOBBERS + 1 - sections), quoted(names)))
            }
        },
        Remedy::Advice(_) => return None,
    };
    Some(Fix { location: start.advanced(range.start), length: range.len(), replacement })
}
