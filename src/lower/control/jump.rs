//! Labels, and the statements that jump.

use rcc_front::{ExpressionId, LabelId};
use rcc_rtl::{Block, Edge, Op};
use rustc_hash::FxHashMap;

use super::Lifetimes;
use crate::body::Lowering;

/// Somewhere to jump to, outside some of the open scopes.
#[derive(Clone, Copy)]
pub struct Exit {
    pub block: Block,
    /// How many guards are open there.
    depth: usize,
}

#[derive(Default)]
pub struct Jumps {
    pub break_to: Option<Exit>,
    pub continue_to: Option<Exit>,
    pub labels: FxHashMap<LabelId, Block>,
    /// The labels whose address is taken, and whether a computed goto can reach each.
    addressed: Vec<(LabelId, Block, bool)>,
    /// The one block through which every computed goto passes, so that edges grow as a sum and not a product.
    dispatcher: Option<Block>,
    computed_gotos: usize,
}

impl Lowering<'_, '_> {
    pub fn exit_to(&self, block: Block) -> Exit {
        Exit { block, depth: self.scopes.depth() }
    }

    pub fn take_exit(&mut self, exit: Option<Exit>) {
        let exit = exit.expect("the checker rejects a jump with nowhere to go");
        self.release_to(exit.depth);
        self.jump(exit.block, &[]);
    }

    pub fn label_block(&mut self, label: LabelId) -> Block {
        *self.jumps.labels.entry(label).or_insert_with(|| self.rtl.new_block())
    }

    pub fn label(&mut self, label: LabelId) {
        let is_address_taken = self.unit[label].is_address_taken;
        let current = self.rtl.block;
        let data = &self.rtl[current];
        let is_blank = data.insns.is_empty() && data.parameters.is_empty() && current != self.rtl.entry();
        if is_blank && self.is_reachable() && !is_address_taken && !self.jumps.labels.contains_key(&label) {
            self.jumps.labels.insert(label, current);
            self.lifetimes.note_label(current);
            return;
        }
        let block = self.label_block(label);
        self.start_open(block);
        self.lifetimes.note_label(block);
        if is_address_taken {
            self.lifetimes.note_jump(Lifetimes::ANYWHERE, block);
            self.jumps.addressed.push((label, block, true));
        }
    }

    pub fn goto(&mut self, label: LabelId) {
        let (block, now) = (self.label_block(label), self.lifetimes.now());
        self.lifetimes.note_jump(now, block);
        self.release_all_but(&self.unit[self.unit[label].guarded_objects], block);
        self.jump(block, &[]);
    }

    pub fn computed_goto(&mut self, address: ExpressionId) {
        let address = self.scalar(address);
        let dispatcher = *self.jumps.dispatcher.get_or_insert_with(|| self.rtl.new_block());
        self.jumps.computed_gotos += 1;
        self.jump(dispatcher, &[address]);
    }

    /// Lowers a statement expression. No jump may enter one, and the values being computed around it rely on that.
    pub fn sealed<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (labels, computed_gotos) = (self.jumps.addressed.len(), self.jumps.computed_gotos);
        let result = lower(self);
        if self.jumps.computed_gotos == computed_gotos {
            self.jumps.addressed[labels..].iter_mut().for_each(|(_, _, is_target)| *is_target = false);
        }
        result
    }

    /// Gives labels their symbols, and builds the dispatcher.
    pub fn finish_labels(&mut self) {
        self.rtl.labels = self.body.address_taken_labels.iter().map(|&label| self.symbols.label(label)).collect();
        let mut edges = Vec::new();
        for (label, mut block, is_target) in std::mem::take(&mut self.jumps.addressed) {
            if is_target && self.jumps.dispatcher.is_some() {
                let stub = self.rtl.new_block();
                self.place_block(stub);
                self.rtl.location = self.unit[label].location;
                self.jump(block, &[]);
                edges.push(Edge::new(stub, &[], 0.0));
                block = stub;
            }
            self.rtl[block].label = Some(self.symbols.label(label));
        }
        if let Some(dispatcher) = self.jumps.dispatcher {
            let address = self.rtl.add_parameter(dispatcher, self.word);
            self.place_block(dispatcher);
            let probability = 1.0 / edges.len() as f32;
            edges.iter_mut().for_each(|edge| edge.probability = probability);
            self.terminate(Op::IndirectJump, &[address], edges);
        }
    }
}
