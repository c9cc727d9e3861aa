//! A function: its values, insns, blocks and frame.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rcc_base::Location;
use rcc_machine::{Mode, Register};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::ControlFlow;
use crate::debug::{FunctionDebug, ScopeData};
use crate::{
    AsmData, AsmId, Block, CallData, CallId, Effects, Insn, InsnData, MemoryOrder, Op, Purity, Scope, Signature, Slot,
    SwitchData, SwitchId, Symbol, Value,
};

/// Even a long function seldom has more addresses than this, or more numbers.
const USUAL_CONSTANTS: usize = 56;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ValueKind {
    Result(Insn),
    Parameter(Block),
    /// What [`Function::replace`] leaves.
    Alias(Value),
    /// A constant of mode SI or DI, sign-extended.
    Integer(i64),
    /// A constant of any other mode; [`Function::bits`] reads it.
    Bits(u32),
    /// The address of a symbol, plus an offset.
    Symbol(Symbol, i64),
    /// The address of a stack slot, plus an offset.
    Frame(Slot, i64),
    /// Before allocation, only a register that is never allocated.
    Register(Register),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: Block,
    /// One for each of the target's parameters.
    pub arguments: SmallVec<[Value; 4]>,
    /// The probabilities of a block's edges add up to 1.
    pub probability: f32,
}

impl Edge {
    pub fn new(target: Block, arguments: &[Value], probability: f32) -> Edge {
        Edge { target, arguments: SmallVec::from_slice(arguments), probability }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: SmallVec<[Value; 4]>,
    pub insns: Vec<Insn>,
    /// Several may have the same target.
    pub edges: Vec<Edge>,
    /// The probabilities come from the source, and are not to be guessed again.
    pub is_hinted: bool,
    /// The symbol of `&&label`. Such a block is never copied, bypassed or merged into another.
    pub label: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SlotKind {
    /// One object, at offset 0 until `vregs` gathers them all into one area.
    Local,
    /// The stack arguments received. The saved registers of a variadic function lie just below them.
    Incoming,
    /// The stack arguments of this function's calls.
    Outgoing,
    Spill,
}

/// How likely a local is to be overrun. Under a stack protector, locals are laid out in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Risk {
    #[default]
    None,
    Addressed,
    Array,
    /// It is or holds an array of characters that is not tiny.
    Buffer,
    /// The protector's own word.
    Guard,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub risk: Risk,
    pub kind: SlotKind,
    pub size: u64,
    pub alignment: u64,
    /// It holds vector registers, and its size is as their mode says.
    pub is_scalable: bool,
}

impl SlotData {
    pub fn new(kind: SlotKind, size: u64, alignment: u64) -> SlotData {
        SlotData { kind, size, alignment, risk: Risk::None, is_scalable: false }
    }
}

/// How far down the pipeline a function is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stage {
    Generic,
    /// Still SSA, but every operation is the machine's, and every value fits a register.
    Selected,
    /// Operands are hard registers and constants, and blocks have no parameters.
    Allocated,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    /// The entry block has a parameter for each one here.
    pub signature: Signature,
    /// For a function that calls `va_start`, how many integer registers its named parameters take.
    pub variadic_from: Option<u8>,
    /// It calls `setjmp` or the like, so its locals stay in memory.
    pub calls_returns_twice: bool,
    /// It makes integers of addresses or addresses of integers, so its arithmetic may lead from one object to another.
    pub converts_addresses: bool,
    pub for_size: bool,
    pub stage: Stage,
    /// The blocks that exist, in order. The first is the entry, which no edge targets.
    pub layout: Vec<Block>,
    /// Every `&&label` of the function. One whose block has gone is placed at the function's start.
    pub labels: Vec<Symbol>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insns: PrimaryMap<Insn, InsnData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub calls: PrimaryMap<CallId, CallData>,
    pub switches: PrimaryMap<SwitchId, SwitchData>,
    pub asms: PrimaryMap<AsmId, AsmData>,

