//! Functions of bits. Each bit is the exclusive or of a set of gates, so whatever is built from xors, shifts and masks has
//! just one form: a row of its matrix. Equal gates are one gate.

use indexmap::IndexSet;
use rcc_base::Arrange;
use rustc_hash::FxBuildHasher;

/// The number of a set of gates, and in the lowest bit whether their sum is inverted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of(value: bool) -> Bit {
        Bit(value.into())
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    pub fn plain(self) -> Bit {
        Bit(self.0 & !1)
    }

    pub fn inverted_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }

    pub fn sum(self) -> usize {
        self.0 as usize / 2
    }
}

impl std::ops::Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Gate {
    /// That one of the circuit's variables.
    Variable(u32),
    And([Bit; 2]),
    Choice([Bit; 3]),
    Majority([Bit; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::Variable(_) => &[],
            Gate::And(operands) => operands,
            Gate::Choice(operands) | Gate::Majority(operands) => operands,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Variable {
    /// The input that it is a bit of, unless it stands for something unknown.
    pub input: Option<u32>,
    pub position: u32,
    /// The column in which it was first added or compared. Bits that meet there belong together in a decision diagram.
    pub column: Option<u32>,
    /// It is part of a shift's count or of a table's index.
    pub steers: bool,
}

/// Gates follow those that they read.
pub struct Circuit {
    pub gates: IndexSet<Gate, FxBuildHasher>,
    sums: IndexSet<Box<[u32]>, FxBuildHasher>,
    pub variables: Vec<Variable>,
}

impl Circuit {
    pub fn new() -> Circuit {
        // That is room for a few operations on words.
        const GATES: usize = 256;
        let mut sums = IndexSet::with_capacity_and_hasher(GATES, FxBuildHasher);
        sums.insert(Box::default());
        Circuit { gates: IndexSet::with_capacity_and_hasher(GATES, FxBuildHasher), sums, variables: Vec::new() }
    }

    pub fn terms(&self, bit: Bit) -> &[u32] {
        &self.sums[bit.sum()]
    }

    pub fn sum_count(&self) -> usize {
        self.sums.len()
    }

    fn sum_of(&mut self, terms: &[u32]) -> Bit {
        let index = self.sums.get_index_of(terms).unwrap_or_else(|| self.sums.insert_full(terms.into()).0);
        Bit(2 * index as u32)
    }

    fn gate(&mut self, gate: Gate) -> Bit {
        let index = self.gates.insert_full(gate).0;
        self.sum_of(&[index as u32])
    }

    pub fn variable(&mut self, input: Option<u32>, position: u32) -> Bit {
        self.variables.push(Variable { input, position, column: None, steers: false });
        self.gate(Gate::Variable(self.variables.len() as u32 - 1))
    }

    /// Changes each variable that the bit is a sum of.
    pub fn mark(&mut self, bit: Bit, change: impl Fn(&mut Variable)) {
        for &term in &self.sums[bit.sum()] {
            if let Gate::Variable(variable) = self.gates[term as usize] {
                change(&mut self.variables[variable as usize]);
            }
        }
    }

    pub fn xor(&mut self, left: Bit, right: Bit) -> Bit {
        if left.is_constant() || right.is_constant() || left.plain() == right.plain() {
            return Bit(left.0 ^ right.0);
        }
        let mut terms: smallvec::SmallVec<[u32; 32]> =
            self.terms(left).iter().chain(self.terms(right)).copied().collect();
        terms.arrange();
        let odd = terms.chunk_by(|first, second| first == second).filter(|run| run.len() == 1);
        let odd: smallvec::SmallVec<[u32; 32]> = odd.map(|run| run[0]).collect();
        self.sum_of(&odd).inverted_if(left.is_inverted() != right.is_inverted())
    }

    pub fn and(&mut self, left: Bit, right: Bit) -> Bit {
        match (left.min(right), left.max(right)) {
            (Bit::FALSE, _) => Bit::FALSE,
            (Bit::TRUE, other) => other,
            (first, second) if first == second => first,
            (first, second) if first == !second => Bit::FALSE,
            (first, second) => self.gate(Gate::And([first, second])),
        }
    }

    pub fn or(&mut self, left: Bit, right: Bit) -> Bit {
        !self.and(!left, !right)
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        let mut sorted = bits.to_vec();
        sorted.arrange();
        sorted.dedup();
        sorted.into_iter().fold(Bit::FALSE, |any, bit| self.or(any, bit))
    }

    /// A choice between two bits that have much in common is a sum, as when a CRC's polynomial is added or not.
    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_inverted() {
            return self.choose(!condition, otherwise, then);
        } else if condition == Bit::FALSE {
            return otherwise;
        }
        let difference = self.xor(then, otherwise);
        let size = |bit| self.terms(bit).len();
        if difference.is_constant() || size(difference) < size(then) + size(otherwise) {
            let added = self.and(condition, difference);
            return self.xor(otherwise, added);
        }
        match (then, otherwise) {
            (_, Bit::FALSE | Bit::TRUE) => {
                self.and(condition, then.inverted_if(otherwise == Bit::TRUE)).inverted_if(otherwise == Bit::TRUE)
            }
            (Bit::FALSE | Bit::TRUE, _) => {
                self.and(!condition, otherwise.inverted_if(then == Bit::TRUE)).inverted_if(then == Bit::TRUE)
            }
            _ => self.gate(Gate::Choice([condition, then, otherwise])),
        }
    }

    pub fn majority(&mut self, mut bits: [Bit; 3]) -> Bit {
        bits.arrange();
        match bits {
            [first, second, third] | [third, first, second] if first.plain() == second.plain() => {
                if first == second {
                    first
                } else {
                    third
                }
            }
            [Bit::FALSE, first, second] => self.and(first, second),
            [Bit::TRUE, first, second] => self.or(first, second),
            [first, ..] => self
                .gate(Gate::Majority(bits.map(|bit| bit.inverted_if(first.is_inverted()))))
                .inverted_if(first.is_inverted()),
        }
    }

    /// The gates that the bits depend on, in order.
    pub fn cone(&self, bits: &[Bit]) -> Vec<u32> {
        let mut is_needed = vec![false; self.gates.len()];
        let need = |is_needed: &mut [bool], bit: &Bit| {
            self.terms(*bit).iter().for_each(|&term| is_needed[term as usize] = true)
        };
        bits.iter().for_each(|bit| need(&mut is_needed, bit));
        for index in (0..self.gates.len()).rev() {
            if is_needed[index] {
                self.gates[index].operands().iter().for_each(|bit| need(&mut is_needed, bit));
            }
        }
        (0..).zip(is_needed).filter_map(|(gate, is_needed)| is_needed.then_some(gate)).collect()
    }
}
