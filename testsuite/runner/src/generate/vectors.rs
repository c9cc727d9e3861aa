//! Programs for the vectorizer: loops over long arrays, runs of like statements, GNU vectors and the routines on bytes.

use super::Generator;

pub const PRELUDE: &str = include_str!("vectors.c");
const TYPES: [&str; 10] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "float", "double"];
const TURNS: u32 = 150;
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// What the statements of one function are made of.
struct Palette {
    types: Vec<&'static str>,
    /// Every element is next to that of the turn before.
    is_dense: bool,
}

fn is_real(ty: &str) -> bool {
    !ty.starts_with(['i', 'u'])
}

impl Generator {
    pub fn define_vector_program(&mut self) {
        self.text += PRELUDE;
        let calls: Vec<String> = (0..10).map(|_| self.define_kernel()).collect();
        self.line("volatile int lengths[] = {0, 1, 2, 3, 7, 16, 33, 64, 65, 127, 150};");
        let seed = self.random.u32(..);
        self.nested("int main(void)", |this| {
            this.line(format!("noise = {seed};"));
            for call in &calls {
                let first = this.random.u8(..2);
                this.line(format!("fill_all();\nfor (int i = {first}; i < 11; i += 2)"));
                this.line(format!("mix({call});\nshow_all();"));
            }
            this.line("return 0;");
        });
    }

    /// Returns a call of it.
    fn define_kernel(&mut self) -> String {
        let (name, first) = (self.name("kernel"), self.random.usize(..TYPES.len()));
        let types = match self.random.u8(..4) {
            0 => vec![TYPES[first]],
            1 => TYPES[first % 4 / 2 * 2..][..2].to_vec(),
            _ => vec![TYPES[first], self.pick(&TYPES), self.pick(&TYPES)],
        };
        let (ty, palette) = (types[0], Palette { is_dense: !self.one_in(3), types });
        self.nested(format!("__attribute__((noinline)) u64 {name}({ty} *p, {ty} *q, int n, i32 k, {ty} x)"), |this| {
            let kept = this.pick(&[ty, ty, "u32", "u32", "u64"]);
            this.line(format!("{kept} total = 3; {ty} best = x, last = 1; int place = -1, i = 0;"));
            match this.random.u8(..12) {
                0 => this.like_statements(&palette),
                1 => this.vector_types(ty),
                2 => this.byte_routines(),
                _ => this.vector_loop(&palette, kept),
            }
            let counter = if this.one_in(3) { "i" } else { "0" };
            this.line(format!(
                "return bits_of(total) + 3 * bits_of(best) + 5 * bits_of(last) + 7 * (u64)(place + {counter});"
            ));
        });
        let [first, second] =
            [(); 2].map(|()| format!("{ty}_{} + {}", self.random.u8(..2), self.pick(&["0", "0", "i", "4", "1"])));
        format!("{name}({first}, {second}, lengths[i], next_value(), {ty}_2[i])")
    }

    fn lane(&mut self, palette: &Palette, ty: &str) -> String {
        let array = match self.random.u8(..5) {
            0 | 1 if ty == palette.types[0] => self.pick(&["p", "q"]).to_owned(),
            _ => format!("{ty}_{}", self.random.u8(..3)),
        };
        let offset = self.pick(&[0, 0, 0, 0, 0, 1, 2, 4]);
        let index = match self.random.u8(..if palette.is_dense { 1 } else { 8 }) {
            1 => format!("2 * i + {}", offset % 2),
            2 => format!("3 * i + {}", offset % 3),
            3 => format!("{TURNS} - i"),
            4 => "u8_2[i]".to_owned(),
            5 => offset.to_string(),
            6 => "(u32)i + (k & 3)".to_owned(),
            _ => format!("i + {offset}"),
        };
        format!("{array}[{index}]")
    }

    fn lane_test(&mut self, palette: &Palette) -> String {
        let ty = self.pick(&palette.types);
        let test =
            format!("{} {} {}", self.lane(palette, ty), self.pick(&COMPARISONS), self.lane_value(palette, ty, 0));
        if self.one_in(5) {
            format!("({test}) {} ({})", self.pick(&["&&", "||", "&"]), self.lane_test(palette))
        } else {
            test
        }
    }

