//! Output templates, which are parsed here into opcodes and recipes so that no text is left for the compiler to print.
//!
//! Some escapes are part of a mnemonic, and are replaced first: `%~` is `w` on RV64, `%iN` is `i` if operand N is a
//! constant, `%CN` is the code of operator N, and `%(A|B)` has a text for each alternative. Then genopcodes fits each line to an opcode's syntax.

use rcc_base::Diagnostic;
use rcc_machine::{Expression, Id, Machine, Opcode, OperandRole, Recipe, Span, TemplateLine};

use crate::Generator;
use crate::condition::{Scope, Term};
use crate::geninsn::Alternative;
use crate::genopcodes::{self, Argument, Placeholder};
use crate::genoperands::Place;
use crate::syntax::{Kind, Node, Result};

/// A parsed template, and what its opcodes say of the insn.
#[derive(Default)]
pub struct Output {
    pub lines: Span<TemplateLine>,
    pub must_split: bool,
    pub length: u32,
    pub type_name: String,
    pub latency: Option<u8>,
}

/// The template of each alternative. One that begins with `@` has a line for each.
pub fn alternative_texts(template: &Node, count: usize) -> Result<Vec<&str>> {
    if matches!(template.kind, Kind::Block(_)) || template.string()?.starts_with('*') {
        return Err(template.error("a template cannot be C code; use alternatives, or %{EXPRESSION} for a number"));
    }
    let Some(lines) = template.string()?.strip_prefix('@') else { return Ok(vec![template.string()?; count]) };
    let texts: Vec<_> = lines.trim().lines().map(str::trim).collect();
    if texts.len() == count {
        Ok(texts)
    } else {
        Err(template.error(format!("this needs a line for each of {count} alternatives, and has {}", texts.len())))
    }
}