    pub scopes: PrimaryMap<Scope, ScopeData>,
    /// Of the closing brace.
    pub end: Location,
    pub debug: Option<Box<FunctionDebug>>,
    kinds: PrimaryMap<Value, ValueKind>,
    modes: PrimaryMap<Value, Mode>,
    wide_bits: indexmap::IndexSet<u128, rustc_hash::FxBuildHasher>,
    /// The constants of modes SI and DI, which are most of the interned values.
    integers: [FxHashMap<i64, Value>; 2],
    interned: FxHashMap<(ValueKind, Mode), Value>,
    /// Those of the interned values that are asked for most.
    registers: Vec<Option<Value>>,
    zero: Option<Value>,
    word_mode: Mode,
    pub(crate) latest_flow: RefCell<Option<Rc<ControlFlow>>>,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(symbol: Symbol, signature: Signature, word_mode: Mode) -> Function {
        let mut function = Function {
            symbol,
            signature,
            variadic_from: None,
            calls_returns_twice: false,
            converts_addresses: false,
            for_size: false,
            stage: Stage::Generic,
            layout: Vec::new(),
            labels: Vec::new(),
            blocks: PrimaryMap::new(),
            insns: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            calls: PrimaryMap::new(),
            switches: PrimaryMap::new(),
            asms: PrimaryMap::new(),

            scopes: PrimaryMap::new(),
            end: Location::NONE,
            debug: None,
            kinds: PrimaryMap::new(),
            modes: PrimaryMap::new(),
            wide_bits: Default::default(),
            integers: Default::default(),
            interned: FxHashMap::default(),
            latest_flow: RefCell::default(),
            zero: None,
            registers: Vec::new(),
            word_mode,
        };
        function.scopes.push(ScopeData::new(symbol, Scope::default(), None, Default::default()));
        let entry = function.append_block();
        for index in 0..function.signature.parameters.len() {
            function.add_parameter(entry, function.signature.parameters[index].mode);
        }
        function
    }

    /// Makes room for about this many insns, and for what usually goes with them.
    pub fn expect_insns(&mut self, count: usize) {
        const INSNS_PER_BLOCK: usize = 6;
        const INSNS_PER_CONSTANT: usize = 8;
        self.insns.reserve(count);
        self.kinds.reserve(count);
        self.modes.reserve(count);
        self.blocks.reserve(count / INSNS_PER_BLOCK);
        self.interned.reserve((count / INSNS_PER_CONSTANT).min(USUAL_CONSTANTS));
        self.integers[usize::from(self.word_mode == Mode::DI)]
            .reserve((count / INSNS_PER_CONSTANT).min(USUAL_CONSTANTS));
    }

    /// The mode of an address.
    #[inline]
    pub fn word_mode(&self) -> Mode {
        self.word_mode
    }

    // Values.

