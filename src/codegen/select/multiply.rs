//! Multiplication by a constant as shifts and additions, where that is cheaper.
//!
//! The search is Bernstein's: an even multiplier is a shift of an odd one, and an odd one is one more or less than an
//! even one, or a multiple of 2^k ± 1.

use rcc_machine::{Code, Cost, Mode};
use rcc_rtl::{Insn, Value};
use smallvec::SmallVec;

use super::Selector;

/// In operations. The search takes too long beyond this.
const LONGEST_RECIPE: u32 = 12;
/// In instructions, for a call of the library with the moves around it.
const CALL_SIZE: u32 = 5;

/// Each acts on the product so far.
#[derive(Clone, Copy)]
enum Step {
    Shift(u32),
    /// Adds or subtracts the multiplicand.
    Multiplicand(Code),
    /// Shifts, and then adds or subtracts what was there before.
    Factor(u32, Code),
    Negate,
}

type Recipe = SmallVec<[Step; 8]>;

/// A recipe of at most `budget` operations.
fn search(mode: Mode, multiplier: i64, budget: u32) -> Option<Recipe> {
    let then = |rest: i64, step: Step, cost: u32| {
        let mut recipe = search(mode, mode.wrap(rest), budget.checked_sub(cost)?)?;
        recipe.push(step);
        Some(recipe)
    };
    match multiplier {
        0 => None,
        1 => Some(Recipe::new()),
        -1 => then(1, Step::Negate, 1),
        _ if budget == 0 => None,
        _ if multiplier % 2 == 0 => {
            let zeros = multiplier.trailing_zeros();
            let is_top_bit = zeros == mode.bits() - 1;
            then(if is_top_bit { 1 } else { multiplier >> zeros }, Step::Shift(zeros), 1)
        }
        _ => {
            let (code, rest) = if multiplier & 2 == 0 || multiplier == 3 {
                (Code::Plus, multiplier.wrapping_sub(1))
            } else {
                (Code::Minus, multiplier.wrapping_add(1))
            };
            let shifts = if budget >= 4 { 1..mode.bits() - 1 } else { 0..0 };
            let factors = shifts.flat_map(|shift| {
                [
                    ((1 << shift) + 1, Step::Factor(shift, Code::Plus)),
                    ((1_i64 << shift) - 1, Step::Factor(shift, Code::Minus)),
                ]
            });
            let mut factors = factors.filter(|&(factor, _)| factor > 1 && multiplier % factor == 0);
            then(rest, Step::Multiplicand(code), 1)
                .or_else(|| factors.find_map(|(factor, step)| then(multiplier / factor, step, 2)))
        }
    }
}

impl Selector<'_, '_, '_> {
    /// Replaces a multiplication, if it is by a constant that has a short enough recipe.
    pub(super) fn multiply_by_constant(&mut self, insn: Insn) -> bool {
        let multiplicand = self.builder[insn].argument(0);
        let Some(multiplier) = self.builder.integer(self.builder[insn].argument(1)) else { return false };
        let mode = self.builder.mode(multiplicand);
        let multiplication = self.context.machine.cost(Code::Mult, mode, mode);
        let most = match (multiplication, self.context.options.for_size) {
            // The multiplier has to be loaded too, though in a loop that is done outside.
            (Some(cost), true) => cost.bytes / Cost::SIMPLE.bytes + 1,
            (Some(cost), false) => {
                (cost.cycles - u32::from(self.is_in_hot_loop && cost.cycles > 1)).clamp(1, LONGEST_RECIPE)
            }
            (None, true) => CALL_SIZE,
            (None, false) => LONGEST_RECIPE,
        };
        let Some(recipe) = (0..=most).find_map(|budget| search(mode, multiplier, budget)) else { return false };
        let block = self.builder.block;
        let first_new = self.builder[block].insns.len();
        let product = recipe.into_iter().fold(multiplicand, |product, step| self.step(step, product, multiplicand));
        // A shift and an addition may be one instruction.
        if self.context.options.is_optimizing() {
            for index in first_new..self.builder[block].insns.len() {
                self.label(self.builder[block].insns[index]);
            }
        }
        self.define_as(insn, product);
        true
    }

    fn step(&mut self, step: Step, product: Value, multiplicand: Value) -> Value {
        let builder = &mut self.builder;
        match step {
            Step::Shift(count) => builder.binary_constant(Code::Ashift, product, count.into()),
            Step::Multiplicand(code) => builder.binary(code, product, multiplicand),
            Step::Factor(count, code) => {
                let shifted = builder.binary_constant(Code::Ashift, product, count.into());
                builder.binary(code, shifted, product)
            }
            Step::Negate => builder.unary(Code::Neg, builder.mode(product), product),
        }
    }
}
