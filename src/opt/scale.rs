//! Multiplies a soft float by a power of two by adding to its exponent. The library is still called where the operand or
//! the result is not a normal number.
//!
//! It assumes that such a product is exact, and so neither depends on the rounding mode nor raises a flag.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Builder, Context, Edge, Function, Insn, Op, Value};

use crate::cfg;

const IS_NORMAL: f32 = 0.9;

/// The bits of the fraction, and the greatest exponent of a normal number.
fn format(mode: Mode) -> Option<(u32, i64)> {
    match mode {
        Mode::SF => Some((f32::MANTISSA_DIGITS - 1, 254)),
        Mode::DF => Some((f64::MANTISSA_DIGITS - 1, 2046)),
        _ => None,
    }
}

/// What the insn adds to its first operand's exponent.
fn power(function: &Function, context: &Context, insn: Insn) -> Option<i64> {
    let data = Some(&function[insn]).filter(|data| data.op == Op::Pure(Code::Mult))?;
    let mode = function.mode(data.result());
    let ((fraction, greatest), bits) = (format(mode)?, function.bits(data.argument(1))?);
    let exponent = (bits >> fraction) as i64;
    let is_power = bits.trailing_zeros() >= fraction && (1..=greatest).contains(&exponent);
    (is_power && context.machine.cost(Code::Mult, mode, mode).is_none()).then_some(exponent - greatest / 2)
}

pub fn run(function: &mut Function, context: &mut Context) {
    if !function.modes().any(Mode::is_float) {
        return;
    }
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    let found: Vec<(Insn, i64)> = insns.filter_map(|&insn| Some((insn, power(function, context, insn)?))).collect();
    for &(insn, power) in found.iter().rev() {
        if !context.spend_fuel() {
            break;
        }
        let operands = [0, 1].map(|index| function[insn].argument(index));
        cfg::replace_with_blocks(function, insn, |builder| Some(scaled(builder, operands, power)));
    }
    if !found.is_empty() {
        function.tidy();
    }
}

fn scaled(builder: &mut Builder, [value, factor]: [Value; 2], power: i64) -> Value {
    let mode = builder.mode(value);
    let (fraction, greatest) = format(mode).expect("it was found to have a format");
    let bits = builder.unary(Code::Bitcast, if mode == Mode::SF { Mode::SI } else { Mode::DI }, value);
    let high = builder.binary_constant(Code::Lshiftrt, bits, fraction.into());
    let high = builder.resize(high, Mode::SI, false);
    let exponent = builder.binary_constant(Code::And, high, greatest + 1);
    let above_least = builder.binary_constant(Code::Plus, exponent, power.min(0) - 1);
    let count = builder.constant(Mode::SI, greatest - power.abs());
    let [quick, slow, join] = [(); 3].map(|()| builder.append_block());
    builder.branch(
        Code::Ltu,
        above_least,
        count,
        Edge::new(quick, &[], IS_NORMAL),
        Edge::new(slow, &[], 1.0 - IS_NORMAL),
    );
    builder.block = quick;
    let sum = builder.binary_constant(Code::Plus, bits, power << fraction);
    let product = builder.unary(Code::Bitcast, mode, sum);
    builder.jump(join, &[product]);
    builder.block = slow;
    let product = builder.binary(Code::Mult, value, factor);
    builder.jump(join, &[product]);
    builder.block = join;
    builder.add_parameter(join, mode)
}
