//! Lowers the terms of semantics that give integers, or only move bits.

use rcc_machine::{Code, Mode, Term, TermKind};
use smallvec::SmallVec;

use super::lower::{Lowering, Value};
use super::operations::{Evaluation, Extension, Kind, Operation};

impl Lowering<'_> {
    fn load(&mut self, memory: &Term, extension: Extension) -> Option<Value> {
        let mode = self.mode(memory);
        let address = self.accessed_address(self.children(memory).first()?, mode)?;
        self.emit(Self::at(Kind::Load(mode.bytes() as u8, extension), address))
    }

    /// A comparison of integers, as one for which there is an operation.
    fn comparison(&mut self, term: &Term) -> Option<(Code, [Value; 2])> {
        let (TermKind::Operation(code), [left, right]) = (term.kind, self.children(term)) else { return None };
        let (left, right) = (self.clean_value(left)?, self.clean_value(right)?);
        Some(match code {
            Code::Eq | Code::Ne | Code::Lt | Code::Ge | Code::Ltu | Code::Geu => (code, [left, right]),
            Code::Gt => (Code::Lt, [right, left]),
            Code::Le => (Code::Ge, [right, left]),
            Code::Gtu => (Code::Ltu, [right, left]),
            Code::Leu => (Code::Geu, [right, left]),
            _ => return None,
        })
    }

    pub fn condition(&mut self, term: &Term) -> Option<(Kind, [u8; 2])> {
        let compares = matches!(term.kind, TermKind::Operation(code) if code.is_comparison());
        let (code, [left, right]) = if compares && self.mode(self.children(term).first()?).is_integer() {
            self.comparison(term)?
        } else {
            (Code::Ne, [self.clean_value(term)?, Value::constant(0)])
        };
        Some((Kind::GoIf(code), [self.register(left)?, self.register(right)?]))
    }

    /// The bits of a term that is known once the instruction's address is.
    fn constant(&self, term: &Term) -> Option<u128> {
        let (mode, children) = (self.mode(term), self.children(term));
        let bits = match term.kind {
            _ if !mode.is_integer() => return None,
            TermKind::Operand(index) if !self.is_register_operand(index) => {
                self.decoded.operands[usize::from(index)] as u128
            }
            TermKind::Integer(integer) => integer as u128,
            TermKind::Pc => self.pc.into(),
            TermKind::NextPc => self.next_pc.into(),
            TermKind::Operation(code) => {
                let operands: SmallVec<[u128; 3]> =
                    children.iter().map(|child| self.constant(child)).collect::<Option<_>>()?;
                rcc_machine::evaluate::evaluate(code, mode, self.mode(children.first()?), &operands)?.bits
            }
            _ => return None,
        };
        Some(bits & mode.mask())
    }

    pub fn value(&mut self, term: &Term) -> Option<Value> {
        let (mode, children) = (self.mode(term), self.children(term));
        if !matches!(mode, Mode::QI | Mode::HI | Mode::SI | Mode::DI | Mode::SF | Mode::DF) {
            return None;
        } else if let Some(bits) = self.constant(term) {
            return Some(Value::constant(mode.wrap(bits as i64) as u64));
        } else if let Some(register) = self.named_register(term) {
            let is_whole = mode.bits() == 64 || register.is_integer() && mode == self.word_mode();
            let value = Value::in_register(register.0, is_whole);
            let needs_box = mode.is_float() && !register.is_float();
            return if needs_box { self.boxed(value, mode) } else { Some(value) };
        }
        match (term.kind, children) {
            (TermKind::Operation(Code::Mem), _) => {
                self.load(term, if mode == Mode::SF { Extension::Box } else { Extension::Sign })
            }
            (TermKind::Operation(Code::IfThenElse), [condition, then, otherwise]) => {
                let [condition, left, right] = [condition, then, otherwise].map(|term| {
                    let value = self.clean_value(term)?;
                    self.register(value)
                });
                let number = condition?.into();
                self.emit(Operation { left: left?, right: right?, number, ..Operation::new(Kind::Select) })
            }
            _ if mode.is_float() || children.iter().any(|child| self.mode(child).is_float()) => self.float_value(term),
            (TermKind::Primitive { name, .. }, [address]) if self.machine.is_text(name, "is_reserved") => {
                let address = self.address(address)?;
                self.emit(Self::at(Kind::IsReserved, address))
            }
            (TermKind::Operation(code), [operand]) => self.unary(code, term, operand),
            (TermKind::Operation(code), _) if code.is_comparison() => {
                let (code, [left, right]) = self.comparison(term)?;
                self.binary(Kind::Compare(code), left, right)
            }
            (TermKind::Operation(code), [left, right]) => self.arithmetic(code, term, left, right),
            (TermKind::Operation(code), _) => self.evaluation(code, term),
            _ => None,
        }
    }

    fn unary(&mut self, code: Code, term: &Term, operand: &Term) -> Option<Value> {
        match code {
            Code::SignExtend => self.clean_value(operand),
            Code::ZeroExtend if self.mode(operand) >= self.mode(term) => None,
            Code::ZeroExtend if operand.kind == TermKind::Operation(Code::Mem) => self.load(operand, Extension::Zero),
            Code::ZeroExtend => {
                let value = self.value(operand)?;
                self.binary(Kind::whole(Code::And), value, Value::constant(self.mode(operand).mask() as u64))
            }
            Code::Truncate | Code::Lo => Some(self.value(operand)?.clean_if(false)),
            Code::Not => {
                let value = self.value(operand)?;
                Some(self.binary(Kind::whole(Code::Xor), value, Value::constant(u64::MAX))?.clean_if(value.is_clean))
            }
            _ => self.evaluation(code, term),
        }
    }

    fn arithmetic(&mut self, code: Code, term: &Term, left: &Term, right: &Term) -> Option<Value> {
        let mode = self.mode(term);
        if self.mode(left) != mode || self.mode(right) != mode {
            return self.evaluation(code, term);
        }
        let (whole, sized) = (Kind::whole(code), Kind::Arithmetic { code, is_word: mode != Mode::DI });
        if matches!(code, Code::Smin | Code::Smax | Code::Umin | Code::Umax) {
            let (left, right) = (self.clean_value(left)?, self.clean_value(right)?);
            return self.binary(whole, left, right);
        }
        // The low bits of these depend only on those of their operands.
        let is_bitwise = matches!(code, Code::And | Code::Ior | Code::Xor);
        let suits_any_mode = is_bitwise || matches!(code, Code::Plus | Code::Minus | Code::Mult);
        let has_own_width = matches!(mode, Mode::SI | Mode::DI) && sized.handler().is_some();
        if !suits_any_mode && !has_own_width {
            return self.evaluation(code, term);
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        let is_clean = has_own_width || is_bitwise && left.is_clean && right.is_clean;
        Some(self.binary(if has_own_width { sized } else { whole }, left, right)?.clean_if(is_clean))
    }

    fn evaluation(&mut self, code: Code, term: &Term) -> Option<Value> {
        let (mut registers, mut operand_modes, children) = ([0; 3], [Mode::Void; 3], self.children(term));
        for (index, child) in children.iter().enumerate() {
            let value = self.value(child)?;
            *registers.get_mut(index)? = self.register(value)?;
            operand_modes[index] = self.mode(child);
        }
        let ([left, right, third], operand_count) = (registers, children.len() as u8);
        let number = Evaluation { code, mode: self.mode(term), operand_modes, operand_count, third }.pack();
        Some(self.emit(Operation { left, right, number, ..Operation::new(Kind::Evaluation) })?.clean_if(false))
    }
}
