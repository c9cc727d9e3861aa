//! The one question that passes put to the target: can it do this operation on this mode, and at what cost?
//!
//! The answer comes from the recognizer and the model of the core, so it follows a user's instructions and cores.

use std::sync::{Arc, OnceLock};

use crate::{
    Action, Code, InsnCode, Leaf, Leaves, Machine, Mode, Pattern, Register, Rtx, Step, Subject, TargetMachine,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Cost {
    /// Until the result is ready.
    pub cycles: u32,
    /// Before compression.
    pub bytes: u32,
}

impl Cost {
    pub const SIMPLE: Cost = Cost { cycles: 1, bytes: 4 };
}

/// The costs that have been asked for, by the mode of the result and that of the operands, and then by the code.
/// Copies of a machine share them.
#[derive(Clone, Default)]
pub(crate) struct KnownCosts(Arc<OnceLock<Vec<OnceLock<CostsByCode>>>>);

type CostsByCode = Box<[OnceLock<Option<Cost>>]>;

/// The answers that are wanted too often to be looked for each time.
#[derive(Clone, Debug)]
pub struct Abilities {
    /// Indexed by mode.
    fits_register: [bool; Mode::ALL.len()],
    /// Operations on floats set flags, and obey a rounding mode.
    pub has_float_state: bool,
    /// One insn saves several registers.
    pub has_pushes: bool,
    /// Some insn has a group of registers for an operand.
    pub has_groups: bool,
}

/// The ways to choose a value without a branch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selections {
    /// One insn chooses between two integers.
    pub selects: bool,
    /// One insn gives the lesser or the greater of two.
    pub clamps: bool,
    /// Some pattern has a choice among its operations, or chooses by a test of its own.
    pub compound_selects: bool,
}

impl Abilities {
    /// Whether values of the mode are kept in a register. Those of other modes become words.
    #[inline]
    pub fn is_legal(&self, mode: Mode) -> bool {
        self.fits_register[mode as usize]
    }
}

impl TargetMachine<'_> {
    /// The cost of the quickest way to do an operation on values in registers. `None` means that it takes a call of the
    /// library, a branch, or several operations on words.
    #[inline]
    pub fn cost(&self, code: Code, mode: Mode, operand_mode: Mode) -> Option<Cost> {
        let by_modes = self.costs.0.get_or_init(|| vec![OnceLock::new(); Mode::ALL.len().pow(2)]);
        let by_code = by_modes[mode as usize * Mode::ALL.len() + operand_mode as usize]
            .get_or_init(|| vec![OnceLock::new(); Code::ALL.len()].into());
        *by_code[code as usize].get_or_init(|| self.find_cost(code, mode, operand_mode))
    }

    fn find_cost(&self, code: Code, mode: Mode, operand_mode: Mode) -> Option<Cost> {
        self.cost_with(code, mode, operand_mode, &|step| match step.code {
            Code::Set => Cost { cycles: 0, bytes: 0 },
            _ => self.cost_with(step.code, step.mode, step.mode, &|_| Cost::SIMPLE).unwrap_or(Cost::SIMPLE),
        })
    }

    /// Whether there is a pattern for an operation whose operands have the mode of its result.
    pub fn can(&self, code: Code, mode: Mode) -> bool {
        self.cost(code, mode, mode).is_some()
    }

    fn cost_with(&self, code: Code, mode: Mode, operand_mode: Mode, of_step: &dyn Fn(&Step) -> Cost) -> Option<Cost> {
        let probe = Probe { code, mode, leaves: &[Leaf::Value(operand_mode); 3] };
        let mut best = None;
        self.recognize(&probe, Node::Set, |pattern, operands| {
            let cost = match self[pattern].action {
                Action::Expand(steps) => self[steps]
                    .iter()
                    .map(of_step)
                    .reduce(|sum, step| Cost { cycles: sum.cycles + step.cycles, bytes: sum.bytes + step.bytes }),
                _ => self
                    .choose_alternative(pattern, &probe, operands)
                    .map(|insn| Cost { cycles: self.latency(insn), bytes: self[insn].length.into() }),
            };
            best = best.into_iter().chain(cost).min();
        });
        best
    }

    /// The cheapest insn that does the operation with the leaves as its arguments, in that order, and has one result.
    /// A constant leaf must fit an immediate slot.
    pub fn find_insn(&self, code: Code, mode: Mode, leaves: &[Leaf]) -> Option<InsnCode> {
        let probe = Probe { code, mode, leaves };
        let mut best: Option<InsnCode> = None;
        self.recognize(&probe, Node::Set, |pattern, operands| {
            if matches!(self[pattern].action, Action::Insns(_))
                && let Some(insn) = self.choose_alternative(pattern, &probe, operands)
                && self.results(insn).iter().filter(|slot| slot.word.index == 0).count() == 1
                && let slots = self.arguments(insn).iter().filter(|slot| slot.word.index == 0)
                && slots.clone().count() == leaves.len()
                && slots.zip(leaves).all(|(slot, &leaf)| {
                    operands[slot.operand as usize] == Node::Leaf(leaf)
                        && slot.kind.can_be_register() != matches!(leaf, Leaf::Integer(_) | Leaf::Float(..))
                })
                && best.is_none_or(|best| self[insn].cost < self[best].cost)
            {
                best = Some(insn);
            }
        });
        best
    }

    #[inline]
    pub fn abilities(&self) -> &Abilities {
        self.abilities.get_or_init(|| self.find_abilities())
    }

    #[inline]
    pub fn selections(&self) -> Selections {
        *self.selections.get_or_init(|| self.find_selections())
    }

    fn enabled_insns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(|pattern| self.holds(pattern.guard) && !pattern.insns().is_empty())
    }

    #[cold]
    fn find_selections(&self) -> Selections {
        let mut selections = Selections::default();
        for pattern in self.enabled_insns() {
            let effect = &self[pattern.rtl];
            if effect.code == Code::Set
                && let Some(source) = self[effect.children].get(1).filter(|source| source.mode.is_integer())
            {
                selections.selects |= source.code == Code::IfThenElse;
                selections.clamps |= matches!(source.code, Code::Smin | Code::Smax);
            }
            selections.compound_selects |= pattern.is_extension && has_select(self, effect);
        }
        selections
    }

    #[cold]
    fn find_abilities(&self) -> Abilities {
        let word = self.target.word_mode();
        Abilities {
            fits_register: Mode::ALL.map(|mode| match mode {
                Mode::HF => self.cost(Code::FloatExtend, Mode::SF, mode).is_some(),
                Mode::SF | Mode::DF => {
                    let has_register = mode.bits() <= word.bits().max(self.target.isa.flen());
                    // An adder is found much sooner than any other unit.
                    has_register
                        && (self.find_insn(Code::Plus, mode, &[Leaf::Value(mode); 2]).is_some()
                            || self.enabled_insns().any(|pattern| computes_with(self, &self[pattern.rtl], mode)))
                }
                Mode::TF => false,
                _ => !mode.is_integer() || mode <= word,
            }),
            has_float_state: self.named_insn("read_float_state").is_some(),
            has_pushes: self.named_insn(&format!("push_0{}", word.name().to_lowercase())).is_some(),
            has_groups: self.insns.iter().any(|insn| insn.flags.has_groups && self.holds(insn.guard)),
        }
    }
}

