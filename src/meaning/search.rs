//! Finds the instructions that compute what a cut does.
//!
//! An instruction is tried with the cut's leaves in every order, with zero in any register that is left over, and with
//! every value of its small immediates. What those give in the quick trials is kept in a table, so a cut costs a few
//! runs of its own and one lookup. Each constant that a cut might give as an operand has such a table too. Only where
//! two operands might be constants are instructions run for the cut alone.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use indexmap::IndexMap;
use rcc_base::Arrange;
use rcc_machine::{Code, Mode, SIMPLE_COST, TargetMachine};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::catalogue::{Instruction, Output, Place, double_word};
use crate::cuts::Goal;
use crate::formula::{Formula, Graph, Kind, NodeId};
use crate::operands::{Source, Sources, each_assignment, open_fields};
use crate::prove::{Verdict, prove, prove_briefly};
use crate::trials::{self, Domain, Inputs};

/// An instruction with more ways than this to fill its immediates is tried only as though nothing were known of the leaves.
const FEW_COMBINATIONS: usize = 128;
/// How many of a cut's constants are tried as operands, and how many ways in all for one instruction.
const MOST_CONSTANTS: usize = 6;
const MOST_TRIES: usize = 512;
/// A constant in a register takes instructions of its own. So a cut must have this many operations for one, and for two.
const OPERATIONS_FOR_CONSTANTS: [usize; 2] = [3, 9];
/// An instruction of more operations than this is tried with a constant only for a cut that is not much simpler.
const INTRICATE: usize = 12;
const OPERATIONS_FOR_INTRICATE: usize = 7;
const MOST_MATCHES: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub formula: Formula,
    pub domains: SmallVec<[Domain; 4]>,
    pub goal: Goal,
    /// If not, no instruction that makes a choice is worth trying.
    pub may_choose: bool,
}

#[derive(Clone)]
pub struct Candidate {
    pub instruction: usize,
    pub output: usize,
    pub sources: Sources,
}

/// A candidate that has passed every trial.
pub struct Match {
    pub candidate: Candidate,
    /// An SI value on RV64 is right only in the register's low half.
    pub needs_extension: bool,
    /// With the instructions that its leaves and its result need, but not its constants.
    pub cost: u32,
    verdict: OnceCell<Verdict>,
}

impl Match {
    pub fn is_refuted(&self) -> bool {
        self.verdict.get().is_some_and(|verdict| *verdict != Verdict::Equal)
    }
}

type Results = [Option<u128>; trials::QUICK];

/// Candidates, by the low byte of what they give in the first trial, which every goal needs. Few are ever asked for, so the
/// other trials wait until then.
type Fingerprints = FxHashMap<Option<u8>, SmallVec<[Entry; 1]>>;

struct Entry {
    candidate: Candidate,
    first: Option<u128>,
    all: Option<Box<Results>>,
}

/// Which candidates a table has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Plain,
    /// The instructions with many combinations of immediates.
    Many,
    /// Those that take this constant in a field, or else in a register.
    InField(i64),
    InRegister(i64),
    /// The same, for the intricate instructions.
    InRegisterOfIntricate(i64),
    /// Vendors' instructions that multiply, with this constant in a register.
    Factor(i64),
}

/// Which outputs of instructions may answer a question.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Family {
    is_condition: bool,
    may_choose: bool,
    /// The cut has been seen to read or give the upper half of a register of RV64.
    is_wide: bool,
}

impl Family {
    fn has(self, output: &Output) -> bool {
        output.result.is_none() == self.is_condition
            && (self.may_choose || !output.is_choice)
            && !(self.is_wide && output.is_narrow)
    }
}

/// What is known for one list of leaves and one family.
struct Setting {
    trials: [Inputs; trials::QUICK],
    tables: FxHashMap<Scope, Fingerprints>,
}

/// As much of an instruction as tells whether a cut is worth putting into a formula.
#[derive(PartialEq)]
pub struct Taker {
    pub cost: u32,
    pub registers: usize,
    pub only_chooses: bool,
}

