//! `define_lanes`, which gives vector instructions their meaning.

use rcc_machine::{
    Code, CodeClass, FieldKind, FieldPurpose, LaneKind, LaneMode, LaneQuantity, LaneRule, LaneTerm, Machine, Mode,
    Opcode, OpcodeId, OpcodeKind, RegisterSet, Span,
};

use crate::Generator;
use crate::syntax::{Form, Kind, Node, Result, parse_integer, split_mode};

const MODES: [(&str, LaneMode); 13] = [
    ("E", LaneMode::Integer(0)),
    ("W", LaneMode::Integer(1)),
    ("F", LaneMode::Float(0)),
    ("WF", LaneMode::Float(1)),
    ("X", LaneMode::Word),
    ("QI", LaneMode::Fixed(Mode::QI)),
    ("HI", LaneMode::Fixed(Mode::HI)),
    ("SI", LaneMode::Fixed(Mode::SI)),
    ("DI", LaneMode::Fixed(Mode::DI)),
    ("TI", LaneMode::Fixed(Mode::TI)),
    ("HF", LaneMode::Fixed(Mode::HF)),
    ("SF", LaneMode::Fixed(Mode::SF)),
    ("DF", LaneMode::Fixed(Mode::DF)),
];

const QUANTITIES: [(&str, LaneQuantity); 7] = [
    ("lane", LaneQuantity::Lane),
    ("segment", LaneQuantity::Segment),
    ("total", LaneQuantity::Total),
    ("vl", LaneQuantity::Length),
    ("vlmax", LaneQuantity::LongestLength),
    ("sew", LaneQuantity::ElementBits),
    ("vlenb", LaneQuantity::RegisterBytes),
];

/// `(define_lanes "MNEMONIC..." [(count VALUE)] [(trims)] [(before EFFECT...)] EFFECT... [(after EFFECT...)])`
pub fn define_lanes(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let names = form.take("mnemonics")?;
    let mut compiler = Compiler { generator, uses: Vec::new() };
    let (mut before, mut each, mut after, mut count, mut trims) = (Vec::new(), Vec::new(), Vec::new(), None, false);
    for node in form.remaining() {
        let mut part = node.form()?;
        match part.name {
            "before" => before.extend(compiler.effects(part.remaining())?),
            "after" => after.extend(compiler.effects(part.remaining())?),
            "count" => count = Some(compiler.value(part.take("a value")?)?),
            "trims" => trims = true,
            _ => {
                each.push(compiler.effect(node)?);
                continue;
            }
        }
        part.finish()?;
    }
    let Compiler { generator, uses } = compiler;
    let [before, each, after] = [before, each, after].map(|terms| generator.share(&terms));
    let operand_count = uses.iter().map(|used| usize::from(used.index) + 1).max().unwrap_or(0);
    for name in names.string()?.split_whitespace() {
        let opcodes = matching(generator.machine, name, operand_count);
        if opcodes.is_empty() {
            return Err(names.error(format!("no opcode '{name}' has just {operand_count} operands beside its mask")));
        }
        for opcode in opcodes {
            check(generator.machine, opcode, names, &uses)?;
            generator.machine.add(LaneRule { opcode, before, each, after, count, trims });
        }
    }
    Ok(())
}

/// A name that ends in `*` stands for all that start so.
fn matching(machine: &Machine, name: &str, operand_count: usize) -> Vec<OpcodeId> {
    let fits = |(id, opcode): &(OpcodeId, &Opcode)| {
        let mnemonic = &machine[opcode.mnemonic];
        let operands = machine.opcode_fields(*id).filter(|field| !matches!(field.purpose, FieldPurpose::Masking(_)));
        name.strip_suffix('*').map_or(mnemonic == name, |stem| mnemonic.starts_with(stem))
            && opcode.kind == OpcodeKind::Instruction
            && operands.count() == operand_count
    };
    machine.rows::<Opcode>().filter(fits).map(|(id, _)| id).collect()
}

fn check(machine: &Machine, opcode: OpcodeId, names: &Node, uses: &[Use]) -> Result<()> {
    let (row, mnemonic) = (&machine[opcode], &machine[machine[opcode].mnemonic]);
    if !row.semantics.is_empty() || !row.expansion.is_empty() || machine.lane_rule(opcode).is_some() {
        return Err(names.error(format!("'{mnemonic}' has a meaning already")));
    }
    for Use { index, node, need } in uses {
        let Some(field) = machine.opcode_fields(opcode).nth((*index).into()) else { continue };
        let is_register = field.kind == FieldKind::Register;
        let complaint = match need {
            Need::Written if !machine[row.effects].writes_operand((*index).into()) => {
                "is not among what its effects write"
            }
            Need::Vector if !is_register || field.registers & RegisterSet::VECTOR == RegisterSet::EMPTY => {
                "is not a vector register"
            }
            _ => continue,
        };
        return Err(node.error(format!("this operand of '{mnemonic}' {complaint}")));
    }
    Ok(())
}

enum Need {
    Any,
    Vector,
    Written,
}

struct Use {
    index: u8,
    node: Node,
    need: Need,
}

