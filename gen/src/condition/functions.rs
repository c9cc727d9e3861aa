//! The functions and macros that a condition may call. Their names and meanings are GCC's.

use rcc_machine::{BinaryOperator, Code, Expression, Predicate, Query, UnaryOperator};

use super::parse::Syntax;
use super::{Compiler, Term, Type, Typed};
use crate::syntax::{Result, unknown};

#[derive(Clone, Copy)]
enum Function {
    /// Of an operand.
    Query(Query),
    UnsignedValue,
    HasCode(Code),
    Child,
    Same,
    IsDead,
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    InRange,
    /// Whether a number fits a signed 12-bit field.
    Small,
    Extreme {
        is_maximum: bool,
    },
    Absolute,
    ModeSize,
    ModeMask,
    WrapToMode,
}

const FUNCTIONS: &[(&str, usize, Function)] = &[
    ("INTVAL", 1, Function::Query(Query::Integer)),
    ("UINTVAL", 1, Function::UnsignedValue),
    ("GET_CODE", 1, Function::Query(Query::Code)),
    ("GET_MODE", 1, Function::Query(Query::Mode)),
    ("MEM_ALIGN", 1, Function::Query(Query::Alignment)),
    ("REGNO", 1, Function::Query(Query::RegisterNumber)),
    ("REG_P", 1, Function::HasCode(Code::Reg)),
    ("MEM_P", 1, Function::HasCode(Code::Mem)),
    ("CONST_INT_P", 1, Function::HasCode(Code::ConstInt)),
    ("CONST_DOUBLE_P", 1, Function::HasCode(Code::ConstDouble)),
    ("SYMBOL_REF_P", 1, Function::HasCode(Code::SymbolRef)),
    ("XEXP", 2, Function::Child),
    ("rtx_equal_p", 2, Function::Same),
    ("peep2_reg_dead_p", 2, Function::IsDead),
    ("exact_log2", 1, Function::Unary(UnaryOperator::ExactLog2)),
    ("floor_log2", 1, Function::Unary(UnaryOperator::FloorLog2)),
    ("ctz_hwi", 1, Function::Unary(UnaryOperator::TrailingZeros)),
    ("clz_hwi", 1, Function::Unary(UnaryOperator::LeadingZeros)),
    ("popcount_hwi", 1, Function::Unary(UnaryOperator::Popcount)),
    ("GET_MODE_BITSIZE", 1, Function::Unary(UnaryOperator::ModeBits)),
    ("GET_MODE_PRECISION", 1, Function::Unary(UnaryOperator::ModeBits)),
    ("sext_hwi", 2, Function::Binary(BinaryOperator::SignExtend)),
    ("zext_hwi", 2, Function::Binary(BinaryOperator::ZeroExtend)),
    ("IN_RANGE", 3, Function::InRange),
    ("SMALL_OPERAND", 1, Function::Small),
    ("MIN", 2, Function::Extreme { is_maximum: false }),
    ("MAX", 2, Function::Extreme { is_maximum: true }),
    ("abs_hwi", 1, Function::Absolute),
    ("GET_MODE_SIZE", 1, Function::ModeSize),
    ("GET_MODE_MASK", 1, Function::ModeMask),
    ("trunc_int_for_mode", 2, Function::WrapToMode),
];

