//! Loops over arrays, counted in many ways.

use super::expressions::SIGNED;
use super::{ARRAYS, Generator, INTEGERS, MOST_TURNS};

impl Generator {
    pub fn repetition(&mut self, depth: u32) {
        let (counter, ty) =
            (self.name("k"), self.pick(&["int", "int", "long", "u32", "ulong", "u8", "u16", "i16", "i64"]));
        let bound = match self.random.u8(..6) {
            _ if !self.scope.counters.is_empty() => self.random.u32(1..5).to_string(),
            0 | 1 => self.random.u32(..=MOST_TURNS).to_string(),
            2 => format!("(int)({} & 15)", self.invariant()),
            3 => "turns_in_memory".to_owned(),
            _ => "n".to_owned(),
        };
        let step = self.random.u32(2..5);
        let (head, index) = match self.random.u8(..14) {
            0..3 => (format!("for ({ty} {counter} = 0; {counter} < {bound}; {counter}++)"), counter.clone()),
            3 => (format!("for ({ty} {counter} = 0; {counter} != {bound}; ++{counter})"), counter.clone()),
            4 => (format!("for ({ty} {counter} = 1; {counter} <= {bound}; {counter} += {step})"), counter.clone()),
            5 => (format!("for ({ty} {counter} = {bound}; {counter}-- > 0;)"), counter.clone()),
            6 => (format!("for (int {counter} = {bound}; {counter} >= 0; {counter} -= {step})"), counter.clone()),
            7 => {
                (format!("for (i32 *{counter} = p; {counter} < p + {bound}; {counter}++)"), format!("({counter} - p)"))
            }
            // The counter ends at the limit of its type, or wraps round it.
            8 => {
                let signed = self.pick(&SIGNED);
                let (ty, most) = (signed.name, signed.most);
                (
                    format!("for ({ty} {counter} = {most} - {bound}; {counter} < {most}; {counter}++)"),
                    format!("({most} - {counter})"),
                )
            }
            9 => {
                let ty = self.pick(&["u8", "u16", "u32", "u64"]);
                (
                    format!("for ({ty} {counter} = -3; {counter} != ({ty})({bound} - 3); {counter}++)"),
                    format!("({ty})({counter} + 3)"),
                )
            }
            10 => (format!("for (int {counter} = {bound}; --{counter} >= 0;)"), counter.clone()),
            11 => (format!("for ({ty} {counter} = {bound}; {counter}--;)"), counter.clone()),
            12 => (
                format!("for ({ty} {counter} = 0; {counter} + {step} <= {bound}; {counter} += {step})"),
                counter.clone(),
            ),
            _ => return self.idiom(&counter, &bound),
        };
        self.nested(head, |this| {
            this.scope.counters.push(index);
            this.scope.may_break = true;
            this.statements(depth);
        });
    }

    /// A loop that the optimizer may replace whole: a fill, a copy, a search or a sum.
    fn idiom(&mut self, counter: &str, bound: &str) {
        let (to, from) = (
            self.pick(&[&ARRAYS[..], &["p", "p", "p"]].concat()),
            self.pick(&[&ARRAYS[..], &["q", "q", "q"]].concat()),
        );
        let (value, offset, ty) = (self.invariant(), self.random.u32(..3), self.pick(&INTEGERS));
        let head = format!("for (; {counter} < {bound}; {counter}++)");
        self.nested("", |this| {
            this.line(format!("int {counter} = 0; {ty} total = 1;"));
            let body = match this.random.u8(..6) {
                0 => format!("{to}[{counter}] = {};", this.pick(&["0", "-1", &value])),
                1 => format!("{to}[{counter} + {offset}] = {from}[{counter}];"),
                2 => format!("{to}[{counter}] = {to}[{counter} + {offset}];"),
                3 => format!("if ({from}[{counter}] == {value}) break;"),
                4 => format!("total += (u64){};", this.pick(&[counter, &value, "3"])),
                _ => format!("{to}[{offset}] += (u64){from}[{counter}];"),
            };
            this.line(format!("{head} {body}"));
            this.assign(&format!("({counter} + (u64)total)"));
        });
    }
}
