//! `setjmp`, and state machines made of `goto`, computed `goto` or `switch`.

use super::Generator;

impl Generator {
    pub fn jumps(&mut self, depth: u32) {
        if !self.is_plain && !self.scope.is_after_setjmp && self.one_in(3) {
            return self.nested("", |this| this.second_return(depth));
        }
        let (fuel, count) = (self.name("fuel"), self.random.usize(2..6));
        self.nested("", |this| {
            let turns = if this.scope.counters.is_empty() { 12 } else { 4 };
            this.line(format!("int {fuel} = {turns};"));
            this.scope.counters.push(fuel.clone());
            this.scope.may_break = false;
            if this.one_in(3) {
                this.switched_states(&fuel, count, depth)
            } else {
                this.labelled_states(&fuel, count, depth)
            }
        });
    }

    fn labelled_states(&mut self, fuel: &str, count: usize, depth: u32) {
        let labels: Vec<String> = (0..count).map(|_| self.name("state")).collect();
        let is_computed = self.one_in(2);
        if is_computed {
            let storage = self.pick(&["static", ""]);
            self.line(format!("{storage} void *const {fuel}_table[] = {{ &&{} }};", labels.join(", &&")));
        }
        let jump = |this: &mut Self| {
            if is_computed && this.one_in(2) {
                format!("goto *{fuel}_table[(u32){} % {count}];", this.integer(1))
            } else {
                format!("if ({}) goto {};", this.condition(1), this.pick(&labels))
            }
        };
        let entry = jump(self);
        self.line(entry);
        for label in &labels {
            self.nested(format!("{label}:"), |this| {
                this.statements(depth.min(1));
                let next = jump(this);
                this.line(format!("if ({fuel} > 0) {{ {fuel}--; {next} }}"));
            });
        }
    }

    fn switched_states(&mut self, fuel: &str, count: usize, depth: u32) {
        let state = self.name("state");
        self.nested(format!("for (int {state} = 0; {fuel} > 0; {fuel}--) switch ({state})"), |this| {
            for number in 0..count {
                this.nested(format!("case {number}:"), |this| {
                    this.statement(depth.min(1));
                    let (condition, next) = (this.condition(1), this.random.usize(..=count));
                    this.line(format!(
                        "if ({condition}) {state} = {next}; else {state} = {}; break;",
                        (number + 1) % count
                    ));
                });
            }
        });
    }

    /// Only a local that is volatile may change between the two returns, and the others must keep their values.
    fn second_return(&mut self, depth: u32) {
        if !self.text.starts_with("#include") {
            let leave =
                "static __attribute__((noinline)) void leave(jmp_buf place, int value) { longjmp(place, value); }";
            self.text.insert_str(0, &format!("#include <setjmp.h>\n{leave}\n"));
        }
        let (place, kept) = (self.name("place"), self.name("kept"));
        self.line(format!("jmp_buf {place}; volatile i32 {kept} = 1;"));
        self.nested(format!("if (setjmp({place}) == 0)"), |this| {
            let frozen = std::mem::take(&mut this.scope.variables);
            this.scope.constants.extend(frozen);
            this.scope.floats.clear();
            this.scope.is_after_setjmp = true;
            for _ in 0..2 {
                this.statements(depth.min(1));
                let (value, condition) = (this.integer(1), this.condition(1));
                this.line(format!("{kept} = {value}; if ({condition}) leave({place}, 2);"));
            }
        });
        self.nested("else", Generator::assignment);
        self.assign(&kept);
    }
}
