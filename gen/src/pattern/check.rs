//! What must hold of a pattern's RTL as it was written: modes agree, and operands that are written say so.

use rcc_machine::{Code, CodeClass, Mode, OperandRole};

use super::tree::{Operand, Tree};
use crate::syntax::Result;

/// Gives each `match_dup` its operand's mode.
pub fn fill_modes(tree: &mut Tree, operands: &[Operand]) {
    if let Some(number) = tree.operand() {
        tree.mode = operands[number].mode;
    }
    tree.children.iter_mut().for_each(|child| fill_modes(child, operands));
}

pub fn is_shift(code: Code) -> bool {
    matches!(code, Code::Ashift | Code::Ashiftrt | Code::Lshiftrt | Code::Rotate | Code::Rotatert)
}

pub fn check_modes(tree: &Tree) -> Result<()> {
    use Code::*;
    let children = tree.children.as_slice();
    let (mut expected, alike) = match tree.code {
        Neg | Not | Abs | Sqrt | Bswap | Fma => (tree.mode, children),
        _ if is_shift(tree.code) => (tree.mode, &children[..1]),
        Concat => (Mode::Void, children),
        IfThenElse => (tree.mode, &children[1..]),
        // A store may take the low part of a wider value.
        Set if children[0].mode.is_integer() && children[0].mode < children[1].mode && is_stored(tree) => {
            (Mode::Void, &[][..])
        }
        Set => (Mode::Void, children),
        _ => match tree.code.class() {
            CodeClass::Binary | CodeClass::Commutative => (tree.mode, children),
            CodeClass::Comparison => (Mode::Void, children),
            _ => (Mode::Void, &[][..]),
        },
    };
    for child in alike.iter().filter(|child| child.mode != Mode::Void) {
        if expected != Mode::Void && child.mode != expected {
            return Err(child
                .error(format!("mismatched modes: this is {}, where '{}' needs {expected}", child.mode, tree.code)));
        }
        expected = child.mode;
    }
    if let (SignExtend | ZeroExtend | FloatExtend, [inner]) = (tree.code, children)
        && tree.mode != Mode::Void
        && inner.mode >= tree.mode
    {
        return Err(tree.error(format!("mismatched modes: {} is no wider than {}", tree.mode, inner.mode)));
    }
    children.iter().try_for_each(check_modes)
}

fn is_stored(set: &Tree) -> bool {
    matches!(set.children[0].code, Code::Mem | Code::MatchOperand)
        && (set.children[1].operand().is_some() || set.children[0].mode < Mode::SI)
}

/// Finds which operands are written, and which of those are also read.
pub fn assign_roles(rtl: &Tree, operands: &mut [Operand]) -> Result<()> {
    let mut written = Vec::new();
    for effect in rtl.effects() {
        match (effect.code, effect.children.as_slice()) {
            (Code::Set | Code::Clobber, [destination, sources @ ..]) => {
                if !matches!(destination.code, Code::Reg | Code::Mem | Code::Pc | Code::Scratch) {
                    written.push(destination.operand().ok_or_else(|| destination.error("this cannot be written to"))?);
                }
                let is_memory = destination
                    .operand()
                    .map_or(destination.code == Code::Mem, |number| operands[number].codes.only() == Some(Code::Mem));
                if let [source] = sources
                    && is_memory
                    && destination.mode.is_integer()
                    && source.code == Code::MatchOperand
                {
                    let operand = &mut operands[source.value as usize];
                    (operand.role, operand.mode) = (OperandRole::Stored, destination.mode);
                }
            }
            (Code::Use | Code::Call | Code::Return | Code::TrapIf | Code::ConstInt, _) => {}
            (Code::Unspec | Code::UnspecVolatile, _) => {}
            (code, _) => return Err(effect.error(format!("'{code}' is not an effect; expected 'set' or 'clobber'"))),
        }
    }
    for &number in &written {
        let mut uses = 0;
        rtl.walk(&mut |node| uses += usize::from(node.operand() == Some(number)));
        let is_read = uses > written.iter().filter(|&&other| other == number).count();
        let operand = &mut operands[number];
        if operand.role != OperandRole::Scratch {
            operand.role = if is_read { OperandRole::InputOutput } else { OperandRole::Output };
        }
    }
    Ok(())
}
