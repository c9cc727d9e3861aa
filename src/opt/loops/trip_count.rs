//! Finds the turn in which a loop takes an exit, where the test compares a counter with an invariant.
//!
//! An ordered test such as `i < n` gives a count only if the counter is known to start on the right side of the bound,
//! which the guard of a rotated loop shows. A test for equality gives one in modular arithmetic.

use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Op, Value};

use super::evolution::{Evolutions, Reading, bounds, fits};
use super::linear::Linear;

#[derive(Clone, Debug)]
pub struct TripCount {
    /// Its block is passed once in every turn.
    pub exit: Predecessor,
    /// The operand of the test that changes.
    pub counter: Value,
    /// The number of the turn that takes the exit, and so how often the back edge is taken. It is an unsigned word.
    pub last_turn: Linear,
    /// The most that `last_turn` can be.
    pub most: u64,
    /// If not, the exit is taken in no earlier turn, but perhaps not in that one either.
    pub is_exact: bool,
    pub course: Option<Course>,
}

/// A counter that is known to reach its bound without wrapping.
#[derive(Clone, Debug)]
pub struct Course {
    origin: Linear,
    step: i64,
    signed: bool,
    /// The first value tested is one step beyond the origin.
    is_tested_after_step: bool,
}

impl Course {
    /// If an evolution with this base and step keeps to the course: the origin, and how far beyond it the base is.
    pub fn covers(&self, base: &Linear, step: i64, signed: bool) -> Option<(Linear, i64)> {
        let distance = base.beyond(&self.origin)?;
        if (step, signed) != (self.step, self.signed) {
            return None;
        }
        let reach = if self.is_tested_after_step { step } else { 0 };
        (reach.min(0)..=reach.max(0)).contains(&distance).then(|| (self.origin.clone(), distance))
    }
}

/// The loop goes on while `counter code bound`, where the counter is `start + step * n`.
struct Test {
    exit: Predecessor,
    counter: Value,
    bound_value: Value,
    start: Linear,
    step: i64,
    bound: Linear,
}

impl Test {
    fn count(&self, last_turn: Linear, most: u64, is_exact: bool) -> TripCount {
        let most = last_turn.as_constant().map_or(most, |constant| last_turn.mode.unsigned(constant));
        TripCount { exit: self.exit, counter: self.counter, last_turn, most, is_exact, course: None }
    }
}

