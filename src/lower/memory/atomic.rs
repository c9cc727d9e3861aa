//! Atomic accesses, for `_Atomic` objects and for the builtins.
//!
//! An object of any type is handled as its *image*: an integer of the same size if there is one, and otherwise the
//! address of a copy. Up to a word, the machine operates on images. Beyond that, libatomic does, as it also does all but
//! loads and stores on a target without the A extension.

use rcc_front::{AtomicOperator, BinaryOperator, Builtin, ExpressionId, ExpressionKind, Type, TypeKind};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, AtomicOperation, Edge, MemoryOrder, Op, Value};
use smallvec::SmallVec;

use super::Memory;
use crate::abi::Argument;
use crate::body::Lowering;
use crate::operation::Rvalue;
use crate::sanitize::Use;

#[derive(Clone, Copy)]
struct Atomic {
    address: Value,
    ty: Type,
    /// The type of the image, if that is an integer.
    integer: Option<Type>,
    is_volatile: bool,
    order: MemoryOrder,
}

/// The orders by their numbers in `<stdatomic.h>`. Consume is strengthened to acquire.
const ORDERS: [MemoryOrder; 6] = {
    use MemoryOrder::*;
    [Relaxed, Acquire, Acquire, Release, AcquireRelease, Sequential]
};

/// The strongest order that a load can have under `order`.
fn load_order(order: MemoryOrder) -> MemoryOrder {
    match order {
        MemoryOrder::Release => MemoryOrder::Relaxed,
        MemoryOrder::AcquireRelease => MemoryOrder::Acquire,
        order => order,
    }
}

/// One order that serves a compare-and-swap whether it succeeds or fails.
fn combined(success: MemoryOrder, failure: MemoryOrder) -> MemoryOrder {
    match (success, failure) {
        (MemoryOrder::Release, MemoryOrder::Acquire) => MemoryOrder::AcquireRelease,
        (MemoryOrder::Relaxed, _) | (_, MemoryOrder::Sequential) => failure,
        _ => success,
    }
}

impl Lowering<'_, '_> {
    pub fn atomic_load(&mut self, memory: Memory, ty: Type, order: MemoryOrder) -> Rvalue {
        let atomic = self.atomic(memory, ty, order);
        let image = self.load_image(atomic);
        self.image_value(atomic, image)
    }

    pub fn atomic_store(&mut self, memory: Memory, ty: Type, value: Rvalue, order: MemoryOrder) {
        let atomic = self.atomic(memory, ty, order);
        let image = self.image(atomic, value);
        match self.machine_access(atomic) {
            Some(access) => _ = self.rtl.store(atomic.address, image, Access { signed: false, ..access }),
            None => _ = self.call_libatomic("store", atomic, &[self.image_argument(atomic, image)], Type::VOID),
        }
    }

    /// Returns the old value and the new.
    pub fn atomic_compound_assign(
        &mut self,
        memory: Memory,
        ty: Type,
        operand: Rvalue,
        result: ExpressionId,
    ) -> [Rvalue; 2] {
        let atomic = self.atomic(memory, ty, MemoryOrder::Sequential);
        self.update = [Rvalue::Void, operand];
        if let Some((operator, right)) = self.single_operation(ty, result) {
            let value = self.scalar(right);
            let value = self.convert_scalar(value, self.unit[right].ty, ty);
            let old = self.fetch_and_apply(atomic, Some(operator), value);
            return [old, self.apply(operator, ty, old, value)].map(Rvalue::Scalar);
        }

        let first = self.load_image(atomic);
        let (retry, end) = (self.rtl.new_block(), self.rtl.new_block());
        let mode = self.rtl.mode(first);
        let expected = self.rtl.add_parameter(retry, mode);
        self.jump(retry, &[first]);
        self.place_block(retry);
        let old = self.image_value(atomic, expected);
        self.update = [old, operand];
        let new = self.value(result);
        let desired = self.image(atomic, new);
        let (succeeded, found) = self.compare_and_swap(atomic, expected, desired);
        let zero = self.int_constant(0);
        self.branch(Code::Ne, succeeded, zero, Edge::new(end, &[], 0.9), Edge::new(retry, &[found], 0.1));
        self.start(end);
        [old, new]
    }

