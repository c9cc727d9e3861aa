//! Writes a function as text.

use std::fmt::Write;

use cranelift_entity::{EntityRef, SecondaryMap};
use lexpr::Value as Form;
use rcc_machine::{InsnCode, Machine, Mode};

use crate::print::{Writer, list, number, set_flags, spelled, string, word};
use crate::{Position, flags, insns_named, keyword, position};
use rcc_rtl::debug::{Binding, Held, Owner};
use rcc_rtl::{
    Access, AsmData, AsmOperand, AsmOperandKind, Block, CallData, Function, Insn, InsnData, Op, Passed, Place, Pointee,
    Risk, Signature, Value, ValueKind,
};

impl Writer<'_> {
    pub(crate) fn function(&self, function: &Function) -> String {
        let mut printer = Printer { writer: self, function, machine: self.machine, previous_mode: Mode::Void };
        let (name, stage) = (self.symbol(function.symbol), word(function.stage));
        let mut text = format!("\n(function {name} {stage} {}", self.signature(&function.signature));
        let mut properties: Vec<Form> = set_flags(flags!(function function)).collect();
        properties.extend(function.variadic_from.map(|count| list("variadic_from", [count.into()])));
        if !function.labels.is_empty() {
            properties.push(list("labels", function.labels.iter().map(|&label| self.symbol(label))));
        }
        for (slot, data) in &function.slots {
            let items = [number(slot), word(data.kind), data.size.into(), data.alignment.into()];
            let risk = (data.risk != Risk::None).then(|| list("risk", [word(data.risk)]));
            properties.push(list(
                "slot",
                items.into_iter().chain(risk).chain(set_flags([("is_scalable", data.is_scalable)])),
            ));
        }
        if self.is_whole() {
            properties.extend(self.place("end", function.end));
            properties.extend(printer.numbering());
            properties.extend(printer.unused());
            properties.extend(printer.scopes());
        }
        for property in properties {
            let _ = write!(text, "\n  {}", spelled(&property));
        }
        for &block in &function.layout {
            printer.block(block, &mut text);
        }
        text + ")\n"
    }

    fn signature(&self, signature: &Signature) -> Form {
        let passed = |passed: &Passed| {
            let place = match passed.place {
                Place::Register(register) => self.register(register),
                Place::Stack(offset) => list("stack", [offset.into()]),
                Place::Pair(low, high) => list("pair", [self.register(low), self.register(high)]),
                Place::Split(low) => list("split", [self.register(low)]),
            };
            let bits = (passed.significant_bits > 0).then(|| list("bits", [passed.significant_bits.into()]));
            list(passed.mode, [place].into_iter().chain(bits).chain(set_flags(flags!(passed passed))))
        };
        let (parameters, results) = (signature.parameters.iter().map(passed), signature.results.iter().map(passed));
        list("signature", [Form::list(parameters), Form::list(results), signature.stack_bytes.into()])
    }

    fn call(&self, call: &CallData) -> Form {
        let flags = set_flags([("returns_twice", call.returns_twice)]);
        let sizes = call.size_arguments.iter().map(|&argument| list("size_argument", [argument.into()]));
        let clobbers = call.clobbers.and_then(|clobbers| self.registers("clobbers", clobbers));
        let likely = call.likely_target.map(|it| list("likely_target", [it.number.into(), it.percent.into()]));
        list(
            keyword(&call.purity),
            [self.signature(&call.signature)].into_iter().chain(flags).chain(sizes).chain(clobbers).chain(likely),
        )
    }

    fn asm(&self, asm: &AsmData) -> Form {
        let mut items = vec![string(asm.template)];
        items.extend(set_flags(flags!(asm asm)).chain(asm.operands.iter().map(|operand| self.asm_operand(operand))));
        items.extend(asm.labels.iter().map(|&label| list("label", [string(label)])));
        items.extend(self.registers("clobbers", asm.clobbers));
        items.extend(self.place("at", asm.template_location));
        list("template", items)
    }

    fn asm_operand(&self, operand: &AsmOperand) -> Form {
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
        items.extend(operand.pinned.map(|register| list("pinned", [self.register(register)])));
        items.extend(operand.high_word_of.map(|low| list("high_word_of", [low.into()])));
        items.extend(self.registers("registers", operand.registers));
        items.extend(set_flags([("early_clobber", operand.early_clobber), ("may_displace", operand.may_displace)]));
        items.extend(
            operand.access.map(|(mode, alignment)| list("access", [Form::symbol(mode.name()), alignment.into()])),
        );
        items.extend((operand.pointee != Pointee::None).then(|| list("pointee", [word(operand.pointee)])));
        items.extend(self.place("at", operand.location));
        list("operand", items)
    }
}

