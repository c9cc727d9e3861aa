//! The pass that replaces cuts with added instructions. It runs at three moments, and not at all without such
//! instructions.
//!
//! It assumes that an instruction does what its semantics or its model say, that what is known of a value holds wherever
//! the value is used, and that a load stays within its table. Code is read as though it made no promises, so the instruction
//! gives a number even where the code gave poison. A loop goes only if it is proved to end.

mod choose;
mod explain;
mod held;
mod rewrite;

use rcc_base::Location;
use rcc_codegen::{Context, Unit, remarks};
use rcc_machine::{InsnCode, SIMPLE_COST};
use rcc_rtl::Function;

pub(crate) use self::choose::weight;
use crate::catalogue;
use crate::search::Searcher;

/// A replacement can uncover another, as when the inner choice of two goes.
const MOST_ROUNDS: usize = 3;

/// What is kept from function to function.
#[derive(Default)]
pub struct Selector {
    /// For each string of the `target` attribute.
    searchers: rustc_hash::FxHashMap<Option<rcc_base::Name>, Searcher>,
    explanation: explain::Explanation,
}

#[derive(Clone, Copy)]
struct Terms {
    /// The least that a replacement must gain, if it takes a region away and if it does not.
    least_gains: [u32; 2],
    selects_branches: bool,
    uses_held_registers: bool,
    /// Loops are still to be vectorized, which an instruction for one turn is not worth preventing.
    spares_loops: bool,
    /// What involves no double word is left for the last moment.
    needs_double_word: bool,
}

const ANY_GAIN: Terms = Terms {
    least_gains: [1, 1],
    selects_branches: false,
    uses_held_registers: false,
    spares_loops: false,
    needs_double_word: false,
};

/// What one or more rounds have done.
#[derive(Default)]
struct Outcome {
    used: Vec<(Location, InsnCode)>,
    /// Weighted by how often the code runs.
    gain: f32,
}

/// Before loops and branches are reshaped. An instruction hides what it computes from the passes to come, so it is chosen
/// now only for much gain.
pub fn run_early(function: &mut Function, context: &mut Context, selector: &mut Selector) {
    let spares_loops = context.machine.has_lanes() && !context.options.for_size;
    let terms = Terms { least_gains: [2 * SIMPLE_COST, 5 * SIMPLE_COST], spares_loops, ..ANY_GAIN };
    selector.select(function, context, terms).report(context);
}

/// While double words are still whole.
pub fn run_wide(function: &mut Function, context: &mut Context, selector: &mut Selector) {
    if context.machine.meanings.is_empty()
        || function.modes().all(|mode| !mode.is_integer() || mode <= function.word_mode())
    {
        return;
    }
    let terms = Terms { needs_double_word: true, ..ANY_GAIN };
    if held::may_be_chosen(function, context, selector.searcher(function, context)) {
        let mut trial = function.clone();
        let outcome = selector.select(&mut trial, context, Terms { uses_held_registers: true, ..terms });
        // If nothing was found, fewer instructions would find no more.
        if outcome.used.is_empty()
            || held::pays(&mut trial, context, selector.searcher(function, context), outcome.gain)
        {
            *function = trial;
            return outcome.report(context);
        }
    }
    selector.select(function, context, terms).report(context);
}

/// Gives double words to the registers that hold one whole, where an asm or a builtin asks for those.
pub fn run_held(function: &mut Function, context: &mut Context, selector: &mut Selector) {
    if held::has_file(context.machine)
        && let Err(error) = held::convert(function, context, selector.searcher(function, context))
    {
        context.diagnostics.report(error);
    }
}

/// When every value fits a register.
pub fn run_last(function: &mut Function, context: &mut Context, selector: &mut Selector) {
    if !context.machine.meanings.is_empty() && context.machine.selections().compound_selects {
        rewrite::turn_choices(function);
    }
    selector.select(function, context, Terms { selects_branches: true, ..ANY_GAIN }).report(context);
}

impl Outcome {
    fn report(self, context: &Context) {
        self.used.into_iter().for_each(|(location, code)| remarks::used_insn(context, location, code));
    }
}

impl Selector {
    fn searcher(&mut self, function: &Function, context: &Context) -> &mut Searcher {
        let target = context.module[function.symbol].attributes.request.target;
        self.searchers.entry(target).or_insert_with(|| Searcher::new(catalogue::instructions(context.machine)))
    }

    fn select(&mut self, function: &mut Function, context: &Context, terms: Terms) -> Outcome {
        let mut outcome = Outcome::default();
        if context.machine.meanings.is_empty() || self.searcher(function, context).instructions.is_empty() {
            return outcome;
        }
        let mut explanation = std::mem::take(&mut self.explanation);
        let searcher = self.searcher(function, context);
        rewrite::fold_constants(function, context, searcher);
        let mut is_barren = cranelift_entity::SecondaryMap::new();
        for _ in 0..MOST_ROUNDS {
            let decision = choose::decide(function, context, searcher, terms, &is_barren, &mut explanation);
            decision.barren.iter().for_each(|&insn| is_barren[insn] = true);
            let goes_on = decision.has_left_some;
            if decision.replacements.is_empty() {
                break;
            }
            rewrite::apply(function, context, searcher, decision, &mut outcome);
            if !goes_on {
                break;
            }
        }
        self.explanation = explanation;
        outcome
    }

    /// Answers `-fwhy-not`, once the whole unit has been compiled.
    pub fn answer(&self, context: &rcc_rtl::Context, unit: &Unit) {
        if let Some(question) = &context.options.question {
            let (location, text) = self.explanation.answer(question, context, unit);
            context.diagnostics.note(location, &text);
        }
    }
}
