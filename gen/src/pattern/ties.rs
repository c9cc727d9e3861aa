//! In SSA form a register that is read and written is two values. So a `+` register operand becomes an output, and a new
//! last operand, tied to it, takes its place wherever it is read.

use rcc_base::Diagnostic;
use rcc_machine::{Code, Expression, MAX_OPERANDS, OperandRole};

use super::{Operand, Source, Tree};
use crate::Generator;
use crate::genoperands::count_alternatives;
use crate::syntax::{Node, Result};

pub fn separate(generator: &mut Generator<'_>, source: &mut Source) -> Result<()> {
    let alternatives = count_alternatives(&source.operands)?;
    for output in 0..source.operands.len() {
        let (operand, input) = (source.operands[output].clone(), source.operands.len());
        if operand.role != OperandRole::InputOutput || operand.codes.only() != Some(Code::Reg) {
            continue;
        } else if input == MAX_OPERANDS {
            return Err(Diagnostic::error(operand.location, "this pattern has too many operands"));
        }
        let constraint = |text: String| {
            Some(Node::new_string(operand.constraint.as_ref().map_or(operand.location, |node| node.location), &text))
        };
        source.operands[output].role = OperandRole::Output;
        source.operands[output].constraint = constraint(operand.constraint_text().replacen('+', "=", 1));
        let constraint = constraint(vec![output.to_string(); alternatives].join(","));
        source.operands.push(Operand { role: OperandRole::Input, constraint, ..operand });
        renumber_reads(&mut source.rtl, output, input, &mut true);
        source.condition = generator.rewrite(source.condition, &mut |generator, part| {
            (part == Expression::Operand(output as u8)).then(|| generator.expression(Expression::Operand(input as u8)))
        });
    }
    Ok(())
}

fn renumber_reads(tree: &mut Tree, from: usize, to: usize, is_first: &mut bool) {
    if tree.operand() == Some(from) {
        (tree.code, tree.value) =
            (if std::mem::take(is_first) { Code::MatchOperand } else { Code::MatchDup }, to as i64);
    }
    let is_assignment = matches!(tree.code, Code::Set | Code::Clobber);
    for (index, child) in tree.children.iter_mut().enumerate() {
        if is_assignment && index == 0 && child.operand() == Some(from) {
            child.code = Code::MatchOperand;
        } else {
            renumber_reads(child, from, to, is_first);
        }
    }
}
