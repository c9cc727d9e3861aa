//! `-fwhy-not`: says why an instruction was not chosen for a line of the source.
//!
//! Every cut that ends on the line is tried with every way of giving the instruction its operands. The one that comes
//! nearest speaks for all.

use rcc_base::Location;
use rcc_codegen::{Unit, remarks};
use rcc_machine::{Mode, SIMPLE_COST};

use super::choose::Chooser;
use crate::catalogue::{Instruction, Place};
use crate::cuts::{Goal, Limits, Part};
use crate::operands::{Source, Sources, each_assignment};
use crate::prove::Verdict;
use crate::search::{self, Question, Searcher};
use crate::trials::{self, THOROUGH};

/// How near a cut has come. One that differs in the trials has as many as agree.
const MISFIT: usize = THOROUGH + 1;
const REFUTED: usize = THOROUGH + 2;
const TOO_DEAR: usize = THOROUGH + 3;
/// A cut may have more leaves than the instruction has registers, so that this can be said.
const SPARE_LEAVES: usize = 2;

#[derive(Default)]
pub struct Explanation {
    /// How near, and then how large a cut. Among those that agree in every trial, the size comes first.
    nearest: Option<([usize; 3], Location, String)>,
    is_catalogued: bool,
}

fn number(bits: u128, mode: Mode) -> String {
    format!("{:#x}", bits & mode.mask())
}

impl Explanation {
    fn offer(&mut self, (nearness, size): (usize, usize), location: Location, reason: impl FnOnce() -> String) {
        let nearness = [nearness.min(MISFIT), size, nearness];
        if self.nearest.as_ref().is_none_or(|nearest| nearest.0 < nearness) {
            self.nearest = Some((nearness, location, reason()));
        }
    }

    pub fn consider(&mut self, chooser: &mut Chooser, root: Part, goal: Goal) {
        let (context, function) = (chooser.context, chooser.cutter.reader.function);
        let is_asked = |it: &Instruction| {
            remarks::is_pattern_in_question(context, &context.machine[context.machine[it.code].pattern])
        };
        let asked: Vec<usize> = (0..chooser.searcher.instructions.len())
            .filter(|&it| is_asked(&chooser.searcher.instructions[it]))
            .collect();
        self.is_catalogued |= !asked.is_empty();
        let blocks = if let Part::Region(index) = root { &chooser.cutter.regions[index].blocks[..] } else { &[] };
        let insns =
            blocks.iter().flat_map(|&block| &function[block].insns).copied().chain([chooser.cutter.place(root)]);
        let Some(location) =
            insns.map(|insn| function[insn].location).find(|&at| remarks::is_line_in_question(context, at))
        else {
            return;
        };

        let limits = Limits { leaves: chooser.limits.leaves + SPARE_LEAVES, ..chooser.limits };
        for mut cut in chooser.cutter.cuts(root, limits, 0) {
            let question = chooser.question(root, goal, &mut cut);
            let (size, matches) =
                (question.formula.operation_count(), chooser.searcher.matches(context.machine, &question));
            for found in matches.iter().filter(|found| asked.contains(&found.candidate.instruction)) {
                let instructions = |cost: u32| cost as f32 / SIMPLE_COST as f32;
                let (cost, saving) =
                    (instructions(chooser.cost(root, found)), instructions(chooser.cutter.saving(&cut)));
                let (nearness, reason) = match chooser.searcher.verdict(context.machine, &question, found) {
                    Verdict::Differ(leaves) => {
                        (REFUTED, difference(chooser.searcher, context.machine, &question, &found.candidate, leaves))
                    }
                    Verdict::Undecided => {
                        (REFUTED, "it agrees with the code in every trial, but that could not be proved".into())
                    }
                    Verdict::Equal if cost < saving => {
                        (TOO_DEAR, "it computes the same, but something else was found to gain more there".into())
                    }
                    Verdict::Equal => (
                        TOO_DEAR,
                        format!(
                            "it computes the same, but it costs {cost} simple instructions, and the code that it would replace costs {saving}"
                        ),
                    ),
                };
                self.offer((nearness, size), location, || reason);
            }
            asked.iter().for_each(|&index| self.try_instruction(chooser, index, &question, location));
        }
    }

