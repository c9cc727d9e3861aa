//! The definitions that match RTL: insns, expanders, splits and peepholes.
//!
//! Each is read into a [`Source`], copied for every code that its `match_operator`s allow, and put in canonical form.
//! Then genrecog adds it to a decision tree, and geninsn or genemit says what to do when it matches.

mod canonical;
mod check;
mod ties;
mod tree;

use rcc_machine::{Action, Code, Id, Mode, OperandRole, Pattern, PatternOperand, Span, Stage};

use crate::condition::{Scope, Term};
use crate::syntax::{Form, Kind, Node, Result};
use crate::{Generator, genemit, geninsn, genpreds, genrecog};
use tree::TreeReader;
pub use tree::{Operand, Tree};

/// How many copies the `match_operator`s of one pattern may make.
const OPERATOR_COPY_LIMIT: usize = 256;

#[derive(Clone)]
pub struct Source {
    pub rtl: Tree,
    pub operands: Vec<Operand>,
    /// What an expander, a split or a peephole emits.
    pub replacement: Vec<Tree>,
    /// The part of the condition that depends only on the target, and the rest.
    pub target_test: Term,
    pub condition: Term,
}

/// The items of a definition.
struct Parts<'n> {
    name: &'n str,
    pattern: &'n Node,
    condition: &'n Node,
    replacement: Option<&'n Node>,
    stage: Stage,
}

/// `(define_insn "NAME" [EFFECTS] "CONDITION" "TEMPLATE" [ATTRIBUTES])`
pub fn define_insn(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let parts = named_parts(generator, form)?;
    let (template, attributes) = (form.take("an output template")?, form.optional());
    define(generator, &parts, |generator, source, pattern| {
        geninsn::alternatives(generator, source, pattern, template, attributes).map(Action::Insns)
    })
}

/// `(define_expand "NAME" [SET] "CONDITION" [SETS])`
pub fn define_expand(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let mut parts = named_parts(generator, form)?;
    parts.replacement = form.optional().filter(|last| !last.string().is_ok_and(|text| text.trim().is_empty()));
    // GCC's plainest expander emits its own pattern, which is what the selector does unasked.
    if parts.replacement.is_none() {
        return read_source(generator, &parts).map(drop);
    }
    define(generator, &parts, |generator, source, _| genemit::steps(generator, source).map(Action::Expand))
}

/// `(define_split [EFFECTS] "CONDITION" [INSNS])`, and `define_peephole2`, whose first vector holds several insns.
pub fn define_rewrite(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.rest.first().and_then(|first| first.string().ok()).inspect(|_| _ = form.optional());
    let parts = Parts {
        name: name.unwrap_or_default(),
        pattern: form.take("a pattern")?,
        condition: form.take("a condition")?,
        replacement: Some(form.take("a vector of the insns to emit")?),
        stage: if form.name == "define_split" { Stage::Split } else { Stage::Peephole },
    };
    reject_preparation(form.optional())?;
    let action = if parts.stage == Stage::Split { Action::Split } else { Action::Peephole };
    define(generator, &parts, |generator, source, _| Ok(action(genemit::replacement(generator, source))))
}

/// `(define_insn_and_split "NAME" [EFFECTS] "CONDITION" "TEMPLATE" "SPLIT CONDITION" [INSNS] "" [ATTRIBUTES])`
pub fn define_insn_and_split(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let [name, pattern, condition, template, split_condition, replacement, tail @ ..] = form.remaining() else {
        return Err(form.node.error("'define_insn_and_split' needs an insn, a split condition and the insns to emit"));
    };
    let (preparations, attributes): (Vec<_>, Vec<_>) = tail.iter().partition(|item| item.vector().is_err());
    preparations.into_iter().try_for_each(|preparation| reject_preparation(Some(preparation)))?;
    let split_condition = match split_condition.string()?.trim_start().strip_prefix("&&") {
        Some(own) if condition.string()?.trim().is_empty() => Node::new_string(split_condition.location, own),
        Some(own) => Node::new_string(split_condition.location, &format!("({}) && ({own})", condition.string()?)),
        None => split_condition.clone(),
    };
    let insn = [name, pattern, condition, template].into_iter().chain(attributes).collect();
    for (head, items) in [("define_insn", insn), ("define_split", vec![name, pattern, &split_condition, replacement])] {
        let items = std::iter::once(Node::new_atom(form.node.location, head)).chain(items.into_iter().cloned());
        generator.generate(&Node { location: form.node.location, kind: Kind::List(items.collect()) })?;
    }
    Ok(())
}

