//! The RTL of a `semantics` clause, and the effects that follow from it or are declared in its place.

use rcc_machine::{Code, CodeClass, Effects, Field, FieldKind, Flow, Machine, Mode, Register, Span, Term, TermKind};

use super::{Operands, packed};
use crate::generator::mode_named;
use crate::genregisters::register_list;
use crate::syntax::{Form, Kind, Node, Result, split_mode};
use crate::{Generator, operations};

/// A mode, or `None` for `X`.
type Width = Option<Mode>;

const WORD: Width = None;
const VOID: Width = Some(Mode::Void);

fn width_name(width: Width) -> &'static str {
    width.map_or("X", Mode::name)
}

fn written_width(node: &Node, name: Option<&str>) -> Result<Option<Width>> {
    name.map(|name| if name == "X" { Ok(WORD) } else { mode_named(node, Some(name)).map(Some) }).transpose()
}

pub fn compile(generator: &mut Generator<'_>, effects: &[Node], operands: &Operands) -> Result<Span<Term>> {
    let expanded = |effect| operations::expand(generator.machine, effect).map(std::borrow::Cow::into_owned);
    let mut effects = effects.iter().map(expanded).collect::<Result<Vec<_>>>()?;
    let mut compiler = Compiler { generator, operands, listed: None };
    let alike = effects.iter().any(packed::has_lanes).then(|| packed::alike(&effects));
    if alike.is_some() {
        effects = effects.iter().map(packed::scalar).collect::<Result<_>>()?;
    }
    let terms = effects.iter().map(|effect| compiler.effect(effect)).collect::<Result<Vec<_>>>()?;
    if let Some(alike) = alike {
        compiler.add_packed_rule(alike)?;
    }
    Ok(generator.share(&terms))
}

struct Compiler<'c, 'g> {
    generator: &'c mut Generator<'g>,
    operands: &'c Operands,
    /// Within `for_registers`, the values of `each` and `rank`.
    listed: Option<(Register, i64)>,
}

impl Compiler<'_, '_> {
    fn term(&mut self, kind: TermKind, mode: Width, operands: &[Term]) -> Term {
        Term { kind, mode, operands: self.generator.share(operands) }
    }

    /// For the opcode that is about to be added.
    fn add_packed_rule(&mut self, alike: Option<packed::Alike>) -> Result<()> {
        let opcode = rcc_machine::Id::new(self.generator.machine.opcodes.len());
        let mut rule = rcc_machine::PackedRule {
            opcode,
            lane: Mode::Void,
            lanes: 0,
            each: Span::EMPTY,
            packed_operands: 0,
            is_summed: false,
            addend: None,
        };
        if let Some(packed::Alike { each, packed, shape, is_summed, addend }) = alike {
            let position = |name: &str| self.operands.position(self.generator, split_mode(name).0).map(|it| it as u8);
            rule.packed_operands = packed.iter().filter_map(|name| position(name)).fold(0, |all, it| all | 1 << it);
            rule.addend = addend.as_ref().and_then(|addend| position(addend.atom().ok()?));
            (rule.lane, rule.lanes, rule.is_summed) = (shape.lane, shape.lanes as u8, is_summed);
            if rule.addend.is_some() == addend.is_some() {
                let term = self.value(&each, Some(shape.lane))?;
                rule.each = self.generator.share(&[term]);
            }
        }
        self.generator.machine.add(rule);
        Ok(())
    }

    fn effect(&mut self, node: &Node) -> Result<Term> {
        let mut form = node.form()?;
        let (code, operands) = match form.name {
            "set" => (Code::Set, self.assignment(form.take("a destination")?, form.take("a value")?)?.to_vec()),
            "if" => {
                (Code::If, vec![self.value(form.take("a condition")?, WORD)?, self.effect(form.take("an effect")?)?])
            }
            "parallel" => {
                let effects = form.take("a vector of effects")?.vector()?;
                (Code::Parallel, effects.iter().map(|effect| self.effect(effect)).collect::<Result<_>>()?)
            }
            "for_registers" if self.listed.is_none() => {
                (Code::Parallel, self.for_registers(form.take("registers")?, form.take("an effect")?)?)
            }
            "use" => (Code::Use, vec![self.value(form.take("a value")?, WORD)?]),
            "clobber" => (Code::Clobber, vec![self.destination(form.take("a destination")?)?]),
            "unspec" | "unspec_volatile" => return self.primitive(form, VOID),
            other => return Err(node.unknown("effect", other, ["set", "if", "use", "clobber", "unspec_volatile"])),
        };
        form.finish()?;
        Ok(self.term(TermKind::Operation(code), VOID, &operands))
    }

