//! Insns: an operation and its operands.

use std::mem::discriminant;
use std::ops::BitOr;

use rcc_base::Location;
use rcc_machine::{Code, Id, InsnCode, InsnFlags, Mode, Pattern, Register, RegisterSet, TargetMachine};
use smallvec::SmallVec;

use crate::{AsmId, Block, CallId, Purity, Scope, Signature, Slot, SwitchId, Symbol, Value};

pub type Operands = SmallVec<[Value; 4]>;

/// What an insn does. Each is shown as `results = arguments`.
///
/// The last insn of a block, and no other, is a terminator. It names no blocks: the block's edges do.
#[derive(Clone, Copy, Eq, Hash, Debug)]
#[allow(clippy::derived_hash_with_manual_eq)]
pub enum Op {
    /// What [`Function::remove`](crate::Function::remove) leaves.
    Nop,
    /// `value = operands…`: an operation of [`rcc_machine::evaluate`]. None traps. A comparison yields SI or DI.
    Pure(Code),
    /// As `Pure`, where the program may change the rounding mode or test the flags. It is volatile.
    Strict(Code),
    /// `value = source`, through which no rewrite can see.
    Opaque,
    /// `address = symbol`: where a thread-local object is for the thread pointer of this moment.
    ThreadAddress,
    /// `value = source`. From selection on only; earlier passes use aliases. Volatile for a global register.
    Copy,
    /// `value = address`. Extends from the access's mode to the value's.
    Load,
    /// `= address, value`. Truncates to the access's mode.
    Store,
    /// `= destination, source, size`. The two are disjoint or the same. The access gives their common alignment.
    BlockCopy,
    /// `= destination, byte, size`, where the byte is the low eight bits of an SI value.
    BlockSet,
    /// `old = address, value`, at most a word wide. Extends as `Load` does.
    Atomic(AtomicOperation),
    /// `old = address, expected, desired`. Strong; `expected` is extended as `old` will be.
    CompareAndSwap,
    /// Orders memory as the access says. A relaxed one binds only the compiler.
    Fence,
    /// `results… = callee, arguments…`, one for each entry of the signature.
    Call(CallId),
    /// `outputs… = inputs…`. With labels it is a terminator: the first edge falls through, and the rest go to them.
    Asm(AsmId),
    /// `address = size`: `alloca`, aligned as the stack is.
    StackAllocate,
    /// `state =`, and `= state`: frees what `StackAllocate` gave in between.
    StackSave,
    StackRestore,
    /// `value =`, and `= value`: a global register variable.
    ReadRegister(Register),
    WriteRegister(Register),
    /// `address =`: this function's frame pointer, which it must then keep.
    FrameAddress,
    /// `address =`: where this function returns to.
    ReturnAddress,
    /// The slot's contents are dead before a start and after an end. A slot with no marks lives throughout.
    LifetimeStart(Slot),
    LifetimeEnd(Slot),
    /// `SI value = operand`: `__builtin_constant_p`, resolved after inlining.
    IsConstant,
    /// `size = address`: `__builtin_object_size`, resolved after inlining.
    ObjectSize(SizeQuery),
    /// One alternative of a pattern, with operands as the tables lay them out. It may be a terminator.
    Machine(InsnCode, Effects),
    /// `result, new length = length, mask, old, sources…`: an instruction of the [vector unit](crate::vector). Only a load
    /// that may stop early has the second result.
    Vector(crate::VectorOp),
    /// `length = wanted`: how many lanes of this shape an instruction takes when it is asked for so many.
    VectorLength(rcc_machine::VectorShape),
    /// `part = whole`: piece number so-and-so, of those as large as the result.
    VectorPart(u8),
    /// `whole = parts…`, which have one mode.
    VectorJoin,
    /// `scalar = operands…`, with an operand for each of the opcode's other fields.
    Placed(crate::vector::PlacedOp),

    Jump,
    /// `= left, right`. Takes the first edge if the comparison holds, and the second if not.
    Branch(Code),
    /// `= value`. The first edge is the default.
    Switch(SwitchId),
    /// `= address`: a jump to an entry of this switch's table. Its cases are numbered from 0 without gaps.
    TableJump(SwitchId),
    /// `= address`: computed goto. Each target has a label, no parameters and no other predecessor. With no
    /// targets, it leaves the function as it stands.
    IndirectJump,
    /// `= values…`, one for each result of the function's signature.
    Return,
    /// `= callee, arguments…`, all in registers.
    TailCall(CallId),
    Trap,
    Unreachable,
}

/// This means what the derived one would. That is too large to be inlined, and passes compare operations all the time.
impl PartialEq for Op {
    #[inline(always)]
    fn eq(&self, other: &Op) -> bool {
        match (self, other) {
            (Op::Pure(own), Op::Pure(others)) => own == others,
            _ => discriminant(self) == discriminant(other) && self.has_details_of(other),
        }
    }
}

