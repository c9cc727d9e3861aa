//! Attributes.
//!
//! An attribute's default and an insn's `set_attr` compile to expressions that may name other attributes and
//! `which_alternative`. For each alternative those are replaced and the rest folds, so an insn's row holds plain numbers.
//! Only `enabled` may keep a condition of the target.

use rcc_machine::{Attribute, AttributeSetting, BinaryOperator, Expression, Id, InsnClass, Span};

use crate::Generator;
use crate::condition::{Scope, Term};
use crate::syntax::{Form, Kind, Node, Result, comma_list, parse_integer};

/// `(define_attr "NAME" "VALUE,VALUE" DEFAULT)`, with no values for a number.
pub fn define_attr(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.unique_name("attribute", form.take("a name")?, |_: &Attribute| None)?;
    let values: Vec<_> =
        comma_list(form.take("a list of values")?.string()?).map(|value| generator.text(value)).collect();
    let mut attribute = Attribute { name, values: generator.machine.add_all(values), default: Expression::FALSE };
    attribute.default = expression(generator, form.take("a default")?, &attribute)?;
    generator.machine.add(attribute);
    Ok(())
}

/// A condition on an insn's attributes.
pub fn test(generator: &mut Generator<'_>, node: &Node) -> Result<Term> {
    expression(generator, node, &NUMERIC)
}

const NUMERIC: Attribute = Attribute { name: Span::EMPTY, values: Span::EMPTY, default: Expression::FALSE };

/// The number of one of the attribute's values.
fn value(generator: &Generator<'_>, at: &Node, text: &str, attribute: &Attribute) -> Result<i64> {
    let machine = &*generator.machine;
    if attribute.values.is_empty() {
        return parse_integer(text).ok_or_else(|| at.error(format!("'{text}' is not a number")));
    }
    let names = || machine[attribute.values].iter().map(|&name| &machine[name]);
    let position = names().position(|name| name == text).map(|position| position as i64);
    position.ok_or_else(|| at.unknown(&format!("{} value", &machine[attribute.name]), text, names()))
}

fn attribute_named(generator: &mut Generator<'_>, name: &Node) -> Result<Id<Attribute>> {
    let known = generator.named("attr", name.word()?, name.location);
    known
        .map_err(|_| name.unknown("attribute", name.word().unwrap_or_default(), generator.machine.names::<Attribute>()))
}

/// A test, or a value of `attribute`.
fn expression(generator: &mut Generator<'_>, node: &Node, attribute: &Attribute) -> Result<Term> {
    if let Kind::String(text) = &node.kind {
        return Ok(generator.integer(value(generator, node, text, attribute)?));
    }
    let mut form = node.form()?;
    let operator = match form.name {
        "and" => Some(BinaryOperator::And),
        "ior" => Some(BinaryOperator::Or),
        "plus" => Some(BinaryOperator::Add),
        "minus" => Some(BinaryOperator::Subtract),
        "mult" => Some(BinaryOperator::Multiply),
        "div" => Some(BinaryOperator::Divide),
        "eq" => Some(BinaryOperator::Equal),
        "lt" => Some(BinaryOperator::Less),
        _ => None,
    };
    let term = match (form.name, operator) {
        (_, Some(operator)) => {
            let mut term = expression(generator, form.take("operands")?, &NUMERIC)?;
            for other in form.remaining() {
                let other = expression(generator, other, &NUMERIC)?;
                term = generator.binary(operator, term, other);
                generator.check_work(term, node.location)?;
            }
            term
        }
        ("const" | "const_string", _) => expression(generator, form.take("a value")?, attribute)?,
        ("const_int", _) => generator.integer(generator.number(form.take("a value")?)?),
        ("match_test" | "symbol_ref", _) => generator.compile(form.take("an expression")?, Scope::Attribute)?,
        ("attr", _) => {
            let other = attribute_named(generator, form.take("an attribute")?)?;
            generator.expression(Expression::Attribute(other))
        }
        ("not", _) => {
            let inner = expression(generator, form.take("a test")?, &NUMERIC)?;
            generator.not(inner)
        }
        ("eq_attr", _) => equal_attribute(generator, form.take("an attribute")?, form.take("a list of values")?)?,
        ("if_then_else", _) => {
            let arms = [form.take("a test")?.clone(), form.take("two values")?.clone()];
            choice(generator, &arms, form.take("two values")?, attribute)?
        }
        ("cond", _) => choice(generator, form.take("a vector")?.vector()?, form.take("a default")?, attribute)?,
        (other, _) => {
            return Err(node.unknown("attribute expression", other, ["const_string", "const_int", "eq_attr", "cond"]));
        }
    };
    form.finish()?;
    generator.check_work(term, node.location)
}

fn choice(generator: &mut Generator<'_>, arms: &[Node], default: &Node, attribute: &Attribute) -> Result<Term> {
    let mut otherwise = expression(generator, default, attribute)?;
    for arm in arms.chunks(2).rev() {
        let [test, then] = arm else { return Err(arm[0].error("this test has no value")) };
        let (test, then) = (expression(generator, test, &NUMERIC)?, expression(generator, then, attribute)?);
        otherwise = generator.expression(Expression::Conditional { test, then, otherwise });
        generator.check_work(otherwise, default.location)?;
    }
    Ok(otherwise)
}

