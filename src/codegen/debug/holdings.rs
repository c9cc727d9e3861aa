//! Which registers and spill slots hold the values of variables, at each insn. A value counts as held only if it is on
//! every path there, so a register is followed for as long as it lasts, even after the code's last use of it.

use cranelift_entity::SecondaryMap;
use rcc_machine::RegisterSet;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::debug::{FunctionDebug, Holder};
use rcc_rtl::{Block, Function, Insn, Value};

use crate::Context;
use crate::liveness;

/// Beyond this many, the oldest are forgotten.
const MOST_HOLDINGS: usize = 200;

/// The oldest are first, so that a variable stays where it is for as long as it can.
#[derive(Clone, Default, PartialEq)]
pub struct Holdings(Vec<(Holder, Value)>);

impl Holdings {
    /// What each block starts with, its own parameters included.
    pub fn on_entry(
        function: &Function,
        debug: &FunctionDebug,
        context: &Context,
    ) -> SecondaryMap<Block, Option<Holdings>> {
        let flow = ControlFlow::of(function);
        let mut entries: SecondaryMap<Block, Option<Holdings>> = SecondaryMap::new();
        let mut is_pending = vec![false; flow.order.len()];
        entries[function.entry()] = Some(Holdings(debug.arrivals[function.entry()].to_vec()));
        is_pending[0] = true;
        while is_pending.contains(&true) {
            for (position, &block) in flow.order.iter().enumerate() {
                if !std::mem::take(&mut is_pending[position]) {
                    continue;
                }
                let mut holdings = entries[block].clone().unwrap_or_default();
                for &insn in &function[block].insns {
                    holdings.reach(insn, debug);
                    holdings.pass(function, insn, debug, context);
                }
                for successor in function.successors(block) {
                    let mut arriving = holdings.clone();
                    arriving.define(&debug.arrivals[successor]);
                    is_pending[flow.position(successor) as usize] |= match &mut entries[successor] {
                        Some(entry) => entry.meet(&arriving),
                        entry => entry.replace(arriving).is_none(),
                    };
                }
            }
        }
        entries
    }

    /// Returns whether anything was lost.
    fn meet(&mut self, other: &Holdings) -> bool {
        let count = self.0.len();
        // The two are mostly in the same order.
        let mut next = 0;
        self.0.retain(|holding| {
            let found = (next..other.0.len()).chain(0..next).find(|&index| other.0[index] == *holding);
            found.inspect(|index| next = index + 1).is_some()
        });
        self.0.len() < count
    }

    /// Whatever held one of these values before holds that of an earlier turn.
    fn define(&mut self, new: &[(Holder, Value)]) {
        if !new.is_empty() {
            self.0.retain(|old| new.iter().all(|new| new.1 != old.1));
            self.0.extend_from_slice(new);
            self.0.drain(..self.0.len().saturating_sub(MOST_HOLDINGS));
        }
    }

    pub fn reach(&mut self, insn: Insn, debug: &FunctionDebug) {
        debug.notes.get(&insn).into_iter().for_each(|note| self.define(&note.before));
    }

    pub fn pass(&mut self, function: &Function, insn: Insn, debug: &FunctionDebug, context: &Context) {
        let (note, written) = (debug.notes.get(&insn), liveness::writes(function, insn));
        // An insn that had to be expanded may now write a temporary instead.
        let is_written = |holder| !matches!(holder, Holder::Register(register) if !written.contains(register));
        let moves = note.and_then(|note| note.moves).filter(|&(to, _)| is_written(to));
        let moved = moves.map_or(Vec::new(), |(to, from)| {
            self.0.iter().filter(|holding| Some(holding.0) == from).map(|holding| (to, holding.1)).collect()
        });
        self.lose(written | liveness::clobbers(function, insn, context));
        moves.into_iter().for_each(|(to, _)| self.0.retain(|holding| holding.0 != to));
        self.0.extend(moved);
        if let Some(note) = note.filter(|note| note.after.iter().all(|holding| is_written(holding.0))) {
            self.define(&note.after);
        }
    }

    pub fn lose(&mut self, registers: RegisterSet) {
        self.0.retain(|holding| !matches!(holding.0, Holder::Register(register) if registers.contains(register)));
    }

    pub fn holders(&self, value: Value) -> impl Iterator<Item = Holder> + '_ {
        self.0.iter().filter(move |holding| holding.1 == value).map(|holding| holding.0)
    }
}
