//! Programs that keep many values of `riscv_vector.h` alive through branches, loops and calls.
//!
//! Each operation is also written on arrays, for a compiler that has no intrinsics. Every value has the same number of
//! lanes, which the smallest vector unit holds, and only those are ever read.

use super::Generator;

/// The types that have as many lanes: the bits of an element, and the group.
type Family = [(u32, &'static str); 4];

const FAMILIES: [(Family, u32, u32); 3] = [
    ([(8, "m1"), (16, "m2"), (32, "m4"), (64, "m8")], 8, 16),
    ([(8, "mf2"), (16, "m1"), (32, "m2"), (64, "m4")], 16, 8),
    ([(8, "mf4"), (16, "mf2"), (32, "m1"), (64, "m2")], 32, 4),
];
const OPERATIONS: [(&str, &str); 6] = [
    ("add", "A + B"),
    ("sub", "A - B"),
    ("mul", "A * B"),
    ("xor", "A ^ B"),
    ("minu", "LEAST(A, B)"),
    ("maxu", "MOST(A, B)"),
];

struct Frame {
    family: Family,

    lanes: u32,
    /// How many variables of each type there are.
    count: u32,
}

impl Frame {
    fn suffix(&self, rank: usize) -> String {
        format!("u{}{}", self.family[rank].0, self.family[rank].1)
    }

    fn ty(&self, rank: usize) -> String {
        format!("vuint{}{}_t", self.family[rank].0, self.family[rank].1)
    }
}

impl Generator {
    pub fn define_intrinsic_program(&mut self) {
        self.text += super::vectors::PRELUDE;
        self.line("#ifdef __riscv_v_intrinsic\n#include <riscv_vector.h>");
        self.line("#endif\n#define LANES(count) for (ulong l = 0; l < (count); l++)");
        let names: Vec<String> = (0..3).map(|_| self.define_frame()).collect();
        let seed = self.random.u32(..);
        self.nested("int main(void)", |this| {
            this.line(format!("noise = {seed};"));
            names.iter().for_each(|name| this.line(format!("fill_all(); {name}(next_value()); show_all();")));
            this.line("return 0;");
        });
    }

    fn either(&mut self, vector: String, scalar: String) {
        self.line(format!("#ifdef __riscv_v_intrinsic\n{vector}\n#else\n{scalar}\n#endif"));
    }

    fn define_frame(&mut self) -> String {
        let ((family, ratio, lanes), name) = (self.pick(&FAMILIES), self.name("frame"));
        let frame = Frame { family, lanes, count: self.random.u32(2..7) };
        for rank in 0..4 {
            let ty = frame.ty(rank);
            let body = format!("__riscv_vsub(__riscv_vadd(a, a, {lanes}), b, {lanes})");
            self.either(
                format!("__attribute__((noinline)) {ty} {name}_{rank}({ty} a, {ty} b) {{ return {body}; }}"),
                String::new(),
            );
        }
        self.nested(format!("static void {name}(u32 k)"), |this| {
            let variables: Vec<(usize, u32)> =
                (0..4).flat_map(|rank| (0..frame.count).map(move |it| (rank, it))).collect();
            for &(rank, number) in &variables {
                let (bits, suffix) = (family[rank].0, frame.suffix(rank));
                this.either(
                    format!(
                        "{} v{rank}{number} = __riscv_vle{bits}_v_{suffix}((void *)(u{bits}_0 + {number}), {lanes});",
                        frame.ty(rank)
                    ),
                    format!(
                        "u{bits} v{rank}{number}[{lanes}]; LANES({lanes}) v{rank}{number}[l] = u{bits}_0[{number} + l];"
                    ),
                );
            }
            this.either(
                format!("vbool{ratio}_t m0 = __riscv_vmsltu(v00, v01, {lanes}), m1 = __riscv_vmnot(m0, {lanes});"),
                format!("u8 m0[{lanes}], m1[{lanes}]; LANES({lanes}) m0[l] = v00[l] < v01[l], m1[l] = !m0[l];"),
            );
            (0..12).for_each(|_| this.vector_statement(&frame, &name, 2));
            for (rank, number) in variables.into_iter().filter(|variable| variable.1 != 2) {
                let (bits, place) = (family[rank].0, number * lanes);
                this.either(
                    format!(
                        "__riscv_vse{bits}_v_{}((void *)(u{bits}_1 + {place}), v{rank}{number}, {lanes});",
                        frame.suffix(rank)
                    ),
                    format!("LANES({lanes}) u{bits}_1[{place} + l] = v{rank}{number}[l];"),
                );
            }
        });
        name
    }

    fn vector_statement(&mut self, frame: &Frame, function: &str, depth: u32) {
        if depth > 0 && self.one_in(4) {
            let bit = self.random.u32(..30);
            let head = self
                .pick(&[format!("if (k >> {bit} & 1)"), format!("for (u32 turn = k >> {bit} & 3; turn > 0; turn--)")]);
            return self.nested(head, |this| (0..3).for_each(|_| this.vector_statement(frame, function, depth - 1)));
        }
        let (rank, all) = (self.random.usize(..4), frame.lanes);
        let [to, left, right] = [(); 3].map(|()| format!("v{rank}{}", self.random.u32(..frame.count)));
        let [narrow, wide] =
            [rank.max(1) - 1, (rank + 1).min(3)].map(|rank| format!("v{rank}{}", self.random.u32(..frame.count)));
        let (mask, (name, meaning)) = (self.pick(&["m0", "m1"]), self.pick(&OPERATIONS));
        let (some, bits) = (self.pick(&["0", "1", "3", "(k & 3)", "(k >> 9 & 3)"]), frame.family[rank].0);
        let value = meaning.replace('B', &format!("(u64){right}[l]")).replacen("(A", &format!("({left}[l]"), 1);
        let value = value.strip_prefix('A').map_or(value.clone(), |rest| format!("{left}[l]{rest}"));
        let (vector, scalar) = match self.random.u8(..15) {
            0 => (
                format!("{to} = __riscv_v{name}_tu({to}, {left}, {right}, {some});"),
                format!("LANES({some}) {to}[l] = {value};"),
            ),
            1 => (
                format!("{to} = __riscv_v{name}_tumu({mask}, {to}, {left}, {right}, {some});"),
                format!("LANES({some}) if ({mask}[l]) {to}[l] = {value};"),
            ),
            2 => (
                format!("{to} = __riscv_v{name}_mu({mask}, {right}, {left}, {right}, {all});"),
                format!("LANES({all}) {to}[l] = {mask}[l] ? {value} : {right}[l];"),
            ),
            3 => (
                format!("{mask} = __riscv_vmsltu({left}, {right}, {all});"),
                format!("LANES({all}) {mask}[l] = {left}[l] < {right}[l];"),
            ),
            4 if rank > 0 => (
                format!("{to} = __riscv_vwmaccu({left}, {narrow}, {narrow}, {all});"),
                format!("LANES({all}) {to}[l] = {left}[l] + (u64){narrow}[l] * {narrow}[l];"),
            ),
            5 if rank < 3 => (
                format!("{to} = __riscv_vnsrl({wide}, {left}, {all});"),
                format!("LANES({all}) {to}[l] = {wide}[l] >> {left}[l] % {};", 2 * bits),
            ),
            6 => (format!("{to} = {left};"), format!("LANES({all}) {to}[l] = {left}[l];")),
            7 => (
                format!("{to} = {function}_{rank}({left}, {right});"),
                format!("LANES({all}) {to}[l] = (u64){left}[l] * 2 - {right}[l];"),
            ),
            8 => ("show();".to_owned(), "show();".to_owned()),
            9 => (
                format!("{to} = __riscv_vslide1up({left}, (u{bits})(k * 0x100000003ull), {all});"),
                format!("for (int l = {all} - 1; l >= 0; l--) {to}[l] = l ? {left}[l - 1] : k * 0x100000003ull;"),
            ),
            10 => (
                format!("k += __riscv_vcpop({mask}, {all}) + __riscv_vmv_x({left});"),
                format!("k += {left}[0]; LANES({all}) k += {mask}[l];"),
            ),
            11 => (
                format!("{to} = __riscv_vmerge({left}, {right}, {mask}, {all});"),
                format!("LANES({all}) {to}[l] = {mask}[l] ? {right}[l] : {left}[l];"),
            ),
            12 if bits < 64 && !frame.family[rank].1.ends_with('8') => (
                format!(
                    "{to} = __riscv_vget_{0}(__riscv_vlseg2e{bits}_v_{0}x2_tu(__riscv_vcreate_v_{0}x2({right}, {left}), (void *)u{bits}_2, {some}), 1);",
                    frame.suffix(rank)
                ),
                format!("LANES({all}) {to}[l] = l < {some} ? u{bits}_2[2 * l + 1] : {left}[l];"),
            ),
            _ => {
                (format!("{to} = __riscv_v{name}({left}, {right}, {all});"), format!("LANES({all}) {to}[l] = {value};"))
            }
        };
        self.either(vector, scalar);
    }
}
