//! Records where each indirect call goes, and reads that back.
//!
//! A caller knows only an address, which means nothing in another build. So it leaves word of its counters in a global
//! variable, and the next function to be entered votes there for itself.

use rcc_base::Name;
use rcc_machine::Mode;
use rcc_rtl::{Access, Builder, CallData, Function, Insn, LikelyTarget, Op, Signature, Symbol, SymbolKind};

use super::COUNTER_BYTES;
use crate::body::Lowering;

/// As in the `struct targets` of `runtime/coverage/counters.h`.
const COUNTERS_PER_CALL: usize = 4;
/// A test pays only if it is passed well over half the time.
const LEAST_PERCENT: i128 = 70;

fn indirect_calls(function: &Function) -> Vec<Insn> {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let is_indirect = |&insn: &Insn| match function[insn].op {
        Op::Call(call) => function.is_variable(function[insn].argument(0)) && !function[call].signature.catches(),
        _ => false,
    };
    insns.filter(is_indirect).collect()
}

pub(super) fn mark_likely(function: &mut Function, counters: &[i64]) {
    let (calls, sites) = (indirect_calls(function), counters.as_chunks::<COUNTERS_PER_CALL>().0);
    if calls.len() != sites.len() {
        return;
    }
    for (insn, &[total, _, leader, lead]) in calls.into_iter().zip(sites) {
        // The lead is about what the leader has over all the others together.
        let percent = 50 + 50 * i128::from(lead) / i128::from(total.max(1));
        if let Op::Call(call) = function[insn].op
            && percent >= LEAST_PERCENT
        {
            function[call].likely_target = Some(LikelyTarget { number: leader as u32, percent: percent.min(99) as u8 });
        }
    }
}

impl Lowering<'_, '_> {
    /// Returns the counters, and how many there are.
    pub(super) fn count_targets(&mut self) -> (Symbol, u64) {
        let calls = indirect_calls(&self.rtl);
        let count = (calls.len() * COUNTERS_PER_CALL) as u64;
        let counters = self.symbols.new_counters(count);
        let pending = self.symbols.module.declare(Name::new("__gcov_pending_call"), SymbolKind::Object);
        let (word, mut calls) = (self.word, calls.into_iter().zip(0..).peekable());
        for block in self.rtl.layout.clone() {
            let mut builder = Builder::new(&mut self.rtl, block);
            for insn in builder.rebuild(block) {
                let Some((_, index)) = calls.next_if(|&(call, _)| call == insn) else {
                    builder.keep(insn);
                    continue;
                };
                builder.locate_at(insn);
                let own = builder.symbol_address(counters, index * COUNTERS_PER_CALL as i64 * COUNTER_BYTES as i64);
                let (pending, none) = (builder.symbol_address(pending, 0), builder.constant(word, 0));
                builder.store(pending, own, Access::new(word));
                builder.keep(insn);
                // The callee may have no counters.
                builder.store(pending, none, Access::new(word));
            }
        }
        let number = LikelyTarget::number_of(self.symbols.module[self.rtl.symbol].name);
        let signature = Signature::of_scalars(self.input.machine.target.abi, &[Mode::SI], None);
        let (enter, entry) = (self.symbols.library_function("__gcov_enter"), self.rtl.entry());
        let mut builder = Builder::new(&mut self.rtl, entry);
        let rest = builder.rebuild(entry);
        builder.locate_at(rest[0]);
        let (enter, number) = (builder.symbol_address(enter, 0), builder.constant(Mode::SI, number.into()));
        builder.call(CallData { signature, ..CallData::default() }, enter, &[number]);
        builder[entry].insns.extend(rest);
        (counters, count)
    }
}
