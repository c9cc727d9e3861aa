//! Turns an opcode's semantics into `define_insn`s.
//!
//! One opcode gives several. `X` is SI or DI by the target. On RV64 an operation that keeps values sign-extended serves
//! for SI as well as for DI. And a shift count or an address's offset that happens to be zero is not in the code at all.

use rcc_machine::{Code, FieldKind, Machine, Mode, Term, TermKind};

use super::Subject;
use super::build::{self, atom, integer, modeless, rtx};
use super::immediates::{Equation, Solver};
use crate::Generator;
use crate::condition::Scope;
use crate::syntax::Node;

/// Why no pattern can be derived.
type Outcome<T> = Result<T, String>;

/// How many constants may each be present or absent.
const OPTIONAL_LIMIT: usize = 3;

#[derive(Clone, Copy)]
struct Variant {
    word: Mode,
    /// What `X` means in a value that is computed, and in the operands of a comparison.
    value: Mode,
    compared: Mode,
    /// A bit for each optional constant that is left out.
    absent: usize,
}

/// A definition, but for its condition on XLEN.
#[derive(PartialEq)]
struct Draft {
    effects: Vec<Node>,
    conditions: Vec<String>,
    template: String,
    is_degenerate: bool,
}

pub struct Shape {
    pub definition: Node,
    /// A constant of the instruction is zero, and so is not in the code.
    pub is_degenerate: bool,
    pub is_for_rv64: bool,
}

pub fn insns(generator: &mut Generator<'_>, subject: &Subject<'_>) -> Outcome<Vec<Shape>> {
    // Each draft, and the condition on XLEN unless it serves for both.
    let mut drafts: Vec<(Draft, Option<&str>)> = Vec::new();
    for (word, xlen) in [(Mode::SI, "!TARGET_64BIT"), (Mode::DI, "TARGET_64BIT")] {
        let test = generator.compile_text(xlen, Default::default(), Scope::Target).map_err(|error| error.message)?;
        let test = generator.and(generator.machine[generator.machine[subject.opcode].guard].test, test);
        if generator.is_impossible(test) {
            continue;
        }
        for draft in drafts_for(generator.machine, subject, word)? {
            match drafts.iter_mut().find(|(other, _)| *other == draft) {
                Some((_, other_xlen)) => *other_xlen = other_xlen.filter(|&other| other == xlen),
                None => drafts.push((draft, Some(xlen))),
            }
        }
    }
    let define = |(Draft { effects, mut conditions, template, is_degenerate }, xlen): (Draft, Option<&str>)| {
        conditions.extend(xlen.map(str::to_owned));
        let definition = build::insn(&subject.mnemonic, effects, &subject.condition_with(&conditions), &template);
        Shape { definition, is_degenerate, is_for_rv64: xlen == Some("TARGET_64BIT") }
    };
    Ok(drafts.into_iter().map(define).collect())
}

/// The variant in which `X` is a word everywhere must work. The others are taken where they do.
fn drafts_for(machine: &Machine, subject: &Subject<'_>, word: Mode) -> Outcome<Vec<Draft>> {
    let mut plain = Translator::new(machine, subject, Variant { word, value: word, compared: word, absent: 0 });
    let mut drafts = vec![plain.draft()?];
    let modes = |is_used: bool| [word, Mode::SI].into_iter().take(if is_used && word != Mode::SI { 2 } else { 1 });
    let pairs = modes(plain.has_word_result)
        .flat_map(|value| modes(plain.has_comparison).map(move |compared| (value, compared)));
    let variants = pairs.flat_map(|(value, compared)| {
        (0..1 << plain.optional_count.min(OPTIONAL_LIMIT)).map(move |absent| Variant { word, value, compared, absent })
    });
    drafts.extend(variants.skip(1).filter_map(|variant| Translator::new(machine, subject, variant).draft().ok()));
    Ok(drafts)
}

