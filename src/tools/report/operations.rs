//! The page that lists what `semantics` may use.

use rcc_machine::{Code, Machine};

/// RTL's own operations, with their operands.
#[rustfmt::skip]
const OPERATIONS: &[(&str, &[Code], &str)] = {
    use Code::*;
    &[
        ("a b", &[Plus, Minus, Mult], "The sum, the difference and the low half of the product. They wrap."),
        ("a b", &[SmulHighpart, UmulHighpart], "The high half of the signed or the unsigned product."),
        ("a b", &[Div, Udiv, Mod, Umod], "The signed or unsigned quotient and remainder. By zero, they are all ones and a."),
        ("a", &[Neg, Abs, Not], "The negative, the absolute value and the complement."),
        ("a b", &[And, Ior, Xor], "The operations on each bit."),
        ("a b", &[Smin, Smax, Umin, Umax], "The lesser or the greater, as signed or unsigned numbers."),
        ("a count", &[Ashift, Ashiftrt, Lshiftrt], "A shift left, right with the sign, or right with zeros, by the count modulo the width."),
        ("a count", &[Rotate, Rotatert], "A rotation to the left or to the right."),
        ("a", &[Clz, Ctz, Popcount], "How many zeros lead or trail, which for zero is the width, and how many bits are set."),
        ("a", &[Bswap], "The bytes in the opposite order."),
        ("a", &[SignExtend, ZeroExtend, Truncate], "The value in a wider or a narrower mode."),
        ("a width position", &[ZeroExtract, SignExtract], "That many bits from the position up, extended."),
        ("a", &[Lo, Hi], "The low or the high half."),
        ("low high", &[Concat], "The value that has these halves."),
        ("a b", &[Eq, Ne, Lt, Le, Gt, Ge], "1 if the comparison of signed numbers or of floats holds, and otherwise 0."),
        ("a b", &[Ltu, Leu, Gtu, Geu], "The same for unsigned numbers."),
        ("condition a b", &[IfThenElse], "a if the condition is not zero, and otherwise b."),
        ("a b", &[Ordered, Unordered, Ltgt], "Whether neither float is a NaN, either is, or one is less than the other."),
        ("a b", &[Uneq, Unlt, Unle, Ungt, Unge], "The comparisons of floats that also hold for a NaN."),
        ("a", &[Sqrt], "The square root of a float."),
        ("a b c", &[Fma], "a * b + c, rounded once."),
        ("a b", &[Copysign], "The float a with the sign of b."),
        ("a", &[FloatExtend, FloatTruncate], "A float in a wider or a narrower mode."),
        ("a", &[Float, UnsignedFloat], "The float that is nearest to a signed or an unsigned integer."),
        ("a", &[Fix, UnsignedFix], "A float as an integer, rounded toward zero and saturated."),
        ("a", &[Bitcast], "The same bits, as an integer or as a float."),
        ("address", &[Mem], "The memory of that mode at the address."),
    ]
};

const INTRODUCTION: &str = "# Operations

This page lists everything that a value in `semantics` may be made of. An operation is written `(NAME:MODE OPERAND...)`, as
in `(plus:SI rs1:SI 4)`. The modes of integers are `QI`, `HI`, `SI`, `DI` and `TI`, of 8 to 128 bits, and `X`, which is as
wide as a register. Those of floats are `HF`, `SF` and `DF`. An operand is a field, a register, a number, `pc`, `next_pc` or
another operation. `rcc-md doc operations` writes this page.

## RTL's own

| operations | operands | value |
|---|---|---|
";

const NAMED: &str = "
## Named operations

These are defined in terms of the others, with `define_operation`, and a description may add more. Within one expression,
`(let ((NAME VALUE)...) BODY)` gives names to values.

| operation | operands | value |
|---|---|---|
";

pub fn operation_reference(machine: &Machine) -> String {
    let own = OPERATIONS.iter().map(|(operands, codes, meaning)| {
        let names: Vec<String> = codes.iter().map(|code| format!("`{code}`")).collect();
        format!("| {} | {operands} | {meaning} |\n", names.join(", "))
    });
    let named = machine.named_operations.iter().map(|operation| {
        format!(
            "| `{}` | {} | {} |\n",
            &machine[operation.name], &machine[operation.parameters], &machine[operation.documentation]
        )
    });
    [INTRODUCTION.to_owned()].into_iter().chain(own).chain([NAMED.to_owned()]).chain(named).collect()
}

#[test]
fn every_operation_is_listed() {
    let is_listed = |code: &Code| OPERATIONS.iter().any(|row| row.1.contains(code));
    let missing: Vec<Code> = Code::ALL.iter().copied().filter(|code| code.is_operation() && !is_listed(code)).collect();
    // Those two are parts of a symbol's address.
    assert_eq!(missing, [Code::High, Code::LoSum]);
}
