//! Random functions, with tangled control flow, calls and too many live values, go through both allocators with the
//! symbolic checker on, and with more and more registers taken away.

use libtest_mimic::{Failed, Trial};
use rcc_asm::TextWriter;
use rcc_base::{Diagnostics, Name};
use rcc_machine::{Abi, Code, Mode, Register, Target, TargetMachine};
use rcc_rtl::{
    Access, Block, Builder, CallData, Edge, Function, Level, Module, Op, Options, Signature, Symbol, SymbolKind, Value,
};
use rcc_tables::MACHINE;

const SEEDS: u64 = 60;

pub fn trials() -> Vec<Trial> {
    let levels = [("O0", Level::O0, false), ("O2", Level::O2, false), ("Os", Level::O2, true)];
    let trial = |(name, level, for_size)| {
        Trial::test(format!("allocation/{name}"), move || {
            (0..SEEDS).try_for_each(|seed| compile(seed, level, for_size))
        })
    };
    levels.map(trial).into()
}

fn compile(seed: u64, level: Level, for_size: bool) -> Result<(), Failed> {
    let mut random = Random(fastrand::Rng::with_seed(seed));
    let (arch, abi) = random.pick(&[("rv64gc", Abi::Lp64d), ("rv64gc", Abi::Lp64f), ("rv32gc", Abi::Ilp32d)]);
    let machine = TargetMachine::new(&MACHINE, Target { abi, ..Target::bare(MACHINE.parse_arch(arch)?) });
    let taken_away = random.below(15) as u8;
    let fixed_registers =
        (32 - taken_away..32).flat_map(|number| [Register::integer(number), Register::float(number)]).collect();
    let options = Options { level, for_size, fixed_registers, verify: true, unwind_tables: true, ..Options::default() };

    let mut module = Module::default();
    let [symbol, callee] = ["f", "g"].map(|name| module.declare(Name::new(name), SymbolKind::Function));
    let word = machine.target.word_mode();
    let signature = Signature::of_scalars(abi, &[word, word, word, Mode::SF], Some(word));
    let mut function = Function::new(symbol, signature, word);
    Generator { random, callee, values: Vec::new() }.fill(&mut function);
    module[symbol].is_defined = true;
    module[symbol].function = Some(Box::new(function));

    let diagnostics = Diagnostics::default();
    let mut stream = TextWriter::new(&machine, &Default::default());
    rcc_pipeline::compile(&mut rcc_rtl::Context::new(&mut module, &machine, &options, &diagnostics), &mut stream);
    if diagnostics.has_errors() { Err(format!("seed {seed}: {}", diagnostics.take_output()).into()) } else { Ok(()) }
}

struct Random(fastrand::Rng);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Every block takes all the variables as parameters, so any graph is in SSA form.
struct Generator {
    random: Random,
    callee: Symbol,
    /// The present value of each variable. Every fourth is a float.
    values: Vec<Value>,
}

impl Generator {
    fn fill(&mut self, function: &mut Function) {
        let blocks: Vec<Block> = (0..2 + self.random.below(14)).map(|_| function.append_block()).collect();
        let entry = function.entry();
        self.values = function[entry].parameters.repeat(1 + self.random.below(9));
        for &block in &blocks {
            self.values.iter().for_each(|&value| _ = function.add_parameter(block, function.mode(value)));
        }
        let mut builder = Builder::new(function, entry);
        (0..self.values.len()).for_each(|_| self.statement(&mut builder));
        builder.jump(blocks[0], &self.values);
        for (index, &block) in blocks.iter().enumerate() {
            builder.block = block;
            self.values = builder[block].parameters.to_vec();
            (0..self.random.below(12)).for_each(|_| self.statement(&mut builder));
            let [left, right] = [self.integer(), self.integer()].map(|variable| self.values[variable]);
            let Some(&next) = blocks.get(index + 1) else {
                self.values.iter().for_each(|&value| _ = builder.store(right, value, volatile(builder.mode(value))));
                builder.terminate(Op::Return, &[left], Vec::new());
                continue;
            };
            let probability = self.random.pick(&[0.01, 0.3, 0.5, 0.9]);
            let onward = Edge::new(next, &self.values, 1.0 - probability);
            self.statement(&mut builder);
            let elsewhere = Edge::new(self.random.pick(&blocks), &self.values, probability);
            builder.branch(Code::Lt, left, right, elsewhere, onward);
        }
    }

    fn integer(&mut self) -> usize {
        4 * self.random.below(self.values.len() / 4) + self.random.below(3)
    }

    fn statement(&mut self, builder: &mut Builder) {
        let [to, first, second] = [self.integer(), self.integer(), self.integer()];
        let (word, left, right) = (builder.word_mode(), self.values[first], self.values[second]);
        match self.random.below(12) {
            0 => self.values[to] = builder.constant(word, self.random.pick(&[0, 1, 4096, 123_456])),
            1 => self.values.swap(first, second),
            2 => self.values.swap(first | 3, second | 3),
            3 => self.values[to] = left,
            4 | 5 => self.values[to] = builder.load(word, left, volatile(word)),
            6 => self.values[to | 3] = builder.binary(Code::Plus, self.values[first | 3], self.values[second | 3]),
            7 => {
                let call = CallData { signature: builder.signature.clone(), ..CallData::default() };
                let callee = if self.random.below(4) == 0 { right } else { builder.symbol_address(self.callee, 0) };
                let insn = builder.call(call, callee, &[left, right, self.values[to], self.values[to | 3]]);
                self.values[to] = builder[insn].result();
            }
            _ => self.values[to] = builder.binary(self.random.pick(&[Code::Plus, Code::Xor, Code::Mult]), left, right),
        }
    }
}

fn volatile(mode: Mode) -> Access {
    Access { volatile: true, ..Access::new(mode) }
}
