//! Allocations that are too large or empty, and null pointers where none may be.

use rcc_base::Warning;

use super::Judge;
use crate::graph::{Call, Node, Value};
use crate::range::Range;

impl Judge<'_> {
    pub(super) fn check_allocation(&mut self, call: &Call) {
        let Some((size, count)) = self.analysis.unit.allocation_size(call.callee) else { return };
        let limit = self.level(Warning::AllocSizeLargerThan).map(|limit| self.analysis.size_limit().min(limit.into()));
        let mut product = Range::exactly(1);
        for position in [size].into_iter().chain(count) {
            let Some(range) = call.arguments.get(position).map(|&it| self.range(it)) else { return };
            let position = position + 1;
            if range.high < 0 {
                return self.report(
                    Warning::AllocSizeLargerThan,
                    format!("argument {position} value '{}' is negative", range.high),
                );
            } else if let Some(limit) = limit.filter(|&limit| range.low > limit) {
                return self.report(
                    Warning::AllocSizeLargerThan,
                    format!("argument {position} value '{}' exceeds maximum object size {limit}", range.low),
                );
            } else if range == Range::ZERO {
                self.report(Warning::AllocZero, format!("argument {position} value is zero"));
            }
            product = product.times(range);
        }
        if let Some(limit) = limit.filter(|&limit| product.low > limit) {
            self.report(
                Warning::AllocSizeLargerThan,
                format!("product of the sizes exceeds maximum object size {limit}"),
            );
        }
    }

    pub(super) fn check_stack_allocation(&mut self, address: Value) {
        let Node::Stack(size, object) = self.analysis.graph.node(address) else { return };
        let (warning, what) = match object {
            Some(_) => (Warning::VlaLargerThan, "variable-length array"),
            None => (Warning::AllocaLargerThan, "'alloca'"),
        };
        let size = self.range(size);
        match self.level(warning).filter(|&limit| limit != u64::MAX).map(i128::from) {
            Some(limit) if size.low > limit => self.report(warning, format!("argument to {what} is too large")),
            Some(limit) if size.high > limit => self.report(warning, format!("argument to {what} may be too large")),
            _ if size == Range::ZERO && object.is_none() => self.report(Warning::AllocZero, "argument 1 value is zero"),
            _ => {}
        }
    }

    /// A null that is written as a constant has been reported by the checker.
    pub(super) fn check_null_arguments(&mut self, call: &Call) {
        let unit = self.analysis.unit;
        for (position, (&value, &written)) in call.arguments.iter().zip(&call.written).enumerate() {
            if unit.types.is_pointer(unit[written].ty)
                && self.range(value) == Range::ZERO
                && unit.constant(written).is_none()
                && unit.needs_nonnull(call.callee, position)
            {
                self.report(Warning::Nonnull, format!("argument {} null where non-null expected", position + 1));
            }
        }
    }

    /// A value that is compared with zero.
    pub(super) fn check_null_test(&mut self, value: Value) {
        let unit = self.analysis.unit;
        if let Node::Parameter(position) = self.analysis.graph.node(value)
            && let (Some(contract), Some(body)) =
                (unit.contracts.of_functions.get(&self.function), &unit[self.function].body)
            && let parameter = &unit[unit[body.parameters][position]]
            && unit.types.is_pointer(parameter.ty)
            && (contract.are_all_nonnull || contract.nonnull.contains(&position))
            && !self.event.location.is_in_macro()
        {
            self.report(Warning::NonnullCompare, format!("'nonnull' argument '{}' compared to NULL", parameter.name));
        }
    }
}
