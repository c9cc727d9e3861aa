//! The normal form of arithmetic: a sum of bits with whole weights, modulo a power of two.
//!
//! Any order of additions, any factoring, and any spelling of an extension or of a product by a constant come to the same
//! weights. The adders that are then built for them are the same gates, and the low columns of those do not depend on how
//! many columns there are.

use std::collections::{BTreeMap, VecDeque};

use super::circuit::{Bit, Circuit};

#[derive(Clone, PartialEq, Eq)]
pub struct Weights {
    pub width: u32,
    pub constant: u128,
    /// No bit is inverted, and no weight is zero.
    pub terms: BTreeMap<Bit, u128>,
}

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The digits of a number, lowest first, each 0, 1 or -1, with as few as can be that are not 0.
pub fn signed_digits(mut number: u128, width: u32) -> impl Iterator<Item = i8> {
    (0..width).map(move |_| {
        let digit = if number & 1 == 0 { 0 } else { 2 - (number & 3) as i8 };
        number = number.wrapping_sub(digit as u128) >> 1;
        digit
    })
}

impl Weights {
    pub fn constant(width: u32, constant: u128) -> Weights {
        Weights { width, constant: constant & mask(width), terms: BTreeMap::new() }
    }

    pub fn of_bits(bits: &[Bit]) -> Weights {
        let mut weights = Weights::constant(bits.len() as u32, 0);
        bits.iter().zip(0..).for_each(|(&bit, position)| weights.add_bit(bit, 1 << position));
        weights
    }

    pub fn add_bit(&mut self, bit: Bit, mut weight: u128) {
        if bit.is_inverted() {
            self.constant = self.constant.wrapping_add(weight) & mask(self.width);
            weight = weight.wrapping_neg();
        }
        if !bit.is_constant() {
            let sum = self.terms.remove(&bit.plain()).unwrap_or(0).wrapping_add(weight) & mask(self.width);
            self.terms.extend((sum != 0).then_some((bit.plain(), sum)));
        }
    }

    pub fn add(&mut self, other: &Weights, factor: u128) {
        self.add_bit(Bit::TRUE, other.constant.wrapping_mul(factor));
        other.terms.iter().for_each(|(&bit, weight)| self.add_bit(bit, weight.wrapping_mul(factor)));
    }

    pub fn times(&self, other: &Weights, circuit: &mut Circuit) -> Weights {
        let mut product = Weights::constant(self.width, 0);
        product.add(other, self.constant);
        for (&bit, weight) in &self.terms {
            product.add_bit(bit, weight.wrapping_mul(other.constant));
            for (&other_bit, other_weight) in &other.terms {
                let weight = weight.wrapping_mul(*other_weight) & mask(self.width);
                if weight != 0 {
                    product.add_bit(circuit.and(bit, other_bit), weight);
                }
            }
        }
        product
    }

    fn signed(&self, weight: u128) -> i128 {
        (weight << (128 - self.width)) as i128 >> (128 - self.width)
    }

    /// The least and the greatest that the terms can add up to, with their weights read by `value`.
    fn reach(&self, value: impl Fn(u128) -> i128) -> Option<(i128, i128)> {
        self.terms.values().map(|&weight| value(weight)).try_fold((0_i128, 0_i128), |(least, greatest), weight| {
            Some((least.checked_add(weight.min(0))?, greatest.checked_add(weight.max(0))?))
        })
    }

    /// The weights of the value's extension to more bits, if the sum never wraps.
    pub fn extended(&self, width: u32, is_signed: bool) -> Option<Weights> {
        let modulus = 1_i128.checked_shl(self.width).filter(|&modulus| modulus > 0 && modulus < i128::MAX / 4)?;
        let floor = if is_signed { -modulus / 2 } else { 0 };
        // Half the modulus is its own negative, so it may be read either way.
        [-modulus / 2, modulus / 2].into_iter().find_map(|half| {
            let value = |weight: u128| if weight as i128 == modulus / 2 { half } else { self.signed(weight) };
            let (least, greatest) = self.reach(value)?;
            let constant = floor - least + (self.constant as i128 + least - floor).rem_euclid(modulus);
            (constant + greatest < floor + modulus).then(|| {
                let mut wide = Weights::constant(width, constant as u128);
                self.terms.iter().for_each(|(&bit, &weight)| wide.add_bit(bit, value(weight) as u128));
                wide
            })
        })
    }

    /// Adds the terms up. Above the bits that the sum can need, the rest are zeros or copies of its sign.
    pub fn bits(&self, circuit: &mut Circuit) -> Vec<Bit> {
        let constant = self.signed(self.constant);
        let range = self.reach(|weight| self.signed(weight));
        let range =
            range.and_then(|(least, greatest)| Some((least.checked_add(constant)?, greatest.checked_add(constant)?)));
        let length = |number: i128| 128 - (number ^ number >> 127).leading_zeros();
        let needed =
            range.map_or(self.width, |(least, greatest)| length(least).max(length(greatest)) + u32::from(least < 0));
        let mut bits = self.add_columns(needed.min(self.width), circuit);
        let is_nonnegative = range.is_some_and(|(least, _)| least >= 0);
        let filler = if is_nonnegative { Bit::FALSE } else { bits[bits.len() - 1] };
        bits.resize(self.width as usize, filler);
        bits
    }

    fn add_columns(&self, width: u32, circuit: &mut Circuit) -> Vec<Bit> {
        let mut columns = vec![VecDeque::new(); width as usize + 1];
        let mut constant = self.constant;
        for (&bit, &weight) in &self.terms {
            for (column, digit) in (0..).zip(signed_digits(weight, width)).filter(|&(_, digit)| digit != 0) {
                circuit.mark(bit, |variable| _ = variable.column.get_or_insert(column));
                columns[column as usize].push_back(bit.inverted_if(digit < 0));
                constant = constant.wrapping_sub(u128::from(digit < 0) << column);
            }
        }
        let sum_of = |index: usize| {
            let mut column = std::mem::take(&mut columns[index]);
            column.extend((constant >> index & 1 != 0).then_some(Bit::TRUE));
            while column.len() > 1 {
                let added = [(); 3].map(|()| column.pop_front().unwrap_or(Bit::FALSE));
                let partial = circuit.xor(added[0], added[1]);
                // A sum of more terms then builds on the gates of one of fewer.
                column.push_front(circuit.xor(partial, added[2]));
                if index + 1 < width as usize {
                    let carry = circuit.majority(added);
                    columns[index + 1].extend((carry != Bit::FALSE).then_some(carry));
                }
            }
            column.pop_front().unwrap_or(Bit::FALSE)
        };
        (0..width as usize).map(sum_of).collect()
    }
}
