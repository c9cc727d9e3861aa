//! The registers that one function may use.
//!
//! Registers are numbered in banks of 32, and a variable stays within one bank, so the allocators' sets are single
//! words. The x, f and v files are a bank each, and users' files follow.

use rcc_machine::{Mode, Register, RegisterSet, TargetMachine};
use rcc_rtl::{CallData, Context, Function, Op, SlotKind};
use smallvec::SmallVec;

/// A function of fewer insns than this never needs a far jump.
const LINK_BORROWING_LIMIT: usize = 20_000;

pub const BANKS: usize = Register::LIMIT / 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Bank(pub u8);

/// Registers of one bank.
pub type Mask = u32;

impl Bank {
    pub const INTEGER: Bank = Bank(0);
    pub const FLOAT: Bank = Bank(1);
    pub const VECTOR: Bank = Bank(2);

    pub fn all() -> impl DoubleEndedIterator<Item = Bank> {
        (0..BANKS as u8).map(Bank)
    }

    #[inline]
    pub fn of(register: Register) -> Bank {
        Bank(register.0 / 32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn mask(self, set: &RegisterSet) -> Mask {
        (set.0[self.index() / 2] >> (self.0 % 2 * 32)) as Mask
    }

    /// The members of `mask`, lowest first.
    #[inline]
    pub fn members(self, mut mask: Mask) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let number = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
            mask &= mask - 1;
            Some(Register(self.0 * 32 + number))
        })
    }
}

/// The register's place in its bank's masks.
#[inline]
pub fn bit(register: Register) -> Mask {
    1 << (register.0 % 32)
}

/// The registers that a function sets aside to address its frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameRegisters {
    pub has_frame_pointer: bool,
    /// The stack pointer moves in the body.
    pub is_dynamic: bool,
    /// An object is aligned more strictly than the stack.
    pub is_realigned: bool,
    /// It addresses the locals when neither the stack pointer nor the frame pointer is a known distance from them.
    pub base_pointer: Option<Register>,
}

impl FrameRegisters {
    pub fn of(function: &Function, context: &Context) -> FrameRegisters {
        let stack_alignment = u64::from(context.target.abi.stack_alignment());
        let is_realigned =
            function.slots.values().any(|slot| slot.kind == SlotKind::Local && slot.alignment > stack_alignment);
        let (mut is_dynamic, mut is_asked_for, mut is_leaf) = (false, false, true);
        for &block in &function.layout {
            for op in function[block].insns.iter().map(|&insn| &function[insn].op) {
                is_dynamic |= matches!(op, Op::StackAllocate | Op::StackRestore);
                is_asked_for |= matches!(op, Op::FrameAddress);
                is_leaf &= !matches!(op, Op::Call(_));
            }
        }
        is_dynamic |= saves_vectors(function, context);
        // An unoptimized function keeps a frame pointer only as a courtesy, which an asm that wants s0 outweighs.
        let mut is_taken = context.set_aside();
        for asm in function.asms.values() {
            is_taken |= asm.clobbers | asm.operands.iter().filter_map(|operand| operand.pinned).collect();
        }
        let is_courtesy = !context.options.is_optimizing() && !is_taken.contains(Register::FRAME_POINTER);
        let is_kept = context.options.keep_frame_pointer && !(is_leaf && context.options.omits_leaf_frame_pointer);
        let is_wanted = is_dynamic || is_realigned || is_asked_for || is_courtesy || is_kept;
        let has_frame_pointer = is_wanted && !context.module[function.symbol].attributes.naked;
        let candidates = (context.machine.callee_saved_registers() & RegisterSet::INTEGER)
            - RegisterSet::only(Register::FRAME_POINTER);
        // With none free, the frame's check reports the first.
        let base_pointer =
            if is_dynamic && is_realigned { (candidates - is_taken).first().or(candidates.first()) } else { None };
        FrameRegisters { has_frame_pointer, is_dynamic, is_realigned, base_pointer }
    }

    pub fn registers(self) -> RegisterSet {
        let frame_pointer = self.has_frame_pointer.then_some(Register::FRAME_POINTER);
        frame_pointer.into_iter().chain(self.base_pointer).collect()
    }

    /// The registers that may hold variables and temporaries.
    pub fn allocatable(self, context: &Context) -> RegisterSet {
        context.machine.allocatable_registers()
            - context.set_aside()
            - self.registers()
            - RegisterSet::only(Register::RETURN_ADDRESS)
    }
}

/// Whether the function is an interrupt handler that may change the vector unit, which it saves below its frame.
pub fn saves_vectors(function: &Function, context: &Context) -> bool {
    let machine = context.machine;
    if context.module[function.symbol].attributes.interrupt.is_none()
        || (machine.present_registers() & RegisterSet::VECTOR).is_empty()
    {
        return false;
    }
    let unit = RegisterSet::VECTOR | machine.registers_named(&["vl", "vtype", "vxrm", "vxsat"]);
    function.has_vectors()
        || function.layout.iter().flat_map(|&block| &function[block].insns).any(|&insn| {
            let changed = match function[insn].op {
                Op::Call(call) => call_clobbers(&function[call], context),
                Op::Asm(asm) => function[asm].clobbers,
                _ => return false,
            };
            !(changed & unit).is_empty()
        })
}

