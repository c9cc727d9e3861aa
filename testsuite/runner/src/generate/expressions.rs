//! Expressions. None has a side effect, and each is defined whatever its operands hold.

use super::{ARRAYS, Generator, INTEGERS, Kind, LENGTH, MOST_TURNS};

const LIMITS: [i64; 12] =
    [127, 128, 255, 256, 2047, 2048, 32767, 65535, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, i64::MAX];
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const REALS: [&str; 12] =
    ["0.0", "-0.0", "1.0", "-1.0f", "2.0f", "0.5", "0.1", "3.0f", "1e30f", "1e-30", "4294967296.0", "0.25L"];

/// A signed type that promotion leaves alone, with its limits.
#[derive(Clone, Copy)]
pub struct Signed {
    pub name: &'static str,
    pub least: &'static str,
    pub most: &'static str,
}

pub const SIGNED: [Signed; 2] = [
    Signed { name: "i32", least: "(-2147483647 - 1)", most: "2147483647" },
    Signed { name: "i64", least: "(-9223372036854775807 - 1)", most: "9223372036854775807" },
];

impl Generator {
    pub fn constant(&mut self) -> String {
        let value = match self.random.u8(..10) {
            0..4 => self.random.i64(-2..10),
            4..8 => {
                let near = self.pick(&LIMITS).wrapping_add(self.pick(&[0, 0, 0, 1, -1, -3]));
                if self.one_in(3) { !near } else { near }
            }
            8 => 1 << self.random.u8(..64),
            _ => self.random.i64(..) >> self.random.u8(..64),
        };
        match value {
            i64::MIN => SIGNED[1].least.to_owned(),
            _ if value < 0 => format!("({value})"),
            _ => value.to_string(),
        }
    }

    pub fn extreme(&mut self) -> String {
        let signed = self.pick(&SIGNED);
        self.pick(&[signed.least, signed.most]).to_owned()
    }

    pub fn variable(&mut self) -> String {
        let names = [&self.scope.variables[..], &self.scope.constants, &self.scope.counters].concat();
        if names.is_empty() { "global_word".into() } else { self.pick(&names) }
    }

    /// One that no statement in the scope assigns, so that what is computed from it can leave a loop.
    pub fn invariant(&mut self) -> String {
        let names = self.scope.constants.clone();
        if names.is_empty() { self.variable() } else { self.pick(&names) }
    }

    pub fn element(&mut self, depth: u32) -> String {
        let counters = self.scope.counters.clone();
        if counters.is_empty() || self.one_in(6) {
            let (array, index) = (self.pick(&ARRAYS), self.integer(depth.min(1)));
            return match self.random.u8(..4) {
                0 => format!("{array}[(u32){index} % {}]", self.random.u32(1..=LENGTH)),
                1 if self.scope.has_pointers => format!("{}[{}]", self.pick(&["p", "q"]), self.random.u32(..4)),
                2 => format!("{array}[{}]", self.random.u32(..4)),
                _ => format!("{array}[{index} & {}]", self.pick(&[3, 15, LENGTH - 1])),
            };
        }
        let (counter, other, offset) = (self.pick(&counters), self.pick(&counters), self.random.u32(..4));
        let array = if self.scope.has_pointers && self.one_in(3) { self.pick(&["p", "q"]) } else { self.pick(&ARRAYS) };
        match self.random.u8(..7) {
            0 => format!("{array}[{counter} + {offset}]"),
            1 => format!("{array}[2 * {counter} + {offset}]"),
            2 => format!("{array}[{MOST_TURNS} - {counter}]"),
            3 => format!("{array}[{counter} + {other}]"),
            _ => format!("{array}[{counter}]"),
        }
    }

    fn leaf(&mut self) -> String {
        if self.favours(Kind::Records) {
            return format!("({}){}", self.pick(&["i32", "u32", "i64"]), self.pick(&self.fields.clone()));
        }
        match self.random.u8(..16) {
            0..3 => self.constant(),
            3..6 => self.element(0),
            6 => self.pick(&["global_word", "global_long"]).into(),
            _ => self.variable(),
        }
    }

