//! Constraints.

use rcc_machine::{
    BinaryOperator, Code, CodeSet, Constraint, ConstraintType, Expression, Query, RegisterClass, Text, UnaryOperator,
};

use crate::Generator;
use crate::condition::{Scope, Term};
use crate::genpreds::operand_test;
use crate::syntax::{Form, Node, Result};

/// `(define_register_constraint "NAME" "CLASS EXPRESSION" "DOCUMENTATION" (pair))`
pub fn define_register_constraint(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let source = form.take("a register class")?;
    let class = generator.compile(source, Scope::Target)?;
    if source.string()?.trim().is_empty() || !gives_class(generator, class) {
        return Err(source.error("expected a register class, or a choice such as 'TARGET_X ? X_REGS : NO_REGS'"));
    }
    let mut constraint = new_constraint(generator, name, form.take("documentation")?)?;
    constraint.source = generator.text(source.string()?);
    constraint.class = class;
    if let Some(clause) = form.optional() {
        constraint.is_pair = clause.head() == "pair";
        if !constraint.is_pair {
            return Err(clause.error("expected (pair)"));
        }
    }
    generator.machine.add(constraint);
    Ok(())
}

fn gives_class(generator: &Generator<'_>, term: Term) -> bool {
    match generator.machine[term] {
        Expression::Integer(class) => (class as usize) < generator.machine.register_classes.len(),
        Expression::Named(condition) => gives_class(generator, generator.machine[condition].value),
        Expression::Conditional { then, otherwise, .. } => {
            gives_class(generator, then) && gives_class(generator, otherwise)
        }
        _ => false,
    }
}

/// `(define_constraint "NAME" "DOCUMENTATION" TEST)`, and the same for memory and address constraints.
pub fn define_constraint(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let mut constraint = new_constraint(generator, name, form.take("documentation")?)?;
    let source = form.take("a test")?;
    let test = operand_test(generator, source)?;
    (constraint.test, constraint.codes) = (test.term, test.codes);
    constraint.source = generator.text(&source.to_string());
    constraint.kind = match form.name {
        "define_address_constraint" => ConstraintType::Address,
        "define_constraint" if test.codes.only() == Some(Code::ConstInt) => ConstraintType::ConstInt,
        "define_constraint" => ConstraintType::FixedForm,
        _ => ConstraintType::Memory,
    };
    if matches!(test.codes.only(), Some(Code::ConstInt | Code::ConstDouble)) {
        constraint.range = integer_range(generator, test.term);
    }
    match constraint.kind {
        ConstraintType::Memory => constraint.codes = CodeSet::of(&[Code::Mem]),
        // One that says nothing of codes is a test of constants, as in GCC.
        ConstraintType::FixedForm if test.codes == CodeSet::ALL && test.term != Expression::TRUE => {
            constraint.codes = CodeSet::CONSTANTS;
        }
        _ if test.codes.contains(Code::Reg) => {
            let general = generator.named::<RegisterClass>("class", "GENERAL_REGS", source.location)?;
            constraint.class = generator.integer(general.index() as i64);
        }
        _ => {}
    }
    // Every memory constraint takes a bare register. One that looks at the address is given nothing more.
    let looks_at_address = generator.mentions(test.term, &|part| matches!(part, Expression::Child { .. }));
    constraint.allows_displacement = constraint.allows_memory() && !looks_at_address;
    generator.machine.add(constraint);
    Ok(())
}

fn new_constraint(generator: &mut Generator<'_>, name: &Node, documentation: &Node) -> Result<Constraint> {
    let text = name.word()?;
    let is_valid = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_<>".contains(&byte));
    if !is_valid {
        return Err(name.error("a constraint's name is a letter followed by letters, digits or underscores"));
    }
    Ok(Constraint {
        name: generator.unique_name("constraint", name, |old: &Constraint| Some(old.origin))?,
        kind: ConstraintType::Register,
        documentation: generator.text(&documentation.string()?.split_whitespace().collect::<Vec<_>>().join(" ")),
        source: Text::EMPTY,
        class: Expression::FALSE,
        test: Expression::FALSE,
        codes: CodeSet::EMPTY,
        range: None,
        allows_displacement: false,
        is_pair: false,
        origin: generator.origin(name.location),
    })
}

/// The bounds of a test that is nothing but bounds on `ival`.
fn integer_range(generator: &Generator<'_>, test: Term) -> Option<(i64, i64)> {
    let machine = &*generator.machine;
    let asks = |term: Term, wanted| matches!(machine[term], Expression::Query { query, .. } if query == wanted);
    let below = |left, right, is_strict: bool| match (generator.constant_value(left), generator.constant_value(right)) {
        (None, Some(bound)) if asks(left, Query::Integer) => Some((i64::MIN, bound.checked_sub(is_strict.into())?)),
        (Some(bound), None) if asks(right, Query::Integer) => Some((bound.checked_add(is_strict.into())?, i64::MAX)),
        _ => None,
    };
    let mut range = (i64::MIN, i64::MAX);
    for conjunct in generator.conjuncts(test) {
        let (low, high) = match machine[conjunct] {
            Expression::Binary { operator: BinaryOperator::Equal, left, .. } if asks(left, Query::Code) => continue,
            Expression::Binary { operator: BinaryOperator::Equal, left, right } if asks(left, Query::Integer) => {
                generator.constant_value(right).map(|value| (value, value))?
            }
            Expression::InRange { value, low, high } if asks(value, Query::Integer) => (low, high),
            Expression::Binary { operator: BinaryOperator::Less, left, right } => below(left, right, true)?,
            Expression::Unary { operator: UnaryOperator::Not, operand } => match machine[operand] {
                Expression::Binary { operator: BinaryOperator::Less, left, right } => below(right, left, false)?,
                _ => return None,
            },
            _ => return None,
        };
        range = (range.0.max(low), range.1.min(high));
    }
    Some(range).filter(|&range| range != (i64::MIN, i64::MAX))
}
