//! Reads the text form of a function.

use cranelift_entity::EntityRef;
use lexpr::Value as Form;
use rcc_machine::{AsmConstraint, Code, InsnCode, Machine, Mode, Rtx, TargetMachine};
use rustc_hash::FxHashMap;

use crate::list::{List, Outcome};
use crate::read::{PURITIES, Reader};
use crate::{Position, flags, insns_named, plain_operation, position};
use rcc_rtl::debug::{Binding, Held, Home, Owner, ScopeData};
use rcc_rtl::{
    Access, AsmData, AsmOperand, AsmOperandKind, Block, Builder, CallData, Case, Edge, Function, Insn, InsnData,
    MemoryOrder, Op, Passed, Place, Pointee, Risk, Rounding, Scope, Signature, Slot, SlotData, SlotKind, Stage,
    SwitchData, SymbolKind, Value, ValueKind, verify,
};

/// How many more insns or blocks a function may have numbers for than the whole text has bytes.
const MOST_UNUSED: usize = 1 << 20;

fn read_signature(mut list: List, machine: &Machine) -> Outcome<Signature> {
    list.word()?;
    let parameters = list.list()?.rest(|list| read_passed(list, machine))?.into();
    let results = list.list()?.rest(|list| read_passed(list, machine))?.into();
    Ok(Signature { parameters, results, stack_bytes: list.number()? })
}

fn read_passed(list: &mut List, machine: &Machine) -> Outcome<Passed> {
    let mut list = list.list()?;
    let mode = list.mode()?;
    let stack = list.property("stack", |place| place.number().map(Place::Stack))?;
    let pair = list.property("pair", |place| Ok(Place::Pair(place.register(machine)?, place.register(machine)?)))?;
    let split = list.property("split", |place| place.register(machine).map(Place::Split))?;
    let place = stack.or(pair).or(split).map_or_else(|| list.register(machine).map(Place::Register), Ok)?;
    let mut passed = Passed::new(mode, place);
    passed.significant_bits = list.property("bits", List::number)?.unwrap_or(0);
    list.set_flags(flags!(passed mut passed));
    Ok(passed)
}

fn read_call(mut list: List, machine: &Machine) -> Outcome<CallData> {
    let purity = list.choice(&PURITIES)?;
    let signature = read_signature(list.list()?, machine)?;
    let size_arguments = list.all("size_argument").iter_mut().map(List::number).collect::<Outcome<_>>()?;
    let clobbers = list.property("clobbers", |_| list.registers("clobbers", machine))?;
    let likely_target = list.property("likely_target", |it| {
        Ok(rcc_rtl::LikelyTarget { number: it.number()?, percent: it.number::<u8>()?.min(99) })
    })?;
    Ok(CallData {
        likely_target,
        clobbers,
        signature,
        purity,
        returns_twice: list.has("returns_twice"),
        size_arguments,
    })
}

fn read_shape(list: &mut List) -> Outcome<rcc_machine::VectorShape> {
    let name = list.name()?;
    let found = rcc_machine::VectorShape::all().find(|shape| shape.to_string() == name.as_str());
    found.ok_or_else(|| format!("there is no shape '{name}'"))
}

fn read_opcode(list: &mut List, machine: &Machine) -> Outcome<rcc_machine::OpcodeId> {
    let name = list.name()?;
    machine.opcodes_named(name.as_str()).nth(list.number()?).ok_or_else(|| format!("there is no such opcode '{name}'"))
}

fn read_access(list: &mut List) -> Outcome<Access> {
    use MemoryOrder::*;
    let (mode, alignment_log2) = (list.mode()?, list.alignment()?.ilog2() as u8);
    let order =
        list.property("order", |order| order.choice(&[Relaxed, Acquire, Release, AcquireRelease, Sequential]))?;
    let (type_tag, member_tag) =
        list.property("tags", |tags| Ok((tags.number()?, tags.number()?)))?.unwrap_or_default();
    let (signed, volatile) = (list.has("signed"), list.has("volatile"));
    Ok(Access { mode, signed, alignment_log2, volatile, order: order.unwrap_or_default(), type_tag, member_tag })
}