    /// A copy of the effect for each register. The last has the rank 1.
    fn for_registers(&mut self, list: &Node, effect: &Node) -> Result<Vec<Term>> {
        let registers = register_list(self.generator.machine, list)?;
        let mut copies = Vec::new();
        for (index, &register) in registers.iter().enumerate() {
            self.listed = Some((register, (registers.len() - index) as i64));
            copies.push(self.effect(effect)?);
        }
        self.listed = None;
        Ok(copies)
    }

    fn destination(&mut self, node: &Node) -> Result<Term> {
        let term = self.value(node, WORD)?;
        match term.kind {
            TermKind::Operand(index) if self.operands.fields[usize::from(index)].kind == FieldKind::Register => {
                Ok(term)
            }
            TermKind::Register(_) | TermKind::Pc | TermKind::Operation(Code::Mem) => Ok(term),
            _ => Err(node.error("only a register, memory or 'pc' can be set")),
        }
    }

    fn assignment(&mut self, destination: &Node, source: &Node) -> Result<[Term; 2]> {
        let place = self.destination(destination)?;
        let mut value = self.value(source, place.mode)?;
        check_width(source, value, place.mode)?;
        // `(set pc boff)` is short for `(set pc (plus:X pc boff))`.
        if let (TermKind::Pc, TermKind::Operand(index)) = (place.kind, value.kind)
            && self.operands.fields[usize::from(index)].kind == FieldKind::PcRelative
        {
            value = self.term(TermKind::Operation(Code::Plus), WORD, &[place, value]);
        }
        Ok([place, value])
    }

    /// The mode that an expression has of itself. A constant has none, and takes that of its surroundings.
    fn own_width(&self, node: &Node) -> Result<Option<Width>> {
        let Ok(atom) = node.atom() else {
            let form = node.form()?;
            let keeps_mode = Code::from_name(form.name).is_some_and(|code| same_mode_operands(code).start == 0);
            return match written_width(node, form.mode)? {
                None if keeps_mode => self.shared_width(form.rest),
                written => Ok(written),
            };
        };
        let (name, mode) = split_mode(atom);
        let is_constant = match self.operands.position(self.generator, name) {
            Some(index) => self.operands.fields[index].kind != FieldKind::Register,
            None => self.listed.is_some() && name == "rank" || self.generator.number(node).is_ok(),
        };
        Ok(written_width(node, mode)?.or((!is_constant).then_some(WORD)))
    }

    fn shared_width(&self, nodes: &[Node]) -> Result<Option<Width>> {
        nodes.iter().find_map(|node| self.own_width(node).transpose()).transpose()
    }

    fn value(&mut self, node: &Node, surrounding: Width) -> Result<Term> {
        let width = self.own_width(node)?.unwrap_or(surrounding);
        if let Kind::Atom(atom) = &node.kind {
            let kind = self.leaf(node, split_mode(atom).0)?;
            return Ok(self.term(kind, width, &[]));
        }
        let mut form = node.form()?;
        let code = Code::from_name(form.name);
        let code = code.ok_or_else(|| self.unknown_operation(&form))?;
        let leaf = match (code, code.class()) {
            (Code::Unspec | Code::UnspecVolatile, _) => return self.primitive(form, width),
            (Code::Mem, _) if form.mode.is_none() => return Err(node.error("'mem' needs a mode, as in 'mem:SI'")),
            (Code::ConstInt, _) => TermKind::Integer(self.generator.number(form.take("a value")?)?),
            (Code::Pc, _) => TermKind::Pc,
            (Code::Reg, _) => TermKind::Register(self.numbered_register(form.take("a register")?)?),
            (Code::Mem, _)
            | (
                _,
                CodeClass::Unary
                | CodeClass::Binary
                | CodeClass::Commutative
                | CodeClass::Comparison
                | CodeClass::Ternary,
            ) => {
                return self.operation(code, form, width);
            }
            _ => return Err(node.error(format!("'{code}' is not a value that semantics can use"))),
        };
        form.finish()?;
        Ok(self.term(leaf, width, &[]))
    }

