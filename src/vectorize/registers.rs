//! Keeps variables of GNU vector types in vector registers.
//!
//! A slot that the vector unit loads or stores whole gets a *twin*, a scalable slot that is only ever accessed whole, and
//! which SROA can therefore make a value. The twin is up to date between blocks. Within one, an access to a single element
//! first brings the slot up to date, and the twin is loaded again when it is next needed.
//!
//! It assumes that a slot whose address is only an operand of such accesses is reached in no other way.

use indexmap::IndexMap;
use rcc_machine::{Mode, Policy, TargetMachine, VectorRole, VectorShape};
use rcc_rtl::vector::{LENGTH, Lanes};
use rcc_rtl::{Access, Builder, Function, Insn, InsnData, Op, Slot, SlotData, SlotKind, Value, ValueKind, VectorOp};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
struct Twin {
    slot: Slot,
    shape: VectorShape,
    size: u64,
}

/// Which of a slot and its twin have the value.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Both,
    Slot,
}

fn slot_of(function: &Function, value: Value) -> Option<Slot> {
    if let ValueKind::Frame(slot, _) = function.kind(value) { Some(slot) } else { None }
}

/// The slot that starts at this address and has this size.
fn whole_slot(function: &Function, address: Value, size: Option<i64>) -> Option<Slot> {
    let ValueKind::Frame(slot, 0) = function.kind(address) else { return None };
    (function[slot].kind == SlotKind::Local && !function[slot].is_scalable && size == Some(function[slot].size as i64))
        .then_some(slot)
}

/// Whether the insn is a plain load or store of the vector unit.
fn as_transfer(data: &InsnData, machine: &TargetMachine) -> Option<VectorOp> {
    let Op::Vector(op) = data.op else { return None };
    let has_role =
        [VectorRole::Load, VectorRole::Store].into_iter().any(|role| machine.has_vector_role(op.opcode(), role));
    let is_plain = op.policy == Policy::Plain && machine[machine[op.opcode()].notes].segments == 1;
    (has_role && is_plain && !op.effects.intersects(rcc_rtl::Effects::VOLATILE)).then_some(op)
}

/// The slot that such an insn moves whole, whatever the size of a register is.
fn transferred(function: &Function, data: &InsnData, machine: &TargetMachine) -> Option<(Slot, VectorShape)> {
    let (shape, lanes) = (as_transfer(data, machine)?.shape, function.integer(data.argument(LENGTH))?);
    let fits = (1..=i64::from(machine.vector_unit()?.least_bits / shape.ratio())).contains(&lanes);
    let size = fits.then(|| lanes * i64::from(shape.element_bits() / 8));
    Some((whole_slot(function, *data.sources().last()?, size)?, shape))
}

pub fn run(function: &mut Function, machine: &TargetMachine) {
    let twins = choose(function, machine);
    let entry = function.entry();
    let mut rewriter =
        Rewriter { builder: Builder::new(function, entry), machine, twins, holders: IndexMap::default() };
    for block in rewriter.builder.layout.clone() {
        let insns = rewriter.builder.rebuild(block);
        if block == entry {
            rewriter.holders.extend(rewriter.twins.keys().map(|&slot| (slot, Holder::Both)));
        }
        for &insn in &insns {
            rewriter.builder.locate_at(insn);
            if Some(&insn) == insns.last() {
                rewriter
                    .holders
                    .keys()
                    .copied()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|slot| rewriter.renew_twin(slot));
                rewriter.holders.clear();
            }
            rewriter.insn(insn);
        }
    }
    let twins = rewriter.twins;
    function.debug.iter_mut().for_each(|debug| debug.homes.retain(|home| !twins.contains_key(&home.slot)));
    function.tidy();
}

fn choose(function: &mut Function, machine: &TargetMachine) -> FxHashMap<Slot, Twin> {
    let (mut found, mut copies, mut exposed) =
        (Vec::new(), FxHashMap::<Slot, Vec<Slot>>::default(), FxHashSet::default());
    for &block in &function.layout {
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            let is_access = matches!(data.op, Op::Load | Op::Store | Op::BlockSet) && data.access.is_plain();
            let kept = match data.op {
                Op::BlockCopy if data.access.is_plain() => 2,
                _ if as_transfer(data, machine).is_some() => data.arguments().len(),
                _ => is_access.into(),
            };
            exposed.extend(data.arguments()[kept..].iter().filter_map(|&argument| slot_of(function, argument)));
            found.extend(transferred(function, data, machine));
            if data.op == Op::BlockCopy
                && let [Some(to), Some(from)] =
                    [0, 1].map(|it| whole_slot(function, data.argument(it), function.integer(data.argument(2))))
            {
                copies.entry(to).or_default().push(from);
                copies.entry(from).or_default().push(to);
            }
        }
        exposed.extend(
            function[block].edges.iter().flat_map(|edge| &edge.arguments).filter_map(|&it| slot_of(function, it)),
        );
    }
    let mut twins = FxHashMap::default();
    while let Some((slot, shape)) = found.pop() {
        if !exposed.contains(&slot)
            && !twins.contains_key(&slot)
            && function[slot].alignment * 8 >= shape.element_bits().into()
        {
            let data = SlotData::new(SlotKind::Local, shape.mode(1).bytes().into(), Mode::VR1.bytes().into());
            let twin = function.slots.push(SlotData { is_scalable: true, ..data });
            twins.insert(slot, Twin { slot: twin, shape, size: function[slot].size });
            found.extend(copies.get(&slot).into_iter().flatten().map(|&other| (other, shape)));
        }
    }
    twins
}

