//! The host's code for each kind of operation.
//!
//! The hart's registers stay in memory, and AX is known to hold the last that was written. Only an operation's usual case has
//! code. Anything else goes to a stub after the trace, which calls the operation's handler and comes back.

use std::mem::offset_of;

use rcc_machine::Code;

use super::x86::{Arithmetic::*, *};
use crate::Hart;
use crate::engine::caches::{JUMP_ENTRIES, JumpEntry, PAGE_ENTRIES, PageEntry};
use crate::engine::float_operations::{FloatKind, SINGLE_BOX};
use crate::engine::operations::{Exit, Extension, Kind, Operation};
use crate::float::INEXACT;
use crate::memory::PAGE;

/// What the host's callee-saved registers hold. The first points among the hart's registers, so that short displacements
/// reach all the integer ones.
const HART: Host = BX;
const FRAMES: Host = BP;
const OPERATIONS: Host = Host(12);
const PAUSE: Host = Host(13);
const RETIRED: Host = Host(14);
const CYCLES: Host = Host(15);
const SAVED: [Host; 6] = [HART, FRAMES, OPERATIONS, PAUSE, RETIRED, CYCLES];
const HART_BIAS: i32 = offset_of!(Hart, registers) as i32 + 128;
const FLOAT_SCRATCH: Host = Host(0);

/// The code returns an operation's index, shifted by this, and how it left.
pub const EXIT_BITS: u32 = 2;
/// The entries of the hart's tables take two to this power bytes.
const ENTRY_BITS: u8 = 4;
const _: () = assert!(size_of::<PageEntry>() == 1 << ENTRY_BITS && size_of::<JumpEntry>() == 1 << ENTRY_BITS);

fn field(offset: usize) -> Place {
    Place::Memory(HART, None, offset as i32 - HART_BIAS)
}

/// A field of the entry of a table that DX is the offset of.
fn entry(offset: usize) -> Place {
    Place::Memory(HART, Some(DX), offset as i32 - HART_BIAS)
}

fn register(number: u8) -> Place {
    field(offset_of!(Hart, registers) + 8 * usize::from(number))
}

fn condition(code: Code) -> Condition {
    match code {
        Code::Eq => Condition::Equal,
        Code::Ne => Condition::Unequal,
        Code::Lt => Condition::Less,
        Code::Ge => Condition::NotLess,
        Code::Ltu => Condition::Below,
        _ => Condition::NotBelow,
    }
}

/// The offsets of the code that all traces share.
#[derive(Clone, Copy)]
pub struct Routines {
    leave: usize,
    perform: usize,
}

/// Writes the way in, which comes first, and the routines. The way in takes the hart, the operations, the array of frames
/// and the offset to start at. `perform` takes the first two and an index, and gives the array, or null if it failed.
pub fn routines(code: &mut Assembler, perform: usize) -> Routines {
    let counters = [(RETIRED, offset_of!(Hart, retired)), (CYCLES, offset_of!(Hart, cycles))];
    SAVED.into_iter().for_each(|saved| code.push(saved));
    code.emit(LOAD_ADDRESS, true, HART, Place::Memory(DI, None, HART_BIAS));
    code.emit(LOAD, true, OPERATIONS, SI);
    code.emit(LOAD, true, FRAMES, DX);
    code.emit(LOAD, true, PAUSE, field(offset_of!(Hart, pause)));
    counters.into_iter().for_each(|(counter, offset)| code.emit(LOAD, true, counter, field(offset)));
    code.jump_to_offset();

    let leave = code.here();
    counters.into_iter().for_each(|(counter, offset)| code.emit(STORE, true, counter, field(offset)));
    SAVED.into_iter().rev().for_each(|saved| code.pop(saved));
    code.go_back();

    // It is called with the index in DX. Pushing that twice keeps the stack aligned.
    let routines = Routines { leave, perform: code.here() };
    code.push(DX);
    code.push(DX);
    code.emit(LOAD_ADDRESS, true, DI, field(0));
    code.emit(LOAD, true, SI, OPERATIONS);
    code.constant(AX, perform as u64);
    code.call_register(AX);
    code.emit(LOAD, true, FRAMES, AX);
    code.emit(LOAD, true, PAUSE, field(offset_of!(Hart, pause)));
    code.pop(AX);
    code.pop(AX);
    code.immediate(Compare, true, FRAMES, 0);
    let failed = code.jump_if(Condition::Equal);
    code.go_back();
    code.fill(failed, code.here());
    code.pop(CX);
    code.shift(Shift::Left, false, AX, Some(EXIT_BITS as u8));
    code.immediate(Or, false, AX, Exit::General as i32);
    code.jump(leave);
    routines
}

