//! Writes RTL as text.

use std::fmt::{Debug, Display, Write};

use cranelift_entity::EntityRef;
use lexpr::Value as Form;
use rcc_base::Name;
use rcc_machine::{InsnCode, Machine, Mode, RegisterSet};

use super::{Position, flags, insns_named, keyword, position};
use crate::{
    Access, AsmData, AsmOperand, AsmOperandKind, Block, CallData, Function, Insn, InsnData, Module, Op, Passed, Piece,
    Place, Signature, Symbol, SymbolData, Value, ValueKind,
};

fn list(head: impl Display, rest: impl IntoIterator<Item = Form>) -> Form {
    Form::list(std::iter::once(Form::symbol(head.to_string())).chain(rest))
}

fn number(id: impl EntityRef) -> Form {
    Form::from(id.index() as u64)
}

fn word(value: impl Debug) -> Form {
    Form::symbol(keyword(value))
}

fn string(name: Name) -> Form {
    Form::string(name.to_string())
}

fn set_flags<const N: usize>(flags: [(&'static str, bool); N]) -> impl Iterator<Item = Form> {
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| Form::symbol(name))
}

fn registers(head: &str, set: RegisterSet) -> Option<Form> {
    (!set.is_empty()).then(|| list(head, set.iter().map(|register| register.0.into())))
}

/// A line for each symbol.
pub fn print_symbols(module: &Module) -> String {
    module.symbols.values().map(|symbol| format!("{}\n", symbol_form(module, symbol))).collect()
}

fn symbol_form(module: &Module, symbol: &SymbolData) -> Form {
    let name = |symbol: Symbol| string(module[symbol].name);
    let attributes = &symbol.attributes;
    let mut items = vec![string(symbol.name), word(symbol.kind), word(symbol.binding), word(symbol.visibility)];
    items.extend([symbol.size.into(), symbol.alignment.into(), word(attributes.inlining), word(attributes.purity)]);
    items.extend(set_flags(flags!(symbol symbol)).chain(set_flags(flags!(attributes attributes))));
    items.extend(symbol.section.map(|section| list("section", [string(section)])));
    items.extend(symbol.tls.map(|model| list("tls", [word(model)])));
    items.extend(symbol.alias_of.map(|target| list("alias", [name(target)])));
    items.extend(attributes.interrupt.map(|level| list("interrupt", [word(level)])));
    items.extend(attributes.constructor.map(|priority| list("constructor", [priority.into()])));
    items.extend(attributes.destructor.map(|priority| list("destructor", [priority.into()])));
    items.extend(symbol.data.as_ref().map(|data| {
        let pieces = data.pieces.iter().map(|piece| match *piece {
            Piece::Bytes(ref bytes) => list("bytes", bytes.iter().map(|&byte| byte.into())),
            Piece::Zeros(count) => list("zeros", [count.into()]),
            Piece::Address(symbol, offset) => list("address", [name(symbol), offset.into()]),
            Piece::Difference { first, second, addend, size } => {
                list("difference", [name(first), name(second), addend.into(), size.into()])
            }
        });
        list("data", pieces)
    }));
    list("symbol", items)
}

pub fn print_module(module: &Module, machine: &Machine) -> String {
    let functions = module.symbols.values().filter_map(|symbol| symbol.function.as_deref());
    functions.fold(print_symbols(module), |text, function| text + &print_function(function, module, machine))
}

pub fn print_function(function: &Function, module: &Module, machine: &Machine) -> String {
    let mut printer = Printer { function, module, machine, previous_mode: Mode::Void };
    let (name, stage) = (string(module[function.symbol].name), word(function.stage));
    let mut text = format!("\n(function {name} {stage} {}", signature_form(&function.signature));
    let mut properties: Vec<Form> = set_flags([
        ("calls_returns_twice", function.calls_returns_twice),
        ("converts_addresses", function.converts_addresses),
    ])
    .collect();
    properties.extend(function.variadic_from.map(|count| list("variadic_from", [count.into()])));
    for (slot, data) in &function.slots {
        properties.push(list("slot", [number(slot), word(data.kind), data.size.into(), data.alignment.into()]));
    }
    for property in properties {
        let _ = write!(text, "\n  {property}");
    }
    for &block in &function.layout {
        printer.block(block, &mut text);
    }
    text + ")\n"
}

fn signature_form(signature: &Signature) -> Form {
    let passed = |passed: &Passed| {
        let place = match passed.place {
            Place::Register(register) => register.0.into(),
            Place::Stack(offset) => list("stack", [offset.into()]),
            Place::Pair(low, high) => list("pair", [low.0.into(), high.0.into()]),
            Place::Split(low) => list("split", [low.0.into()]),
        };
        let bits = (passed.significant_bits > 0).then(|| list("bits", [passed.significant_bits.into()]));
        list(passed.mode, [place].into_iter().chain(bits).chain(set_flags(flags!(passed passed))))
    };
    let (parameters, results) = (signature.parameters.iter().map(passed), signature.results.iter().map(passed));
    list("signature", [Form::list(parameters), Form::list(results), signature.stack_bytes.into()])
}

fn call_form(call: &CallData) -> Form {
    let flags = set_flags([("returns_twice", call.returns_twice)]);
    let sizes = call.size_arguments.iter().map(|&argument| list("size_argument", [argument.into()]));
    list(keyword(call.purity), [signature_form(&call.signature)].into_iter().chain(flags).chain(sizes))
}

fn asm_form(asm: &AsmData) -> Form {
    let operand = |operand: &AsmOperand| {
        let kind = match operand.kind {
            AsmOperandKind::Output { result, initial } => {
                list("output", [result].into_iter().chain(initial).map(Form::from))
            }
            AsmOperandKind::Input { argument, tied_result } => {
                list("input", [argument].into_iter().chain(tied_result).map(Form::from))
            }
            AsmOperandKind::Memory { argument, read, written } => {
                list("memory", [argument.into()].into_iter().chain(set_flags([("read", read), ("written", written)])))
            }
        };
        let mut items = vec![string(operand.name), string(operand.spelling), kind];
        items.extend(operand.pinned.map(|register| list("pinned", [register.0.into()])));
        items.extend(operand.high_word_of.map(|low| list("high_word_of", [low.into()])));
        items.extend(registers("registers", operand.registers));
        items.extend(set_flags([("early_clobber", operand.early_clobber), ("may_displace", operand.may_displace)]));
        list("operand", items)
    };
    let mut items = vec![string(asm.template)];
    items.extend(set_flags(flags!(asm asm)).chain(asm.operands.iter().map(operand)));
    items.extend(asm.labels.iter().map(|&label| list("label", [string(label)])));
    items.extend(registers("clobbers", asm.clobbers));
    list("template", items)
}

fn access_form(access: Access) -> Form {
    let mut items = vec![Form::symbol(access.mode.name()), access.alignment().into()];
    items.extend(set_flags([("signed", access.signed), ("volatile", access.volatile)]));
    items.extend((access.order != Default::default()).then(|| list("order", [word(access.order)])));
    let has_tags = (access.type_tag, access.member_tag) != (0, 0);
    items.extend(has_tags.then(|| list("tags", [access.type_tag.into(), access.member_tag.into()])));
    list("access", items)
}

struct Printer<'a> {
    function: &'a Function,
    module: &'a Module,
    machine: &'a Machine,
    previous_mode: Mode,
}

