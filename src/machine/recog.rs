//! The matcher: a walk of the decision trees that genrecog builds.
//!
//! A tree decides on the codes and modes of a pattern's inner nodes, which patterns share. Each node that is looked at
//! is kept at a numbered place, from which later decisions reach its children. What survives is a handful of candidates,
//! and only for those are the operands bound and their predicates and the condition tested. Every branch that applies
//! is followed, so the caller hears of every match and chooses by cost.

use crate::table::plain;
use crate::{
    Code, Expression, Id, MAX_OPERANDS, Mode, OperandRole, Pattern, PatternOperand, Register, Span, Subject,
    TargetMachine,
};

plain! {
    /// When a pattern is tried.
    pub enum Stage {
        /// Insns and expanders.
        Select,
        Split,
        Peephole,
    }

    /// One tree. Each file that is loaded adds its own.
    pub struct Recognizer {
        pub stage: Stage,
        pub cases: Span<DecisionCase>,
    }

    pub enum Decision {
        /// Keeps a child at `place`, and follows each case that it fits.
        Switch { path: ChildPath, place: u8, cases: Span<DecisionCase> },
        Accept { pattern: Id<Pattern>, bindings: Span<Binding> },
    }

    /// A child of the node that is kept at `parent`.
    pub struct ChildPath {
        pub parent: u8,
        pub child: u8,
    }

    /// The cases of a switch are sorted by code.
    pub struct DecisionCase {
        pub code: Code,
        /// `Void` fits any.
        pub mode: Mode,
        pub detail: Detail,
        pub next: Span<Decision>,
    }

    pub enum Detail {
        None,
        Integer(i64),
        Register(Register),
        Arity(u8),
        Unspec { number: u32, arity: u8 },
    }

    /// Where an operand is. Duplicates come after all the others.
    pub struct Binding {
        pub operand: u8,
        pub path: ChildPath,
        pub is_duplicate: bool,
    }
}

/// How many inner nodes a pattern may have.
pub const MAX_PLACES: usize = 32;

/// Counting through so few cases is quicker than halving them.
const MOST_SCANNED_CASES: usize = 8;

/// Why a pattern whose shape fits did not match.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mismatch {
    /// The target lacks it.
    Guard,
    Mode {
        operand: u8,
    },
    Predicate {
        operand: u8,
    },
    Duplicate {
        operand: u8,
    },
    Condition,
}

struct Matcher<'a, S: Subject, F> {
    machine: &'a TargetMachine<'a>,
    subject: &'a S,
    places: [S::Node; MAX_PLACES],
    operands: [S::Node; MAX_OPERANDS],
    report: F,
}