fn reject_preparation(preparation: Option<&Node>) -> Result<()> {
    match preparation {
        Some(code) if !code.string().is_ok_and(|text| text.trim().is_empty()) => {
            Err(code.error("a description cannot hold C code; compute a constant with (const_int \"EXPRESSION\")"))
        }
        _ => Ok(()),
    }
}

fn named_parts<'n>(generator: &mut Generator<'_>, form: &mut Form<'n>) -> Result<Parts<'n>> {
    let name_node = form.take("a name")?;
    let name = name_node.string()?.trim_start_matches('@');
    // The copies of one definition may share a name, which then means whichever the target has.
    // An extension may use a standard name again, and competes by cost.
    let is_copy = std::mem::replace(&mut generator.latest_pattern, name_node.location) == name_node.location;
    if !(is_copy || name.is_empty() || name.starts_with('*'))
        && let Some(old) = generator.machine.patterns[generator.inherited_patterns..]
            .iter()
            .find(|old| generator.machine.is_text(old.name, name))
    {
        return Err(generator.duplicate("pattern", name_node, name, Some(old.origin)));
    }
    let (pattern, condition) = (form.take("a pattern")?, form.take("a condition")?);
    Ok(Parts { name, pattern, condition, replacement: None, stage: Stage::Select })
}