fn read_asm(mut list: List, reader: &Reader) -> Outcome<AsmData> {
    let machine = reader.machine;
    list.word()?;
    let (template, template_location) = (list.name()?, reader.place(&list, "at")?);
    let mut asm =
        AsmData { template, template_location, clobbers: list.registers("clobbers", machine)?, ..AsmData::default() };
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
            pointee: operand
                .property("pointee", |it| it.choice(&[Pointee::Plain, Pointee::Volatile]))?
                .unwrap_or_default(),
            name,
            spelling,
            constraint: AsmConstraint::default(),
            may_displace: operand.has("may_displace"),
            access: operand.property("access", |it| Ok((it.mode()?, it.number()?)))?,
            location: reader.place(&operand, "at")?,
            kind,
            pinned: operand.property("pinned", |it| it.register(machine))?,
            registers: operand.registers("registers", machine)?,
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

pub(crate) fn read_function(mut list: List, outer: &mut Reader) -> Outcome<()> {
    let (symbol, machine) = (outer.definition(&mut list)?, outer.machine);
    let stage = list.choice(&[Stage::Generic, Stage::Selected, Stage::Allocated])?;
    let mut function = Function::new(symbol, Signature::default(), machine.target.word_mode());
    function.signature = read_signature(list.list()?, machine)?;
    function.stage = stage;
    list.set_flags(flags!(function mut function));
    function.end = outer.place(&list, "end")?;
    if let Some(labels) = list.all("labels").pop() {
        function.labels = labels.rest(|labels| outer.symbol(labels))?;
    }
    function.variadic_from = list.property("variadic_from", List::number)?;
    function.layout.clear();
    let mut reader = FunctionReader {
        function,
        outer,
        machine,
        is_numbered: false,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        slots: FxHashMap::default(),
        previous_mode: Mode::Void,
    };
    for mut slot in list.all("slot") {
        let number = slot.number()?;
        let kind = slot.choice(&[SlotKind::Local, SlotKind::Incoming, SlotKind::Outgoing, SlotKind::Spill])?;
        let mut data = SlotData::new(kind, slot.number()?, slot.alignment()?);
        let risks = [Risk::Addressed, Risk::Array, Risk::Buffer, Risk::Guard];
        data.risk = slot.property("risk", |risk| risk.choice(&risks))?.unwrap_or_default();
        data.is_scalable = slot.has("is_scalable");
        reader.slots.insert(number, reader.function.slots.push(data));
    }
    reader.numbering(&list)?;
    reader.scopes(&list)?;
    list.all("block").into_iter().try_for_each(|block| reader.block(block))?;
    let function = reader.function;
    if function.layout.is_empty() {
        return Err("a function needs a block".to_owned());
    }
    verify(&function)?;
    let data = &mut outer.module[symbol];
    data.is_defined |= !data.attributes.inline_only;
    (data.kind, data.function) = (SymbolKind::Function, Some(Box::new(function)));
    Ok(())
}

/// The maps are from the numbers in the text.
struct FunctionReader<'r, 'a> {
    function: Function,
    outer: &'r mut Reader<'a>,
    /// The text has said how many insns there are, and each keeps its number.
    is_numbered: bool,
    machine: &'a TargetMachine<'a>,
    values: FxHashMap<u32, Value>,
    blocks: FxHashMap<u32, Block>,
    slots: FxHashMap<u32, Slot>,
    previous_mode: Mode,
}

impl FunctionReader<'_, '_> {
    /// Makes the values, insns and blocks ahead, if the text lists them.
    fn numbering(&mut self, list: &List) -> Outcome<()> {
        let most = self.outer.text_size + MOST_UNUSED;
        if let Some((insns, blocks)) =
            list.property("counts", |counts| Ok((counts.id::<Insn>(most)?, counts.id::<Block>(most)?)))?
        {
            let mut builder = Builder::new(&mut self.function, Block::default());
            (0..insns.index()).for_each(|_| _ = builder.insn(Op::Nop, &[], &[]));
            builder.rebuild(Block::default());
            (1..blocks.index()).for_each(|_| _ = self.function.new_block());
            self.blocks = self.function.blocks.keys().map(|block| (block.as_u32(), block)).collect();
            self.is_numbered = true;
        }
        for (number, form) in (0..).zip(list.all("values").pop().into_iter().flat_map(|values| values.0)) {
            self.previous_mode = Mode::Void;
            let value = match form.as_symbol().and_then(Mode::from_name) {
                Some(mode) => self.function.new_variable(mode),
                None => self.value(List::of(form)?)?,
            };
            self.values.insert(number, value);
        }
        for mut call in list.all("unused_call") {
            self.function.calls.push(read_call(call.list()?, self.machine)?);
        }
        for mut asm in list.all("unused_asm") {
            self.function.asms.push(read_asm(asm.list()?, self.outer)?);
        }
        Ok(())
    }

    /// A scope may refer only to earlier ones, and to itself as its body.
    fn scopes(&mut self, list: &List) -> Outcome<()> {
        let scopes = list.all("scope");
        let count = scopes.len();
        for (index, mut scope) in scopes.into_iter().enumerate() {
            let (function, body) = (self.outer.definition(&mut scope)?, scope.id(index + 1)?);
            let call = scope.property("caller", |caller| Ok((self.outer.place(caller, "at")?, caller.id(index)?)))?;
            let block = scope.property("within", |block| self.outer.lexical(block))?;
            match block {
                Some(block) if index == 0 => self.function.start_debugging(block),
                _ if index == 0 => {}
                _ => _ = self.function.scopes.push(ScopeData::new(function, body, call, block.unwrap_or_default())),
            }
            let bindings = scope.all("binding").into_iter().map(|binding| self.binding(binding, count));
            let bindings: Vec<Binding> = bindings.collect::<Outcome<_>>()?;
            self.function.set_bindings(Scope::new(index), &bindings);
        }
        for mut home in list.all("home") {
            let (owner, slot) = (self.owner(&mut home, count)?, self.slot(&mut home)?);
            let home = Home { owner, slot, offset: home.number()?, is_address: home.has("is_address") };
            self.function.debug.iter_mut().for_each(|debug| debug.homes.push(home));
        }
        Ok(())
    }

    fn owner(&self, list: &mut List, scope_count: usize) -> Outcome<Owner> {
        Ok((
            list.id(scope_count)?,
            list.id_from(self.outer.offsets.variables, self.outer.module.declarations.variables.len())?,
        ))
    }

    fn binding(&mut self, mut list: List, scope_count: usize) -> Outcome<Binding> {
        let (owner, offset, size) = (self.owner(&mut list, scope_count)?, list.number()?, list.number()?);
        let mut held = list.list()?;
        let whole = List(held.0.clone());
        let held = match held.word()? {
            "number" if size <= 8 => Held::Number(held.number::<i64>()? as u64),
            "address" => Held::Symbol(self.outer.symbol(&mut held)?, held.number()?),
            "slot" => Held::Frame(self.slot(&mut held)?, held.number()?),
            _ => Held::Value(self.value(whole)?),
        };
        Ok(Binding { owner, offset, size, is_address: list.has("is_address"), held })
    }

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
        self.function[block].label = list.property("label", |label| self.outer.symbol(label))?;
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
        let number: Insn = list.id(if self.is_numbered { self.function.insns.len() } else { u32::MAX as usize })?;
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
        let data = InsnData {
            op,
            operands: results.iter().chain(&arguments).copied().collect(),
            result_count: u8::try_from(results.len()).map_err(|_| "an insn has too many results")?,
            no_signed_wrap: list.has("no_signed_wrap"),
            hints: rcc_base::LoopHints(list.property("hints", List::number)?.unwrap_or(0)),
            access: list.property("access", read_access)?.unwrap_or(access),
            block,
            location: self.outer.place(&list, "at")?,
            scope: list.property("scope", |scope| scope.id(self.function.scopes.len()))?.unwrap_or_default(),
        };
        let insn = if self.is_numbered {
            self.function[number] = data;
            number
        } else {
            self.function.insns.push(data)
        };
        self.function[block].insns.push(insn);
        for result in results {
            if self.function.is_variable(result) {
                self.function.redefine(result, ValueKind::Result(insn));
            }
        }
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
        let effects = rcc_rtl::Effects(pattern.optional_number()?.unwrap_or(0));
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
        let machine = self.machine;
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
            "call" => Op::Call(self.function.calls.push(read_call(list.list()?, machine)?)),
            "tail_call" => Op::TailCall(self.function.calls.push(read_call(list.list()?, machine)?)),
            "asm_operands" => Op::Asm(self.function.asms.push(read_asm(list.list()?, self.outer)?)),
            "read_register" => Op::ReadRegister(list.register(machine)?),
            "write_register" => Op::WriteRegister(list.register(machine)?),
            "lifetime_start" => Op::LifetimeStart(self.slot(&mut list)?),
            "lifetime_end" => Op::LifetimeEnd(self.slot(&mut list)?),
            "object_size" => Op::ObjectSize(rcc_rtl::SizeQuery::from_bits(list.number()?)),
            "vector_part" => Op::VectorPart(list.number()?),
            "vector_length" => Op::VectorLength(read_shape(&mut list)?),
            "vector" => {
                let mut detail = list.list()?;
                let mut op =
                    rcc_rtl::VectorOp::new(machine, read_opcode(&mut detail, machine)?, read_shape(&mut detail)?);
                op.policy = detail.choice(&rcc_machine::Policy::ALL)?;
                op.rounding =
                    detail.choice(&[&[Rounding::Current], &Rounding::FIXED[..], &Rounding::FLOAT].concat())?;
                op.effects = rcc_rtl::Effects(detail.number()?);
                Op::Vector(op)
            }
            "placed" => {
                let mut detail = list.list()?;
                let (opcode, effects) = (read_opcode(&mut detail, machine)?, rcc_rtl::Effects(detail.number()?));
                Op::Placed(rcc_rtl::vector::PlacedOp::new(opcode, effects, (detail.number()?, detail.number()?)))
            }
            "switch" | "table_jump" => {
                let cases = list.list()?.rest(|cases| {
                    let mut case = cases.list()?;
                    Ok(Case { low: case.number()?, high: case.number()?, edge: case.number()? })
                })?;
                let switch = self.function.switches.push(SwitchData { cases, ..SwitchData::default() });
                if head == "switch" { Op::Switch(switch) } else { Op::TableJump(switch) }
            }
            _ => {
                let plain = plain_operation(head);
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
                self.function.register(list.register(self.machine)?)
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
                self.function.symbol_address(self.outer.symbol(&mut list)?, list.optional_number()?.unwrap_or(0))
            }
            "frame" => self.function.frame_address(self.slot(&mut list)?, list.optional_number()?.unwrap_or(0)),
            other => return Err(format!("expected a register or a constant, found '{other}'")),
        };
        self.previous_mode = self.function.mode(value);
        Ok(value)
    }
}
