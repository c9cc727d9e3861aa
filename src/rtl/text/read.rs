//! Reads the text form of RTL.

use std::fmt::Debug;

use lexpr::Value as Form;
use rcc_base::Name;
use rcc_machine::{AsmConstraint, Code, InsnCode, Mode, Register, RegisterSet, Rtx, TargetMachine};
use rustc_hash::FxHashMap;

use super::{PLAIN_OPERATIONS, Position, flags, insns_named, keyword, position};
use crate::{
    Access, AsmData, AsmOperand, AsmOperandKind, Binding, Block, Builder, CallData, Case, Data, Edge, Function,
    Inlining, Insn, Interrupt, MemoryOrder, Module, Op, Passed, Piece, Place, Purity, Signature, Slot, SlotData,
    SlotKind, Stage, SwitchData, Symbol, SymbolKind, TlsModel, Value, ValueKind, Visibility, verify,
};

type Outcome<T> = Result<T, String>;

const PURITIES: [Purity; 4] = [Purity::Impure, Purity::Endless, Purity::Pure, Purity::Const];

/// Reads symbols and functions. An error comes with the line on which its top-level form starts.
pub fn read_module(text: &str, machine: &TargetMachine) -> Result<Module, (usize, String)> {
    let mut module = Module::default();
    for datum in lexpr::Parser::from_str(text).datum_iter() {
        let datum = datum.map_err(|error| (error.location().map_or(1, |at| at.line()), error.to_string()))?;
        let outcome = List::of(datum.value()).and_then(|mut list| match list.word()? {
            "symbol" => read_symbol(list, &mut module),
            "function" => read_function(list, &mut module, machine),
            other => Err(format!("expected 'symbol' or 'function', found '{other}'")),
        });
        outcome.map_err(|message| (datum.span().start().line(), message))?;
    }
    Ok(module)
}

/// The items of a list that have not been taken yet.
struct List<'a>(std::vec::IntoIter<&'a Form>);

impl<'a> List<'a> {
    fn of(form: &'a Form) -> Outcome<List<'a>> {
        form.to_ref_vec().map(|items| List(items.into_iter())).ok_or_else(|| format!("expected a list, found {form}"))
    }

    fn take<T>(&mut self, what: &str, convert: impl FnOnce(&'a Form) -> Option<T>) -> Outcome<T> {
        let form = self.0.next().ok_or_else(|| format!("expected {what} before the end of the list"))?;
        convert(form).ok_or_else(|| format!("expected {what}, found {form}"))
    }

    fn list(&mut self) -> Outcome<List<'a>> {
        self.take("a list", |form| List::of(form).ok())
    }

    fn word(&mut self) -> Outcome<&'a str> {
        self.take("a word", Form::as_symbol)
    }

    fn name(&mut self) -> Outcome<Name> {
        self.take("a string", Form::as_str).map(Name::new)
    }

    fn number<T: TryFrom<i64>>(&mut self) -> Outcome<T> {
        self.take("a number in range", |form| form.as_i64()?.try_into().ok())
    }

    fn optional_number<T: TryFrom<i64>>(&mut self) -> Outcome<Option<T>> {
        if self.0.len() == 0 { Ok(None) } else { self.number().map(Some) }
    }

    fn register(&mut self) -> Outcome<Register> {
        self.number().map(Register)
    }

    fn mode(&mut self) -> Outcome<Mode> {
        self.take("a mode", |form| Mode::from_name(form.as_symbol()?))
    }

    fn choice<T: Debug + Copy>(&mut self, choices: &[T]) -> Outcome<T> {
        let what = format!("one of {:?}", choices.iter().map(keyword).collect::<Vec<_>>());
        self.take(&what, |form| choices.iter().copied().find(|choice| form.as_symbol() == Some(&keyword(choice))))
    }