/// The registers that a call may change. If the ABI preserves only a part of a register, it is among them.
pub fn call_clobbers(call: &CallData, context: &Context) -> RegisterSet {
    if let Some(clobbers) = call.clobbers {
        return clobbers;
    }
    let machine = context.machine;
    let widest_float = if context.target.isa.flen() == 64 { Mode::DF } else { Mode::SF };
    (machine.allocatable_registers() - machine.preserved_registers(widest_float))
        | RegisterSet::only(Register::RETURN_ADDRESS)
}

pub struct Registers<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub allocatable: RegisterSet,
    /// Using one costs a save and a restore.
    pub callee_saved: RegisterSet,
    /// One instruction or call saves the integer ones, however many they are.
    pub saves_in_groups: bool,
    /// Those in which any of this function's values survives any call.
    pub preserved: RegisterSet,
    /// Those that the three-bit fields of compressed instructions can name. Empty without such instructions.
    pub compressible: RegisterSet,
    /// Most preferred first, with the callee-saved ones last.
    order: [SmallVec<[Register; 32]>; BANKS],
    float_bits: u32,
    has_half_transfers: bool,
}

impl<'a> Registers<'a> {
    pub fn new(function: &Function, context: &Context<'a>) -> Registers<'a> {
        let machine = context.machine;
        let frame = FrameRegisters::of(function, context);
        let link = RegisterSet::only(Register::RETURN_ADDRESS);
        // Once saved, ra is one more register between calls, unless a backtrace, an asm or a far jump relies on it.
        let may_borrow_link = context.options.is_optimizing()
            && !frame.has_frame_pointer
            && function.asms.is_empty()
            && function.insns.len() < LINK_BORROWING_LIMIT;
        let borrowed = if may_borrow_link { link - context.set_aside() } else { RegisterSet::EMPTY };
        let allocatable = frame.allocatable(context) | borrowed;
        let callee_saved = (machine.callee_saved_registers() | link) & allocatable;
        let mut order: [SmallVec<[Register; 32]>; BANKS] = Default::default();
        let mut last: SmallVec<[Register; 32]> = SmallVec::new();
        for register in machine.allocation_order().filter(|&register| allocatable.contains(register)) {
            let list = if callee_saved.contains(register) { &mut last } else { &mut order[Bank::of(register).index()] };
            list.push(register);
        }
        last.into_iter().for_each(|register| order[Bank::of(register).index()].push(register));
        let isa = &context.target.isa;
        let float_bits = isa.flen();
        let has_doubles = float_bits > context.target.abi.flen() && function.modes().any(|mode| mode == Mode::DF);
        let compressible = (8..16).flat_map(|number| [Register::integer(number), Register::float(number)]);
        Registers {
            machine,
            allocatable,
            callee_saved,
            saves_in_groups: context.options.save_restore || machine.abilities().has_pushes,
            preserved: machine.preserved_registers(if has_doubles { Mode::DF } else { Mode::SF }),
            compressible: if isa.has_compressed() { compressible.collect() } else { RegisterSet::EMPTY },
            order,
            float_bits,
            has_half_transfers: float_bits > 0 && machine.load_insn(Mode::HF, Register::float(0)).is_some(),
        }
    }

    #[inline]
    pub fn order(&self, bank: Bank) -> &[Register] {
        &self.order[bank.index()]
    }

    /// The most preferred register of `mask`.
    #[inline]
    pub fn first(&self, bank: Bank, mask: Mask) -> Option<Register> {
        if mask == 0 { None } else { self.order(bank).iter().copied().find(|&register| mask & bit(register) != 0) }
    }

    /// Where a value lives if nothing asks otherwise.
    #[inline]
    pub fn default_bank(&self, mode: Mode) -> Bank {
        match mode {
            _ if mode.is_float() && mode.bits() <= self.float_bits => Bank::FLOAT,
            _ => Bank::INTEGER,
        }
    }

    /// The mode in which a value is moved and spilled while it lives in `bank`.
    #[inline]
    pub fn storage_mode(&self, mode: Mode, bank: Bank) -> Mode {
        match (bank, mode) {
            (Bank::INTEGER, _) if self.default_bank(mode) == Bank::INTEGER => self.machine.target.word_mode(),
            // A half float is boxed in a single, which can be moved without any instruction for halves.
            (Bank::INTEGER | Bank::FLOAT, Mode::HF) if !self.has_half_transfers => Mode::SF,
            _ => mode,
        }
    }
}
