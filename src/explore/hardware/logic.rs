//! A formula as Verilog: a wire for each node, and a register for each that a later cycle reads.

use std::fmt::Write;

use rcc_machine::Code::{self, *};
use rcc_meaning::formula::{Formula, Kind, read_table};

use super::estimate::Estimate;

/// What the formula's inputs are called.
const INPUTS: [&str; 3] = ["insn", "rs1", "rs2"];

/// Returns the name of the result.
pub fn write(text: &mut String, prefix: &str, formula: &Formula, estimate: &Estimate) -> String {
    for (index, node) in formula.nodes.iter().enumerate() {
        let (name, width) = (format!("{prefix}_{index}"), node.mode.bits());
        let operand = |&operand: &u32| {
            let is_held =
                estimate.is_held[operand as usize] && estimate.stages[operand as usize] < estimate.stages[index];
            format!("{prefix}_{operand}{}", if is_held { "_held" } else { "" })
        };
        let operands: Vec<String> = node.operands().iter().map(operand).collect();
        let first = node.operands().first().map(|&first| first as usize);
        let value = match node.kind {
            Kind::Input(input) => INPUTS[input as usize].to_owned(),
            Kind::Constant(bits) => format!("{width}'h{bits:x}"),
            Kind::Unknown(_) => unreachable!("such a formula is refused"),
            Kind::Lookup(table) => {
                let (table, reachable) = (&formula.tables[table as usize], first.map_or(0, |it| estimate.ones[it]));
                let bits = table.len().next_power_of_two().ilog2().max(1);
                let _ = writeln!(text, "    reg [{}:0] {name}_row;", width - 1);
                let _ = writeln!(text, "    always @* case ({}[{}:0])", operands[0], bits - 1);
                for offset in (0..table.len()).filter(|&offset| offset as u128 & !reachable == 0) {
                    let row = read_table(table, offset, node.mode);
                    let _ = writeln!(text, "        {bits}'d{offset}: {name}_row = {width}'h{row:x};");
                }
                let _ = writeln!(text, "        default: {name}_row = {width}'h0;\n    endcase");
                format!("{name}_row")
            }
            Kind::Operation(code) => {
                let from = first.map_or(width, |first| formula.nodes[first].mode.bits());
                Operation { text, name: &name, width, from }.value(code, &operands)
            }
        };
        let _ = writeln!(text, "    wire [{}:0] {name} = {value};", width - 1);
        if estimate.is_held[index] {
            let _ = writeln!(text, "    reg [{}:0] {name}_held;", width - 1);
            let _ = writeln!(text, "    always @(posedge clk) {name}_held <= {name};");
        }
    }
    format!("{prefix}_{}", formula.nodes.len() - 1)
}

struct Operation<'a> {
    text: &'a mut String,
    name: &'a str,
    /// Of the result, and of the first operand.
    width: u32,
    from: u32,
}

