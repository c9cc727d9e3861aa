//! GNU vectors. They stay in memory and are computed element by element. The stores of a result are marked, and the
//! optimizer makes either vector code or scalars of them.

use rcc_front::{BinaryOperator, Comparison, Type, UnaryOperator};
use rcc_machine::Code;
use rcc_rtl::Value;

use super::Rvalue;
use crate::body::Lowering;
use crate::memory::Memory;

impl Lowering<'_, '_> {
    /// A new vector, whose elements `element` computes from their indices.
    pub fn build_vector(&mut self, ty: Type, mut element: impl FnMut(&mut Self, u64) -> Value) -> Rvalue {
        let (vector, element_type) = (self.temporary(ty), self.element_type(ty));
        let size = self.types.size(element_type);
        for index in 0..self.types.size(ty) / size {
            let value = element(self, index);
            self.store_scalar(vector.at(index * size), element_type, value);
            if let Some(&store) =
                self.rtl[self.rtl.block].insns.last().filter(|&&it| self.rtl[it].op == rcc_rtl::Op::Store)
            {
                self.rtl[store].hints = rcc_base::LoopHints::SIMD;
            }
        }
        Rvalue::Memory(vector)
    }

    /// Operands may differ in sign and in name from the type that they are read as.
    fn element(&mut self, vector: Memory, ty: Type, index: u64) -> Value {
        let place = vector.at(index * self.types.size(ty)).untyped();
        let value = self.load_scalar(place, ty);
        // The lanes can be loaded together only if the alignment of the whole is known.
        if let rcc_rtl::ValueKind::Result(load) = self.rtl.kind(value)
            && self.rtl[load].op == rcc_rtl::Op::Load
        {
            self.rtl[load].access.alignment_log2 = place.access(rcc_machine::Mode::BLK).alignment_log2;
        }
        value
    }

    pub fn vector_convert(&mut self, vector: Memory, from: Type, to: Type) -> Rvalue {
        let (source, target) = (self.element_type(from), self.element_type(to));
        self.build_vector(to, |this, index| {
            let value = this.element(vector, source, index);
            this.convert_scalar(value, source, target)
        })
    }

    pub fn vector_unary(&mut self, operator: UnaryOperator, ty: Type, vector: Memory) -> Rvalue {
        let element = self.element_type(ty);
        self.build_vector(ty, |this, index| {
            let value = this.element(vector, element, index);
            this.unary(operator, element, value)
        })
    }

    pub fn vector_binary(&mut self, operator: BinaryOperator, ty: Type, left: Memory, right: Memory) -> Rvalue {
        let element = self.element_type(ty);
        self.build_vector(ty, |this, index| {
            let [left, right] = [left, right].map(|vector| this.element(vector, element, index));
            this.binary(operator, element, left, right)
        })
    }

    pub fn vector_compare(
        &mut self,
        comparison: Comparison,
        ty: Type,
        compared: Type,
        operands: [Memory; 2],
    ) -> Rvalue {
        let (element, mode) = (self.element_type(compared), self.mode(self.element_type(ty)));
        let code = self.comparison_code(comparison, element);
        self.build_vector(ty, |this, index| {
            let [left, right] = operands.map(|vector| this.element(vector, element, index));
            let holds = this.rtl.compare(code, left, right);
            let holds = this.rtl.resize(holds, mode, false);
            this.rtl.unary(Code::Neg, mode, holds)
        })
    }
}
