//! Scalar evolution: describes an integer as `base + step * n` in turn `n` of a loop, counting from 0.
//!
//! A parameter of the header to which each turn adds an invariant is a basic variable. Sums and multiples of evolutions
//! are evolutions, since all is modulo the mode. An extension is one only if its operand never wraps, which follows
//! from `no_signed_wrap`, from known ranges, or from the test that ends the loop.

use std::collections::hash_map::Entry;

use rcc_machine::{Code, Mode};
use rcc_rtl::{Function, InsnData, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::linear::{Linear, Term, Terms};
use super::nest::Shape;
use super::trip_count::TripCount;
use crate::analysis::{Facts, Known, Orderings, is_tracked};

/// How far back through definitions an evolution is sought.
const GREATEST_DEPTH: u32 = 24;
/// A sum of more terms is not worth rebuilding.
const MOST_TERMS: usize = 6;
/// How many values are asked about in most loops.
const USUAL_VALUES: usize = 56;
/// How many dominators of a loop are searched for the conditions that guard it.
const MOST_GUARDING_BLOCKS: usize = 32;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Evolution {
    pub base: Linear,
    pub step: Linear,
    /// A bit for each parameter of the header that it is computed from.
    pub sources: u64,
}

impl Evolution {
    pub fn fixed(base: Linear) -> Evolution {
        Evolution { step: Linear::constant(base.mode, 0), base, sources: 0 }
    }

    pub fn is_invariant(&self) -> bool {
        self.step.as_constant() == Some(0)
    }

    fn invariant(self) -> Option<Linear> {
        self.is_invariant().then_some(self.base)
    }

    pub fn plus_times(&self, other: &Evolution, factor: i64) -> Evolution {
        let (base, step) = (self.base.plus_times(&other.base, factor), self.step.plus_times(&other.step, factor));
        Evolution { base, step, sources: self.sources | other.sources }
    }

    fn times(&self, factor: i64) -> Evolution {
        Evolution { base: self.base.times(factor), step: self.step.times(factor), sources: self.sources }
    }
}

/// How the bits of a value are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reading {
    /// In its own mode.
    Modular,
    /// As a number, in DI mode: the value is known never to wrap.
    Signed,
    Unsigned,
}

impl Reading {
    pub fn exact(signed: bool) -> Reading {
        if signed { Reading::Signed } else { Reading::Unsigned }
    }
}

pub struct Evolutions<'e> {
    pub function: &'e Function,
    pub shape: &'e Shape<'e>,
    pub(super) facts: &'e Facts<'e>,
    pub terms: Terms,
    /// For each exit whose turn is known, in order.
    pub counts: Vec<TripCount>,
    /// Comparisons that hold when the loop starts.
    guards: Vec<(Code, Linear, Linear)>,
    /// Indexes into `found`. Evolutions are large, and many values have none.
    places: FxHashMap<(Value, Reading), Option<u32>>,
    found: Vec<Evolution>,
    depth: u32,
}