impl TargetMachine<'_> {
    /// Reports every enabled insn and expander that matches `root`, which is a `Set`, a `Parallel` of them or another
    /// effect. The nodes are indexed by operand number; that of a scratch means nothing. A pattern that matches in more
    /// than one way, its operands commuted, is reported for each.
    pub fn recognize<S: Subject>(&self, subject: &S, root: S::Node, mut found: impl FnMut(Id<Pattern>, &[S::Node])) {
        self.recognize_at(Stage::Select, subject, root, |pattern, outcome| {
            if let Ok(operands) = outcome {
                found(pattern, operands);
            }
        });
    }

    /// Reports every pattern of the stage whose shape fits, with its operands or with what stopped it.
    pub fn recognize_at<S: Subject>(
        &self,
        stage: Stage,
        subject: &S,
        root: S::Node,
        report: impl FnMut(Id<Pattern>, Result<&[S::Node], Mismatch>),
    ) {
        let mut matcher =
            Matcher { machine: self, subject, places: [root; MAX_PLACES], operands: [root; MAX_OPERANDS], report };
        for recognizer in self.machine.recognizers.iter().filter(|recognizer| recognizer.stage == stage) {
            matcher.switch(root, recognizer.cases);
        }
    }

    /// Whether nodes, indexed by operand number, pass the pattern's modes, predicates and condition.
    #[inline]
    pub fn check_operands<S: Subject>(
        &self,
        pattern: &Pattern,
        subject: &S,
        nodes: &[S::Node],
    ) -> Result<(), Mismatch> {
        for (number, (operand, &node)) in self.machine[pattern.operands].iter().zip(nodes).enumerate() {
            if operand.role == OperandRole::Scratch {
                continue;
            }
            if !self.mode_fits(operand, subject.mode(node)) {
                return Err(Mismatch::Mode { operand: number as u8 });
            }
            if operand.predicate.is_some_and(|predicate| !self.passes(predicate, subject, node)) {
                return Err(Mismatch::Predicate { operand: number as u8 });
            }
        }
        let holds = pattern.condition == Expression::TRUE || self.evaluate(pattern.condition, subject, nodes) != 0;
        if holds { Ok(()) } else { Err(Mismatch::Condition) }
    }

    #[inline]
    fn mode_fits(&self, operand: &PatternOperand, mode: Mode) -> bool {
        mode == operand.mode
            || operand.mode == Mode::Void
            || (mode == Mode::Void && operand.mode.is_integer())
            || (operand.role == OperandRole::Stored
                && mode.is_integer()
                && (operand.mode..=self.target.word_mode()).contains(&mode))
    }
}

impl<S: Subject, F: FnMut(Id<Pattern>, Result<&[S::Node], Mismatch>)> Matcher<'_, S, F> {
    fn switch(&mut self, node: S::Node, cases: Span<DecisionCase>) {
        let machine = self.machine.machine;
        let code = self.subject.code(node);
        let cases = &machine[cases];
        let is_earlier = |case: &DecisionCase| case.code < code;
        let is_short = cases.len() <= MOST_SCANNED_CASES;
        let first = if is_short {
            cases.iter().filter(|case| is_earlier(case)).count()
        } else {
            cases.partition_point(is_earlier)
        };
        for case in cases[first..].iter().take_while(|case| case.code == code) {
            if !self.fits(case, node) {
                continue;
            }
            for decision in &machine[case.next] {
                match *decision {
                    Decision::Switch { path, place, cases } => {
                        let child = self.follow(path);
                        self.places[place as usize] = child;
                        self.switch(child, cases);
                    }
                    Decision::Accept { pattern, bindings } => {
                        let outcome = self.accept(&machine[pattern], &machine[bindings]);
                        (self.report)(pattern, outcome.map(|()| &self.operands[..machine[pattern].operands.len()]));
                    }
                }
            }
        }
    }

    #[inline]
    fn follow(&self, path: ChildPath) -> S::Node {
        self.subject.child(self.places[path.parent as usize], path.child as usize)
    }

    #[inline]
    fn fits(&self, case: &DecisionCase, node: S::Node) -> bool {
        let subject = self.subject;
        (case.mode == Mode::Void || case.mode == subject.mode(node))
            && match case.detail {
                Detail::None => true,
                Detail::Integer(value) => subject.integer(node) == value,
                Detail::Register(register) => subject.hard_register(node) == Some(register),
                Detail::Arity(arity) => subject.arity(node) == arity as usize,
                Detail::Unspec { number, arity } => {
                    subject.integer(node) == i64::from(number) && subject.arity(node) == arity as usize
                }
            }
    }

    fn accept(&mut self, pattern: &Pattern, bindings: &[Binding]) -> Result<(), Mismatch> {
        if !self.machine.holds(pattern.guard) {
            return Err(Mismatch::Guard);
        }
        for binding in bindings {
            let node = self.follow(binding.path);
            if !binding.is_duplicate {
                self.operands[binding.operand as usize] = node;
            } else if !self.subject.same(self.operands[binding.operand as usize], node) {
                return Err(Mismatch::Duplicate { operand: binding.operand });
            }
        }
        self.machine.check_operands(pattern, self.subject, &self.operands)
    }
}