    /// A mnemonic is taken to mean the operation that its instruction does.
    fn unknown_operation(&self, form: &Form<'_>) -> rcc_base::Diagnostic {
        let machine = &*self.generator.machine;
        let operation_of =
            |opcode: rcc_machine::OpcodeId| match machine[machine[machine[opcode].semantics].first()?.operands] {
                [_, Term { kind: TermKind::Operation(code), .. }] if code.is_operation() => Some(code),
                _ => None,
            };
        match machine.opcodes_named(form.name).find_map(operation_of) {
            Some(code) => form.node.error(format!("unknown operation '{}'; did you mean '{code}'?", form.name)),
            None => {
                let codes = Code::ALL.iter().map(|code| code.name());
                form.node.unknown("operation", form.name, codes.chain(machine.names::<rcc_machine::NamedOperation>()))
            }
        }
    }

    fn leaf(&self, node: &Node, name: &str) -> Result<TermKind> {
        let machine = &*self.generator.machine;
        if let Some(index) = self.operands.position(self.generator, name) {
            return Ok(TermKind::Operand(index as u8));
        }
        match (name, self.listed) {
            ("each", Some((register, _))) => return Ok(TermKind::Register(register)),
            ("rank", Some((_, rank))) => return Ok(TermKind::Integer(rank)),
            _ => {}
        }
        match (name, machine.lookup_register(name), self.generator.number(node)) {
            ("pc", ..) => Ok(TermKind::Pc),
            ("next_pc", ..) => Ok(TermKind::NextPc),
            (_, Some(register), _) => Ok(TermKind::Register(register)),
            (_, _, Ok(value)) => Ok(TermKind::Integer(value)),
            _ if machine.find::<Field>(name).is_some() => Err(node.error(format!("'{name}' is not in the syntax"))),
            _ => Err(node.unknown("operand", name, self.operands.names(self.generator))),
        }
    }

    fn numbered_register(&self, node: &Node) -> Result<Register> {
        let machine = &*self.generator.machine;
        let by_number = || node.integer_in(0..=machine.registers.len() as i64 - 1).map(|number| Register(number as u8));
        machine.lookup_register(node.word()?).map_or_else(by_number, Ok)
    }

    fn operation(&mut self, code: Code, form: Form<'_>, width: Width) -> Result<Term> {
        let count = code.format().len();
        if form.rest.len() != count {
            return Err(form
                .node
                .error(format!("'{code}' takes {count} operand{}", if count == 1 { "" } else { "s" })));
        }
        let compares = code.is_comparison() || code == Code::Concat;
        let other_width = if compares { self.shared_width(form.rest)?.unwrap_or(WORD) } else { WORD };
        let mut operands = Vec::new();
        for (index, node) in form.rest.iter().enumerate() {
            let is_same = same_mode_operands(code).contains(&index);
            let is_count = index > 0 && !compares;
            let expected = if is_same || is_count { width } else { other_width };
            let operand = self.value(node, expected)?;
            if is_same || compares {
                check_width(node, operand, expected)?;
            }
            operands.push(operand);
        }
        Ok(self.term(TermKind::Operation(code), width, &operands))
    }

    /// `(unspec [OPERAND...] NAME)`
    fn primitive(&mut self, mut form: Form<'_>, width: Width) -> Result<Term> {
        let operands = form.take("a vector of operands")?.vector()?;
        let operands = operands.iter().map(|operand| self.value(operand, WORD)).collect::<Result<Vec<_>>>()?;
        let name = self.generator.text(form.take("a name")?.word()?);
        form.finish()?;
        Ok(self.term(TermKind::Primitive { name, is_volatile: form.name == "unspec_volatile" }, width, &operands))
    }
}

/// The operands that have the mode of the result.
fn same_mode_operands(code: Code) -> std::ops::Range<usize> {
    use Code::*;
    match code {
        Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert | ZeroExtract | SignExtract => 0..1,
        Neg | Not | Abs | Sqrt | Clz | Ctz | Popcount | Bswap | Fma => 0..3,
        IfThenElse => 1..3,
        _ if code != Concat && matches!(code.class(), CodeClass::Binary | CodeClass::Commutative) => 0..2,
        _ => 3..3,
    }
}

