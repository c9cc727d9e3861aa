//! Makes operands fit: loads the constants that must be in registers, and takes addresses apart.

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_machine::{ArgumentKind, Code, DescribedBuiltin, InsnCode, Leaf, Mode, Register, RegisterSet};
use rcc_rtl::{Access, Function, Insn, Op, Symbol, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::Selector;
use super::choose::SIMPLE;
use crate::riscv::addresses::{Reach, allows_addend, reach};
use crate::riscv::{is_small, low_part};
use crate::{Context, emit};

/// An integer that costs more than this to build is loaded from memory.
const DEAREST_BUILT_INTEGER: u32 = 4 * SIMPLE;

/// An edge that is less likely than this gets a block of its own in which to load its constants.
const UNLIKELY: f32 = 0.3;

/// What the function as a whole does with its addresses.
pub struct AddressUses {
    pub first_new_value: Value,
    /// A value that goes round a loop is better used as it is than rebuilt from the one that it replaces.
    is_edge_argument: SecondaryMap<Value, bool>,
    /// For each symbol that is accessed at several offsets, the least of them.
    anchors: FxHashMap<Symbol, (i64, bool)>,
}

impl AddressUses {
    pub fn new(function: &Function, is_optimizing: bool) -> AddressUses {
        let first_new_value = Value::new(function.value_count());
        let mut uses =
            AddressUses { first_new_value, is_edge_argument: SecondaryMap::new(), anchors: FxHashMap::default() };
        if is_optimizing {
            for &block in function.layout.iter() {
                for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
                    uses.is_edge_argument[argument] = true;
                }
                for data in function[block].insns.iter().map(|&insn| &function[insn]) {
                    if matches!(data.op, Op::Load | Op::Store)
                        && let ValueKind::Symbol(symbol, offset) = function.kind(data.argument(0))
                    {
                        let (least, is_shared) = uses.anchors.entry(symbol).or_insert((offset, false));
                        (*least, *is_shared) = (offset.min(*least), *is_shared || offset != *least);
                    }
                }
            }
        }
        uses
    }
}

