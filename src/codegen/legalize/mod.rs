//! Rewrites a function so that every value fits a register of the machine.
//!
//! A value of any other mode, be it a double-word integer or a float without hardware, is replaced by its *parts*: one,
//! two or four integer words, lowest first. Blocks are visited in reverse postorder, so that the parts of an operand are
//! known by the time it is used. An operation is either done on the parts directly, or restated as other generic insns,
//! such as a call of the library, which are then legalized in their turn.
//!
//! It assumes that the library's routines follow the ABI, and touch no memory but what they are given.

mod calls;
mod double_word;
mod groups;

use cranelift_entity::SecondaryMap;
use rcc_machine::{Abilities, Code, Mode};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::debug::{Binding, Held};
use rcc_rtl::{Access, Block, Builder, Function, Insn, Op, Operands, Value, ValueKind};
use smallvec::SmallVec;

use crate::Context;
use crate::library;
use crate::riscv::Hooks;

type Parts = Operands;

pub fn run(function: &mut Function, context: &mut Context) {
    let (hooks, abilities) = (context.hooks(), context.machine.abilities());
    if function.modes().all(|mode| abilities.is_legal(mode)) && !calls::has_split_places(function) {
        return;
    }
    let flow = ControlFlow::of(function);
    function.layout.retain(|&block| flow.is_reachable(block));
    let (entry, word) = (function.entry(), function.word_mode());
    let builder = Builder::new(function, entry);
    let mut legalizer =
        Legalizer { builder, context, hooks, abilities, word, parts: SecondaryMap::new(), followers: Vec::new() };
    for &block in &flow.order {
        let insns = legalizer.builder.rebuild(block);
        if block == entry {
            legalizer.receive_parameters();
        } else {
            legalizer.split_parameters(block);
        }
        for (index, &insn) in insns.iter().enumerate() {
            legalizer.builder.locate_at(insn);
            let is_last = index + 1 == insns.len();
            // The outputs of an `asm goto` may be among the edges' arguments.
            let is_asm = matches!(legalizer.builder[insn].op, Op::Asm(_));
            if is_last && !is_asm {
                legalizer.split_edge_arguments(block);
            }
            legalizer.insn(insn);
            if is_last && is_asm {
                legalizer.split_edge_arguments(block);
            }
        }
    }
    legalizer.finish_signature();
    let Legalizer { followers, parts, .. } = legalizer;
    function.rebind(|function, binding| split_binding(function, binding, &parts));
    function.place_after(&followers);
    function.tidy();
}

fn split_binding(function: &Function, binding: Binding, parts: &SecondaryMap<Value, Parts>) -> SmallVec<[Binding; 2]> {
    match function.settled(binding) {
        Some(Binding { held: Held::Value(value), .. }) if !parts[value].is_empty() => {
            let step = function.mode(parts[value][0]).bytes() as u8;
            let piece = |(&part, start): (&Value, u8)| Binding {
                offset: binding.offset + u32::from(start),
                size: step.min(binding.size - start),
                held: Held::Value(part),
                ..binding
            };
            parts[value].iter().zip((0..binding.size).step_by(step.into())).map(piece).collect()
        }
        whole => whole.into_iter().collect(),
    }
}

struct Legalizer<'f, 'c, 'a> {
    builder: Builder<'f>,
    context: &'c mut Context<'a>,
    hooks: &'a Hooks,
    abilities: &'a Abilities,
    word: Mode,
    parts: SecondaryMap<Value, Parts>,
    /// New blocks, each with the one that it is to follow.
    followers: Vec<(Block, Block)>,
}

