//! Random C programs of the kinds that Csmith does not write.
//!
//! A program has no undefined behaviour by construction: expressions have no side effects, each operation that could
//! overflow is done unsigned or behind a guard, each index is bounded, and each loop has a count or fuel. `main` calls
//! every function with values at the limits of their types, and prints a hash of all the state after each.

mod bytes;
mod calls;
mod expressions;
mod intrinsics;
mod jumps;
mod loops;
mod records;
mod statements;
mod vectors;

use std::fmt::Write;

use fastrand::Rng;

use crate::Target;

/// What a program has most of.
#[derive(Clone, Copy, PartialEq, Eq, Debug, clap::ValueEnum)]
pub enum Kind {
    Loops,
    Guards,
    Records,
    Calls,
    Jumps,
    Floats,
    Bytes,
    /// This kind and the next are made only when they are asked for.
    Vectors,
    Intrinsics,
}

impl Kind {
    pub const ALL: [Kind; 7] =
        [Kind::Loops, Kind::Guards, Kind::Records, Kind::Calls, Kind::Jumps, Kind::Floats, Kind::Bytes];

    pub fn of_seed(seed: u64) -> Kind {
        Kind::ALL[(seed % Kind::ALL.len() as u64) as usize]
    }
}

const INTEGERS: [&str; 10] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "long", "ulong"];
/// Each has this many elements, and the parameters `p` and `q` point into the first half of `words`.
const ARRAYS: [&str; 6] = ["bytes", "chars", "halves", "words", "counts", "longs"];
const LENGTH: u32 = 64;
/// The parameter `n` is at most this.
const MOST_TURNS: u32 = 20;

const PRELUDE: &str = include_str!("prelude.c");
const PARAMETERS: &str = "i32 a, i64 b, u32 c, u8 d, i32 *p, i32 *q, int n";

const TARGETS: [&str; 14] = [
    "rv64gc",
    "rv64gc",
    "rv64gc_zba_zbb_zbs",
    "rv64imac",
    "rv64imac_zbb_zbkb",
    "rv64i",
    "rv64imafc",
    "rv32imac",
    "rv32imac",
    "rv32imc_zba_zbb_zbs",
    "rv32imafc",
    "rv32imafdc",
    "rv32i",
    "rv32ec",
];
const VECTOR_TARGETS: [&str; 3] = ["rv64gcv", "rv64gcv_zba_zbb_zbs", "rv32imafdcv"];
const LEVELS: [&str; 8] = ["-O0", "-O1", "-O2", "-O2", "-O2", "-O3", "-Os", "-Oz"];
const OPTIONS: [&str; 16] = [
    "-g",
    "-fPIC",
    "-fno-pie",
    "-fwrapv",
    "-fno-inline",
    "-fno-jump-tables",
    "-fno-omit-frame-pointer",
    "-fno-strict-aliasing",
    "-fno-trapping-math",
    "-frounding-math",
    "-ffixed-s3",
    "-ftrivial-auto-var-init=zero",
    "-mcmodel=medany",
    "-mno-relax",
    "-mno-strict-align",
    "-msave-restore",
];

/// A target for the program of `seed`, and two sets of options.
pub fn configuration(seed: u64, kind: Kind) -> (Target, Vec<Vec<String>>) {
    let mut random = Rng::with_seed(!seed);
    let targets: &[&str] = if Kind::ALL.contains(&kind) { &TARGETS } else { &VECTOR_TARGETS };
    let target = targets[random.usize(..targets.len())].parse().expect("the target is valid");
    let mut options = |level: &str| {
        let chosen = OPTIONS.into_iter().filter(|_| random.u8(..8) == 0);
        [level].into_iter().chain(chosen).map(str::to_owned).collect()
    };
    (target, vec![options("-O2"), options(LEVELS[(seed / Kind::ALL.len() as u64 % 8) as usize])])
}

/// With `is_plain` the program has no `setjmp` and no variadic function, which only a real machine can run.
pub fn program(seed: u64, kind: Kind, is_plain: bool) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        kind,
        is_plain,
        text: PRELUDE.to_owned(),
        names: 0,
        scope: Scope::default(),
        fields: Vec::new(),
        helpers: Vec::new(),
    };
    match kind {
        Kind::Vectors => generator.define_vector_program(),
        Kind::Intrinsics => generator.define_intrinsic_program(),
        _ => generator.define_scalar_program(),
    }
    generator.text
}

