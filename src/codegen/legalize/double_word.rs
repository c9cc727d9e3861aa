//! Integer arithmetic on two words. Bitwise operations, equality and constant shifts work on four as well.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Edge, Value, ValueKind};
use smallvec::smallvec;

use super::{Legalizer, Parts};
use crate::riscv::is_small;

/// The low word and the high word.
type Pair = [Value; 2];

impl Legalizer<'_, '_, '_> {
    pub(super) fn integer_operation(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Option<Parts> {
        use Code::*;
        if !self.is_legal_mode(mode) && code.is_comparison() {
            let holds = self.restate(|builder, _| builder.compare(code, arguments[0], arguments[1]));
            let holds = self.parts(holds);
            return Some(self.extend(holds, mode, false));
        }
        let left = self.parts(arguments[0]);
        let right = self.parts(arguments[arguments.len() - 1]);
        match (code, self.builder.integer(right[0])) {
            (Not, _) => return Some(left.iter().map(|&word| self.builder.unary(Not, self.word, word)).collect()),
            (And | Ior | Xor, _) => return Some(self.wordwise(code, &left, &right)),
            (Eq | Ne, _) => {
                let differences = self.wordwise(Xor, &left, &right);
                let (any, zero) = (self.any_bits(&differences), self.builder.constant(self.word, 0));
                return Some(smallvec![self.builder.pure(code, mode, &[any, zero])]);
            }
            (Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert, Some(count)) => {
                return Some(self.constant_shift(code, &left, count as u32 % mode.bits()));
            }
            _ => {}
        }
        let (left, right): (Pair, Pair) = (left.as_slice().try_into().ok()?, right.as_slice().try_into().ok()?);
        let zero = self.builder.constant(self.word, 0);
        let result = match code {
            Plus => self.add(left, right),
            Minus => self.subtract(left, right),
            Neg => self.subtract([zero; 2], left),
            Abs => {
                let sign = [self.sign_of(left[1]); 2];
                let flipped = self.wordwise(Xor, &left, &sign);
                self.subtract([flipped[0], flipped[1]], sign)
            }
            Mult if self.hooks.has_multiply => self.multiply(left, right),
            SmulHighpart | UmulHighpart => self.multiply_high(code == SmulHighpart, left, right),
            Ashift | Ashiftrt | Lshiftrt => self.variable_shift(code, left, right[0]),
            Rotate | Rotatert => {
                let back = self.builder.unary(Neg, self.word, right[0]);
                let (up, down) = if code == Rotate { (right[0], back) } else { (back, right[0]) };
                let (up, down) = (self.variable_shift(Ashift, left, up), self.variable_shift(Lshiftrt, left, down));
                return Some(self.wordwise(Ior, &up, &down));
            }
            Smin | Smax | Umin | Umax => {
                let is_less = self.compare(if matches!(code, Smin | Smax) { Lt } else { Ltu }, Mode::SI, left, right);
                let (then, otherwise) = if matches!(code, Smin | Umin) { (left, right) } else { (right, left) };
                return Some(self.select_parts(is_less, &then, &otherwise));
            }
            Bswap => [left[1], left[0]].map(|word| self.builder.unary(Bswap, self.word, word)),
            Popcount => {
                let [low, high] = left.map(|word| self.builder.unary(Popcount, self.word, word));
                [self.builder.binary(Plus, low, high), zero]
            }
            Clz | Ctz => {
                let [first, second] = if code == Ctz { left } else { [left[1], left[0]] };
                let word_bits = self.builder.constant(self.word, self.word.bits().into());
                let chosen = self.select_parts(first, &[first, zero], &[second, word_bits]);
                let count = self.builder.unary(code, self.word, chosen[0]);
                [self.builder.binary(Plus, count, chosen[1]), zero]
            }
            _ if code.is_comparison() => return Some(smallvec![self.compare(code, mode, left, right)]),
            _ => return None,
        };
        Some(Parts::from_slice(&result))
    }

    fn wordwise(&mut self, code: Code, left: &[Value], right: &[Value]) -> Parts {
        left.iter().zip(right).map(|(&left, &right)| self.builder.binary(code, left, right)).collect()
    }

    /// 1 if `left` is below `right`, as a word.
    fn below(&mut self, left: Value, right: Value) -> Value {
        if left == right || self.builder.integer(right) == Some(0) {
            return self.builder.constant(self.word, 0);
        }
        self.builder.pure(Code::Ltu, self.word, &[left, right])
    }

    fn add(&mut self, left: Pair, right: Pair) -> Pair {
        let low = self.builder.binary(Code::Plus, left[0], right[0]);
        // Either term shows the carry. The one that is not wanted for it can be overwritten, and that is best a running sum.
        let is_running = |word: Value| matches!(self.builder.kind(word), ValueKind::Parameter(_));
        let prefers_right = is_running(left[0]) || self.builder.integer(right[0]).is_some_and(is_small);
        let witness = if low == right[0] || low != left[0] && prefers_right { right[0] } else { left[0] };
        let carry = self.below(low, witness);
        let high = self.builder.binary(Code::Plus, left[1], right[1]);
        [low, self.builder.binary(Code::Plus, high, carry)]
    }

    fn subtract(&mut self, left: Pair, right: Pair) -> Pair {
        let borrow = self.below(left[0], right[0]);
        let low = self.builder.binary(Code::Minus, left[0], right[0]);
        let high = self.builder.binary(Code::Minus, left[1], right[1]);
        [low, self.builder.binary(Code::Minus, high, borrow)]
    }

    /// Whether the high word only repeats the sign of the low one.
    fn is_sign_extended(&self, [low, high]: Pair) -> bool {
        let top = i64::from(self.word.bits()) - 1;
        if let (Some(low), Some(high)) = (self.builder.integer(low), self.builder.integer(high)) {
            return high == low >> top;
        }
        self.builder.definition(high).is_some_and(|shift| {
            shift.op == rcc_rtl::Op::Pure(Code::Ashiftrt)
                && shift.argument(0) == low
                && self.builder.integer(shift.argument(1)) == Some(top)
        })
    }

    fn widening_multiply(&mut self, high_code: Code, left: Value, right: Value) -> Pair {
        if [left, right].iter().any(|&word| self.builder.integer(word) == Some(0)) {
            return [self.builder.constant(self.word, 0); 2];
        }
        [Code::Mult, high_code].map(|code| self.builder.binary(code, left, right))
    }

    fn multiply(&mut self, left: Pair, right: Pair) -> Pair {
        if self.is_sign_extended(left) && self.is_sign_extended(right) {
            return self.widening_multiply(Code::SmulHighpart, left[0], right[0]);
        }
        let [low, high] = self.widening_multiply(Code::UmulHighpart, left[0], right[0]);
        let first = self.builder.binary(Code::Mult, left[1], right[0]);
        let second = self.builder.binary(Code::Mult, left[0], right[1]);
        let cross = self.builder.binary(Code::Plus, first, second);
        [low, self.builder.binary(Code::Plus, cross, high)]
    }

    /// The upper half of the four-word product, by long multiplication.
    fn multiply_high(&mut self, signed: bool, left: Pair, right: Pair) -> Pair {
        let zero = self.builder.constant(self.word, 0);
        let [lowest, first, second, highest] = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(i, j)| self.widening_multiply(Code::UmulHighpart, left[i], right[j]));
        let first = self.add(first, [lowest[1], zero]);
        let second = self.add(second, [first[0], zero]);
        let high = self.add(highest, [first[1], zero]);
        let mut high = self.add(high, [second[1], zero]);
        if signed {
            // Read as unsigned, a negative factor is too large by the modulus.
            for (factor, other) in [(left, right), (right, left)] {
                let sign = [self.sign_of(factor[1]); 2];
                let excess = self.wordwise(Code::And, &other, &sign);
                high = self.subtract(high, [excess[0], excess[1]]);
            }
        }
        high
    }

    /// Each word of the result is a window on two neighbouring words of the operand, padded as the shift requires.
    fn constant_shift(&mut self, code: Code, words: &[Value], count: u32) -> Parts {
        let (width, length) = (i64::from(self.word.bits()), words.len() as i64);
        let zero = self.builder.constant(self.word, 0);
        let above = if code == Code::Ashiftrt { self.sign_of(words[words.len() - 1]) } else { zero };
        let word_at = |index: i64| match index {
            _ if matches!(code, Code::Rotate | Code::Rotatert) => words[index.rem_euclid(length) as usize],
            ..0 => zero,
            _ => words.get(index as usize).copied().unwrap_or(above),
        };
        let start = if matches!(code, Code::Ashift | Code::Rotate) { -i64::from(count) } else { count.into() };
        let (skipped, bits) = (start.div_euclid(width), start.rem_euclid(width));
        let window = |index: i64| {
            if bits == 0 || code == Code::Ashiftrt && index >= length {
                word_at(index)
            } else if code == Code::Ashiftrt && index == length - 1 {
                self.builder.binary_constant(code, word_at(index), bits)
            } else {
                let low = self.builder.binary_constant(Code::Lshiftrt, word_at(index), bits);
                let high = self.builder.binary_constant(Code::Ashift, word_at(index + 1), width - bits);
                self.builder.binary(Code::Ior, high, low)
            }
        };
        (skipped..skipped + length).map(window).collect()
    }

    fn variable_shift(&mut self, code: Code, [low, high]: Pair, count: Value) -> Pair {
        // Bits leave the `source` word for the `sink` word.
        let is_left = code == Code::Ashift;
        let (source, sink) = if is_left { (low, high) } else { (high, low) };
        let (along, against) = if is_left { (Code::Ashift, Code::Lshiftrt) } else { (Code::Lshiftrt, Code::Ashift) };
        let vacated = if code == Code::Ashiftrt { self.sign_of(high) } else { self.builder.constant(self.word, 0) };
        let builder = &mut self.builder;
        let moved = builder.binary(code, source, count);
        // Shifting by one and then by the complement avoids a shift by the whole width when the count is zero.
        let complement = builder.unary(Code::Not, self.word, count);
        let crossing = builder.binary_constant(against, source, 1);
        let crossing = builder.binary(against, crossing, complement);
        let staying = builder.binary(along, sink, count);
        let merged = builder.binary(Code::Ior, staying, crossing);
        let is_long = builder.binary_constant(Code::And, count, self.word.bits().into());
        let words = self.select_parts(is_long, &[vacated, moved], &[moved, merged]);
        if is_left { [words[0], words[1]] } else { [words[1], words[0]] }
    }

    /// Whether the high words alone decide the comparison, as in `x < 0`.
    fn ignores_low_words(&self, code: Code, right: Pair) -> bool {
        let extreme = if matches!(code.unsigned(), Code::Ltu | Code::Geu) { 0 } else { -1 };
        self.builder.integer(right[0]) == Some(extreme)
    }

    fn compare(&mut self, code: Code, mode: Mode, left: Pair, right: Pair) -> Value {
        if self.ignores_low_words(code, right) {
            return self.builder.pure(code, mode, &[left[1], right[1]]);
        }
        let by_high = self.builder.pure(strict(code), mode, &[left[1], right[1]]);
        let is_tied = self.builder.pure(Code::Eq, mode, &[left[1], right[1]]);
        let by_low = self.builder.pure(code.unsigned(), mode, &[left[0], right[0]]);
        let by_low = self.builder.binary(Code::And, is_tied, by_low);
        self.builder.binary(Code::Ior, by_high, by_low)
    }

    /// Ends the block with branches on the words, if the values have two.
    pub(super) fn double_word_branch(&mut self, code: Code, left: Value, right: Value) -> bool {
        let (left, right) = (self.parts(left), self.parts(right));
        let (Ok(left), Ok(right)) = (Pair::try_from(left.as_slice()), Pair::try_from(right.as_slice())) else {
            return false;
        };
        let block = self.builder.block;
        let [then, otherwise] = [0, 1].map(|index| self.builder[block].edges[index].clone());
        if matches!(code, Code::Eq | Code::Ne) {
            if right.iter().all(|&word| self.builder.integer(word) == Some(0)) {
                let any = self.any_bits(&left);
                self.builder.branch(code, any, right[0], then, otherwise);
                return true;
            }
            let unequal = if code == Code::Ne { &then } else { &otherwise };
            self.branch_or_go_on(Code::Ne, left[0], right[0], unequal);
            self.builder.branch(code, left[1], right[1], then, otherwise);
        } else if self.ignores_low_words(code, right) {
            self.builder.branch(code, left[1], right[1], then, otherwise);
        } else {
            if !(strict(code) == Code::Ltu && self.builder.integer(right[1]) == Some(0)) {
                self.branch_or_go_on(strict(code), left[1], right[1], &then);
            }
            if !(strict(code) == Code::Gtu && self.builder.integer(right[1]) == Some(0)) {
                self.branch_or_go_on(Code::Ne, left[1], right[1], &otherwise);
            }
            self.builder.branch(code.unsigned(), left[0], right[0], then, otherwise);
        }
        true
    }

    /// Takes the edge if the comparison holds, and otherwise goes on in a new block.
    fn branch_or_go_on(&mut self, code: Code, left: Value, right: Value, edge: &Edge) {
        let next = self.builder.new_block();
        let probability = edge.probability / 2.0;
        let taken = Edge { probability, ..edge.clone() };
        self.builder.branch(code, left, right, taken, Edge::new(next, &[], 1.0 - probability));
        self.followers.push((self.builder.block, next));
        self.builder.block = next;
    }
}

fn strict(code: Code) -> Code {
    match code {
        Code::Le => Code::Lt,
        Code::Ge => Code::Gt,
        Code::Leu => Code::Ltu,
        Code::Geu => Code::Gtu,
        other => other,
    }
}