struct Rewriter<'r> {
    builder: Builder<'r>,
    machine: &'r TargetMachine<'r>,
    twins: FxHashMap<Slot, Twin>,
    /// Of a slot that is not listed, only the twin has the value.
    holders: IndexMap<Slot, Holder, FxBuildHasher>,
}

impl Rewriter<'_> {
    /// Loads a twin's worth of memory, or stores that value there.
    fn transfer(&mut self, twin: Twin, (address, alignment): (Value, u64), stored: Option<Value>) -> Value {
        let bytes = VectorShape::new(8, twin.shape.group_log2()).unwrap_or(twin.shape);
        let shape = if alignment * 8 >= twin.shape.element_bits().into() { twin.shape } else { bytes };
        let role = if stored.is_some() { VectorRole::Store } else { VectorRole::Load };
        let op = VectorOp::new(self.machine, self.machine.vector_access(role, shape.element_bits(), 1), shape);
        let word = self.builder.word_mode();
        let lanes = Lanes::up_to(self.builder.constant(word, twin.size as i64 * 8 / i64::from(shape.element_bits())));
        let Some(value) = stored else { return self.builder.vector(op, shape.mode(1), lanes, &[address]) };
        self.builder.vector_insn(op, &[], lanes, &[value, address]);
        value
    }

    fn renew_twin(&mut self, slot: Slot) {
        if self.holders.get(&slot) == Some(&Holder::Slot) {
            let place = (self.builder.frame_address(slot, 0), self.builder[slot].alignment);
            let value = self.transfer(self.twins[&slot], place, None);
            self.write(slot, value);
            self.holders.insert(slot, Holder::Both);
        }
    }

    fn read(&mut self, slot: Slot) -> Value {
        self.renew_twin(slot);
        let twin = self.twins[&slot];
        let (address, mode) = (self.builder.frame_address(twin.slot, 0), twin.shape.mode(1));
        self.builder.load(mode, address, Access::new(mode))
    }

    fn write(&mut self, slot: Slot, value: Value) {
        let twin = self.twins[&slot];
        let address = self.builder.frame_address(twin.slot, 0);
        self.builder.store(address, value, Access::new(twin.shape.mode(1)));
        self.holders.swap_remove(&slot);
    }

    fn insn(&mut self, insn: Insn) {
        let data = self.builder[insn].clone();
        let has_twin = |slot: &Slot| self.twins.contains_key(slot);
        let whole = transferred(&self.builder, &data, self.machine).filter(|it| has_twin(&it.0));
        match (data.op, whole.filter(|(slot, shape)| self.twins[slot].shape.mode(1) == shape.mode(1))) {
            (_, Some((slot, _))) if data.results().is_empty() => return self.write(slot, data.sources()[0]),
            (_, Some((slot, _))) => {
                let value = self.read(slot);
                return self.builder.replace(data.result(), value);
            }
            (Op::LifetimeStart(slot) | Op::LifetimeEnd(slot), _) if has_twin(&slot) => {
                let nothing = self.builder.undefined(self.twins[&slot].shape.mode(1));
                self.write(slot, nothing);
                self.holders.insert(slot, Holder::Both);
            }
            (Op::BlockCopy, _) if self.copy(&data) => return,
            _ => {}
        }
        for (index, &argument) in data.arguments().iter().enumerate() {
            let Some(slot) = slot_of(&self.builder, argument).filter(|slot| self.twins.contains_key(slot)) else {
                continue;
            };
            if !self.holders.contains_key(&slot) {
                let (value, place) =
                    (self.read(slot), (self.builder.frame_address(slot, 0), self.builder[slot].alignment));
                self.transfer(self.twins[&slot], place, Some(value));
                self.holders.insert(slot, Holder::Both);
            }
            if data.results().is_empty() && (data.op != Op::BlockCopy || index == 0) {
                self.holders.insert(slot, Holder::Slot);
            }
        }
        self.builder.keep(insn);
    }

    /// Returns whether the copy was of whole vectors.
    fn copy(&mut self, data: &InsnData) -> bool {
        let size = self.builder.integer(data.argument(2));
        let twinned = [0, 1]
            .map(|index| slot_of(&self.builder, data.argument(index)).and_then(|it| self.twins.get(&it).copied()));
        let [to, from] = [0, 1].map(|index| whole_slot(&self.builder, data.argument(index), size).zip(twinned[index]));
        let place = |index: usize| (data.argument(index), data.access.alignment());
        match (to, from, twinned) {
            (Some((to, own)), Some((from, other)), _) if own.shape.mode(1) == other.shape.mode(1) => {
                let value = self.read(from);
                self.write(to, value);
            }
            (Some((to, twin)), None, [_, None]) => {
                let value = self.transfer(twin, place(1), None);
                self.write(to, value);
            }
            (None, Some((from, twin)), [None, _]) => {
                let value = self.read(from);
                self.transfer(twin, place(0), Some(value));
            }
            _ => return false,
        }
        true
    }
}
