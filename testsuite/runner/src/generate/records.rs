//! Structures with bit-fields, and a union that shows the same bytes in several types.

use super::{Generator, INTEGERS};

const UNION: &str = "union pun { u64 whole; u32 words[2]; i16 halves[4]; u8 bytes[8]; \
                     struct { u32 low : 5; i32 middle : 20; u32 top : 7; i32 rest; } parts; } pun = {0x8123456789abcdef};";

impl Generator {
    pub fn define_records(&mut self) {
        let mut members = Vec::new();
        let attribute = self.pick(&["", "", "__attribute__((packed))", "__attribute__((aligned(16)))"]);
        self.line(format!("struct {attribute} record {{"));
        for _ in 0..self.random.u32(1..9) {
            let name = self.name("m");
            let (ty, bits) =
                self.pick(&[("u32", 32), ("i32", 32), ("u8", 8), ("i16", 16), ("u64", 64), ("i64", 64), ("_Bool", 1)]);
            let member = match self.random.u8(..8) {
                0 | 1 => format!("{} {name};", self.pick(&INTEGERS)),
                2 => format!("{ty} : {}; {ty} {name} : 1;", self.random.u32(..=bits)),
                _ => format!("{ty} {name} : {};", self.random.u32(1..=bits)),
            };
            self.line(member);
            members.push(name);
        }
        self.line("} first = {1}, second, records[3];");
        self.line(UNION);
        for record in ["first", "second", "records[0]", "records[2]"] {
            self.fields.extend(members.iter().map(|member| format!("{record}.{member}")));
        }
        let puns = ["whole", "words[1]", "halves[1]", "bytes[3]", "parts.low", "parts.middle", "parts.rest"];
        self.fields.extend(puns.map(|member| format!("pun.{member}")));
    }

    pub fn record(&mut self) -> String {
        match self.random.u8(..3) {
            0 => format!("records[(u32){} % 3]", self.variable()),
            _ => self.pick(&["first", "second"]).into(),
        }
    }

    /// The members of `first`, as they are named in another record.
    pub fn members_of(&self, record: &str) -> Vec<String> {
        self.fields
            .iter()
            .filter_map(|field| field.strip_prefix("first"))
            .map(|member| format!("{record}{member}"))
            .collect()
    }

    pub fn record_statement(&mut self) {
        let (to, from, name) = (self.record(), self.record(), self.name("r"));
        match self.random.u8(..5) {
            0 => self.line(format!("{to} = {from};")),
            1 => {
                let value = self.integer(1);
                self.line(format!("{to} = (struct record){{{value}}};"));
            }
            2 => self.nested("", |this| {
                let (value, index) = (this.integer(2), this.variable());
                this.line(format!("union pun {name} = {{{value}}};"));
                let parts = ["words[0]", "halves[2]", &format!("bytes[{index} & 7]"), "parts.middle", "parts.top"];
                let (written, read, value) = (this.pick(&parts), this.pick(&parts), this.integer(1));
                this.line(format!("{name}.{written} = {value};"));
                this.assign(&format!("({name}.whole + {name}.{read})"));
            }),
            _ => self.nested("", |this| {
                this.line(format!("struct record {name} = {from};"));
                for _ in 0..3 {
                    let members = this.members_of(&name);
                    let (written, read, value) = (this.pick(&members), this.pick(&members), this.integer(1));
                    this.line(format!("{written} = (u64){read} + {value};"));
                }
                this.line(format!("{to} = {name};"));
            }),
        }
    }
}
