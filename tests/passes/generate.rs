//! Makes random functions. They reuse a few values and a few telling constants, so that the rules often match.

use rcc_base::Name;
use rcc_machine::Abi;
use rcc_machine::Code::{self, *};
use rcc_machine::Mode::{self, DF, DI, HI, QI, SF, SI};
use rcc_rtl::{
    Access, Block, Builder, CallData, Case, Edge, Function, Module, Op, Signature, SwitchData, SymbolKind, Value,
};

/// The size of the global, of each slot, and of what the pointer parameter points to.
pub const OBJECT_BYTES: u64 = 16;

const COMPARISONS: [Code; 12] = [Eq, Ne, Eq, Ne, Lt, Le, Gt, Ge, Ltu, Leu, Gtu, Geu];
const FLOAT_COMPARISONS: [Code; 8] = [Eq, Ne, Lt, Le, Gt, Ge, Unge, Unordered];
const COMMON: [Code; 11] = [Plus, Plus, Minus, Mult, And, And, Ior, Xor, Ashift, Ashiftrt, Lshiftrt];
const RARE: [Code; 12] = [Div, Udiv, Mod, Umod, Smin, Smax, Umin, Umax, Rotate, Rotatert, UmulHighpart, SmulHighpart];
const TELLING: [i64; 16] =
    [7, 8, 10, 16, 24, 31, 32, 56, 63, 0xff, 0xff00, 0xffff, 0xff_0000, 0xff00_0000, 0xffff_ffff, i64::MAX];

/// Each seed has its habits: at each place in this code, it mostly makes one of the same two choices. That gathers the
/// few operations and constants that a rule needs far more often than even chances would.
pub struct Random {
    seed: u64,
    chances: fastrand::Rng,
}

