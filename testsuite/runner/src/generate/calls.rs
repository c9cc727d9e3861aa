//! Functions with many kinds of parameter, and the calls of them.

use super::{Generator, INTEGERS, Scope};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passed {
    Integer(&'static str),
    Real(&'static str),
    Record,
    /// A structure of an integer and a real, which some ABIs put in two kinds of register.
    Mixed,
}

#[derive(Clone)]
pub struct Helper {
    name: String,
    parameters: Vec<Passed>,
    result: Passed,
}

impl Passed {
    fn spelling(self) -> &'static str {
        match self {
            Passed::Integer(name) | Passed::Real(name) => name,
            Passed::Record => "struct record",
            Passed::Mixed => "struct mixed",
        }
    }

    /// What it becomes among the variable arguments.
    fn promoted(self) -> Passed {
        match self {
            Passed::Integer("i8" | "u8" | "i16" | "u16") => Passed::Integer("i32"),
            Passed::Real("float") => Passed::Real("double"),
            other => other,
        }
    }
}

impl Generator {
    fn passed(&mut self) -> Passed {
        match self.random.u8(..10) {
            0 => Passed::Record,
            1 => Passed::Mixed,
            2 | 3 => Passed::Real(self.pick(&["float", "double", "double", "long double"])),
            _ => Passed::Integer(self.pick(&INTEGERS)),
        }
    }

    pub fn define_helper(&mut self) {
        if self.helpers.is_empty() {
            let (integer, real) = (self.pick(&INTEGERS), self.pick(&["float", "double"]));
            self.line(format!("struct mixed {{ {integer} whole; {real} real; }};"));
        }
        let (name, result, count) = (self.name("helper"), self.passed(), self.pick(&[1, 1, 2, 3, 5, 11]));
        let mut parameters: Vec<Passed> = (0..count).map(|_| self.passed()).collect();
        let named = if !self.is_plain && self.one_in(3) { self.random.usize(1..=count) } else { count };
        if named < count {
            parameters[named - 1..].iter_mut().for_each(|passed| *passed = passed.promoted());
        }
        let mut declarations: Vec<String> =
            (0..named).map(|index| format!("{} x{index}", parameters[index].spelling())).collect();
        declarations.extend((named < count).then(|| "...".to_owned()));
        let linkage = self.linkage();
        self.nested(format!("{linkage} {} {name}({})", result.spelling(), declarations.join(", ")), |this| {
            this.scope = Scope::default();
            if named < count {
                this.line(format!("__builtin_va_list list; __builtin_va_start(list, x{});", named - 1));
                for (index, passed) in parameters.iter().enumerate().skip(named) {
                    this.line(format!("{0} x{index} = __builtin_va_arg(list, {0});", passed.spelling()));
                }
                this.line("__builtin_va_end(list);");
            }
            parameters.iter().enumerate().for_each(|(index, &passed)| this.receive(passed, &format!("x{index}")));
            this.statement(1);
            this.finish_helper(&name, &parameters, result);
        });
        self.helpers.push(Helper { name, parameters, result });
    }

    fn receive(&mut self, passed: Passed, name: &str) {
        match passed {
            Passed::Integer(_) => self.scope.variables.push(name.to_owned()),
            Passed::Real(_) => self.scope.floats.push(name.to_owned()),
            Passed::Record => {
                let member = self.pick(&self.members_of(name));
                self.scope.constants.push(format!("((i64){member})"));
                self.line(format!("{member} ^= 1; mix({member});"));
            }
            Passed::Mixed => {
                self.scope.variables.push(format!("{name}.whole"));
                self.scope.floats.push(format!("{name}.real"));
            }
        }
    }

    /// It may end by calling itself, a few times, or another function with the same result.
    fn finish_helper(&mut self, name: &str, parameters: &[Passed], result: Passed) {
        if matches!(parameters[0], Passed::Integer(_)) && self.one_in(3) {
            let mut arguments: Vec<String> = parameters.iter().map(|&passed| self.argument(passed)).collect();
            arguments[0] = "(x0 & 3) - 1".to_owned();
            // The body may change the count, so the depth is bounded apart from it.
            self.line(format!("static int depth; if (x0 & 3 && ++depth % 4) return {name}({});", arguments.join(", ")));
        }
        let same: Vec<Helper> = self.helpers.iter().filter(|helper| helper.result == result).cloned().collect();
        if !same.is_empty() {
            let (condition, helper) = (self.condition(1), self.pick(&same));
            let call = self.call_of(&helper);
            self.line(format!("if ({condition}) return {call};"));
        }
        match result {
            Passed::Integer(ty) => self.return_everything(ty),
            _ => {
                let value = self.argument(result);
                self.line(format!("return {value};"));
            }
        }
    }

    fn argument(&mut self, passed: Passed) -> String {
        match passed {
            Passed::Integer(ty) => format!("({ty}){}", self.integer(1)),
            Passed::Real(ty) => format!("({ty}){}", self.real(0)),
            Passed::Record => self.record(),
            Passed::Mixed => format!("(struct mixed){{{}, {}}}", self.integer(1), self.real(0)),
        }
    }

    fn call_of(&mut self, helper: &Helper) -> String {
        let arguments: Vec<String> = helper.parameters.iter().map(|&passed| self.argument(passed)).collect();
        let name = &helper.name;
        let callee = if self.one_in(6) { format!("({} ? {name} : &{name})", self.variable()) } else { name.clone() };
        format!("{callee}({})", arguments.join(", "))
    }

    /// The result goes to a new variable, since the order of a call and an assignment's other side is not fixed.
    pub fn call(&mut self) {
        let (helper, name) = (self.pick(&self.helpers.clone()), self.name("result"));
        let call = self.call_of(&helper);
        self.nested("", |this| {
            this.line(format!("{} {name} = {call};", helper.result.spelling()));
            match helper.result {
                Passed::Integer(_) => this.assign(&name),
                Passed::Real(_) => this.line(format!("mix(bits_of({name}));")),
                Passed::Record => this.line(format!("second = {name};")),
                Passed::Mixed => this.line(format!("mix({name}.whole + bits_of({name}.real));")),
            }
        });
    }
}