fn access_form(access: Access) -> Form {
    let mut items = vec![Form::symbol(access.mode.name()), access.alignment().into()];
    items.extend(set_flags([("signed", access.signed), ("volatile", access.volatile)]));
    items.extend((access.order != Default::default()).then(|| list("order", [word(access.order)])));
    let has_tags = (access.type_tag, access.member_tag) != (0, 0);
    items.extend(has_tags.then(|| list("tags", [access.type_tag.into(), access.member_tag.into()])));
    list("access", items)
}

fn owner((body, variable): Owner) -> [Form; 2] {
    [number(body), number(variable)]
}

struct Printer<'a> {
    writer: &'a Writer<'a>,
    function: &'a Function,
    machine: &'a Machine,
    previous_mode: Mode,
}

impl Printer<'_> {
    /// How many insns and blocks have been made, and every value in order. Of a variable, only the mode is given.
    fn numbering(&mut self) -> [Form; 2] {
        let function = self.function;
        let describe = |value: Value| match function.kind(value) {
            ValueKind::Result(_) | ValueKind::Parameter(_) | ValueKind::Alias(_) => {
                Form::symbol(function.mode(value).name())
            }
            _ => self.lone_value(value),
        };
        let values = list("values", (0..function.value_count()).map(Value::new).map(describe));
        [list("counts", [function.insns.len(), function.blocks.len()].map(|count| Form::from(count as u64))), values]
    }

    /// The calls and asms of code that has been discarded, which the quick tests of some passes still see.
    fn unused(&self) -> Vec<Form> {
        let function = self.function;
        let (mut is_called, mut is_run) = (SecondaryMap::new(), SecondaryMap::new());
        for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
            match function[insn].op {
                Op::Call(call) | Op::TailCall(call) => is_called[call] = true,
                Op::Asm(asm) => is_run[asm] = true,
                _ => {}
            }
        }
        let calls = function.calls.iter().filter(|&(call, _)| !is_called[call]);
        let asms = function.asms.iter().filter(|&(asm, _)| !is_run[asm]);
        let calls = calls.map(|(_, call)| list("unused_call", [self.writer.call(call)]));
        calls.chain(asms.map(|(_, asm)| list("unused_asm", [self.writer.asm(asm)]))).collect()
    }

    fn scopes(&mut self) -> Vec<Form> {
        let (function, writer) = (self.function, self.writer);
        let mut forms = Vec::new();
        for scope in function.scopes.values() {
            let mut items = vec![writer.symbol(scope.function), number(scope.body)];
            if let Some((location, caller)) = scope.call {
                items.push(list("caller", [number(caller)].into_iter().chain(writer.place("at", location))));
            }
            items.extend(function.debug.is_some().then(|| list("within", [number(scope.block)])));
            items.extend(scope.bindings().iter().filter_map(|&binding| Some(self.binding(function.settled(binding)?))));
            forms.push(list("scope", items));
        }
        for home in function.debug.iter().flat_map(|debug| &debug.homes) {
            let items = owner(home.owner).into_iter().chain([number(home.slot), home.offset.into()]);
            forms.push(list("home", items.chain(set_flags([("is_address", home.is_address)]))));
        }
        forms
    }

    fn binding(&mut self, binding: Binding) -> Form {
        let held = match binding.held {
            Held::Value(value) => self.lone_value(value),
            Held::Number(bits) => list("number", [Form::from(bits as i64)]),
            Held::Symbol(symbol, offset) => list("address", [self.writer.symbol(symbol), offset.into()]),
            Held::Frame(slot, offset) => list("slot", [number(slot), offset.into()]),
        };
        let items = owner(binding.owner).into_iter().chain([binding.offset.into(), binding.size.into(), held]);
        list("binding", items.chain(set_flags([("is_address", binding.is_address)])))
    }

    fn lone_value(&mut self, value: Value) -> Form {
        self.previous_mode = Mode::Void;
        self.value(value)
    }

    fn block(&mut self, block: Block, text: &mut String) {
        let data = &self.function[block];
        let _ = write!(text, "\n  (block {} {}", block.index(), Form::list(self.values(&data.parameters)));
        let label = data.label.map(|label| list("label", [self.writer.symbol(label)]));
        for property in label.into_iter().chain(set_flags([("is_hinted", data.is_hinted)])) {
            let _ = write!(text, " {property}");
        }
        for &insn in &data.insns {
            let _ = write!(text, "\n    {}", spelled(&self.insn(insn)));
        }
        for edge in &data.edges {
            self.previous_mode = Mode::Void;
            let exact = f64::from(edge.probability);
            let probability = if self.writer.is_whole() { exact } else { (exact * 1e4).round() / 1e4 };
            let items = [number(edge.target), probability.into()].into_iter().chain(self.values(&edge.arguments));
            let _ = write!(text, "\n    {}", spelled(&list("edge", items)));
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
        items.extend((data.hints.0 > 0).then(|| list("hints", [data.hints.0.into()])));
        if self.writer.is_whole() {
            items.extend(self.writer.place("at", data.location));
            items.extend((data.scope.index() > 0).then(|| list("scope", [number(data.scope)])));
        }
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
            text.push_str(&spelled(&form));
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
            Op::Call(call) => ("call", self.writer.call(&function[call])),
            Op::TailCall(call) => ("tail_call", self.writer.call(&function[call])),
            Op::Asm(asm) => ("asm_operands", self.writer.asm(&function[asm])),
            Op::ReadRegister(register) => ("read_register", self.writer.register(register)),
            Op::WriteRegister(register) => ("write_register", self.writer.register(register)),
            Op::LifetimeStart(slot) => ("lifetime_start", number(slot)),
            Op::LifetimeEnd(slot) => ("lifetime_end", number(slot)),
            Op::ObjectSize(kind) => ("object_size", kind.bits().into()),
            Op::VectorPart(index) => ("vector_part", index.into()),
            Op::VectorLength(shape) => ("vector_length", Form::string(shape.to_string())),
            Op::Vector(op) => {
                let rest =
                    [Form::string(op.shape.to_string()), word(op.policy), word(op.rounding), op.effects.0.into()];
                ("vector", Form::list(crate::opcode_form(self.machine, op.opcode()).into_iter().chain(rest)))
            }
            Op::Placed(op) => {
                let rest = [op.effects.0, op.first_written, op.written_count].map(Form::from);
                ("placed", Form::list(crate::opcode_form(self.machine, op.opcode()).into_iter().chain(rest)))
            }
            Op::Switch(switch) | Op::TableJump(switch) => {
                let cases = function[switch].cases.iter();
                let cases = cases.map(|case| Form::list([Form::from(case.low), case.high.into(), case.edge.into()]));
                (if matches!(data.op, Op::Switch(_)) { "switch" } else { "table_jump" }, Form::list(cases))
            }
            plain => return list(keyword(&plain), arguments),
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
            ValueKind::Symbol(symbol, offset) => list("symbol_ref", displaced(self.writer.symbol(symbol), offset)),
            ValueKind::Frame(slot, offset) => list("frame", displaced(number(slot), offset)),
            ValueKind::Register(register) => list("reg", [Form::symbol(self.machine.register_name(register))]),
            ValueKind::Result(_) | ValueKind::Parameter(_) | ValueKind::Alias(_) => list(head("reg"), [number(value)]),
        }
    }
}