fn equal_attribute(generator: &mut Generator<'_>, name: &Node, list: &Node) -> Result<Term> {
    let (subject, attribute) = if name.word()? == "alternative" {
        (Expression::Alternative, NUMERIC)
    } else {
        let attribute = attribute_named(generator, name)?;
        (Expression::Attribute(attribute), generator.machine[attribute])
    };
    let subject = generator.expression(subject);
    let text = list.string()?;
    let mut term = Expression::FALSE;
    for item in comma_list(text.trim_start_matches('!')) {
        let equal = generator.equals(subject, value(generator, list, item, &attribute)?);
        term = generator.or(term, equal);
        generator.check_work(term, list.location)?;
    }
    Ok(if text.starts_with('!') { generator.not(term) } else { term })
}

/// The attributes that one `define_insn` sets.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    values: Vec<(Id<Attribute>, Term)>,
}

/// What an insn's row holds of its attributes.
#[derive(Clone, Copy)]
pub struct Values {
    pub kind: u8,
    pub cost: i64,
    pub length: i64,
    pub enabled: Term,
    pub class: Id<InsnClass>,
}

impl Settings {
    /// Reads a vector of `(set_attr "NAME" "A,B")`, `(set_attr_alternative "NAME" [A B])` and `(set (attr "NAME") A)`.
    pub fn parse(generator: &mut Generator<'_>, vector: Option<&Node>, alternatives: usize) -> Result<Settings> {
        let mut settings = Settings::default();
        for node in vector.map_or(Ok(&[][..]), Node::vector)? {
            let mut form = node.form()?;
            let (mut name, given) = (form.take("an attribute")?, form.take("a value")?);
            form.finish()?;
            if form.name == "set" {
                name = name.form()?.take("a name")?;
            }
            let id = attribute_named(generator, name)?;
            let attribute = generator.machine[id];
            let choices = match form.name {
                "set" => vec![given.clone()],
                "set_attr" => comma_list(given.string()?).map(|item| Node::new_string(given.location, item)).collect(),
                "set_attr_alternative" => given.vector()?.to_vec(),
                other => {
                    return Err(node.unknown("attribute setting", other, ["set", "set_attr", "set_attr_alternative"]));
                }
            };
            if choices.len() != 1 && choices.len() != alternatives {
                return Err(given.error(format!("there are {} values for {alternatives} alternatives", choices.len())));
            }
            settings.values.push((id, by_alternative(generator, &choices, &attribute)?));
        }
        Ok(settings)
    }

    /// Gives the attribute a value if the insn does not.
    pub fn suggest(&mut self, generator: &mut Generator<'_>, name: &str, value: i64) {
        if let Some(attribute) = generator.machine.find(name).filter(|&id| self.values.iter().all(|set| set.0 != id)) {
            self.values.push((attribute, generator.integer(value)));
        }
    }

    /// The values for one alternative, or the name of an attribute that is not a constant. Most insns have the same
    /// settings as some other, so the answer is kept.
    pub fn values(
        self,
        generator: &mut Generator<'_>,
        alternative: usize,
    ) -> std::result::Result<Values, &'static str> {
        let key = (self, alternative);
        if let Some(&known) = generator.attribute_values.get(&key) {
            return Ok(known);
        }
        let mut number = |name| {
            key.0.value(generator, name, alternative).map_or(Some(0), |term| generator.constant_value(term)).ok_or(name)
        };
        let (kind, cost, length) = (number("type")? as u8, number("cost")?, number("length")?);
        let enabled = key.0.value(generator, "enabled", alternative).unwrap_or(Expression::TRUE);
        let settings: Vec<_> =
            key.0.values.iter().map(|&(attribute, value)| AttributeSetting { attribute, value }).collect();
        let class = InsnClass { settings: generator.machine.add_all(settings), alternative: alternative as u8 };
        let values = Values { kind, cost, length, enabled, class: generator.machine.add(class) };
        generator.attribute_values.insert(key, values);
        Ok(values)
    }

    /// The attribute's value in one alternative, if the description has such an attribute.
    fn value(&self, generator: &mut Generator<'_>, name: &str, alternative: usize) -> Option<Term> {
        let attribute = generator.machine.find(name)?;
        let term = generator.expression(Expression::Attribute(attribute));
        Some(self.resolve(generator, term, alternative, 0))
    }

    /// A setting that depends on itself resolves, at this depth, to something that is not a constant.
    const DEPTH_LIMIT: usize = 2;

    fn resolve(&self, generator: &mut Generator<'_>, term: Term, alternative: usize, depth: usize) -> Term {
        generator.rewrite(term, &mut |generator, part| match part {
            Expression::Alternative => Some(generator.integer(alternative as i64)),
            Expression::Attribute(attribute) => match self.values.iter().find(|set| set.0 == attribute) {
                Some(_) if depth == Settings::DEPTH_LIMIT => None,
                Some(&(_, value)) => Some(self.resolve(generator, value, alternative, depth + 1)),
                None => Some(self.resolve(generator, generator.machine[attribute].default, alternative, depth)),
            },
            _ => None,
        })
    }
}

/// An expression of `which_alternative` that gives each choice in turn. `*` is the attribute's default.
fn by_alternative(generator: &mut Generator<'_>, choices: &[Node], attribute: &Attribute) -> Result<Term> {
    let mut term = None;
    for (index, choice) in choices.iter().enumerate().rev() {
        let then = if choice.string().is_ok_and(|text| text == "*") {
            attribute.default
        } else {
            expression(generator, choice, attribute)?
        };
        term = Some(term.map_or(then, |otherwise| {
            let alternative = generator.expression(Expression::Alternative);
            let test = generator.equals(alternative, index as i64);
            generator.expression(Expression::Conditional { test, then, otherwise })
        }));
    }
    Ok(term.unwrap_or(attribute.default))
}