impl Op {
    /// `other` is the same variant.
    fn has_details_of(&self, other: &Op) -> bool {
        use Op::*;
        match self {
            Pure(own) | Strict(own) | Branch(own) => matches!(other, Pure(it) | Strict(it) | Branch(it) if it == own),
            Atomic(own) => matches!(other, Atomic(it) if it == own),
            Call(own) | TailCall(own) => matches!(other, Call(it) | TailCall(it) if it == own),
            Asm(own) => matches!(other, Asm(it) if it == own),
            ReadRegister(own) | WriteRegister(own) => {
                matches!(other, ReadRegister(it) | WriteRegister(it) if it == own)
            }
            LifetimeStart(own) | LifetimeEnd(own) => matches!(other, LifetimeStart(it) | LifetimeEnd(it) if it == own),
            ObjectSize(own) => matches!(other, ObjectSize(it) if it == own),
            Machine(own, effects) => matches!(other, Machine(it, its) if (it, its) == (own, effects)),
            Vector(own) => matches!(other, Vector(it) if it == own),
            VectorLength(own) => matches!(other, VectorLength(it) if it == own),
            VectorPart(own) => matches!(other, VectorPart(it) if it == own),
            Placed(own) => matches!(other, Placed(it) if it == own),
            Switch(own) | TableJump(own) => matches!(other, Switch(it) | TableJump(it) if it == own),
            Nop | Opaque | ThreadAddress | Copy | Load | Store | BlockCopy | BlockSet | CompareAndSwap | Fence => true,
            StackAllocate | StackSave | StackRestore | FrameAddress | ReturnAddress | IsConstant | VectorJoin => true,
            Jump | IndirectJump | Return | Trap | Unreachable => true,
        }
    }

    /// The pattern, if there is one, that does an `Atomic` or a `CompareAndSwap` on memory of this mode. A byte or a halfword is
    /// changed through the word around it, under a mask where the operation could spoil its neighbours.
    pub fn atomic_pattern(self, machine: &TargetMachine, mode: Mode) -> Option<Id<Pattern>> {
        let name = match self {
            Op::Atomic(operation) => format!("{operation:?}").to_lowercase(),
            _ => "compare_and_swap".to_owned(),
        };
        let is_bitwise = matches!(self, Op::Atomic(AtomicOperation::And | AtomicOperation::Ior | AtomicOperation::Xor));
        let name = if mode >= Mode::SI || is_bitwise {
            format!("atomic_{name}{}", mode.max(Mode::SI).name().to_lowercase())
        } else {
            format!("atomic_masked_{name}")
        };
        machine.enabled_pattern(&name).or_else(|| machine.enabled_pattern(&(name + "_by_loop")))
    }

    /// Whether this is always the end of a block. `Asm` and `Machine` may be too.
    pub fn always_terminates(self) -> bool {
        use Op::*;
        matches!(
            self,
            Jump | Branch(_) | Switch(_) | TableJump(_) | IndirectJump | Return | TailCall(_) | Trap | Unreachable
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AtomicOperation {
    Exchange,
    Add,
    And,
    Ior,
    Xor,
    Nand,
}

/// What is asked about the bytes that follow an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SizeQuery {
    /// Up to the end of the innermost member, and not of the whole object.
    pub is_of_member: bool,
    /// A lower bound, and not an upper one.
    pub is_least: bool,
    /// The answer need not be a constant.
    pub is_dynamic: bool,
}

impl SizeQuery {
    /// From the builtin's second argument, with 4 added for `__builtin_dynamic_object_size`.
    pub fn from_bits(bits: u8) -> SizeQuery {
        SizeQuery { is_of_member: bits & 1 != 0, is_least: bits & 2 != 0, is_dynamic: bits & 4 != 0 }
    }

    pub fn bits(self) -> u8 {
        u8::from(self.is_of_member) | u8::from(self.is_least) << 1 | u8::from(self.is_dynamic) << 2
    }
}

/// What an insn does besides computing its results.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Effects(pub u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const READS: Effects = Effects(1);
    pub const WRITES: Effects = Effects(2);
    /// Never removed, merged, speculated or moved past another such insn.
    pub const VOLATILE: Effects = Effects(4);
    pub const ALL: Effects = Effects(7);

    /// Those of an insn of the machine description.
    #[inline]
    pub fn of(flags: InsnFlags) -> Effects {
        Effects::READS.when(flags.loads)
            | Effects::WRITES.when(flags.stores)
            | Effects::VOLATILE.when(flags.is_volatile || flags.is_branch || flags.is_call)
    }

    #[inline]
    pub fn intersects(self, other: Effects) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn when(self, condition: bool) -> Effects {
        if condition { self } else { Effects::NONE }
    }

    /// Whether the insn may go when nothing uses its results.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.intersects(Effects::WRITES | Effects::VOLATILE)
    }
}

impl BitOr for Effects {
    type Output = Effects;
    #[inline]
    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum MemoryOrder {
    #[default]
    NotAtomic,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// How an insn touches memory. The base object and offset are read off its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Access {
    /// The mode in memory, which is BLK for a block. For a `Copy` between hard registers, the mode copied.
    pub mode: Mode,
    /// A load sign-extends.
    pub signed: bool,
    pub alignment_log2: u8,
    pub volatile: bool,
    pub order: MemoryOrder,
    /// The scalar type accessed. Accesses with different tags do not alias, unless one is 0.
    pub type_tag: u8,
    /// For a scalar member reached through a structure, one more than its offset in the innermost one.
    /// Accesses with different tags do not alias, unless one is 0.
    pub member_tag: u16,
}

impl Access {
    /// A naturally aligned access that may alias any other.
    pub fn new(mode: Mode) -> Access {
        Access { mode, alignment_log2: mode.bytes().max(1).ilog2() as u8, ..Access::default() }
    }

