//! Branches, and the selects that have to become branches.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Edge, Insn, Op, Operands, Value, ValueKind};

use super::Selector;
use crate::riscv::is_small;

impl Selector<'_, '_, '_> {
    pub(super) fn branch(&mut self, insn: Insn, mut code: Code) {
        let [mut left, mut right] = [0, 1].map(|index| self.builder[insn].argument(index));
        if let Some(limit) = self.builder.integer(right) {
            (code, left, right) = self.cheaper_test(code, left, limit);
            self.builder[insn].rewrite(Op::Branch(code), &[left, right]);
        }
        if self.select_by_pattern(insn) {
            return;
        }
        // The outcome is computed and then tested. The machine has the comparisons that fail for a NaN.
        assert!(self.builder.mode(left).is_float(), "no pattern branches on '{code}'");
        let is_reversed =
            matches!(code, Code::Ne | Code::Unordered | Code::Uneq | Code::Unlt | Code::Unle | Code::Ungt | Code::Unge);
        let (comparison, test) = if is_reversed { (code.reversed(true), Code::Eq) } else { (code, Code::Ne) };
        let operands = [self.builder.compare(comparison, left, right), self.builder.constant(Mode::SI, 0)];
        self.builder[insn].rewrite(Op::Branch(test), &operands);
        self.branch(insn, test);
    }

    /// An equal test whose constants are cheaper to have in registers.
    fn cheaper_test(&mut self, code: Code, left: Value, limit: i64) -> (Code, Value, Value) {
        let mode = self.builder.mode(left);
        let (code, left, limit) = match code {
            Code::Eq | Code::Ne if limit == 0 => {
                self.mask_test(code, left).or_else(|| self.variable_bit_test(code, left)).unwrap_or((code, left, 0))
            }
            _ => {
                let cost = |limit| if limit == 0 { 0 } else { self.hooks.integer_cost(self.context.machine, limit) };
                let neighbour = neighbouring_test(code, mode, limit).filter(|&(_, other)| cost(other) < cost(limit));
                let (code, limit) = neighbour.unwrap_or((code, limit));
                (code, left, limit)
            }
        };
        let code = match (code, limit) {
            (Code::Leu, 0) => Code::Eq,
            (Code::Gtu, 0) => Code::Ne,
            _ => code,
        };
        (code, left, self.builder.constant(mode, limit))
    }

    /// The insn that makes a value in this block for one use alone.
    fn only_definition(&self, value: Value) -> Option<Insn> {
        let ValueKind::Result(insn) = self.builder.kind(value) else { return None };
        (self.uses[value] == 1 && self.builder[insn].block == self.builder.block).then_some(insn)
    }

    fn only_operands(&self, value: Value, code: Code) -> Option<[Value; 2]> {
        let data = &self.builder[self.only_definition(value)?];
        (data.op == Op::Pure(code)).then(|| [data.argument(0), data.argument(1)])
    }

    /// Tests `x & 1 << n` as `x >> n & 1`, which needs no register for the 1.
    fn variable_bit_test(&mut self, code: Code, masked: Value) -> Option<(Code, Value, i64)> {
        let [left, right] = self.only_operands(masked, Code::And)?;
        let (value, count) = [(left, right), (right, left)].into_iter().find_map(|(value, mask)| {
            let [one, count] = self.only_operands(mask, Code::Ashift)?;
            (self.builder.integer(one) == Some(1)).then_some((value, count))
        })?;
        let lowered = self.builder.binary(Code::Lshiftrt, value, count);
        Some((code, self.builder.binary_constant(Code::And, lowered, 1), 0))
    }

    /// Tests the bits under a wide mask by shifting the others out, where the mask is one bit or reaches an end. The top bit of what
    /// is loaded needs not even a shift.
    fn mask_test(&mut self, code: Code, masked: Value) -> Option<(Code, Value, i64)> {
        let [mut value, mask] = self.only_operands(masked, Code::And)?;
        let (mut mask, mode) = (self.builder.integer(mask)?, self.builder.mode(value));
        if let Some([whole, count]) = self.only_operands(value, Code::Lshiftrt)
            && let (1, Some(count)) = (mask, self.builder.integer(count))
            && (0..mode.bits().into()).contains(&count)
        {
            (value, mask) = (whole, 1 << count);
        }
        let sign_test = if code == Code::Eq { Code::Ge } else { Code::Lt };
        // A load that is half of a pair has its pattern already.
        if let Some(load) = self.only_definition(value)
            && !self.hooks.has_pair_patterns
            && let (Op::Load, access) = (self.builder[load].op, self.builder[load].access)
            && access.mode < Mode::SI
            && mask == 1 << (access.mode.bits() - 1)
        {
            self.builder[load].access.signed = true;
            return Some((sign_test, value, 0));
        }
        if is_small(mask) {
            return None;
        }
        let bits = mode.unsigned(mask);
        let above = i64::from(bits.leading_zeros() - (64 - mode.bits()));
        let (code, shift, count) = if bits.is_power_of_two() {
            (sign_test, Code::Ashift, above)
        } else if bits.wrapping_add(1).is_power_of_two() {
            (code, Code::Ashift, above)
        } else if mask.wrapping_neg().count_ones() == 1 {
            (code, Code::Lshiftrt, bits.trailing_zeros().into())
        } else {
            return None;
        };
        Some((code, self.builder.binary_constant(shift, value, count), 0))
    }

    /// Splits the block at a select: the rest, which has been selected already, takes the result as a parameter.
    /// Neighbouring selects on the same condition share the branch.
    pub(super) fn select_by_branch(&mut self, insn: Insn) {
        let block = self.builder.block;
        let condition = self.builder[insn].argument(0);
        let mut selects = vec![insn];
        while let Some(&earlier) = self.builder[block].insns.last()
            && self.builder[earlier].op == Op::Pure(Code::IfThenElse)
            && self.builder[earlier].argument(0) == condition
            && self.is_needed[self.builder[earlier].result()]
            && selects.len() < 16
            && !self.pairs.contains_key(&earlier)
            && !selects.iter().any(|&later| self.builder[later].arguments().contains(&self.builder[earlier].result()))
        {
            self.builder[block].insns.pop();
            self.choices.pop_if(|(labelled, _)| *labelled == earlier);
            selects.push(earlier);
        }

        let rest = self.builder.new_block();
        self.followers.push((block, rest));
        self.builder[rest].edges = std::mem::take(&mut self.builder[block].edges);
        self.builder[rest].is_hinted = std::mem::take(&mut self.builder[block].is_hinted);
        self.flush_into(rest);
        self.builder.block = block;
        for &select in &selects {
            let result = self.builder[select].result();
            self.builder.redefine(result, ValueKind::Parameter(rest));
            self.builder[rest].parameters.push(result);
        }
        let edge = |arm: usize| {
            let arguments: Operands = selects.iter().map(|&select| self.builder[select].argument(arm)).collect();
            Edge::new(rest, &arguments, 0.5)
        };
        let edges = vec![edge(1), edge(2)];
        let comparison =
            self.builder.definition(condition).filter(|data| data.block == block).and_then(|data| match data.op {
                Op::Pure(code) if code.is_comparison() => Some((code, [data.argument(0), data.argument(1)])),
                _ => None,
            });
        let mode = self.builder.mode(condition);
        let (code, operands) = comparison.unwrap_or_else(|| (Code::Ne, [condition, self.builder.constant(mode, 0)]));
        self.builder.terminate(Op::Branch(code), &operands, edges);
    }
}

/// The same test against the next constant: `x < 5` is `x <= 4`.
fn neighbouring_test(code: Code, mode: Mode, limit: i64) -> Option<(Code, i64)> {
    use Code::*;
    let (other, step) = match code {
        Lt => (Le, -1),
        Ge => (Gt, -1),
        Ltu => (Leu, -1),
        Geu => (Gtu, -1),
        Le => (Lt, 1),
        Gt => (Ge, 1),
        Leu => (Ltu, 1),
        Gtu => (Geu, 1),
        _ => return None,
    };
    let next = mode.wrap(limit.wrapping_add(step));
    let has_risen = if code == code.unsigned() { mode.unsigned(next) > mode.unsigned(limit) } else { next > limit };
    (has_risen == (step > 0)).then_some((other, next))
}
