//! The decision trees that the matcher walks.
//!
//! A pattern becomes one or more shapes: one for each way of commuting it. A shape, read parents first and a `set`'s
//! source before its destination, is a list of tests of inner nodes. Lists are merged in a trie, so patterns share the
//! tests that they begin with, and the tests of one node become the cases of one switch.

use indexmap::IndexMap;
use rcc_base::Arrange;
use rcc_machine::{
    Binding, ChildPath, Code, Decision, DecisionCase, Detail, Expression, Id, MAX_PLACES, Machine, Mode, Pattern,
    Recognizer, Register, Span, Stage,
};

use crate::Generator;
use crate::pattern::{Source, Tree};

/// How many ways of commuting a pattern are recognized.
const VARIANT_LIMIT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Test {
    code: Code,
    mode: Mode,
    detail: Detail,
}

#[derive(Clone, PartialEq)]
struct Shape {
    test: Option<Test>,
    /// The operand that is here.
    operand: Option<u8>,
    children: Vec<Shape>,
}

#[derive(Default)]
struct Switch {
    cases: IndexMap<Test, Case>,
}

#[derive(Default)]
struct Case {
    accepts: Vec<(Id<Pattern>, Vec<Binding>)>,
    switches: IndexMap<ChildPath, Switch>,
}

/// The trees that are being built.
#[derive(Default)]
pub struct Forest {
    trees: IndexMap<Stage, Switch>,
}

/// Adds a pattern, unless it can only be emitted by name. Returns false if it is too large.
pub fn add(generator: &mut Generator<'_>, stage: Stage, source: &Source, pattern: Id<Pattern>) -> bool {
    let is_opaque =
        |node: &Tree| matches!(node.code, Code::Unspec | Code::UnspecVolatile | Code::Call | Code::Use | Code::Reg);
    let Some(root) = without_clobbers(&source.rtl, stage) else { return true };
    if stage == Stage::Select && (root.effects().iter().any(|effect| effect.code != Code::Set) || root.any(&is_opaque))
    {
        return true;
    }
    let mut size = 0;
    root.walk(&mut |node| size += usize::from(node.operand().is_none()));
    if size > MAX_PLACES {
        return false;
    }
    let shaper = Shaper { source, stage, has_plain_operands: source.condition == Expression::TRUE };
    for shape in shaper.shapes(&root) {
        let (mut tests, mut bindings) = (Vec::new(), Vec::new());
        flatten(&shape, ChildPath { parent: 0, child: 0 }, &mut tests, &mut bindings);
        if tests.len() > MAX_PLACES {
            return false;
        }
        let Some(((_, first), others)) = tests.split_first() else { continue };
        let root_case = generator.forest.trees.entry(stage).or_default().cases.entry(*first).or_default();
        let case = others.iter().fold(root_case, |case, &(path, test)| {
            case.switches.entry(path).or_default().cases.entry(test).or_default()
        });
        case.accepts.push((pattern, originals_first(bindings)));
    }
    true
}

/// The first binding of each operand sets it, and the others are compared with that.
fn originals_first(mut bindings: Vec<Binding>) -> Vec<Binding> {
    for index in 0..bindings.len() {
        let operand = bindings[index].operand;
        bindings[index].is_duplicate = bindings[..index].iter().any(|earlier| earlier.operand == operand);
    }
    bindings.arrange_by_key(|binding| binding.is_duplicate);
    bindings
}

/// Clobbers are what an insn needs, not what it does, so the subject does not show them.
fn without_clobbers(rtl: &Tree, stage: Stage) -> Option<Tree> {
    let mut effects: Vec<_> = rtl.effects().iter().filter(|effect| effect.code != Code::Clobber).cloned().collect();
    match stage {
        Stage::Peephole => {
            let insns = effects.iter().map(|insn| without_clobbers(insn, Stage::Select)).collect::<Option<_>>()?;
            Some(Tree { children: insns, ..rtl.clone() })
        }
        Stage::Split => Some(rtl.clone()),
        Stage::Select if effects.len() > 1 => Some(Tree { children: effects, ..rtl.clone() }),
        Stage::Select => effects.pop(),
    }
}

struct Shaper<'s> {
    source: &'s Source,
    stage: Stage,
    /// No condition tells one operand from another.
    has_plain_operands: bool,
}

