//! What parsers and drivers do: classes of characters, fields of words, numbers in packets, and small tables.

use super::{Generator, INTEGERS, LENGTH};

impl Generator {
    /// A value that is often within the few dozen that the tests name.
    fn character(&mut self) -> String {
        let value = self.variable();
        match self.random.u8(..4) {
            0 => format!("((i32){value} & 31)"),
            1 => format!("(i8){value}"),
            2 => format!("({value} % 37)"),
            _ => format!("((u32){value} * 2654435761u >> 26)"),
        }
    }

    /// Tests for single values and short ranges. Some differ from the one before in just one bit, and some overlap.
    fn class_tests(&mut self, character: &str) -> Vec<String> {
        let (mut low, mut length) = (self.random.i32(-4..24), 1);
        let tests = (0..self.random.u32(2..10)).map(|_| {
            if self.one_in(3) {
                low ^= 1 << self.random.u8(..6);
            } else {
                (low, length) = (self.random.i32(-4..40), self.pick(&[1, 1, 1, 2, 3, 6]));
            }
            match length {
                1 => format!("{character} == {low}"),
                _ => format!("({character} >= {low} && {character} < {})", low + length),
            }
        });
        tests.collect()
    }

    fn field_of(&mut self, word: &str) -> (String, u32) {
        let (position, mask) = (self.pick(&[0, 1, 2, 4, 7, 8, 15, 19, 31]), self.pick(&[1, 1, 3, 7]));
        (format!("({word} >> {position} & {mask})"), mask)
    }

    pub fn byte_condition(&mut self) -> String {
        let (word, other) = (format!("(u32){}", self.variable()), format!("(u32){}", self.variable()));
        match self.random.u8(..8) {
            0..3 => {
                let character = self.character();
                format!("{}({})", self.pick(&["", "!"]), self.class_tests(&character).join(" || "))
            }
            3 | 4 => {
                let [first, second] = [(); 2].map(|()| {
                    let (field, mask) = self.field_of(&word);
                    let peer = if self.one_in(4) {
                        field.replace(&word, &other)
                    } else {
                        self.random.u32(..=mask).to_string()
                    };
                    format!("{field} {} {peer}", self.pick(&["==", "!="]))
                });
                format!("({first} {} {second})", self.pick(&["&&", "||"]))
            }
            5 => format!("!({word} & 1u << ({other} & 31))"),
            6 => format!("!({} & {})", self.element(0), self.pick(&[0x80, 0x8000])),
            _ => format!("({other} && {word} > 0xffffffffu / {other})"),
        }
    }

    /// A number at any address among the bytes.
    fn packed(&mut self) -> (String, u32) {
        let (index, bits) = (self.variable(), self.pick(&[16, 32, 64]));
        (format!("((struct packet *)(bytes + ({index} & {})))->n{bits}", LENGTH / 2 - 1), bits)
    }

    pub fn byte_value(&mut self) -> String {
        match self.random.u8(..6) {
            0 | 1 => {
                let (place, bits) = self.packed();
                format!("__builtin_bswap{bits}({place})")
            }
            2 | 3 => {
                let whole = if self.one_in(3) { self.packed().0 } else { self.element(0) };
                let (cast, count) =
                    self.pick(&[("+", 8), ("+", 16), ("+", 24), ("(u32)", 8), ("(i64)", 32), ("(u64)", 48)]);
                format!("({cast}{whole} >> {count}{})", self.pick(&["", "", " & 255", " & 65535"]))
            }
            4 => {
                let (value, sign) = (self.variable(), 1 << self.random.u32(1..20));
                format!("((((i32){value} & {}) ^ {sign}) - {sign})", sign * self.pick(&[1, 2, 2, 4]) - 1)
            }
            _ => (0..self.random.u32(2..5)).fold(format!("(u32){}", self.variable()), |word, _| {
                let mask = self.pick(&[1u32, 3, 15]) << self.random.u32(..16);
                let field = if self.one_in(2) { self.variable() } else { self.constant() };
                format!("({word} & ~{mask}u | {field} & {})", mask << self.pick(&[0, 0, 0, 1]))
            }),
        }
    }

    /// A local table of constants, which is mostly only read.
    fn look_up(&mut self) {
        let (ty, name) = (self.pick(&INTEGERS), self.name("table"));
        let entries: Vec<String> = (0..self.random.u32(1..=16)).map(|_| self.constant()).collect();
        self.nested("", |this| {
            this.line(format!("{ty} {name}[16] = {{ {} }};", entries.join(", ")));
            for _ in 0..2 {
                let (index, value) = (this.variable(), this.variable());
                this.assign(&format!("{name}[{index} & 15]"));
                if this.one_in(6) {
                    let place = this.pick(&["1", &index]).to_owned();
                    this.line(format!("{name}[{place} & 15] = {value};"));
                }
            }
        });
    }

    pub fn byte_statement(&mut self) {
        match self.random.u8(..10) {
            8 | 9 => self.look_up(),
            0..3 => {
                let character = self.character();
                for (number, test) in self.class_tests(&character).into_iter().enumerate() {
                    self.nested(format!("{}if ({test})", if number == 0 { "" } else { "else " }), Self::assignment);
                }
            }
            3 | 4 => {
                let ((place, bits), value) = (self.packed(), self.integer(1));
                self.line(format!("{place} = __builtin_bswap{bits}({value});"));
            }
            5 | 6 if self.scope.has_pointers => {
                let (first, word, value) = (self.random.u32(..12), self.random.u32(..4), self.variable());
                for offset in first..first + self.random.u32(2..6) {
                    let byte = self.random.u8(..3);
                    self.line(format!("((u8 *)p)[{offset}] = {byte};"));
                }
                self.line(format!("p[{word}] ^= {value};"));
            }
            7 if self.scope.has_pointers => {
                let (condition, value) = (self.byte_condition(), self.variable());
                self.line(format!("if ({condition}) return {value};"));
            }
            _ => self.assignment(),
        }
    }
}
