//! Guesses how likely each branch is to be taken, where the source has not said.
//!
//! A path that is bound to reach a `cold` or `noreturn` call is all but never taken. Otherwise each heuristic that
//! applies gives odds, and the odds multiply, as for independent evidence. The heuristics are of the kind that Ball and
//! Larus describe in "Branch Prediction for Free".
//!
//! It assumes nothing that could change a result: a wrong guess only costs time.

use cranelift_entity::SecondaryMap;
use rcc_machine::Code;
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::{Block, Context, Edge, Function, Op, SwitchId, Value, ValueKind};

// The odds in favour of an edge.
const COLD: f32 = 0.001;
const LEAVES_LOOP: f32 = 0.1;
/// For an exit besides the one that ends a turn.
const BREAKS_OUT: f32 = 0.06;
const ENTERS_LOOP: f32 = 3.0;
const IS_NULL: f32 = 0.4;
const IS_EQUAL: f32 = 0.5;
const IS_NEGATIVE: f32 = 0.5;
const IS_UNORDERED: f32 = 0.02;
const CALLS: f32 = 0.55;
const RETURNS_EARLY: f32 = 0.6;
const RETURNS_ERROR: f32 = 0.15;

pub fn run(function: &mut Function, context: &mut Context) {
    if function.layout.len() == 1 {
        return;
    }
    let flow = ControlFlow::of(function);
    let loops = Loops::of(&flow);
    let is_cold = cold_blocks(function, context, &flow);
    let mut odds = Vec::new();
    for &block in &flow.order {
        let guesser = Guesser { function, flow: &flow, loops: &loops, is_cold: &is_cold, block };
        odds.clear();
        match function[function.terminator(block)].op {
            _ if function[block].is_hinted => continue,
            Op::Branch(code) => odds.extend(guesser.branch(code)),
            Op::Switch(switch) => guesser.switch(switch, &mut odds),
            _ => continue,
        }
        let total: f32 = odds.iter().sum();
        function[block].edges.iter_mut().zip(&odds).for_each(|(edge, odds)| edge.probability = odds / total);
    }
}

/// The blocks from which control is bound to reach something that is not expected to run.
fn cold_blocks(function: &Function, context: &Context, flow: &ControlFlow) -> SecondaryMap<Block, bool> {
    let mut is_cold = rcc_rtl::side_table(function.blocks.len());
    for &block in flow.order.iter().rev() {
        let is_unexpected = function[block].insns.iter().map(|&insn| &function[insn]).any(|data| match data.op {
            Op::Trap | Op::Unreachable => true,
            Op::Call(_) | Op::TailCall(_) => match function.kind(data.argument(0)) {
                ValueKind::Symbol(callee, _) => context.module[callee].attributes.cold,
                _ => false,
            },
            _ => false,
        });
        is_cold[block] = is_unexpected
            || !function[block].edges.is_empty() && function.successors(block).all(|target| is_cold[target]);
    }
    is_cold
}

struct Guesser<'g> {
    function: &'g Function,
    flow: &'g ControlFlow,
    loops: &'g Loops,
    is_cold: &'g SecondaryMap<Block, bool>,
    block: Block,
}

