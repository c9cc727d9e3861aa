//! Decides which cuts are replaced. Those that gain most go first, and a proof is sought only for one that is about to be
//! taken.

use std::cell::LazyCell;
use std::rc::Rc;

use rcc_base::Arrange;
use rcc_codegen::Context;
use rcc_codegen::select::estimate::Estimator;
use rcc_machine::SIMPLE_COST;
use rcc_opt::analysis::{Facts, is_tracked};
use rcc_rtl::analysis::{ControlFlow, Dominators, Loops, use_counts};
use rcc_rtl::{Block, Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Terms;
use super::explain::Explanation;
use crate::catalogue::Place;
use crate::cuts::{Cut, Cutter, Goal, Limits, Part};
use crate::flatten::Reader;
use crate::operands::Source;
use crate::prove::Verdict;
use crate::regions::{self, Region};
use crate::search::{Candidate, Match, Question, Searcher, Taker};
use crate::trials::Domain;

/// A cut may have this many parts more than the largest instruction suggests, and no more than the most.
const SPARE_PARTS: usize = 8;
const MOST_PARTS: usize = 200;
/// How many times a loop is taken to go round.
const TURNS: f32 = 8.0;

pub struct Replacement {
    pub root: Part,
    pub goal: Goal,
    pub cut: Cut,
    pub candidate: Candidate,
    pub needs_extension: bool,
    pub gain: f32,
}

pub struct Decision {
    pub regions: Vec<Region>,
    /// Those in one list share one instruction, and are in the order of their roots.
    pub replacements: Vec<Vec<Replacement>>,
    /// Some match lost to another that it overlaps, and a part of it may still match.
    pub has_left_some: bool,
    /// The roots that nothing matched. Another round has no reason to look at them again.
    pub barren: Vec<rcc_rtl::Insn>,
}

struct Offer {
    root: Part,
    cut: Cut,
    question: Rc<Question>,
    matches: Rc<[Match]>,
    index: usize,
    saving: u32,
    cost: u32,
}

impl Offer {
    fn found(&self) -> &Match {
        &self.matches[self.index]
    }
}

/// How often a block runs, roughly.
pub fn weight(loops: &Loops, block: Block, context: &Context) -> f32 {
    if context.options.for_size { 1.0 } else { TURNS.powi(loops.depth(block) as i32) }
}

pub fn decide(
    function: &Function,
    context: &Context,
    searcher: &mut Searcher,
    terms: Terms,
    is_barren: &cranelift_entity::SecondaryMap<rcc_rtl::Insn, bool>,
    explanation: &mut Explanation,
) -> Decision {
    let flow = ControlFlow::of(function);
    let dominators = Dominators::of(&flow);
    let (loops, uses) = (Loops::of(&flow), use_counts(function));
    let reader = Reader::new(function, context, &flow, &loops);
    let regions = regions::find(&reader, &dominators, &uses);
    let facts = LazyCell::new(|| Facts::analyze(function, context, &flow, &dominators));
    // Many functions ask only about what they load or are given, and then need no analysis.
    let known = |value: Value| Facts::of_source(function, value).unwrap_or_else(|| facts.of(function, value));
    let domain = |value: Value| match function.mode(value) {
        mode if is_tracked(mode) => Domain::of(mode, known(value)),
        mode => Domain::whole(mode),
    };
    let cutter = Cutter::new(&reader, &regions, &uses, Estimator::new(function, context, &loops));
    let limits = Chooser::limits_of(searcher);
    let mut chooser = Chooser { context, cutter, searcher, terms, limits, domain: &domain };

    let (mut offers, mut barren) = (Vec::new(), Vec::new());
    let mut roots = chooser.cutter.roots();
    if terms.needs_double_word {
        chooser.cutter.keep_those_with_double_words(&mut roots);
    }
    for (root, goal) in roots {
        if matches!(root, Part::Insn(insn) if is_barren[insn]) {
            continue;
        }
        let count = offers.len();
        chooser.offers(root, goal, &mut offers);
        if let (Part::Insn(insn), true) = (root, offers.len() == count) {
            barren.push(insn);
        }
        if context.options.question.is_some() {
            explanation.consider(&mut chooser, root, goal);
        }
    }
    let (replacements, has_left_some) = chooser.settle(offers);
    drop(chooser);
    Decision { regions, replacements, has_left_some, barren }
}

pub struct Chooser<'a, 'c> {
    pub context: &'a Context<'c>,
    pub cutter: Cutter<'a>,
    pub searcher: &'a mut Searcher,
    terms: Terms,
    pub limits: Limits,
    domain: &'a dyn Fn(Value) -> Domain,
}

/// What the replacements so far have taken, and what they rely on.
#[derive(Default)]
struct Claims {
    parts: FxHashSet<Part>,
    /// Of the regions that go.
    blocks: FxHashSet<Block>,
    /// The blocks that have a root, or that define a leaf.
    needed_blocks: FxHashSet<Block>,
    leaves: FxHashSet<Value>,
    /// The values that are no longer computed, since a region that they may come from has gone.
    lost: FxHashSet<Value>,
}

impl Chooser<'_, '_> {
    fn limits_of(searcher: &Searcher) -> Limits {
        let instructions = searcher.instructions.iter();
        let leaves = instructions.clone().map(|instruction| instruction.register_count()).max().unwrap_or(0);
        let parts = instructions.map(|instruction| instruction.size).max().unwrap_or(0);
        Limits { leaves, parts: (parts + SPARE_PARTS).min(MOST_PARTS) }
    }

    pub fn question(&mut self, root: Part, goal: Goal, cut: &mut Cut) -> Question {
        let formula = self.cutter.formula(root, &mut cut.leaves);
        Question {
            formula,
            domains: cut.leaves.iter().map(|&leaf| (self.domain)(leaf)).collect(),
            goal,
            may_choose: cut.may_choose,
        }
    }

    /// With the constants that it needs in registers. In a loop, those are likely to be loaded once outside.
    pub fn cost(&self, root: Part, found: &Match) -> u32 {
        let instruction = &self.searcher.instructions[found.candidate.instruction];
        let block = self.cutter.reader.function[self.cutter.place(root)].block;
        let mut cost = found.cost;
        for (index, (source, place)) in found.candidate.sources.iter().zip(&instruction.inputs).enumerate() {
            if let (Some(constant), false) = (source.constant(), matches!(place, Place::Immediate(_))) {
                // One that is overwritten must be made afresh each time, even if it is zero.
                let least = if instruction.tied == Some(index) { rcc_machine::SIMPLE_COST } else { 0 };
                cost += self.cutter.estimator.integer(constant, block).max(least);
            }
        }
        cost
    }

    fn least_gain(&self, cut: &Cut) -> u32 {
        let has_region = cut.dying.iter().any(|part| matches!(part, Part::Region(_)));
        self.terms.least_gains[usize::from(!has_region)]
    }

    fn shares_cost(&self, instruction: usize) -> bool {
        self.searcher.instructions[instruction].outputs.iter().filter(|output| output.result.is_some()).count() > 1
    }

    /// Whether a cut reads only what its turn loads, and has no loop of its own.
    fn may_be_lanes(&self, cut: &Cut) -> bool {
        let Reader { function, loops, .. } = self.cutter.reader;
        let has_loop = |part: &Part| match *part {
            Part::Region(index) => self.cutter.regions[index].blocks.iter().any(|&it| loops.is_header(it)),
            _ => false,
        };
        cut.leaves.iter().all(|&leaf| function.definition(leaf).is_some_and(|data| data.op == Op::Load))
            && !cut.dying.iter().any(has_loop)
    }

    fn takers(&self, goal: Goal, is_spared: bool) -> Rc<[Taker]> {
        let machine = self.context.machine;
        let mut takers = Vec::new();
        for (index, instruction) in self.searcher.instructions.iter().enumerate() {
            let mut serving = instruction.outputs.iter().filter(|output| goal.is_served_by(output, machine)).peekable();
            let is_allowed = self.terms.uses_held_registers || instruction.held().is_empty();
            if serving.peek().is_some() && is_allowed && !(is_spared && instruction.is_vendors) {
                // A result that shares the cost still stands for its own operations, so one of several is no match.
                let is_compound = serving.clone().all(|output| output.formula.costly_operation_count() > 1);
                let share = SIMPLE_COST * u32::from(is_compound);
                let taker = Taker {
                    cost: if self.shares_cost(index) { share } else { instruction.cost },
                    registers: instruction.register_count(),
                    only_chooses: serving.all(|output| output.is_choice),
                };
                if !takers.contains(&taker) {
                    takers.push(taker);
                }
            }
        }
        takers.into()
    }

    fn offers(&mut self, root: Part, goal: Goal, offers: &mut Vec<Offer>) {
        if goal == Goal::Condition && !self.terms.selects_branches {
            return;
        }
        let (machine, reader) = (self.context.machine, self.cutter.reader);
        let is_spared =
            self.terms.spares_loops && reader.loops.depth(reader.function[self.cutter.place(root)].block) > 0;
        let key = (goal, is_spared, self.terms.uses_held_registers);
        let takers = self.searcher.takers.get(&key).cloned().unwrap_or_else(|| {
            let takers = self.takers(goal, is_spared);
            self.searcher.takers.insert(key, takers.clone());
            takers
        });
        let Some(cheapest) = takers.iter().map(|taker| taker.cost).min() else { return };
        let least_gain = self.terms.least_gains[usize::from(self.cutter.regions.is_empty())];
        let leaves = takers.iter().map(|taker| taker.registers).max().unwrap_or(0);
        for cut in &mut self.cutter.cuts(root, Limits { leaves, ..self.limits }, cheapest + least_gain) {
            let (gain, leaves) = (self.least_gain(cut), cut.leaves.len());
            let may_take = |taker: &Taker| {
                cut.worth >= taker.cost + gain && leaves <= taker.registers && (cut.may_choose || !taker.only_chooses)
            };
            if !takers.iter().any(may_take) || is_spared && self.may_be_lanes(cut) {
                continue;
            }
            let question = self.question(root, goal, cut);
            let matches = self.searcher.matches(machine, &question);
            if matches.iter().all(Match::is_refuted) {
                continue;
            }
            let (question, saving) = (Rc::new(question), self.cutter.saving(cut));
            for (index, found) in matches.iter().enumerate() {
                if self.terms.uses_held_registers
                    || self.searcher.instructions[found.candidate.instruction].held().is_empty()
                {
                    let (cut, question, matches) = (cut.clone(), question.clone(), matches.clone());
                    offers.push(Offer { root, cut, question, matches, index, saving, cost: self.cost(root, found) });
                }
            }
        }
    }

    /// Offers for different results of one instruction, with the same operands and in one block, go together.
    fn bundles(&self, offers: Vec<Offer>) -> Vec<Vec<Offer>> {
        let function = self.cutter.reader.function;
        let mut bundles: Vec<Vec<Offer>> = Vec::new();
        let mut open: FxHashMap<_, usize> = FxHashMap::default();
        for offer in offers {
            let candidate = &offer.found().candidate;
            let is_value = matches!(offer.root, Part::Insn(insn) if matches!(function[insn].op, Op::Pure(_)));
            if is_value && self.shares_cost(candidate.instruction) {
                let operand = |source: &Source| match source.leaf() {
                    Some(leaf) => (std::mem::discriminant(source), Ok(offer.cut.leaves[usize::from(leaf)])),
                    None => (std::mem::discriminant(source), Err(source.constant())),
                };
                let operands: SmallVec<[_; 4]> = candidate.sources.iter().map(operand).collect();
                let key = (function[self.cutter.place(offer.root)].block, candidate.instruction, operands);
                let index = *open.entry(key).or_insert(bundles.len());
                let is_apart = |other: &Offer| !other.cut.dying.iter().any(|part| offer.cut.dying.contains(part));
                if let Some(bundle) = bundles.get_mut(index).filter(|bundle| bundle.iter().all(is_apart)) {
                    bundle.push(offer);
                    continue;
                }
            }
            bundles.push(vec![offer]);
        }
        bundles
    }

    fn settle(&mut self, offers: Vec<Offer>) -> (Vec<Vec<Replacement>>, bool) {
        let gain =
            |bundle: &[Offer]| bundle.iter().map(|offer| offer.saving).sum::<u32>().saturating_sub(bundle[0].cost);
        let mut bundles = self.bundles(offers);
        bundles.retain(|bundle| gain(bundle) >= self.least_gain(&bundle[0].cut));
        // Of equal gains the later root goes first, so that a chain is covered from its end.
        bundles.arrange_by_key(|bundle| gain(bundle));

        let (reader, machine) = (self.cutter.reader, self.context.machine);
        let (mut claims, mut replacements, mut has_left_some) = (Claims::default(), Vec::new(), false);
        for bundle in bundles.into_iter().rev() {
            if !bundle.iter().all(|offer| self.is_free(offer, &claims)) {
                has_left_some |= !claims.parts.contains(&bundle[0].root) && gain(&bundle) > SIMPLE_COST;
                continue;
            }
            let is_proved = |offer: &Offer| {
                let (word, question, found) = (reader.function.word_mode(), &offer.question, offer.found());
                !self.searcher.is_refuted_like_another(word, question, &offer.matches, found)
                    && *self.searcher.verdict(machine, question, found) == Verdict::Equal
            };
            if !bundle.iter().all(is_proved) || !self.context.spend_fuel() {
                continue;
            }
            let block = reader.function[self.cutter.place(bundle[0].root)].block;
            let share = gain(&bundle) as f32 * weight(reader.loops, block, self.context) / bundle.len() as f32;
            let replacement = |offer: Offer| {
                self.claim(&offer, &mut claims);
                let (candidate, needs_extension) = (offer.found().candidate.clone(), offer.found().needs_extension);
                Replacement {
                    root: offer.root,
                    goal: offer.question.goal,
                    cut: offer.cut,
                    candidate,
                    needs_extension,
                    gain: share,
                }
            };
            replacements.push(bundle.into_iter().map(replacement).collect());
        }
        (replacements, has_left_some)
    }

    fn dying_regions<'o>(&'o self, offer: &'o Offer) -> impl Iterator<Item = (&'o Region, bool)> {
        offer.cut.dying.iter().filter_map(|&part| match part {
            Part::Region(index) => Some((&self.cutter.regions[index], part == offer.root)),
            Part::Insn(_) => None,
        })
    }

    /// The blocks that must stay: those of what dies, and those that define the leaves.
    fn needed_blocks<'o>(&'o self, offer: &'o Offer) -> impl Iterator<Item = Block> + 'o {
        let function = self.cutter.reader.function;
        let of_parts = offer.cut.dying.iter().map(|&part| function[self.cutter.place(part)].block);
        of_parts.chain(offer.cut.leaves.iter().filter_map(|&leaf| function.defining_block(leaf)))
    }

    /// A region within a cut is simply dropped, so nothing that dies with it can be another cut's leaf.
    fn lost_values(&self, offer: &Offer) -> Vec<Value> {
        if self.dying_regions(offer).all(|(_, is_root)| is_root) {
            return Vec::new();
        }

        offer
            .cut
            .dying
            .iter()
            .filter(|&&part| part != offer.root)
            .filter_map(|&part| self.cutter.value_of(part))
            .collect()
    }

    fn is_free(&self, offer: &Offer, claims: &Claims) -> bool {
        let is_unneeded =
            |(region, _): (&Region, bool)| !region.blocks.iter().any(|block| claims.needed_blocks.contains(block));
        // A region's terminator is also a root of its own.
        let terminators = offer.cut.dying.iter().map(|&part| Part::Insn(self.cutter.place(part)));
        !offer.cut.dying.iter().copied().chain(terminators).any(|part| claims.parts.contains(&part))
            && !self.needed_blocks(offer).any(|block| claims.blocks.contains(&block))
            && !offer.cut.leaves.iter().any(|leaf| claims.lost.contains(leaf))
            && self.dying_regions(offer).all(is_unneeded)
            && !self.lost_values(offer).iter().any(|value| claims.leaves.contains(value))
    }

    fn claim(&self, offer: &Offer, claims: &mut Claims) {
        claims.parts.extend(offer.cut.dying.iter().flat_map(|&part| [part, Part::Insn(self.cutter.place(part))]));
        claims.needed_blocks.extend(self.needed_blocks(offer));
        claims.leaves.extend(&offer.cut.leaves);
        claims.blocks.extend(self.dying_regions(offer).flat_map(|(region, _)| &region.blocks));
        claims.lost.extend(self.lost_values(offer));
    }
}
