//! Predicates, and the RTL-shaped tests that constraints share with them.

use rcc_machine::{BinaryOperator, Code, CodeSet, Expression, Predicate, Query};

use crate::Generator;
use crate::condition::{Scope, Term};
use crate::generator::mode_named;
use crate::syntax::{Form, Node, Result, comma_list};

/// A compiled test of `op`.
#[derive(Clone, Copy)]
pub struct Test {
    pub term: Term,
    /// The codes that can pass.
    pub codes: CodeSet,
}

/// `(define_predicate "NAME" TEST)`
pub fn define_predicate(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let text = generator.new_name("predicate", name, |old: &Predicate| Some(old.origin))?;
    let Test { term, codes } = operand_test(generator, form.take("a test")?)?;
    if let Some(body) = form.optional() {
        return Err(body.error("a predicate cannot have a body of C code; write it with match_test"));
    }
    let origin = generator.origin(name.location);
    generator.machine.add(Predicate {
        name: text,
        codes,
        takes_any_value: takes_any_value(generator, term),
        test: term,
        origin,
    });
    Ok(())
}

fn takes_any_value(generator: &Generator<'_>, term: Term) -> bool {
    match generator.machine[term] {
        Expression::Query { query: Query::IsValue, node } => generator.machine[node] == Expression::Operand(0),
        Expression::Binary { operator: BinaryOperator::Or, left, right } => {
            takes_any_value(generator, left) || takes_any_value(generator, right)
        }
        _ => false,
    }
}

/// Whether the test is a `match_code` of the operand itself.
pub fn only_lists_codes(generator: &Generator<'_>, term: Term) -> bool {
    let machine = &*generator.machine;
    match machine[term] {
        Expression::Binary { operator: BinaryOperator::Or, left, right } => {
            only_lists_codes(generator, left) && only_lists_codes(generator, right)
        }
        Expression::Binary { operator: BinaryOperator::Equal, left, .. } => match machine[left] {
            Expression::Query { query: Query::Code, node } => machine[node] == Expression::Operand(0),
            _ => false,
        },
        _ => false,
    }
}

pub fn operand_test(generator: &mut Generator<'_>, node: &Node) -> Result<Test> {
    let mut form = node.form()?;
    let test = match form.name {
        "and" | "ior" => {
            let mut test = operand_test(generator, form.take("tests")?)?;
            for other in form.remaining() {
                let other = operand_test(generator, other)?;
                test = match form.name {
                    "and" => Test { term: generator.and(test.term, other.term), codes: both(test.codes, other.codes) },
                    _ => Test { term: generator.or(test.term, other.term), codes: test.codes.union(other.codes) },
                };
                generator.check_work(test.term, node.location)?;
            }
            test
        }
        "not" => {
            let inner = operand_test(generator, form.take("a test")?)?;
            Test { term: generator.not(inner.term), codes: CodeSet::ALL }
        }
        "if_then_else" => {
            let test = operand_test(generator, form.take("three tests")?)?.term;
            let then = operand_test(generator, form.take("three tests")?)?;
            let otherwise = operand_test(generator, form.take("three tests")?)?;
            let term =
                generator.expression(Expression::Conditional { test, then: then.term, otherwise: otherwise.term });
            Test { term, codes: then.codes.union(otherwise.codes) }
        }
        "match_test" => {
            Test { term: generator.compile(form.take("an expression")?, Scope::Operand)?, codes: CodeSet::ALL }
        }
        "match_code" => match_code(generator, &mut form)?,
        "match_operand" => match_operand(generator, &mut form)?,
        other => {
            let known = ["and", "ior", "not", "if_then_else", "match_test", "match_code", "match_operand"];
            return Err(node.unknown("test", other, known));
        }
    };
    form.finish()?;
    generator.check_work(test.term, node.location).map(|_| test)
}

/// The codes that can pass two tests. `Reg` stands for any value, so it rules nothing out.
fn both(left: CodeSet, right: CodeSet) -> CodeSet {
    match (left.contains(Code::Reg), right.contains(Code::Reg)) {
        (true, false) => right,
        (false, true) => left,
        _ => left.intersection(right),
    }
}

/// `(match_code "CODE,CODE" "PATH")`. At the top, `reg` is anything that can be put in a register.
fn match_code(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<Test> {
    let list = form.take("a list of codes")?;
    let top = generator.expression(Expression::Operand(0));
    let mut node = top;
    if let Some(path) = form.optional() {
        for step in path.string()?.chars().take(rcc_machine::MAX_PLACES) {
            let index = step.to_digit(10).ok_or_else(|| path.error("a path is a string of digits"))?;
            node = generator.expression(Expression::Child { parent: node, index: index as u8 });
        }
    }
    let mut test = Test { term: Expression::FALSE, codes: if node == top { CodeSet::EMPTY } else { CodeSet::ALL } };
    let mut codes = CodeSet::EMPTY;
    for name in comma_list(list.string()?) {
        // There are no subregs, and a symbol carries its own offset.
        let known = Code::from_name(match name {
            "subreg" => "reg",
            "const" => "symbol_ref",
            name => name,
        });
        let code = known.ok_or_else(|| list.unknown("code", name, Code::ALL.iter().map(|code| code.name())))?;
        codes = codes.union(CodeSet::of(&[code]));
    }
    for code in codes.iter() {
        let term = if code == Code::Reg && node == top {
            generator.query(Query::IsValue, node)
        } else {
            generator.has_code(node, code)
        };
        test.term = generator.or(test.term, term);
    }
    Ok(Test { codes: test.codes.union(codes), ..test })
}

/// `(match_operand:MODE 0 "PREDICATE")`
fn match_operand(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<Test> {
    form.take("an operand's number")?.integer()?;
    let name = form.take("a predicate")?;
    form.optional();
    let predicate = generator.named::<Predicate>("predicate", name.string()?, name.location)?;
    let Predicate { mut test, codes, .. } = generator.machine[predicate];
    if form.mode.is_some() {
        let mode = generator.integer(mode_named(form.node, form.mode)? as i64);
        let operand = generator.expression(Expression::Operand(0));
        let has_mode = generator.has_mode(operand, mode);
        test = generator.and(test, has_mode);
    }
    Ok(Test { term: test, codes })
}
