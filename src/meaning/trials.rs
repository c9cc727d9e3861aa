//! Inputs on which to run formulas. They are the same on every run, and only ever rule a match out.

use fastrand::Rng;
use rcc_machine::evaluate::signed;
use rcc_machine::{Code, Mode};
use rcc_opt::analysis::Known;
use smallvec::SmallVec;

use crate::formula::{Formula, Graph, NodeId};

/// Each is sign-extended from its mode.
pub type Inputs = SmallVec<[u128; 4]>;

/// How many trials make a fingerprint, and how many more a candidate must pass before it is worth a proof.
pub const QUICK: usize = 4;
pub const THOROUGH: usize = 64;

/// The values that an input may have: those that are the extension of its low bits. Few sets are told apart, so that
/// what is worked out for one input serves many.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Domain {
    pub mode: Mode,
    bits: u32,
    is_signed: bool,
}

impl Domain {
    pub fn whole(mode: Mode) -> Domain {
        Domain { mode, bits: mode.bits(), is_signed: true }
    }

    pub fn of(mode: Mode, known: Known) -> Domain {
        // Nothing is known of most values.
        if known.min < i64::from(i16::MIN) && mode <= Mode::SI {
            return Domain::whole(mode);
        }
        let narrow = [(1, false), (8, false), (8, true), (16, false), (16, true), (31, false), (32, false), (32, true)];
        let fits = |&(bits, is_signed): &(u32, bool)| {
            let max = (1_i64 << (bits - u32::from(is_signed))) - 1;
            bits < mode.bits() && known.max <= max && known.min >= if is_signed { !max } else { 0 }
        };
        narrow.into_iter().find(fits).map_or(Domain::whole(mode), |(bits, is_signed)| Domain { mode, bits, is_signed })
    }

    /// A member of the set. Each member stands for itself.
    pub fn project(self, bits: u128) -> u128 {
        let unused = 128 - self.bits;
        if self.is_signed { ((bits << unused) as i128 >> unused) as u128 } else { bits << unused >> unused }
    }

    /// The same, as a formula of that input.
    pub fn input(self, graph: &mut Graph, index: usize) -> NodeId {
        let (input, unused) = (graph.input(index, self.mode), i64::from(self.mode.bits() - self.bits));
        if unused == 0 {
            return input;
        }
        let raised = graph.with_constant(Code::Ashift, input, unused);
        graph.with_constant(if self.is_signed { Code::Ashiftrt } else { Code::Lshiftrt }, raised, unused)
    }
}

/// Two trials have numbers of every size, one has small ones and one middling ones, so that a limit is both met and missed.
pub fn quick(domains: &[Domain]) -> [Inputs; QUICK] {
    let mut random = Rng::with_seed(1);
    [128, 128, 7, 15].map(|bits| {
        let mut draw = |domain: &Domain| domain.project((random.i128(..) >> (128 - bits)) as u128);
        domains.iter().map(&mut draw).collect()
    })
}

/// The numbers at which operations change their behaviour: first the formula's own constants, then their negations, at which
/// a test of a range starts, and then any.
pub fn thorough<'a>(domains: &'a [Domain], formula: &Formula) -> impl Iterator<Item = Inputs> + use<'a> {
    const MOST_OWN: usize = THOROUGH / 8;
    let constants: Vec<i128> = formula.constants().map(i128::from).collect();
    let mut random = Rng::with_seed(2);
    let own = &constants[..constants.len().min(MOST_OWN)];
    let own: Vec<i128> = own.iter().copied().chain(own.iter().map(|constant| -constant)).collect();
    let trial = move |number: usize| {
        let mut inputs = Inputs::new();
        for domain in domains {
            let power = 1_u128 << random.u32(..domain.bits);
            let top = 1_u128 << (domain.bits - 1);
            let bits = match (own.get(number), random.u8(..10)) {
                (Some(&constant), _) if number < own.len() / 2 || inputs.is_empty() => constant as u128,
                (_, 0 | 1) if !constants.is_empty() => {
                    (constants[random.usize(..constants.len())] + random.i128(-1..=1)) as u128
                }
                (_, 2) if !inputs.is_empty() => inputs[random.usize(..inputs.len())],
                (_, 2 | 3) => random.i128(-1..=2) as u128,
                (_, 4) => top.wrapping_add_signed(random.i128(-2..=1)),
                (_, 5) => power.wrapping_add_signed(random.i128(-1..=0)),
                (_, 6 | 7) => (signed(domain.mode, random.u128(..)) >> random.u32(..domain.mode.bits())) as u128,
                _ => random.u128(..),
            };
            inputs.push(domain.project(bits));
        }
        inputs
    };
    (0..THOROUGH).map(trial)
}
