//! An interpreter of RTL as lowering leaves it.

use cranelift_entity::SecondaryMap;
use rcc_base::Diagnostic;
use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Id, Mode, Model, OPERAND_LIMIT};
use rcc_rtl::{Function, InsnData, Module, Op, Piece, Slot, Symbol, Value, ValueKind};
use smallvec::SmallVec;

use crate::objects::{Cell, Memory, Objects, Outcome};
use crate::{Program, Written};

/// In insns, for one run of one model.
const MOST_STEPS: u64 = 2_000_000;
const DEEPEST_CALL: u32 = 200;

pub enum Fault<T> {
    /// The program's memory has refused an access.
    Access,
    /// The model is at fault.
    Wrong(T),
}

/// The variables of a file of models, which last from one instruction to the next.
#[derive(Default)]
pub struct State {
    objects: Objects,
    addresses: SecondaryMap<Symbol, Option<Cell>>,
}

type Cells = SmallVec<[Cell; 4]>;

/// The routines of the library that a model may call, as any freestanding code may.
pub fn is_provided(name: &[u8]) -> bool {
    matches!(name, b"memcpy" | b"memmove" | b"memset")
}

pub fn can_run(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Pure(_)
            | Strict(_)
            | Opaque
            | Load
            | Store
            | BlockCopy
            | BlockSet
            | Call(_)
            | LifetimeStart(_)
            | LifetimeEnd(_)
            | IsConstant
            | Jump
            | Branch(_)
            | Switch(_)
            | Return
            | Trap
            | Unreachable
    )
}

struct Interpreter<'a> {
    module: &'a Module,
    state: &'a mut State,
    memory: &'a mut dyn Memory,
    steps: u64,
    /// Of the insn that is running.
    location: rcc_base::Location,
}

struct Frame<'a> {
    function: &'a Function,
    values: SecondaryMap<Value, Cell>,
    slots: SecondaryMap<Slot, Cell>,
}

impl Program {
    pub fn run(
        &self,
        model: Id<Model>,
        state: &mut State,
        operands: &[u64; OPERAND_LIMIT],
        memory: &mut dyn Memory,
    ) -> Result<Vec<Written>, Fault<Diagnostic>> {
        let entry = self.entries.iter().find(|entry| entry.model == model).expect("the model is in this file");
        let mut interpreter = Interpreter { module: &self.module, state, memory, steps: 0, location: entry.location };
        let outcome = interpreter.state.objects.allocate(8 * OPERAND_LIMIT as u64).and_then(|out| {
            let arguments: Cells = [out].into_iter().chain(operands.map(|bits| Cell::number(bits.into()))).collect();
            let called = interpreter.call(entry.wrapper, &arguments, 0);
            let result = |(&(index, mode), offset): (&(usize, Mode), u64)| {
                Ok((index, mode, interpreter.state.objects.load(out.plus(offset), 8, interpreter.memory)?.bits as u64))
            };
            let results =
                called.and_then(|_| entry.interface.outputs.iter().zip((0..).step_by(8)).map(result).collect());
            interpreter.state.objects.free(out);
            results
        });
        outcome.map_err(|fault| match fault {
            Fault::Access => Fault::Access,
            Fault::Wrong(reason) => {
                Fault::Wrong(Diagnostic::error(interpreter.location, format!("the model is wrong: {reason}")))
            }
        })
    }
}

impl<'a> Interpreter<'a> {
    fn spend(&mut self, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MOST_STEPS { Err(Fault::Wrong("it has not ended after two million steps")) } else { Ok(()) }
    }

    /// Gives a symbol its storage when it is first named.
    fn address(&mut self, symbol: Symbol, word: Mode) -> Outcome<Cell> {
        let symbol = self.module.aliased(symbol);
        if let Some(address) = self.state.addresses[symbol] {
            return Ok(address);
        }
        let data = &self.module[symbol];
        let start = self.state.objects.allocate(data.size)?;
        self.state.addresses[symbol] = Some(start);
        let mut at = start;
        for piece in data.data.iter().flat_map(|data| &data.pieces) {
            at = match *piece {
                Piece::Zeros(count) => at.plus(count),
                Piece::Bytes(ref bytes) => bytes.iter().try_fold(at, |at, &byte| {
                    self.state.objects.store(at, 1, Cell::number(byte.into()), self.memory).map(|()| at.plus(1))
                })?,
                Piece::Address(target, offset) => {
                    let pointer = self.address(target, word)?.plus(offset as u64);
                    self.state.objects.store(at, word.bytes(), pointer, self.memory)?;
                    at.plus(word.bytes().into())
                }
                Piece::Difference { .. } => return Err(Fault::Wrong("it takes the address of a label")),
            };
        }
        if data.read_only {
            self.state.objects.protect(start);
        }
        Ok(start)
    }

    fn value(&mut self, frame: &Frame, value: Value) -> Outcome<Cell> {
        let (function, value) = (frame.function, frame.function.resolve(value));
        let cell = match function.kind(value) {
            ValueKind::Symbol(symbol, offset) => self.address(symbol, function.word_mode())?.plus(offset as u64),
            ValueKind::Frame(slot, offset) => frame.slots[slot].plus(offset as u64),
            _ => function.bits(value).map_or(frame.values[value], Cell::number),
        };
        Ok(Cell { bits: cell.bits & function.mode(value).mask(), ..cell })
    }

    fn values(&mut self, frame: &Frame, values: &[Value]) -> Outcome<Cells> {
        values.iter().map(|&value| self.value(frame, value)).collect()
    }