impl Operation<'_> {
    /// A wire of its own keeps a value's width and sign from depending on what is around it.
    fn wire(&mut self, suffix: &str, width: u32, value: String) -> String {
        let _ = writeln!(self.text, "    wire [{}:0] {}_{suffix} = {value};", width - 1, self.name);
        format!("{}_{suffix}", self.name)
    }

    fn value(&mut self, code: Code, operands: &[String]) -> String {
        let (width, from, top) = (self.width, self.from, self.from - 1);
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).map_or("", String::as_str));
        let count = format!("{b}[{}:0]", from.ilog2() - 1);
        let back = format!("({}'d0 - {count})", from.ilog2());
        let signed = |operator: &str| format!("$signed({a}) {operator} $signed({b})");
        let truth = |test: String| format!("{{{}'d0, {test}}}", width - 1);
        let first_set = |positions: &mut dyn Iterator<Item = u32>| {
            let choices: String =
                positions.zip(0..).map(|(bit, zeros)| format!("{a}[{bit}] ? {width}'d{zeros} : ")).collect();
            format!("{choices}{width}'d{from}")
        };
        match code {
            Plus => format!("{a} + {b}"),
            Minus => format!("{a} - {b}"),
            Mult => format!("{a} * {b}"),
            And => format!("{a} & {b}"),
            Ior => format!("{a} | {b}"),
            Xor => format!("{a} ^ {b}"),
            Not => format!("~{a}"),
            Neg => format!("-{a}"),
            Abs => format!("{a}[{top}] ? -{a} : {a}"),
            Ashift => format!("{a} << {count}"),
            Lshiftrt => format!("{a} >> {count}"),
            Ashiftrt => format!("$signed({a}) >>> {count}"),
            Rotate => format!("{a} << {count} | {a} >> {back}"),
            Rotatert => format!("{a} >> {count} | {a} << {back}"),
            Eq => truth(format!("{a} == {b}")),
            Ne => truth(format!("{a} != {b}")),
            Ltu => truth(format!("{a} < {b}")),
            Leu => truth(format!("{a} <= {b}")),
            Gtu => truth(format!("{a} > {b}")),
            Geu => truth(format!("{a} >= {b}")),
            Lt => truth(signed("<")),
            Le => truth(signed("<=")),
            Gt => truth(signed(">")),
            Ge => truth(signed(">=")),
            Umin => format!("{a} < {b} ? {a} : {b}"),
            Umax => format!("{a} > {b} ? {a} : {b}"),
            Smin => format!("{} ? {a} : {b}", signed("<")),
            Smax => format!("{} ? {a} : {b}", signed(">")),
            IfThenElse => format!("|{a} ? {b} : {c}"),
            SignExtend => format!("{{{{{}{{{a}[{top}]}}}}, {a}}}", width - from),
            ZeroExtend => format!("{{{}'d0, {a}}}", width - from),
            Truncate | Lo | Bitcast => format!("{a}[{}:0]", width - 1),
            Hi => format!("{a}[{top}:{width}]"),
            Concat => format!("{{{b}, {a}}}"),
            Bswap => {
                let bytes: Vec<_> = (0..width).step_by(8).map(|low| format!("{a}[{}:{low}]", low + 7)).collect();
                format!("{{{}}}", bytes.join(", "))
            }
            Popcount => (0..from).map(|bit| truth(format!("{a}[{bit}]"))).collect::<Vec<_>>().join(" + "),
            Clz => first_set(&mut (0..from).rev()),
            Ctz => first_set(&mut (0..from)),
            SmulHighpart | UmulHighpart => {
                let wide = |factor: &str| match code {
                    SmulHighpart => format!("{{{{{width}{{{factor}[{top}]}}}}, {factor}}}"),
                    _ => format!("{{{width}'d0, {factor}}}"),
                };
                let product = self.wire("product", 2 * width, format!("{} * {}", wide(a), wide(b)));
                format!("{product}[{}:{width}]", 2 * width - 1)
            }
            Div | Mod | Udiv | Umod => {
                let is_quotient = matches!(code, Div | Udiv);
                let operator = if is_quotient { "/" } else { "%" };
                let exact = if matches!(code, Div | Mod) { signed(operator) } else { format!("{a} {operator} {b}") };
                let exact = self.wire("exact", width, exact);
                format!("|{b} ? {exact} : {}", if is_quotient { format!("~{width}'d0") } else { a.to_owned() })
            }
            ZeroExtract | SignExtract => {
                let mask = self.wire("mask", width, format!("~(~{width}'d0 << {b})"));
                let field = self.wire("field", width, format!("{a} >> {c} & {mask}"));
                match code {
                    ZeroExtract => field,
                    _ => format!("|({field} & ~({mask} >> 1)) ? {field} | ~{mask} : {field}"),
                }
            }
            _ => unreachable!("'{code}' is no operation on integers"),
        }
    }
}