    /// The operator and right operand of an update that one atomic operation can make.
    fn single_operation(&self, ty: Type, result: ExpressionId) -> Option<(AtomicOperator, ExpressionId)> {
        let is_plain_integer =
            |ty| matches!(self.types.kind(ty), TypeKind::Char | TypeKind::Integer { .. } | TypeKind::Enum(_));
        let unconverted = |id: ExpressionId| match self.unit[id].kind {
            ExpressionKind::Convert(operand) if is_plain_integer(self.unit[operand].ty) => self.unit[operand].kind,
            kind => kind,
        };
        let (operator, left, right) = match unconverted(result) {
            ExpressionKind::Offset { pointer, bytes } => (BinaryOperator::Add, pointer, bytes),
            ExpressionKind::Binary(operator, left, right) if is_plain_integer(ty) => (operator, left, right),
            _ => return None,
        };
        let operator = match operator {
            BinaryOperator::Add => AtomicOperator::Add,
            BinaryOperator::Subtract => AtomicOperator::Subtract,
            BinaryOperator::And => AtomicOperator::And,
            BinaryOperator::Or => AtomicOperator::Or,
            BinaryOperator::Xor => AtomicOperator::Xor,
            _ => return None,
        };
        (unconverted(left) == ExpressionKind::OldValue && is_plain_integer(self.unit[right].ty))
            .then_some((operator, right))
    }

    /// Any of the atomic builtins that take a pointer.
    pub fn atomic_builtin(&mut self, builtin: Builtin, arguments: &[ExpressionId]) -> Rvalue {
        let ty = self.element_type(self.unit[arguments[0]].ty);
        let values: SmallVec<[Value; 6]> = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        let memory = Memory { is_volatile: ty.is_volatile(), ..Memory::new(values[0], self.types.size(ty) as u32) };
        let usage = if builtin == Builtin::AtomicLoad { Use::Load } else { Use::Store };
        self.check_shadow(memory, self.types.size(ty), usage);
        let order = self.memory_order(values[values.len() - 1]);
        let atomic = self.atomic(memory, ty, order);
        Rvalue::Scalar(match builtin {
            Builtin::AtomicLoad => {
                return self.atomic_load(memory, ty, if load_order(order) == order { order } else { ORDERS[5] });
            }
            Builtin::AtomicStore => {
                let is_valid = matches!(order, MemoryOrder::Relaxed | MemoryOrder::Release);
                self.atomic_store(memory, ty, Rvalue::Scalar(values[1]), if is_valid { order } else { ORDERS[5] });
                return Rvalue::Void;
            }
            Builtin::AtomicFetchThen(operator) => self.fetch_and_apply(atomic, Some(operator), values[1]),
            Builtin::AtomicThenFetch(operator) => {
                let old = self.fetch_and_apply(atomic, Some(operator), values[1]);
                self.apply(operator, ty, old, values[1])
            }
            Builtin::AtomicCompareExchange => {
                let atomic = Atomic { order: combined(self.memory_order(values[4]), order), ..atomic };
                let home = Memory::new(values[1], self.types.alignment(ty.unqualified())).untyped();
                let expected = self.load_scalar(home, ty);
                let (succeeded, found) = self.compare_and_swap(atomic, expected, values[2]);
                let (failed, end) = (self.rtl.new_block(), self.rtl.new_block());
                let zero = self.int_constant(0);
                self.branch(Code::Ne, succeeded, zero, Edge::new(end, &[], 0.5), Edge::new(failed, &[], 0.5));
                self.start(failed);
                self.store_scalar(home, ty, found);
                self.start(end);
                succeeded
            }
            _ => self.fetch_and_apply(atomic, None, values[1]),
        })
    }

    /// A fence between threads, or one that binds only the compiler.
    pub fn fence(&mut self, order: ExpressionId, is_between_threads: bool) {
        let order = self.scalar(order);
        let order = self.memory_order(order);
        if order != MemoryOrder::Relaxed {
            let insn = self.rtl.insn(Op::Fence, &[], &[]);
            self.rtl[insn].access.order = if is_between_threads { order } else { MemoryOrder::Relaxed };
        }
    }

