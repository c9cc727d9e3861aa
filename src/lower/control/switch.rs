//! `switch`. The body is lowered first, so that labels which stand together can share a block and an edge.

use rcc_base::Arrange;
use rcc_front::Switch;
use rcc_machine::{Code, Mode};
use rcc_rtl::{Block, Case, Edge, Op, SwitchData, Value};
use rustc_hash::FxHashMap;

use crate::body::Lowering;

impl Lowering<'_, '_> {
    pub fn switch_statement(&mut self, switch: &Switch) {
        let location = self.rtl.location;
        let value = self.scalar(switch.value);
        let now = self.lifetimes.now();
        let end = self.rtl.new_block();
        let head = if self.rtl.mode(value) == Mode::TI {
            self.compare_with_each_case(switch, value, end);
            None
        } else {
            self.is_reachable().then_some(self.rtl.block)
        };
        self.leave_block();

        let exit = self.exit_to(end);
        let outer = self.jumps.break_to.replace(exit);
        self.statement(switch.body);
        self.jumps.break_to = outer;

        for label in switch.cases.iter().map(|case| case.label).chain(switch.default) {
            let block = self.label_block(label);
            self.lifetimes.note_jump(now, block);
        }
        if let Some(head) = head {
            self.jump(end, &[]);
            (self.rtl.block, self.rtl.location) = (head, location);
            self.dispatch(switch, value, end);
        }
        self.start(end);
    }

    fn dispatch(&mut self, switch: &Switch, value: Value, end: Block) {
        let mode = self.rtl.mode(value);
        let default = switch.default.map_or(end, |label| self.label_block(label));
        let mut targets = vec![default];
        let mut edge_numbers = FxHashMap::default();
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let block = self.label_block(case.label);
            if block == default {
                continue;
            }
            let edge = *edge_numbers.entry(block).or_insert_with(|| {
                targets.push(block);
                targets.len() as u32 - 1
            });
            let (low, high) = (mode.wrap(case.low as i64), mode.wrap(case.high as i64));
            if low <= high {
                cases.push(Case { low, high, edge });
            } else {
                // An unsigned range across the sign bit is two ranges when compared as signed.
                let greatest = (mode.mask() >> 1) as i64;
                cases.extend([Case { low, high: greatest, edge }, Case { low: !greatest, high, edge }]);
            }
        }
        cases.arrange_by_key(|case| case.low);
        cases.dedup_by(|next, case| {
            let continues = case.edge == next.edge && case.high + 1 == next.low;
            if continues {
                case.high = next.high;
            }
            continues
        });

        let data = SwitchData { cases, ..SwitchData::default() };
        match self.rtl.integer(value) {
            Some(known) => self.jump(targets[data.edge_for(known)], &[]),
            None if data.cases.is_empty() => self.jump(default, &[]),
            None => {
                let probability = 1.0 / targets.len() as f32;
                let edges = targets.iter().map(|&target| Edge::new(target, &[], probability)).collect();
                let switch = self.rtl.switches.push(data);
                self.terminate(Op::Switch(switch), &[value], edges);
            }
        }
    }

    /// RTL has no switch on 128 bits.
    fn compare_with_each_case(&mut self, switch: &Switch, value: Value, end: Block) {
        for case in &switch.cases {
            let (matched, next) = (self.label_block(case.label), self.rtl.new_block());
            let low = self.rtl.constant_bits(Mode::TI, case.low);
            let distance = self.rtl.binary(Code::Minus, value, low);
            let span = self.rtl.constant_bits(Mode::TI, case.high.wrapping_sub(case.low));
            self.branch(Code::Leu, distance, span, Edge::new(matched, &[], 0.5), Edge::new(next, &[], 0.5));
            self.start(next);
        }
        let default = switch.default.map_or(end, |label| self.label_block(label));
        self.jump(default, &[]);
    }
}
