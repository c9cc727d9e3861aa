//! Runs generic RTL as `docs/rtl.md` defines it.
//!
//! A broken promise gives poison, which spreads through operations and memory. A run fails where poison decides a
//! branch, an address or something visible, and at any other undefined behaviour.

use cranelift_entity::SecondaryMap;
use rcc_base::Name;
use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Mode, Target};
use rcc_rtl::{Block, Function, InsnData, Module, Op, Piece, Slot, Symbol, SymbolKind, Value, ValueKind};

use smallvec::{SmallVec, smallvec};

use super::memory::{Datum, Memory};

const MOST_STEPS: u32 = 3_000_000;

type Outcome<T> = Result<T, String>;
pub type Data = SmallVec<[Datum; 3]>;

/// Something that the world outside the module sees.
#[derive(PartialEq, Eq, Debug)]
pub enum Event {
    Call(Name, Vec<u128>),
    VolatileLoad(Mode, u128),
    VolatileStore(Mode, u128),
}

pub struct Interpreter<'a> {
    module: &'a Module,
    /// A function that a pass has taken out of the module.
    current: Option<&'a Function>,
    target: &'a Target,
    addresses: SecondaryMap<Symbol, u64>,
    steps: u32,
    pub memory: Memory,
    pub events: Vec<Event>,
    /// How many operations have raised a floating-point flag other than "inexact".
    pub raised: u32,
    pub has_made_nan: bool,
    /// Is shown each value that is not poison.
    pub observer: Option<&'a dyn Fn(Value, u128)>,
}

struct Frame<'a> {
    function: &'a Function,
    values: SecondaryMap<Value, Datum>,
    slots: SecondaryMap<Slot, u64>,
}

enum Next {
    Insn,
    Edge(usize),
    Return(Data),
}