    #[inline]
    pub fn alignment(self) -> u64 {
        1 << self.alignment_log2
    }

    /// Neither volatile nor atomic.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.volatile && self.order == MemoryOrder::NotAtomic
    }

    /// The access to the part of this one that has `mode` and starts `offset` bytes in.
    pub fn part(self, mode: Mode, offset: u64) -> Access {
        Access { mode, alignment_log2: self.alignment_log2.min(offset.trailing_zeros() as u8), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct InsnData {
    pub op: Op,
    /// The results, then the arguments.
    pub operands: Operands,
    pub result_count: u8,
    /// If this `plus`, `minus`, `mult`, `neg` or `ashift` overflows as signed, its result is poison.
    pub no_signed_wrap: bool,
    /// On a branch that tests a loop's condition, what pragmas say of the loop. `SIMD` also marks the stores of the
    /// lanes of a GNU vector.
    pub hints: rcc_base::LoopHints,
    pub access: Access,
    pub block: Block,
    pub location: Location,
    pub scope: Scope,
}

const _: () = assert!(size_of::<InsnData>() <= 56);

impl InsnData {
    #[inline]
    pub fn results(&self) -> &[Value] {
        &self.operands[..self.result_count as usize]
    }

    #[inline]
    pub fn arguments(&self) -> &[Value] {
        &self.operands[self.result_count as usize..]
    }

    #[inline]
    pub fn arguments_mut(&mut self) -> &mut [Value] {
        &mut self.operands[self.result_count as usize..]
    }

    /// The first result.
    #[inline]
    pub fn result(&self) -> Value {
        self.results()[0]
    }

    #[inline]
    pub fn argument(&self, index: usize) -> Value {
        self.operands[self.result_count as usize + index]
    }

    /// Changes the operation and arguments, and keeps the results.
    pub fn rewrite(&mut self, op: Op, arguments: &[Value]) {
        self.op = op;
        self.no_signed_wrap = false;
        self.operands.truncate(self.result_count as usize);
        self.operands.extend_from_slice(arguments);
    }
}

#[derive(Clone, Debug, Default)]
pub struct CallData {
    pub signature: Signature,
    pub purity: Purity,
    pub returns_twice: bool,
    /// The arguments whose product is the size of the object returned, if that is known.
    pub size_arguments: SmallVec<[u8; 2]>,
    /// The registers that it changes, if the callee's code is known. It is filled in for allocation.
    pub clobbers: Option<RegisterSet>,
    pub likely_target: Option<crate::LikelyTarget>,
}

/// The values `low..=high`, compared as signed, take the block's edge number `edge`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub edge: u32,
}

/// The cases of a switch on an SI or DI value: sorted and disjoint.
#[derive(Clone, Debug, Default)]
pub struct SwitchData {
    pub cases: Vec<Case>,
    /// Of a `TableJump`, the label of its table, which has a 32-bit entry for each value.
    pub table: Option<Symbol>,
    /// The entries count from the table's start.
    pub is_relative: bool,
}

impl SwitchData {
    pub fn edge_for(&self, value: i64) -> usize {
        let index = self.cases.partition_point(|case| case.high < value);
        self.cases.get(index).filter(|case| case.low <= value).map_or(0, |case| case.edge as usize)
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;

    #[test]
    fn operations_are_equal_only_with_equal_details() {
        let with_details = |number: usize| {
            let (code, register) = ([Code::Plus, Code::Minus][number], Register(number as u8));
            [
                Op::Pure(code),
                Op::Strict(code),
                Op::Branch(code),
                Op::Atomic([AtomicOperation::Add, AtomicOperation::And][number]),
                Op::Call(CallId::new(number)),
                Op::TailCall(CallId::new(number)),
                Op::Asm(AsmId::new(number)),
                Op::ReadRegister(register),
                Op::WriteRegister(register),
                Op::LifetimeStart(Slot::new(number)),
                Op::LifetimeEnd(Slot::new(number)),
                Op::ObjectSize(SizeQuery::from_bits(number as u8)),
                Op::Machine(InsnCode::new(number), Effects::NONE),
                Op::Machine(InsnCode::new(2), Effects(number as u8)),
                Op::VectorPart(number as u8),
                Op::Switch(SwitchId::new(number)),
                Op::TableJump(SwitchId::new(number)),
                [Op::Load, Op::Store][number],
            ]
        };
        let all = [with_details(0), with_details(1)].concat();
        for (index, one) in all.iter().enumerate() {
            all.iter()
                .enumerate()
                .for_each(|(place, other)| assert_eq!(one == other, index == place, "{one:?} {other:?}"));
        }
    }
}