    /// A head such as `plus:SI`.
    fn code(&mut self) -> Outcome<(&'a str, Option<Mode>)> {
        self.take("a code", |form| match form.as_symbol()?.split_once(':') {
            Some((code, mode)) => Some((code, Some(Mode::from_name(mode)?))),
            None => Some((form.as_symbol()?, None)),
        })
    }

    fn rest<T>(mut self, mut read: impl FnMut(&mut List<'a>) -> Outcome<T>) -> Outcome<Vec<T>> {
        (0..self.0.len()).map(|_| read(&mut self)).collect()
    }

    /// The remaining lists that start with `head`, without it.
    fn all(&self, head: &str) -> Vec<List<'a>> {
        let lists = self.0.as_slice().iter().filter_map(|form| List::of(form).ok());
        lists.filter_map(|mut list| (list.word() == Ok(head)).then_some(list)).collect()
    }

    fn property<T>(&self, head: &str, read: impl FnOnce(&mut List<'a>) -> Outcome<T>) -> Outcome<Option<T>> {
        self.all(head).first_mut().map(read).transpose()
    }

    fn registers(&self, head: &str) -> Outcome<RegisterSet> {
        Ok(self.all(head).pop().map(|list| list.rest(List::register)).transpose()?.into_iter().flatten().collect())
    }

    fn has(&self, flag: &str) -> bool {
        self.0.as_slice().iter().any(|form| form.as_symbol() == Some(flag))
    }

    fn set_flags<const N: usize>(&self, flags: [(&str, &mut bool); N]) {
        flags.into_iter().for_each(|(name, flag)| *flag = self.has(name));
    }

    fn symbol(&mut self, module: &mut Module) -> Outcome<Symbol> {
        Ok(module.declare(self.name()?, SymbolKind::Object))
    }
}

fn read_symbol(mut list: List, module: &mut Module) -> Outcome<()> {
    let symbol = list.symbol(module)?;
    let pieces = list.all("data").pop().map(|data| data.rest(|data| read_piece(data.list()?, module))).transpose()?;
    let alias_of = list.property("alias", |alias| alias.symbol(module))?;
    let data = &mut module[symbol];
    data.kind = list.choice(&[SymbolKind::Function, SymbolKind::Object, SymbolKind::Literal, SymbolKind::Label])?;
    data.binding = list.choice(&[Binding::Local, Binding::Global, Binding::Weak])?;
    data.visibility =
        list.choice(&[Visibility::Default, Visibility::Protected, Visibility::Hidden, Visibility::Internal])?;
    data.size = list.number()?;
    data.alignment = read_alignment(&mut list)?;
    data.declared_alignment = if data.is_defined { 1 } else { data.alignment };
    data.attributes.inlining =
        list.choice(&[Inlining::Never, Inlining::Default, Inlining::Hinted, Inlining::Always])?;
    data.attributes.purity = list.choice(&PURITIES)?;
    list.set_flags(flags!(symbol mut data));
    list.set_flags(flags!(attributes mut data.attributes));
    data.section = list.property("section", List::name)?;
    let models = [TlsModel::GlobalDynamic, TlsModel::InitialExec, TlsModel::LocalExec];
    data.tls = list.property("tls", |tls| tls.choice(&models))?;
    let levels = [Interrupt::Supervisor, Interrupt::Machine];
    data.attributes.interrupt = list.property("interrupt", |interrupt| interrupt.choice(&levels))?;
    data.attributes.constructor = list.property("constructor", List::number)?;
    data.attributes.destructor = list.property("destructor", List::number)?;
    data.alias_of = alias_of;
    data.data = pieces.map(|pieces| Data { pieces });
    Ok(())
}

fn read_alignment(list: &mut List) -> Outcome<u64> {
    list.take("a power of two", |form| form.as_u64().filter(|alignment| alignment.is_power_of_two()))
}

fn read_piece(mut list: List, module: &mut Module) -> Outcome<Piece> {
    Ok(match list.word()? {
        "bytes" => Piece::Bytes(list.rest(List::number)?),
        "zeros" => Piece::Zeros(list.number()?),
        "address" => Piece::Address(list.symbol(module)?, list.number()?),
        "difference" => Piece::Difference {
            first: list.symbol(module)?,
            second: list.symbol(module)?,
            addend: list.number()?,
            size: list.number()?,
        },
        other => return Err(format!("unknown kind of data '{other}'")),
    })
}

fn read_signature(mut list: List) -> Outcome<Signature> {
    list.word()?;
    let parameters = list.list()?.rest(read_passed)?.into();
    let results = list.list()?.rest(read_passed)?.into();
    Ok(Signature { parameters, results, stack_bytes: list.number()? })
}

fn read_passed(list: &mut List) -> Outcome<Passed> {
    let mut list = list.list()?;
    let mode = list.mode()?;
    let stack = list.property("stack", |place| place.number().map(Place::Stack))?;
    let pair = list.property("pair", |place| Ok(Place::Pair(place.register()?, place.register()?)))?;
    let split = list.property("split", |place| place.register().map(Place::Split))?;
    let place = stack.or(pair).or(split).map_or_else(|| list.register().map(Place::Register), Ok)?;
    let mut passed = Passed::new(mode, place);
    passed.significant_bits = list.property("bits", List::number)?.unwrap_or(0);
    list.set_flags(flags!(passed mut passed));
    Ok(passed)
}

fn read_call(mut list: List) -> Outcome<CallData> {
    let purity = list.choice(&PURITIES)?;
    let signature = read_signature(list.list()?)?;
    let size_arguments = list.all("size_argument").iter_mut().map(List::number).collect::<Outcome<_>>()?;
    Ok(CallData { signature, purity, returns_twice: list.has("returns_twice"), size_arguments })
}

fn read_access(list: &mut List) -> Outcome<Access> {
    use MemoryOrder::*;
    let (mode, alignment_log2) = (list.mode()?, read_alignment(list)?.ilog2() as u8);
    let order =
        list.property("order", |order| order.choice(&[Relaxed, Acquire, Release, AcquireRelease, Sequential]))?;
    let (type_tag, member_tag) =
        list.property("tags", |tags| Ok((tags.number()?, tags.number()?)))?.unwrap_or_default();
    let (signed, volatile) = (list.has("signed"), list.has("volatile"));
    Ok(Access { mode, signed, alignment_log2, volatile, order: order.unwrap_or_default(), type_tag, member_tag })
}

fn read_asm(mut list: List, machine: &TargetMachine) -> Outcome<AsmData> {
    list.word()?;
    let mut asm = AsmData { template: list.name()?, clobbers: list.registers("clobbers")?, ..AsmData::default() };
    list.set_flags(flags!(asm mut asm));
    asm.labels = list.all("label").iter_mut().map(List::name).collect::<Outcome<_>>()?;
    for mut operand in list.all("operand") {
        let (name, spelling, mut kind) = (operand.name()?, operand.name()?, operand.list()?);
        let kind = match (kind.word()?, kind.number()?) {
            ("output", result) => AsmOperandKind::Output { result, initial: kind.optional_number()? },
            ("input", argument) => AsmOperandKind::Input { argument, tied_result: kind.optional_number()? },
            ("memory", argument) => {
                AsmOperandKind::Memory { argument, read: kind.has("read"), written: kind.has("written") }
            }
            (other, _) => return Err(format!("unknown kind of asm operand '{other}'")),
        };
        asm.operands.push(AsmOperand {
            pointee: Default::default(),
            name,
            spelling,
            constraint: AsmConstraint::default(),
            may_displace: operand.has("may_displace"),
            access: None,
            location: Default::default(),
            kind,
            pinned: operand.property("pinned", List::register)?,
            registers: operand.registers("registers")?,
            early_clobber: operand.has("early_clobber"),
            high_word_of: operand.property("high_word_of", List::number)?,
        });
    }
    let names: Vec<&str> = asm.operands.iter().map(|operand| operand.name.as_str()).collect();
    for operand in &mut asm.operands {
        operand.constraint = AsmConstraint::parse(machine, operand.spelling.as_str(), &names)?;
    }
    Ok(asm)
}

fn read_function(mut list: List, module: &mut Module, machine: &TargetMachine) -> Outcome<()> {
    let symbol = list.symbol(module)?;
    let stage = list.choice(&[Stage::Generic, Stage::Selected, Stage::Allocated])?;
    let mut function = Function::new(symbol, Signature::default(), machine.target.word_mode());
    function.signature = read_signature(list.list()?)?;
    function.stage = stage;
    function.calls_returns_twice = list.has("calls_returns_twice");
    function.converts_addresses = list.has("converts_addresses");
    function.variadic_from = list.property("variadic_from", List::number)?;
    function.layout.clear();
    let mut reader = FunctionReader {
        function,
        module,
        machine,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        slots: FxHashMap::default(),
        previous_mode: Mode::Void,
    };
    for mut slot in list.all("slot") {
        let number = slot.number()?;
        let kind = slot.choice(&[SlotKind::Local, SlotKind::Incoming, SlotKind::Outgoing, SlotKind::Spill])?;
        let data = SlotData::new(kind, slot.number()?, read_alignment(&mut slot)?);
        reader.slots.insert(number, reader.function.slots.push(data));
    }
    list.all("block").into_iter().try_for_each(|block| reader.block(block))?;
    let function = reader.function;
    if function.layout.is_empty() {
        return Err("a function needs a block".to_owned());
    }
    verify(&function)?;
    let data = &mut module[symbol];
    (data.kind, data.is_defined, data.function) = (SymbolKind::Function, true, Some(Box::new(function)));
    Ok(())
}

/// The maps are from the numbers in the text.
struct FunctionReader<'a> {
    function: Function,
    module: &'a mut Module,
    machine: &'a TargetMachine<'a>,
    values: FxHashMap<u32, Value>,
    blocks: FxHashMap<u32, Block>,
    slots: FxHashMap<u32, Slot>,
    previous_mode: Mode,
}