struct Translator<'t> {
    machine: &'t Machine,
    subject: &'t Subject<'t>,
    variant: Variant,
    operand_count: usize,
    /// For each field, the operand that writes it, and the one that reads it with its mode.
    outputs: Vec<Option<usize>>,
    inputs: Vec<Option<(usize, Mode)>>,
    equations: Vec<Equation>,
    /// What has been seen that other variants would treat differently.
    optional_count: usize,
    has_word_result: bool,
    has_comparison: bool,
}

impl<'t> Translator<'t> {
    fn new(machine: &'t Machine, subject: &'t Subject<'t>, variant: Variant) -> Translator<'t> {
        let (outputs, inputs) = (vec![None; subject.fields.len()], vec![None; subject.fields.len()]);
        Translator {
            machine,
            subject,
            variant,
            operand_count: 0,
            outputs,
            inputs,
            equations: Vec::new(),
            optional_count: 0,
            has_word_result: false,
            has_comparison: false,
        }
    }

    fn draft(&mut self) -> Outcome<Draft> {
        let (machine, subject) = (self.machine, self.subject);
        let opcode = &machine[subject.opcode];
        for index in (0..subject.fields.len()).filter(|&index| machine[opcode.effects].writes_operand(index)) {
            self.outputs[index] = Some(self.new_operand());
        }
        let effects =
            machine[opcode.semantics].iter().map(|effect| self.effect(effect)).collect::<Outcome<Vec<_>>>()?;
        let mut solver = Solver { machine, word: self.variant.word, solved: vec![None; subject.fields.len()] };
        let conditions = solver
            .solve(&self.equations, &subject.fields)
            .ok_or("its immediates cannot be worked out from the constants that they give")?;
        let operand = |index: usize| match (
            self.outputs[index].or(self.inputs[index].map(|input| input.0)),
            &solver.solved[index],
        ) {
            (Some(number), _) => Ok(format!("%{number}")),
            (None, Some(value)) => Ok(format!("%{{{value}}}")),
            (None, None) => subject.implied(machine, index),
        };
        let operands = (0..subject.fields.len()).map(operand).collect::<Outcome<Vec<_>>>()?;
        let template = subject.template(machine, |index| operands[index].clone());
        Ok(Draft { effects, conditions, template, is_degenerate: self.variant.absent != 0 })
    }

    fn new_operand(&mut self) -> usize {
        self.operand_count += 1;
        self.operand_count - 1
    }

    fn operands(&self, term: &Term) -> &'t [Term] {
        &self.machine[term.operands]
    }

    fn effect(&mut self, effect: &Term) -> Outcome<Node> {
        let (condition, set) = match (effect.kind, self.operands(effect)) {
            (TermKind::Operation(Code::If), [condition, set]) => (Some(condition), set),
            _ => (None, effect),
        };
        let (TermKind::Operation(Code::Set), [place, value]) = (set.kind, self.operands(set)) else {
            return Err("it has an effect that is not a plain 'set'".into());
        };
        let width = self.variant.value;
        let mode = place.mode.unwrap_or(width);
        match (place.kind, condition) {
            (TermKind::Pc, _) => self.branch(condition, value),
            (TermKind::Operation(Code::Mem), None) => {
                let is_truncated = value.kind == TermKind::Operation(Code::Truncate);
                let value = if is_truncated { &self.operands(value)[0] } else { value };
                Ok(build::set(self.value(place, self.variant.word)?, self.value(value, self.variant.word)?))
            }
            (TermKind::Operand(index), None) if let Some(load) = self.extending_load(place, value)? => {
                let (number, constraint) = (
                    self.outputs[usize::from(index)].unwrap_or_default(),
                    &self.subject.constraints[usize::from(index)],
                );
                Ok(build::set(build::operand(width, number, "register_operand", &format!("={constraint}")), load))
            }
            (TermKind::Operand(index), _) => {
                self.has_word_result |= place.mode.is_none();
                // What is stepped through memory is an address, and so is always a word.
                let width = if self.is_address(place) { self.variant.word } else { width };
                let mode = if place.mode.is_none() { width } else { mode };
                let mut source = self.value(value, width)?;
                if let Some(condition) = condition {
                    source =
                        rtx(Code::IfThenElse, mode, [self.condition(condition)?, source, self.value(place, width)?]);
                }
                if mode < Mode::SI {
                    source = rtx(Code::SignExtend, Mode::SI, [source]);
                }
                let (number, constraint) = (
                    self.outputs[usize::from(index)].unwrap_or_default(),
                    &self.subject.constraints[usize::from(index)],
                );
                Ok(build::set(
                    build::operand(mode.max(Mode::SI), number, "register_operand", &format!("={constraint}")),
                    source,
                ))
            }
            (TermKind::Operation(_), _) => Err("it stores only sometimes".into()),
            _ => Err("it writes a fixed register".into()),
        }
    }