impl Legalizer<'_, '_, '_> {
    fn is_legal_mode(&self, mode: Mode) -> bool {
        self.abilities.is_legal(mode)
    }

    fn is_legal(&self, value: Value) -> bool {
        self.is_legal_mode(self.builder.mode(value))
    }

    /// The mode of the parts of a value of `mode`, and how many there are.
    fn shape(&self, mode: Mode) -> (Mode, u32) {
        if mode.bytes() <= 4 { (Mode::SI, 1) } else { (self.word, mode.bytes() / self.word.bytes()) }
    }

    /// The words of a value of any mode.
    fn parts(&mut self, value: Value) -> Parts {
        let value = self.builder.resolve(value);
        let mode = self.builder.mode(value);
        let (part, count) = self.shape(mode);
        if let Some(bits) = self.builder.bits(value) {
            return (0..count).map(|index| self.builder.constant_bits(part, bits >> (index * part.bits()))).collect();
        }
        match count {
            _ if !self.is_legal_mode(mode) => self.parts[value].clone(),
            1 if mode == part => Parts::from_slice(&[value]),
            1 => Parts::from_slice(&[self.builder.unary(Code::Bitcast, part, value)]),
            _ => {
                let address = library::temporary(&mut self.builder, mode);
                self.builder.store(address, value, Access::new(mode));
                let parts = self.load_parts(address, Access::new(mode));
                library::release(&mut self.builder, address);
                parts
            }
        }
    }

    /// Makes `result` the value that has these words.
    fn define(&mut self, result: Value, parts: Parts) {
        let mode = self.builder.mode(result);
        let value = match *parts {
            _ if !self.is_legal_mode(mode) => return self.parts[result] = parts,
            [only] if self.builder.mode(only) == mode => only,
            [only] => self.builder.unary(Code::Bitcast, mode, only),
            _ => {
                let address = library::temporary(&mut self.builder, mode);
                self.store_parts(address, &parts, Access::new(mode));
                let value = self.builder.load(mode, address, Access::new(mode));
                library::release(&mut self.builder, address);
                value
            }
        };
        self.builder.replace(result, value);
    }

    fn split_parameters(&mut self, block: Block) {
        for parameter in std::mem::take(&mut self.builder[block].parameters) {
            if self.is_legal(parameter) {
                self.builder[block].parameters.push(parameter);
            } else {
                let (part, count) = self.shape(self.builder.mode(parameter));
                self.parts[parameter] = (0..count).map(|_| self.builder.add_parameter(block, part)).collect();
            }
        }
    }

    fn split_edge_arguments(&mut self, block: Block) {
        let mut edges = std::mem::take(&mut self.builder[block].edges);
        for edge in &mut edges {
            for argument in std::mem::take(&mut edge.arguments) {
                if self.is_legal(argument) {
                    edge.arguments.push(argument);
                } else {
                    edge.arguments.extend(self.parts(argument));
                }
            }
        }
        self.builder[block].edges = edges;
    }

    /// Appends the legal form of an insn that is in no block's list.
    fn insn(&mut self, insn: Insn) {
        self.builder.resolve_arguments(insn);
        let op = self.builder[insn].op;
        match op {
            Op::Call(call) | Op::TailCall(call) => self.call(insn, call),
            Op::Return => self.return_values(insn),
            _ if self.builder[insn].operands.iter().all(|&operand| self.is_legal(operand)) => self.builder.keep(insn),
            Op::Pure(code) | Op::Strict(code) => self.pure(insn, code),
            Op::Opaque => {
                let (result, source) = (self.builder[insn].result(), self.builder[insn].argument(0));
                self.builder.replace(result, source);
            }
            Op::Load => self.load(insn),
            Op::Store => {
                let data = &self.builder[insn];
                let (address, value, access) = (data.argument(0), data.argument(1), data.access);
                let parts = self.parts(value);
                self.store_parts(address, &parts, access);
            }
            Op::Branch(code) => self.branch(insn, code),
            _ => self.single_words(insn),
        }
    }

    /// Legalizes what `build` appends, and returns what it returns.
    fn restate<T>(&mut self, build: impl FnOnce(&mut Builder, &mut Context) -> T) -> T {
        let block = self.builder.block;
        let start = self.builder[block].insns.len();
        let built = build(&mut self.builder, self.context);
        for insn in self.builder[block].insns.split_off(start) {
            self.insn(insn);
        }
        built
    }

    /// For an insn that only carries values, such as an asm: a soft float of one word becomes that word.
    fn single_words(&mut self, insn: Insn) {
        for index in 0..self.builder[insn].operands.len() {
            let operand = self.builder[insn].operands[index];
            if self.is_legal(operand) {
                continue;
            }
            let (part, count) = self.shape(self.builder.mode(operand));
            if count > 1 {
                self.context.diagnostics.error(self.builder.location, "the operand is too wide for one register");
            }
            if index < self.builder[insn].result_count.into() {
                let word = self.builder.new_value(ValueKind::Result(insn), part);
                self.parts[operand] = (0..count).map(|_| word).collect();
            }
            self.builder[insn].operands[index] = self.parts(operand)[0];
        }
        self.builder.keep(insn);
    }

    fn load_parts(&mut self, address: Value, access: Access) -> Parts {
        let load = |(offset, access): (i64, Access)| {
            let address = self.builder.offset(address, offset);
            self.builder.load(access.mode.max(Mode::SI), address, access)
        };
        part_accesses(self.word, access).map(load).collect()
    }

    fn store_parts(&mut self, address: Value, parts: &[Value], access: Access) {
        for ((offset, access), &part) in part_accesses(self.word, access).zip(parts) {
            let address = self.builder.offset(address, offset);
            self.builder.store(address, part, access);
        }
    }

    fn load(&mut self, insn: Insn) {
        let data = &self.builder[insn];
        let (result, address, access) = (data.result(), data.argument(0), data.access);
        let parts = self.load_parts(address, access);
        // A load of fewer than four bytes has extended them, by the same rule, to SI.
        let parts = self.extend(parts, self.builder.mode(result), access.signed);
        self.define(result, parts);
    }

    /// Extends or truncates words to those of `mode`.
    fn extend(&mut self, mut parts: Parts, mode: Mode, signed: bool) -> Parts {
        let (part, count) = self.shape(mode);
        parts.truncate(count as usize);
        parts[0] = self.builder.resize(parts[0], part, signed);
        if parts.len() < count as usize {
            let filler = if signed { self.sign_of(parts[parts.len() - 1]) } else { self.builder.constant(part, 0) };
            parts.resize(count as usize, filler);
        }
        parts
    }

    /// All ones if the word is negative, and otherwise zero.
    fn sign_of(&mut self, word: Value) -> Value {
        self.builder.binary_constant(Code::Ashiftrt, word, i64::from(self.word.bits()) - 1)
    }

    fn pure(&mut self, insn: Insn, code: Code) {
        let result = self.builder[insn].result();
        let mode = self.builder.mode(result);
        let arguments = Operands::from_slice(self.builder[insn].arguments());
        if let Some(parts) =
            self.on_parts(code, mode, &arguments).or_else(|| self.by_group_pattern(code, mode, &arguments))
        {
            return self.define(result, parts);
        }
        let operation = (code, self.builder[insn].op == Op::Strict(code));
        let value = self.restate(|builder, context| library::operation(builder, context, operation, mode, &arguments));
        let value = value.unwrap_or_else(|| panic!("'{code}:{mode}' cannot be legalized"));
        self.builder.replace(result, value);
    }

    /// The words of the result, if they follow from the words of the operands.
    fn on_parts(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Option<Parts> {
        let from = self.builder.mode(arguments[0]);
        Some(match code {
            Code::Bitcast => self.parts(arguments[0]),
            Code::SignExtend | Code::ZeroExtend | Code::Truncate | Code::Lo => {
                let parts = self.parts(arguments[0]);
                self.extend(parts, mode, code == Code::SignExtend)
            }
            Code::Hi => {
                let parts = self.parts(arguments[0]);
                Parts::from_slice(&parts[parts.len() / 2..])
            }
            Code::Concat => arguments.iter().flat_map(|&half| self.parts(half)).collect(),
            Code::IfThenElse => {
                let words = self.parts(arguments[0]);
                let condition = self.any_bits(&words);
                if self.is_legal_mode(mode) {
                    let chosen = self.builder.select(condition, arguments[1], arguments[2]);
                    return Some(self.parts(chosen));
                }
                let (then, otherwise) = (self.parts(arguments[1]), self.parts(arguments[2]));
                self.select_parts(condition, &then, &otherwise)
            }
            Code::Neg | Code::Abs | Code::Copysign if mode.is_float() => self.change_sign(code, mode, arguments),
            _ if from.is_integer() && mode.is_integer() => return self.integer_operation(code, mode, arguments),
            _ => return None,
        })
    }

    /// A word that is zero only if all of these are.
    fn any_bits(&mut self, words: &[Value]) -> Value {
        words[1..].iter().fold(words[0], |any, &word| self.builder.binary(Code::Ior, any, word))
    }

    fn select_parts(&mut self, condition: Value, then: &[Value], otherwise: &[Value]) -> Parts {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.builder.select(condition, then, otherwise)).collect()
    }

    fn change_sign(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Parts {
        let mut parts = self.parts(arguments[0]);
        let top = parts.len() - 1;
        let sign = 1 << (mode.bits().min(self.word.bits()) - 1);
        parts[top] = match code {
            Code::Neg => self.builder.binary_constant(Code::Xor, parts[top], sign),
            _ => self.builder.binary_constant(Code::And, parts[top], !sign),
        };
        if code == Code::Copysign {
            let source = self.parts(arguments[1])[top];
            let source = self.builder.binary_constant(Code::And, source, sign);
            parts[top] = self.builder.binary(Code::Ior, parts[top], source);
        }
        parts
    }

    fn branch(&mut self, insn: Insn, code: Code) {
        let (left, right) = (self.builder[insn].argument(0), self.builder[insn].argument(1));
        if self.builder.mode(left).is_integer() && self.double_word_branch(code, left, right) {
            return;
        }
        let holds = self.restate(|builder, _| builder.compare(code, left, right));
        let (holds, zero) = (self.builder.resolve(holds), self.builder.constant(Mode::SI, 0));
        self.builder[insn].rewrite(Op::Branch(Code::Ne), &[holds, zero]);
        self.builder.keep(insn);
    }
}

/// The accesses of at most a word that cover `access`, with their offsets.
fn part_accesses(word: Mode, access: Access) -> impl Iterator<Item = (i64, Access)> {
    let mode = Mode::integer_of_bytes(access.mode.bytes().into()).map_or(word, |mode| mode.min(word));
    let offsets = (0..access.mode.bytes()).step_by(mode.bytes() as usize);
    offsets.map(move |offset| (offset.into(), access.part(mode, offset.into())))
}
