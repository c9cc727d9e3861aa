//! The condition compiler: C expressions, in the vocabulary of GCC's back ends, to [`Expression`] rows.

mod build;
mod functions;
mod parse;

use nom::Offset;
use rcc_base::{Diagnostic, Location};
use rcc_machine::{
    BinaryOperator, Code, Condition, Constant, Expression, ExtensionDefinition, MAX_OPERANDS, Machine, Mode, Query,
    RegisterClass, Setting,
};

use crate::Generator;
use crate::syntax::{Node, Result, parse_integer, unknown};
pub use build::Term;
use parse::Syntax;

/// How many steps evaluating one expression may take, with the conditions and predicates that it names.
const WORK_LIMIT: usize = 2000;

/// Which names an expression may use, besides those of the target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Target,
    /// `op`, `ival` and `mode`.
    Operand,
    /// `operands[N]`, for N below this.
    Pattern(usize),
    /// `which_alternative`.
    Attribute,
    /// The variables of a relocation.
    Link,
}

const SETTINGS: [(&str, Setting); 8] = [
    ("BITS_PER_WORD", Setting::Xlen),
    ("ABI_FLEN", Setting::AbiFlen),
    ("TARGET_ABI_RVE", Setting::AbiIsEmbedded),
    ("TARGET_STRICT_ALIGN", Setting::StrictAlignment),
    ("flag_pic", Setting::PositionIndependent),
    ("TARGET_MEDANY", Setting::Medany),
    ("flag_div", Setting::UsesDivision),
    ("flag_fdiv", Setting::UsesFloatDivision),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Signed,
    Unsigned,
    /// An operand, which has no value of its own.
    Rtx,
}

#[derive(Clone, Copy)]
struct Typed {
    term: Term,
    kind: Type,
}

impl Typed {
    fn signed(term: Term) -> Typed {
        Typed { term, kind: Type::Signed }
    }
}

struct Compiler<'g, 'a, 't> {
    generator: &'g mut Generator<'a>,
    scope: Scope,
    source: &'t str,
    start: Location,
}

impl Generator<'_> {
    /// Compiles a string. An empty one is true.
    pub fn compile(&mut self, string: &Node, scope: Scope) -> Result<Term> {
        self.compile_text(string.string()?, string.location_in_string(0), scope)
    }

    pub fn compile_text(&mut self, source: &str, start: Location, scope: Scope) -> Result<Term> {
        if source.trim().is_empty() {
            return Ok(Expression::TRUE);
        }
        let mut compiler = Compiler { generator: self, scope, source, start };
        let syntax = parse::parse(source).map_err(|error| compiler.error(error.at, error.message))?;
        let term = compiler.number(&syntax)?.term;
        self.check_work(term, start)
    }

    /// Names can double an expression's work at each step, so a short file could otherwise never finish.
    pub fn check_work(&self, term: Term, location: Location) -> Result<Term> {
        fn spend(machine: &Machine, term: Term, budget: &mut usize) -> Option<()> {
            *budget = budget.checked_sub(1)?;
            let named = match machine[term] {
                Expression::Named(condition) => Some(machine[condition].value),
                Expression::Attribute(attribute) => Some(machine[attribute].default),
                Expression::Query { query: Query::Predicate(predicate), .. } => Some(machine[predicate].test),
                Expression::Query { query: Query::Constraint(constraint), .. } => Some(machine[constraint].test),
                _ => None,
            };
            machine[term].children().chain(named).try_for_each(|child| spend(machine, child, budget))
        }
        let spent = spend(self.machine, term, &mut { WORK_LIMIT });
        spent.map(|()| term).ok_or_else(|| Diagnostic::error(location, "this expression is too large"))
    }
}

