//! Atomic operations, as the psABI maps them.
//!
//! An operation on a byte or a halfword works on the aligned word around it, with the value shifted into place and a
//! mask that protects its neighbours.

use rcc_machine::{Code, Id, Mode, Pattern, TargetMachine};
use rcc_rtl::{Access, AtomicOperation, Builder, Insn, MemoryOrder, Op, Value};
use smallvec::SmallVec;

use crate::emit::{self, Operand, standard_pattern};

/// The number that C gives the order, which is what patterns take.
fn model(builder: &mut Builder, order: MemoryOrder) -> Operand {
    let number = match order {
        MemoryOrder::NotAtomic | MemoryOrder::Relaxed => 0,
        MemoryOrder::Acquire => 2,
        MemoryOrder::Release => 3,
        MemoryOrder::AcquireRelease => 4,
        MemoryOrder::Sequential => 5,
    };
    Operand::Input(builder.constant(Mode::SI, number))
}

/// Emits the instruction that orders memory so, if one is needed. It binds the compiler as well.
pub fn fence(builder: &mut Builder, machine: &TargetMachine, order: MemoryOrder) {
    if !matches!(order, MemoryOrder::NotAtomic | MemoryOrder::Relaxed) {
        let operands = [model(builder, order)];
        let insn = emit::pattern(builder, machine, standard_pattern(machine, "fence"), &operands);
        make_barrier(builder, insn);
    }
}

fn make_barrier(builder: &mut Builder, insn: Insn) {
    if let Op::Machine(_, effects) = &mut builder[insn].op {
        *effects = rcc_rtl::Effects::ALL;
    }
}

/// Puts an atomic load or store back as a volatile one between fences.
pub fn load_or_store(builder: &mut Builder, machine: &TargetMachine, insn: Insn) {
    use MemoryOrder::*;
    let (before, after) = match (builder[insn].op, builder[insn].access.order) {
        (_, NotAtomic | Relaxed) => (Relaxed, Relaxed),
        (Op::Load, Sequential) => (Sequential, Acquire),
        (Op::Load, _) => (Relaxed, Acquire),
        (_, Sequential) => (Release, Sequential),
        _ => (Release, Relaxed),
    };
    fence(builder, machine, before);
    builder[insn].access = Access { volatile: true, order: NotAtomic, ..builder[insn].access };
    builder.keep(insn);
    fence(builder, machine, after);
}

/// Emits the pattern and returns what it read.
fn update(
    builder: &mut Builder,
    machine: &TargetMachine,
    pattern: Id<Pattern>,
    address: Value,
    inputs: &[Value],
    access: Access,
) -> Value {
    let mut operands: SmallVec<[Operand; 6]> = smallvec::smallvec![Operand::Output, Operand::Memory(address)];
    operands.extend(inputs.iter().map(|&input| Operand::Input(input)));
    operands.push(model(builder, access.order));
    let insn = emit::pattern(builder, machine, pattern, &operands);
    builder[insn].access = Access { volatile: true, ..Access::new(access.mode.max(Mode::SI)) };
    make_barrier(builder, insn);
    builder[insn].result()
}

/// Expands an `Atomic` or a `CompareAndSwap`, and returns the old value in `mode`.
pub fn read_modify_write(builder: &mut Builder, machine: &TargetMachine, insn: Insn, mode: Mode) -> Value {
    let data = builder[insn].clone();
    let (address, access) = (data.argument(0), data.access);
    let pattern = data.op.atomic_pattern(machine, access.mode).expect("lowering calls the library for what is missing");
    let register_mode = access.mode.max(Mode::SI);
    let mut inputs: SmallVec<[Value; 3]> =
        data.arguments()[1..].iter().map(|&input| builder.resize(input, register_mode, true)).collect();
    if access.mode == register_mode {
        let old = update(builder, machine, pattern, address, &inputs, access);
        return builder.resize(old, mode, access.signed);
    }

    let word_address = builder.binary_constant(Code::And, address, -4);
    let byte = builder.resize(address, Mode::SI, false);
    let byte = builder.binary_constant(Code::And, byte, 3);
    let shift = builder.binary_constant(Code::Ashift, byte, 3);
    let mask = builder.constant_bits(Mode::SI, access.mode.mask());
    let mask = builder.binary(Code::Ashift, mask, shift);
    for input in &mut inputs {
        let narrow = builder.extend_low_bits(*input, access.mode.bits(), false);
        *input = builder.binary(Code::Ashift, narrow, shift);
    }
    match data.op {
        Op::Atomic(AtomicOperation::Ior | AtomicOperation::Xor) => {}
        Op::Atomic(AtomicOperation::And) => {
            let neighbours = builder.unary(Code::Not, Mode::SI, mask);
            inputs[0] = builder.binary(Code::Ior, inputs[0], neighbours);
        }
        _ => inputs.push(mask),
    }
    let old = update(builder, machine, pattern, word_address, &inputs, access);
    let old = builder.binary(Code::Lshiftrt, old, shift);
    let old = builder.extend_low_bits(old, access.mode.bits(), access.signed);
    builder.resize(old, mode, access.signed)
}
