//! Complex arithmetic, on pairs of scalars.

use rcc_front::{BinaryOperator, Comparison, Type, TypeKind, UnaryOperator};
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::Rvalue;
use crate::abi::Argument;
use crate::body::Lowering;

type Parts = [Value; 2];

impl Lowering<'_, '_> {
    pub fn complex_convert(&mut self, parts: Parts, from_part: Type, to: Type) -> Rvalue {
        match self.types.kind(to) {
            TypeKind::Complex(part) => Rvalue::Complex(parts.map(|value| self.convert_scalar(value, from_part, part))),
            TypeKind::Bool => {
                let [real, imaginary] = parts.map(|value| self.compare_constant(Code::Ne, value, 0));
                Rvalue::Scalar(self.rtl.binary(Code::Ior, real, imaginary))
            }
            _ => Rvalue::Scalar(self.convert_scalar(parts[0], from_part, to)),
        }
    }

    pub fn complex_unary(&mut self, operator: UnaryOperator, ty: Type, [real, imaginary]: Parts) -> Parts {
        let part = self.element_type(ty);
        let real = if operator == UnaryOperator::Negate { self.unary(operator, part, real) } else { real };
        [real, self.unary(UnaryOperator::Negate, part, imaginary)]
    }

    pub fn complex_compare(&mut self, comparison: Comparison, left: Parts, right: Parts) -> Value {
        let (code, combine) =
            if comparison == Comparison::Equal { (Code::Eq, Code::And) } else { (Code::Ne, Code::Ior) };
        let [real, imaginary] = [0, 1].map(|index| self.rtl.compare(code, left[index], right[index]));
        self.rtl.binary(combine, real, imaginary)
    }

    /// One operand may be real. It then has no imaginary part at all, which matters for signed zeros and infinities.
    pub fn complex_binary(&mut self, operator: BinaryOperator, ty: Type, left: Rvalue, right: Rvalue) -> Parts {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        use Rvalue::{Complex, Scalar};
        let part = self.element_type(ty);
        match (operator, left, right) {
            (Add | Subtract, Complex(left), Complex(right)) => {
                [0, 1].map(|index| self.binary(operator, part, left[index], right[index]))
            }
            (Add | Subtract, Complex([real, imaginary]), Scalar(other))
            | (Add, Scalar(other), Complex([real, imaginary])) => [self.binary(operator, part, real, other), imaginary],
            (Subtract, Scalar(left), Complex([real, imaginary])) => {
                [self.binary(Subtract, part, left, real), self.unary(UnaryOperator::Negate, part, imaginary)]
            }
            (Multiply | Divide, Complex(parts), Scalar(other)) | (Multiply, Scalar(other), Complex(parts)) => {
                parts.map(|value| self.binary(operator, part, value, other))
            }
            (Multiply, Complex(left), Complex(right)) => self.complex_product(ty, left, right),
            (Divide, Complex(left), Complex(right)) if self.types.is_real(part) => {
                self.call_complex_routine("div", ty, left, right)
            }
            (Divide, Complex(left), Complex(right)) => self.integer_quotient(ty, left, right),
            _ => unreachable!("the checker allows no other complex operation"),
        }
    }

    fn complex_product(&mut self, ty: Type, left: Parts, right: Parts) -> Parts {
        let part = self.element_type(ty);
        let is_real = self.types.is_real(part);
        if is_real && (!self.is_optimizing() || self.input.options.for_size) {
            return self.call_complex_routine("mul", ty, left, right);
        }
        let product = self.plain_product(part, left, right);
        if !is_real {
            return product;
        }
        // Annex G recovers infinities from a product that came out as NaN.
        let is_nan = self.rtl.compare(Code::Unordered, product[0], product[1]);
        self.unless(is_nan, product, |this| this.call_complex_routine("mul", ty, left, right))
    }

    fn plain_product(&mut self, part: Type, [a, b]: Parts, [c, d]: Parts) -> Parts {
        let [ac, bd, ad, bc] =
            [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.binary(BinaryOperator::Multiply, part, x, y));
        [self.binary(BinaryOperator::Subtract, part, ac, bd), self.binary(BinaryOperator::Add, part, ad, bc)]
    }

    /// Multiplies above and below by the divisor's conjugate.
    fn integer_quotient(&mut self, ty: Type, left: Parts, right: Parts) -> Parts {
        let part = self.element_type(ty);
        let promoted = if self.types.size(part) < 4 { Type::INT } else { part };
        let conjugate = [right[0], self.unary(UnaryOperator::Negate, promoted, right[1])];
        let [norm, _] = self.plain_product(promoted, right, conjugate);
        self.plain_product(promoted, left, conjugate).map(|value| {
            let quotient = self.binary(BinaryOperator::Divide, promoted, value, norm);
            self.narrowed(quotient, part)
        })
    }

    /// Calls libgcc's `__mulsc3` or one of its kin.
    fn call_complex_routine(&mut self, name: &str, ty: Type, [a, b]: Parts, [c, d]: Parts) -> Parts {
        let part = self.element_type(ty);
        let (letter, passed, result) = match self.mode(part) {
            Mode::HF | Mode::SF => ('s', Type::FLOAT, Type::COMPLEX_FLOAT),
            Mode::DF => ('d', part, ty),
            _ => ('t', part, ty),
        };
        let arguments = [a, b, c, d].map(|value| Argument::scalar(passed, self.convert_scalar(value, part, passed)));
        match self.call_library(&format!("__{name}{letter}c3"), &arguments, result) {
            Rvalue::Complex(parts) => parts.map(|value| self.convert_scalar(value, passed, part)),
            _ => unreachable!("the routine's result is complex"),
        }
    }
}