pub struct Searcher {
    pub instructions: Vec<Instruction>,
    settings: FxHashMap<(SmallVec<[Domain; 4]>, Family), Setting>,
    /// This map keeps the hashes, which are dear to work out again when it grows.
    answers: IndexMap<Question, Rc<[Match]>, FxBuildHasher>,
    /// For each goal, whether vendors' instructions are left out, and whether held registers may be used.
    pub takers: FxHashMap<(Goal, bool, bool), Rc<[Taker]>>,
    values: Vec<u128>,
    /// These save asking each instruction about each cut.
    most_open_fields: usize,
    has_many_combinations: bool,
}

impl Goal {
    fn mode(self) -> Mode {
        match self {
            Goal::Value(mode) | Goal::Stored(mode) => mode,
            Goal::Condition => Mode::SI,
        }
    }

    pub fn is_served_by(self, output: &Output, machine: &TargetMachine) -> bool {
        match &output.result {
            None => self == Goal::Condition,
            Some((_, Place::Word(word))) => self != Goal::Condition && self.mode() <= *word,
            Some(_) => self == Goal::Value(double_word(machine)),
        }
    }
}

impl Question {
    fn family(&self, word: Mode, values: &mut Vec<u128>) -> Family {
        const UPPER_BITS: u128 = 0x9e37_79b9 << 32;
        let mut is_wide = || {
            let [leaves, ..] = trials::quick(&self.domains);
            let result = self.result(&leaves, values)?;
            let is_extended = self.goal != Goal::Value(Mode::DI) || Mode::SI.wrap(result as i64) == result as i64;
            let changed = |(&bits, domain): (&u128, &Domain)| domain.project(bits ^ UPPER_BITS);
            let others: Inputs = leaves.iter().zip(&self.domains).map(changed).collect();
            let has_pair = self.domains.iter().any(|domain| domain.mode > word);
            Some(!is_extended || !has_pair && self.result(&others, values)? != result)
        };
        Family {
            is_condition: self.goal == Goal::Condition,
            may_choose: self.may_choose,
            is_wide: word == Mode::DI && is_wide() == Some(true),
        }
    }

    pub fn constants(&self) -> Vec<i64> {
        let mut constants: Vec<i64> = self.formula.constants().filter(|&constant| constant != 0).collect();
        // The small ones are mostly counts of shifts.
        constants.arrange_by_key(|&constant| (std::cmp::Reverse(constant.unsigned_abs()), constant));
        constants.dedup();
        constants.truncate(MOST_CONSTANTS);
        constants
    }

    /// Those that might be worth a register, which the count of a shift is not.
    fn operand_constants(&self) -> impl Iterator<Item = i64> {
        let nodes = &self.formula.nodes;
        let is_shift = |kind| matches!(kind, Kind::Operation(Code::Ashift | Code::Ashiftrt | Code::Lshiftrt));
        let operands = nodes
            .iter()
            .flat_map(move |node| &node.operands()[..node.operands().len() - usize::from(is_shift(node.kind))]);
        operands.filter_map(|&id| match nodes[id as usize].kind {
            Kind::Constant(bits) => Some(nodes[id as usize].mode.wrap(bits as i64)),
            _ => None,
        })
    }

    pub fn result(&self, leaves: &[u128], values: &mut Vec<u128>) -> Option<u128> {
        self.formula.evaluate(leaves, values)
    }

    fn results(&self, trials: &[Inputs; trials::QUICK]) -> Results {
        let mut values = Vec::new();
        trials.each_ref().map(|leaves| self.result(leaves, &mut values))
    }

    /// The bits of a result that must be right.
    pub fn mask(&self) -> u128 {
        self.goal.mode().mask()
    }
}

pub fn run(output: &Output, sources: &[Source], leaves: &[u128], word: Mode, values: &mut Vec<u128>) -> Option<u128> {
    let input = |number: usize| sources[number].value(leaves, word);
    match &output.routine {
        Some(routine) => routine.run(input),
        None => output.formula.evaluate_with(input, values),
    }
}

/// The places that are given one of the code's constants.
fn given_constants<'i>(instruction: &'i Instruction, sources: &'i [Source]) -> impl Iterator<Item = &'i Place> {
    let given =
        instruction.inputs.iter().zip(sources).filter(|(_, source)| source.constant().is_some_and(|it| it != 0));
    given.map(|(place, _)| place).filter(|place| !matches!(place, Place::Immediate(Some(_))))
}