/// `X` goes with both `SI` and `DI`, since the opcode's condition may settle which it is.
fn check_width(node: &Node, term: Term, expected: Width) -> Result<()> {
    let is_word = |width| matches!(width, Some(Mode::SI | Mode::DI));
    if term.mode == expected || (term.mode == WORD && is_word(expected)) || (expected == WORD && is_word(term.mode)) {
        return Ok(());
    }
    let (found, expected) = (width_name(term.mode), width_name(expected));
    Err(node.error(format!("mismatched modes: this has mode {found}, where {expected} is needed")))
}

pub fn infer(machine: &Machine, semantics: Span<Term>, fields: &[Field]) -> Effects {
    let mut inference = Inference { machine, fields, effects: Effects::NONE };
    machine[semantics].iter().for_each(|term| inference.read(term, Flow::Jump));
    inference.effects
}

struct Inference<'m> {
    machine: &'m Machine,
    fields: &'m [Field],
    effects: Effects,
}

impl Inference<'_> {
    /// `flow` is what setting the pc would mean here.
    fn read(&mut self, term: &Term, mut flow: Flow) {
        let mut operands = &self.machine[term.operands];
        match term.kind {
            TermKind::Operand(index) if self.fields[usize::from(index)].kind == FieldKind::Register => {
                self.effects.read_operands |= 1 << index;
            }
            TermKind::Register(register) => self.effects.reads.insert(register),
            TermKind::Operation(Code::Mem) => self.effects.loads = true,
            TermKind::Operation(Code::If) => flow = Flow::Branch,
            TermKind::Operation(Code::Set | Code::Clobber) => {
                let chooses = operands[0].kind == TermKind::Pc
                    && operands.get(1).is_some_and(|value| value.kind == TermKind::Operation(Code::IfThenElse));
                self.write(&operands[0], if chooses { Flow::Branch } else { flow });
                operands = &operands[1..];
            }
            TermKind::Primitive { is_volatile, .. } => self.effects.is_volatile |= is_volatile,
            _ => {}
        }
        operands.iter().for_each(|operand| self.read(operand, flow));
    }

    fn write(&mut self, place: &Term, flow: Flow) {
        match place.kind {
            TermKind::Operand(index) => self.effects.written_operands |= 1 << index,
            TermKind::Register(register) => self.effects.writes.insert(register),
            TermKind::Pc => return self.effects.flow = flow,
            _ => {
                self.effects.stores = true;
                return self.machine[place.operands].iter().for_each(|address| self.read(address, flow));
            }
        }
        // A register that is written only sometimes may keep its old value.
        if flow == Flow::Branch {
            self.read(place, flow);
        }
    }
}

/// `(effects (reads NAME...) (writes NAME...) volatile)`. A string is a list of registers.
pub fn declared(generator: &mut Generator<'_>, clauses: &[Node], operands: &Operands) -> Result<Effects> {
    let mut effects = Effects::NONE;
    for clause in clauses {
        let (mask, registers, memory) = match clause.atom().unwrap_or(clause.head()) {
            "reads" => (&mut effects.read_operands, &mut effects.reads, &mut effects.loads),
            "writes" => (&mut effects.written_operands, &mut effects.writes, &mut effects.stores),
            "volatile" => {
                effects.is_volatile = true;
                continue;
            }
            other => return Err(clause.unknown("effect", other, ["reads", "writes", "volatile"])),
        };
        for item in clause.form()?.rest {
            let name = split_mode(item.word()?).0;
            match (name, operands.position(generator, name), generator.machine.lookup_register(name)) {
                (_, Some(index), _) => *mask |= u8::from(operands.fields[index].kind == FieldKind::Register) << index,
                ("memory", ..) => *memory = true,
                ("pc", ..) if clause.head() == "writes" => {
                    let has_target = operands.fields.iter().any(|field| field.kind == FieldKind::PcRelative);
                    effects.flow = if has_target { Flow::Branch } else { Flow::Jump };
                }
                ("pc", ..) => {}
                (_, _, Some(register)) => registers.insert(register),
                _ if item.atom().is_ok() => return Err(item.unknown("operand", name, operands.names(generator))),
                _ => *registers |= register_list(generator.machine, item)?.into_iter().collect(),
            }
        }
    }
    Ok(effects)
}
