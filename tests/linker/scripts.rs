//! Random objects, and random scripts of the kind that firmware has.

use std::fmt::Write;

use fastrand::Rng;

/// Each with its flags and type. The last few are in no script.
const SECTIONS: [(&str, &str); 13] = [
    (".text", r#""ax""#),
    (".text.more", r#""ax""#),
    (".rodata", r#""a""#),
    (".rodata.table", r#""a""#),
    (".data", r#""aw""#),
    (".sdata", r#""aw""#),
    (".bss", r#""aw",@nobits"#),
    (".tdata", r#""awT""#),
    (".tbss", r#""awT",@nobits"#),
    (".fast", r#""ax""#),
    (".constants", r#""a""#),
    (".variables", r#""aw""#),
    (".zeros", r#""aw",@nobits"#),
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// The source of object `a` or `b`. Each uses the other's function.
pub fn object(random: &mut Rng, own: &str) -> String {
    let (mut text, mut labels) = (String::new(), Vec::new());
    for (index, (name, flags)) in SECTIONS.iter().enumerate().skip(1) {
        if random.u8(..3) == 0 {
            continue;
        }
        let (alignment, size) = (random.u8(u8::from(flags.contains('x')) * 2..5), random.u8(1..20) * 2);
        let byte = if flags.contains("nobits") { 0 } else { index };
        let _ = writeln!(text, ".section {name},{flags}\n.p2align {alignment}\n{own}{index}: .fill {size},1,{byte}");
        labels.extend((!flags.contains('T') && random.u8(..4) > 0).then(|| format!("{own}{index}")));
    }
    let _ = writeln!(text, ".section .rodata.str,\"aMS\",@progbits,1");
    for index in 0..4 {
        let alignment = if own == "a" { 0 } else { random.u8(..3) };
        let _ = writeln!(
            text,
            ".p2align {alignment}\n.Ls{index}: .string \"{}\"",
            pick(random, &["", "ring", "string", "g", "other", "her"])
        );
        labels.push(format!(".Ls{index}"));
    }
    let (name, other) = if own == "a" { ("_start", "helper") } else { ("helper", "_start") };
    let _ = writeln!(
        text,
        ".comm shared_{own},{},4\n.text\n.globl {name}\n.type {name},@function\n{name}: .cfi_startproc",
        random.u8(1..40)
    );
    for label in labels {
        let _ = match random.u8(..4) {
            0 => writeln!(text, "lla a0,{label}"),
            1 => writeln!(text, "lui a0,%hi({label})\nsb a1,%lo({label})(a0)"),
            2 => writeln!(text, "call {other}\n.cfi_def_cfa_offset 16\nlb a0,{label}"),
            _ => writeln!(text, ".p2align 3\nlui a0,%hi({label})\naddi a0,a0,%lo({label})"),
        };
    }
    let _ = writeln!(text, "lla a0,provided\ntail {other}\n.cfi_endproc\n.size {name},.-{name}\n.weak provided");
    text
}

struct Writer<'r> {
    random: &'r mut Rng,
    symbols: Vec<String>,
    sections: Vec<&'static str>,
}

impl Writer<'_> {
    fn expression(&mut self, depth: u8) -> String {
        let random = &mut *self.random;
        match random.u8(..if depth == 0 { 6 } else { 10 }) {
            0 | 1 => ".".to_owned(),
            2 if !self.symbols.is_empty() => self.symbols[random.usize(..self.symbols.len())].clone(),
            3 if !self.sections.is_empty() => {
                format!("{}({})", pick(random, &["ADDR", "LOADADDR", "SIZEOF"]), pick(random, &self.sections))
            }
            2..=5 => pick(random, &["4", "0x30", "1K", "_start", "ORIGIN(ram)", "LENGTH(rom)", "ALIGN(16)"]).to_owned(),
            6 => format!("ABSOLUTE({})", self.expression(depth - 1)),
            7 => format!("MAX({}, {})", self.expression(depth - 1), self.expression(depth - 1)),
            _ => {
                let operator = pick(random, &["+", "+", "-", "-", "&", "|"]);
                format!("({} {operator} {})", self.expression(depth - 1), self.expression(depth - 1))
            }
        }
    }

    fn assignment(&mut self) -> String {
        match self.random.u8(..12) {
            0 | 1 => format!(". = ALIGN({});", pick(self.random, &["4", "8", "32"])),
            2 => format!(". += {};", pick(self.random, &["4", "12", "0x100"])),
            3 => "PROVIDE(provided = .);".to_owned(),
            4 => "PROVIDE(unwanted = .);".to_owned(),
            5..9 => {
                let (name, value) = (format!("s{}", self.symbols.len()), self.expression(2));
                self.symbols.push(name.clone());
                format!("{name} = {value};")
            }
            _ => String::new(),
        }
    }

    fn section(&mut self, name: &'static str, patterns: &[&str], regions: &str) -> String {
        let is_zeros = name.contains("bss") || name == ".heap";
        let kind = if is_zeros && self.random.bool() { "(NOLOAD)" } else { "" };
        let mut attributes =
            pick(self.random, &["", "", "", "", "ALIGN(16)", "SUBALIGN(16)", "ALIGN_WITH_INPUT"]).to_owned();
        if regions.is_empty() && name == ".data" && self.random.bool() {
            attributes.insert_str(0, "AT(0x9000) ");
        }
        let mut body = self.assignment();
        for pattern in patterns {
            body += &match self.random.u8(..10) {
                0 => format!(" KEEP(*({pattern})) "),
                1 => format!(" *({}({pattern}*)) ", pick(self.random, &["SORT", "SORT_BY_ALIGNMENT"])),
                2 => format!(" b.o({pattern}*) *({pattern}*) "),
                3 => format!(" *(EXCLUDE_FILE(a.o) {pattern}*) *({pattern}*) "),
                4 if !is_zeros && name != ".tdata" => {
                    format!(" *({pattern}*) SHORT(0x1234) FILL(0xa1b2c3); LONG({}) ", self.expression(1))
                }
                _ => format!(" *({pattern} {pattern}.*) "),
            };
            body += &self.assignment();
        }
        self.sections.push(name);
        let fill = if !is_zeros && self.random.u8(..6) == 0 { "=0xfeed" } else { "" };
        format!("  {name} {kind} : {attributes} {{ {body} }} {regions} {fill}\n  {}\n", self.assignment())
    }
}

pub fn script(random: &mut Rng) -> String {
    let letters = if random.bool() { ["(rx)", "(rw!x)"] } else { ["", ""] };
    let mut text = format!(
        "ENTRY(_start)\nMEMORY {{ rom {} : o = 0x10002, l = 64K\n ram {} : o = 0x80000, l = 16K }}\n",
        letters[0], letters[1]
    );
    let has_regions = random.u8(..4) > 0;
    let [rom, copied, ram] = if has_regions {
        [">rom", pick(random, &[">ram AT>rom", ">ram"]), pick(random, &[">ram", ">ram AT>ram"])]
    } else {
        [""; 3]
    };
    if !has_regions {
        text = "ENTRY(_start)\n".to_owned();
    }
    let plan: [(_, &[&str], _); 8] = [
        (".text", &[".text"], rom),
        (".rodata", &[".rodata"], rom),
        (".empty", &[".nothing"], rom),
        (".data", &[".data", ".sdata"], copied),
        (".tdata", &[".tdata"], copied),
        (".tbss", &[".tbss"], ram),
        (".bss", &[".bss", "COMMON"], ram),
        (".heap", &[], ram),
    ];
    let mut writer = Writer { random, symbols: Vec::new(), sections: Vec::new() };
    text += "SECTIONS {\n  . = 0x20000;\n";
    for (name, patterns, regions) in plan {
        if name == ".text" || name.starts_with(".t") || writer.random.u8(..6) > 0 {
            text += &writer.section(name, patterns, regions);
        }
    }
    text += "  __global_pointer$ = . - 0x100;\n}\n";
    if has_regions { text } else { text.replace("ORIGIN(ram)", "0x8000").replace("LENGTH(rom)", "64") }
}