    /// A load of an integer fills the whole register, whichever mode the semantics give that. So it serves every width.
    fn extending_load(&mut self, place: &Term, value: &Term) -> Outcome<Option<Node>> {
        let (code, memory) = match (value.kind, self.operands(value)) {
            (TermKind::Operation(code @ (Code::SignExtend | Code::ZeroExtend)), [memory]) => (code, memory),
            _ => (Code::SignExtend, value),
        };
        let (Variant { word, value: width, .. }, size) = (self.variant, memory.mode.unwrap_or(self.variant.word));
        let is_narrow =
            size.is_integer() && size < word && place.mode.is_some_and(|mode| mode.is_integer() && mode <= word);
        let TermKind::Operand(index) = place.kind else { return Ok(None) };
        let is_general =
            (self.subject.fields[usize::from(index)].registers - rcc_machine::RegisterSet::INTEGER).is_empty();
        if memory.kind != TermKind::Operation(Code::Mem) || !is_narrow || !is_general {
            return Ok(None);
        } else if code == Code::ZeroExtend && size >= place.mode.unwrap_or(word).min(width) {
            return if width == word { Ok(None) } else { Err("it is not the same in SI".into()) };
        }
        self.has_word_result = true;
        let loaded = self.value(memory, word)?;
        Ok(Some(if size == width { loaded } else { rtx(code, width, [loaded]) }))
    }

    fn is_address(&self, register: &Term) -> bool {
        fn search(machine: &Machine, term: &Term, wanted: TermKind, is_inside: bool) -> bool {
            let is_inside = is_inside || term.kind == TermKind::Operation(Code::Mem);
            (is_inside && term.kind == wanted)
                || machine[term.operands].iter().any(|operand| search(machine, operand, wanted, is_inside))
        }
        self.machine[self.machine[self.subject.opcode].semantics]
            .iter()
            .any(|effect| search(self.machine, effect, register.kind, false))
    }

    fn branch(&mut self, condition: Option<&Term>, value: &Term) -> Outcome<Node> {
        let (condition, target) = match (condition, value.kind, self.operands(value)) {
            (Some(condition), ..) => (condition, value),
            (None, TermKind::Operation(Code::IfThenElse), [condition, target, other])
                if matches!(other.kind, TermKind::Pc | TermKind::NextPc) =>
            {
                (condition, target)
            }
            _ => return Err("it is a jump".into()),
        };
        let offset = self.operands(target).iter().chain([target]).find_map(|term| match term.kind {
            TermKind::Operand(index) => {
                Some(usize::from(index)).filter(|&index| self.subject.fields[index].kind == FieldKind::PcRelative)
            }
            _ => None,
        });
        let offset = offset.ok_or("its target is not a pc-relative field")?;
        let (condition, label) = (self.condition(condition)?, self.new_operand());
        self.inputs[offset] = Some((label, Mode::Void));
        let (pc, target) =
            (|| modeless(Code::Pc, []), modeless(Code::LabelRef, [modeless(Code::MatchOperand, [atom(label)])]));
        Ok(build::set(pc(), modeless(Code::IfThenElse, [condition, target, pc()])))
    }

    fn condition(&mut self, term: &Term) -> Outcome<Node> {
        let width = self.variant.compared;
        self.has_comparison = true;
        match (term.kind, self.operands(term)) {
            (TermKind::Operation(code), [left, right]) if code.is_comparison() => {
                Ok(modeless(code, [self.value(left, width)?, self.value(right, width)?]))
            }
            _ => Ok(modeless(Code::Ne, [self.value(term, width)?, integer(0)])),
        }
    }