impl FunctionReader<'_> {
    fn block_id(&mut self, list: &mut List) -> Outcome<Block> {
        Ok(*self.blocks.entry(list.number()?).or_insert_with(|| self.function.new_block()))
    }

    fn slot(&self, list: &mut List) -> Outcome<Slot> {
        let number = list.number()?;
        self.slots.get(&number).copied().ok_or_else(|| format!("there is no slot {number}"))
    }

    fn block(&mut self, mut list: List) -> Outcome<()> {
        let block = self.block_id(&mut list)?;
        self.function.layout.push(block);
        for parameter in self.values(list.list()?)? {
            if !self.function.is_variable(parameter) {
                return Err("a parameter must be a register".to_owned());
            }
            self.function.redefine(parameter, ValueKind::Parameter(block));
            self.function[block].parameters.push(parameter);
        }
        self.function[block].is_hinted = list.has("is_hinted");
        self.function[block].label = list.property("label", |label| label.symbol(self.module))?;
        self.function.labels.extend(self.function[block].label);
        for mut item in list.0.filter_map(|form| List::of(form).ok()) {
            self.previous_mode = Mode::Void;
            match item.word()? {
                "insn" | "call_insn" | "jump_insn" => self.insn(block, item)?,
                "edge" => {
                    let (target, probability) = (self.block_id(&mut item)?, item.take("a probability", Form::as_f64)?);
                    let edge = Edge::new(target, &self.values(item)?, probability as f32);
                    self.function[block].edges.push(edge);
                }
                "label" => {}
                other => return Err(format!("a block cannot hold '{other}'")),
            }
        }
        Ok(())
    }

    fn insn(&mut self, block: Block, mut list: List) -> Outcome<()> {
        list.number::<u32>()?;
        let mut access = Access::default();
        let mut results = Vec::new();
        let body = list.list()?;
        let (op, arguments) = match list.all("pattern").pop() {
            Some(pattern) => self.selected(pattern, body, &mut results)?,
            None => self.operation(body, &mut results, &mut access)?,
        };
        let op = match op {
            Op::Pure(code) if list.has("strict") => Op::Strict(code),
            op => op,
        };
        let insn: Insn = Builder::new(&mut self.function, block).insn_defining(op, &results, &arguments);
        self.function[insn].access = list.property("access", read_access)?.unwrap_or(access);
        self.function[insn].no_signed_wrap = list.has("no_signed_wrap");
        Ok(())
    }

    fn selected(&mut self, mut pattern: List, body: List, results: &mut Vec<Value>) -> Outcome<(Op, Vec<Value>)> {
        let machine = self.machine.machine;
        let name = pattern.name()?;
        let code = insns_named(machine, name.as_str())
            .nth(pattern.number()?)
            .ok_or_else(|| format!("no such insn of '{name}'"))?;
        let insn = &machine[code];
        let mut operands = vec![None; insn.results.len() + insn.arguments.len()];
        self.pattern_operands(code, &machine[machine[insn.pattern].rtl], body, &mut operands)?;
        *results = operands.into_iter().collect::<Option<_>>().ok_or("an operand of the pattern is missing")?;
        let effects = crate::Effects(pattern.optional_number()?.unwrap_or(0));
        Ok((Op::Machine(code, effects), results.split_off(insn.results.len())))
    }

    /// Walks the pattern's RTL beside the text, and picks up the operands.
    fn pattern_operands(
        &mut self,
        code: InsnCode,
        rtx: &Rtx,
        mut list: List,
        operands: &mut [Option<Value>],
    ) -> Outcome<()> {
        let machine = self.machine.machine;
        if matches!(rtx.code, Code::MatchOperand | Code::MatchScratch | Code::MatchDup) {
            match position(machine, code, rtx) {
                Position::Value(index) => operands[index] = Some(self.value(list)?),
                Position::Memory(index) => {
                    list.word()?;
                    let mut sum = list.list()?;
                    sum.word()?;
                    operands[index] = Some(self.value(sum.list()?)?);
                    operands[index + 1] = Some(self.value(sum.list()?)?);
                }
                Position::Label => {}
            }
            return Ok(());
        }
        if list.code()?.0 != rtx.code.name() {
            return Err(format!("the pattern has '{}' here", rtx.code));
        }
        let mut list = if rtx.code.format().starts_with('E') { list.list()? } else { list };
        let children = if rtx.code == Code::LabelRef { &[] } else { &machine[rtx.children] };
        children.iter().try_for_each(|child| self.pattern_operands(code, child, list.list()?, operands))
    }

    /// Fills `results` from a `set`, and `access` with what the operation implies.
    fn operation(
        &mut self,
        mut list: List,
        results: &mut Vec<Value>,
        access: &mut Access,
    ) -> Outcome<(Op, Vec<Value>)> {
        let whole = List(list.0.clone());
        let (head, mode) = list.code()?;
        let op = match head {
            "set" => return self.assignment(list, results, access),
            "mem" => {
                *access = Access::new(mode.ok_or("'mem' needs a mode")?);
                Op::Load
            }
            "sign_extend" | "zero_extend" if List(list.0.clone()).list()?.code()?.0 == "mem" => {
                let load = self.operation(list.list()?, results, access);
                access.signed = head == "sign_extend";
                return load;
            }
            "reg" | "const_int" | "const_double" | "symbol_ref" | "frame" => {
                return Ok((Op::Copy, vec![self.value(whole)?]));
            }
            "call" => Op::Call(self.function.calls.push(read_call(list.list()?)?)),
            "tail_call" => Op::TailCall(self.function.calls.push(read_call(list.list()?)?)),
            "asm_operands" => Op::Asm(self.function.asms.push(read_asm(list.list()?, self.machine)?)),
            "read_register" => Op::ReadRegister(list.register()?),
            "write_register" => Op::WriteRegister(list.register()?),
            "lifetime_start" => Op::LifetimeStart(self.slot(&mut list)?),
            "lifetime_end" => Op::LifetimeEnd(self.slot(&mut list)?),
            "object_size" => Op::ObjectSize(crate::SizeQuery::from_bits(list.number()?)),
            "switch" | "table_jump" => {
                let cases = list.list()?.rest(|cases| {
                    let mut case = cases.list()?;
                    Ok(Case { low: case.number()?, high: case.number()?, edge: case.number()? })
                })?;
                let switch = self.function.switches.push(SwitchData { cases, ..SwitchData::default() });
                if head == "switch" { Op::Switch(switch) } else { Op::TableJump(switch) }
            }
            _ => {
                let plain = PLAIN_OPERATIONS.into_iter().find(|op| keyword(op) == head);
                plain.or(Code::from_name(head).map(Op::Pure)).ok_or_else(|| format!("unknown operation '{head}'"))?
            }
        };
        Ok((op, self.values(list)?))
    }

    fn assignment(
        &mut self,
        mut list: List,
        results: &mut Vec<Value>,
        access: &mut Access,
    ) -> Outcome<(Op, Vec<Value>)> {
        let mut destination = list.list()?;
        let whole = List(destination.0.clone());
        match destination.code()? {
            ("pc", _) => {
                let mut choice = list.list()?;
                choice.word()?;
                let mut comparison = choice.list()?;
                let code = comparison.take("a comparison", |form| Code::from_name(form.as_symbol()?))?;
                return Ok((Op::Branch(code), self.values(comparison)?));
            }
            ("mem", Some(mode)) => {
                *access = Access::new(mode);
                return Ok((Op::Store, vec![self.value(destination.list()?)?, self.value(list.list()?)?]));
            }
            ("parallel", _) => *results = self.values(destination)?,
            _ => results.push(self.value(whole)?),
        }
        self.operation(list.list()?, results, access)
    }

    fn values(&mut self, list: List) -> Outcome<Vec<Value>> {
        list.rest(|list| self.value(list.list()?))
    }

    fn value(&mut self, mut list: List) -> Outcome<Value> {
        let (head, mode) = list.code()?;
        let mode = Some(mode.unwrap_or(self.previous_mode)).filter(|mode| mode.bytes() >= 2);
        let mode = mode.ok_or_else(|| format!("'{head}' needs a mode here"));
        let value = match head {
            "reg" if list.0.as_slice().first().is_some_and(|form| form.is_symbol()) => {
                self.function.register(list.take("a register", |form| self.machine.lookup_register(form.as_symbol()?))?)
            }
            "reg" => {
                // Until its definition is read, it belongs to a block that is not in the layout.
                let (undefined, mode) = (ValueKind::Parameter(Block::default()), mode?);
                *self.values.entry(list.number()?).or_insert_with(|| self.function.new_value(undefined, mode))
            }
            "const_int" => self.function.constant(mode?, list.number()?),
            "const_double" => {
                let bits = list
                    .take("hexadecimal bits", |form| u128::from_str_radix(form.as_str()?.strip_prefix("0x")?, 16).ok());
                self.function.constant_bits(mode?, bits?)
            }
            "symbol_ref" => {
                self.function.symbol_address(list.symbol(self.module)?, list.optional_number()?.unwrap_or(0))
            }
            "frame" => self.function.frame_address(self.slot(&mut list)?, list.optional_number()?.unwrap_or(0)),
            other => return Err(format!("expected a register or a constant, found '{other}'")),
        };
        self.previous_mode = self.function.mode(value);
        Ok(value)
    }
}
