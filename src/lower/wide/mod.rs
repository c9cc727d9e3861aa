//! The `_BitInt` types that do not fit two registers.
//!
//! Such a value stays in memory like an aggregate, as words with the lowest first, and is extended to its whole size as
//! its type says. Each operation is a loop over the words, made in place, so no library is needed. The loops keep their
//! state in temporaries, which the optimizer turns into registers.

mod arithmetic;
mod bit_field;
mod convert;
mod count;

use rcc_front::{ExpressionId, ExpressionKind, Type};
use rcc_machine::Code;
use rcc_rtl::{Edge, Value};

use crate::body::Lowering;
use crate::memory::Memory;
use crate::operation::Rvalue;

const REPEATS: f32 = 0.8;

#[derive(Clone, Copy)]
struct Wide {
    memory: Memory,
    ty: Type,
}

impl Lowering<'_, '_> {
    /// Whether an expression is an operation that this module must do.
    #[inline]
    pub fn is_wide_operation(&self, id: ExpressionId) -> bool {
        use ExpressionKind::*;
        let is_wide = |id: ExpressionId| self.types.is_wide(self.unit[id].ty);
        self.types.has_wide_integers
            && match self.unit[id].kind {
                Constant(_) | Unary(..) => is_wide(id),
                Convert(operand) | Binary(_, _, operand) | Compare(_, _, operand) => is_wide(id) || is_wide(operand),
                _ => false,
            }
    }

    pub fn wide_operation(&mut self, id: ExpressionId) -> Rvalue {
        let ty = self.unit[id].ty;
        let result = match self.unit[id].kind {
            ExpressionKind::Constant(bits) => self.wide_constant(bits.get(), ty),
            ExpressionKind::Convert(operand) => {
                let value = self.value(operand);
                return self.wide_convert(value, self.unit[operand].ty, ty);
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.wide(operand);
                self.wide_unary(operator, operand)
            }
            ExpressionKind::Compare(comparison, left, right) => {
                let (left, right) = (self.wide(left), self.wide(right));
                let order = self.order(left, right, self.types.is_signed(left.ty));
                return Rvalue::Scalar(self.compare_constant(self.comparison_code(comparison, Type::INT), order, 0));
            }
            ExpressionKind::Binary(operator, left, right) => return self.wide_binary(operator, left, right),
            _ => unreachable!("no other operation is wide"),
        };
        self.finished(result)
    }

    fn wide(&mut self, id: ExpressionId) -> Wide {
        let value = self.value(id);
        self.as_wide(value, self.unit[id].ty)
    }

    fn as_wide(&mut self, value: Rvalue, ty: Type) -> Wide {
        let value = self.read_once(value, ty);
        Wide { memory: self.spill(value, ty).untyped(), ty }
    }

    fn new_wide(&mut self, ty: Type) -> Wide {
        Wide { memory: self.temporary(ty).untyped(), ty }
    }

    fn zeroed(&mut self, ty: Type) -> Wide {
        let (result, zero, size) = (self.new_wide(ty), self.int_constant(0), self.word_constant(self.types.size(ty)));
        self.fill(result.memory, zero, size);
        result
    }

    fn wide_constant(&mut self, bits: u128, ty: Type) -> Wide {
        let (result, word_bits) = (self.new_wide(ty), self.word.bits());
        for (index, offset) in (0..).zip((0..self.types.size(ty)).step_by(self.word.bytes() as usize)) {
            let word = self.word_constant(bits.unbounded_shr(index * word_bits) as u64);
            self.store_raw(result.memory.at(offset), self.word, word);
        }
        result
    }

    fn width_of(&self, number: Wide) -> u32 {
        self.types.integer_format(number.ty).expect("it is an integer").width
    }

    /// Extends a new number from its width, in place.
    fn finished(&mut self, number: Wide) -> Rvalue {
        let (word, top, is_signed) = (self.word, self.width_of(number) - 1, self.types.is_signed(number.ty));
        let offset = u64::from(top / word.bits() * word.bytes());
        let highest = self.load_raw(number.memory.at(offset), word, word);
        let highest = self.rtl.extend_low_bits(highest, top % word.bits() + 1, is_signed);
        self.store_raw(number.memory.at(offset), word, highest);
        let next = offset + u64::from(word.bytes());
        if next < self.types.size(number.ty) {
            let above = self.above_word(highest, is_signed);
            self.store_raw(number.memory.at(next), word, above);
        }
        Rvalue::Memory(number.memory)
    }