    fn call(&mut self, symbol: Symbol, arguments: &[Cell], depth: u32) -> Outcome<Cells> {
        let module = self.module;
        let Some(function) = module[symbol].function.as_deref() else {
            let &[destination, source, size] = arguments else { return Err(Fault::Wrong("this is no function")) };
            self.move_bytes(destination, source, size, module[symbol].name.as_bytes() == b"memset")?;
            return Ok(Cells::from_slice(&[destination]));
        };
        if depth > DEEPEST_CALL {
            return Err(Fault::Wrong("its calls nest too deeply"));
        }
        let mut frame =
            Frame { function, values: SecondaryMap::with_capacity(function.value_count()), slots: SecondaryMap::new() };
        for (slot, data) in &function.slots {
            frame.slots[slot] = self.state.objects.allocate(data.size)?;
        }
        let results = self.body(&mut frame, arguments.into(), depth);
        frame.slots.values().for_each(|&slot| self.state.objects.free(slot));
        results
    }

    fn body(&mut self, frame: &mut Frame<'a>, mut passed: Cells, depth: u32) -> Outcome<Cells> {
        let (function, mut block) = (frame.function, frame.function.entry());
        loop {
            function[block].parameters.iter().zip(passed).for_each(|(&parameter, cell)| frame.values[parameter] = cell);
            let mut edge = 0;
            for data in function[block].insns.iter().map(|&insn| &function[insn]) {
                if data.location != rcc_base::Location::NONE {
                    self.location = data.location;
                }
                self.spend(1)?;
                let arguments = self.values(frame, data.arguments())?;
                let first_mode = || function.mode(data.argument(0));
                match data.op {
                    Op::Return => return Ok(arguments),
                    Op::Trap | Op::Unreachable => {
                        return Err(Fault::Wrong("it has trapped, or has got where it cannot"));
                    }
                    Op::Branch(code) => {
                        edge = usize::from(operation(code, Mode::SI, first_mode(), &arguments)?.bits == 0)
                    }
                    Op::Switch(switch) => {
                        edge = function[switch].edge_for(signed(first_mode(), arguments[0].bits) as i64)
                    }
                    _ => {
                        let results = self.insn(function, data, &arguments, depth)?;
                        data.results().iter().zip(results).for_each(|(&result, cell)| frame.values[result] = cell);
                    }
                }
            }
            passed = self.values(frame, &function[block].edges[edge].arguments)?;
            block = function[block].edges[edge].target;
        }
    }

    fn insn(&mut self, function: &Function, data: &InsnData, arguments: &[Cell], depth: u32) -> Outcome<Cells> {
        let result = match data.op {
            Op::Pure(code) | Op::Strict(code) => {
                operation(code, function.mode(data.result()), function.mode(data.argument(0)), arguments)?
            }
            Op::Opaque => arguments[0],
            Op::Load => {
                let cell = self.state.objects.load(arguments[0], data.access.mode.bytes(), self.memory)?;
                Cell {
                    bits: if data.access.signed { signed(data.access.mode, cell.bits) as u128 } else { cell.bits },
                    ..cell
                }
            }
            Op::Store => self
                .state
                .objects
                .store(arguments[0], data.access.mode.bytes(), arguments[1], self.memory)
                .map(|()| Cell::default())?,
            Op::BlockCopy | Op::BlockSet => self
                .move_bytes(arguments[0], arguments[1], arguments[2], data.op == Op::BlockSet)
                .map(|()| Cell::default())?,
            Op::Call(_) => {
                let is_callee = |address: &Option<Cell>| {
                    address.is_some_and(|it| it.object == arguments[0].object && it.bits == arguments[0].bits)
                };
                let callee =
                    self.state.addresses.iter().find(|(_, address)| is_callee(address)).map(|(symbol, _)| symbol);
                return self.call(
                    callee.ok_or(Fault::Wrong("it calls something that is not one of its functions"))?,
                    &arguments[1..],
                    depth + 1,
                );
            }
            _ => Cell::default(),
        };
        Ok(Cells::from_slice(&[result]))
    }

    /// With `fills`, the source is the byte to store.
    fn move_bytes(&mut self, destination: Cell, source: Cell, size: Cell, fills: bool) -> Outcome<()> {
        self.spend(size.bits as u64)?;
        let objects = &mut self.state.objects;
        let read = |offset| if fills { Ok(source) } else { objects.load(source.plus(offset), 1, self.memory) };
        let bytes: Vec<Cell> = (0..size.bits as u64).map(read).collect::<Outcome<_>>()?;
        bytes
            .into_iter()
            .zip(0..)
            .try_for_each(|(byte, offset)| objects.store(destination.plus(offset), 1, byte, self.memory))
    }
}

/// An address stays one in its object through whatever adds to it or aligns it.
fn operation(code: Code, mode: Mode, operand_mode: Mode, operands: &[Cell]) -> Outcome<Cell> {
    if code == Code::IfThenElse {
        return Ok(operands[if operands[0].bits != 0 { 1 } else { 2 }]);
    }
    let bits: SmallVec<[u128; 3]> = operands.iter().map(|operand| operand.bits).collect();
    let outcome = evaluate(code, mode, operand_mode, &bits)
        .ok_or(Fault::Wrong("this operation is not one that a model can do"))?;
    let object = match (code, operands) {
        (Code::Plus | Code::Minus | Code::And | Code::Ior, [left, right]) => left.object.xor(right.object),
        (Code::SignExtend | Code::ZeroExtend | Code::Truncate, [only]) => only.object,
        _ => None,
    };
    Ok(Cell { bits: outcome.bits, object })
}