/// Code that is left until the end of the trace.
struct Stub {
    index: usize,
    gaps: Vec<Gap>,
    /// Where to go on after the handler, and the register that AX must then hold. A taken branch has neither.
    back: Option<(usize, Option<u8>)>,
}

pub struct Writer<'w> {
    code: &'w mut Assembler,
    routines: Routines,
    /// The register that AX holds.
    held: Option<u8>,
    /// The jumps to the current operation's stub.
    unusual: Vec<Gap>,
    /// For each branch, its index and the gap that links it.
    links: Vec<(usize, Gap)>,
}

/// Writes the code for the operations from `first` on, the last of which does not go on. Returns the gaps of the links.
pub fn trace(code: &mut Assembler, routines: Routines, operations: &[Operation], first: usize) -> Vec<(usize, Gap)> {
    let (mut writer, mut stubs) =
        (Writer { code, routines, held: None, unusual: Vec::new(), links: Vec::new() }, Vec::new());
    for (index, operation) in operations.iter().enumerate().skip(first) {
        writer.operation(index, operation);
        if !writer.unusual.is_empty() {
            let back = if let Kind::GoIf(_) = operation.kind { None } else { Some((writer.code.here(), writer.held)) };
            stubs.push(Stub { index, gaps: std::mem::take(&mut writer.unusual), back });
        }
    }
    for Stub { index, gaps, back } in stubs {
        gaps.into_iter().for_each(|gap| writer.code.fill(gap, writer.code.here()));
        let Some((back, held)) = back else {
            writer.go(index, &operations[index]);
            continue;
        };
        writer.perform(index);
        held.into_iter().for_each(|held| writer.fetch(held));
        writer.code.jump(back);
    }
    writer.links
}