fn defined(datum: Datum, role: &str) -> Outcome<u128> {
    datum.ok_or_else(|| format!("{role} is poison"))
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module, current: Option<&'a Function>, target: &'a Target) -> Outcome<Interpreter<'a>> {
        let (mut memory, mut addresses) = (Memory::default(), SecondaryMap::new());
        for (symbol, data) in module.symbols.iter() {
            addresses[symbol] = memory.allocate(data.size, data.alignment);
        }
        for (symbol, data) in module.symbols.iter() {
            addresses[symbol] = addresses[data.alias_of.unwrap_or(symbol)];
        }
        for (symbol, data) in module.symbols.iter().filter(|(_, data)| data.alias_of.is_none()) {
            let mut bytes = Vec::new();
            let number = |value: u64, size: usize| value.to_le_bytes().into_iter().take(size);
            for piece in data.data.iter().flat_map(|data| &data.pieces) {
                match *piece {
                    Piece::Bytes(ref given) => bytes.extend(given),
                    Piece::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
                    Piece::Address(other, addend) => {
                        bytes.extend(number(addresses[other].wrapping_add_signed(addend), target.word_bytes() as usize))
                    }
                    Piece::Difference { first, second, addend, size } => bytes.extend(number(
                        addresses[first].wrapping_sub(addresses[second]).wrapping_add_signed(addend),
                        size.into(),
                    )),
                }
            }
            bytes.resize(data.size as usize, 0);
            memory.write(addresses[symbol], &bytes.into_iter().map(Some).collect::<Vec<_>>())?;
            if data.read_only {
                memory.protect(addresses[symbol]);
            }
        }
        Ok(Interpreter {
            module,
            current,
            target,
            addresses,
            steps: 0,
            memory,
            events: Vec::new(),
            raised: 0,
            has_made_nan: false,
            observer: None,
        })
    }

    pub fn address_of(&self, name: &str) -> u64 {
        let mut symbols = self.module.symbols.iter();
        self.addresses[symbols.find(|(_, data)| data.name.as_str() == name).expect("the module has the symbol").0]
    }

    pub fn call(&mut self, address: u64, arguments: Data) -> Outcome<Data> {
        let is_callee = |&symbol: &Symbol| self.addresses[symbol] == address && self.module[symbol].alias_of.is_none();
        let symbol = self
            .module
            .symbols
            .keys()
            .find(is_callee)
            .filter(|&symbol| self.module[symbol].kind == SymbolKind::Function);
        let symbol = symbol.ok_or("a call goes to no function")?;
        let name = self.module[symbol].name;
        match self.module[symbol].function.as_deref().or(self.current.filter(|current| current.symbol == symbol)) {
            Some(function) => self.run(function, arguments).map_err(|fault| format!("{name}: {fault}")),
            None => self.call_outside(name, arguments),
        }
    }

    fn call_outside(&mut self, name: Name, arguments: Data) -> Outcome<Data> {
        let arguments =
            arguments.into_iter().map(|datum| defined(datum, "an argument")).collect::<Outcome<Vec<_>>>()?;
        match (name.as_str(), &arguments[..]) {
            ("memcpy" | "memmove", &[to, from, size]) => {
                self.copy(to as u64, from as u64, size as u64, name.as_str() == "memmove")?;
                return Ok(smallvec![Some(to)]);
            }
            ("memset", &[to, byte, size]) => {
                self.fill(to as u64, Some(byte), size as u64)?;
                return Ok(smallvec![Some(to)]);
            }
            // It stands for any function that reads and writes the global and what it is given.
            ("stir", &[object]) => {
                let (global, object) = (self.address_of("global"), object as u64);
                let sum = self.memory.load(global, 16)?.zip(self.memory.load(object, 16)?);
                let sum = sum.map(|(first, second)| first.wrapping_add(second));
                self.memory.store(global, 16, sum)?;
                self.memory.store(object, 16, sum.map(|sum| !sum))?;
            }
            _ => self.events.push(Event::Call(name, arguments)),
        }
        Ok(smallvec![Some(0)])
    }

    fn copy(&mut self, to: u64, from: u64, size: u64, may_overlap: bool) -> Outcome<()> {
        if !may_overlap && to != from && to.abs_diff(from) < size {
            return Err("a copy overlaps its source".into());
        }
        self.memory.write(to, &self.memory.read(from, size)?)
    }

    fn fill(&mut self, to: u64, byte: Datum, size: u64) -> Outcome<()> {
        let bytes = self.memory.read(to, size)?;
        self.memory.write(to, &vec![byte.map(|byte| byte as u8); bytes.len()])
    }

    fn run(&mut self, function: &'a Function, mut arguments: Data) -> Outcome<Data> {
        let stack = self.memory.end();
        let mut frame = Frame { function, values: SecondaryMap::new(), slots: SecondaryMap::new() };
        for (slot, data) in function.slots.iter() {
            frame.slots[slot] = self.memory.allocate(data.size, data.alignment);
        }
        let mut block = function.entry();
        loop {
            self.assign(&mut frame, &function[block].parameters, arguments);
            match self.run_block(&mut frame, block)? {
                Next::Return(results) => {
                    self.memory.free_from(stack);
                    return Ok(results);
                }
                Next::Edge(index) => {
                    let edge = &function[block].edges[index];
                    arguments = edge.arguments.iter().map(|&argument| self.datum(&frame, argument)).collect();
                    block = edge.target;
                }
                Next::Insn => return Err(format!("{block} has no end")),
            }
        }
    }

    fn run_block(&mut self, frame: &mut Frame<'a>, block: Block) -> Outcome<Next> {
        for &insn in &frame.function[block].insns {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return Err("the program does not end".into());
            }
            match self.step(frame, &frame.function[insn]).map_err(|fault| format!("{block}: {fault}"))? {
                Next::Insn => {}
                other => return Ok(other),
            }
        }
        Ok(Next::Insn)
    }

    fn assign(&self, frame: &mut Frame, values: &[Value], data: Data) {
        for (&value, datum) in values.iter().zip(data) {
            let datum = datum.map(|bits| bits & frame.function.mode(value).mask());
            frame.values[value] = datum;
            self.observer.zip(datum).into_iter().for_each(|(observer, bits)| observer(value, bits));
        }
    }

    fn datum(&self, frame: &Frame, value: Value) -> Datum {
        let function = frame.function;
        let address =
            |start: u64, offset: i64| Some(function.word_mode().unsigned((start as i64).wrapping_add(offset)).into());
        match function.kind(value) {
            ValueKind::Symbol(symbol, offset) => address(self.addresses[symbol], offset),
            ValueKind::Frame(slot, offset) => address(frame.slots[slot], offset),
            _ => function.bits(value).or(frame.values[value]),
        }
    }

    fn step(&mut self, frame: &mut Frame<'a>, data: &InsnData) -> Outcome<Next> {
        let function = frame.function;
        let operands: Data = data.arguments().iter().map(|&argument| self.datum(frame, argument)).collect();
        let mode_of = |values: &[Value]| values.first().map_or(Mode::Void, |&value| function.mode(value));
        let modes = (mode_of(data.results()), mode_of(data.arguments()));
        let number = |index: usize, role| defined(operands[index], role).map(|bits| bits as u64);
        let results = match data.op {
            Op::Jump => return Ok(Next::Edge(0)),
            Op::Branch(code) => {
                let holds = self.compute(code, (Mode::SI, modes.1), &operands, false)?;
                return Ok(Next::Edge(usize::from(defined(holds, "a branch's condition")? == 0)));
            }
            Op::Switch(switch) => {
                let value = signed(modes.1, defined(operands[0], "a switch's value")?);
                return Ok(Next::Edge(function[switch].edge_for(value as i64)));
            }
            Op::IndirectJump => {
                let address = number(0, "a jump's target")?;
                let is_target =
                    |block: Block| function[block].label.is_some_and(|label| self.addresses[label] == address);
                return Ok(Next::Edge(
                    function.successors(data.block).position(is_target).ok_or("a jump goes astray")?,
                ));
            }
            Op::Return => return Ok(Next::Return(operands)),
            Op::TailCall(_) => return self.call(number(0, "a callee")?, operands[1..].into()).map(Next::Return),
            Op::Call(_) => self.call(number(0, "a callee")?, operands[1..].into())?,
            Op::Pure(code) | Op::Strict(code) => {
                smallvec![self.compute(code, modes, &operands, data.no_signed_wrap)?]
            }
            Op::Opaque | Op::Copy | Op::ThreadAddress => operands,
            Op::Load | Op::Store => self.access(data, &operands)?,
            Op::BlockCopy => self
                .copy(number(0, "an address")?, number(1, "an address")?, number(2, "a size")?, false)
                .map(|()| Data::new())?,
            Op::BlockSet => {
                self.fill(number(0, "an address")?, operands[1], number(2, "a size")?).map(|()| Data::new())?
            }
            Op::StackAllocate => smallvec![Some(self.memory.allocate(number(0, "a size")?, 16).into())],
            Op::StackSave => smallvec![Some(self.memory.end().into())],
            Op::StackRestore => number(0, "a stack").map(|end| self.memory.free_from(end)).map(|()| Data::new())?,
            Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) => {
                self.memory.set_life(frame.slots[slot], matches!(data.op, Op::LifetimeStart(_)));
                Data::new()
            }
            Op::Fence => Data::new(),
            Op::Trap | Op::Unreachable => return Err(format!("{:?} is reached", data.op)),
            other => unimplemented!("no generated program has {other:?}"),
        };
        self.assign(frame, data.results(), results);
        Ok(Next::Insn)
    }

    fn access(&mut self, data: &InsnData, operands: &[Datum]) -> Outcome<Data> {
        let (access, address) = (data.access, defined(operands[0], "an address")? as u64);
        let size = access.mode.bytes().into();
        if !address.is_multiple_of(access.alignment()) {
            return Err(format!("{address:#x} is not a multiple of {}, as its access says", access.alignment()));
        }
        if data.op == Op::Store {
            if access.volatile {
                let bits = defined(operands[1], "a volatile store's value")?;
                self.events.push(Event::VolatileStore(access.mode, bits & access.mode.mask()));
            }
            return self.memory.store(address, size, operands[1]).map(|()| Data::new());
        }
        let datum = self.memory.load(address, size)?;
        if access.volatile {
            self.events.push(Event::VolatileLoad(access.mode, defined(datum, "a volatile load's value")?));
        }
        Ok(smallvec![datum.map(|bits| if access.signed { signed(access.mode, bits) as u128 } else { bits })])
    }

    fn compute(
        &mut self,
        code: Code,
        (mode, operand_mode): (Mode, Mode),
        operands: &[Datum],
        promises: bool,
    ) -> Outcome<Datum> {
        if code == Code::IfThenElse {
            return Ok(operands[0].and_then(|condition| operands[if condition != 0 { 1 } else { 2 }]));
        }
        let is_division = matches!(code, Code::Div | Code::Udiv | Code::Mod | Code::Umod) && mode.is_integer();
        let is_routine = is_division && (!self.target.isa.has("m") || mode > self.target.word_mode());
        if is_routine && operands[1].is_none_or(|divisor| divisor == 0) {
            return Err("the library is asked to divide by zero".into());
        }
        let Some(operands) = operands.iter().copied().collect::<Option<SmallVec<[u128; 3]>>>() else { return Ok(None) };
        if promises && overflows(code, mode, &operands) {
            return Ok(None);
        }
        let outcome = evaluate(code, mode, operand_mode, &operands).expect("the operation has a meaning");
        self.raised += u32::from(outcome.exceptional);
        if mode.is_float() {
            let unordered = evaluate(Code::Unordered, Mode::SI, mode, &[outcome.bits; 2]);
            self.has_made_nan |= unordered.is_some_and(|outcome| outcome.bits != 0);
        }
        Ok(Some(outcome.bits))
    }
}

fn overflows(code: Code, mode: Mode, operands: &[u128]) -> bool {
    let (left, right) = (signed(mode, operands[0]), signed(mode, operands[operands.len() - 1]));
    let exact = match code {
        Code::Plus => left.checked_add(right),
        Code::Minus => left.checked_sub(right),
        Code::Mult => left.checked_mul(right),
        Code::Neg => left.checked_neg(),
        _ => left.checked_mul(1 << (right as u32 % mode.bits())),
    };
    exact.is_none_or(|exact| signed(mode, exact as u128 & mode.mask()) != exact)
}
