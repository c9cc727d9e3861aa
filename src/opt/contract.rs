//! Fuses floating multiplications into the sums that use them, as `-ffp-contract=fast` allows.
//!
//! It assumes that the program allows one rounding in place of two. A product that must be rounded has been made opaque
//! or strict by lowering.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Builder, Context, Function, Insn, Op, Value};

use crate::dce;

pub fn run(function: &mut Function, context: &mut Context) {
    if !context.options.fuse_multiply_add || !function.modes().any(Mode::is_float) {
        return;
    }
    let mut modes = vec![Mode::HF, Mode::SF, Mode::DF];
    modes.retain(|&mode| context.machine.can(Code::Fma, mode));
    // A product is fused only if that does away with it: into every use, or none.
    let mut other_uses = use_counts(function);
    let mut has_sum = SecondaryMap::new();
    for &block in &function.layout {
        for &insn in &function[block].insns {
            for product in products_of(function, insn, &modes) {
                other_uses[product] -= 1;
                has_sum[block] = true;
            }
        }
    }
    let blocks: Vec<_> = function.layout.iter().copied().filter(|&block| has_sum[block]).collect();
    let Some(&first) = blocks.first() else { return };
    let mut builder = Builder::new(function, first);
    for block in blocks {
        for insn in builder.rebuild(block) {
            let product = products_of(&builder, insn, &modes).find(|&product| other_uses[product] == 0);
            if let Some(product) = product
                && context.spend_fuel()
            {
                fuse(&mut builder, insn, product);
            }
            builder.keep(insn);
        }
    }
    dce::sweep(function);
}

/// The operands of a floating sum or difference that are products.
fn products_of<'f>(function: &'f Function, insn: Insn, modes: &[Mode]) -> impl Iterator<Item = Value> + use<'f> {
    let data = &function[insn];
    let is_sum = matches!(data.op, Op::Pure(Code::Plus | Code::Minus))
        && modes.contains(&function.mode(data.result()))
        && data.argument(0) != data.argument(1);
    let is_product = |&value: &Value| function.definition(value).is_some_and(|data| data.op == Op::Pure(Code::Mult));
    data.arguments().iter().copied().filter(move |_| is_sum).filter(is_product)
}

fn fuse(builder: &mut Builder, sum: Insn, product: Value) {
    let Some(&[mut left, right]) = builder.definition(product).map(|data| data.arguments()) else { return };
    let is_first = builder[sum].argument(0) == product;
    let mut addend = builder[sum].argument(is_first.into());
    if builder[sum].op == Op::Pure(Code::Minus) {
        builder.locate_at(sum);
        let mode = builder.mode(product);
        let negated = if is_first { &mut addend } else { &mut left };
        *negated = builder.unary(Code::Neg, mode, *negated);
    }
    builder[sum].rewrite(Op::Pure(Code::Fma), &[left, right, addend]);
}