    /// What extends a word: all ones if it is negative.
    fn above_word(&mut self, word: Value, is_signed: bool) -> Value {
        let top = i64::from(self.word.bits()) - 1;
        if is_signed { self.rtl.binary_constant(Code::Ashiftrt, word, top) } else { self.word_constant(0) }
    }

    fn sign_of(&mut self, number: Wide) -> Value {
        let last = number.memory.at(self.types.size(number.ty) - u64::from(self.word.bytes()));
        let highest = self.load_raw(last, self.word, self.word);
        self.above_word(highest, self.types.is_signed(number.ty))
    }

    /// The part that starts `offset` bytes in, which is a multiple of `step`.
    fn part_at(&mut self, number: Wide, offset: Value, step: u32) -> Memory {
        Memory {
            base: self.rtl.binary(Code::Plus, number.memory.base, offset),
            alignment: number.memory.alignment.min(step),
            ..number.memory
        }
    }

    fn word_at(&mut self, number: Wide, offset: Value) -> Value {
        let memory = self.part_at(number, offset, self.word.bytes());
        self.load_raw(memory, self.word, self.word)
    }

    fn set_word(&mut self, number: Wide, offset: Value, word: Value) {
        let memory = self.part_at(number, offset, self.word.bytes());
        self.store_raw(memory, self.word, word);
    }

    /// As `word_at`, where the offset may be outside: there are zeros below the number, and `sign` above it.
    fn any_word_at(&mut self, number: Wide, offset: Value, sign: Value) -> Value {
        let (is_inside, zero) =
            (self.compare_constant(Code::Ltu, offset, self.types.size(number.ty) as i64), self.word_constant(0));
        let (safe, is_below) = (self.rtl.select(is_inside, offset, zero), self.compare_constant(Code::Lt, offset, 0));
        let (word, outside) = (self.word_at(number, safe), self.rtl.select(is_below, zero, sign));
        self.rtl.select(is_inside, word, outside)
    }

    fn for_each_word(&mut self, ty: Type, body: impl FnOnce(&mut Self, Value)) {
        let size = self.word_constant(self.types.size(ty));
        self.for_each_offset(size, self.word.bytes().into(), body);
    }

    /// A new number, each of whose words is computed from its offset.
    fn build_wide(&mut self, ty: Type, word: impl FnOnce(&mut Self, Value) -> Value) -> Wide {
        let result = self.new_wide(ty);
        self.for_each_word(ty, |this, offset| {
            let word = word(this, offset);
            this.set_word(result, offset, word);
        });
        result
    }

    /// A variable of a loop.
    fn cell(&mut self, first: Value) -> Cell {
        let mode = self.rtl.mode(first);
        let cell = Cell { memory: self.new_slot(mode.bytes().into(), mode.bytes()), mode };
        self.set(cell, first);
        cell
    }

    fn get(&mut self, cell: Cell) -> Value {
        self.load_raw(cell.memory, cell.mode, cell.mode)
    }

    fn set(&mut self, cell: Cell, value: Value) {
        self.store_raw(cell.memory, cell.mode, value);
    }

    fn repeat_while(&mut self, test: impl FnOnce(&mut Self) -> Value, body: impl FnOnce(&mut Self)) {
        if !self.is_reachable() {
            return;
        }
        let [head, turn, end] = [(); 3].map(|()| self.rtl.new_block());
        self.start_open(head);
        let (holds, zero) = (test(self), self.int_constant(0));
        self.branch(Code::Ne, holds, zero, Edge::new(turn, &[], REPEATS), Edge::new(end, &[], 1.0 - REPEATS));
        self.start(turn);
        body(self);
        self.jump(head, &[]);
        self.start(end);
    }
}

#[derive(Clone, Copy)]
struct Cell {
    memory: Memory,
    mode: rcc_machine::Mode,
}
