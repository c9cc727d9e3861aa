//! Puts a pattern in the form that the optimizer gives code, so that its author need not know that form.
//!
//! - A constant is the second operand of a commutative operation or a comparison.
//! - `x - C` is `x + -C`, `x * 2ⁿ` is a shift, `x ^ -1` is `not`, `0 - x` is `neg`, and a constant rotation is to the right.
//! - A shift's count has the mode of its result.
//! - No value is narrower than SI. Extending one is a mask or a pair of shifts, and so is extracting a field.

use rcc_machine::{Code, CodeClass, Mode};

use super::check::is_shift;
use super::tree::{Operand, Tree};

pub fn canonicalize(tree: &mut Tree, operands: &mut [Operand]) {
    tree.children.iter_mut().for_each(|child| canonicalize(child, operands));
    if tree.binds.is_some() {
        return;
    }
    let is_constant = |child: &Tree| {
        child.code.class() == CodeClass::Constant
            || child.operand().is_some_and(|number| operands[number].is_constant())
    };
    if (tree.code.is_commutative() || tree.code.is_comparison())
        && is_constant(&tree.children[0])
        && !is_constant(&tree.children[1])
    {
        tree.children.swap(0, 1);
        tree.code = tree.code.swapped();
    }
    if is_shift(tree.code) && tree.children[1].mode != Mode::Void && tree.children[1].mode != tree.mode {
        widen(&mut tree.children[1], tree.mode, operands);
    }
    if tree.mode.is_integer()
        && let Some(rewritten) = with_constant(tree).or_else(|| extension(tree, operands)).or_else(|| extraction(tree))
    {
        *tree = rewritten;
    }
}

fn binary(code: Code, mode: Mode, left: Tree, constant: i64) -> Tree {
    let constant = Tree::integer(left.location, mode.wrap(constant));
    Tree::new(left.location, code, mode, vec![left, constant])
}

fn with_constant(tree: &Tree) -> Option<Tree> {
    let [left, right] = tree.children.as_slice() else { return None };
    let unary = |code, operand: &Tree| Some(Tree::new(tree.location, code, tree.mode, vec![operand.clone()]));
    if tree.code == Code::Minus && left.literal() == Some(0) {
        return unary(Code::Neg, right);
    }
    let constant = tree.mode.wrap(right.literal()?);
    let (code, constant) = match tree.code {
        Code::Xor if constant == -1 => return unary(Code::Not, left),
        Code::Minus => (Code::Plus, constant.wrapping_neg()),
        Code::Mult if constant > 1 && constant.count_ones() == 1 => (Code::Ashift, constant.trailing_zeros().into()),
        Code::Rotate => (Code::Rotatert, constant.wrapping_neg() & i64::from(tree.mode.bits() - 1)),
        code if code.is_commutative() => (code, constant),
        _ => return None,
    };
    Some(binary(code, tree.mode, left.clone(), constant))
}

fn extension(tree: &Tree, operands: &mut [Operand]) -> Option<Tree> {
    let is_narrow = |inner: &&Tree| matches!(inner.mode, Mode::QI | Mode::HI);
    let inner = tree.children.first().filter(is_narrow)?;
    if !matches!(tree.code, Code::ZeroExtend | Code::SignExtend) {
        return None;
    }
    let mut wide = inner.clone();
    widen(&mut wide, tree.mode, operands)
        .then(|| field(wide, tree.mode, inner.mode.bits(), 0, tree.code == Code::SignExtend))
}

fn extraction(tree: &Tree) -> Option<Tree> {
    let (Code::ZeroExtract | Code::SignExtract, [value, width, position]) = (tree.code, tree.children.as_slice())
    else {
        return None;
    };
    let bits = i64::from(tree.mode.bits());
    let width = width.literal().filter(|width| (1..bits.min(64)).contains(width))?;
    match position.literal() {
        Some(position) if (0..=bits - width).contains(&position) => {
            Some(field(value.clone(), tree.mode, width as u32, position as u32, tree.code == Code::SignExtract))
        }
        None if tree.code == Code::ZeroExtract => {
            let shifted = Tree::new(tree.location, Code::Lshiftrt, tree.mode, vec![value.clone(), position.clone()]);
            Some(field(shifted, tree.mode, width as u32, 0, false))
        }
        _ => None,
    }
}

/// `width` bits of `value` from `position` up, extended to the whole of `mode`.
fn field(value: Tree, mode: Mode, width: u32, position: u32, is_signed: bool) -> Tree {
    let shift = |code, value, count: u32| if count == 0 { value } else { binary(code, mode, value, count.into()) };
    let above = mode.bits().saturating_sub(width + position);
    if is_signed {
        return shift(Code::Ashiftrt, shift(Code::Ashift, value, above), above + position);
    }
    let low = shift(Code::Lshiftrt, value, position);
    if above == 0 { low } else { binary(Code::And, mode, low, (u64::MAX >> (64 - width)) as i64) }
}

/// Recasts a value in another mode, keeping its low bits. Returns whether that can be done.
fn widen(tree: &mut Tree, mode: Mode, operands: &mut [Operand]) -> bool {
    use Code::*;
    let succeeded = match (tree.code, tree.operand()) {
        (_, Some(number)) if operands[number].codes.contains(Mem) && operands[number].predicate.is_some() => false,
        (_, Some(number)) => {
            operands[number].mode = mode;
            true
        }
        (Truncate, _) if tree.children[0].mode == mode => {
            *tree = tree.children.remove(0);
            true
        }
        (ConstInt, _) => return true,
        (Plus | Minus | Mult | And | Ior | Xor | Neg | Not | Ashift, _) => {
            tree.children.iter_mut().all(|child| widen(child, mode, operands))
        }
        _ => false,
    };
    if succeeded {
        tree.mode = mode;
    }
    succeeded
}