impl Guesser<'_> {
    fn branch(&self, code: Code) -> [f32; 2] {
        let edges = &self.function[self.block].edges;
        let decisive = [0, 1].map(|index| self.decisive_odds(&edges[index]));
        if decisive[0] != decisive[1] {
            return decisive;
        }
        [self.target_odds(&edges[0]) * self.comparison_odds(code), self.target_odds(&edges[1])]
    }

    fn switch(&self, switch: SwitchId, odds: &mut Vec<f32>) {
        let edges = &self.function[self.block].edges;
        odds.resize(edges.len(), 0.0);
        odds[0] = 1.0;
        for case in &self.function[switch].cases {
            odds[case.edge as usize] += (case.high.abs_diff(case.low) as f32 + 1.0).min(4.0);
        }
        odds.iter_mut().zip(edges).for_each(|(odds, edge)| *odds = odds.max(1.0).sqrt() * self.decisive_odds(edge));
    }

    /// The odds that outweigh all others.
    fn decisive_odds(&self, edge: &Edge) -> f32 {
        match self.loops.loop_of(self.block).filter(|&id| !self.loops.contains(id, edge.target)) {
            _ if self.is_cold[edge.target] && !self.is_cold[self.block] && !self.ends_turn() => COLD,
            Some(_) if self.ends_turn() => LEAVES_LOOP,
            Some(_) => BREAKS_OUT,
            None => 1.0,
        }
    }

    /// Whether the block is where a loop's own test would be, and does leave the loop.
    fn ends_turn(&self) -> bool {
        self.loops.loop_of(self.block).is_some_and(|id| {
            let header = self.loops.loops[id].header;
            let leaves = |block: Block| self.function.successors(block).any(|target| !self.loops.contains(id, target));
            self.function[self.block].edges.len() == 2
                && leaves(self.block)
                && self.function.successors(self.block).any(|target| target == header)
        })
    }

    fn comparison_odds(&self, code: Code) -> f32 {
        let function = self.function;
        let test = &function[function.terminator(self.block)];
        let (left, constant) = (test.argument(0), function.integer(test.argument(1)));
        let is_float = function.mode(left).is_float();
        let odds = |code: Code| match (code, constant) {
            (Code::Unordered, _) => Some(IS_UNORDERED),
            // A flag or a bit is as likely to be clear as set.
            (Code::Eq, Some(0)) => self.may_be_pointer(left).then_some(IS_NULL),
            (Code::Eq, _) => Some(IS_EQUAL),
            (Code::Lt | Code::Le, Some(0)) | (Code::Le, Some(-1)) | (Code::Lt, Some(1)) => Some(IS_NEGATIVE),
            _ => None,
        };
        odds(code).or_else(|| odds(code.reversed(is_float)).map(f32::recip)).unwrap_or(1.0)
    }

    fn may_be_pointer(&self, value: Value) -> bool {
        let word = self.function.word_mode();
        self.function.mode(value) == word
            && self.function.definition(value).is_none_or(|data| match data.op {
                Op::Load => data.access.mode == word,
                Op::Call(_) => true,
                _ => false,
            })
    }

    fn target_odds(&self, edge: &Edge) -> f32 {
        let (function, target) = (self.function, edge.target);
        let is_own = self.flow.predecessors(target).len() == 1;
        let onward = match &function[target].edges[..] {
            [only] if is_own => only,
            _ => edge,
        };
        let enters = |edge: &Edge| {
            self.loops.is_header(edge.target) && self.flow.position(edge.target) > self.flow.position(self.block)
        };
        let calls = || function[target].insns.iter().any(|&insn| matches!(function[insn].op, Op::Call(_)));
        let odds = match () {
            () if enters(onward) && self.is_guard() => ENTERS_LOOP,
            () if is_own && calls() => CALLS,
            () => 1.0,
        };
        odds * self.return_odds(edge).or_else(|| self.return_odds(onward)).unwrap_or(1.0)
    }

    /// Whether the block's edges do not both lead straight into the same loop.
    fn is_guard(&self) -> bool {
        let edges = &self.function[self.block].edges;
        edges[0].target != edges[1].target
    }

    /// The odds of an edge into a block that does nothing but return.
    fn return_odds(&self, edge: &Edge) -> Option<f32> {
        let function = self.function;
        let data = &function[edge.target];
        let mut insns = data.insns.iter().map(|&insn| &function[insn]);
        let last = insns.find(|data| !matches!(data.op, Op::LifetimeEnd(_))).filter(|data| data.op == Op::Return)?;
        let passed = |&value: &Value| {
            data.parameters
                .iter()
                .position(|&parameter| parameter == value)
                .map_or(value, |column| edge.arguments[column])
        };
        Some(match last.arguments().first().map(passed).and_then(|value| function.integer(value)) {
            Some(..0) => RETURNS_ERROR,
            Some(_) => RETURNS_EARLY,
            None => 1.0,
        })
    }
}
