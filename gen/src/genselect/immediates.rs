//! Works back from the constants that a pattern matches to the immediate fields that give them.
//!
//! The semantics may use a field inside a constant expression, such as `(ashift 1 (minus width 1))`, and code has only
//! its value. Undoing each operation in turn gives a guess at the field, and the pattern's condition checks the guess by
//! computing forwards. A wrong guess therefore loses a match and nothing else. All of this is C text, for the condition.

use rcc_machine::{Code, Field, Machine, Mode, Notation, Term, TermKind};

/// The solver gives up on text longer than this.
const TEXT_LIMIT: usize = 4000;

/// The constant expression `term` must have the value of `value`.
pub struct Equation {
    pub term: Term,
    pub value: String,
}

pub struct Solver<'m> {
    pub machine: &'m Machine,
    pub word: Mode,
    /// An expression of the pattern's operands for each field that has been found.
    pub solved: Vec<Option<String>>,
}

impl Solver<'_> {
    /// Finds the fields, and returns the conditions under which they are right.
    pub fn solve(&mut self, equations: &[Equation], fields: &[Field]) -> Option<Vec<String>> {
        // A field that stands alone needs no guess.
        for equation in equations.iter().filter(|equation| matches!(equation.term.kind, TermKind::Operand(_))) {
            self.guess(&equation.term, equation.value.clone(), fields);
        }
        for _ in equations {
            equations.iter().for_each(|equation| _ = self.guess(&equation.term, equation.value.clone(), fields));
        }
        let mut conditions = Vec::new();
        for (field, value) in fields.iter().zip(&self.solved) {
            conditions.extend(value.as_ref().map(|value| fits(field, value)));
        }
        for Equation { term, value } in equations {
            let computed = self.forward(term)?;
            conditions.extend((computed != *value).then(|| format!("{computed} == {value}")));
        }
        Some(conditions)
    }

    fn guess(&mut self, term: &Term, value: String, fields: &[Field]) -> Option<()> {
        use Code::*;
        let operands = &self.machine[term.operands];
        let code = match term.kind {
            TermKind::Operand(index) => {
                self.solved[usize::from(index)].get_or_insert(value);
                return Some(());
            }
            TermKind::Operation(code) => code,
            _ => return None,
        };
        let known: Vec<_> = operands.iter().map(|operand| self.forward(operand)).collect();
        let (index, value) = match (code, known.as_slice()) {
            (Neg, [None]) => (0, format!("(-{value})")),
            (Not, [None]) => (0, format!("(~{value})")),
            (_, [None]) => (0, value),
            (Plus, [None, Some(other)] | [Some(other), None]) => {
                (usize::from(known[0].is_some()), format!("({value} - {other})"))
            }
            (Mult, [None, Some(other)] | [Some(other), None]) => {
                (usize::from(known[0].is_some()), format!("({value} / {other})"))
            }
            (Xor, [None, Some(other)] | [Some(other), None]) => {
                (usize::from(known[0].is_some()), format!("({value} ^ {other})"))
            }
            (Minus, [None, Some(right)]) => (0, format!("({value} + {right})")),
            (Minus, [Some(left), None]) => (1, format!("({left} - {value})")),
            // The count takes all the zeros that it can, which leaves the other field its smallest value.
            (Ashift, [None, None]) => {
                let TermKind::Operand(count) = operands[1].kind else { return None };
                let most = fields[usize::from(count)].maximum;
                self.guess(&operands[1], format!("(ctz_hwi ({value}) < {most} ? ctz_hwi ({value}) : {most})"), fields)?;
                return self.guess(term, value, fields);
            }
            (Ashift, [None, Some(count)]) => (0, format!("({value} >> {count})")),
            (Ashift, [Some(left), None]) => (1, format!("(ctz_hwi ({value}) - ctz_hwi ({left}))")),
            (Lshiftrt, [Some(left), None]) => {
                let bits = term.mode.unwrap_or(self.word).bits();
                (1, format!("(floor_log2 (zext_hwi ({left}, {bits})) - floor_log2 (zext_hwi ({value}, {bits})))"))
            }
            (_, [None, Some(_)]) => (0, value),
            (_, [Some(_), None]) => (1, value),
            _ => return None,
        };
        self.guess(&operands[index], value, fields)
    }

    /// The value of a constant expression, if its fields are known.
    pub fn forward(&self, term: &Term) -> Option<String> {
        use Code::*;
        let code = match term.kind {
            TermKind::Operand(index) => return self.solved[usize::from(index)].clone(),
            TermKind::Integer(value) => return Some(format!("((HOST_WIDE_INT) {value:#x})")),
            TermKind::Operation(code) => code,
            _ => return None,
        };
        let terms = &self.machine[term.operands];
        let operands = terms.iter().map(|operand| self.forward(operand)).collect::<Option<Vec<_>>>()?;
        let bits = |term: &Term| term.mode.unwrap_or(self.word).bits();
        let (left, right, width) = (operands.first()?, operands.last()?, bits(term));
        let text = match code {
            Plus => format!("{left} + {right}"),
            Minus => format!("{left} - {right}"),
            Mult => format!("{left} * {right}"),
            And => format!("{left} & {right}"),
            Ior => format!("{left} | {right}"),
            Xor => format!("{left} ^ {right}"),
            Neg => format!("-{left}"),
            Not => format!("~{left}"),
            Smin => format!("MIN ({left}, {right})"),
            Smax => format!("MAX ({left}, {right})"),
            Ashift => format!("{left} << ({right} & {width} - 1)"),
            Ashiftrt => format!("{left} >> ({right} & {width} - 1)"),
            Lshiftrt => format!("(uint64_t) zext_hwi ({left}, {width}) >> ({right} & {width} - 1)"),
            Truncate => left.clone(),
            SignExtend => format!("sext_hwi ({left}, {})", bits(&terms[0])),
            ZeroExtend => format!("zext_hwi ({left}, {})", bits(&terms[0])),
            _ => return None,
        };
        (text.len() < TEXT_LIMIT).then(|| format!("sext_hwi ({text}, {width})"))
    }
}

/// The condition that the field can hold `value`.
fn fits(field: &Field, value: &str) -> String {
    let (low, high) = field.written_range();
    let stored = match field.notation {
        Notation::Plain | Notation::Wrapped(_) => value.to_owned(),
        Notation::Biased(bias) => format!("({value} - {bias})"),
        Notation::Negated(bias) => format!("(-{value} - {bias})"),
    };
    let tests = [
        (true, format!("IN_RANGE ({value}, {low}, {high})")),
        (field.alignment > 1, format!("{stored} % {} == 0", field.alignment)),
        (field.is_nonzero, format!("{stored} != 0")),
        (field.is_below_xlen, format!("{stored} < BITS_PER_WORD")),
    ];
    tests.into_iter().filter_map(|(applies, test)| applies.then_some(test)).collect::<Vec<_>>().join(" && ")
}