impl Evolutions<'_> {
    pub(super) fn count(&mut self, exit: Predecessor) -> Option<TripCount> {
        let data = &self.function[self.function.terminator(exit.block)];
        let Op::Branch(code) = data.op else { return None };
        if !self.shape.owns(exit.block) || !self.shape.always_passes(exit.block) {
            return None;
        }
        let code = if exit.edge == 0 { code.reversed(false) } else { code };
        let (left, right) = (data.argument(0), data.argument(1));
        let (code, counter, bound_value) =
            if self.of(left)?.is_invariant() { (code.swapped(), right, left) } else { (code, left, right) };
        let evolution = self.of(counter)?;
        let step = evolution.step.as_constant().filter(|&step| step != 0 && step.unsigned_abs() < 1 << 30)?;
        let test =
            Test { exit, counter, bound_value, start: evolution.base, step, bound: self.invariant(bound_value)? };
        let [strict, loose] = if step > 0 { [Code::Lt, Code::Le] } else { [Code::Gt, Code::Ge] };
        match code {
            Code::Ne => Some(self.count_to_equality(&test, strict)),
            _ if [strict, loose, strict.unsigned(), loose.unsigned()].contains(&code) => {
                self.count_to_bound(&test, code)
            }
            _ => None,
        }
    }

    /// Whether the loop is bound to end by its one exit. It is if it would otherwise walk out of every object, or if the
    /// options say that a loop which nothing can observe ends.
    pub fn must_take_only_exit(&mut self) -> bool {
        let (function, shape) = (self.function, self.shape);
        if shape.exits.len() != 1 || shape.is_observable(function) {
            return false;
        }
        self.facts.assumes_finite_loops()
            || shape.insns(function).any(|insn| {
                let data = &function[insn];
                matches!(data.op, Op::Load | Op::Store)
                    && shape.always_passes(data.block)
                    && self
                        .of(data.argument(0))
                        .and_then(|address| address.step.as_constant())
                        .is_some_and(|step| step != 0)
            })
    }

    fn count_to_bound(&mut self, test: &Test, code: Code) -> Option<TripCount> {
        let (mode, step, sign) = (test.start.mode, test.step, test.step.signum());
        let signed = code != code.unsigned();
        let slack = i64::from(matches!(code, Code::Lt | Code::Gt | Code::Ltu | Code::Gtu));
        let as_number = if signed { self.read(test.counter, Reading::Signed) } else { None };
        if let Some(count) =
            as_number.as_ref().and_then(|counter| self.count_fixed_distance(test, &counter.base, slack))
        {
            return Some(count);
        }

        let (bound_low, bound_high) = bounds(self.known(&test.bound), mode, signed);
        let furthest = if step > 0 { bound_high } else { bound_low };
        let stops_in_range = fits(furthest + i128::from(step - sign * slack), mode, signed);
        // A counter that steps over its bound by a power of two comes back to the same values.
        let is_power = step.unsigned_abs().is_power_of_two();
        let never_wraps = stops_in_range || is_power && self.must_take_only_exit();
        let is_exact = never_wraps || as_number.is_some();
        let may_step_back =
            never_wraps || as_number.is_some_and(|counter| self.is_a_step_on(&counter.base, mode, step));
        let before = test.start.offset(-step);
        let (origin, is_tested_after_step) = match () {
            () if may_step_back && self.holds(code, &before, &test.bound) => (before, true),
            () if self.holds(code, &test.start, &test.bound) => (test.start.clone(), false),
            () => return None,
        };

        let (origin_low, origin_high) = bounds(self.known(&origin), mode, signed);
        let longest = if step > 0 { bound_high - origin_low } else { origin_high - bound_low };
        let first = i64::from(!is_tested_after_step);
        let most =
            u64::try_from((longest - i128::from(slack)).max(0) / i128::from(step.abs()) + i128::from(first)).ok()?;
        let distance =
            self.in_word(&test.bound, signed).minus(&self.in_word(&origin, signed)).times(sign).offset(-slack);
        let steps = match distance.as_constant() {
            Some(constant) => {
                Linear::constant(distance.mode, (distance.mode.unsigned(constant) / step.unsigned_abs()) as i64)
            }
            None if is_power => self.terms.shifted(&distance, step.trailing_zeros()),
            None => return None,
        };
        let course = is_exact.then_some(Course { origin, step, signed, is_tested_after_step });
        Some(TripCount { course, ..test.count(steps.offset(first), most, is_exact) })
    }

    /// Whether a signed number is at least a step beyond where some variable starts, so that a step back fits its mode.
    fn is_a_step_on(&mut self, number: &Linear, mode: Mode, step: i64) -> bool {
        let function = self.function;
        function[self.shape.header].parameters.iter().filter(|&&parameter| function.mode(parameter) == mode).any(
            |&parameter| {
                let distance = self.read(parameter, Reading::Signed).and_then(|variable| number.beyond(&variable.base));
                distance.is_some_and(|distance| i128::from(distance) / i128::from(step) >= 1)
            },
        )
    }

    /// A count such as that of `for (i = k; i < k + 4; i++)`, which needs no guard. `start` is read as a number.
    fn count_fixed_distance(&mut self, test: &Test, start: &Linear, slack: i64) -> Option<TripCount> {
        let bound = self.read(test.bound_value, Reading::Signed)?.base;
        bound.beyond(start)?;
        let distance = (i128::from(bound.constant) - i128::from(start.constant)) * i128::from(test.step.signum())
            - i128::from(slack);
        let last_turn = i32::try_from(distance.div_euclid(test.step.abs().into()) + 1).ok()?;
        if distance < -1 {
            return None;
        }
        Some(test.count(Linear::constant(self.function.word_mode(), last_turn.into()), 0, true))
    }

    fn count_to_equality(&mut self, test: &Test, strict: Code) -> TripCount {
        let (mode, magnitude) = (test.start.mode, test.step.unsigned_abs());
        // A counter that goes by ones and starts short of its bound might as well be tested for order.
        if magnitude == 1
            && let Some(count) =
                [strict, strict.unsigned()].into_iter().find_map(|code| self.count_to_bound(test, code))
        {
            return count;
        }
        let shift = magnitude.trailing_zeros();
        let most = mode.mask() as u64 >> shift;
        let quotient = test.bound.minus(&test.start).times(test.step.signum()).times(inverse(magnitude >> shift));
        let is_exact = self.known(&quotient).trailing_zeros() >= shift || self.must_take_only_exit();
        let quotient = self.in_word(&quotient, false);
        test.count(self.terms.shifted(&quotient, shift), most, is_exact)
    }

    fn in_word(&mut self, form: &Linear, signed: bool) -> Linear {
        if form.mode == Mode::SI && self.function.word_mode() == Mode::DI {
            self.extend(form, signed)
        } else {
            form.clone()
        }
    }
}

/// The inverse of an odd number modulo 2 to the 64. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: u64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)))) as i64
}