/// What the next statement may use.
#[derive(Clone, Default)]
struct Scope {
    /// The integers that may be assigned, and those that may only be read.
    variables: Vec<String>,
    constants: Vec<String>,
    floats: Vec<String>,
    /// The counters of the loops around it, each between 0 and `MOST_TURNS`.
    counters: Vec<String>,
    /// It has the parameters of a top-level function.
    has_pointers: bool,
    may_break: bool,
    is_after_setjmp: bool,
}

struct Generator {
    random: Rng,
    kind: Kind,
    is_plain: bool,
    text: String,
    names: u32,
    scope: Scope,
    /// The integer members of the global records.
    fields: Vec<String>,
    helpers: Vec<calls::Helper>,
}

impl Generator {
    fn define_scalar_program(&mut self) {
        self.define_records();
        for _ in 0..if self.kind == Kind::Calls { 6 } else { 2 } {
            self.define_helper();
        }
        let mut functions: Vec<String> = (0..4).map(|_| self.define_function()).collect();
        if self.one_in(3) {
            functions.push(self.define_twin());
        }
        self.define_main(&functions);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// Likely in a program of that kind, and rare in the others.
    fn favours(&mut self, kind: Kind) -> bool {
        self.one_in(if self.kind == kind { 3 } else { 24 })
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}", line.as_ref());
    }

    /// Writes a braced block, after which the scope is as it was.
    fn nested(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.line(format!("{} {{", head.as_ref()));
        body(self);
        self.line("}");
        self.scope = outer;
    }

    fn linkage(&mut self) -> &'static str {
        self.pick(&["static", "static inline", "static __attribute__((noinline))", "__attribute__((noinline))", ""])
    }

    fn define_function(&mut self) -> String {
        let (name, linkage) = (self.name("test"), self.linkage());
        self.nested(format!("{linkage} u64 {name}({PARAMETERS})"), |this| {
            this.scope.has_pointers = true;
            this.scope.constants.push("n".into());
            for parameter in ["a", "b", "c", "d"] {
                let is_constant = this.one_in(2) || this.kind == Kind::Guards;
                let list = if is_constant { &mut this.scope.constants } else { &mut this.scope.variables };
                list.push(parameter.into());
            }
            (0..3).for_each(|_| this.declare_variable());
            this.declare_float();
            (0..this.random.u32(2..6)).for_each(|_| this.statement(3));
            this.return_everything("u64");
        });
        name
    }

    /// Two functions with the same code, and a third that calls both. Returns the third's name.
    fn define_twin(&mut self) -> String {
        let value = self.integer(2);
        for name in ["twin", "other_twin"] {
            self.line(format!("static __attribute__((noinline)) u64 {name}(void) {{ return {value}; }}"));
        }
        self.line(format!("u64 twins({PARAMETERS}) {{ return twin() * 3 + other_twin(); }}"));
        "twins".to_owned()
    }

    fn return_everything(&mut self, ty: &str) {
        let floats = self.scope.floats.iter().map(|name| format!("bits_of({name})"));
        let terms = self.scope.variables.iter().cloned().chain(floats);
        let sum = terms.fold("0ull".to_owned(), |sum, term| format!("({sum} * 31 + (u64){term})"));
        self.line(format!("return ({ty}){sum};"));
    }

    fn define_main(&mut self, functions: &[String]) {
        let inputs: Vec<String> =
            (0..24).map(|_| if self.one_in(3) { self.extreme() } else { self.constant() }).collect();
        self.line(format!("volatile i64 inputs[24] = {{ {} }};", inputs.join(", ")));
        self.nested("static __attribute__((noinline)) void show_state(void)", |this| {
            for field in this.fields.clone() {
                this.line(format!("mix({field});"));
            }
            this.line("show();");
        });
        self.nested("int main(void)", |this| {
            this.line("fill_arrays(inputs, 24);");
            for function in functions {
                let (first, step) = (this.random.u32(..4), this.random.u32(1..12));
                let turns = if this.one_in(4) {
                    this.random.u32(..=MOST_TURNS).to_string()
                } else {
                    format!("(i * {step} + (inputs[i] & 1)) % {}", MOST_TURNS + 1)
                };
                this.line(format!("for (int i = {first}; i < 20; i += 4)"));
                this.line(format!(
                    "mix({function}(inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3], \
                     words + (i & 7), words + i * {step} % 9, {turns}));"
                ));
                this.line("show_state();");
            }
            this.line("return 0;");
        });
    }
}
