//! Expressions that yield values.

mod complex;
mod scalar;
mod vector;

pub use scalar::includes;

use rcc_base::Sanitizers;
use rcc_front::{ExpressionFlags, ExpressionId, ExpressionKind, List, StatementId, Type, TypeKind, UnaryOperator};
use rcc_machine::Code;
use rcc_rtl::Value;

use crate::body::Lowering;
use crate::memory::{Memory, Place};
use crate::sanitize::Use;

#[derive(Clone, Copy)]
pub enum Rvalue {
    Void,
    /// An integer, pointer or real.
    Scalar(Value),
    /// The real and imaginary parts.
    Complex([Value; 2]),
    /// A record, array or vector, which is still where it was found.
    Memory(Memory),
}

impl Rvalue {
    #[inline]
    pub fn scalar(self) -> Value {
        match self {
            Rvalue::Scalar(value) => value,
            _ => unreachable!("the checker gave this operand a scalar type"),
        }
    }
}

impl Lowering<'_, '_> {
    /// Evaluates an integer, pointer or real.
    #[inline]
    pub fn scalar(&mut self, id: ExpressionId) -> Value {
        self.value(id).scalar()
    }

    pub fn value(&mut self, id: ExpressionId) -> Rvalue {
        let outer = std::mem::replace(&mut self.rtl.location, self.unit[id].location);
        let value = if self.is_wide_operation(id) { self.wide_operation(id) } else { self.located_value(id) };
        self.rtl.location = outer;
        value
    }

    fn located_value(&mut self, id: ExpressionId) -> Rvalue {
        use ExpressionKind::*;
        let expression = &self.unit[id];
        let ty = expression.ty;
        Rvalue::Scalar(match expression.kind {
            Error => unreachable!("a unit with errors is not lowered"),
            Constant(bits) => {
                let mode = self.mode(ty);
                self.rtl.constant_bits(mode, bits.get())
            }
            Load(place) => {
                return self.load_from(place, ty);
            }
            Object(_)
            | Function(_)
            | String(_)
            | CompoundLiteral(_)
            | Dereference(_)
            | Member { .. }
            | ComplexPart { .. }
            | VectorElement { .. } => return self.load_from(id, ty),
            AddressOf(place) => {
                self.check_addressed(place);
                let memory = self.memory(place);
                self.address(memory)
            }
            LabelAddress(label) => {
                let symbol = self.symbols.label(label);
                self.rtl.symbol_address(symbol, 0)
            }

            Convert(operand) => {
                let (value, from) = (self.value(operand), self.unit[operand].ty);
                if let Rvalue::Scalar(value) = value
                    && self.rtl.integer(value).is_none()
                {
                    // The checker's own conversions to integers are for differences of pointers.
                    let is_cast = expression.flags.has(ExpressionFlags::CAST) && self.types.kind(ty) != TypeKind::Bool;
                    self.rtl.converts_addresses |= self.types.is_integer(from) && self.types.is_pointer(ty)
                        || self.types.is_pointer(from) && self.types.is_integer(ty) && is_cast;
                }
                if let (Rvalue::Scalar(value), true) = (value, self.checks(Sanitizers::FLOAT_CAST)) {
                    self.check_conversion(value, from, ty);
                }
                return self.convert(value, from, ty);
            }
            Bitcast(operand) => {
                let value = self.value(operand);
                return self.reinterpret(value, self.unit[operand].ty, ty);
            }
            Splat(operand) => {
                let value = self.scalar(operand);
                return self.build_vector(ty, |_, _| value);
            }
            Discard(operand) => {
                self.discard(operand);
                return Rvalue::Void;
            }
            MakeComplex { real, imaginary } => return Rvalue::Complex([real, imaginary].map(|part| self.scalar(part))),

            Unary(operator, operand) => match self.value(operand) {
                Rvalue::Complex(parts) => return Rvalue::Complex(self.complex_unary(operator, ty, parts)),
                Rvalue::Memory(vector) => return self.vector_unary(operator, ty, vector),
                value => {
                    let checked = if operator == UnaryOperator::Negate {
                        self.checked_negation(ty, value.scalar())
                    } else {
                        None
                    };
                    checked.unwrap_or_else(|| self.unary(operator, ty, value.scalar()))
                }
            },
            Binary(operator, left, right) => match (self.value(left), self.value(right)) {
                (Rvalue::Scalar(first), Rvalue::Scalar(second)) if self.checks(Sanitizers::ALL) => {
                    let checked = self.checked_binary(id, operator, first, (second, self.unit[right].ty));
                    checked.unwrap_or_else(|| self.binary(operator, ty, first, second))
                }
                (Rvalue::Scalar(left), Rvalue::Scalar(right)) => self.binary(operator, ty, left, right),
                (Rvalue::Memory(left), Rvalue::Memory(right)) => return self.vector_binary(operator, ty, left, right),
                (left, right) => return Rvalue::Complex(self.complex_binary(operator, ty, left, right)),
            },
            Compare(comparison, left, right) => {
                let compared = self.unit[left].ty;
                match (self.value(left), self.value(right)) {
                    (Rvalue::Complex(left), Rvalue::Complex(right)) => self.complex_compare(comparison, left, right),
                    (Rvalue::Memory(left), Rvalue::Memory(right)) => {
                        return self.vector_compare(comparison, ty, compared, [left, right]);
                    }
                    (left, right) => {
                        let code = self.comparison_code(comparison, compared);
                        self.rtl.compare(code, left.scalar(), right.scalar())
                    }
                }
            }
            Offset { pointer, bytes } => {
                let (pointer, bytes) = (self.scalar(pointer), self.scalar(bytes));
                let result = self.rtl.binary(Code::Plus, pointer, bytes);
                if self.checks(Sanitizers::POINTER_OVERFLOW) {
                    self.check_offset(pointer, bytes, result);
                }
                result
            }

            Not(operand) => {
                let value = self.scalar(operand);
                self.compare_constant(Code::Eq, value, 0)
            }
            And(left, right) => self.logical(left, right, false),
            Or(left, right) => self.logical(left, right, true),
            Conditional { condition, then, otherwise } => return self.conditional(condition, [then, otherwise], ty),
            Comma(left, right) => {
                self.discard(left);
                return self.value(right);
            }

            Assign { target, value } => return self.assign(target, value, true),
            Update { target, operand, result, yields_old } => {
                return self.compound_assign([target, operand, result], yields_old, true);
            }
            OldValue => return self.update[0],
            Operand => return self.update[1],

            Call { .. } => return self.call(id, None, true),
            Builtin { builtin, arguments } => return self.builtin(builtin, &self.unit[arguments], ty),
            Statements { statements, value } => return self.statement_expression(statements, value),
        })
    }