impl Compiler<'_, '_, '_> {
    fn location(&self, at: &str) -> Location {
        self.start.advanced(self.source.offset(at))
    }

    fn error(&self, at: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(at), message)
    }

    fn number(&mut self, syntax: &Syntax<'_>) -> Result<Typed> {
        let value = self.value(syntax)?;
        if value.kind == Type::Rtx {
            return Err(self.error(first_word(syntax), "an operand is not a number; its value is INTVAL (...)"));
        }
        Ok(value)
    }

    fn rtx(&mut self, syntax: &Syntax<'_>) -> Result<Term> {
        let value = self.value(syntax)?;
        if value.kind == Type::Rtx {
            Ok(value.term)
        } else {
            Err(self.error(first_word(syntax), "expected an operand"))
        }
    }

    fn constant(&mut self, syntax: &Syntax<'_>) -> Result<i64> {
        let term = self.number(syntax)?.term;
        self.generator.constant_value(term).ok_or_else(|| self.error(first_word(syntax), "expected a constant"))
    }

    fn value(&mut self, syntax: &Syntax<'_>) -> Result<Typed> {
        match syntax {
            Syntax::Word(word) => self.word(word),
            Syntax::Call(name, arguments) => self.call(name, arguments),
            Syntax::Index(name, index) => match (*name, self.scope, self.constant(index)?) {
                ("operands", Scope::Pattern(count), number)
                    if (0..count.min(MAX_OPERANDS) as i64).contains(&number) =>
                {
                    Ok(Typed { term: self.generator.expression(Expression::Operand(number as u8)), kind: Type::Rtx })
                }
                ("operands", Scope::Pattern(_), number) => {
                    Err(self.error(name, format!("there is no operand {number}")))
                }
                _ => Err(self.error(name, format!("'{name}' cannot be indexed here"))),
            },
            Syntax::Prefix(operator, operand) => self.prefix(operator, operand),
            Syntax::Infix(operator, operands) => {
                let (left, right) = (self.number(&operands[0])?, self.number(&operands[1])?);
                Ok(self.infix(operator, left, right))
            }
            Syntax::Conditional(parts) => {
                let (test, then, otherwise) =
                    (self.number(&parts[0])?.term, self.number(&parts[1])?, self.number(&parts[2])?);
                let term = self.generator.expression(Expression::Conditional {
                    test,
                    then: then.term,
                    otherwise: otherwise.term,
                });
                Ok(Typed { term, kind: common_type(then, otherwise) })
            }
        }
    }

    fn word(&mut self, word: &str) -> Result<Typed> {
        if word.starts_with(|character: char| character.is_ascii_digit()) {
            let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
            let octal = digits.strip_prefix('0').and_then(|digits| i64::from_str_radix(digits, 8).ok());
            let value =
                octal.or_else(|| parse_integer(digits)).ok_or_else(|| self.error(word, "this is not a number"))?;
            let kind = if word.contains(['u', 'U']) || value < 0 { Type::Unsigned } else { Type::Signed };
            return Ok(Typed { term: self.generator.integer(value), kind });
        }
        let generator = &mut *self.generator;
        let expression = match (word, self.scope) {
            ("op" | "ival" | "mode", Scope::Operand) => {
                let operand = generator.expression(Expression::Operand(0));
                match word {
                    "op" => return Ok(Typed { term: operand, kind: Type::Rtx }),
                    "ival" => Expression::Query { query: Query::Integer, node: operand },
                    _ => Expression::Query { query: Query::Mode, node: operand },
                }
            }
            ("which_alternative", Scope::Attribute) => Expression::Alternative,
            (_, Scope::Link) => match rcc_machine::LinkVariable::NAMES.iter().find(|row| row.0 == word) {
                Some(row) => Expression::Query {
                    query: Query::Integer,
                    node: generator.expression(Expression::Operand(row.1 as u8)),
                },
                None => target_name(generator.machine, word).ok_or_else(|| self.unknown_name(word))?,
            },
            _ => target_name(generator.machine, word).ok_or_else(|| self.unknown_name(word))?,
        };
        let kind = if matches!(word, "HOST_WIDE_INT_1U" | "HOST_WIDE_INT_M1U") { Type::Unsigned } else { Type::Signed };
        Ok(Typed { term: self.generator.expression(expression), kind })
    }

    fn unknown_name(&self, word: &str) -> Diagnostic {
        let machine = &*self.generator.machine;
        let flags: Vec<_> =
            machine.names::<ExtensionDefinition>().map(|name| format!("TARGET_{}", name.to_uppercase())).collect();
        let known =
            machine.names::<Condition>().chain(machine.names::<Constant>()).chain(machine.names::<RegisterClass>());
        let what = if word.ends_with("_REGS") { "class" } else { "name" };
        unknown(
            self.location(word),
            what,
            word,
            known.chain(flags.iter().map(String::as_str)).chain(SETTINGS.map(|row| row.0)),
        )
    }

    fn prefix(&mut self, operator: &str, operand: &Syntax<'_>) -> Result<Typed> {
        let Typed { term, kind } = self.number(operand)?;
        let generator = &mut *self.generator;
        let (operation, constant, kind) = match operator {
            "!" => return Ok(Typed::signed(generator.not(term))),
            "+" => return Ok(Typed { term, kind }),
            "~" => (BinaryOperator::BitXor, -1, kind),
            "-" => (BinaryOperator::Multiply, -1, kind),
            "int" => (BinaryOperator::SignExtend, 32, Type::Signed),
            "unsigned" | "unsigned int" => (BinaryOperator::ZeroExtend, 32, Type::Unsigned),
            _ => {
                return Ok(Typed { term, kind: if operator.starts_with('u') { Type::Unsigned } else { Type::Signed } });
            }
        };
        let constant = generator.integer(constant);
        Ok(Typed { term: generator.binary(operation, term, constant), kind })
    }

    fn infix(&mut self, operator: &str, left: Typed, right: Typed) -> Typed {
        use BinaryOperator::*;
        let kind = common_type(left, right);
        let less = if kind == Type::Unsigned { UnsignedLess } else { Less };
        let (operation, kind) = match operator {
            "+" => (Add, kind),
            "-" => (Subtract, kind),
            "*" => (Multiply, kind),
            "/" => (Divide, kind),
            "%" => (Remainder, kind),
            "&" => (BitAnd, kind),
            "|" => (BitOr, kind),
            "^" => (BitXor, kind),
            "<<" => (ShiftLeft, left.kind),
            ">>" => (if left.kind == Type::Unsigned { UnsignedShiftRight } else { ShiftRight }, left.kind),
            "&&" => (And, Type::Signed),
            "||" => (Or, Type::Signed),
            "==" | "!=" => (Equal, Type::Signed),
            _ => (less, Type::Signed),
        };
        let (left, right) = if matches!(operator, ">" | "<=") { (right, left) } else { (left, right) };
        let term = self.generator.binary(operation, left.term, right.term);
        Typed { term: if matches!(operator, "!=" | "<=" | ">=") { self.generator.not(term) } else { term }, kind }
    }
}