/// Whether every mention of the operand is `%z`.
pub fn prints_only_as_zero(text: &str, operand: usize) -> bool {
    let mentions = text.split('%').skip(1).filter_map(|after| {
        let digits = after.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        (leading_number(digits)?.0 == operand).then(|| &after[..after.len() - digits.len()])
    });
    mentions.into_iter().all(|modifier| modifier == "z")
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The text with `%~` replaced in each way, and the condition for each.
pub fn for_each_xlen(generator: &mut Generator<'_>, text: &str, at: &Node) -> Result<Vec<(String, Term)>> {
    if !text.contains("%~") {
        return Ok(vec![(text.to_owned(), Expression::TRUE)]);
    }
    let is_64_bit = generator.compile_text("TARGET_64BIT", at.location, Scope::Target)?;
    Ok(vec![(text.replace("%~", ""), generator.not(is_64_bit)), (text.replace("%~", "w"), is_64_bit)])
}

pub fn parse(
    generator: &mut Generator<'_>,
    alternative: &Alternative<'_>,
    text: &str,
    template: &Node,
) -> Result<Output> {
    if text.trim() == "#" {
        return Ok(Output { must_split: true, length: 8, type_name: "multi".into(), ..Output::default() });
    }
    let mut parser = TemplateParser { generator, alternative, template, labels: Vec::new() };
    let text = parser.replace_mnemonic_escapes(text)?;
    let statements: Vec<_> = text.split([';', '\n']).map(split_label).collect();
    parser.labels = statements.iter().filter_map(|&(label, _)| label).collect();
    if parser.labels.iter().enumerate().any(|(index, label)| parser.labels[..index].contains(label)) {
        return Err(template.error("a template may define each label only once"));
    }
    let (mut lines, mut opcodes) = (Vec::new(), Vec::new());
    for (label, instruction) in statements {
        lines.extend(label.map(TemplateLine::Label));
        if !instruction.is_empty() {
            let (line, opcode) = parser.instruction(instruction)?;
            lines.push(line);
            opcodes.push(opcode);
        }
    }
    let machine = &mut *generator.machine;
    let (type_name, latency) = match opcodes[..] {
        [only] => (type_of(machine, only).to_owned(), machine[machine[only].notes].latency),
        _ => ("multi".to_owned(), None),
    };
    let length = opcodes.iter().map(|&opcode| size_of(machine, opcode)).sum();
    Ok(Output { lines: machine.add_all(lines), must_split: false, length, type_name, latency })
}

fn split_label(statement: &str) -> (Option<u8>, &str) {
    let labelled =
        statement.split_once(':').and_then(|(label, rest)| Some((Some(label.trim().parse().ok()?), rest.trim())));
    labelled.unwrap_or((None, statement.trim()))
}

/// An alias has the type of what it stands for.
fn type_of(machine: &Machine, opcode: Id<Opcode>) -> &str {
    match (&machine[machine[machine[opcode].notes].type_name], &machine[machine[opcode].expansion]) {
        ("", [only]) => type_of(machine, only.opcode),
        ("", [_, _, ..]) => "multi",
        (name, _) => name,
    }
}

fn size_of(machine: &Machine, opcode: Id<Opcode>) -> u32 {
    match (machine[opcode].size, &machine[machine[opcode].expansion]) {
        (0, []) => 4,
        (0, lines) => lines.iter().map(|line| size_of(machine, line.opcode)).sum(),
        (size, _) => size.into(),
    }
}

struct TemplateParser<'p, 'a> {
    generator: &'p mut Generator<'a>,
    alternative: &'p Alternative<'p>,
    template: &'p Node,
    labels: Vec<u8>,
}

impl TemplateParser<'_, '_> {
    fn error(&self, message: String) -> Diagnostic {
        self.template.error(message)
    }

    fn place(&self, number: usize) -> Result<Place> {
        let placement = self.alternative.placements.get(number);
        placement
            .map(|placement| placement.place)
            .ok_or_else(|| self.error(format!("the template uses operand {number}, which the pattern lacks")))
    }

    fn replace_mnemonic_escapes(&self, text: &str) -> Result<String> {
        let text = text.replace("%%", "%");
        let mut pieces = text.split('%');
        let mut replaced = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((choices, rest)) = piece.strip_prefix('(').and_then(|inner| inner.split_once(')')) {
                let choice = choices.split('|').nth(self.alternative.number);
                replaced
                    .extend([choice.ok_or_else(|| self.error(format!("'%({choices})' has too few choices")))?, rest]);
                continue;
            }
            match piece.split_at_checked(1).and_then(|(letter, after)| Some((letter, leading_number(after)?))) {
                Some(("i", (number, rest))) => {
                    replaced.extend([if self.place(number)? == Place::Immediate { "i" } else { "" }, rest])
                }
                Some(("C", (number, rest))) => {
                    let mut code = None;
                    self.alternative.source.rtl.walk(&mut |node| {
                        code = code.or((node.binds.map(usize::from) == Some(number)).then_some(node.code))
                    });
                    replaced.extend([
                        code.ok_or_else(|| self.error(format!("operand {number} is not a match_operator")))?.name(),
                        rest,
                    ]);
                }
                _ => replaced.extend(["%", piece]),
            }
        }
        Ok(replaced)
    }

    fn instruction(&mut self, line: &str) -> Result<(TemplateLine, Id<Opcode>)> {
        line.split([',', '(', ')', ' ', '\t'])
            .filter_map(operand_reference)
            .try_for_each(|(_, number)| self.place(number).map(drop))?;
        let resolved = genopcodes::resolve(self.generator, line, self.template.location, &|word| self.classify(word));
        let (opcodes, arguments) = resolved.map_err(|message| Diagnostic::error(self.location_of(line), message))?;
        let recipes = arguments.iter().map(|argument| self.recipe(argument)).collect::<Result<Vec<_>>>()?;
        for argument in &arguments {
            if let Argument::Base(text) = argument {
                self.check_displacement(
                    text,
                    arguments.iter().any(|other| matches!(other, Argument::Displacement(_))),
                )?;
            }
        }
        let line = TemplateLine::Instruction {
            opcodes: self.generator.share(&opcodes),
            operands: self.generator.share(&recipes),
        };
        Ok((line, opcodes[0]))
    }

    fn classify(&self, word: &str) -> Option<Placeholder> {
        if word.starts_with("%{") || self.label(word).is_some() {
            return Some(Placeholder::Value);
        }
        let (modifier, number) = operand_reference(word)?;
        Some(match self.place(number).ok()? {
            Place::Memory => Placeholder::Memory,
            Place::Immediate if modifier == "z" && self.is_zero(number) => Placeholder::Register,
            Place::Immediate | Place::Nowhere => Placeholder::Value,
            Place::Register | Place::RegisterOrZero | Place::Tied(_) => Placeholder::Register,
        })
    }

    /// An opcode with no field for a displacement would drop one.
    fn check_displacement(&self, text: &str, has_field: bool) -> Result<()> {
        let kind = self.alternative.arguments[self.slot(text)? as usize + 1].kind;
        if has_field || kind == (rcc_machine::ArgumentKind::Displacement { is_allowed: false }) {
            return Ok(());
        }
        Err(self.error(format!("this instruction takes no displacement, so the constraint of '{text}' must be 'A'")))
    }

    fn recipe(&mut self, argument: &Argument<'_>) -> Result<Recipe> {
        Ok(match *argument {
            Argument::Register(register) => Recipe::Register(register),
            Argument::Integer(value) => Recipe::Integer(value),
            Argument::Base(text) => Recipe::Argument(self.slot(text)?),
            Argument::Displacement(text) => Recipe::Argument(self.slot(text)? + 1),
            Argument::Relocated(relocation, text) => match self.label(text) {
                Some(label) => Recipe::RelocatedLabel { relocation, label },
                None => Recipe::Relocated { relocation, argument: self.slot(text)? },
            },
            Argument::Text(text) => self.placeholder(text)?,
        })
    }

    fn label(&self, text: &str) -> Option<u8> {
        text.strip_suffix(['b', 'f'])?.parse().ok().filter(|label| self.labels.contains(label))
    }

    fn slot(&self, text: &str) -> Result<u8> {
        let (_, number) =
            operand_reference(text).ok_or_else(|| self.error(format!("'{text}' is not an operand of the pattern")))?;
        self.place(number)?;
        self.alternative.operands[number]
            .argument
            .ok_or_else(|| self.error(format!("operand {number} is not an input")))
    }

    fn placeholder(&mut self, text: &str) -> Result<Recipe> {
        let operands = &self.alternative.source.operands;
        if let Some(label) = self.label(text) {
            return Ok(Recipe::LocalLabel(label));
        }
        if let Some(expression) = text.strip_prefix("%{").and_then(|inner| inner.strip_suffix('}')) {
            let term = self.generator.compile_text(
                expression,
                self.location_of(expression),
                Scope::Pattern(operands.len()),
            )?;
            return Ok(self.generator.constant_value(term).map_or(Recipe::Computed(term), Recipe::Integer));
        }
        let (modifier, number) = operand_reference(text)
            .ok_or_else(|| self.error(format!("'{text}' is not a register, a number or an operand")))?;
        let place = self.place(number)?;
        match (modifier, self.alternative.operands[number].result) {
            ("" | "l", _) if operands[number].role == OperandRole::Label => Ok(Recipe::BranchTarget),
            ("" | "z", Some(result)) => Ok(Recipe::Result(result)),
            ("z", None) if place == Place::RegisterOrZero || self.is_zero(number) => {
                Ok(Recipe::ArgumentOrZero(self.slot(text)?))
            }
            ("" | "z" | "c", None) => Ok(Recipe::Argument(self.slot(text)?)),
            _ => Err(self.error(format!("'%{modifier}' is not a modifier that a template can use here"))),
        }
    }

    /// Whether the operand is a constant that can only be zero.
    fn is_zero(&self, number: usize) -> bool {
        let placement = &self.alternative.placements[number];
        placement.place == Place::Immediate
            && placement.constraints.iter().all(|&id| self.generator.machine[id].range == Some((0, 0)))
    }

    fn location_of(&self, piece: &str) -> rcc_base::Location {
        let offset = self.template.string().ok().and_then(|text| text.find(piece));
        offset.map_or(self.template.location, |offset| self.template.location_in_string(offset))
    }
}

/// The modifier and the number of `%z1`.
fn operand_reference(text: &str) -> Option<(&str, usize)> {
    let after = text.strip_prefix('%')?;
    let digits = after.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    Some((&after[..after.len() - digits.len()], digits.parse().ok()?))
}