impl Shaper<'_> {
    fn shapes(&self, tree: &Tree) -> Vec<Shape> {
        if let Some(number) = tree.operand() {
            return vec![
                self.leaf(number, self.source.operands[number].codes.only().filter(|&code| code != Code::Reg)),
            ];
        }
        let detail = match tree.code {
            Code::ConstInt | Code::ConstDouble => Detail::Integer(tree.value),
            Code::Reg => Detail::Register(Register(tree.value as u8)),
            Code::Parallel => Detail::Arity(tree.children.len() as u8),
            Code::Unspec | Code::UnspecVolatile => {
                Detail::Unspec { number: tree.value as u32, arity: tree.children.len() as u8 }
            }
            _ => Detail::None,
        };
        let test =
            Test { code: tree.code, mode: if tree.code == Code::ConstInt { Mode::Void } else { tree.mode }, detail };
        let mut shape = Shape { test: Some(test), operand: tree.binds, children: Vec::new() };
        let choices: Vec<Vec<Shape>> = match (tree.code, tree.children.as_slice()) {
            (Code::LabelRef, [label]) => {
                shape.operand = label.operand().map(|number| number as u8);
                Vec::new()
            }
            (Code::Set, [destination, source]) if self.stage == Stage::Select => {
                return self.set_shapes(shape, destination, source);
            }
            _ => tree.children.iter().map(|child| self.shapes(child)).collect(),
        };
        let mut shapes = combine(shape, &choices);
        if self.commutes(tree) {
            let swapped = shapes.clone().into_iter().map(|mut shape| {
                shape.children.swap(0, 1);
                Shape { test: Some(Test { code: tree.code.swapped(), ..test }), ..shape }
            });
            shapes.extend(swapped.take(VARIANT_LIMIT - shapes.len()));
        }
        shapes
    }

    fn leaf(&self, number: usize, code: Option<Code>) -> Shape {
        let mode =
            if matches!(code, Some(Code::Mem | Code::Reg)) { self.source.operands[number].mode } else { Mode::Void };
        Shape {
            test: code.map(|code| Test { code, mode, detail: Detail::None }),
            operand: Some(number as u8),
            children: Vec::new(),
        }
    }

    /// Any value passes for a register, which is too lax at the top of a `set`. A destination must really be a register or
    /// memory, and the source of a move must really be one of the things that its predicate lists.
    fn set_shapes(&self, set: Shape, destination: &Tree, source: &Tree) -> Vec<Shape> {
        let exactly = |number: usize| {
            let codes = self.source.operands[number].codes.iter();
            let leaves = codes.filter(|code| {
                matches!(code, Code::Reg | Code::Mem | Code::ConstInt | Code::ConstDouble | Code::SymbolRef)
            });
            leaves.map(|code| self.leaf(number, Some(code))).collect::<Vec<_>>()
        };
        let mut shapes = Vec::new();
        for place in destination.operand().map_or_else(|| self.shapes(destination), exactly) {
            let is_register = place.test.is_some_and(|test| test.code == Code::Reg);
            let values = match source.operand() {
                Some(operand) if is_register => exactly(operand),
                _ => self.shapes(source),
            };
            shapes.extend(combine(set.clone(), &[vec![place], values]));
        }
        shapes.truncate(VARIANT_LIMIT);
        shapes
    }

    /// Whether exchanging the node's operands could match anything new.
    fn commutes(&self, tree: &Tree) -> bool {
        let (([left, right], _) | ([left, right, _], Code::Fma)) = (tree.children.as_slice(), tree.code) else {
            return false;
        };
        if tree.code == Code::Parallel {
            return self.stage == Stage::Select;
        }
        // A predicate or a condition that looked at the operator would see the exchanged one.
        if tree.binds.is_some_and(|number| {
            self.source.operands[usize::from(number)].predicate.is_some() || !self.has_plain_operands
        }) {
            return false;
        }
        let operand = |child: &Tree| child.operand().map(|number| (number, &self.source.operands[number]));
        let is_constant = right.literal().is_some() || operand(right).is_some_and(|(_, operand)| operand.is_constant());
        let is_any_value = |child: &Tree| {
            operand(child).is_some_and(|(number, operand)| {
                let is_repeated =
                    self.source.rtl.any(&|node| node.code == Code::MatchDup && node.value == number as i64);
                operand.codes.contains(Code::Reg) && !operand.codes.contains(Code::Mem) && !is_repeated
            })
        };
        let is_symmetric =
            tree.code.swapped() == tree.code && self.has_plain_operands && is_any_value(left) && is_any_value(right);
        (tree.code.is_commutative() || tree.code.is_comparison() || tree.code == Code::Fma)
            && !is_constant
            && !is_symmetric
    }
}

/// Copies of `parent` with each combination of children.
fn combine(parent: Shape, choices: &[Vec<Shape>]) -> Vec<Shape> {
    choices.iter().fold(vec![parent], |shapes, choice| {
        let pairs = shapes.iter().flat_map(|shape| choice.iter().map(move |child| (shape, child)));
        let extend = |(shape, child): (&Shape, &Shape)| Shape {
            children: [&shape.children[..], std::slice::from_ref(child)].concat(),
            ..*shape
        };
        pairs.take(VARIANT_LIMIT).map(extend).collect()
    })
}

fn flatten(shape: &Shape, path: ChildPath, tests: &mut Vec<(ChildPath, Test)>, bindings: &mut Vec<Binding>) {
    bindings.extend(shape.operand.map(|operand| Binding { operand, path, is_duplicate: false }));
    let Some(test) = shape.test else { return };
    let parent = tests.len() as u8;
    tests.push((path, test));
    let mut children: Vec<_> = shape.children.iter().enumerate().collect();
    if test.code == Code::Set {
        children.reverse();
    }
    for (child, shape) in children {
        flatten(shape, ChildPath { parent, child: child as u8 }, tests, bindings);
    }
}

impl Forest {
    pub fn emit(self, machine: &mut Machine) {
        for (stage, root) in self.trees {
            let cases = emit_switch(machine, root, 0);
            machine.add(Recognizer { stage, cases });
        }
    }
}

fn emit_switch(machine: &mut Machine, mut switch: Switch, place: u8) -> Span<DecisionCase> {
    switch.cases.sort_by(|left, _, right, _| left.code.cmp(&right.code));
    let mut cases = Vec::new();
    for (Test { code, mode, detail }, case) in switch.cases {
        let mut next = Vec::new();
        for (pattern, bindings) in case.accepts {
            next.push(Decision::Accept { pattern, bindings: machine.add_all(bindings) });
        }
        for (path, switch) in case.switches {
            next.push(Decision::Switch { path, place: place + 1, cases: emit_switch(machine, switch, place + 1) });
        }
        cases.push(DecisionCase { code, mode, detail, next: machine.add_all(next) });
    }
    machine.add_all(cases)
}