/// What a name means in every scope.
fn target_name(machine: &Machine, word: &str) -> Option<Expression> {
    if let Some(condition) = machine.find(word) {
        return Some(Expression::Named(condition));
    }
    if let Some(extension) = word.strip_prefix("TARGET_").and_then(|name| machine.find(&name.to_lowercase())) {
        return Some(Expression::Extension(extension));
    }
    if let Some(&(_, setting)) = SETTINGS.iter().find(|(name, _)| *name == word) {
        return Some(Expression::Setting(setting));
    }
    let value = match word {
        "true" | "HOST_WIDE_INT_1" | "HOST_WIDE_INT_1U" => 1,
        "false" => 0,
        "HOST_WIDE_INT_M1" | "HOST_WIDE_INT_M1U" => -1,
        _ => machine
            .find::<Constant>(word)
            .map(|constant| machine[constant].value)
            .or_else(|| machine.find::<RegisterClass>(word).map(|class| class.index() as i64))
            .or_else(|| Some(Mode::from_name(word.trim_start_matches("E_").strip_suffix("mode")?)? as i64))
            .or_else(|| {
                if word == word.to_uppercase() { Some(Code::from_name(&word.to_lowercase())? as i64) } else { None }
            })?,
    };
    Some(Expression::Integer(value))
}

fn common_type(left: Typed, right: Typed) -> Type {
    if left.kind == Type::Unsigned { Type::Unsigned } else { right.kind }
}

fn first_word<'t>(syntax: &Syntax<'t>) -> &'t str {
    match syntax {
        Syntax::Word(text) | Syntax::Call(text, _) | Syntax::Index(text, _) | Syntax::Prefix(text, _) => text,
        Syntax::Infix(_, operands) => first_word(&operands[0]),
        Syntax::Conditional(parts) => first_word(&parts[0]),
    }
}