    /// One more than the greatest value's index.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.kinds.len()
    }

    #[inline]
    pub fn kind(&self, value: Value) -> ValueKind {
        self.kinds[value]
    }

    #[inline]
    pub fn mode(&self, value: Value) -> Mode {
        self.modes[value]
    }

    /// The mode of every value that has ever been made.
    pub fn modes(&self) -> impl Iterator<Item = Mode> + '_ {
        self.modes.values().copied()
    }

    /// A new value that an insn or block will define. Constants come from [`Function::intern`].
    #[inline]
    pub fn new_value(&mut self, kind: ValueKind, mode: Mode) -> Value {
        self.modes.push(mode);
        self.kinds.push(kind)
    }

    /// A new value, to be defined through [`Builder::insn_defining`](crate::Builder::insn_defining).
    #[inline]
    pub fn new_variable(&mut self, mode: Mode) -> Value {
        self.new_value(ValueKind::Parameter(Block::default()), mode)
    }

    /// Moves the definition of a variable to another insn or block.
    #[inline]
    pub fn redefine(&mut self, value: Value, kind: ValueKind) {
        self.kinds[value] = kind;
    }

    pub fn intern(&mut self, kind: ValueKind, mode: Mode) -> Value {
        if let (ValueKind::Integer(integer), Mode::SI | Mode::DI) = (kind, mode) {
            return self.intern_integer(integer, mode);
        }
        *self.interned.entry((kind, mode)).or_insert_with(|| {
            self.modes.push(mode);
            self.kinds.push(kind)
        })
    }

    fn intern_integer(&mut self, integer: i64, mode: Mode) -> Value {
        *self.integers[usize::from(mode == Mode::DI)].entry(integer).or_insert_with(|| {
            self.modes.push(mode);
            self.kinds.push(ValueKind::Integer(integer))
        })
    }

    /// An integer constant of any mode, wrapped to fit.
    #[inline]
    pub fn constant(&mut self, mode: Mode, value: i64) -> Value {
        if mode == self.word_mode && value == 0 {
            if self.zero.is_none() {
                self.zero = Some(self.constant_bits(mode, 0));
            }
            return self.zero.unwrap_or_default();
        }
        match mode {
            Mode::SI | Mode::DI => self.intern_integer(mode.wrap(value), mode),
            _ => self.constant_bits(mode, i128::from(value) as u128),
        }
    }

    /// A constant of any mode, from its bits.
    pub fn constant_bits(&mut self, mode: Mode, bits: u128) -> Value {
        if matches!(mode, Mode::SI | Mode::DI) {
            return self.intern_integer(mode.wrap(bits as i64), mode);
        }
        let index = self.wide_bits.insert_full(bits & mode.mask()).0;
        self.intern(ValueKind::Bits(index as u32), mode)
    }

    pub fn symbol_address(&mut self, symbol: Symbol, offset: i64) -> Value {
        self.intern(ValueKind::Symbol(symbol, self.word_mode.wrap(offset)), self.word_mode)
    }

    /// Every symbol whose address has ever been made a value, in no fixed order. It is much quicker than reading the insns.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.interned
            .keys()
            .filter_map(|key| if let ValueKind::Symbol(symbol, _) = key.0 { Some(symbol) } else { None })
    }

    pub fn frame_address(&mut self, slot: Slot, offset: i64) -> Value {
        self.intern(ValueKind::Frame(slot, self.word_mode.wrap(offset)), self.word_mode)
    }

    /// A hard register, in the word mode whatever it holds.
    #[inline]
    pub fn register(&mut self, register: Register) -> Value {
        if let Some(&Some(value)) = self.registers.get(register.index()) { value } else { self.new_register(register) }
    }

    fn new_register(&mut self, register: Register) -> Value {
        let value = self.intern(ValueKind::Register(register), self.word_mode);
        self.registers.resize(self.registers.len().max(register.index() + 1).next_multiple_of(32), None);
        *self.registers[register.index()].insert(value)
    }

    /// The value of a constant of mode SI or DI.
    #[inline]
    pub fn integer(&self, value: Value) -> Option<i64> {
        if let ValueKind::Integer(integer) = self.kinds[value] { Some(integer) } else { None }
    }

    /// The bits of a numeric constant of any mode, zero-extended.
    #[inline]
    pub fn bits(&self, value: Value) -> Option<u128> {
        match self.kinds[value] {
            ValueKind::Integer(integer) => Some(self.modes[value].unsigned(integer).into()),
            ValueKind::Bits(index) => Some(self.wide_bits[index as usize]),
            _ => None,
        }
    }

    /// Whether an insn or a block defines the value.
    #[inline]
    pub fn is_variable(&self, value: Value) -> bool {
        matches!(self.kinds[value], ValueKind::Result(_) | ValueKind::Parameter(_))
    }

    #[inline]
    pub fn definition(&self, value: Value) -> Option<&InsnData> {
        if let ValueKind::Result(insn) = self.kinds[value] { Some(&self.insns[insn]) } else { None }
    }

    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.kinds[value] {
            ValueKind::Result(insn) => Some(self.insns[insn].block),
            ValueKind::Parameter(block) => Some(block),
            _ => None,
        }
    }

    /// Makes every use of `old` mean `new`. The caller removes what defined `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert!(old != new && self.is_variable(old) && self.modes[old] == self.modes[new]);
        self.kinds[old] = ValueKind::Alias(new);
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let ValueKind::Alias(next) = self.kinds[value] {
            value = next;
        }
        value
    }

    // Insns.

    /// Turns the insn into a no-op, which stays in its block's list until [`Function::tidy`].
    #[inline]
    pub fn remove(&mut self, insn: Insn) {
        let data = &mut self.insns[insn];
        data.op = Op::Nop;
        data.result_count = 0;
        data.operands.clear();
    }

    #[inline]
    pub fn resolve_arguments(&mut self, insn: Insn) {
        for argument in self.insns[insn].arguments_mut() {
            resolve_in_place(&mut self.kinds, argument);
        }
    }

    #[inline]
    pub fn resolve_edge_arguments(&mut self, block: Block) {
        for edge in &mut self.blocks[block].edges {
            edge.arguments.iter_mut().for_each(|argument| resolve_in_place(&mut self.kinds, argument));
        }
    }

    /// Drops the no-ops and resolves the aliases.
    pub fn tidy(&mut self) {
        for index in 0..self.layout.len() {
            let block = self.layout[index];
            self.blocks[block].insns.retain(|&insn| {
                let data = &mut self.insns[insn];
                data.arguments_mut().iter_mut().for_each(|argument| resolve_in_place(&mut self.kinds, argument));
                !matches!(data.op, Op::Nop)
            });
            self.resolve_edge_arguments(block);
        }
    }

    /// The insn's effects. Terminators count as volatile.
    #[inline]
    pub fn effects(&self, insn: Insn) -> Effects {
        match self.insns[insn].op {
            Op::Pure(_) => Effects::NONE,
            Op::Machine(_, effects) => effects,
            _ => self.other_effects(&self.insns[insn]),
        }
    }

    fn other_effects(&self, data: &InsnData) -> Effects {
        let volatile = Effects::VOLATILE.when(!data.access.is_plain());
        let is_barrier = !matches!(data.access.order, MemoryOrder::NotAtomic | MemoryOrder::Relaxed);
        match data.op {
            Op::Nop | Op::Opaque | Op::IsConstant | Op::ObjectSize(_) => Effects::NONE,
            Op::ThreadAddress => Effects::READS,
            Op::FrameAddress | Op::ReturnAddress => Effects::NONE,
            Op::Copy => volatile,
            Op::Load | Op::Store if is_barrier => Effects::ALL,
            Op::Load => Effects::READS | volatile,
            Op::Store | Op::BlockSet => Effects::WRITES | volatile,
            Op::BlockCopy => Effects::READS | Effects::WRITES | volatile,
            Op::LifetimeStart(_) | Op::LifetimeEnd(_) => Effects::WRITES,
            Op::Atomic(_) | Op::CompareAndSwap | Op::Fence | Op::StackRestore | Op::TailCall(_) => Effects::ALL,
            Op::Call(call) => match self.calls[call].purity {
                Purity::Const => Effects::NONE,
                Purity::Pure => Effects::READS,
                Purity::Endless => Effects::READS | Effects::VOLATILE,
                Purity::Impure => Effects::ALL,
            },
            Op::Asm(asm) => {
                let asm = &self.asms[asm];
                Effects::READS.when(asm.reads_memory())
                    | Effects::WRITES.when(asm.writes_memory())
                    | Effects::VOLATILE.when(asm.is_volatile)
            }
            Op::Vector(op) => op.effects,
            Op::Placed(op) => op.effects,
            Op::VectorLength(_) | Op::VectorPart(_) | Op::VectorJoin => Effects::NONE,
            _ => Effects::VOLATILE,
        }
    }

    // Blocks.

    #[inline]
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// A new block, which the caller must place in the layout.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn append_block(&mut self) -> Block {
        let block = self.new_block();
        self.layout.push(block);
        block
    }

    /// Lays out the second block of each pair straight after the first, ahead of any that an earlier pair put there.
    pub fn place_after(&mut self, pairs: &[(Block, Block)]) {
        if pairs.is_empty() {
            return;
        }
        let mut next: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &(leader, follower) in pairs {
            next[follower] = next[leader].replace(follower);
        }
        let chains = self.layout.iter().flat_map(|&first| std::iter::successors(Some(first), |&block| next[block]));
        self.layout = chains.collect();
    }

    pub fn add_parameter(&mut self, block: Block, mode: Mode) -> Value {
        let value = self.new_value(ValueKind::Parameter(block), mode);
        self.blocks[block].parameters.push(value);
        value
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Insn {
        *self.blocks[block].insns.last().expect("a finished block has a terminator")
    }

    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.blocks[block].edges.iter().map(|edge| edge.target)
    }

    /// Puts a new block, last in the layout, on an edge. The arguments move to the new block's own edge.
    pub fn split_edge(&mut self, block: Block, edge: usize) -> Block {
        let middle = self.append_block();
        let probability = self.blocks[block].edges[edge].probability;
        let old = std::mem::replace(&mut self.blocks[block].edges[edge], Edge::new(middle, &[], probability));
        let terminator = self.terminator(block);
        let mut builder = crate::Builder::new(self, middle);
        builder.locate_at(terminator);
        builder.jump(old.target, &old.arguments);
        middle
    }

    // The frame.

    pub fn new_local(&mut self, size: u64, alignment: u64) -> Slot {
        self.slots.push(SlotData::new(SlotKind::Local, size, alignment))
    }

    /// Moves each slot for which `new_place` gives one to an offset within another.
    pub fn move_slots(&mut self, new_place: impl Fn(Slot) -> Option<(Slot, i64)>) {
        self.interned.reserve(self.interned.len());
        for (value, kind) in &mut self.kinds {
            if let ValueKind::Frame(slot, offset) = *kind
                && let Some((area, start)) = new_place(slot)
            {
                *kind = ValueKind::Frame(area, start.wrapping_add(offset));
                self.interned.entry((*kind, self.word_mode)).or_insert(value);
            }
        }
        self.move_homes(new_place);
    }

    /// The function's one `Incoming` or `Outgoing` slot.
    pub fn argument_area(&mut self, kind: SlotKind) -> Slot {
        let existing = self.slots.iter().rev().find(|(_, slot)| slot.kind == kind).map(|(slot, _)| slot);
        existing.unwrap_or_else(|| self.slots.push(SlotData::new(kind, 0, self.word_mode.bytes().into())))
    }
}

/// Shortens the chain as it goes, so that long ones are walked once.
#[inline]
fn resolve_in_place(kinds: &mut PrimaryMap<Value, ValueKind>, value: &mut Value) {
    while let ValueKind::Alias(next) = kinds[*value] {
        if let ValueKind::Alias(_) = kinds[next] {
            kinds[*value] = kinds[next];
        }
        *value = next;
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $data:ty,)*) => {$(
        impl Index<$id> for Function {
            type Output = $data;
            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Function {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$field[id]
            }
        }
    )*};
}

index_by! {
    Insn => insns: InsnData,
    Block => blocks: BlockData,
    Slot => slots: SlotData,
    CallId => calls: CallData,
    SwitchId => switches: SwitchData,
    AsmId => asms: AsmData,
}