fn each_candidate(
    instructions: &[Instruction],
    machine: &TargetMachine,
    (domains, family): (&[Domain], Family),
    scope: Scope,
    visit: &mut dyn FnMut(Candidate),
) {
    for (index, instruction) in instructions.iter().enumerate() {
        if !instruction.outputs.iter().any(|output| family.has(output)) {
            continue;
        }
        let Some(spare) = instruction.register_count().checked_sub(domains.len()) else { continue };
        let has_spare = spare > 0;
        let is_open = has_spare && !instruction.is_vendors;
        let is_intricate = || instruction.outputs.iter().any(|output| output.operation_count > INTRICATE);
        let multiplies = || instruction.outputs.iter().any(|output| output.formula.products().next().is_some());
        let (constant, loads) = match scope {
            _ if (instruction.combinations() > FEW_COMBINATIONS) != (scope == Scope::Many) => continue,
            Scope::Plain | Scope::Many => (None, 0),
            Scope::InField(constant) if open_fields(instruction) > 0 => (Some(constant), 0),
            Scope::InRegister(constant) if is_open && !is_intricate() => (Some(constant), 1),
            Scope::InRegisterOfIntricate(constant) if is_open && is_intricate() => (Some(constant), 1),
            Scope::Factor(constant) if has_spare && instruction.is_vendors && multiplies() => (Some(constant), 1),
            _ => continue,
        };
        for output in (0..instruction.outputs.len()).filter(|&it| family.has(&instruction.outputs[it])) {
            let word = machine.target.word_mode();
            each_assignment(
                instruction,
                domains,
                (constant.as_slice(), constant.iter().len(), loads),
                word,
                &mut |sources| {
                    let mut given = given_constants(instruction, sources);
                    let is_in_scope = |place: &Place| matches!(place, Place::Immediate(_)) == (loads == 0);
                    if constant.is_none() || given.next().is_some_and(is_in_scope) && given.next().is_none() {
                        visit(Candidate { instruction: index, output, sources: Sources::from_slice(sources) });
                    }
                },
            );
        }
    }
}

impl Searcher {
    pub fn new(instructions: Vec<Instruction>) -> Searcher {
        let most_open_fields = instructions.iter().map(open_fields).max().unwrap_or(0);
        let has_many_combinations =
            instructions.iter().any(|instruction| instruction.combinations() > FEW_COMBINATIONS);
        Searcher {
            most_open_fields,
            has_many_combinations,
            instructions,
            settings: FxHashMap::default(),
            answers: IndexMap::default(),
            takers: FxHashMap::default(),
            values: Vec::new(),
        }
    }

    pub fn output(&self, candidate: &Candidate) -> &Output {
        &self.instructions[candidate.instruction].outputs[candidate.output]
    }

    /// The cheapest matches, in order. None has been proved yet.
    pub fn matches(&mut self, machine: &TargetMachine, question: &Question) -> Rc<[Match]> {
        if let Some(known) = self.answers.get(question) {
            return known.clone();
        }
        let mut candidates = Vec::new();
        let constants = question.constants();
        let operations = question.formula.operation_count();
        let costly = question.formula.costly_operation_count();
        let loads = OPERATIONS_FOR_CONSTANTS.iter().filter(|&&least| costly >= least).count();
        let mut scopes: SmallVec<[Scope; 16]> = SmallVec::from_slice(&[Scope::Plain]);
        if self.most_open_fields > 0 {
            scopes.extend(constants.iter().copied().map(Scope::InField));
        }
        if loads > 0 {
            let operands: SmallVec<[i64; 8]> = question.operand_constants().collect();
            let loaded = constants.iter().copied().filter(|constant| operands.contains(constant));
            scopes.extend(loaded.clone().map(Scope::InRegister));
            if operations >= OPERATIONS_FOR_INTRICATE || !question.formula.tables.is_empty() {
                scopes.extend(loaded.map(Scope::InRegisterOfIntricate));
            }
            scopes.extend(question.formula.constant_factors().map(Scope::Factor));
        }
        let family = question.family(machine.target.word_mode(), &mut self.values);
        self.look_up(machine, question, (&question.domains, family), &scopes, &mut candidates);
        if self.has_many_combinations {
            let whole: SmallVec<[Domain; 4]> =
                question.domains.iter().map(|domain| Domain::whole(domain.mode)).collect();
            self.look_up(machine, question, (&whole, family), &[Scope::Many], &mut candidates);
        }
        if !constants.is_empty() && self.most_open_fields + loads >= 2 {
            self.try_several_constants(machine, (question, family), (&constants, loads), &mut candidates);
        }
        let matches: Rc<[Match]> = self.confirm(machine, question, candidates).into();
        self.answers.insert(question.clone(), matches.clone());
        matches
    }