impl<'e> Evolutions<'e> {
    pub fn new(function: &'e Function, shape: &'e Shape<'e>, facts: &'e Facts<'e>) -> Evolutions<'e> {
        let mut evolutions = Evolutions {
            function,
            shape,
            facts,
            terms: Terms::default(),
            counts: Vec::new(),
            guards: Vec::new(),
            places: FxHashMap::with_capacity_and_hasher(USUAL_VALUES, Default::default()),
            found: Vec::with_capacity(USUAL_VALUES),
            depth: 0,
        };
        if function[shape.header]
            .parameters
            .iter()
            .all(|&parameter| evolutions.place(parameter, Reading::Modular).is_none())
        {
            return evolutions;
        }
        evolutions.find_guards();
        evolutions.counts = shape.exits.iter().filter_map(|&exit| evolutions.count(exit)).collect();
        // The counts show more extensions to be safe.
        evolutions.places.retain(|_, place| place.is_some());
        evolutions
    }

    fn find_guards(&mut self) {
        let nest = self.shape.nest;
        let above = std::iter::successors(Some(self.shape.preheader), |&block| nest.dominators.parent(block));
        for block in above.take(MOST_GUARDING_BLOCKS) {
            let &[from] = nest.flow.predecessors(block) else { continue };
            let test = &self.function[self.function.terminator(from.block)];
            if let Op::Branch(code) = test.op
                && let (Some(left), Some(right)) = (self.invariant(test.argument(0)), self.invariant(test.argument(1)))
            {
                let code = if from.edge == 0 { code } else { code.reversed(false) };
                self.guards.push((code.swapped(), right.clone(), left.clone()));
                self.guards.push((code, left, right));
            }
        }
    }

    /// The evolution of a value that fits a register.
    pub fn of(&mut self, value: Value) -> Option<Evolution> {
        self.read(value, Reading::Modular)
    }

    pub fn invariant(&mut self, value: Value) -> Option<Linear> {
        let place = self.place(value, Reading::Modular)?;
        self.found[place].is_invariant().then(|| self.found[place].base.clone())
    }

    /// Whether the value is made in the loop, and has an evolution with a step.
    pub fn varies(&mut self, value: Value) -> bool {
        self.shape.defines(self.function, value)
            && self.place(value, Reading::Modular).is_some_and(|place| !self.found[place].is_invariant())
    }

    pub fn read(&mut self, value: Value, reading: Reading) -> Option<Evolution> {
        self.place(value, reading).map(|place| self.found[place].clone())
    }

    /// Where the evolution is in `found`.
    fn place(&mut self, value: Value, reading: Reading) -> Option<usize> {
        let value = self.function.resolve(value);
        let mode = self.function.mode(value);
        if !is_tracked(mode) || mode > self.function.word_mode() || self.depth == GREATEST_DEPTH {
            return None;
        }
        match self.places.entry((value, reading)) {
            Entry::Occupied(entry) => return entry.get().map(|place| place as usize),
            // A step that depends on its own variable finds this.
            Entry::Vacant(entry) => entry.insert(None),
        };
        self.depth += 1;
        let evolution = self.derive(value, reading).or_else(|| self.read_whole(value, reading));
        self.depth -= 1;
        let place = self.found.len();
        self.found.push(evolution.filter(|it| it.base.terms.len().max(it.step.terms.len()) <= MOST_TERMS)?);
        self.places.insert((value, reading), Some(place as u32));
        Some(place)
    }

    /// Works from the definition of the value.
    fn derive(&mut self, value: Value, reading: Reading) -> Option<Evolution> {
        let (function, shape) = (self.function, self.shape);
        if reading == Reading::Unsigned && self.facts.of(function, value).is_nonnegative() {
            return self.read(value, Reading::Signed);
        }
        if function.kind(value) == ValueKind::Parameter(shape.header) {
            return self.basic(value, reading);
        }
        let data = function.definition(value)?;
        let Op::Pure(code) = data.op else { return None };
        // Outside, only constant addends are taken apart, and not those of another loop, whose variables may go.
        let is_displaced = code == Code::Plus && function.integer(data.argument(1)).is_some();
        let is_around =
            || shape.nest.loops.loop_of(data.block).is_none_or(|id| shape.nest.loops.contains(id, shape.header));
        let is_open = shape.contains(data.block)
            || (is_displaced || matches!(code, Code::SignExtend | Code::ZeroExtend)) && is_around();
        if !is_open || !self.is_exact(data, reading) {
            return None;
        }
        let mode = function.mode(value);
        let first = match code {
            Code::SignExtend | Code::ZeroExtend => {
                return self.read(data.argument(0), Reading::exact(code == Code::SignExtend));
            }
            _ => self.read(data.argument(0), reading)?,
        };
        Some(match code {
            Code::Plus => first.plus_times(&self.read(data.argument(1), reading)?, 1),
            Code::Minus => first.plus_times(&self.read(data.argument(1), reading)?, -1),
            Code::Neg => first.times(-1),
            Code::Not => Evolution::fixed(Linear::constant(first.base.mode, -1)).plus_times(&first, -1),
            Code::Ashift => first.times(1 << (function.integer(data.argument(1))? & i64::from(mode.bits() - 1))),
            Code::Mult => {
                let second = self.read(data.argument(1), reading)?;
                let sources = first.sources | second.sources;
                let (varying, factor) =
                    if first.is_invariant() { (second, first.base) } else { (first, second.invariant()?) };
                Evolution {
                    base: self.terms.product(&varying.base, &factor),
                    step: self.terms.product(&varying.step, &factor),
                    sources,
                }
            }
            Code::Truncate => Evolution {
                base: self.terms.truncated(&first.base, mode),
                step: self.terms.truncated(&first.step, mode),
                ..first
            },
            Code::Ior
                if self.known_operands(data).is_some_and(|[left, right]| left.possible() & right.possible() == 0) =>
            {
                first.plus_times(&self.read(data.argument(1), reading)?, 1)
            }
            _ => return None,
        })
    }

    fn known_operands(&self, data: &InsnData) -> Option<[Known; 2]> {
        let &[left, right] = data.arguments() else { return None };
        Some([left, right].map(|operand| self.facts.of(self.function, operand)))
    }

    /// Whether an operation gives the same on its operands read as numbers.
    fn is_exact(&self, data: &InsnData, reading: Reading) -> bool {
        let (Op::Pure(code), mode) = (data.op, self.function.mode(data.result())) else { return false };
        match (reading, code) {
            (Reading::Modular, _) | (Reading::Signed, Code::Not | Code::SignExtend) | (_, Code::ZeroExtend) => true,
            (Reading::Signed, Code::Plus | Code::Minus | Code::Mult | Code::Neg | Code::Ashift) => {
                data.no_signed_wrap
                    || self
                        .known_operands(data)
                        .is_some_and(|[left, right]| Known::cannot_overflow(code, mode, left, right))
            }
            _ => false,
        }
    }

    /// Follows what the back edge gives a parameter of the header back to that parameter, adding up the step.
    fn basic(&mut self, parameter: Value, reading: Reading) -> Option<Evolution> {
        let function = self.function;
        let column = function[self.shape.header].parameters.iter().take(64).position(|&other| other == parameter)?;
        let [start, mut next] = self.shape.arguments(function, column);
        let base = self.read(start, reading)?.invariant()?;
        let mut step = Linear::constant(base.mode, 0);
        for _ in 0..GREATEST_DEPTH {
            if next == parameter {
                return Some(Evolution { base, step, sources: 1 << column });
            }
            let data = function.definition(next).filter(|data| self.is_exact(data, reading))?;
            let &[left, right] = data.arguments() else { return None };
            let (rest, addend, sign) = match data.op {
                Op::Pure(Code::Plus) if !self.shape.defines(function, function.resolve(left)) => (right, left, 1),
                Op::Pure(Code::Plus) => (left, right, 1),
                Op::Pure(Code::Minus) => (left, right, -1),
                _ => return None,
            };
            step = step.plus_times(&self.read(addend, reading)?.invariant()?, sign);
            next = function.resolve(rest);
        }
        None
    }

    /// Takes the value as it is, where its definition tells nothing.
    fn read_whole(&mut self, value: Value, reading: Reading) -> Option<Evolution> {
        if reading != Reading::Modular {
            let evolution = self.of(value)?;
            return self.extend_evolution(&evolution, reading == Reading::Signed);
        }
        let mode = self.function.mode(value);
        let (term, offset) = match self.function.kind(value) {
            ValueKind::Integer(integer) => return Some(Evolution::fixed(Linear::constant(mode, integer))),
            ValueKind::Symbol(symbol, offset) => (Term::Address(ValueKind::Symbol(symbol, 0)), offset),
            ValueKind::Frame(slot, offset) => (Term::Address(ValueKind::Frame(slot, 0)), offset),
            _ if self.shape.defines(self.function, value) => return None,
            _ => (Term::Value(value), 0),
        };
        Some(Evolution::fixed(self.terms.form(mode, term).offset(offset)))
    }

    /// The evolution of the extension, if the loop ends before the operand can wrap.
    pub fn extend_evolution(&mut self, evolution: &Evolution, signed: bool) -> Option<Evolution> {
        let (mode, step) = (evolution.base.mode, evolution.step.as_constant()?);
        let stays_in_range = |count: &TripCount| {
            let (low, high) = bounds(self.known(&evolution.base), mode, signed);
            let travel = i128::from(step).saturating_mul(count.most.into());
            count.is_exact
                && fits(low.saturating_add(travel), mode, signed)
                && fits(high.saturating_add(travel), mode, signed)
        };
        let base = if step == 0 || self.counts.iter().any(stays_in_range) {
            self.extend(&evolution.base, signed)
        } else {
            let (origin, distance) =
                self.counts.iter().find_map(|count| count.course.as_ref()?.covers(&evolution.base, step, signed))?;
            self.extend(&origin, signed).offset(distance)
        };
        Some(Evolution { base, step: Linear::constant(Mode::DI, step), sources: evolution.sources })
    }

    /// An invariant as a number, in DI mode.
    pub fn extend(&mut self, form: &Linear, signed: bool) -> Linear {
        if let Some(constant) = form.as_constant() {
            return Linear::constant(Mode::DI, if signed { constant } else { form.mode.unsigned(constant) as i64 });
        }
        if !signed && self.known(form).is_nonnegative() {
            return self.extend(form, true);
        }
        let rest = form.with_constant(0);
        let (mut low, high) = bounds(self.known(&rest), form.mode, signed);
        if low == 0 && form.constant == -1 && self.holds(Code::Ne, &rest, &Linear::constant(form.mode, 0)) {
            low = 1;
        }
        let is_separable = [low, high].iter().all(|end| fits(end + i128::from(form.constant), form.mode, signed));
        match form.constant {
            0 if form.mode == Mode::DI && rest.as_term().is_some() => rest,
            addend if addend != 0 && is_separable => self.extend(&rest, signed).offset(addend),
            _ => self.terms.form(Mode::DI, Term::Resized(form.clone(), signed)),
        }
    }

    /// What is known of an invariant when the loop starts.
    pub fn known(&self, form: &Linear) -> Known {
        let mode = form.mode;
        let displaced = |known, addend| Known::of_operation(Code::Plus, mode, &[known, Known::constant(addend)], false);
        let mut known = self.known_unguarded(form);
        if !form.terms.is_empty() {
            for (code, left, right) in self.guards.iter() {
                if let Some(distance) = form.beyond(left)
                    && let Some(guarded) = displaced(known, mode.wrap(distance.wrapping_neg())).given(
                        mode,
                        *code,
                        self.known_unguarded(right),
                    )
                {
                    known = known.meet(mode, displaced(guarded, distance)).unwrap_or(known);
                }
            }
        }
        known
    }

    fn known_unguarded(&self, form: &Linear) -> Known {
        let mode = form.mode;
        form.terms.iter().fold(Known::constant(form.constant), |sum, &(id, factor)| {
            let term = match self.terms.get(id) {
                Term::Value(value) => self.facts.of(self.function, *value),
                Term::Resized(inner, signed) if inner.mode < mode => {
                    let code = if *signed { Code::SignExtend } else { Code::ZeroExtend };
                    Known::of_operation(code, mode, &[self.known_unguarded(inner)], false)
                }
                _ => Known::any(mode),
            };
            let multiple = if factor == 1 {
                term
            } else {
                Known::of_operation(Code::Mult, mode, &[term, Known::constant(factor)], false)
            };
            Known::of_operation(Code::Plus, mode, &[sum, multiple], false)
        })
    }

    /// Whether a comparison of invariants is sure to hold when the loop starts.
    pub fn holds(&self, code: Code, left: &Linear, right: &Linear) -> bool {
        let mode = left.mode;
        let mut orderings = self.known(left).orderings(mode, self.known(right));
        for (code, ..) in self.guards.iter().filter(|guard| guard.1 == *left && guard.2 == *right) {
            orderings = orderings & Orderings::of(*code, mode);
        }
        // No object goes round the end of the address space.
        if let Some(Term::Address(object)) = left.as_term().map(|term| self.terms.get(term))
            && let Some(distance) = left.beyond(right)
            && [left, right].iter().all(|side| side.constant as u64 <= self.facts.object_size(self.function, *object))
        {
            orderings =
                orderings & Orderings::of([Code::Ltu, Code::Eq, Code::Gtu][(distance.signum() + 1) as usize], mode);
        }
        orderings.decide(code, mode) == Some(true) || self.holds_before_extension(code, left, right)
    }

    /// A guard compares extended values as they were before.
    fn holds_before_extension(&self, code: Code, left: &Linear, right: &Linear) -> bool {
        let narrow =
            |form: &Linear, signed: bool| match (form.as_constant(), form.as_term().map(|term| self.terms.get(term))) {
                (Some(constant), _) if fits(constant.into(), Mode::SI, signed) => {
                    Some(Linear::constant(Mode::SI, constant))
                }
                (_, Some(Term::Resized(inner, own))) if *own == signed && form.constant == 0 => Some(inner.clone()),
                _ => None,
            };
        left.mode == Mode::DI
            && [(true, code), (false, code.unsigned())].into_iter().any(|(signed, code)| {
                narrow(left, signed).zip(narrow(right, signed)).is_some_and(|(left, right)| {
                    (left.mode, right.mode) == (Mode::SI, Mode::SI) && self.holds(code, &left, &right)
                })
            })
    }

    /// The value in the turn whose number, in the word mode, is given.
    pub fn in_turn(&mut self, evolution: &Evolution, turn: &Linear) -> Linear {
        let turn = self.terms.truncated(turn, evolution.base.mode);
        evolution.base.plus(&self.terms.product(&evolution.step, &turn))
    }
}

/// The least and the greatest number that a value can be read as.
pub fn bounds(known: Known, mode: Mode, signed: bool) -> (i128, i128) {
    let (low, high) = known.unsigned_bounds(mode);
    if signed { (known.min.into(), known.max.into()) } else { (low.into(), high.into()) }
}

pub fn fits(number: i128, mode: Mode, signed: bool) -> bool {
    let (low, high) = bounds(Known::any(mode), mode, signed);
    (low..=high).contains(&number)
}