impl Writer<'_> {
    fn perform(&mut self, index: usize) {
        self.code.constant(DX, index as u64);
        self.code.call(self.routines.perform);
        self.held = None;
    }

    fn leave(&mut self, index: usize, exit: Exit) {
        self.code.constant(AX, (index as u64) << EXIT_BITS | exit as u64);
        self.code.jump(self.routines.leave);
    }

    fn unusual_if(&mut self, condition: Condition) {
        self.unusual.push(self.code.jump_if(condition));
    }

    fn fetch(&mut self, number: u8) {
        if self.held.replace(number) != Some(number) {
            self.code.emit(LOAD, true, AX, register(number));
        }
    }

    fn place(&self, number: u8) -> Place {
        if self.held == Some(number) { AX.into() } else { register(number) }
    }

    /// Applies a number to AX.
    fn with_number(&mut self, kind: Arithmetic, is_wide: bool, number: u64) {
        match i32::try_from(number as i64) {
            Ok(0) if matches!(kind, Add) => {}
            Ok(number) => self.code.immediate(kind, is_wide, AX, number),
            Err(_) => {
                self.code.constant(CX, number);
                self.code.arithmetic(kind, is_wide, AX, CX);
            }
        }
    }

    /// Puts the left operand in AX, and the right one in CX.
    fn operands(&mut self, &Operation { left, right, number, .. }: &Operation) {
        if right == 0 {
            self.code.constant(CX, number)
        } else {
            self.code.emit(LOAD, true, CX, self.place(right))
        }
        self.fetch(left);
    }

    fn apply(&mut self, kind: Arithmetic, is_wide: bool, operation: &Operation) {
        if operation.right == 0 {
            self.fetch(operation.left);
            self.with_number(kind, is_wide, operation.number);
        } else {
            self.operands(operation);
            self.code.arithmetic(kind, is_wide, AX, CX);
        }
    }

    fn shift(&mut self, kind: Shift, is_wide: bool, operation: &Operation) {
        if operation.right == 0 {
            self.fetch(operation.left)
        } else {
            self.operands(operation)
        }
        self.code.shift(kind, is_wide, AX, (operation.right == 0).then_some(operation.number as u8));
    }

    /// Puts the address in AX.
    fn address(&mut self, operation: &Operation) {
        self.fetch(operation.left);
        self.with_number(Add, true, operation.number);
        self.held = None;
    }

    /// As `Pages::find` does, in the table at that offset of the hart. Gives the place in the array of frames.
    fn find(&mut self, operation: &Operation, size: u8, table: usize) -> Place {
        self.address(operation);
        self.code.emit(LOAD_ADDRESS, true, CX, Place::Memory(AX, None, i32::from(size) - 1));
        self.code.shift(Shift::UnsignedRight, true, CX, Some(PAGE.ilog2() as u8));
        self.code.emit(LOAD, false, DX, AX);
        self.code.shift(Shift::UnsignedRight, false, DX, Some(PAGE.ilog2() as u8 - ENTRY_BITS));
        self.code.immediate(And, false, DX, (PAGE_ENTRIES as i32 - 1) << ENTRY_BITS);
        self.code.arithmetic(Compare, true, CX, entry(table + offset_of!(PageEntry, page)));
        self.unusual_if(Condition::Unequal);
        self.code.arithmetic(Add, true, AX, entry(table + offset_of!(PageEntry, distance)));
        Place::Memory(FRAMES, Some(AX), 0)
    }

    fn end_trace(&mut self, operation: &Operation) {
        self.code.immediate(Add, true, RETIRED, operation.count.into());
        self.code.immediate(Add, true, CYCLES, operation.cycles.into());
        self.code.arithmetic(Compare, true, RETIRED, PAUSE);
    }

    fn go(&mut self, index: usize, operation: &Operation) {
        self.end_trace(operation);
        self.links.push((index, self.code.jump_if(Condition::Below)));
        self.leave(index, Exit::Branched);
    }

    /// As `Jumps::find` does.
    fn jump(&mut self, index: usize, operation: &Operation) {
        let (table, pipeline) = (offset_of!(Hart, caches.jumps.entries), i32::from(operation.pipeline.0));
        self.address(operation);
        self.code.immediate(And, true, AX, !1);
        self.end_trace(operation);
        let paused = self.code.jump_if(Condition::NotBelow);
        self.code.emit(LOAD, false, DX, AX);
        self.code.shift(Shift::Left, false, DX, Some(ENTRY_BITS - 1));
        self.code.immediate(Xor, false, DX, pipeline << ENTRY_BITS);
        self.code.immediate(And, false, DX, (JUMP_ENTRIES as i32 - 1) << ENTRY_BITS);
        self.code.arithmetic(Compare, true, AX, entry(table + offset_of!(JumpEntry, address)));
        let elsewhere = self.code.jump_if(Condition::Unequal);
        self.code.immediate(Compare, false, entry(table + offset_of!(JumpEntry, pipeline)), pipeline);
        let otherwise = self.code.jump_if(Condition::Unequal);
        self.code.emit(LOAD, false, CX, entry(table + offset_of!(JumpEntry, start)));
        self.code.jump_to_offset();
        [paused, elsewhere, otherwise].into_iter().for_each(|gap| self.code.fill(gap, self.code.here()));
        self.code.emit(STORE, true, AX, field(offset_of!(Hart, pc)));
        self.leave(index, Exit::Jumped);
    }

    fn operation(&mut self, index: usize, operation: &Operation) {
        match operation.kind {
            Kind::General => self.leave(index, Exit::General),
            Kind::Go => self.go(index, operation),
            Kind::Jump => self.jump(index, operation),
            Kind::GoIf(code) => {
                self.apply(Compare, true, &Operation { number: 0, ..*operation });
                self.unusual_if(condition(code));
            }
            Kind::RequireAlignment => {
                self.address(operation);
                self.code.test_byte(AX, operation.count);
                self.unusual_if(Condition::Unequal);
            }
            Kind::Require => {
                self.code.immediate(Compare, true, self.place(operation.left), 0);
                self.unusual_if(Condition::Equal);
            }
            Kind::Store(size) => {
                let place = self.find(operation, size, offset_of!(Hart, caches.writable.entries));
                self.code.emit(LOAD, true, CX, register(operation.right));
                match size {
                    1 => self.code.emit(STORE_BYTE, false, CX, place),
                    2 => self.code.prefix(HALF_PREFIX).emit(STORE, false, CX, place),
                    _ => self.code.emit(STORE, size == 8, CX, place),
                }
            }
            _ if self.value(operation).is_some() => {
                self.code.emit(STORE, true, AX, register(operation.destination));
                self.held = Some(operation.destination);
            }
            _ => self.perform(index),
        }
    }

    /// Works the result out in AX. An operation that has no code of its own gives `None`.
    fn value(&mut self, operation: &Operation) -> Option<()> {
        match operation.kind {
            Kind::Constant => self.code.constant(AX, operation.number),
            Kind::Arithmetic { code, is_word } => {
                self.arithmetic(code, !is_word, operation)?;
                if is_word {
                    self.code.emit(SIGN_EXTEND_WORD, true, AX, AX);
                }
            }
            Kind::Compare(code) => {
                self.apply(Compare, true, operation);
                self.code.set_if(condition(code));
            }
            Kind::SignExtend => {
                self.shift(Shift::Left, true, operation);
                self.code.shift(Shift::Right, true, AX, Some(operation.number as u8));
            }
            Kind::Select => {
                self.fetch(operation.left);
                self.code.immediate(Compare, true, register(operation.number as u8), 0);
                self.code.move_if(Condition::Equal, AX, register(operation.right));
            }
            Kind::Load(size, extension) => {
                let place = self.find(operation, size, offset_of!(Hart, caches.readable.entries));
                let is_signed = extension == Extension::Sign;
                let signed = [SIGN_EXTEND_BYTE, SIGN_EXTEND_HALF, SIGN_EXTEND_WORD, LOAD];
                let opcodes = if is_signed { signed } else { [ZERO_EXTEND_BYTE, ZERO_EXTEND_HALF, LOAD, LOAD] };
                self.code.emit(opcodes[size.ilog2() as usize], is_signed || size == 8, AX, place);
                if extension == Extension::Box {
                    self.with_number(Or, true, SINGLE_BOX);
                }
            }
            Kind::Float { kind, is_single } => self.float(kind, is_single, operation)?,
            _ => return None,
        }
        Some(())
    }

    fn arithmetic(&mut self, code: Code, is_wide: bool, operation: &Operation) -> Option<()> {
        match code {
            Code::Plus => self.apply(Add, is_wide, operation),
            Code::Minus => self.apply(Subtract, is_wide, operation),
            Code::And => self.apply(And, is_wide, operation),
            Code::Ior => self.apply(Or, is_wide, operation),
            Code::Xor => self.apply(Xor, is_wide, operation),
            Code::Ashift => self.shift(Shift::Left, is_wide, operation),
            Code::Ashiftrt => self.shift(Shift::Right, is_wide, operation),
            Code::Lshiftrt => self.shift(Shift::UnsignedRight, is_wide, operation),
            Code::Rotate => self.shift(Shift::RotateLeft, is_wide, operation),
            Code::Rotatert => self.shift(Shift::RotateRight, is_wide, operation),
            Code::Mult => {
                self.operands(operation);
                self.code.emit(MULTIPLY, is_wide, AX, CX);
            }
            Code::SmulHighpart | Code::UmulHighpart => {
                self.operands(operation);
                self.code.wide(
                    if code == Code::SmulHighpart { Wide::Multiply } else { Wide::UnsignedMultiply },
                    is_wide,
                    CX,
                );
                self.code.emit(LOAD, true, AX, DX);
            }
            Code::Div | Code::Mod | Code::Udiv | Code::Umod => self.divide(code, is_wide, operation),
            Code::Smin | Code::Smax | Code::Umin | Code::Umax => {
                let prefers_right = match code {
                    Code::Smin => Condition::NotLess,
                    Code::Smax => Condition::Less,
                    Code::Umin => Condition::NotBelow,
                    _ => Condition::Below,
                };
                self.operands(operation);
                self.code.arithmetic(Compare, is_wide, AX, CX);
                self.code.move_if(prefers_right, AX, CX);
            }
            _ => return None,
        }
        Some(())
    }

    fn divide(&mut self, code: Code, is_wide: bool, operation: &Operation) {
        self.operands(operation);
        // The host traps on a divisor of zero, and may on one of minus one.
        self.code.emit(LOAD_ADDRESS, is_wide, DX, Place::Memory(CX, None, 1));
        self.code.immediate(Compare, is_wide, DX, 2);
        self.unusual_if(Condition::Below);
        if matches!(code, Code::Div | Code::Mod) {
            self.code.emit(LOAD, true, DX, AX);
            self.code.shift(Shift::Right, is_wide, DX, Some(u8::MAX));
            self.code.wide(Wide::Divide, is_wide, CX);
        } else {
            self.code.constant(DX, 0);
            self.code.wide(Wide::UnsignedDivide, is_wide, CX);
        }
        if matches!(code, Code::Mod | Code::Umod) {
            self.code.emit(LOAD, true, AX, DX);
        }
    }

    /// Makes the same tests as the handlers do, but leaves a result of zero to them too.
    fn float(&mut self, kind: FloatKind, is_single: bool, operation: &Operation) -> Option<()> {
        let opcode = match kind {
            FloatKind::Add => FLOAT_ADD,
            FloatKind::Subtract => FLOAT_SUBTRACT,
            FloatKind::Multiply => FLOAT_MULTIPLY,
            FloatKind::Divide => FLOAT_DIVIDE,
            FloatKind::Flip if !is_single => {
                self.apply(Xor, true, operation);
                return Some(());
            }
            _ => return None,
        };
        self.code.test_byte(field(offset_of!(Hart, float.flags)), INEXACT);
        self.unusual_if(Condition::Equal);
        self.code.test_byte(field(offset_of!(Hart, float.dynamic_rounding)), operation.count);
        self.unusual_if(Condition::Unequal);
        if is_single {
            self.apply(And, true, operation);
            self.code.shift(Shift::Right, true, AX, Some(32));
            self.code.immediate(Compare, true, AX, -1);
            self.unusual_if(Condition::Unequal);
        }
        let (prefix, exponent_bits, bits) = if is_single { (SINGLE_PREFIX, 8, 32) } else { (DOUBLE_PREFIX, 11, 64) };
        self.code.prefix(prefix).emit(FLOAT_LOAD, false, FLOAT_SCRATCH, register(operation.left));
        self.code.prefix(prefix).emit(opcode, false, FLOAT_SCRATCH, register(operation.right));
        self.code.prefix(HALF_PREFIX).emit(FLOAT_BITS, !is_single, FLOAT_SCRATCH, AX);
        // The exponent must be neither of the two lowest, nor the highest.
        self.code.emit(LOAD_ADDRESS, !is_single, CX, Place::Memory(AX, Some(AX), 0));
        self.code.shift(Shift::UnsignedRight, true, CX, Some(bits - exponent_bits));
        self.code.immediate(Subtract, false, CX, 2);
        self.code.immediate(Compare, false, CX, (1 << exponent_bits) - 3);
        self.unusual_if(Condition::NotBelow);
        if is_single {
            self.with_number(Or, true, SINGLE_BOX);
        }
        Some(())
    }
}
