//! From the cuts of the hot code to candidates: those that mean the same are one, and those that differ in a small constant
//! also make one with a field for it.

use indexmap::IndexMap;
use rcc_machine::{Code, Mode};
use rcc_meaning::formula::{Formula, Graph, Kind, NodeId};
use rcc_meaning::survey::{Finding, Line, Packing, Site};
use rcc_meaning::trials::{self, Domain};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Limits;
use crate::hardware::estimate::Estimate;

/// The room for a field in an instruction with two registers.
pub const FIELD_BITS: u32 = 7;
/// With fewer different results than this, the trials say too little of a formula.
const TELLING_RESULTS: usize = 4;
/// What an instruction is thought to cost beyond its cycles, in simple instructions: its operands must be in registers.
const OVERHEAD: f64 = 0.5;

#[derive(Clone)]
pub struct Use {
    pub function: String,
    pub insns: Vec<u64>,

    /// The cycles that the code now takes, by estimate.
    spent: f64,
    worth: f64,
}

pub struct Candidate {
    /// Its inputs are the registers, and then any field.
    pub formula: Formula,
    pub registers: usize,
    /// The field's bits, and whether it is signed.
    pub field: Option<(u32, bool)>,
    /// What each lane gives, if it has any.
    pub lanes: Option<(Formula, Packing)>,
    pub estimate: Estimate,
    /// The best come first.
    pub uses: Vec<Use>,
}

impl Candidate {
    fn gain(&self, at: &Use) -> f64 {
        at.spent * (1.0 - (f64::from(self.estimate.cycles()) + OVERHEAD) / at.worth)
    }

    /// Its uses that overlap neither what is covered nor one another.
    pub fn free_uses<'a>(&'a self, covered: &'a FxHashSet<u64>) -> impl Iterator<Item = &'a Use> {
        let mut own = FxHashSet::default();
        self.uses.iter().filter(move |at| {
            let is_free = self.gain(at) > 0.0 && !at.insns.iter().any(|it| covered.contains(it) || own.contains(it));
            if is_free {
                own.extend(at.insns.iter().copied());
            }
            is_free
        })
    }

    /// The cycles that it may save. This only decides what is worth measuring.
    pub fn promise(&self, covered: &FxHashSet<u64>) -> f64 {
        self.free_uses(covered).map(|at| self.gain(at)).sum()
    }
}

pub fn input_modes(formula: &Formula) -> Vec<Mode> {
    let input = |node: &rcc_meaning::formula::Node| {
        if let Kind::Input(index) = node.kind { Some((index, node.mode)) } else { None }
    };
    let mut inputs: Vec<_> = formula.nodes.iter().filter_map(input).collect();
    inputs.sort_unstable();
    inputs.into_iter().map(|(_, mode)| mode).collect()
}

/// A division is too slow for a unit to gain by, and C has no wider type on every target.
fn is_buildable(formula: &Formula) -> bool {
    use Code::*;
    let is_numbered = |index: u32| (index as usize) < input_modes(formula).len();
    formula.nodes.iter().all(|node| match node.kind {
        Kind::Operation(Div | Udiv | Mod | Umod | ZeroExtract | SignExtract | Lo | Hi | Concat | Bitcast) => false,
        Kind::Operation(SmulHighpart | UmulHighpart) => node.mode == Mode::SI,
        Kind::Input(index) => is_numbered(index),
        _ => node.mode <= Mode::DI,
    })
}

/// It is the same for formulas that agree in every trial, in any order of their inputs.
#[derive(PartialEq, Eq, Hash)]
enum Meaning {
    Results(Vec<Mode>, Mode, Vec<Option<u128>>),
    Spelling(Formula),
}

fn meaning(formula: &Formula) -> Meaning {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let modes = input_modes(formula);
    let domains: Vec<_> = modes.iter().map(|&mode| Domain::whole(mode)).collect();
    let trials: Vec<_> = trials::thorough(&domains, &Formula { nodes: Vec::new(), tables: Vec::new() }).collect();
    let keeps_modes = |order: &&[usize; 3]| order.iter().zip(&modes).all(|(&from, mode)| modes.get(from) == Some(mode));
    let results = |order: &[usize; 3]| -> Vec<_> {
        let reordered =
            |trial: &trials::Inputs| order[..modes.len()].iter().map(|&from| trial[from]).collect::<Vec<_>>();
        trials.iter().map(|trial| formula.evaluate(&reordered(trial), &mut Vec::new())).collect()
    };
    let least = ORDERS.iter().filter(keeps_modes).map(results).min().unwrap_or_default();
    match least.iter().collect::<FxHashSet<_>>().len() < TELLING_RESULTS {
        true => Meaning::Spelling(formula.clone()),
        false => Meaning::Results(modes, formula.root().mode, least),
    }
}

