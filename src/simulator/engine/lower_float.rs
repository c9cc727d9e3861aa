//! Lowers the operations that take or give singles and doubles.

use rcc_machine::{Code, FieldPurpose, Mode, Term, TermKind};

use super::float_operations::{FloatKind, SINGLE_BOX};
use super::lower::{Lowering, Value};
use super::operations::{Kind, Operation};
use crate::float::{DYNAMIC_ROUNDING, NEAREST_ROUNDING, TRUNCATING_ROUNDING};

fn float(mode: Mode, kind: FloatKind) -> Kind {
    Kind::Float { kind, is_single: mode == Mode::SF }
}

impl Lowering<'_> {
    /// The float that has the low bits of an integer.
    pub fn boxed(&mut self, bits: Value, mode: Mode) -> Option<Value> {
        if mode == Mode::SF {
            self.binary(Kind::whole(Code::Ior), bits, Value::constant(SINGLE_BOX))
        } else {
            Some(bits)
        }
    }

    pub fn flipped(&mut self, value: Value, mode: Mode, bits: u64) -> Option<Value> {
        self.binary(float(mode, FloatKind::Flip), value, Value::constant(bits))
    }

    fn rounding(&self) -> u8 {
        let mut fields = self.machine.opcode_fields(self.decoded.opcode);
        let index = fields.position(|field| field.purpose == FieldPurpose::Rounding);
        index.map_or(NEAREST_ROUNDING, |index| self.decoded.operands[index] as u8)
    }

    /// Emits an operation that rounds to nearest, if the instruction may ask for that.
    fn rounded(&mut self, kind: Kind, [left, right]: [Value; 2], number: u64) -> Option<Value> {
        let count = match self.rounding() {
            NEAREST_ROUNDING => 0,
            DYNAMIC_ROUNDING => u8::MAX,
            _ => return None,
        };
        let (left, right) = (self.register(left)?, self.register(right)?);
        self.emit(Operation { left, right, number, count, ..Operation::new(kind) })
    }

    pub fn float_value(&mut self, term: &Term) -> Option<Value> {
        let (mode, children) = (self.mode(term), self.children(term));
        let from = self.mode(children.first()?);
        let mut operands = [Value::constant(0); 3];
        for (index, child) in children.iter().enumerate() {
            *operands.get_mut(index)? = self.value(child)?;
        }
        let [left, right, third] = operands;
        let code = match term.kind {
            TermKind::Operation(code) => code,
            TermKind::Primitive { name, .. } if self.rounding() == TRUNCATING_ROUNDING => match &self.machine[name] {
                "round_to_signed" => Code::Fix,
                "round_to_unsigned" => Code::UnsignedFix,
                _ => return None,
            },
            _ => return None,
        };
        let (kind, number) = match code {
            Code::Bitcast if from.is_integer() => return self.boxed(left, mode),
            Code::Bitcast => return Some(self.cleaned(left, from)?.clean_if(mode.is_float())),
            Code::Neg => return self.flipped(left, mode, 1 << (mode.bits() - 1)),
            Code::Fix | Code::UnsignedFix => return self.truncated(left, from, mode, code == Code::Fix),
            Code::Float | Code::UnsignedFloat => return self.converted(left, from, mode, code == Code::Float),
            Code::Copysign => (float(mode, FloatKind::CopySign), 0),
            Code::Plus => (float(mode, FloatKind::Add), 0),
            Code::Minus => (float(mode, FloatKind::Subtract), 0),
            Code::Mult => (float(mode, FloatKind::Multiply), 0),
            Code::Div => (float(mode, FloatKind::Divide), 0),
            Code::Sqrt => (float(mode, FloatKind::SquareRoot), 0),
            Code::Fma => (float(mode, FloatKind::MultiplyAdd), self.register(third)?.into()),
            Code::Lt => (float(from, FloatKind::Compare), 0b001),
            Code::Le => (float(from, FloatKind::Compare), 0b011),
            Code::Eq => (float(from, FloatKind::Compare), 0b010),
            Code::FloatExtend | Code::FloatTruncate => (float(mode, FloatKind::Convert), 0),
            _ => return None,
        };
        self.rounded(kind, [left, right], number)
    }

    fn converted(&mut self, integer: Value, from: Mode, mode: Mode, is_signed: bool) -> Option<Value> {
        let (integer, refused_bits) = if is_signed {
            (self.cleaned(integer, from)?, 0)
        } else {
            (self.binary(Kind::whole(Code::And), integer, Value::constant(from.mask() as u64))?, 1 << 63)
        };
        self.rounded(float(mode, FloatKind::FromInteger), [integer, Value::constant(0)], refused_bits)
    }

    fn truncated(&mut self, value: Value, from: Mode, mode: Mode, is_signed: bool) -> Option<Value> {
        if self.rounding() > TRUNCATING_ROUNDING {
            return None;
        }
        // The upper half of an unsigned range is left to the interpreter, so that the result is always sign-extended.
        let limit = (1_u64 << (mode.bits() - 1)) as f64;
        let floor = Value::constant(if is_signed { -limit } else { -1.0 }.to_bits());
        let (left, right, number) = (self.register(value)?, self.register(floor)?, limit.to_bits());
        self.emit(Operation { left, right, number, ..Operation::new(float(from, FloatKind::ToInteger)) })
    }
}