    fn look_up(
        &mut self,
        machine: &TargetMachine,
        question: &Question,
        (domains, family): (&[Domain], Family),
        scopes: &[Scope],
        found: &mut Vec<Candidate>,
    ) {
        let new_setting = || Setting { trials: trials::quick(domains), tables: FxHashMap::default() };
        let Setting { trials, tables } =
            self.settings.entry((SmallVec::from_slice(domains), family)).or_insert_with(new_setting);
        let (word, values, instructions) = (machine.target.word_mode(), &mut self.values, &self.instructions);
        let (expected_first, expected) = (question.result(&trials[0], values), OnceCell::new());
        let output = |candidate: &Candidate| &instructions[candidate.instruction].outputs[candidate.output];
        let mut result =
            |candidate: &Candidate, leaves: &Inputs| run(output(candidate), &candidate.sources, leaves, word, values);
        let needed = |result: Option<u128>| result.map(|bits| bits & question.mask());
        for &scope in scopes {
            let table = tables.entry(scope).or_insert_with(|| {
                let mut table = Fingerprints::default();
                each_candidate(instructions, machine, (domains, family), scope, &mut |candidate| {
                    let first = result(&candidate, &trials[0]);
                    table.entry(first.map(|bits| bits as u8)).or_default().push(Entry { candidate, first, all: None });
                });
                table
            });
            for Entry { candidate, first, all } in
                table.get_mut(&expected_first.map(|bits| bits as u8)).into_iter().flatten()
            {
                let run_all = || Box::new(trials.each_ref().map(|leaves| result(candidate, leaves)));
                if needed(*first) == expected_first
                    && question.goal.is_served_by(output(candidate), machine)
                    && all.get_or_insert_with(run_all).map(needed) == *expected.get_or_init(|| question.results(trials))
                {
                    found.push(candidate.clone());
                }
            }
        }
    }

    fn try_several_constants(
        &mut self,
        machine: &TargetMachine,
        (question, family): (&Question, Family),
        (constants, loads): (&[i64], usize),
        found: &mut Vec<Candidate>,
    ) {
        let word = machine.target.word_mode();
        let trials = &self.settings[&(question.domains.clone(), family)].trials;
        let expected = LazyCell::new(|| question.results(trials));
        for (index, instruction) in self.instructions.iter().enumerate() {
            let spare = instruction.register_count().saturating_sub(question.domains.len());
            let loads = if instruction.is_vendors { 0 } else { loads.min(spare) };
            if open_fields(instruction) + loads < 2 || instruction.combinations() > FEW_COMBINATIONS {
                continue;
            }
            for (number, output) in instruction
                .outputs
                .iter()
                .enumerate()
                .filter(|(_, it)| question.goal.is_served_by(it, machine) && family.has(it))
            {
                let mut tries = 0;
                each_assignment(instruction, &question.domains, (constants, 2, loads), word, &mut |sources| {
                    let agrees = |(leaves, expected): (&Inputs, &Option<u128>)| {
                        run(output, sources, leaves, word, &mut self.values).map(|bits| bits & question.mask())
                            == *expected
                    };
                    tries += 1;
                    if tries <= MOST_TRIES && trials.iter().zip(&*expected).all(agrees) {
                        found.push(Candidate { instruction: index, output: number, sources: sources.clone() });
                    }
                });
            }
        }
    }