    /// A value of this type.
    fn lane_value(&mut self, palette: &Palette, ty: &str, depth: u32) -> String {
        if depth == 0 {
            let other = self.pick(&palette.types);
            return match self.random.u8(..12) {
                0 => format!("({ty}){}", self.pick(&["0", "1", "3", "-1", "100", "255", "-16", "40000"])),
                1 if ty == palette.types[0] => "x".to_owned(),
                2 => format!("({ty}){}", self.pick(&["k", "k", "i"])),
                6 if self.one_in(2) => {
                    format!("({ty})((u64)((u32)i * {} + (u32)k) >> 1)", self.pick(&["1", "-7", "0x1000000", "(u32)n"]))
                }
                3..6 if is_real(ty) || !is_real(other) => format!("({ty}){}", self.lane(palette, other)),
                _ => self.lane(palette, ty),
            };
        }
        let depths = [depth - 1, self.random.u32(..depth)];
        let [left, right] = depths.map(|depth| self.lane_value(palette, ty, depth));
        let wide = if ty.ends_with("64") { "u64" } else { "u32" };
        let (bits, is_narrow) = (ty[1..].parse::<u32>().unwrap_or(0), ty.ends_with('8') || ty.ends_with("16"));
        let value = match self.random.u8(..17) {
            0 => format!("{} ? {left} : {right}", self.lane_test(palette)),
            1 | 2 => format!("{}({left}, {right})", self.pick(&["LEAST", "MOST"])),
            3 if is_real(ty) => format!("{}({left})", self.pick(&["-", "__builtin_fabs"])),
            _ if is_real(ty) => format!("{left} {} {right}", self.pick(&["+", "-", "*", "*", "/"])),
            3 | 4 if is_narrow => {
                let (low, high) =
                    if ty.starts_with('i') { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
                let bound = high - i32::from(self.one_in(6));
                format!("MOST(LEAST({left} {} {right}, {bound}), {low})", self.pick(&["+", "-"]))
            }
            5 if is_narrow => format!("({left} + {right} + {}) >> 1", self.random.u8(..2)),
            6 if is_narrow => format!("__builtin_abs({left} - {right})"),
            7 if bits < 64 => {
                format!("(i64)({left} * (u64){right} + {}) >> {}", self.pick(&[0, 64]), self.pick(&[7, bits - 1, bits]))
            }
            8 => format!("{left} >> {}", self.random.u32(..bits)),
            9 => format!("({wide}){left} {} ({right} & {})", self.pick(&["<<", ">>"]), self.pick(&[7, bits - 1])),
            10 => format!("{left} {} {}", self.pick(&["/", "%"]), self.pick(&["3", "8", "255"])),
            11 => format!("{}{left}", self.pick(&["~", "!", "-(u64)"])),
            12 => format!("{left} {} {right}", self.pick(&["&", "|", "^"])),
            13 => {
                format!("__builtin_{}({left})", self.pick(&["bswap16", "bswap32", "bswap64", "popcount", "popcountll"]))
            }
            _ => format!("({wide}){left} {} {right}", self.pick(&["+", "+", "-", "*"])),
        };
        format!("(({ty})({value}))")
    }

    fn lane_statement(&mut self, palette: &Palette, kept: &str) -> String {
        let (own, any, depth) = (palette.types[0], self.pick(&palette.types), self.random.u32(..3));
        let (value, test) = (self.lane_value(palette, own, depth), self.lane_test(palette));
        let may_add = is_real(kept) || !is_real(own);
        let sum = if is_real(kept) { "total" } else { "(u64)total" };
        match self.random.u8(..16) {
            0 | 1 if may_add => format!("total = {sum} {} {value};", self.pick(&["+", "+", "+", "-", "*"])),
            2 if kept == "u32" && own.len() < 4 && !own.ends_with(['2', '4']) => {
                format!("total += {} * (u32){};", self.lane(palette, own), self.lane(palette, own))
            }
            3 if may_add && !is_real(kept) => format!("total {}= {value};", self.pick(&["&", "|", "^"])),
            4 if may_add => format!("if ({test}) total = {sum} + {};", self.pick(&["1", &value])),
            5 => format!(
                "{{ {own} value = {value}; if (value {} best) best = value{}; }}",
                self.pick(&COMPARISONS[2..]),
                self.pick(&["", ", place = i"])
            ),
            6 => format!("if ({test}) {};", self.pick(&["place = i", &format!("last = {value}")])),
            7 => format!("{} = last; last = {value};", self.lane(palette, own)),
            8 => format!("if ({} == {}) break;", self.lane(palette, own), self.pick(&["x", "2", "100"])),
            9 | 10 => {
                let otherwise =
                    if self.one_in(2) { format!("else {}", self.lane_statement(palette, kept)) } else { String::new() };
                format!("if ({test}) {} = {value}; {otherwise}", self.lane(palette, own))
            }
            11 => {
                let (count, stride) = (self.random.u8(2..4), self.random.u8(..3));
                let fields = (0..count).map(|field| {
                    format!("{any}_{stride}[{count} * i + {field}] = {};", self.lane_value(palette, any, 1))
                });
                format!("{{ {} }}", fields.collect::<String>())
            }
            _ => format!("{} = {};", self.lane(palette, any), self.lane_value(palette, any, depth + 1)),
        }
    }

    fn vector_loop(&mut self, palette: &Palette, kept: &str) {
        let bound = self.pick(&["n", "n", "n", "n", "4", "8", "16", "19", "128"]);
        let head = match self.random.u8(..14) {
            0 => format!("for (i = {bound} - 1; i >= 0; i--)"),
            1 => format!("for (i = 0; i < {bound}; i += {})", self.pick(&["2", "3", "(k & 3) + 1"])),
            2 => format!("for (ulong i = 0; i < (ulong){bound}; i++)"),
            3 => format!("for (u32 i = 0; i != (u32){bound}; i++)"),
            4 | 5 => format!(
                "for (int j = 0; j < {}; j++, p += 4) for (i = 0; i < {bound}; i++)",
                self.pick(&["5", "(k & 7)"])
            ),
            6 => format!("for ({} i = {bound}; i--;)", self.pick(&["int", "ulong", "u16"])),
            7 => format!("for ({} i = 0; i < {bound}; i++)", self.pick(&["u8", "u16", "i16", "u32"])),
            8 => format!("for (u32 i = k & 3; i <= (u32){bound}; i++)"),
            9 => format!("for (i = 0; i < (ulong){bound}; i++)"),
            _ => format!("for (i = 0; i < {bound}; i++)"),
        };
        self.nested(head, |this| {
            if this.one_in(8) {
                let (own, count) = (palette.types[0], this.pick(&["5", "23", "(k & 15)"]));
                let sum = if is_real(own) { "sum" } else { "(u64)sum" };
                this.line(format!("{own} sum = x; for (int t = 0; t < {count}; t++)"));
                let (step, cast) = (this.pick(&[1, 8]), if is_real(own) { "" } else { "(u64)" });
                let place = this.lane(palette, own);
                return this.line(format!("sum = {sum} + {cast}q[i + {step} * t] * {own}_1[t];\n{place} = sum;"));
            }
            for _ in 0..this.pick(&[1, 1, 1, 2, 2, 3]) {
                let statement = this.lane_statement(palette, kept);
                this.line(statement);
            }
        });
    }

    fn like_statements(&mut self, palette: &Palette) {
        let (ty, count) = (palette.types[0], self.pick(&[2, 3, 4, 4, 8, 8, 16]));
        let statement = format!("{} = {};", self.lane(palette, ty), self.lane_value(palette, ty, 2));
        for lane in 0..count {
            self.line(format!("i = {lane}; {statement}"));
            if self.one_in(20) {
                let intruder = self.pick(&["last = p[1];", "q[2] = x;"]);
                self.line(intruder);
            }
        }
    }

    fn vector_types(&mut self, ty: &str) {
        let lanes = self.pick(&[2, 4, 4, 8, 16]);
        let (element, wraps) = (ty.replace('i', "u"), ty.contains(['i', 'u']) && !is_real(ty));
        let element = if wraps { &element } else { ty };
        self.line(format!("typedef {element} vector __attribute__((vector_size({lanes} * sizeof({ty}))));"));
        self.line("vector a = {1, 2}, b, c = {0};\n__builtin_memcpy(&b, q, sizeof b);");
        self.nested("for (i = 0; i < n; i += 8)", |this| {
            this.line("vector d;\n__builtin_memcpy(&d, p + i, sizeof d);");
            for _ in 0..4 {
                let [to, left, right] = [(); 3].map(|()| this.pick(&["a", "b", "c", "d"]));
                let operator = this.pick(if wraps { &["+", "-", "*", "^", "&", "|"][..] } else { &["+", "-", "*"] });
                let statement = match this.random.u8(..9) {
                    0 => format!("{to}[1] = {left}[{}];", this.pick(&["0", "k & 1"])),
                    1 => format!("if (k >> (i & 24) & 1) {to} = {left};"),
                    2 => format!("{to} = {left} {operator} ({element})x;"),
                    3 if wraps => format!("{to} = (vector)({left} {} {right});", this.pick(&COMPARISONS)),
                    4 if wraps => format!("{to} = {left} {} 3;", this.pick(&["<<", ">>"])),
                    _ => format!("{to} = {left} {operator} {right};"),
                };
                this.line(statement);
            }
            this.line("__builtin_memcpy(p + i, &d, sizeof d);");
        });
        self.line(format!("a += b + c;\n__builtin_memcpy({ty}_2, &a, sizeof a);"));
    }

    fn byte_routines(&mut self) {
        let size = self.pick(&["n", "n", "7", "24", "100", "300"]);
        self.line(format!("__builtin_memset(u8_0 + (k & 7), k, {size});\n__builtin_memcpy(u8_1 + 3, u8_0, {size});"));
        let offset = self.random.u8(2..4);
        self.line(format!("int order = __builtin_memcmp(u8_0, u8_1 + {offset}, {size});"));
        self.line("u8_1[200] = 0;\nplace = 4 * __builtin_strlen((char *)u8_1 + n) + (order > 0) - (order < 0);");
    }
}