impl Selector<'_, '_, '_> {
    /// The value itself if it is a variable, and otherwise a new one that holds it.
    pub(super) fn in_register(&mut self, value: Value) -> Value {
        let mode = self.builder.mode(value);
        if self.builder.constancy(value) == 0 || mode.is_scalable() {
            return value;
        }
        let variable = self.builder.new_variable(mode);
        self.load_constant(variable, value);
        variable
    }

    fn in_register_or_zero(&mut self, value: Value) -> Value {
        if self.builder.integer(value) == Some(0) { value } else { self.in_register(value) }
    }

    /// Puts the arguments from `first` on in registers.
    pub(super) fn load_arguments(&mut self, insn: Insn, first: usize, allows_zero: bool) {
        for index in first..self.builder[insn].arguments().len() {
            let value = self.builder[insn].argument(index);
            let loaded = if allows_zero { self.in_register_or_zero(value) } else { self.in_register(value) };
            self.builder[insn].arguments_mut()[index] = loaded;
        }
    }

    /// Loads the constants that the block's edges pass: ahead of its terminator, or on the edge where that is cheaper.
    pub(super) fn load_edge_arguments(&mut self, terminator: Insn) {
        let block = self.builder.block;
        let mut edges = std::mem::take(&mut self.builder[block].edges);
        let is_join = matches!(&*edges, [first, second] if first.target == second.target);
        let is_wide = edges.len() > 2;
        let mut has_loaded = false;
        for edge in &mut edges {
            let is_constant =
                |&value: &Value| self.builder.constancy(value) > 0 && self.builder.integer(value) != Some(0);
            let needs_loads = edge.arguments.iter().any(is_constant);
            let splits = needs_loads && (is_wide || edge.probability < UNLIKELY || is_join && has_loaded);
            has_loaded |= needs_loads && !splits;
            if splits {
                let middle = self.builder.new_block();
                self.builder.block = middle;
                self.builder.locate_at(terminator);
                self.builder.jump(edge.target, &std::mem::take(&mut edge.arguments));
                edge.target = middle;
                self.followers.push((block, middle));
                self.block(middle);
                self.builder.block = block;
            }
            for argument in &mut edge.arguments {
                *argument = self.in_register_or_zero(*argument);
                self.is_needed[*argument] = true;
            }
        }
        self.builder[block].edges = edges;
    }

    /// A constant length stays as it is, for the pass that sets lengths.
    pub(super) fn vector_insn(&mut self, insn: Insn, op: rcc_rtl::VectorOp) {
        use rcc_rtl::vector::{LENGTH, SOURCES};
        let sources = (SOURCES..).zip(self.context.machine.vector_inputs(op.opcode()));
        let in_registers = sources.filter(|(_, field)| field.kind == rcc_machine::FieldKind::Register).map(|it| it.0);
        for index in in_registers.chain([LENGTH]) {
            let value = self.builder[insn].argument(index);
            self.builder[insn].arguments_mut()[index] = match self.builder.integer(value) {
                Some(_) if index == LENGTH => value,
                Some(0) => self.builder.register(Register::ZERO),
                _ => self.in_register(value),
            };
        }
        self.finish(insn);
    }

    /// Reports an immediate of a builtin that the optimizer has not made a fitting constant.
    pub(super) fn check_builtin(&mut self, insn: Insn, code: InsnCode) {
        let machine = self.context.machine;
        if machine.arguments(code).iter().all(|slot| slot.kind.can_be_register()) {
            return;
        }
        let builtins = self.context.facts.builtins.get_or_init(|| {
            let codes = |(position, builtin): (usize, &DescribedBuiltin)| {
                machine[builtin.pattern].insns().ids().map(move |code| (code, position))
            };
            machine.described_builtins.iter().enumerate().rev().flat_map(codes).collect()
        });
        let Some(builtin) = builtins.get(&code).map(|&position| &machine.described_builtins[position]) else { return };
        for number in 0..builtin.parameters.len() {
            let integer = self.builder.integer(self.builder[insn].argument(number));
            if let Some(message) = machine.builtin_argument_fault(builtin, number, integer) {
                self.context.diagnostics.error(self.builder[insn].location, message);
                let least = machine[machine[builtin.parameters][number]].written_range().0;
                self.builder[insn].arguments_mut()[number] = self.builder.constant(Mode::SI, least);
            }
        }
    }

    pub(super) fn finish_machine_insn(&mut self, insn: Insn, code: InsnCode) {
        let machine = self.context.machine;
        let slots = machine.arguments(code);
        for (index, slot) in slots.iter().enumerate() {
            let value = self.builder[insn].argument(index);
            if !slot.kind.can_be_register() || self.builder.constancy(value) == 0 {
                continue;
            }
            let is_frame = matches!(self.builder.kind(value), ValueKind::Frame(..));
            let has_zero = || slot.word.is_alone() && machine.registers(slot.constraints).contains(Register::ZERO);
            self.builder[insn].arguments_mut()[index] = match slot.kind {
                ArgumentKind::RegisterOrZero if self.builder.bits(value) == Some(0) => continue,
                ArgumentKind::Base
                    if is_frame && slots[index + 1].kind == (ArgumentKind::Displacement { is_allowed: true }) =>
                {
                    continue;
                }
                _ if is_frame && code == self.hooks.add_immediate => continue,
                ArgumentKind::Register | ArgumentKind::Base if self.builder.integer(value) == Some(0) && has_zero() => {
                    self.builder.register(Register::ZERO)
                }
                _ => self.in_register(value),
            };
        }
        self.finish(insn);
    }

    /// Defines `destination` as a constant.
    pub(super) fn load_constant(&mut self, destination: Value, constant: Value) {
        let machine = self.context.machine;
        let mode = self.builder.mode(constant);
        match self.builder.kind(constant) {
            ValueKind::Integer(integer) if self.hooks.integer_cost(machine, integer) <= DEAREST_BUILT_INTEGER => {
                self.hooks.load_integer(&mut self.builder, machine, destination, integer);
            }
            ValueKind::Symbol(symbol, offset)
                if allows_addend(&self.context.module[symbol], self.context.target, offset)
                    && (offset == 0 || !self.context.unit.anchors.serves_addresses(symbol, self.context)) =>
            {
                self.hooks.load_symbol(&mut self.builder, self.context, destination, symbol, offset);
            }
            ValueKind::Symbol(symbol, offset) => {
                let start = self.builder.symbol_address(symbol, 0);
                let operands = [self.in_register(start), self.builder.constant(mode, offset)];
                self.builder.insn_defining(Op::Pure(Code::Plus), &[destination], &operands);
            }
            ValueKind::Frame(..) => {
                let zero = self.builder.constant(mode, 0);
                emit::insn(&mut self.builder, machine, self.hooks.add_immediate, &[destination], &[constant, zero]);
            }
            _ => self.load_bits(destination, constant),
        }
    }

    fn load_bits(&mut self, destination: Value, constant: Value) {
        let machine = self.context.machine;
        let (mode, bits) = (self.builder.mode(constant), self.builder.bits(constant).unwrap_or_default());
        let direct = mode.is_float().then(|| machine.find_insn(Code::Set, mode, &[Leaf::Float(mode, bits as i64)]));
        if let Some(code) = direct.flatten() {
            emit::insn(&mut self.builder, machine, code, &[destination], &[constant]);
        } else if mode == Mode::SF && (machine.present_registers() & RegisterSet::FLOAT).is_empty() {
            let integer = self.builder.constant_bits(Mode::SI, bits);
            let integer = self.in_register(integer);
            self.builder.insn_defining(Op::Pure(Code::Bitcast), &[destination], &[integer]);
        } else {
            let Context { common, unit, .. } = self.context;
            let bytes = &bits.to_le_bytes()[..mode.bytes() as usize];
            let new_literal = || common.module.literal(bytes.to_vec(), mode.bytes().into());
            let literal = *unit.constant_pool.entry((mode, bits)).or_insert_with(new_literal);
            let address = self.builder.symbol_address(literal, 0);
            let load = self.builder.insn_defining(Op::Load, &[destination], &[address]);
            self.builder[load].access = Access::new(mode);
        }
    }

    /// Whether the insn reads a constant that is always there, so that it may move as freely as arithmetic.
    pub(super) fn is_pool_load(&self, insn: Insn) -> bool {
        let data = &self.builder[insn];
        let is_literal = |symbol: Symbol| self.context.module[symbol].kind == SymbolKind::Literal;
        data.op == Op::Load
            && data.access.is_plain()
            && matches!(self.builder.kind(data.argument(0)), ValueKind::Symbol(symbol, 0) if is_literal(symbol))
    }

    /// The base and the displacement of an address. The base may be a constant that is still to be loaded.
    pub(super) fn address(&mut self, address: Value, may_displace: bool) -> [Value; 2] {
        let word = self.context.target.word_mode();
        let (base, displacement) = match self.builder.kind(address) {
            _ if !may_displace => (address, 0),
            ValueKind::Symbol(symbol, offset) => return self.symbolic_address(symbol, offset),
            ValueKind::Frame(slot, offset) if !is_small(offset) && self.context.options.is_optimizing() => {
                let near = self.builder.frame_address(slot, offset.wrapping_sub(low_part(offset)));
                (self.in_register(near), low_part(offset))
            }
            ValueKind::Integer(integer) => {
                (self.builder.constant(word, integer.wrapping_sub(low_part(integer))), low_part(integer))
            }
            ValueKind::Result(sum)
                if self.builder[sum].op == Op::Pure(Code::Plus) && !self.addresses.is_edge_argument[address] =>
            {
                let (base, offset) =
                    (self.builder[sum].argument(0), self.builder.integer(self.builder[sum].argument(1)));
                match offset {
                    Some(offset) if is_small(offset) => (base, offset),
                    // Neighbouring members then share the sum.
                    Some(offset)
                        if low_part(offset) != 0
                            && (self.builder[sum].block == self.builder.block || !self.is_in_hot_loop) =>
                    {
                        (self.far_base(base, offset.wrapping_sub(low_part(offset))), low_part(offset))
                    }
                    _ => (address, 0),
                }
            }
            _ => (address, 0),
        };
        [base, self.builder.constant(word, displacement)]
    }

    /// Adds the high part of a displacement to a base. In a sum, it goes to a term that the loop does not change, if there
    /// is one, so that it is added only once.
    fn far_base(&mut self, base: Value, high_part: i64) -> Value {
        let is_invariant = |value: Value| {
            let (Some(loops), Some(home)) = (&self.loops, self.builder.defining_block(value)) else { return false };
            loops.loop_of(self.builder.block).is_some_and(|around| !loops.contains(around, home))
        };
        if let Some(sum) = self.builder.definition(base)
            && let (Op::Pure(Code::Plus), &[left, right]) = (sum.op, sum.arguments())
            && sum.block == self.builder.block
            && self.uses[base] == 1
            && is_invariant(left) != is_invariant(right)
        {
            let (fixed, varying) = if is_invariant(left) { (left, right) } else { (right, left) };
            if self.builder.is_variable(varying) {
                let moved = self.builder.offset(fixed, high_part);
                return self.builder.binary(Code::Plus, varying, moved);
            }
        }
        self.builder.offset(base, high_part)
    }

    fn symbolic_address(&mut self, symbol: Symbol, offset: i64) -> [Value; 2] {
        let (data, target) = (&self.context.module[symbol], self.context.target);
        let anchor = self.addresses.anchors.get(&symbol).filter(|anchor| anchor.1).map(|anchor| anchor.0);
        // Within one aligned unit, every offset has the same high part.
        let alignment = if data.is_definitive(target) { data.alignment } else { 1 };
        let shares_high_part = (0..(alignment as i64).min(rcc_machine::immediate::LIMIT)).contains(&offset);
        let stands_alone = anchor.is_none() && allows_addend(data, target, offset);
        if reach(data, target) == Reach::Absolute && (stands_alone || shares_high_part && data.size <= alignment) {
            let start = self.builder.symbol_address(symbol, if shares_high_part { 0 } else { offset });
            let high = self.hooks.high_part(&mut self.builder, self.context, start);
            return [high, self.builder.symbol_address(symbol, offset)];
        }
        let start = match anchor {
            _ if is_small(offset) => 0,
            Some(least) if is_small(offset.wrapping_sub(least)) => least,
            _ => offset.wrapping_sub(low_part(offset)),
        };
        [
            self.builder.symbol_address(symbol, start),
            self.builder.constant(target.word_mode(), offset.wrapping_sub(start)),
        ]
    }
}