    /// Whether the term depends on nothing but numbers and immediate fields.
    fn is_constant(&self, term: &Term) -> bool {
        match term.kind {
            TermKind::Integer(_) => true,
            TermKind::Operand(index) => {
                matches!(self.subject.fields[usize::from(index)].kind, FieldKind::Integer | FieldKind::Keyword)
            }
            TermKind::Operation(code) => {
                code != Code::Mem && self.operands(term).iter().all(|operand| self.is_constant(operand))
            }
            _ => false,
        }
    }

    /// A `match_operand` for a constant. `relation` makes the value of `term` from that of the operand.
    fn constant(&mut self, term: &Term, mode: Mode, relation: impl Fn(&str) -> String) -> (Node, String) {
        let number = self.new_operand();
        let value = format!("INTVAL (operands[{number}])");
        self.equations.push(Equation { term: *term, value: relation(&value) });
        (build::operand(mode.max(Mode::SI), number, "const_int_operand", "n"), value)
    }

    /// `width` is what `X` means here.
    fn value(&mut self, term: &Term, width: Mode) -> Outcome<Node> {
        let mode = term.mode.unwrap_or(width);
        match term.kind {
            TermKind::Integer(value)
                if term.mode.is_none() && mode.wrap(value) != value && width != self.variant.word =>
            {
                Err("a constant is too wide".into())
            }
            TermKind::Integer(value) => Ok(integer(mode.wrap(value))),
            _ if self.is_constant(term) => Ok(self.constant(term, mode, str::to_owned).0),
            TermKind::Operand(index) if self.subject.fields[usize::from(index)].kind == FieldKind::Register => {
                self.register(index.into(), mode)
            }
            TermKind::Operation(code) => self.operation(code, term, width),
            TermKind::Primitive { name, .. } => Err(format!("C cannot express '{}'", &self.machine[name])),
            TermKind::Register(register) if register == rcc_machine::Register::ZERO => Ok(integer(0)),
            TermKind::Register(_) => Err("it reads a fixed register".into()),
            _ => Err("it reads the pc".into()),
        }
    }

    fn register(&mut self, index: usize, mode: Mode) -> Outcome<Node> {
        let (number, declared, read) = match self.inputs[index] {
            Some((number, declared)) => (number, declared, modeless(Code::MatchDup, [atom(number)])),
            None => {
                let (number, declared) = (self.new_operand(), self.widest_read(index, mode));
                self.inputs[index] = Some((number, declared));
                let constraint = self.outputs[index]
                    .map_or_else(|| self.subject.constraints[index].clone(), |output| output.to_string());
                (number, declared, build::operand(declared, number, "register_operand", &constraint))
            }
        };
        match mode {
            _ if mode == declared => Ok(read),
            _ if declared.is_integer() && mode < declared => Ok(rtx(Code::Truncate, mode, [read])),
            _ => Err(format!("operand {number} is read in modes that do not go together")),
        }
    }

    /// The mode in which to declare a register that is first read in `mode`.
    fn widest_read(&self, index: usize, mode: Mode) -> Mode {
        fn modes(machine: &Machine, term: &Term, index: usize, found: &mut Vec<Option<Mode>>) {
            found.extend((term.kind == TermKind::Operand(index as u8)).then_some(term.mode));
            let written = usize::from(
                term.kind == TermKind::Operation(Code::Set) && machine[term.operands][0].operands.is_empty(),
            );
            machine[term.operands][written..].iter().for_each(|operand| modes(machine, operand, index, found));
        }
        let mut found = Vec::new();
        self.machine[self.machine[self.subject.opcode].semantics]
            .iter()
            .for_each(|effect| modes(self.machine, effect, index, &mut found));
        if found.iter().all(|&other| other == found[0]) {
            mode
        } else {
            found.iter().map(|other| other.unwrap_or(self.variant.word)).max().unwrap_or(mode)
        }
    }

