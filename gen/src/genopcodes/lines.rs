//! Matches a line of assembly that has placeholders, as an output template or an expansion has, to an opcode.

use rcc_base::{Arrange, Location};
use rcc_machine::{Field, FieldKind, Id, Machine, Opcode, OpcodeKind, OpcodeOperand, Register, Relocation};

use crate::Generator;
use crate::syntax::parse_integer;

/// What a line gives for one operand of its opcode.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Argument<'t> {
    Register(Register),
    /// A number, a keyword's value, or the default of an operand that was left out.
    Integer(i64),
    /// A placeholder, which is the caller's to interpret.
    Text(&'t str),
    Relocated(Id<Relocation>, &'t str),
    /// The two halves of a memory placeholder.
    Base(&'t str),
    Displacement(&'t str),
}

/// What a placeholder will turn out to be.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Placeholder {
    Register,
    /// A number, a symbol or a label.
    Value,
    /// `offset(base)`.
    Memory,
}

/// Finds the opcode that `line` names, followed by its namesakes that the line also suits, and what the line gives for
/// each of its operands. `placeholder` classifies a word, or gives `None` if it is to be taken literally.
///
/// A derived pattern has only the opcode that it was derived from. In a user's description, the opcodes of the file
/// that `line` is in come first, and then those of the user's other files.
pub fn resolve<'t>(
    generator: &Generator<'_>,
    line: &'t str,
    location: Location,
    placeholder: &dyn Fn(&str) -> Option<Placeholder>,
) -> Result<(Vec<Id<Opcode>>, Vec<Argument<'t>>), String> {
    let machine = &*generator.machine;
    let (mnemonic, operands) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let arguments = |id| Matcher { machine, placeholder, rest: operands.trim_start() }.arguments(&machine[id]);
    let mut namesakes: Vec<_> = machine.opcodes_named(mnemonic).collect();
    if let Some(own) = generator.derived_from.filter(|own| namesakes.contains(own)) {
        namesakes = vec![own];
    } else if generator.is_extension {
        let file = generator.diagnostics.sources().position(location).map_or("", |position| position.file.as_str());
        namesakes.arrange_by_key(|&id| {
            (id.index() < generator.inherited_opcodes, &machine[machine[id].origin.file] != file)
        });
    }
    if let Some((first, found)) = namesakes.iter().find_map(|&id| Some((id, arguments(id)?))) {
        let is_variant = |one, other| machine.variants(one).any(|id| id == other);
        namesakes
            .retain(|&id| (is_variant(first, id) || is_variant(id, first)) && arguments(id).as_ref() == Some(&found));
        return Ok((namesakes, found));
    }
    Err(match machine.opcodes_named(mnemonic).next() {
        Some(id) => format!("these operands do not suit '{}'", machine.opcode_syntax(id)),
        None => crate::syntax::unknown(Default::default(), "mnemonic", mnemonic, machine.names::<Opcode>()).message,
    })
}

struct Matcher<'m, 't> {
    machine: &'m Machine,
    placeholder: &'m dyn Fn(&str) -> Option<Placeholder>,
    rest: &'t str,
}

impl<'t> Matcher<'_, 't> {
    fn arguments(mut self, opcode: &Opcode) -> Option<Vec<Argument<'t>>> {
        let machine = self.machine;
        let operands = &machine[opcode.operands];
        let mut arguments = Vec::new();
        // A memory placeholder brings its own parentheses.
        let mut is_closed = false;
        while let Some(operand) = operands.get(arguments.len()) {
            let (field, start) = (&machine[operand.field], self.rest);
            let prefix = machine[operand.prefix].get(usize::from(std::mem::take(&mut is_closed))..)?;
            let is_displacement = operands.get(arguments.len() + 1).is_some_and(|next| &machine[next.prefix] == "(");
            if let Some(word) = prefix.strip_suffix('(').and_then(|before| self.memory(before)) {
                arguments.push(Argument::Base(word));
                is_closed = true;
            } else if let Some(word) = is_displacement.then(|| self.memory(prefix)).flatten() {
                arguments.extend([Argument::Displacement(word), Argument::Base(word)]);
                is_closed = true;
            } else if let Some(argument) =
                self.eat(prefix).and_then(|()| self.argument(opcode, operand, is_displacement))
            {
                arguments.push(argument);
            } else {
                self.rest = start;
                self.eat(prefix.strip_suffix(',').unwrap_or(prefix))?;
                arguments.push(Argument::Integer(field.default?));
            }
        }
        self.eat(machine[opcode.suffix].get(usize::from(is_closed)..)?)?;
        self.rest.is_empty().then_some(arguments)
    }

    fn eat(&mut self, punctuation: &str) -> Option<()> {
        for character in punctuation.chars() {
            self.rest = self.rest.strip_prefix(character)?.trim_start();
        }
        Some(())
    }

    /// Takes `prefix` and a memory placeholder, or nothing.
    fn memory(&mut self, prefix: &str) -> Option<&'t str> {
        let start = self.rest;
        let word = self.eat(prefix).map(|()| self.word(false));
        let word = word.filter(|word| (self.placeholder)(word) == Some(Placeholder::Memory));
        self.rest = if word.is_some() { self.rest } else { start };
        word
    }

    fn word(&mut self, is_register: bool) -> &'t str {
        let is_end = |character: char| ",(){}! \t".contains(character) || (is_register && character == '-');
        let end = match self.rest.starts_with("%{") {
            true => self.rest.find('}').map(|brace| brace + 1),
            false => self.rest.find(is_end),
        };
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn argument(&mut self, opcode: &Opcode, operand: &OpcodeOperand, is_displacement: bool) -> Option<Argument<'t>> {
        let machine = self.machine;
        let field = &machine[operand.field];
        let word = self.word(field.kind == FieldKind::Register);
        if word.is_empty() {
            return is_displacement.then_some(Argument::Integer(0));
        }
        if let Some(relocation) = word.strip_prefix('%').and_then(|name| machine.find::<Relocation>(name)) {
            self.eat("(")?;
            let target = self.word(false);
            self.eat(")")?;
            let takes_it = machine[operand.relocations].iter().any(|&id| machine[id].operator == Some(relocation));
            let passes_it_on = opcode.kind != OpcodeKind::Instruction && field.kind == FieldKind::Integer;
            return (takes_it || passes_it_on).then_some(Argument::Relocated(relocation, target));
        }
        match (self.placeholder)(word) {
            Some(Placeholder::Memory) => None,
            Some(kind) => {
                ((kind == Placeholder::Register) == (field.kind == FieldKind::Register)).then_some(Argument::Text(word))
            }
            None => literal(machine, field, word),
        }
    }
}

fn literal<'t>(machine: &Machine, field: &Field, word: &str) -> Option<Argument<'t>> {
    if let Some(value) = machine.keyword_value(field, word) {
        return Some(Argument::Integer(value));
    }
    match field.kind {
        FieldKind::Register => {
            let registers = field.substitute.map_or(field.registers, |(_, others)| field.registers | others);
            machine.lookup_register(word).filter(|&register| registers.contains(register)).map(Argument::Register)
        }
        FieldKind::Integer | FieldKind::PcRelative => {
            parse_integer(word).filter(|&value| field.store(value, 64).is_some()).map(Argument::Integer)
        }
        FieldKind::Keyword | FieldKind::Symbol => None,
    }
}