impl Compiler<'_, '_, '_> {
    pub(super) fn call(&mut self, name: &str, arguments: &[Syntax<'_>]) -> Result<Typed> {
        let Some(&(_, count, function)) = FUNCTIONS.iter().find(|row| row.0 == name) else {
            return self.call_test(name, arguments).map(Typed::signed);
        };
        if arguments.len() != count {
            return Err(
                self.error(name, format!("'{name}' takes {count} argument{}", if count == 1 { "" } else { "s" }))
            );
        }
        let kind = match function {
            Function::UnsignedValue | Function::ModeMask => Type::Unsigned,
            Function::Child => Type::Rtx,
            _ => Type::Signed,
        };
        let term = match function {
            Function::Query(_) | Function::UnsignedValue | Function::HasCode(_) | Function::Child | Function::Same => {
                self.call_on_operand(function, arguments)?
            }
            Function::IsDead => {
                let (position, node) = (self.constant(&arguments[0])?.clamp(0, 255) as u8, self.rtx(&arguments[1])?);
                self.generator.query(Query::IsDeadBefore(position), node)
            }
            _ => {
                let values = arguments.iter().map(|argument| Ok(self.number(argument)?.term));
                let values = values.collect::<Result<Vec<_>>>()?;
                self.call_on_numbers(function, &values)
            }
        };
        Ok(Typed { term, kind })
    }

    /// `satisfies_constraint_I (op)`, or a predicate, whose mode is optional.
    fn call_test(&mut self, name: &str, arguments: &[Syntax<'_>]) -> Result<Term> {
        let location = self.location(name);
        let query = match name.strip_prefix("satisfies_constraint_") {
            Some(constraint) => Query::Constraint(self.generator.named("constraint", constraint, location)?),
            None => Query::Predicate(self.generator.named("predicate", name, location).map_err(|_| {
                let predicates = self.generator.machine.names::<Predicate>();
                unknown(location, "function", name, FUNCTIONS.iter().map(|row| row.0).chain(predicates))
            })?),
        };
        let node = self.rtx(&arguments[0])?;
        let passes = self.generator.query(query, node);
        let Some(mode) = arguments.get(1) else { return Ok(passes) };
        let mode = self.number(mode)?.term;
        let has_mode = self.generator.has_mode(node, mode);
        Ok(self.generator.and(passes, has_mode))
    }

    fn call_on_operand(&mut self, function: Function, arguments: &[Syntax<'_>]) -> Result<Term> {
        let node = self.rtx(&arguments[0])?;
        let expression = match function {
            Function::HasCode(code) => return Ok(self.generator.has_code(node, code)),
            Function::Child => {
                Expression::Child { parent: node, index: self.constant(&arguments[1])?.clamp(0, 255) as u8 }
            }
            Function::Same => Expression::Same { left: node, right: self.rtx(&arguments[1])? },
            Function::Query(query) => Expression::Query { query, node },
            _ => Expression::Query { query: Query::Integer, node },
        };
        Ok(self.generator.expression(expression))
    }

    fn call_on_numbers(&mut self, function: Function, values: &[Term]) -> Term {
        let generator = &mut *self.generator;
        let (first, last) = (values[0], values[values.len() - 1]);
        let mode_bits = Expression::Unary { operator: UnaryOperator::ModeBits, operand: last };
        let expression = match function {
            Function::Unary(operator) => Expression::Unary { operator, operand: first },
            Function::Binary(operator) => Expression::Binary { operator, left: first, right: last },
            Function::InRange => match (generator.constant_value(values[1]), generator.constant_value(last)) {
                (Some(low), Some(high)) => Expression::InRange { value: first, low, high },
                _ => {
                    let below = generator.binary(BinaryOperator::Less, first, values[1]);
                    let above = generator.binary(BinaryOperator::Less, last, first);
                    Expression::Unary { operator: UnaryOperator::Not, operand: generator.or(below, above) }
                }
            },
            Function::Small => Expression::InRange { value: first, low: -2048, high: 2047 },
            Function::Extreme { is_maximum } => {
                let (then, otherwise) = if is_maximum { (last, first) } else { (first, last) };
                Expression::Conditional { test: generator.binary(BinaryOperator::Less, first, last), then, otherwise }
            }
            Function::Absolute => Expression::Conditional {
                test: generator.binary(BinaryOperator::Less, first, Expression::FALSE),
                then: generator.binary(BinaryOperator::Subtract, Expression::FALSE, first),
                otherwise: first,
            },
            Function::ModeSize => Expression::Binary {
                operator: BinaryOperator::Divide,
                left: generator.expression(mode_bits),
                right: generator.integer(8),
            },
            Function::ModeMask => Expression::Binary {
                operator: BinaryOperator::ZeroExtend,
                left: generator.integer(-1),
                right: generator.expression(mode_bits),
            },
            _ => Expression::Binary {
                operator: BinaryOperator::SignExtend,
                left: first,
                right: generator.expression(mode_bits),
            },
        };
        generator.expression(expression)
    }
}

impl crate::Generator<'_> {
    pub fn has_code(&mut self, node: Term, code: Code) -> Term {
        let actual = self.query(Query::Code, node);
        self.equals(actual, code as i64)
    }

    /// Whether a node has the mode, where `VOIDmode` on either side fits anything.
    pub fn has_mode(&mut self, node: Term, mode: Term) -> Term {
        let actual = self.query(Query::Mode, node);
        let same = self.binary(BinaryOperator::Equal, actual, mode);
        let (any_wanted, any_given) = (self.not(mode), self.not(actual));
        let any = self.or(any_wanted, any_given);
        self.or(same, any)
    }
}
