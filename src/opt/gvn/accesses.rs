//! The walk's treatment of loads, stores and block operations.

use rcc_rtl::{Insn, Op, Value};

use super::Walk;
use crate::memory::constant;

/// No instruction gains from an alignment greater than this power of two.
const GREATEST_ALIGNMENT_LOG2: u32 = 4;

impl Walk<'_> {
    /// Returns the value of a load that is not needed. A needless write becomes a no-op.
    pub(super) fn visit_access(&mut self, insn: Insn) -> Option<Value> {
        self.raise_alignment(insn);
        let data = &self.simplifier[insn];
        let access = data.access;
        let is_needless = match (data.op, data.arguments()) {
            _ if !access.is_plain() && data.op != Op::Store => false,
            (Op::Load, _) => {
                return self.rewrite(0, |walk| {
                    let builder = &mut walk.simplifier.builder;
                    let block = builder.block;
                    let is_live = |edge| walk.paths.may_bring(block, edge);
                    constant::value_of(builder, walk.context, insn)
                        .or_else(|| walk.forwarder.as_mut()?.value_of(builder, insn, &is_live))
                });
            }
            (Op::Store, &[address, value]) => {
                let stored = self.simplifier.stripped(value, access.mode.mask() as i64);
                // The extension costs nothing more if something else needs it, and the narrow value might.
                if stored != value && self.simplifier.is_single_use(value) && self.context.spend_fuel() {
                    self.simplifier.set_arguments(insn, Op::Store, &[address, stored]);
                }
                let forwarder = if access.is_plain() { self.forwarder.as_mut() } else { None };
                forwarder.is_some_and(|forwarder| forwarder.is_redundant(&self.simplifier, self.simplifier.block, insn))
            }
            (op, &[destination, source, size]) => {
                self.simplifier.integer(size) == Some(0) || op == Op::BlockCopy && destination == source
            }
            _ => false,
        };
        if is_needless && self.context.spend_fuel() {
            self.simplifier.discard(insn);
        }
        None
    }

    /// Inlining often shows that an address is better aligned than its type promised.
    fn raise_alignment(&mut self, insn: Insn) {
        let data = &self.simplifier[insn];
        if matches!(data.op, Op::Load | Op::Store) && data.access.alignment() >= data.access.mode.bytes().into() {
            return;
        }
        let addresses = &data.arguments()[..if data.op == Op::BlockCopy { 2 } else { 1 }];
        let zeros = addresses.iter().map(|&address| self.simplifier.known(address).trailing_zeros());
        let known = zeros.fold(GREATEST_ALIGNMENT_LOG2, u32::min) as u8;
        let alignment = &mut self.simplifier[insn].access.alignment_log2;
        *alignment = known.max(*alignment);
    }
}