/// Whether the RTL does arithmetic on floats of the mode, and does not just move their bits.
fn computes_with(machine: &Machine, rtx: &Rtx, mode: Mode) -> bool {
    let children = &machine[rtx.children];
    let has_mode = || rtx.mode == mode || children.iter().any(|child| child.mode == mode);
    rtx.code.is_operation() && rtx.code != Code::Bitcast && has_mode()
        || children.iter().any(|child| computes_with(machine, child, mode))
}

fn has_select(machine: &Machine, rtx: &Rtx) -> bool {
    let children = &machine[rtx.children];
    let is_branch = || children.iter().any(|child| child.code == Code::Pc);
    rtx.code == Code::IfThenElse && !is_branch() || children.iter().any(|child| has_select(machine, child))
}

/// `(set (reg:MODE) (CODE:MODE leaves…))`, or with the code `Set`, `(set (reg:MODE) leaf)`.
struct Probe<'a> {
    code: Code,
    mode: Mode,
    leaves: &'a [Leaf],
}

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Set,
    Operation,
    Leaf(Leaf),
}

impl Probe<'_> {
    fn ask<T>(&self, node: Node, inner: T, of_leaf: impl FnOnce(&Leaves, Leaf) -> T) -> T {
        if let Node::Leaf(leaf) = node { of_leaf(&Leaves, leaf) } else { inner }
    }
}

impl Subject for Probe<'_> {
    type Node = Node;

    fn code(&self, node: Node) -> Code {
        self.ask(node, if node == Node::Set { Code::Set } else { self.code }, Leaves::code)
    }

    fn mode(&self, node: Node) -> Mode {
        self.ask(node, if node == Node::Set { Mode::Void } else { self.mode }, Leaves::mode)
    }

    fn child(&self, node: Node, index: usize) -> Node {
        match (node, index) {
            (Node::Set, 0) => Node::Leaf(Leaf::Value(self.mode)),
            (Node::Set, _) if self.code == Code::Set => Node::Leaf(self.leaves[0]),
            (Node::Set, _) => Node::Operation,
            (Node::Operation, _) => Node::Leaf(self.leaves[index]),
            (Node::Leaf(leaf), _) => Node::Leaf(Leaves.child(leaf, index)),
        }
    }

    fn integer(&self, node: Node) -> i64 {
        self.ask(node, 0, Leaves::integer)
    }

    fn is_value(&self, node: Node) -> bool {
        self.ask(node, false, Leaves::is_value)
    }

    fn same(&self, _left: Node, _right: Node) -> bool {
        false
    }

    fn hard_register(&self, node: Node) -> Option<Register> {
        self.ask(node, None, Leaves::hard_register)
    }
}
