//! The values of scalar expressions that must be constant.

use super::fold;
use crate::{
    Address, BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, LabelId, Storage, TranslationUnit,
    Type, UnaryOperator,
};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    /// As in [`ExpressionKind::Constant`].
    Bits(u128),
    Complex(u128, u128),
    /// `base - minus + addend`.
    Address {
        base: Address,
        minus: Option<LabelId>,
        addend: i64,
    },
}

impl Value {
    fn address(base: Address) -> Value {
        Value::Address { base, minus: None, addend: 0 }
    }

    fn of_truth(holds: bool) -> Value {
        Value::Bits(holds.into())
    }

    fn parts(self) -> Option<(u128, u128)> {
        match self {
            Value::Bits(real) => Some((real, 0)),
            Value::Complex(real, imaginary) => Some((real, imaginary)),
            Value::Address { .. } => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub unit: &'a TranslationUnit,
    /// Whether a `const` object stands for its initializer.
    pub reads_objects: bool,
}

impl Evaluator<'_> {
    pub fn bits(self, expression: ExpressionId) -> Option<u128> {
        match self.value(expression)? {
            Value::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn value(self, expression: ExpressionId) -> Option<Value> {
        let ty = self.unit[expression].ty;
        match self.unit[expression].kind {
            ExpressionKind::Constant(bits) => Some(Value::Bits(bits.get())),
            _ if self.unit.types.is_vast(ty) => None,
            ExpressionKind::Convert(operand) if self.unit.types.is_vast(self.unit[operand].ty) => {
                self.narrowed_from_vast(operand, ty)
            }
            ExpressionKind::Compare(comparison, left, right) if self.unit.types.is_vast(self.unit[left].ty) => {
                self.compare_vast(comparison, left, right).map(Value::of_truth)
            }
            ExpressionKind::AddressOf(place) => self.address(place),
            ExpressionKind::LabelAddress(label) => Some(Value::address(Address::Label(label))),
            ExpressionKind::Load(place) => self.load(place),
            ExpressionKind::Convert(operand) => self.convert(self.value(operand)?, self.unit[operand].ty, ty),
            ExpressionKind::Bitcast(operand) => self.decode(&self.image(operand)?, 0, ty),
            ExpressionKind::MakeComplex { real, imaginary } => {
                Some(Value::Complex(self.bits(real)?, self.bits(imaginary)?))
            }
            ExpressionKind::Unary(operator, operand) => self.unary(operator, ty, self.value(operand)?),
            ExpressionKind::Binary(operator, left, right) => {
                self.binary(operator, ty, self.value(left)?, self.value(right)?)
            }
            ExpressionKind::Compare(comparison, left, right) => {
                self.compare(comparison, self.unit[left].ty, self.value(left)?, self.value(right)?).map(Value::of_truth)
            }
            ExpressionKind::Offset { pointer, bytes } => self.displace(self.value(pointer)?, self.bits(bytes)? as i64),
            ExpressionKind::Not(operand) => Some(Value::of_truth(!self.truth(operand)?)),
            ExpressionKind::And(left, right) => Some(Value::of_truth(self.truth(left)? && self.truth(right)?)),
            ExpressionKind::Or(left, right) => Some(Value::of_truth(self.truth(left)? || self.truth(right)?)),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                self.value(if self.truth(condition)? { then } else { otherwise })
            }
            ExpressionKind::Builtin { builtin: Builtin::CheckedIndex, arguments } => {
                self.value(self.unit[arguments][0])
            }
            ExpressionKind::Builtin { builtin: Builtin::ConstantP, arguments } => {
                Some(Value::of_truth(self.value(self.unit[arguments][0]).is_some()))
            }
            _ => None,
        }
    }

    pub fn truth(self, condition: ExpressionId) -> Option<bool> {
        self.is_nonzero(self.value(condition)?, self.unit[condition].ty)
    }

    fn is_nonzero(self, value: Value, ty: Type) -> Option<bool> {
        let types = &self.unit.types;
        match value {
            Value::Address { base, minus: None, .. } if !self.is_weak(base) => Some(true),
            _ => {
                let (real, imaginary) = value.parts()?;
                Some([real, imaginary].iter().any(|&bits| fold::is_nonzero(types, types.real_part(ty), bits)))
            }
        }
    }

    fn is_weak(self, address: Address) -> bool {
        match address {
            Address::Object(object) => self.unit[object].symbol.is_weak,
            Address::Function(function) => self.unit[function].symbol.is_weak,
            Address::String(_) | Address::Label(_) => false,
        }
    }

    /// The address of a place.
    pub fn address(self, place: ExpressionId) -> Option<Value> {
        let size = || self.unit.types.size(self.unit[place].ty) as i64;
        match self.unit[place].kind {
            ExpressionKind::Object(object) if self.unit[object].storage == Storage::Static => {
                Some(Value::address(Address::Object(object)))
            }
            ExpressionKind::Function(function) if !self.unit[function].nesting.is_some_and(|it| it.has_chain) => {
                Some(Value::address(Address::Function(function)))
            }
            ExpressionKind::String(string) => Some(Value::address(Address::String(string))),
            ExpressionKind::Dereference(pointer) => self.value(pointer),
            ExpressionKind::Member { base, field } => {
                self.displace(self.address(base)?, self.unit.types.fields[field].offset as i64)
            }
            ExpressionKind::ComplexPart { base, index } => {
                self.displace(self.address(base)?, size() * i64::from(index))
            }
            ExpressionKind::VectorElement { base, index } => {
                self.displace(self.address(base)?, size().wrapping_mul(self.bits(index)? as i64))
            }
            _ => None,
        }
    }

    fn displace(self, pointer: Value, bytes: i64) -> Option<Value> {
        match pointer {
            Value::Bits(bits) => {
                let format = fold::format_of(&self.unit.types, Type::VOID_POINTER)?;
                Some(Value::Bits(format.wrap(bits.wrapping_add(bytes as u128))))
            }
            Value::Address { base, minus, addend } => {
                let format = self.unit.types.integer_format(self.unit.types.difference_type)?;
                Some(Value::Address { base, minus, addend: format.wrap(addend.wrapping_add(bytes) as u128) as i64 })
            }
            Value::Complex(..) => None,
        }
    }

    pub(super) fn convert(self, value: Value, from: Type, to: Type) -> Option<Value> {
        let types = &self.unit.types;
        if types.is_bool(to) {
            return self.is_nonzero(value, from).map(Value::of_truth);
        }
        if let Value::Address { base, .. } = value {
            let is_whole = types.size(to) >= types.size(Type::VOID_POINTER) || matches!(base, Address::Label(_));
            return (is_whole && fold::format_of(types, to).is_some()).then_some(value);
        }
        let part = |bits| Some(fold::convert(types, bits, types.real_part(from), types.real_part(to))?.bits);
        let (real, imaginary) = value.parts()?;
        Some(if types.is_complex(to) {
            Value::Complex(part(real)?, part(imaginary)?)
        } else {
            Value::Bits(part(real)?)
        })
    }

    pub(super) fn unary(self, operator: UnaryOperator, ty: Type, value: Value) -> Option<Value> {
        let types = &self.unit.types;
        let apply = |operator, bits| Some(fold::unary(types, operator, types.real_part(ty), bits)?.bits);
        match value {
            Value::Bits(bits) => apply(operator, bits).map(Value::Bits),
            Value::Complex(real, imaginary) => {
                let real = if operator == UnaryOperator::Negate { apply(operator, real)? } else { real };
                Some(Value::Complex(real, apply(UnaryOperator::Negate, imaginary)?))
            }
            Value::Address { .. } => None,
        }
    }

    pub(super) fn binary(self, operator: BinaryOperator, ty: Type, left: Value, right: Value) -> Option<Value> {
        use BinaryOperator::{Add, Subtract};
        let types = &self.unit.types;
        match (operator, left, right) {
            (_, Value::Bits(left), Value::Bits(right)) => {
                Some(Value::Bits(fold::binary(types, operator, ty, left, right)?.bits))
            }
            (Add, address @ Value::Address { .. }, Value::Bits(bits))
            | (Add, Value::Bits(bits), address @ Value::Address { .. }) => self.displace(address, bits as i64),
            (Subtract, Value::Address { .. }, Value::Bits(bits)) => self.displace(left, (bits as i64).wrapping_neg()),
            (
                Subtract,
                Value::Address { base, minus: None, addend },
                Value::Address { base: other, minus: None, addend: other_addend },
            ) => {
                let addend = addend.wrapping_sub(other_addend);
                match (base, other) {
                    _ if self.is_same(base, other) => Some(Value::Bits(types.integer_format(ty)?.wrap(addend as u128))),
                    (Address::Label(_), Address::Label(minus)) => {
                        Some(Value::Address { base, minus: Some(minus), addend })
                    }
                    _ => None,
                }
            }
            _ => self.complex_binary(operator, types.real_part(ty), left, right),
        }
    }

    /// Equal string literals are one object.
    fn is_same(self, left: Address, right: Address) -> bool {
        match (left, right) {
            (Address::String(left), Address::String(right)) => {
                self.unit[self.unit[left].bytes] == self.unit[self.unit[right].bytes]
            }
            _ => left == right,
        }
    }

    fn complex_binary(self, operator: BinaryOperator, part: Type, left: Value, right: Value) -> Option<Value> {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        let types = &self.unit.types;
        let apply = |operator, left, right| Some(fold::binary(types, operator, part, left, right)?.bits);
        let ((a, b), (c, d)) = (left.parts()?, right.parts()?);
        let (real, imaginary) = match (operator, left, right) {
            (Add | Subtract, _, Value::Bits(_)) => (apply(operator, a, c)?, b),
            (Add, Value::Bits(_), _) => (apply(Add, a, c)?, d),
            (Subtract, Value::Bits(_), _) => {
                (apply(Subtract, a, c)?, fold::unary(types, UnaryOperator::Negate, part, d)?.bits)
            }
            (Add | Subtract, ..) => (apply(operator, a, c)?, apply(operator, b, d)?),
            (Multiply | Divide, _, Value::Bits(_)) => (apply(operator, a, c)?, apply(operator, b, c)?),
            (Multiply, Value::Bits(_), _) => (apply(Multiply, a, c)?, apply(Multiply, a, d)?),
            (Multiply | Divide, ..) => return self.complex_product(operator, part, [a, b, c, d]),
            _ => return None,
        };
        Some(Value::Complex(real, imaginary))
    }

    /// Multiplies or divides `a + bi` by `c + di`. Reals are computed in the widest type, where products of narrower
    /// ones neither round nor overflow.
    fn complex_product(self, operator: BinaryOperator, part: Type, operands: [u128; 4]) -> Option<Value> {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        let types = &self.unit.types;
        let wide = if types.is_real(part) { Type::LONG_DOUBLE } else { part };
        let [a, b, c, d] = operands.map(|bits| Some(fold::convert(types, bits, part, wide)?.bits));
        let apply = |operator, left: Option<u128>, right: Option<u128>| {
            Some(fold::binary(types, operator, wide, left?, right?)?.bits)
        };
        let sum =
            |operator, [w, x, y, z]: [Option<u128>; 4]| apply(operator, apply(Multiply, w, x), apply(Multiply, y, z));
        let parts = if operator == Multiply {
            [sum(Subtract, [a, c, b, d]), sum(Add, [a, d, b, c])]
        } else {
            [sum(Add, [a, c, b, d]), sum(Subtract, [b, c, a, d])].map(|top| apply(Divide, top, sum(Add, [c, c, d, d])))
        };
        let [real, imaginary] = parts.map(|bits| Some(fold::convert(types, bits?, wide, part)?.bits));
        Some(Value::Complex(real?, imaginary?))
    }

    pub(super) fn compare(self, comparison: Comparison, ty: Type, left: Value, right: Value) -> Option<bool> {
        let types = &self.unit.types;
        let are_equal = match (left, right) {
            (Value::Bits(left), Value::Bits(right)) => return fold::compare(types, comparison, ty, left, right),
            (Value::Complex(a, b), Value::Complex(c, d)) => {
                let equal = |left, right| fold::compare(types, Comparison::Equal, types.real_part(ty), left, right);
                equal(a, c)? && equal(b, d)?
            }
            (address, Value::Bits(0)) | (Value::Bits(0), address) => !self.is_nonzero(address, ty)?,
            (
                Value::Address { base, minus: None, addend },
                Value::Address { base: other, minus: None, addend: other_addend },
            ) => {
                if self.is_same(base, other) {
                    return fold::compare(types, comparison, Type::LONG_LONG, addend as u128, other_addend as u128);
                }
                let are_distinct = (addend, other_addend) == (0, 0) && !self.is_weak(base) && !self.is_weak(other);
                are_distinct.then_some(false)?
            }
            _ => return None,
        };
        match comparison {
            Comparison::Equal => Some(are_equal),
            Comparison::NotEqual => Some(!are_equal),
            _ => None,
        }
    }
}