    fn confirm(&mut self, machine: &TargetMachine, question: &Question, mut candidates: Vec<Candidate>) -> Vec<Match> {
        let (instructions, values) = (&self.instructions, &mut self.values);
        candidates.retain(|candidate| {
            let constants: SmallVec<[Option<i64>; 4]> = candidate.sources.iter().map(|it| it.constant()).collect();
            instructions[candidate.instruction].accepts(machine, &constants)
        });
        if candidates.is_empty() {
            return Vec::new();
        }
        let own_cost = |candidate: &Candidate| {
            let widenings = candidate.sources.iter().filter(|source| matches!(source, Source::Unsigned(_))).count();
            instructions[candidate.instruction].cost + SIMPLE_COST * 2 * widenings as u32
        };
        let loading_cost = |candidate: &Candidate| {
            let given = given_constants(&instructions[candidate.instruction], &candidate.sources);
            SIMPLE_COST * given.filter(|place| !matches!(place, Place::Immediate(_))).count() as u32
        };
        candidates.arrange_by_cached_key(|candidate| own_cost(candidate) + loading_cost(candidate));

        let word = machine.target.word_mode();
        let is_half = question.goal == Goal::Value(Mode::SI) && word == Mode::DI;
        // Most candidates fail soon, so a trial is made up only when it is needed.
        let mut unmade = trials::thorough(&question.domains, &question.formula);
        let mut order: Vec<(Inputs, Option<u128>)> = Vec::new();
        let mut matches: Vec<Match> = Vec::new();
        for candidate in candidates {
            let (output, mut is_extended) = (&instructions[candidate.instruction].outputs[candidate.output], true);
            let refuted = (0..trials::THOROUGH).position(|number| {
                if number == order.len() {
                    order.extend(unmade.next().map(|leaves| (leaves.clone(), question.result(&leaves, values))));
                }
                let (leaves, expected) = &order[number];
                let Some(bits) = run(output, &candidate.sources, leaves, word, values) else { return true };
                is_extended &= Mode::SI.wrap(bits as i64) == bits as i64;
                Some(bits & question.mask()) != *expected
            });
            // What refutes one candidate mostly refutes the next.
            if let Some(position) = refuted {
                order[..=position].rotate_right(1);
                continue;
            }
            let needs_extension = is_half && !is_extended;
            let cost = own_cost(&candidate) + SIMPLE_COST * u32::from(needs_extension);
            matches.push(Match { candidate, needs_extension, cost, verdict: OnceCell::new() });
            if matches.iter().filter(|found| !found.needs_extension).count() == MOST_MATCHES {
                break;
            }
        }
        matches.arrange_by_key(|found| found.cost + loading_cost(&found.candidate));
        matches.truncate(MOST_MATCHES);
        matches
    }

    /// Whether the input that has refuted one of the matches refutes this one too, which saves a proof.
    pub fn is_refuted_like_another(&self, word: Mode, question: &Question, matches: &[Match], found: &Match) -> bool {
        let mut values = Vec::new();
        matches.iter().any(|other| {
            let Some(Verdict::Differ(leaves)) = other.verdict.get() else { return false };
            let given = run(self.output(&found.candidate), &found.candidate.sources, leaves, word, &mut values);
            given.map(|bits| bits & question.mask()) != question.result(leaves, &mut values)
        })
    }

    pub fn verdict<'m>(&self, machine: &TargetMachine, question: &Question, found: &'m Match) -> &'m Verdict {
        found.verdict.get_or_init(|| {
            let (mut graph, word) = (Graph::default(), machine.target.word_mode());
            let leaves: Vec<NodeId> =
                question.domains.iter().enumerate().map(|(index, domain)| domain.input(&mut graph, index)).collect();
            let operands: Vec<NodeId> =
                found.candidate.sources.iter().map(|source| source.node(&leaves, &mut graph, word)).collect();
            let is_extended = question.goal == Goal::Value(Mode::SI) && !found.needs_extension;
            let mode = if is_extended { word } else { question.goal.mode() };
            let sides = [(&question.formula, &leaves), (&self.output(&found.candidate).formula, &operands)].map(
                |(formula, inputs)| {
                    let value = graph.apply(formula, inputs);
                    graph.resize(value, mode, true)
                },
            );
            let modes: Vec<Mode> = question.domains.iter().map(|domain| domain.mode).collect();
            let is_vendors = self.instructions[found.candidate.instruction].is_vendors;
            match if is_vendors { prove_briefly } else { prove }(&mut graph, sides, &modes) {
                Verdict::Differ(inputs) => Verdict::Differ(
                    inputs.iter().zip(&question.domains).map(|(&it, domain)| domain.project(it)).collect(),
                ),
                verdict => verdict,
            }
        })
    }
}