    /// An order that is not known is taken to be the strongest.
    fn memory_order(&self, number: Value) -> MemoryOrder {
        let order = self.rtl.integer(number).and_then(|number| ORDERS.get(number as usize));
        order.copied().unwrap_or(MemoryOrder::Sequential)
    }

    fn atomic(&mut self, memory: Memory, ty: Type, order: MemoryOrder) -> Atomic {
        let integer = match self.types.size(ty) {
            _ if self.format(ty).is_some() => Some(ty.unqualified()),
            size if size > u64::from(2 * self.word.bytes()) => None,
            size => Self::unsigned_type(size),
        };
        Atomic { address: self.address(memory), ty: ty.unqualified(), integer, is_volatile: memory.is_volatile, order }
    }

    fn image(&mut self, atomic: Atomic, value: Rvalue) -> Value {
        match atomic.integer {
            Some(integer) if integer == atomic.ty => value.scalar(),
            Some(integer) => self.reinterpret(value, atomic.ty, integer).scalar(),
            None => {
                let memory = self.spill(value, atomic.ty);
                self.address(memory)
            }
        }
    }

    fn image_value(&mut self, atomic: Atomic, image: Value) -> Rvalue {
        match atomic.integer {
            Some(integer) if integer == atomic.ty => Rvalue::Scalar(image),
            Some(integer) => self.reinterpret(Rvalue::Scalar(image), integer, atomic.ty),
            None => self.load_memory(Memory::new(image, self.types.alignment(atomic.ty)).untyped(), atomic.ty),
        }
    }

    fn image_argument(&self, atomic: Atomic, image: Value) -> Argument {
        Argument::scalar(atomic.integer.unwrap_or(Type::VOID_POINTER), image)
    }

    /// The access, if the machine can load and store the object at once.
    fn machine_access(&self, atomic: Atomic) -> Option<Access> {
        let integer = atomic.integer?;
        let mode = self.types.mode(integer);
        let signed = mode < Mode::SI && self.types.is_signed(integer);
        (mode <= self.word).then_some(Access {
            signed,
            volatile: atomic.is_volatile,
            order: atomic.order,
            ..Access::new(mode)
        })
    }

    /// Appends a read-modify-write operation, if the machine has them.
    fn machine_update(&mut self, op: Op, atomic: Atomic, operands: &[Value]) -> Option<Value> {
        let access = self.machine_access(atomic)?;
        if access.mode < Mode::SI && !self.input.options.inlines_narrow_atomics {
            return None;
        }
        op.atomic_pattern(self.input.machine, access.mode)?;
        let mode = self.rtl.mode(operands[0]);
        let insn = self.rtl.insn(op, &[mode], &[&[atomic.address], operands].concat());
        self.rtl[insn].access = access;
        Some(self.rtl[insn].result())
    }

    fn load_image(&mut self, atomic: Atomic) -> Value {
        match (atomic.integer, self.machine_access(atomic)) {
            (Some(integer), Some(access)) => {
                let mode = self.mode(integer);
                self.rtl.load(mode, atomic.address, access)
            }
            (Some(integer), None) => self.call_libatomic("load", atomic, &[], integer).scalar(),
            (None, _) => {
                let copy = self.temporary(atomic.ty).base;
                self.call_libatomic("load", atomic, &[Argument::pointer(copy)], Type::VOID);
                copy
            }
        }
    }