    fn try_instruction(&mut self, chooser: &Chooser, index: usize, question: &Question, location: Location) {
        let (machine, instruction) = (chooser.context.machine, &chooser.searcher.instructions[index]);
        let (word, size, registers) =
            (machine.target.word_mode(), question.formula.operation_count(), instruction.register_count());
        let count = question.domains.len();
        self.offer((0, size), location, || match count > registers {
            true => format!("the code reads {count} values, and it has operands for {registers}"),
            false => "its operands or its result are not as wide as the code's values".into(),
        });

        let (trials, mut values) =
            (trials::thorough(&question.domains, &question.formula).collect::<Vec<_>>(), Vec::new());
        let expected: Vec<_> = trials.iter().map(|leaves| question.result(leaves, &mut values)).collect();
        // With every immediate open, a constant that its field cannot hold is tried too.
        let open = |place: &Place| if let Place::Immediate(_) = place { Place::Immediate(None) } else { place.clone() };
        let unbounded = Instruction { inputs: instruction.inputs.iter().map(open).collect(), ..instruction.clone() };
        for (output, formula) in
            instruction.outputs.iter().enumerate().filter(|(_, it)| question.goal.is_served_by(it, machine))
        {
            let mut visit = |sources: &Sources| {
                let mut agrees = |&at: &usize| {
                    search::run(formula, sources, &trials[at], word, &mut values).map(|it| it & question.mask())
                        == expected[at]
                };
                let differing: Vec<usize> = (0..trials.len()).filter(|at| !agrees(at)).collect();
                let constants: Vec<Option<i64>> = sources.iter().map(|source| source.constant()).collect();
                match (differing.first(), instruction.accepts(machine, &constants)) {
                    (None, false) => self.offer((MISFIT, size), location, || {
                        format!(
                            "it would compute the same with the operands {}, but an immediate does not fit its field",
                            operands(sources, &[], word)
                        )
                    }),
                    (Some(&first), true) => self.offer((1 + (THOROUGH - differing.len()), size), location, || {
                        let candidate = search::Candidate { instruction: index, output, sources: sources.clone() };
                        difference(chooser.searcher, machine, question, &candidate, &trials[first])
                    }),
                    _ => {}
                }
            };
            for variant in [instruction, &unbounded] {
                each_assignment(variant, &question.domains, (&question.constants(), 0, 1), word, &mut visit);
            }
        }
    }

    pub fn answer(&self, (name, line): &(String, u32), context: &rcc_rtl::Context, unit: &Unit) -> (Location, String) {
        let machine = context.machine;
        let is_known = machine.opcodes_named(name).next().is_some()
            || machine.names::<rcc_machine::Pattern>().any(|it| it.trim_start_matches('*') == name);
        let location = self.nearest.as_ref().map_or(Location::NONE, |nearest| nearest.1);
        let reason = match &self.nearest {
            _ if unit.is_question_moot.get() => return (location, format!("'{name}' is used on line {line}")),
            _ if !is_known => "there is no instruction or pattern of that name",
            _ if !context.options.is_optimizing() => {
                "without -O, only an instruction that does a single operation is chosen"
            }
            _ if machine.opcodes_named(name).next().is_some()
                && machine.opcodes_named(name).all(|it| !machine.holds(machine[it].guard)) =>
            {
                "this target does not have it"
            }
            Some((_, _, reason)) => reason,
            None if self.is_catalogued => "no integer is computed there, once the code has been simplified",
            None => {
                "it is chosen only by its shape, if it has (select) or a pattern, and any note above says what stopped that"
            }
        };
        (location, format!("'{name}' is not used on line {line}: {reason}"))
    }
}

/// Leaves that have no value here go by letters.
fn operands(sources: &[Source], leaves: &[u128], word: Mode) -> String {
    let spelling = |source: &Source| match (source.constant(), source.leaf()) {
        (Some(constant), _) => constant.to_string(),
        (_, Some(leaf)) if leaves.is_empty() => char::from(b'a' + leaf).to_string(),
        _ => number(source.value(leaves, word), word),
    };
    sources.iter().map(spelling).collect::<Vec<_>>().join(", ")
}

fn difference(
    searcher: &Searcher,
    machine: &rcc_machine::TargetMachine,
    question: &Question,
    candidate: &search::Candidate,
    leaves: &[u128],
) -> String {
    let (word, mode) = (machine.target.word_mode(), question.formula.root().mode);
    let own = search::run(searcher.output(candidate), &candidate.sources, leaves, word, &mut Vec::new());
    let [own, code] =
        [own, question.result(leaves, &mut Vec::new())].map(|bits| number(bits.unwrap_or_default(), mode));
    format!(
        "a value differs: with the operands {} it gives {own}, and the code gives {code}",
        operands(&candidate.sources, leaves, word)
    )
}