impl Printer<'_> {
    fn block(&mut self, block: Block, text: &mut String) {
        let data = &self.function[block];
        let _ = write!(text, "\n  (block {} {}", block.index(), Form::list(self.values(&data.parameters)));
        let label = data.label.map(|label| list("label", [string(self.module[label].name)]));
        for property in label.into_iter().chain(set_flags([("is_hinted", data.is_hinted)])) {
            let _ = write!(text, " {property}");
        }
        for &insn in &data.insns {
            let _ = write!(text, "\n    {}", self.insn(insn));
        }
        for edge in &data.edges {
            self.previous_mode = Mode::Void;
            let probability = (f64::from(edge.probability) * 1e4).round() / 1e4;
            let items = [number(edge.target), probability.into()].into_iter().chain(self.values(&edge.arguments));
            let _ = write!(text, "\n    {}", list("edge", items));
        }
        text.push(')');
    }

    fn insn(&mut self, insn: Insn) -> Form {
        let data = &self.function[insn];
        self.previous_mode = Mode::Void;
        let mut items = vec![number(insn), self.body(data)];
        if let Op::Machine(code, effects) = data.op {
            let name = &self.machine[self.machine[self.machine[code].pattern].name];
            let index = insns_named(self.machine, name).take_while(|&other| other != code).count() as u64;
            let effects = (effects != Default::default()).then(|| effects.0.into());
            items.push(list("pattern", [Form::string(name), index.into()].into_iter().chain(effects)));
        }
        items
            .extend(set_flags([("no_signed_wrap", data.no_signed_wrap), ("strict", matches!(data.op, Op::Strict(_)))]));
        items.extend((data.access != Access::default()).then(|| access_form(data.access)));
        let kind = match data.op {
            Op::Call(_) | Op::TailCall(_) => "call_insn",
            _ if self.function[data.block].insns.last() == Some(&insn) => "jump_insn",
            _ => "insn",
        };
        list(kind, items)
    }

    /// The pattern's RTL, with the insn's operands in place.
    fn pattern(&mut self, data: &InsnData, code: InsnCode) -> Form {
        let machine = self.machine;
        let mut text = String::new();
        machine.write_rtx(&mut text, &machine[machine[machine[code].pattern].rtl], &mut |text, leaf| {
            let form = match position(machine, code, leaf) {
                Position::Value(index) => self.value(data.operands[index]),
                Position::Memory(index) => {
                    let mode = machine[machine[machine[code].pattern].operands][leaf.value as usize].mode;
                    list(format_args!("mem:{mode}"), [list("plus", self.values(&data.operands[index..index + 2]))])
                }
                Position::Label => self.function.successors(data.block).next().map_or(Form::Null, number),
            };
            let _ = write!(text, "{form}");
        });
        Form::symbol(text)
    }

    fn body(&mut self, data: &InsnData) -> Form {
        if let Op::Machine(code, _) = data.op {
            return self.pattern(data, code);
        }
        let mut results = self.values(data.results());
        let source =
            self.operation(data, data.results().first().map_or(Mode::Void, |&result| self.function.mode(result)));
        match results.len() {
            0 => source,
            1 => list("set", [results.remove(0), source]),
            _ => list("set", [list("parallel", results), source]),
        }
    }

    fn operation(&mut self, data: &InsnData, mode: Mode) -> Form {
        let function = self.function;
        let mut arguments = self.values(data.arguments());
        let memory = |address| list(format_args!("mem:{}", data.access.mode), [address]);
        let (head, detail) = match data.op {
            Op::Pure(code) | Op::Strict(code) => return list(format_args!("{code}:{mode}"), arguments),
            Op::Copy => return arguments.remove(0),
            Op::Load if mode == data.access.mode => return memory(arguments.remove(0)),
            Op::Load => {
                let extension = if data.access.signed { "sign_extend" } else { "zero_extend" };
                return list(format_args!("{extension}:{mode}"), [memory(arguments.remove(0))]);
            }
            Op::Store => return list("set", [memory(arguments.remove(0)), arguments.remove(0)]),
            Op::Branch(code) => {
                let targets = function.successors(data.block).map(|target| list("label_ref", [number(target)]));
                let choice = list("if_then_else", [list(code, arguments)].into_iter().chain(targets));
                return list("set", [list("pc", []), choice]);
            }
            Op::Call(call) => ("call", call_form(&function[call])),
            Op::TailCall(call) => ("tail_call", call_form(&function[call])),
            Op::Asm(asm) => ("asm_operands", asm_form(&function[asm])),
            Op::ReadRegister(register) => ("read_register", register.0.into()),
            Op::WriteRegister(register) => ("write_register", register.0.into()),
            Op::LifetimeStart(slot) => ("lifetime_start", number(slot)),
            Op::LifetimeEnd(slot) => ("lifetime_end", number(slot)),
            Op::ObjectSize(kind) => ("object_size", kind.bits().into()),
            Op::Switch(switch) | Op::TableJump(switch) => {
                let cases = function[switch].cases.iter();
                let cases = cases.map(|case| Form::list([Form::from(case.low), case.high.into(), case.edge.into()]));
                (if matches!(data.op, Op::Switch(_)) { "switch" } else { "table_jump" }, Form::list(cases))
            }
            plain => return list(keyword(plain), arguments),
        };
        list(head, [detail].into_iter().chain(arguments))
    }

    fn values(&mut self, values: &[Value]) -> Vec<Form> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn value(&mut self, value: Value) -> Form {
        let function = self.function;
        let value = function.resolve(value);
        let mode = function.mode(value);
        let follows_same_mode = std::mem::replace(&mut self.previous_mode, mode) == mode;
        let head = |code: &str| format!("{code}:{mode}");
        let displaced = |base: Form, offset: i64| [base].into_iter().chain((offset != 0).then(|| offset.into()));
        match function.kind(value) {
            ValueKind::Integer(integer) if follows_same_mode => list("const_int", [integer.into()]),
            ValueKind::Integer(integer) => list(head("const_int"), [integer.into()]),
            ValueKind::Bits(_) => {
                list(head("const_double"), function.bits(value).map(|bits| Form::string(format!("{bits:#x}"))))
            }
            ValueKind::Symbol(symbol, offset) => {
                list("symbol_ref", displaced(string(self.module[symbol].name), offset))
            }
            ValueKind::Frame(slot, offset) => list("frame", displaced(number(slot), offset)),
            ValueKind::Register(register) => list("reg", [Form::symbol(self.machine.register_name(register))]),
            ValueKind::Result(_) | ValueKind::Parameter(_) | ValueKind::Alias(_) => list(head("reg"), [number(value)]),
        }
    }
}
