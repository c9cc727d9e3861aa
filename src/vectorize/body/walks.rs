//! Values that move by a steady step from lane to lane. Each is kept as a *cursor*: a scalar that has its value in the
//! first lane.

use rcc_machine::{Code, Mode};
use rcc_opt::loops::evolution::{Evolution, Evolutions, Reading};
use rcc_opt::loops::linear::{Linear, Term};
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Op, Value};

use super::Body;
use crate::graph::{Class, Kind, Node};
use crate::program::{GROUP, Walk};

impl Body<'_> {
    /// How a form that an inner loop does not change moves in this one.
    pub(super) fn lift(&mut self, inner: &Evolutions, form: &Linear) -> Option<Evolution> {
        let mut sum = Evolution::fixed(Linear::constant(form.mode, form.constant));
        for &(id, factor) in &form.terms {
            let term = match inner.terms.get(id) {
                Term::Value(value) => self.evolutions.of(*value)?,
                address @ Term::Address(_) => Evolution::fixed(self.evolutions.terms.form(form.mode, address.clone())),
                Term::Resized(narrow, is_signed) => {
                    let lifted = self.lift(inner, narrow)?;
                    match narrow.as_term().map(|term| inner.terms.get(term)) {
                        _ if narrow.mode > form.mode => {
                            let [base, step] =
                                [lifted.base, lifted.step].map(|it| self.evolutions.terms.truncated(&it, form.mode));
                            Evolution { base, step, sources: lifted.sources }
                        }
                        _ if lifted.is_invariant() => {
                            Evolution::fixed(self.evolutions.extend(&lifted.base, *is_signed))
                        }
                        Some(&Term::Value(value)) if narrow.constant == 0 => {
                            self.evolutions.read(value, Reading::exact(*is_signed))?
                        }
                        _ => self.evolutions.extend_evolution(&lifted, *is_signed)?,
                    }
                }
                Term::Product(left, right) => {
                    let (left, right) = (self.lift(inner, left)?, self.lift(inner, right)?);
                    let (moving, fixed) = if left.is_invariant() { (right, left) } else { (left, right) };
                    let [base, step] =
                        [&moving.base, &moving.step].map(|it| self.evolutions.terms.product(it, &fixed.base));
                    fixed.is_invariant().then_some(Evolution { base, step, ..moving })?
                }
                Term::Quotient(..) | Term::Least(..) => return None,
                Term::Shifted(shifted, count) => {
                    let lifted = self.lift(inner, shifted).filter(Evolution::is_invariant)?;
                    Evolution::fixed(self.evolutions.terms.shifted(&lifted.base, *count))
                }
            };
            sum = sum.plus_times(&term, factor);
        }
        Some(sum)
    }

    pub(super) fn walk(&mut self, value: Value) -> Option<Walk> {
        let home = self.around.function.defining_block(self.around.function.resolve(value));
        let Some(index) = home.and_then(|block| self.inner_of(block)) else {
            return self.evolutions.of(value).map(|it| Walk { base: it.base, step: it.step, inner: None });
        };
        let mut inners = std::mem::take(&mut self.inners);
        let inner = &mut inners[index];
        let walk = inner.evolutions.of(value).and_then(|own| {
            let start = self.lift(&inner.evolutions, &own.base)?;
            let step = self.lift(&inner.evolutions, &own.step).filter(Evolution::is_invariant)?.base;
            let moves = step.as_constant() != Some(0);
            Some(Walk {
                base: start.base,
                step: start.step,
                inner: moves.then(|| (inner.stage, step, inner.last_turn.clone())),
            })
        });
        self.inners = inners;
        walk
    }

    /// How far each lane is beyond the one before it.
    pub(super) fn stride(&self, walk: &Walk) -> Linear {
        walk.step.times(if self.is_reversed { -1 } else { 1 })
    }

    pub(super) fn cursor(&mut self, walk: &Walk) -> Node {
        let is_alike = |other: &Walk| (&other.step, &other.inner) == (&walk.step, &walk.inner);
        let near = self.cursors.iter().filter(|it| is_alike(&it.0)).find_map(|(other, node)| {
            walk.base
                .beyond(&other.base)
                .filter(|&it| rcc_machine::immediate::is_small(it))
                .map(|distance| (*node, distance))
        });
        if let Some((node, distance)) = near {
            return self.program.graph.with_constant(Code::Plus, node, distance);
        }
        let node = if let Some((stage, step, _)) = &walk.inner {
            let (start, step) = (self.cursor(&Walk { inner: None, ..walk.clone() }), self.program.form(step));
            let counter = self.program.counter(start, (Code::Plus, step), *stage);
            self.program.carries[counter].node
        } else if walk.step.as_constant() == Some(0) {
            self.program.form(&walk.base)
        } else {
            let goes_down = walk.step.as_constant().is_some_and(|step| step < 0);
            let (length, size) =
                (self.program.length(), self.program.form(&walk.step.times(if goes_down { -1 } else { 1 })));
            let length = self.program.graph.resize(length, walk.step.mode, false);
            let distance = self.program.graph.binary(Code::Mult, length, size);
            let start =
                self.program.form(&if self.is_reversed { walk.base.minus(&walk.step) } else { walk.base.clone() });
            let counter =
                self.program.counter(start, (if goes_down { Code::Minus } else { Code::Plus }, distance), GROUP);
            if self.is_reversed { self.program.carries[counter].next } else { self.program.carries[counter].node }
        };
        self.cursors.push((walk.clone(), node));
        node
    }

    /// The value in each lane of a counter.
    pub(super) fn sequence(&mut self, value: Value) -> Option<Node> {
        let walk = self.walk(value)?;
        let (first, stride) = (self.cursor(&walk), self.program.form(&self.stride(&walk)));
        let graph = &mut self.program.graph;
        let lane = graph.node(Kind::Lane, walk.base.mode, Class::Vector, &[]);
        let ramp = graph.binary(Code::Mult, lane, stride);
        Some(graph.binary(Code::Plus, ramp, first))
    }

    /// The count of `for (…; i < n; i += step)` where the step is not a constant. The vector code is only for a positive
    /// step, and a first turn that is not the last.
    pub(super) fn count_by_division(&mut self) -> Option<(Predecessor, Linear, u64)> {
        let (function, &[exit]) = (self.around.function, &self.shape.exits[..]) else { return None };
        let test = &function[function.terminator(exit.block)];
        let Op::Branch(code) = test.op else { return None };
        let code = if exit.edge == 0 { code.reversed(false) } else { code };
        let [counter, bound] = if code == Code::Gt { [1, 0] } else { [0, 1] }.map(|index| test.argument(index));
        if !matches!(code, Code::Lt | Code::Gt)
            || exit.block != self.shape.latch.block
            || function.word_mode() != Mode::DI
            || function.mode(counter) != Mode::SI
        {
            return None;
        }
        let counter = self.evolutions.read(counter, Reading::Signed).filter(|it| it.step.as_constant().is_none())?;
        let bound = self.evolutions.read(bound, Reading::Signed).filter(Evolution::is_invariant)?.base;
        let distance = bound.minus(&counter.base);
        for positive in [&counter.step, &distance] {
            let (value, zero) = (self.program.form(positive), self.program.word_constant(0));
            self.program.require(Code::Gt, value, zero);
        }
        let quotient = Term::Quotient(distance.offset(-1), counter.step);
        Some((exit, self.evolutions.terms.form(Mode::DI, quotient).offset(1), u32::MAX.into()))
    }
}
