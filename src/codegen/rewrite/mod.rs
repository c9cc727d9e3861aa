//! Runs the description's `define_split`s and then its `define_peephole2`s, on allocated code.
//!
//! Insns are shown as RTL, a rule that matches gives new RTL, and each piece of that must be recognized as an insn with
//! the registers that it has. If one is not, the rule is passed over. Peepholes run only when optimizing.
//!
//! It assumes that a rule's new RTL means what the old did, under the rule's condition.

mod trees;

use rcc_base::Arrange;
use rcc_machine::{Action, Code, Id, Mode, Pattern, RegisterSet, Stage};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Builder, Effects, Function, Insn, Op};

use crate::Context;
use crate::emit;
use crate::liveness::{self, Liveness};
use trees::{Node, Trees};

/// Rules that undo each other would never end, so a block is walked only this many times.
const MOST_ROUNDS: usize = 4;

/// The most insns that a rule of each kind matches, which is 0 if there is no such rule.
pub(crate) struct Reach {
    splits: usize,
    peepholes: usize,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let machine = context.machine;
    let reach = context.facts.reach.get_or_init(|| {
        let enabled = || machine.patterns.iter().filter(|pattern| machine.holds(pattern.guard));
        let must_split = |pattern: &Pattern| machine[pattern.insns()].iter().any(|insn| insn.flags.must_split);
        let peepholes = enabled().filter(|pattern| matches!(pattern.action, Action::Peephole(_)));
        Reach {
            splits: enabled().any(|pattern| matches!(pattern.action, Action::Split(_)) || must_split(pattern)).into(),
            peepholes: peepholes.map(|pattern| machine[pattern.rtl].children.len()).max().unwrap_or(0),
        }
    });
    let peepholes = if context.options.is_optimizing() { reach.peepholes } else { 0 };
    if reach.splits + peepholes == 0 {
        return;
    }
    let liveness = Liveness::new(function, &ControlFlow::of(function));
    let reserved =
        machine.present_registers() - rcc_regalloc::FrameRegisters::of(function, context).allocatable(context);
    let mut rewriter = Rewriter { context, trees: Trees::new(machine), reserved };
    for block in function.layout.clone() {
        let live_out = liveness.live_out(function, block);
        for (stage, reach) in [(Stage::Split, reach.splits), (Stage::Peephole, peepholes), (Stage::Split, reach.splits)]
        {
            (0..MOST_ROUNDS).all(|_| reach > 0 && rewriter.block(function, block, live_out, stage, reach));
        }
        for &insn in &function[block].insns {
            if let Op::Machine(code, _) = function[insn].op
                && machine[code].flags.must_split
            {
                let place = machine.origin_text(machine[machine[code].pattern].origin);
                let message = format!(
                    "'{}', defined at {place}, must be split, and no split gives insns",
                    machine.insn_name(code)
                );
                context.diagnostics.error(function[insn].location, message);
            }
        }
    }
}

struct Rewriter<'a> {
    context: &'a Context<'a>,
    trees: Trees<'a>,
    /// These are never dead.
    reserved: RegisterSet,
}

impl Rewriter<'_> {
    /// Walks the block once, and says whether it changed.
    fn block(
        &mut self,
        function: &mut Function,
        block: Block,
        live_out: RegisterSet,
        stage: Stage,
        reach: usize,
    ) -> bool {
        let mut builder = Builder::new(function, block);
        let insns = builder.rebuild(block);
        let mut live = vec![live_out | self.reserved; insns.len() + 1];
        for (position, &insn) in insns.iter().enumerate().rev() {
            live[position] = liveness::live_before(&builder, insn, live[position + 1]) | self.reserved;
        }
        let (mut position, mut has_changed) = (0, false);
        while position < insns.len() {
            let mut ends = (position + 1..=insns.len().min(position + reach)).rev();
            let end = ends.find(|&end| self.replace(&mut builder, &insns[position..end], &live[position..=end], stage));
            if end.is_none() {
                builder.keep(insns[position]);
            }
            (position, has_changed) = (end.unwrap_or(position + 1), has_changed || end.is_some());
        }
        has_changed
    }

    /// Emits what the first rule that applies makes of these insns, if one does.
    fn replace(&mut self, builder: &mut Builder, insns: &[Insn], live: &[RegisterSet], stage: Stage) -> bool {
        let machine = self.context.machine;
        if stage == Stage::Peephole && insns.iter().any(|&insn| !builder[insn].access.is_plain()) {
            return false;
        }
        self.trees.clear();
        self.trees.live.extend_from_slice(live);
        let shown = insns.iter().map(|&insn| self.trees.of_insn(builder, insn, stage == Stage::Split));
        let Some(shown) = shown.collect::<Option<Vec<Node>>>() else { return false };
        let root = if stage == Stage::Split { shown[0] } else { self.trees.add(Code::Parallel, Mode::Void, 0, &shown) };
        let mut matches: Vec<(Id<Pattern>, Vec<Node>)> = Vec::new();
        machine.recognize_at(stage, &self.trees, root, |pattern, outcome| {
            matches.extend(outcome.ok().map(|nodes| (pattern, nodes.to_vec())))
        });
        matches.arrange_by_key(|&(pattern, _)| pattern);
        matches.iter().any(|(pattern, nodes)| self.apply(builder, insns, &machine[*pattern], nodes))
    }

    fn apply(&mut self, builder: &mut Builder, old: &[Insn], rule: &Pattern, nodes: &[Node]) -> bool {
        let machine = self.context.machine;
        let (Action::Split(replacement) | Action::Peephole(replacement)) = rule.action else { return false };
        let recognize = |rtx| {
            let root = self.trees.instantiate(rtx, nodes);
            self.trees.recognize(builder, root)
        };
        let Some(new) = machine[replacement].iter().map(recognize).collect::<Option<Vec<_>>>() else { return false };
        // The block's edges stay as they are, so a branch must stay last.
        let was_branch =
            matches!(builder[old[old.len() - 1]].op, Op::Machine(code, _) if machine[code].flags.is_branch);
        let first_branch = new.iter().position(|&(code, _)| machine[code].flags.is_branch);
        let due = if was_branch { new.len().checked_sub(1) } else { None };
        if first_branch != due || was_branch && new.is_empty() {
            return false;
        }
        let is_volatile = old.iter().any(|&insn| !builder[insn].access.is_plain());
        builder.locate_at(old[0]);
        for (code, operands) in new {
            let (results, arguments) = operands.split_at(machine[code].results.len());
            let op = emit::machine_op_with(machine, code, Effects::VOLATILE.when(is_volatile));
            builder.insn_defining(op, results, arguments);
        }
        crate::remarks::used(self.context, builder.location, rule);
        true
    }
}