/// The formula with a last input in place of one constant.
fn opened(formula: &Formula, constant: usize) -> Formula {
    let (mut graph, mut copies) = (Graph::default(), Vec::<NodeId>::new());
    for (index, node) in formula.nodes.iter().enumerate() {
        let operands: Vec<NodeId> = node.operands().iter().map(|&operand| copies[operand as usize]).collect();
        copies.push(match index == constant {
            true => graph.input(input_modes(formula).len(), node.mode),
            false => graph.copy(node, &formula.tables, &operands),
        });
    }
    graph.extract(copies[copies.len() - 1])
}

/// Each line's cycles are shared among its insns, by how deep in loops they are.
fn sites(findings: Vec<Finding>, cycles_by_line: &IndexMap<Line, u64>) -> Vec<(Formula, Option<Packing>, Use)> {
    let mut weights: FxHashMap<Line, f64> = FxHashMap::default();
    let mut cuts: Vec<Site> = Vec::new();
    for finding in findings {
        match finding {
            Finding::Code(shares) => {
                shares.into_iter().for_each(|it| *weights.entry(it.line).or_default() += it.weight)
            }
            Finding::Cut(site) => cuts.push(site),
        }
    }
    let site = |site: Site| {
        let spent = site
            .shares
            .iter()
            .filter_map(|it| Some(*cycles_by_line.get(&it.line)? as f64 * it.weight / weights.get(&it.line)?));
        let at = Use { function: site.function, insns: site.insns, spent: spent.sum(), worth: site.worth };
        (site.formula, site.packing, at)
    };
    cuts.into_iter().filter(|site| is_buildable(&site.formula)).map(site).collect()
}

pub fn gather(findings: Vec<Finding>, cycles_by_line: &IndexMap<Line, u64>, limits: &Limits) -> Vec<Candidate> {
    let mut by_spelling: IndexMap<Formula, Vec<Use>> = IndexMap::new();
    let mut with_lanes: IndexMap<(Formula, Packing), Vec<Use>> = IndexMap::new();
    for (formula, packing, at) in sites(findings, cycles_by_line) {
        match packing {
            Some(packing) => with_lanes.entry((formula, packing)).or_default().push(at),
            None => by_spelling.entry(formula).or_default().push(at),
        }
    }

    let mut by_meaning: IndexMap<Meaning, (Formula, Vec<Use>)> = IndexMap::new();
    let mut families: IndexMap<Formula, (Vec<i64>, Vec<Use>)> = IndexMap::new();
    let in_field = -(1 << (FIELD_BITS - 1))..1 << FIELD_BITS;
    for (formula, uses) in by_spelling {
        for (index, node) in formula.nodes.iter().enumerate() {
            if let Kind::Constant(bits) = node.kind
                && in_field.contains(&node.mode.wrap(bits as i64))
                && input_modes(&formula).len() <= 2
            {
                let family = families.entry(opened(&formula, index)).or_default();
                family.0.push(node.mode.wrap(bits as i64));
                family.1.extend(uses.iter().cloned());
            }
        }
        let (shortest, all) = by_meaning.entry(meaning(&formula)).or_insert_with(|| (formula.clone(), Vec::new()));
        all.extend(uses);
        if formula.nodes.len() < shortest.nodes.len() {
            *shortest = formula;
        }
    }

    let with_field = families.into_iter().filter_map(|(formula, (values, uses))| {
        let (&least, &most) = (values.iter().min()?, values.iter().max()?);
        let bits = 64 - most.max(!least).leading_zeros() + u32::from(least < 0);
        (least < most && bits <= FIELD_BITS).then_some((formula, Some((bits, least < 0)), uses))
    });
    let plain = by_meaning.into_values().map(|(formula, uses)| (formula, None, uses));
    let candidate = |(formula, field, mut uses): (Formula, Option<(u32, bool)>, Vec<Use>)| {
        uses.sort_by(|one, other| other.spent.total_cmp(&one.spent));
        let (registers, estimate) =
            (input_modes(&formula).len() - usize::from(field.is_some()), Estimate::of(&formula, limits.delay));
        let fits = registers > 0 && estimate.gates <= limits.area && estimate.delay <= limits.delay;
        fits.then_some(Candidate { formula, registers, field, lanes: None, estimate, uses })
    };
    let packed = with_lanes.into_iter().filter(|((each, _), _)| super::describe::suits_lanes(each));
    let packed = packed.filter_map(|((each, packing), uses)| {
        let whole = super::lanes::whole(&each, input_modes(&each).len(), packing);
        Some(Candidate { lanes: Some((each, packing)), ..candidate((whole, None, uses))? })
    });
    plain.chain(with_field).filter_map(candidate).chain(packed).collect()
}