    /// Applies an operator, or exchanges without one, and returns the old value.
    fn fetch_and_apply(&mut self, atomic: Atomic, operator: Option<AtomicOperator>, mut operand: Value) -> Value {
        let (operation, name) = match operator {
            None => (AtomicOperation::Exchange, "exchange"),
            Some(AtomicOperator::Add | AtomicOperator::Subtract) => (AtomicOperation::Add, "fetch_add"),
            Some(AtomicOperator::And) => (AtomicOperation::And, "fetch_and"),
            Some(AtomicOperator::Or) => (AtomicOperation::Ior, "fetch_or"),
            Some(AtomicOperator::Xor) => (AtomicOperation::Xor, "fetch_xor"),
            Some(AtomicOperator::Nand) => (AtomicOperation::Nand, "fetch_nand"),
        };
        if operator == Some(AtomicOperator::Subtract) {
            let mode = self.rtl.mode(operand);
            operand = self.rtl.unary(Code::Neg, mode, operand);
        }
        self.machine_update(Op::Atomic(operation), atomic, &[operand]).unwrap_or_else(|| {
            let old = self.call_libatomic(name, atomic, &[Argument::scalar(atomic.ty, operand)], atomic.ty);
            old.scalar()
        })
    }

    /// The value that [`Self::fetch_and_apply`] left.
    fn apply(&mut self, operator: AtomicOperator, ty: Type, old: Value, operand: Value) -> Value {
        let code = match operator {
            AtomicOperator::Add => Code::Plus,
            AtomicOperator::Subtract => Code::Minus,
            AtomicOperator::And | AtomicOperator::Nand => Code::And,
            AtomicOperator::Or => Code::Ior,
            AtomicOperator::Xor => Code::Xor,
        };
        let mut new = self.rtl.binary(code, old, operand);
        if operator == AtomicOperator::Nand {
            let mode = self.rtl.mode(new);
            new = self.rtl.unary(Code::Not, mode, new);
        }
        self.narrowed(new, ty)
    }

    /// Returns whether the swap was made, and the image that was found.
    fn compare_and_swap(&mut self, atomic: Atomic, expected: Value, desired: Value) -> (Value, Value) {
        if let Some(found) = self.machine_update(Op::CompareAndSwap, atomic, &[expected, desired]) {
            return (self.rtl.compare(Code::Eq, found, expected), found);
        }
        let home = atomic.integer.map(|integer| (self.private_copy(Rvalue::Scalar(expected), integer), integer));
        let pointer = Argument::pointer(home.map_or(expected, |(memory, _)| memory.base));
        let arguments = [pointer, self.image_argument(atomic, desired), self.order_argument(atomic.order)];
        let failing = Atomic { order: load_order(atomic.order), ..atomic };
        let succeeded = self.call_libatomic("compare_exchange", failing, &arguments, Type::BOOL).scalar();
        (succeeded, home.map_or(expected, |(memory, integer)| self.load_scalar(memory, integer)))
    }

    fn order_argument(&mut self, order: MemoryOrder) -> Argument {
        let number = ORDERS.iter().rposition(|&known| known == order).unwrap_or(ORDERS.len() - 1);
        Argument::scalar(Type::INT, self.int_constant(number as i64))
    }

    /// Calls `__atomic_NAME_SIZE(address, operands…, order)`, or `__atomic_NAME(size, address, operands…, order)`.
    fn call_libatomic(&mut self, name: &str, atomic: Atomic, operands: &[Argument], result: Type) -> Rvalue {
        let size = self.types.size(atomic.ty);
        let mut arguments =
            [&[Argument::pointer(atomic.address)], operands, &[self.order_argument(atomic.order)]].concat();
        let Some(_) = atomic.integer else {
            arguments.insert(0, Argument::scalar(self.types.size_type, self.word_constant(size)));
            return self.call_library(&format!("__atomic_{name}"), &arguments, result);
        };
        // The library takes and returns unsigned integers, and extends them as such.
        let unsigned = if size < 4 { Self::unsigned_type(size) } else { None };
        for argument in arguments.iter_mut().filter(|argument| argument.ty == atomic.ty) {
            if let Some(unsigned) = unsigned {
                *argument = Argument::scalar(unsigned, self.narrowed(argument.value.scalar(), unsigned));
            }
        }
        let name = format!("__atomic_{name}_{size}");
        let unsigned = if result == atomic.ty { unsigned } else { None };
        match unsigned {
            None => self.call_library(&name, &arguments, result),
            Some(unsigned) => {
                let value = self.call_library(&name, &arguments, unsigned).scalar();
                Rvalue::Scalar(self.narrowed(value, result))
            }
        }
    }
}