    /// Evaluates an expression for its effects.
    pub fn discard(&mut self, id: ExpressionId) {
        use ExpressionKind::*;
        let expression = &self.unit[id];
        let is_arithmetic = matches!(expression.kind, Binary(..) | Unary(..)) && self.checks(Sanitizers::UNDEFINED);
        if !(expression.flags.has(ExpressionFlags::SIDE_EFFECTS) || is_arithmetic) || !self.is_reachable() {
            return;
        }
        let outer = std::mem::replace(&mut self.rtl.location, expression.location);
        match expression.kind {
            Discard(operand) | Convert(operand) | Not(operand) => self.discard(operand),
            Comma(left, right) => {
                self.discard(left);
                self.discard(right);
            }
            And(left, right) => self.logical_effects(left, right, false),
            Or(left, right) => self.logical_effects(left, right, true),
            Conditional { condition, then, otherwise } => self.conditional_effects(condition, [then, otherwise]),
            Assign { target, value } => _ = self.assign(target, value, false),
            Update { target, operand, result, yields_old } => {
                self.compound_assign([target, operand, result], yields_old, false);
            }
            Call { .. } => _ = self.call(id, None, false),
            _ => {
                // A volatile aggregate is read even though nothing wants it.
                let value = self.value(id);
                self.read_once(value, expression.ty);
            }
        }
        self.rtl.location = outer;
    }

    /// Reads a place as `ty`, which the place's own qualifiers govern.
    fn load_from(&mut self, place: ExpressionId, ty: Type) -> Rvalue {
        let found = self.accessed_place(place, Use::Load);
        let value = self.load(found, ty.with(self.unit[place].ty.qualifiers()));
        if let (Place::Memory(_), Rvalue::Scalar(value), true) = (found, value, self.checks(Sanitizers::BOOL)) {
            self.check_loaded(value, ty);
        }
        value
    }

    fn statement_expression(&mut self, statements: List<StatementId>, value: Option<ExpressionId>) -> Rvalue {
        self.sealed(|this| {
            this.scoped(statements, |this| {
                let Some(id) = value else { return Rvalue::Void };
                let value = this.value(id);
                this.snapshot(value, this.unit[id].ty)
            })
        })
    }

    pub fn convert(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        match (value, self.types.kind(to)) {
            (Rvalue::Void, _) | (_, TypeKind::Void) => Rvalue::Void,
            (Rvalue::Memory(vector), TypeKind::Vector { .. }) => self.vector_convert(vector, from, to),
            (Rvalue::Memory(_), _) => value,
            (Rvalue::Scalar(value), TypeKind::Complex(part)) => {
                let mode = self.mode(part);
                Rvalue::Complex([self.convert_scalar(value, from, part), self.rtl.constant(mode, 0)])
            }
            (Rvalue::Scalar(value), _) => Rvalue::Scalar(self.convert_scalar(value, from, to)),
            (Rvalue::Complex(parts), _) => self.complex_convert(parts, self.element_type(from), to),
        }
    }

    /// What a pointer points to, or the element of an array, vector or complex type.
    pub fn element_type(&self, ty: Type) -> Type {
        self.types.target(ty).expect("the checker gave this operand a derived type")
    }
}
