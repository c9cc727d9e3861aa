//! Declarations, assignments and choices.

use super::{Generator, INTEGERS, Kind};

impl Generator {
    pub fn declare_variable(&mut self) {
        let (ty, name, value) = (self.pick(&INTEGERS), self.name("v"), self.integer(2));
        self.line(format!("{ty} {name} = {value};"));
        self.scope.variables.push(name);
    }

    pub fn declare_float(&mut self) {
        let (ty, name, value) = (self.pick(&["float", "double"]), self.name("f"), self.real(0));
        self.line(format!("{ty} {name} = {value};"));
        self.scope.floats.push(name);
    }

    /// An integer that may be assigned.
    pub fn place(&mut self) -> String {
        if self.favours(Kind::Records) {
            return self.pick(&self.fields.clone());
        }
        match self.random.u8(..8) {
            0..4 if !self.scope.variables.is_empty() => self.pick(&self.scope.variables.clone()),
            4 => self.pick(&["global_word", "global_long"]).into(),
            _ => self.element(1),
        }
    }

    pub fn assign(&mut self, value: &str) {
        let place = self.place();
        match self.random.u8(..6) {
            0 => self.line(format!("{place} ^= {value};")),
            1 | 2 => self.line(format!("{place} += (u64){value};")),
            _ => self.line(format!("{place} = {value};")),
        }
    }

    pub fn assignment(&mut self) {
        let depth = self.random.u32(..4);
        let value = self.integer(depth);
        self.assign(&value);
    }

    pub fn statements(&mut self, depth: u32) {
        (0..self.random.u32(1..4)).for_each(|_| self.statement(depth));
    }

    pub fn statement(&mut self, depth: u32) {
        let may_loop = depth > 0 && self.scope.has_pointers && self.scope.counters.len() < 2;
        if may_loop && self.favours(Kind::Jumps) {
            self.jumps(depth - 1);
        } else if may_loop && (self.favours(Kind::Loops) || self.one_in(4)) {
            self.repetition(depth - 1);
        } else if may_loop && self.favours(Kind::Guards) {
            let counter = self.name("k");
            self.nested(format!("for (int {counter} = 0; {counter} < n; {counter}++)"), |this| {
                this.scope.counters.push(counter.clone());
                this.guarded_statement();
            });
        } else if self.favours(Kind::Guards) {
            self.guarded_statement();
        } else if self.favours(Kind::Bytes) {
            self.byte_statement();
        } else if self.favours(Kind::Records) {
            self.record_statement();
        } else if !self.helpers.is_empty() && (self.favours(Kind::Calls) || self.one_in(16)) {
            self.call();
        } else if self.favours(Kind::Floats) {
            let (place, operator, value) = (self.real_place(), self.pick(&["=", "=", "+=", "*="]), self.real(2));
            self.line(format!("{place} {operator} {value};"));
        } else {
            self.plain_statement(depth);
        }
    }

    fn plain_statement(&mut self, depth: u32) {
        match self.random.u8(..20) {
            0..4 if depth > 0 => {
                let condition = self.condition(2);
                self.nested(format!("if ({condition})"), |this| this.statements(depth - 1));
                if self.one_in(2) {
                    self.nested("else", |this| this.statements(depth - 1));
                }
            }
            4 if depth > 0 => self.switch(depth - 1),
            5 => self.table(),
            6 if self.scope.may_break => {
                let (condition, jump) = (self.condition(1), self.pick(&["break", "continue"]));
                self.line(format!("if ({condition}) {jump};"));
            }
            7 => {
                let value = self.integer(1);
                self.line(format!("device = {value};"));
            }
            8 => self.assign("device"),
            9 if depth > 0 => self.nested("", |this| this.local_array(depth - 1)),
            10 => {
                let (array, first) = (self.pick(&["bytes", "halves"]), self.random.u32(..8));
                for offset in 0..self.random.u32(2..6) {
                    let value = self.constant();
                    self.line(format!("{array}[{}] = {value};", first + offset));
                }
            }
            _ => self.assignment(),
        }
    }

    /// The operands do not change in a loop, so the operation and its test may leave it, but only with the guard.
    fn guarded_statement(&mut self) {
        let (left, right) = (self.invariant(), self.invariant());
        let (mut guard, mut operation) = self.guard_and_operation(&left, &right);
        // This guard changes with each turn, so it must stay in the loop.
        if !self.scope.counters.is_empty() && self.one_in(2) {
            let (counter, step) = (self.pick(&self.scope.counters.clone()), self.pick(&[1, 3, 4096]));
            guard = format!("(i64)(i32){left} + (i32){counter} < 2147483647 - {step}");
            operation = format!("((i32){left} + {step})");
        }
        let test = self.test_of(&operation, &right);
        let varying = if self.one_in(4) { format!("{} && ", self.condition(0)) } else { String::new() };
        self.nested(format!("if ({varying}{guard})"), |this| {
            this.nested(format!("if ({test})"), |this| this.assign(&operation));
            let variable = this.variable();
            this.nested("else", |this| this.assign(&variable));
        });
    }

    fn labels(&mut self) -> Vec<i64> {
        let (mut label, spread) = (self.random.i64(-3..4), self.pick(&[1, 1, 2, 40, 1 << 20]));
        (0..self.random.u32(2..9))
            .map(|_| {
                label += self.random.i64(1..=spread);
                label
            })
            .collect()
    }

    fn switch(&mut self, depth: u32) {
        let (value, mask) = (self.integer(1), self.pick(&["", " & 7", " % 11"]));
        self.nested(format!("switch ((i64){value}{mask})"), |this| {
            for label in this.labels() {
                this.nested(format!("case {label}:"), |this| this.statement(depth.min(1)));
                if !this.one_in(4) {
                    this.line("break;");
                }
            }
            this.nested("default:", Generator::assignment);
        });
    }

    /// A switch that only chooses a constant.
    fn table(&mut self) {
        let (value, result) = (self.integer(1), self.name("t"));
        self.nested("", |this| {
            this.line(format!("i32 {result} = 3;"));
            this.nested(format!("switch ((i32){value} & 15)"), |this| {
                for label in this.labels() {
                    let constant = this.constant();
                    this.line(format!("case {label}: {result} = {constant}; break;"));
                }
            });
            this.assign(&result);
        });
    }

    /// An array whose life is one block: of fixed or variable length, or a compound literal.
    fn local_array(&mut self, depth: u32) {
        let (name, ty, first, second) = (self.name("local"), self.pick(&INTEGERS), self.integer(1), self.integer(1));
        match self.random.u8(..4) {
            0 => self.line(format!("{ty} {name}[4] = {{{first}, [2] = {second}}};")),
            1 => self.line(format!("{ty} {name}[40] = {{[0 ... 39] = {first}, [1] = {second}}};")),
            2 => self.line(format!("{ty} *{name} = ({ty}[4]){{{first}, {second}}};")),
            _ => {
                let length = self.variable();
                self.line(format!("{ty} {name}[4 + ({length} & 7)];"));
                self.line(format!("{name}[0] = {name}[3] = {first}; {name}[1] = {name}[2] = {second};"));
            }
        }
        let index = self.variable();
        self.scope.variables.extend([format!("{name}[1]"), format!("{name}[{index} & 3]")]);
        self.statements(depth);
        self.line(format!("mix({name}[{index} & 3]);"));
    }
}
