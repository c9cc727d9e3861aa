//! Builds integer constants.
//!
//! Whatever the description can load with one insn is loaded so. A wider constant is a narrower one followed by shifts
//! and additions: peel off the low twelve bits, or the zeros at either end, and keep the shortest chain.

use std::cell::RefCell;

use rcc_machine::{Code, InsnCode, Leaf, Mode, TargetMachine, immediate};
use rcc_rtl::{Builder, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Hooks, is_small, low_part};
use crate::emit;

/// Insns with their immediates. Each but the first also takes the result of the one before.
type Chain = SmallVec<[(InsnCode, i64); 8]>;

/// The chains found so far. Each step of a search asks the recognizer, and programs repeat their wide constants.
pub(super) type Chains = RefCell<FxHashMap<i64, Chain>>;

fn chain_cost(machine: &TargetMachine, chain: &Chain) -> u32 {
    chain.iter().map(|&(code, _)| u32::from(machine[code].cost)).sum()
}

impl Hooks {
    /// What loading the constant costs, in the description's units.
    pub fn integer_cost(&self, machine: &TargetMachine, integer: i64) -> u32 {
        match integer {
            _ if is_small(integer) => 4,
            _ if Mode::SI.wrap(integer) == integer => 4 + 4 * u32::from(low_part(integer) != 0),
            _ => chain_cost(machine, &self.chain(machine, integer)),
        }
    }

    /// Loads a constant into a variable that has no definition yet, or into a hard register, and needs no other.
    pub fn load_integer(&self, builder: &mut Builder, machine: &TargetMachine, destination: Value, integer: i64) {
        let word = machine.target.word_mode();
        let chain = self.chain(machine, word.wrap(integer));
        let mut previous = None;
        for (index, &(code, immediate)) in chain.iter().enumerate() {
            let is_intermediate = index + 1 < chain.len() && builder.is_variable(destination);
            let result = if is_intermediate { builder.new_variable(word) } else { destination };
            let immediate = builder.constant(word, immediate);
            match previous.replace(result) {
                Some(previous) => emit::insn(builder, machine, code, &[result], &[previous, immediate]),
                None => emit::insn(builder, machine, code, &[result], &[immediate]),
            };
        }
    }

    fn chain(&self, machine: &TargetMachine, integer: i64) -> Chain {
        if is_small(integer) {
            return self.chain_from_top(machine, integer);
        }
        self.chains.borrow_mut().entry(integer).or_insert_with(|| self.cheapest_chain(machine, integer)).clone()
    }

    fn cheapest_chain(&self, machine: &TargetMachine, integer: i64) -> Chain {
        let mut best = self.chain_from_top(machine, integer);
        if best.len() > 1 && integer > 0 {
            // The vacated low bits may be anything, and all ones or all zeros are the cheap choices.
            let zeros = integer.leading_zeros();
            for filler in [(1 << zeros) - 1, 0] {
                let mut chain = self.chain_from_top(machine, integer << zeros | filler);
                chain.push((self.shift_right, zeros.into()));
                if chain_cost(machine, &chain) < chain_cost(machine, &best) {
                    best = chain;
                }
            }
        }
        best
    }

    fn chain_from_top(&self, machine: &TargetMachine, integer: i64) -> Chain {
        if is_small(integer) {
            return smallvec![(self.small_constant, integer)];
        }
        if let Some(code) = machine.find_insn(Code::Set, machine.target.word_mode(), &[Leaf::Integer(integer)]) {
            return smallvec![(code, integer)];
        }
        let low = low_part(integer);
        let zeros = integer.trailing_zeros();
        let is_narrow = |integer| Mode::SI.wrap(integer) == integer;
        let (rest, step) = if low != 0 && !is_narrow(integer >> zeros) {
            (integer.wrapping_sub(low), (self.add_immediate, low))
        } else if zeros > immediate::BITS
            && !is_small(integer >> zeros)
            && is_narrow(integer >> (zeros - immediate::BITS))
        {
            // Twelve zeros come free with an upper immediate.
            (integer >> (zeros - immediate::BITS), (self.shift_left, i64::from(zeros - immediate::BITS)))
        } else {
            (integer >> zeros, (self.shift_left, zeros.into()))
        };
        assert_ne!(rest, integer, "the description cannot load every 32-bit constant");
        let mut chain = self.chain_from_top(machine, rest);
        chain.push(step);
        chain
    }
}