fn define(
    generator: &mut Generator<'_>,
    parts: &Parts<'_>,
    mut action: impl FnMut(&mut Generator<'_>, &Source, Id<Pattern>) -> Result<Action>,
) -> Result<()> {
    let mut written = read_source(generator, parts)?;
    if parts.replacement.is_none() {
        ties::separate(generator, &mut written)?;
    }
    if generator.is_impossible(written.target_test) {
        return Ok(());
    }
    for mut source in copy_for_operators(written)? {
        check::check_modes(&source.rtl)?;
        source.replacement.iter().try_for_each(check::check_modes)?;
        let before = source.rtl.clone();
        canonical::canonicalize(&mut source.rtl, &mut source.operands);
        let rtl = source.rtl.add_to(generator.machine);
        let operand =
            |operand: &Operand| PatternOperand { mode: operand.mode, predicate: operand.predicate, role: operand.role };
        let pattern = Pattern {
            name: generator.text(parts.name),
            rtl,
            written: if before.is_like(&source.rtl) { rtl } else { before.add_to(generator.machine) },
            operands: generator.machine.add_all(source.operands.iter().map(operand)),
            guard: generator.guard(source.target_test),
            condition: source.condition,
            condition_source: generator.text(parts.condition.string()?),
            action: Action::Insns(Span::EMPTY),
            is_extension: generator.is_extension,
            wins_ties: generator.wins_ties,
            origin: generator.origin(parts.pattern.location),
        };
        let id = generator.machine.add(pattern);
        generator.machine.row_mut(id).action = action(generator, &source, id)?;
        let has_meaning = generator.is_extension && parts.replacement.is_none() && before.is_function(&source.operands);
        if has_meaning && generator.derived_from.is_none() {
            generator.machine.add(rcc_machine::Meaning { pattern: id, opcode: None });
        }
        // What is too large for the decision tree can still be found by its meaning.
        if !genrecog::add(generator, parts.stage, &source, id) && !has_meaning {
            let limit = rcc_machine::MAX_PLACES;
            let message =
                format!("a pattern with memory, floats or a branch may have at most {limit} operations and constants");
            return Err(source.rtl.error(message));
        }
    }
    Ok(())
}

fn read_source(generator: &mut Generator<'_>, parts: &Parts<'_>) -> Result<Source> {
    let mut reader = TreeReader::new(generator);
    let mut effects = reader.effects(parts.pattern)?;
    let mut rtl = match effects.len() {
        0 => return Err(parts.pattern.error("a pattern needs an effect")),
        1 if parts.stage != Stage::Peephole => effects.remove(0),
        _ => Tree::new(parts.pattern.location, Code::Parallel, Mode::Void, effects),
    };
    let matched = reader.operands(parts.pattern, &[&rtl])?.len();
    reader.is_replacement = true;
    let mut replacement = parts.replacement.map_or(Ok(Vec::new()), |vector| reader.effects(vector))?;
    let mut operands = reader.operands(parts.pattern, &replacement.iter().collect::<Vec<_>>())?;
    replacement.iter_mut().chain([&mut rtl]).for_each(|tree| check::fill_modes(tree, &operands));
    // After allocation, the only scratches are those that the insn which is split already has.
    let is_unplaced = |&(number, operand): &(usize, &Operand)| match parts.stage {
        Stage::Select => false,
        Stage::Split => number >= matched,
        Stage::Peephole => operand.role == OperandRole::Scratch,
    };
    if let Some((_, scratch)) = operands.iter().enumerate().find(is_unplaced) {
        return Err(rcc_base::Diagnostic::error(
            scratch.location,
            "a split or a peephole cannot ask for a free register",
        ));
    }
    if parts.stage != Stage::Peephole {
        check::assign_roles(&rtl, &mut operands)?;
    }
    // Each copy will have one code, and that is all that most such predicates ask about.
    for operator in operands.iter_mut().filter(|operand| operand.role == OperandRole::Operator) {
        operator.predicate =
            operator.predicate.filter(|&id| !genpreds::only_lists_codes(generator, generator.machine[id].test));
    }
    let condition = generator.compile(parts.condition, Scope::Pattern(matched))?;
    let is_late = matches!(parts.stage, Stage::Split | Stage::Peephole);
    let condition = if is_late { condition } else { generator.awaiting_registers(condition) };
    let (target_test, condition) = generator.split_condition(condition);
    Ok(Source { rtl, operands, replacement, target_test, condition })
}

/// A copy for each combination of codes that the `match_operator`s allow.
fn copy_for_operators(source: Source) -> Result<Vec<Source>> {
    let mut operators = Vec::new();
    source.rtl.walk(&mut |node| operators.extend((node.code == Code::MatchOperator).then(|| node.clone())));
    let mut copies = vec![source];
    for operator in operators {
        let number = operator.value as usize;
        let fits = |&code: &Code| code.is_operation() && code.format().len() == operator.children.len();
        let codes: Vec<_> = copies[0].operands[number].codes.iter().filter(fits).collect();
        if codes.is_empty()
            || codes.len() * copies.len() > OPERATOR_COPY_LIMIT
            || copies[0].operands[number].codes.contains(Code::Reg)
        {
            return Err(
                operator.error(format!("the predicate must list a few codes of {} operands", operator.children.len()))
            );
        }
        let with_code = |mut copy: Source, code| {
            copy.replacement.iter_mut().chain([&mut copy.rtl]).for_each(|tree| set_operator(tree, number, code));
            copy
        };
        copies = copies.iter().flat_map(|copy| codes.iter().map(move |&code| with_code(copy.clone(), code))).collect();
    }
    for tree in copies[0].replacement.iter().chain([&copies[0].rtl]) {
        if tree.any(&|node| node.code == Code::MatchOpDup) {
            return Err(tree.error("a match_op_dup needs a match_operator with the same number and as many operands"));
        }
    }
    Ok(copies)
}

fn set_operator(tree: &mut Tree, number: usize, code: Code) {
    if matches!(tree.code, Code::MatchOperator | Code::MatchOpDup)
        && tree.value == number as i64
        && tree.children.len() == code.format().len()
    {
        tree.binds = (tree.code == Code::MatchOperator).then_some(number as u8);
        (tree.code, tree.value) = (code, 0);
    }
    tree.children.iter_mut().for_each(|child| set_operator(child, number, code));
}
