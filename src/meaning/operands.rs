//! The ways to give an instruction its operands, from the leaves and the constants of a cut.

use rcc_base::Arrange;
use rcc_machine::{Code, Mode};
use smallvec::SmallVec;

use crate::catalogue::{Instruction, Place};
use crate::formula::{Graph, NodeId};
use crate::trials::Domain;

/// What an operand is given. A number is that of a leaf.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Source {
    Leaf(u8),
    /// An SI value on RV64, with zeros above it.
    Unsigned(u8),
    Low(u8),
    High(u8),
    Constant(i64),
}

pub type Sources = SmallVec<[Source; 4]>;
type Choices = SmallVec<[Source; 8]>;

impl Source {
    pub fn leaf(self) -> Option<u8> {
        match self {
            Source::Leaf(leaf) | Source::Unsigned(leaf) | Source::Low(leaf) | Source::High(leaf) => Some(leaf),
            Source::Constant(_) => None,
        }
    }

    pub fn constant(self) -> Option<i64> {
        if let Source::Constant(constant) = self { Some(constant) } else { None }
    }

    pub fn value(self, leaves: &[u128], word: Mode) -> u128 {
        match self {
            Source::Leaf(leaf) | Source::Low(leaf) => leaves[usize::from(leaf)],
            Source::Unsigned(leaf) => leaves[usize::from(leaf)] & Mode::SI.mask(),
            Source::High(leaf) => leaves[usize::from(leaf)] >> word.bits(),
            Source::Constant(constant) => i128::from(constant) as u128,
        }
    }

    pub fn node(self, leaves: &[NodeId], graph: &mut Graph, word: Mode) -> NodeId {
        match self {
            Source::Leaf(leaf) | Source::Low(leaf) => leaves[usize::from(leaf)],
            Source::Unsigned(leaf) => graph.resize(leaves[usize::from(leaf)], word, false),
            Source::High(leaf) => graph.operation(Code::Hi, word, &[leaves[usize::from(leaf)]]),
            Source::Constant(constant) => graph.integer(Mode::DI, constant),
        }
    }
}

/// What a place may be given. Zero may always be, and so may `constants` if it takes any.
fn choices(place: &Place, domains: &[Domain], constants: &[i64], word: Mode) -> Choices {
    let mut choices = Choices::new();
    for (leaf, mode) in (0..).zip(domains.iter().map(|domain| domain.mode)) {
        let is_double = mode.bits() == 2 * word.bits();
        match *place {
            Place::Word(own) if mode < own => choices.extend([Source::Leaf(leaf), Source::Unsigned(leaf)]),
            Place::Word(own) if mode == own => choices.push(Source::Leaf(leaf)),
            Place::Word(own) if own == word && is_double => choices.extend([Source::Low(leaf), Source::High(leaf)]),
            Place::Pair | Place::Held(_) if is_double => choices.push(Source::Leaf(leaf)),
            _ => {}
        }
    }
    if constants.is_empty() && !matches!(place, Place::Immediate(Some(_))) {
        choices.push(Source::Constant(0));
        return choices;
    }
    let mut numbers: SmallVec<[i64; 8]> = match place {
        Place::Immediate(Some(values)) => SmallVec::from_slice(values),
        // A subtraction is an addition, and a limit may be tested from either side.
        Place::Immediate(None) => constants
            .iter()
            .flat_map(|&it| [it, it.wrapping_neg(), it.wrapping_add(1), it.wrapping_sub(1)])
            .chain([0])
            .collect(),
        Place::Word(mode) => constants.iter().map(|&constant| mode.wrap(constant)).chain([0]).collect(),
        _ => constants.iter().copied().chain([0]).collect(),
    };
    numbers.arrange();
    numbers.dedup();
    choices.extend(numbers.into_iter().map(Source::Constant));
    choices
}

/// Calls `visit` with each way to give an instruction all of the leaves and at least `least` of the constants, of which at
/// most `loads` are in registers.
pub fn each_assignment(
    instruction: &Instruction,
    domains: &[Domain],
    (constants, least, loads): (&[i64], usize, usize),
    word: Mode,
    visit: &mut dyn FnMut(&Sources),
) {
    if instruction.register_count() < domains.len() {
        return;
    }
    let spare = loads.min(instruction.register_count() - domains.len());
    let room = Room { registers: instruction.register_count(), fields: open_fields(instruction), loads: spare };
    if room.fields + spare < least {
        return;
    }
    let of_place = |place: &Place| {
        let takes_constants = spare > 0 || matches!(place, Place::Immediate(_));
        let mut choices = choices(place, domains, if takes_constants { constants } else { &[] }, word);
        // Zeros above a leaf mean nothing to an instruction that reads only low halves.
        if instruction.outputs.iter().all(|output| output.is_narrow) {
            choices.retain(|source| !matches!(source, Source::Unsigned(_)));
        }
        choices
    };
    let choices: SmallVec<[Choices; 4]> = instruction.inputs.iter().map(of_place).collect();
    let mut assigner = Assigner { instruction, choices: &choices, sources: Sources::new(), visit };
    assigner.extend((1 << domains.len()) - 1, least, room);
}

/// What is left of an instruction's registers and open fields, and how many more constants may be loaded.
#[derive(Clone, Copy)]
struct Room {
    registers: usize,
    fields: usize,
    loads: usize,
}

struct Assigner<'a> {
    instruction: &'a Instruction,
    choices: &'a [Choices],
    sources: Sources,
    visit: &'a mut dyn FnMut(&Sources),
}

impl Assigner<'_> {
    /// `unused` has a bit for each leaf that still needs a place, and `wanted` constants do too.
    fn extend(&mut self, unused: u32, wanted: usize, mut room: Room) {
        let Some(place) = self.instruction.inputs.get(self.sources.len()) else { return (self.visit)(&self.sources) };
        let (is_register, is_open) = (!matches!(place, Place::Immediate(_)), matches!(place, Place::Immediate(None)));
        room.registers -= usize::from(is_register);
        room.fields -= usize::from(is_open);
        let needed = unused.count_ones() as usize;
        for &source in &self.choices[self.sources.len()] {
            let is_given = (is_register || is_open) && source.constant().is_some_and(|constant| constant != 0);
            let placed = unused & source.leaf().map_or(0, |leaf| 1 << leaf);
            let wanted = wanted.saturating_sub(is_given.into());
            if let Some(loads) = room.loads.checked_sub((is_given && is_register).into())
                && let Some(spare) = room.registers.checked_sub(needed - usize::from(placed != 0))
                && room.fields + spare.min(loads) >= wanted
            {
                self.sources.push(source);
                self.extend(unused & !placed, wanted, Room { loads, ..room });
                self.sources.pop();
            }
        }
    }
}

/// How many of its fields take their values from the code.
pub fn open_fields(instruction: &Instruction) -> usize {
    instruction.inputs.iter().filter(|place| **place == Place::Immediate(None)).count()
}