    pub fn integer(&mut self, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf();
        } else if self.favours(Kind::Guards) {
            return self.guarded();
        } else if self.favours(Kind::Bytes) {
            return if self.one_in(4) { self.byte_condition() } else { self.byte_value() };
        } else if self.favours(Kind::Floats) {
            let (real, ty) = (self.real(depth - 1), self.pick(&["i32", "i64", "i16", "long"]));
            return format!("({real} > -32000 && {real} < 32000 ? ({ty}){real} : 1)");
        }
        let (left, right) = (self.integer(depth - 1), self.integer(depth - 1));
        let (ty, (unsigned, signed, bits)) =
            (self.pick(&INTEGERS), self.pick(&[("u32", "i32", 32), ("u32", "i32", 32), ("u64", "i64", 64)]));
        let count =
            if self.one_in(3) { format!("({right} & {})", bits - 1) } else { self.random.u32(..bits).to_string() };
        let suffix = if bits == 64 { "ll" } else { "" };
        match self.random.u8(..22) {
            0..4 => format!("(({ty})(({unsigned}){left} {} ({unsigned}){right}))", self.pick(&["+", "+", "-", "*"])),
            4..6 => {
                format!("(({}){left} {} (i8){right})", self.pick(&["i16", "u16", "u8"]), self.pick(&["+", "-", "*"]))
            }
            6 => format!("((i64)(i32){left} {} (i32){right})", self.pick(&["+", "-", "*"])),
            7..10 => format!("({left} {} {right})", self.pick(&["&", "|", "^"])),
            10 => format!("(({unsigned}){left} << {count})"),
            11 => format!("(({}){left} >> {count})", self.pick(&[unsigned, signed])),
            12 => format!("(({unsigned}){left} << {count} | ({unsigned}){left} >> (-{count} & {}))", bits - 1),
            13 => format!(
                "(({ty}){left} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["2", "3", "7", "8", "10", "-5", "-16", "1000", "641u"])
            ),
            14 => format!("(({ty}){left} {} ({ty}){right} ? ({ty}){left} : ({ty}){right})", self.pick(&COMPARISONS)),
            15 | 16 => format!("({} ? {left} : {right})", self.condition(depth - 1)),
            17 => self.condition(depth - 1),
            18 => format!(
                "(({unsigned}){left} ? __builtin_{}{suffix}({left}) : {bits})",
                self.pick(&["clz", "ctz", "popcount", "parity"])
            ),
            19 => format!("__builtin_bswap{}({left})", self.pick(&[16, 32, 64])),
            20 => format!("__builtin_{}_overflow_p(+{left}, +{right}, ({ty})0)", self.pick(&["add", "sub", "mul"])),
            _ => format!("(({ty}){}{left})", self.pick(&["", "~", "-(u64)"])),
        }
    }

    /// A signed operation that is right only behind its guard, with that guard.
    pub fn guard_and_operation(&mut self, left: &str, right: &str) -> (String, String) {
        let Signed { name, least, most } = self.pick(&SIGNED);
        let (left, right, step) =
            (format!("({name}){left}"), format!("({name}){right}"), self.pick(&[1, 1, 2, 5, 100, 4096]));
        let (guard, operation) = match self.random.u8(..9) {
            0 | 1 => (format!("{left} <= {most} - {step}"), format!("{left} + {step}")),
            2 => (format!("{left} >= {least} + {step}"), format!("{left} - {step}")),
            3 => (
                format!("{right} > 0 ? {left} <= {most} - {right} : {left} >= {least} - {right}"),
                format!("{left} + {right}"),
            ),
            4 => (
                format!("{right} > 0 ? {left} >= {least} + {right} : {left} <= {most} + {right}"),
                format!("{left} - {right}"),
            ),
            5 => (format!("{left} <= {most} / {step} && {left} >= {least} / {step}"), format!("{left} * {step}")),
            6 => (format!("{left} != {least}"), format!("{left} < 0 ? -{left} : {left}")),
            7 => (format!("{left} >= 0 && {left} <= {most} >> 3"), format!("{left} << 3")),
            _ => (
                format!("{right} != 0 && ({left} != {least} || {right} != -1)"),
                format!("{left} {} {right}", self.pick(&["/", "%"])),
            ),
        };
        (format!("({guard})"), format!("({operation})"))
    }

    fn guarded(&mut self) -> String {
        let (left, right) = (self.variable(), self.leaf());
        let (guard, operation) = self.guard_and_operation(&left, &right);
        if self.one_in(2) {
            format!("({guard} ? {operation} : {})", self.leaf())
        } else {
            format!("({guard} && {})", self.test_of(&operation, &left))
        }
    }

    /// Compares a result with an operand of its own, or with something else.
    pub fn test_of(&mut self, result: &str, operand: &str) -> String {
        let other = match self.random.u8(..3) {
            0 => operand.to_owned(),
            1 => self.constant(),
            _ => self.invariant(),
        };
        format!("{result} {} {other}", self.pick(&COMPARISONS))
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let comparison = self.pick(&COMPARISONS);
        if self.favours(Kind::Bytes) {
            return self.byte_condition();
        } else if self.favours(Kind::Floats) {
            let (left, right) = (self.real(depth.min(1)), self.real(0));
            return match self.random.u8(..4) {
                0 => format!(
                    "__builtin_{}({left}, {right})",
                    self.pick(&["isless", "isgreaterequal", "isunordered", "islessgreater"])
                ),
                1 => format!("!({left} {comparison} {right})"),
                _ => format!("({left} {comparison} {right})"),
            };
        }
        match self.random.u8(..9) {
            0 | 1 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            2 => format!("!({} & {})", self.integer(depth), self.constant()),
            3 => {
                let (tested, low) = (self.variable(), self.random.i32(-3..9));
                format!("({tested} >= {low} && {tested} < {})", low + self.random.i32(0..200))
            }
            4 | 5 => format!("({} {comparison} {})", self.variable(), self.constant()),
            _ => format!("({} {comparison} {})", self.integer(depth), self.leaf()),
        }
    }

    pub fn real_place(&mut self) -> String {
        if !self.scope.floats.is_empty() && !self.one_in(3) {
            return self.pick(&self.scope.floats.clone());
        }
        format!("{}[{} & 7]", self.pick(&["singles", "doubles"]), self.variable())
    }

    pub fn real(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.random.u8(..6) {
                0 => format!("({})", self.pick(&REALS)),
                1 => format!("(({}){})", self.pick(&["float", "double"]), self.variable()),
                _ => self.real_place(),
            };
        }
        let (left, right) = (self.real(depth - 1), self.real(depth - 1));
        match self.random.u8(..9) {
            0..5 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "*", "/"])),
            5 => format!("(({}){left})", self.pick(&["float", "double", "long double"])),
            6 => format!("{}({left})", self.pick(&["-", "__builtin_fabs", "__builtin_fabsf"])),
            7 => format!("({right} != 0 ? {left} / {right} : {left})"),
            _ => format!("({left} {} {right} ? {left} : {right})", self.pick(&COMPARISONS)),
        }
    }
}
