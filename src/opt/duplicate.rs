//! Copies blocks within a function, for the passes that trade size for speed.
//!
//! Any number of copies may be made and wired in before [`Duplicator::finish`] restores SSA form once for them all.
//! A copy keeps its own parameters, even where it has one predecessor: cleaning up removes those.

use rcc_rtl::{Block, Edge, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use crate::ssa;

/// Whether the program means the same with two copies of the block.
pub fn is_copyable(function: &Function, block: Block) -> bool {
    let may_repeat = |&insn: &Insn| match function[insn].op {
        Op::TableJump(_) | Op::IndirectJump => false,
        // A template may define a label.
        Op::Asm(asm) => function[asm].labels.is_empty() && !function[asm].template.as_bytes().contains(&b':'),
        Op::Call(call) => !function[call].returns_twice,
        _ => true,
    };
    function[block].label.is_none() && function[block].insns.iter().all(may_repeat)
}

#[derive(Default)]
pub struct Duplicator {
    /// The copies of the values and blocks of the present run.
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// Every definition copied, as [`ssa::repair`] takes them.
    copies: Vec<(Value, Block, Value)>,
}

impl Duplicator {
    /// Copies blocks, each of which comes after those of them that dominate it. The copies' edges lead to the originals.
    pub fn copy_blocks(&mut self, function: &mut Function, blocks: impl IntoIterator<Item = Block>) {
        self.copy_path(function, blocks.into_iter().map(|block| (block, None)));
    }

    /// As [`Duplicator::copy_blocks`], but the copy of a block that comes with one of its edges ends with a jump along that.
    pub fn copy_path(&mut self, function: &mut Function, blocks: impl IntoIterator<Item = (Block, Option<usize>)>) {
        self.values.clear();
        self.blocks.clear();
        blocks.into_iter().for_each(|(block, only_edge)| self.copy_block(function, block, only_edge));
    }

    /// As [`Duplicator::copy_blocks`], but the edges among the blocks lead to the copies.
    pub fn copy_region(&mut self, function: &mut Function, blocks: &[Block]) {
        self.copy_blocks(function, blocks.iter().copied());
        for &block in blocks {
            for edge in &mut function[self.block(block)].edges {
                edge.target = self.block(edge.target);
            }
        }
    }

    /// The latest copy of a block, or the block itself if that run did not copy it.
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    /// The latest copy of a value, or the value itself if that run did not copy it.
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    fn copy_block(&mut self, function: &mut Function, original: Block, only_edge: Option<usize>) {
        let block = function.append_block();
        self.blocks.insert(original, block);
        let edges = std::mem::take(&mut function[original].edges);
        let mut data = function[original].clone();
        data.edges =
            only_edge.map_or_else(|| edges.clone(), |index| vec![Edge { probability: 1.0, ..edges[index].clone() }]);
        data.is_hinted &= only_edge.is_none();
        function[original].edges = edges;
        let decided = only_edge.map(|_| function.terminator(original));
        for parameter in &mut data.parameters {
            self.define(function, parameter, block, ValueKind::Parameter(block));
        }
        for insn in &mut data.insns {
            *insn = self.copy_insn(function, *insn, block, decided == Some(*insn));
        }
        for argument in data.edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = self.value(function.resolve(*argument));
        }
        function[block] = data;
    }

    fn copy_insn(&mut self, function: &mut Function, original: Insn, block: Block, becomes_jump: bool) -> Insn {
        let mut data = function[original].clone();
        if becomes_jump {
            data.rewrite(Op::Jump, &[]);
        }
        data.block = block;
        for argument in data.arguments_mut() {
            *argument = self.value(function.resolve(*argument));
        }
        let kind = ValueKind::Result(function.insns.next_key());
        for result in &mut data.operands[..data.result_count.into()] {
            self.define(function, result, block, kind);
        }
        // Later passes rewrite these tables in place.
        match &mut data.op {
            Op::Call(call) | Op::TailCall(call) => *call = function.calls.push(function[*call].clone()),
            Op::Switch(switch) => *switch = function.switches.push(function[*switch].clone()),
            Op::Asm(asm) => *asm = function.asms.push(function[*asm].clone()),
            _ => {}
        }
        function.insns.push(data)
    }

    fn define(&mut self, function: &mut Function, value: &mut Value, block: Block, kind: ValueKind) {
        let original = std::mem::replace(value, function.new_value(kind, function.mode(*value)));
        self.values.insert(original, *value);
        self.copies.push((original, block, *value));
    }

    /// Gives every use the definition that reaches it. It leaves the function tidy, without unreachable blocks.
    /// Returns whether anything was copied.
    pub fn finish(self, function: &mut Function) -> bool {
        if self.blocks.is_empty() {
            return false;
        }
        ssa::repair(function, &self.copies);
        true
    }
}

/// The arguments of a block's insns and edges.
pub fn uses_in(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let by_insns = function[block].insns.iter().flat_map(|&insn| function[insn].arguments());
    by_insns.chain(function[block].edges.iter().flat_map(|edge| &edge.arguments)).copied()
}