struct Compiler<'c, 'g> {
    generator: &'c mut Generator<'g>,
    uses: Vec<Use>,
}

fn written_mode(node: &Node, name: Option<&str>) -> Result<Option<LaneMode>> {
    let find =
        |name| MODES.iter().find(|row| row.0 == name).ok_or_else(|| node.unknown("mode", name, MODES.map(|row| row.0)));
    name.map(|name| find(name).map(|row| row.1)).transpose()
}

impl Compiler<'_, '_> {
    fn term(&mut self, kind: LaneKind, mode: Option<LaneMode>, operands: &[LaneTerm]) -> LaneTerm {
        LaneTerm { kind, mode, operands: self.generator.share(operands) }
    }

    fn effects(&mut self, nodes: &[Node]) -> Result<Vec<LaneTerm>> {
        nodes.iter().map(|node| self.effect(node)).collect()
    }

    fn values(&mut self, nodes: &[Node]) -> Result<Vec<LaneTerm>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn effect(&mut self, node: &Node) -> Result<LaneTerm> {
        let mut form = node.form()?;
        let (code, operands) = match form.name {
            "set" => (Code::Set, [self.destination(form.take("a destination")?)?, self.value(form.take("a value")?)?]),
            "if" => (Code::If, [self.value(form.take("a condition")?)?, self.effect(form.take("an effect")?)?]),
            other => return Err(node.unknown("effect", other, ["set", "if", "before", "after", "count", "trims"])),
        };
        form.finish()?;
        Ok(self.term(LaneKind::Operation(code), None, &operands))
    }

    fn destination(&mut self, node: &Node) -> Result<LaneTerm> {
        let term = self.value(node)?;
        match term.kind {
            LaneKind::Operand(index) | LaneKind::Element(index) => {
                self.uses.push(Use { index, node: node.clone(), need: Need::Written });
            }
            LaneKind::Quantity(LaneQuantity::Total) | LaneKind::Operation(Code::Mem) => {}
            _ => return Err(node.error("only an operand, an element, memory or 'total' can be set")),
        }
        Ok(term)
    }

    /// `%NUMBER`, which counts from 0 in the order of the syntax.
    fn operand(&mut self, node: &Node, need: Need) -> Result<u8> {
        let number = split_mode(node.atom()?).0.strip_prefix('%').and_then(|digits| digits.parse().ok());
        let index = number.ok_or_else(|| node.error("expected an operand, such as %1"))?;
        self.uses.push(Use { index, node: node.clone(), need });
        Ok(index)
    }

    fn value(&mut self, node: &Node) -> Result<LaneTerm> {
        if let Kind::Atom(text) = &node.kind {
            let (name, mode) = split_mode(text);
            let kind = match (parse_integer(name), QUANTITIES.iter().find(|row| row.0 == name)) {
                (Some(integer), _) => LaneKind::Integer(integer),
                (_, Some(&(_, quantity))) => LaneKind::Quantity(quantity),
                _ if name.starts_with('%') => LaneKind::Operand(self.operand(node, Need::Any)?),
                _ => return Err(node.unknown("value", name, QUANTITIES.map(|row| row.0))),
            };
            return Ok(LaneTerm { kind, mode: written_mode(node, mode)?, operands: Span::EMPTY });
        }
        let mut form = node.form()?;
        let mode = written_mode(node, form.mode)?;
        let (kind, operands) = match form.name {
            "element" => {
                let operand = self.operand(form.take("an operand")?, Need::Vector)?;
                (LaneKind::Element(operand), vec![self.value(form.take("an index")?)?])
            }
            "regno" => (LaneKind::RegisterNumber(self.operand(form.take("an operand")?, Need::Any)?), Vec::new()),
            "unspec" => {
                let operands = self.values(form.take("a vector of operands")?.vector()?)?;
                (LaneKind::Primitive(self.generator.text(form.take("a name")?.word()?)), operands)
            }
            name => {
                let code = operation(node, name, form.rest.len())?;
                (LaneKind::Operation(code), self.values(form.remaining())?)
            }
        };
        form.finish()?;
        let needs_none = matches!(kind, LaneKind::RegisterNumber(_))
            || matches!(kind, LaneKind::Operation(code) if code.is_comparison());
        if mode.is_none() && !needs_none {
            return Err(node.error(format!("'{}' needs a mode, such as E for an element", form.name)));
        }
        Ok(self.term(kind, mode, &operands))
    }
}

fn operation(node: &Node, name: &str, given: usize) -> Result<Code> {
    let computes = |code: &Code| {
        use CodeClass::*;
        *code == Code::Mem || matches!(code.class(), Unary | Binary | Commutative | Comparison | Ternary)
    };
    let known = || Code::ALL.iter().copied().filter(computes);
    let code = known()
        .find(|code| code.name() == name)
        .ok_or_else(|| node.unknown("operation", name, known().map(Code::name)))?;
    match code.format().len() {
        count if count == given => Ok(code),
        count => Err(node.error(format!("'{code}' takes {count} operand{}", if count == 1 { "" } else { "s" }))),
    }
}