/// A number that looks random, and depends on `bits` alone.
fn mix(bits: u64) -> u64 {
    fastrand::Rng::with_seed(bits).u64(..)
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { seed: mix(seed) >> 1, chances: fastrand::Rng::with_seed(seed) }
    }

    fn next(&mut self) -> u64 {
        self.chances.u64(..)
    }

    #[track_caller]
    fn below(&mut self, limit: u64) -> u64 {
        let place = u64::from(std::panic::Location::caller().line());
        let chance = self.next();
        (if chance.is_multiple_of(5) { self.next() } else { mix(self.seed + 2 * place + chance % 2) }) % limit
    }

    #[track_caller]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    pub fn integer(&mut self) -> i64 {
        match self.below(10) {
            0..4 => self.below(6) as i64 - 2,
            4..6 => self.pick(&TELLING),
            6 => self.pick(&[i32::MIN.into(), i32::MAX.into(), i64::MIN, -256]),
            7 => (1i64 << self.below(64)).wrapping_sub(self.below(2) as i64),
            8 => self.next() as i64 >> self.below(64),
            _ => self.next() as i64,
        }
    }

    pub fn bits(&mut self, mode: Mode) -> u128 {
        let number = self.pick(&[0.0, -0.0, 1.0, -1.0, 2.0, 0.1, 3.0, 0.25, 1e-40, 1e30, f64::INFINITY]);
        match mode {
            SF => (number as f32).to_bits().into(),
            DF => number.to_bits().into(),
            _ => self.integer() as u128 & mode.mask(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Expressions,
    Statements,
}

struct Generator<'f> {
    builder: Builder<'f>,
    random: Random,
    /// The values that dominate the end of the block being built.
    values: Vec<Value>,
    objects: Vec<Value>,
    callee: (Value, CallData),
}

pub fn random_function(module: &mut Module, abi: Abi, shape: Shape, random: Random) -> Function {
    let word = if abi.xlen() == 64 { DI } else { SI };
    let mut signature = Signature::of_scalars(abi, &[word, SI, SI, DI, DI, SF, DF], None);
    signature.results = Signature::of_scalars(abi, &[SI, DI], None).parameters.into_iter().collect();
    let [name, callee] = ["random", "stir"].map(|name| module.declare(Name::new(name), SymbolKind::Function));
    let global = module.declare(Name::new("global"), SymbolKind::Object);
    (module[global].size, module[global].alignment, module[global].declared_alignment) = (OBJECT_BYTES, 8, 8);
    let mut function = Function::new(name, signature, word);
    let entry = function.entry();
    let parameters = function[entry].parameters.clone();
    let objects = vec![parameters[0], function.symbol_address(global, 0)];
    let call = CallData { signature: Signature::of_scalars(abi, &[word], None), ..CallData::default() };
    let callee = (function.symbol_address(callee, 0), call);
    let builder = Builder::new(&mut function, entry);
    let mut generator = Generator { builder, random, values: parameters[1..].to_vec(), objects, callee };
    if shape == Shape::Statements {
        (0..3).for_each(|_| generator.add_slot());
        generator.statements(3);
        (0..2).for_each(|_| generator.load());
    }
    let results = [SI, DI].map(|mode| {
        let depth = generator.random.pick(&[2, 3, 4]);
        generator.expression(mode, depth)
    });
    generator.builder.terminate(Op::Return, &results, Vec::new());
    function
}

impl Generator<'_> {
    fn add_slot(&mut self) {
        let slot = self.builder.new_local(OBJECT_BYTES, 8);
        let address = self.builder.frame_address(slot, 0);
        let source = self.random.pick(&self.objects);
        self.block_operation(Op::BlockCopy, address, source, OBJECT_BYTES);
        self.objects.extend([address; 2]);
    }

    fn leaf(&mut self, mode: Mode) -> Value {
        let recent: Vec<Value> =
            self.values.iter().rev().copied().filter(|&value| self.builder.mode(value) == mode).collect();
        let reach = self.random.pick(&[2, 4, recent.len()]).min(recent.len());
        self.random.pick(&recent[..reach])
    }

    fn operand(&mut self, mode: Mode, depth: u32) -> Value {
        if self.random.below(2) == 0 {
            self.builder.constant_bits(mode, self.random.bits(mode))
        } else {
            self.expression(mode, depth)
        }
    }

    fn comparison(&mut self, depth: u32) -> (Code, [Value; 2]) {
        let mode = self.random.pick(&[SI, SI, SI, SI, DI, DI, SF, DF]);
        let code = self.random.pick(if mode.is_float() { &FLOAT_COMPARISONS[..] } else { &COMPARISONS });
        (code, [self.expression(mode, depth), self.operand(mode, depth)])
    }

    fn expression(&mut self, mode: Mode, depth: u32) -> Value {
        if depth == 0 || self.random.next().is_multiple_of(5) {
            return self.leaf(mode);
        }
        let (code, operands) = if mode.is_float() {
            self.float_operation(mode, depth - 1)
        } else {
            self.integer_operation(mode, depth - 1)
        };
        let insn = self.builder.insn(Op::Pure(code), &[mode], &operands);
        let may_promise = mode.is_integer() && matches!(code, Plus | Minus | Mult | Neg);
        self.builder[insn].no_signed_wrap = may_promise && self.random.below(4) == 0;
        let result = self.builder[insn].result();
        self.values.extend((self.random.below(2) == 0).then_some(result));
        result
    }

    fn integer_operation(&mut self, mode: Mode, depth: u32) -> (Code, Vec<Value>) {
        match self.random.below(24) {
            0..10 => (self.random.pick(&COMMON), vec![self.expression(mode, depth), self.operand(mode, depth)]),
            10 => (self.random.pick(&COMMON), vec![self.operand(mode, depth), self.operand(mode, depth)]),
            11..13 => (self.random.pick(&RARE), vec![self.expression(mode, depth), self.operand(mode, depth)]),
            13 => (
                self.random.pick(&[Neg, Not, Neg, Not, Abs, Bswap, Clz, Ctz, Popcount]),
                vec![self.expression(mode, depth)],
            ),
            14..17 if mode == SI => (Truncate, vec![self.expression(DI, depth)]),
            14..17 => (self.random.pick(&[SignExtend, ZeroExtend]), vec![self.expression(SI, depth)]),
            17..19 => {
                let (code, operands) = self.comparison(depth);
                (code, operands.into())
            }
            19 => {
                let (tested, code) = (self.expression(mode, depth), self.random.pick(&[And, Ior]));
                (code, (0..2).map(|_| self.test_of(tested, mode).0).collect())
            }
            20 => {
                let tested = self.expression(mode, depth);
                let (condition, bound) = self.test_of(tested, SI);
                let near = self.builder.binary_constant(Plus, bound, self.random.pick(&[0, 0, 1, -1]));
                let arms = [tested, near, self.operand(mode, depth), self.builder.unary(Neg, mode, tested)];
                (IfThenElse, vec![condition, self.random.pick(&arms), self.random.pick(&arms)])
            }
            21 => (IfThenElse, vec![self.expression(SI, depth), self.operand(mode, depth), self.operand(mode, depth)]),
            _ => self.shift_pair(mode, depth),
        }
    }

    /// A comparison of `tested`, and what it is compared with.
    fn test_of(&mut self, tested: Value, mode: Mode) -> (Value, Value) {
        let bound = self.operand(self.builder.mode(tested), 0);
        (self.builder.pure(self.random.pick(&COMPARISONS), mode, &[tested, bound]), bound)
    }

    /// Shapes like those of extensions, rotates and byte swaps.
    fn shift_pair(&mut self, mode: Mode, depth: u32) -> (Code, Vec<Value>) {
        let (value, width) = (self.expression(mode, depth), i64::from(mode.bits()));
        let count = if self.random.below(4) == 0 {
            self.leaf(mode)
        } else {
            self.builder.constant(mode, self.random.pick(&[8, 8, 16, width - 16, width - 8]))
        };
        let raised = self.builder.binary(Ashift, value, count);
        if self.random.below(2) == 0 {
            return (self.random.pick(&[Ashiftrt, Lshiftrt]), vec![raised, count]);
        }
        let width = self.builder.constant(mode, self.random.pick(&[width, width, 16]));
        let rest = self.builder.binary(Minus, width, count);
        let lowered = self.builder.binary(Lshiftrt, value, rest);
        let masks = self.random.pick(&[[-1, -1], [0xff00, 0xff], [!0xff_00ff, 0xff_00ff]]);
        let halves = [raised, lowered]
            .into_iter()
            .zip(masks)
            .map(|(half, mask)| self.builder.binary_constant(And, half, mask))
            .collect();
        (self.random.pick(&[Ior, Ior, Xor, Plus]), halves)
    }

    fn float_operation(&mut self, mode: Mode, depth: u32) -> (Code, Vec<Value>) {
        match self.random.below(8) {
            0..4 => (
                self.random.pick(&[Plus, Minus, Mult, Div, Copysign]),
                vec![self.expression(mode, depth), self.operand(mode, depth)],
            ),
            4 => (self.random.pick(&[Neg, Abs]), vec![self.expression(mode, depth)]),
            5 => {
                let source = self.random.pick(&[SI, DI]);
                (self.random.pick(&[Float, UnsignedFloat]), vec![self.expression(source, depth)])
            }
            _ if mode == SF => (FloatTruncate, vec![self.expression(DF, depth)]),
            _ => (FloatExtend, vec![self.expression(SF, depth)]),
        }
    }

    /// An address that has `size` bytes after it, in one of the objects.
    fn address(&mut self, size: u64) -> Value {
        let object = self.random.pick(&self.objects);
        if size > 4 || self.random.below(8) > 0 {
            let last = self.random.pick(&[0, 1, OBJECT_BYTES / size - 1]);
            return self.builder.offset(object, (self.random.below(last + 1) * size) as i64);
        }
        let (index, word) = (self.expression(SI, 1), self.builder.word_mode());
        let index = self.builder.binary_constant(And, index, 1);
        let index = self.builder.binary_constant(Plus, index, self.random.below(3) as i64);
        let index = self.builder.resize(index, word, true);
        let offset = self.builder.binary_constant(Mult, index, size as i64);
        self.builder.binary(Plus, object, offset)
    }

    fn access(&mut self) -> (Value, Access, Mode) {
        let memory = self.random.pick(&[QI, HI, SI, SI, SI, SI, DI, DI]);
        let access = Access { signed: self.random.below(2) == 0, ..Access::new(memory) };
        (self.address(memory.bytes().into()), access, self.random.pick(&[SI, SI, SI, DI]).max(memory))
    }

    fn load(&mut self) {
        let (address, access, mode) = self.access();
        let value = self.builder.load(mode, address, access);
        self.values.push(value);
    }

    fn block_operation(&mut self, op: Op, destination: Value, source: Value, size: u64) {
        let word = self.builder.word_mode();
        let size = self.builder.constant(word, size as i64);
        let insn = self.builder.insn(op, &[], &[destination, source, size]);
        self.builder[insn].access = Access { mode: Mode::BLK, alignment_log2: 2, ..Access::default() };
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..1 + self.random.below(3 + u64::from(depth)) {
            match self.random.below(if depth == 0 { 16 } else { 24 }) {
                0..6 => self.load(),
                6..13 => {
                    let (address, access, mode) = self.access();
                    let value = self.operand(mode, 2);
                    self.builder.store(address, value, access);
                }
                13 | 14 => {
                    let (size, op) = (self.random.pick(&[4, 8]), self.random.pick(&[Op::BlockCopy, Op::BlockSet]));
                    let (destination, source) =
                        (self.address(size), if op == Op::BlockSet { self.operand(SI, 0) } else { self.address(size) });
                    self.block_operation(op, destination, source, size);
                }
                15 => {
                    _ = self.builder.call(self.callee.1.clone(), self.callee.0, &[self.random.pick(&self.objects[..3])])
                }
                16..19 => self.conditional(depth - 1),
                19..21 => self.disjunction(depth - 1),
                _ => self.repetition(depth - 1),
            }
        }
    }

    /// Fills `block`, and ends it with a jump to `next` that passes a value of `mode`.
    fn arm(&mut self, block: Block, next: Block, mode: Mode, depth: u32) {
        let outer = self.values.len();
        self.builder.block = block;
        self.statements(depth);
        let value = self.operand(mode, 2);
        self.builder.jump(next, &[value]);
        self.values.truncate(outer);
    }

    fn conditional(&mut self, depth: u32) {
        let (op, operands, count) = if self.random.below(4) == 0 {
            let cases =
                [(-1, -1, 1), (0, 1, 2), (2, 2, 1), (8, 255, 2)].map(|(low, high, edge)| Case { low, high, edge });
            let (switch, mode) = (
                self.builder.switches.push(SwitchData { cases: cases.into(), ..SwitchData::default() }),
                self.random.pick(&[SI, DI]),
            );
            (Op::Switch(switch), vec![self.expression(mode, 2)], 3)
        } else {
            let (code, operands) = self.comparison(2);
            (Op::Branch(code), operands.into(), 2)
        };
        let arms: Vec<Block> = (0..count).map(|_| self.builder.append_block()).collect();
        self.builder.terminate(
            op,
            &operands,
            arms.iter().map(|&arm| Edge::new(arm, &[], 1.0 / count as f32)).collect(),
        );
        let (join, mode) = (self.builder.append_block(), self.random.pick(&[SI, DI]));
        arms.into_iter().for_each(|arm| self.arm(arm, join, mode, depth));
        self.builder.block = join;
        self.values.push(self.builder.add_parameter(join, mode));
    }

    /// Several tests of one value that lead to one block.
    fn disjunction(&mut self, depth: u32) {
        let (then, join, mode) =
            (self.builder.append_block(), self.builder.append_block(), self.random.pick(&[SI, DI]));
        let tested = self.expression(mode, 1);
        for _ in 0..3 {
            let next = self.builder.append_block();
            let left = self.builder.binary_constant(
                self.random.pick(&[Plus, And]),
                tested,
                self.random.pick(&[0, 0, 1, 2, 6]),
            );
            let right = self.builder.constant(mode, self.random.integer());
            self.builder.branch(
                self.random.pick(&COMPARISONS),
                left,
                right,
                Edge::new(then, &[], 0.5),
                Edge::new(next, &[], 0.5),
            );
            self.builder.block = next;
        }
        self.builder.jump(join, &[tested]);
        self.arm(then, join, mode, depth);
        self.builder.block = join;
        self.values.push(self.builder.add_parameter(join, mode));
    }

    fn repetition(&mut self, depth: u32) {
        let (header, exit) = (self.builder.append_block(), self.builder.append_block());
        let mode = self.random.pick(&[SI, DI]);
        let first = [self.builder.constant(SI, 0), self.operand(mode, 1)];
        self.builder.jump(header, &first);
        self.builder.block = header;
        let (counter, carried) = (self.builder.add_parameter(header, SI), self.builder.add_parameter(header, mode));
        self.values.extend([counter, carried]);
        self.statements(depth);
        let next = [self.builder.binary_constant(Plus, counter, 1), self.expression(mode, 2)];
        let (code, turns) =
            (self.random.pick(&[Lt, Ltu, Ne]), self.builder.constant(SI, 1 + self.random.below(4) as i64));
        self.builder.branch(code, next[0], turns, Edge::new(header, &next, 0.75), Edge::new(exit, &[], 0.25));
        self.builder.block = exit;
    }
}
