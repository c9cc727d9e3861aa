//! `define_subst`: a rewriting of the patterns that ask for it through a `define_subst_attr`.
//!
//! A `match_operand` of the subst's input stands for whatever the pattern has in its place, and a `match_dup` of the
//! output puts that back. Operands that the output adds take the lowest numbers that are then free.

use super::iterators::add_condition;
use crate::syntax::{Kind, Node, split_mode};

/// What each operand of a subst's input stands for.
type Captures<'n> = Vec<(i64, &'n Node)>;

/// Applies the first of `substs` whose input fits. Like GCC, this leaves a pattern that none fits as it is.
pub fn apply<'n>(definition: &mut Node, substs: impl Iterator<Item = &'n Node>) {
    for subst in substs {
        let ([_, _, input, condition, output], Some(pattern)) = (subst.items(), definition.items().get(2)) else {
            continue;
        };
        let mut captures = Captures::new();
        if fits(input, pattern, &mut captures) {
            let mut kept = Vec::new();
            let mentioned = operand_numbers(output);
            captures
                .iter()
                .filter(|(number, _)| mentioned.contains(number))
                .for_each(|(_, node)| kept.extend(operand_numbers(node)));
            let mut added = Added { kept, numbers: Vec::new(), alternatives: alternatives(pattern) };
            definition.items_mut()[2] = instantiate(output, &captures, &mut added);
            if let Some(condition) = condition.string().ok().filter(|condition| !condition.is_empty()) {
                add_condition(definition, condition);
            }
            return;
        }
    }
}

fn operand_number(node: &Node) -> Option<i64> {
    node.head().starts_with("match_").then(|| node.items().get(1)?.integer().ok()).flatten()
}

fn fits<'n>(template: &Node, node: &'n Node, captures: &mut Captures<'n>) -> bool {
    if let (Some(number), Ok(form)) = (operand_number(template), template.form()) {
        captures.push((number, node));
        return form.mode.is_none() || node.form().is_ok_and(|other| other.mode == form.mode);
    }
    match (&template.kind, &node.kind) {
        (Kind::Atom(wanted), Kind::Atom(found)) => wanted == found || **wanted == *split_mode(found).0,
        (Kind::List(wanted), Kind::List(found)) | (Kind::Vector(wanted), Kind::Vector(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(wanted, found)| fits(wanted, found, captures))
        }
        _ => false,
    }
}

fn operand_numbers(node: &Node) -> Vec<i64> {
    node.items().iter().flat_map(operand_numbers).chain(operand_number(node)).collect()
}

/// The position of the constraint in a `match_operand` or a `match_scratch`.
fn constraint_index(node: &Node) -> Option<usize> {
    match node.head() {
        "match_operand" => Some(3),
        "match_scratch" => Some(2),
        _ => None,
    }
}

fn alternatives(node: &Node) -> usize {
    let own = constraint_index(node).and_then(|index| node.items().get(index)?.string().ok());
    node.items().iter().map(alternatives).chain(own.map(|text| text.split(',').count())).max().unwrap_or(1)
}

/// The operands that a subst's output has added so far.
struct Added {
    /// The numbers of the pattern's own that remain.
    kept: Vec<i64>,
    numbers: Vec<i64>,
    alternatives: usize,
}

fn instantiate(template: &Node, captures: &Captures<'_>, added: &mut Added) -> Node {
    let number = operand_number(template);
    if let Some(&(_, captured)) = captures.iter().find(|&&(captured, _)| Some(captured) == number) {
        return captured.clone();
    }
    let mut node = template.clone();
    node.items_mut().iter_mut().for_each(|item| *item = instantiate(item, captures, added));
    if let Some(number) = number {
        if !added.numbers.contains(&number) {
            added.numbers.push(number);
        }
        let position = added.numbers.iter().position(|&known| known == number).unwrap_or_default();
        let free = (0..).filter(|number| !added.kept.contains(number)).nth(position).unwrap_or_default();
        node.items_mut()[1].kind = Kind::Atom(free.to_string().into());
    }
    if let Some(constraint) = constraint_index(template).and_then(|index| node.items_mut().get_mut(index))
        && let Ok(text) = constraint.string()
        && !text.is_empty()
    {
        let others = format!(",{}", text.trim_start_matches(['=', '+'])).repeat(added.alternatives - 1);
        constraint.kind = Kind::String(format!("{text}{others}").into());
    }
    node
}
