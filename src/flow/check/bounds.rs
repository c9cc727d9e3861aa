//! Subscripts and accesses that lie outside their object.

use rcc_base::Warning;
use rcc_front::{AccessMode, ArrayLength, BinaryOperator, Extent, Type, TypeKind};

use super::Judge;
use crate::graph::{Call, EventKind, Guard, Node, Value};
use crate::memory::{Base, Target};
use crate::range::Range;

impl Judge<'_> {
    pub(super) fn check_subscript(&mut self, array: Value, ty: Type, bytes: Value, is_accessed: bool) {
        let (analysis, types) = (self.analysis, &self.analysis.unit.types);
        let TypeKind::Array { element, length } = types.kind(ty) else { return };
        let (stride, offset) = (i128::from(types.size(element)), self.range(bytes));
        let size = if let ArrayLength::Fixed(length) = length { Some(stride * i128::from(length)) } else { None };
        let is_beyond = |offset: i128| size.is_some_and(|size| offset + i128::from(is_accessed) > size);
        if stride == 0 || offset.low >= 0 && !is_beyond(offset.high) {
            return;
        }
        let Some(target) = analysis.target(array, self.block()).filter(|target| target.base != Base::Null) else {
            return;
        };
        let is_member = matches!(analysis.graph.node(array), Node::Member(..));
        let is_closed = match target.part {
            Some(part) if is_member => part.is_closed,
            // An array of no length is a label that the linker sets, or stands for what is configured away.
            _ => {
                size > Some(0)
                    && (analysis.size(target.base, self.block()).is_some()
                        || !matches!(analysis.graph.node(array), Node::Object(_)))
            }
        };
        let (index, shown) = (Range::new(offset.low / stride, offset.high / stride), types.quoted(ty));
        if is_closed && size == Some(0) {
            if is_accessed && offset.constant().is_some() {
                self.report(
                    Warning::ZeroLengthBounds,
                    format!("array subscript {index} is outside the bounds of an interior zero-length array {shown}"),
                );
            }
        } else if offset.high < 0 && is_accessed {
            self.report(
                Warning::ArrayBounds,
                format!("array subscript {} is below array bounds of {shown}", index.high),
            );
        } else if is_closed && is_beyond(offset.low) && (is_accessed || !is_member || index.constant().is_some()) {
            self.report(
                Warning::ArrayBounds,
                format!("array subscript {} is above array bounds of {shown}", index.low),
            );
        } else if is_closed
            && is_accessed
            && let Some(size) = size
        {
            _ = self.check_last_turn(bytes, size);
        }
    }

    /// A loop that counts to a constant, and uses the count as a subscript in every turn.
    fn check_last_turn(&mut self, bytes: Value, size: i128) -> Option<()> {
        let (analysis, graph) = (self.analysis, &self.analysis.graph);
        let (mut counter, mut scale, mut start) = (graph.resolve(bytes), 1, 0);
        loop {
            counter = match graph.node(counter) {
                Node::Phi => break,
                Node::Convert(inner) if Range::of(graph.values[counter].format).contains(self.range(inner)) => inner,
                Node::Binary(operator, left, right) => {
                    match (operator, self.range(right).constant()?) {
                        (BinaryOperator::Multiply, factor @ 1..) => {
                            scale = factor.checked_mul(scale).filter(|&it| it <= size)?
                        }
                        (BinaryOperator::Add, term) => start += term * scale,
                        (BinaryOperator::Subtract, term) => start -= term * scale,
                        _ => return None,
                    }
                    left
                }
                _ => return None,
            };
        }
        let header = graph.values[counter].block;
        let latch = *graph.plain_loops.get(&header)?;
        let [(source, first), (_, next)] = analysis.incoming(counter).collect::<Vec<_>>()[..] else { return None };
        let (first, step) =
            (analysis.range(first, source).constant()?, analysis.step(counter, next).filter(|&it| it > 0)?);
        let Guard::Is(mut test, _) = graph.blocks[*graph.blocks[header].successors.first()?].guard else {
            return None;
        };
        if let Node::Not(inner) = graph.node(test) {
            test = inner;
        }
        let Node::Less(left, right) = graph.node(test) else { return None };
        let is_constant = |it| matches!(graph.node(it), Node::Constant(_));
        let is_counted = left == counter && is_constant(right) || right == counter && is_constant(left);
        let (last, turn) = (
            self.range(counter).high,
            ((size - start - first * scale) as u128).div_ceil((step * scale) as u128) as i128,
        );
        if is_counted
            && analysis.order.dominates(self.block(), latch)
            && first + turn * step <= last
            && last < i32::MAX.into()
        {
            self.report(Warning::AggressiveLoopOptimizations, format!("iteration {turn} invokes undefined behavior"));
        }
        Some(())
    }

    pub(super) fn check_access(&mut self, pointer: Value, size: u64) {
        let (analysis, block) = (self.analysis, self.block());
        let targets = analysis.targets(pointer, block);
        self.check_lifetime(pointer, &targets);
        let is_null = |target: &Target| {
            target.base == Base::Null || matches!(target.base, Base::Value(it) if self.range(it) == Range::ZERO)
        };
        if targets.iter().all(is_null) {
            return self.report(Warning::NullDereference, "null pointer dereference");
        }
        let is_outside = |&target: &Target| {
            let is_empty = matches!(target.base, Base::Object(it) if analysis.unit[it].size == 0)
                && target.offset.constant().is_none();
            !is_empty && analysis.room(target, false, block).is_some_and(|room| room < size.into())
        };
        if let Some(&target) = targets.first()
            && targets.iter().all(is_outside)
        {
            let (object, whole) = (self.described(target.base), analysis.size(target.base, block).unwrap_or(0));
            let offset = if target.offset.high < 0 { target.offset.high } else { target.offset.low.max(0) };
            let message = format!(
                "access of {size} bytes at offset {offset} is outside array bounds of {object}, of size {whole}"
            );
            if self.diagnostics.is_on(Warning::ArrayBounds) {
                self.report(Warning::ArrayBounds, message);
            } else if matches!(self.event.kind, EventKind::Store { .. }) {
                self.report(Warning::StringopOverflow, message);
            }
        }
    }

    /// What the `access` attribute and parameters that are declared as arrays ask of a call.
    pub(super) fn check_stated_accesses(&mut self, call: &Call) {
        let (analysis, unit, types) = (self.analysis, self.analysis.unit, &self.analysis.unit.types);
        let (Some(contract), Some(signature)) = (unit.contract(call.callee), types.signature(unit[call.callee].ty))
        else {
            return;
        };
        for access in &contract.accesses {
            let element = types.parameters(signature).get(access.pointer).and_then(|&ty| types.pointee(ty));
            let (Some(&pointer), Some(element)) = (call.arguments.get(access.pointer), element) else { continue };
            let count = match access.extent {
                Extent::Unstated if access.mode == AccessMode::None || types.is_void(element) => continue,
                Extent::Unstated => Range::exactly(1),
                Extent::Fixed(count) => Range::exactly(count.into()),
                Extent::Argument(position) => call.arguments.get(position).map_or(Range::ZERO, |&it| self.range(it)),
            };
            let (name, position) = (self.callee_name(call), access.pointer + 1);
            let bytes = count.times(Range::exactly(types.size(element).into()));
            if count.high < 0 {
                self.report(
                    Warning::StringopOverflow,
                    format!("the size for argument {position} of {name} is negative"),
                );
            } else if self.range(pointer) == Range::ZERO {
                if count.low > 0
                    && matches!(access.extent, Extent::Argument(_))
                    && !access.is_from_array
                    && !unit.needs_nonnull(call.callee, access.pointer)
                {
                    self.report(
                        Warning::Nonnull,
                        format!("argument {position} is null but the corresponding size is {count}"),
                    );
                }
            } else if let Some(room) = analysis.most_room(pointer, false, self.block()).filter(|&room| room < bytes.low)
            {
                let (warning, verb) = match access.mode {
                    AccessMode::ReadOnly | AccessMode::None => (Warning::StringopOverread, "reading"),
                    AccessMode::WriteOnly => (Warning::StringopOverflow, "writing"),
                    AccessMode::ReadWrite => (Warning::StringopOverflow, "accessing"),
                };
                self.report(warning, format!("{name} {verb} {bytes} bytes in a region of size {room}"));
            }
        }
    }
}