    fn operation(&mut self, code: Code, term: &Term, width: Mode) -> Outcome<Node> {
        use Code::*;
        let (mode, operands, word) = (term.mode.unwrap_or(width), self.operands(term), self.variant.word);
        let inner = operands[0].mode.unwrap_or(word);
        self.has_comparison |= code.is_comparison();
        let keeps_sign = match code {
            And | Ior | Xor | Not | Smin | Smax | Umin | Umax | IfThenElse => true,
            SignExtend => inner <= Mode::SI,
            ZeroExtend => inner < Mode::SI,
            _ => code.is_comparison(),
        };
        if term.mode.is_none() && width != word && !keeps_sign {
            return Err("it is not the same in SI".into());
        }
        let parts = match (code, operands) {
            (Mem, [address]) => vec![self.address(address)?],
            (SignExtend | ZeroExtend | Truncate, [only]) if inner == mode => return self.value(only, word),
            (IfThenElse, [condition, then, otherwise]) => {
                vec![self.condition(condition)?, self.value(then, width)?, self.value(otherwise, width)?]
            }
            (ZeroExtract | SignExtract, [value, size, position])
                if self.is_constant(size) && self.is_constant(position) =>
            {
                let value = self.value(value, width)?;
                return Ok(self.extraction(code, mode, value, size, position));
            }
            (Ashift | Ashiftrt | Lshiftrt, [value, count]) if self.is_absent(count) => return self.value(value, width),
            (Minus, [left, right]) if self.is_constant(right) && !matches!(right.kind, TermKind::Integer(_)) => {
                let left = self.value(left, width)?;
                return Ok(rtx(Plus, mode, [left, self.constant(right, mode, |value| format!("(-{value})")).0]));
            }
            _ => {
                let width = match code {
                    _ if code.is_comparison() => self.variant.compared,
                    _ if term.mode.is_none() && !matches!(code, SignExtend | ZeroExtend) => width,
                    _ => word,
                };
                operands.iter().map(|operand| self.value(operand, width)).collect::<Outcome<_>>()?
            }
        };
        Ok(rtx(code, mode, parts))
    }

    fn address(&mut self, address: &Term) -> Outcome<Node> {
        match (address.kind, self.operands(address)) {
            (TermKind::Operation(Code::Plus), [base, offset]) if self.is_absent(offset) => {
                self.value(base, self.variant.word)
            }
            _ => self.value(address, self.variant.word),
        }
    }

    /// Counts a constant that may be zero, and says whether this variant is the one in which it is.
    fn is_absent(&mut self, term: &Term) -> bool {
        if !self.is_constant(term) || matches!(term.kind, TermKind::Integer(_)) {
            return false;
        }
        self.optional_count += 1;
        let is_absent = self.variant.absent.unbounded_shr(self.optional_count as u32 - 1) & 1 != 0;
        self.equations.extend(is_absent.then(|| Equation { term: *term, value: "0".into() }));
        is_absent
    }

    /// A bit field, as the mask or the pair of shifts that code has.
    fn extraction(&mut self, code: Code, mode: Mode, value: Node, size: &Term, position: &Term) -> Node {
        if let (TermKind::Integer(size), TermKind::Integer(position)) = (size.kind, position.kind) {
            return rtx(code, mode, [value, atom(size), atom(position)]);
        }
        let bits = mode.bits();
        if code == Code::SignExtract {
            let (right, count) = self.constant(size, mode, |count| format!("({bits} - {count})"));
            let (left, _) = self.constant(position, mode, |left| format!("({count} - {left})"));
            return rtx(Code::Ashiftrt, mode, [rtx(Code::Ashift, mode, [value, left]), right]);
        }
        let (mask, _) = self.constant(size, mode, |mask| format!("exact_log2 ({mask} + 1)"));
        if self.is_absent(position) {
            return rtx(Code::And, mode, [value, mask]);
        }
        let (count, _) = self.constant(position, mode, str::to_owned);
        rtx(Code::And, mode, [rtx(Code::Lshiftrt, mode, [value, count]), mask])
    }
}
