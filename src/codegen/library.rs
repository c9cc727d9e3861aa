//! Calls of the run-time library, for the operations that the machine lacks. The names are libgcc's.

use rcc_base::Name;
use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, CallData, Insn, Op, Operands, Purity, Signature, SymbolKind, Value, ValueKind};
use smallvec::SmallVec;

use crate::{Context, bit_counts};

/// Calls a function of scalars. Those wider than two words go by reference, as the psABI says.
pub fn call(
    builder: &mut Builder,
    context: &mut Context,
    name: &str,
    purity: Purity,
    result: Option<Mode>,
    arguments: &[Value],
) -> Option<Value> {
    let is_by_reference = |mode: Mode| mode.bytes() > 2 * context.target.word_bytes();
    let returned = result.filter(|&mode| is_by_reference(mode)).map(|mode| (mode, temporary(builder, mode)));
    let mut copies: Operands = returned.iter().map(|&(_, address)| address).collect();
    let mut passed: Operands = returned.iter().map(|&(_, address)| address).collect();
    let mut purity = if returned.is_some() { Purity::Impure } else { purity };
    for &argument in arguments {
        let mode = builder.mode(argument);
        passed.push(if is_by_reference(mode) {
            // The callee may overwrite its copy.
            purity = Purity::Impure;
            let address = temporary(builder, mode);
            builder.store(address, argument, Access::new(mode));
            copies.push(address);
            address
        } else {
            argument
        });
    }
    let modes: SmallVec<[Mode; 4]> = passed.iter().map(|&value| builder.mode(value)).collect();
    let signature = Signature::of_scalars(context.target.abi, &modes, if returned.is_none() { result } else { None });
    let callee = builder.symbol_address(context.module.declare(Name::new(name), SymbolKind::Function), 0);
    let insn: Insn = builder.call(CallData { signature, purity, ..CallData::default() }, callee, &passed);
    let value = match returned {
        Some((mode, address)) => Some(builder.load(mode, address, Access::new(mode))),
        None => builder[insn].results().first().copied(),
    };
    copies.into_iter().for_each(|address| release(builder, address));
    value
}

/// Ends the life of a [`temporary`].
pub fn release(builder: &mut Builder, address: Value) {
    if let ValueKind::Frame(slot, _) = builder.kind(address) {
        builder.insn(Op::LifetimeEnd(slot), &[], &[]);
    }
}

/// The address of a new stack slot for one value. There are none after `vregs`.
pub fn temporary(builder: &mut Builder, mode: Mode) -> Value {
    let alignment = mode.bytes().min(2 * builder.word_mode().bytes());
    let slot = builder.new_local(mode.bytes().into(), alignment.into());
    builder.insn(Op::LifetimeStart(slot), &[], &[]);
    builder.frame_address(slot, 0)
}

/// Calls a function whose result depends on its arguments alone.
pub fn call_const(builder: &mut Builder, context: &mut Context, name: &str, mode: Mode, arguments: &[Value]) -> Value {
    call(builder, context, name, Purity::Const, Some(mode), arguments).expect("the call has a result")
}

fn suffix(mode: Mode) -> String {
    mode.name().to_lowercase()
}

/// Computes an operation through the library, if it has a way. `is_strict` says that the rounding mode may change.
pub fn operation(
    builder: &mut Builder,
    context: &mut Context,
    (code, is_strict): (Code, bool),
    mode: Mode,
    arguments: &[Value],
) -> Option<Value> {
    let from = builder.mode(arguments[0]);
    if from.is_integer() && mode.is_integer() {
        return integer_operation(builder, context, code, mode, arguments);
    }
    if matches!(code, Code::Neg | Code::Abs | Code::Copysign) {
        return Some(change_sign(builder, code, mode, arguments));
    }
    if from == Mode::HF && !(code == Code::FloatExtend && mode == Mode::SF) {
        return Some(through_single(builder, code, mode, arguments));
    }
    if code.is_comparison() {
        return float_comparison(builder, context, code, mode, arguments);
    }
    let (source, target) = (suffix(from), suffix(mode));
    let c_suffix = ["f", "", "l"].get((mode as usize).wrapping_sub(Mode::SF as usize)).copied().unwrap_or_default();
    let name = match code {
        // Every integer that a half float can hold is exact as a single.
        Code::Float | Code::UnsignedFloat if mode == Mode::HF => {
            let single = builder.unary(code, Mode::SF, arguments[0]);
            return Some(builder.unary(Code::FloatTruncate, mode, single));
        }
        Code::Plus => format!("__add{target}3"),
        Code::Minus => format!("__sub{target}3"),
        Code::Mult => format!("__mul{target}3"),
        Code::Div => format!("__div{target}3"),
        Code::FloatExtend => format!("__extend{source}{target}2"),
        Code::FloatTruncate => format!("__trunc{source}{target}2"),
        Code::Float => format!("__float{source}{target}"),
        Code::UnsignedFloat => format!("__floatun{source}{target}"),
        Code::Fix => format!("__fix{source}{target}"),
        Code::UnsignedFix => format!("__fixuns{source}{target}"),
        Code::Sqrt => format!("sqrt{c_suffix}"),
        Code::Fma => format!("fma{c_suffix}"),
        Code::Smin => format!("fmin{c_suffix}"),
        Code::Smax => format!("fmax{c_suffix}"),
        _ => return None,
    };
    let purity = if is_strict { Purity::Impure } else { Purity::Const };
    call(builder, context, &name, purity, Some(mode), arguments)
}

/// Works on the bits of a float that fits an integer register.
fn change_sign(builder: &mut Builder, code: Code, mode: Mode, arguments: &[Value]) -> Value {
    let (integer, sign) = (if mode == Mode::DF { Mode::DI } else { Mode::SI }, 1 << (mode.bits() - 1));
    let bits = builder.unary(Code::Bitcast, integer, arguments[0]);
    let mut bits = match code {
        Code::Neg => builder.binary_constant(Code::Xor, bits, sign),
        _ => builder.binary_constant(Code::And, bits, !sign),
    };
    if let Some(&source) = arguments.get(1) {
        let source = builder.unary(Code::Bitcast, integer, source);
        let source = builder.binary_constant(Code::And, source, sign);
        bits = builder.binary(Code::Ior, bits, source);
    }
    builder.unary(Code::Bitcast, mode, bits)
}

/// Does an operation on half floats in single precision, which is wide enough that rounding twice does no harm.
fn through_single(builder: &mut Builder, code: Code, mode: Mode, arguments: &[Value]) -> Value {
    let singles: Operands = arguments.iter().map(|&half| builder.unary(Code::FloatExtend, Mode::SF, half)).collect();
    if mode != Mode::HF {
        return builder.pure(code, mode, &singles);
    }
    let single = builder.pure(code, Mode::SF, &singles);
    builder.unary(Code::FloatTruncate, mode, single)
}

fn float_comparison(
    builder: &mut Builder,
    context: &mut Context,
    code: Code,
    mode: Mode,
    arguments: &[Value],
) -> Option<Value> {
    // Each routine returns an integer that stands to zero as the operands stand to each other, and that fails its own
    // test for a NaN.
    let (routine, test) = match code {
        Code::Eq | Code::Ne | Code::Lt | Code::Le | Code::Gt | Code::Ge => (code.name(), code),
        Code::Unlt | Code::Unle | Code::Ungt | Code::Unge => {
            let ordered = code.reversed(true);
            (ordered.name(), ordered.reversed(false))
        }
        Code::Unordered => ("unord", Code::Ne),
        Code::Ordered => ("unord", Code::Eq),
        _ => {
            let either = if code == Code::Uneq { [Code::Unordered, Code::Eq] } else { [Code::Lt, Code::Gt] };
            let [first, second] = either.map(|code| builder.pure(code, mode, arguments));
            return Some(builder.binary(Code::Ior, first, second));
        }
    };
    let name = format!("__{routine}{}2", suffix(builder.mode(arguments[0])));
    let order = call_const(builder, context, &name, Mode::SI, arguments);
    let zero = builder.constant(Mode::SI, 0);
    Some(builder.pure(test, mode, &[order, zero]))
}

/// The high word of the product of two words, from the routine for double words.
fn high_product(builder: &mut Builder, context: &mut Context, is_signed: bool, factors: &[Value]) -> Value {
    let (abi, word) = (context.target.abi, context.target.word_mode());
    let mut words = Operands::new();
    for &factor in factors {
        let sign = i64::from(word.bits()) - 1;
        let high =
            if is_signed { builder.binary_constant(Code::Ashiftrt, factor, sign) } else { builder.constant(word, 0) };
        words.extend([factor, high]);
    }
    let mut signature = Signature::of_scalars(abi, &[word; 4], None);
    signature.results = Signature::of_scalars(abi, &[word; 2], None).parameters.into_iter().collect();
    let name = Name::new(if word == Mode::SI { "__muldi3" } else { "__multi3" });
    let callee = builder.symbol_address(context.module.declare(name, SymbolKind::Function), 0);
    let call = builder.call(CallData { signature, purity: Purity::Const, ..CallData::default() }, callee, &words);
    builder[call].results()[1]
}

fn integer_operation(
    builder: &mut Builder,
    context: &mut Context,
    code: Code,
    mode: Mode,
    arguments: &[Value],
) -> Option<Value> {
    let word = context.target.word_mode();
    if let Code::Clz | Code::Ctz = code
        && let Some(count) = bit_counts::by_table(builder, context, code, arguments[0])
    {
        return Some(count);
    }
    let stem = match code {
        Code::Ctz => {
            let ones = bit_counts::trailing_ones(builder, arguments[0]);
            return Some(builder.unary(Code::Popcount, mode, ones));
        }
        Code::SmulHighpart | Code::UmulHighpart => {
            let wide = Mode::integer_of_bytes(2 * u64::from(mode.bytes()))?;
            if wide > word {
                return Some(high_product(builder, context, code == Code::SmulHighpart, arguments));
            }
            let [left, right] = [0, 1].map(|index| builder.resize(arguments[index], wide, code == Code::SmulHighpart));
            let product = builder.binary(Code::Mult, left, right);
            let high = builder.binary_constant(Code::Ashiftrt, product, mode.bits().into());
            return Some(builder.resize(high, mode, true));
        }
        Code::Bswap => {
            return Some(call_const(builder, context, &format!("__bswap{}2", suffix(mode)), mode, arguments));
        }
        Code::Mult => "mul",
        Code::Div | Code::Udiv | Code::Mod | Code::Umod | Code::Clz | Code::Popcount => code.name(),
        _ => return None,
    };
    // The library starts at the word.
    let wide = mode.max(word);
    let signed = matches!(code, Code::Mult | Code::Div | Code::Mod);
    let widened: Operands = arguments.iter().map(|&argument| builder.resize(argument, wide, signed)).collect();
    let name = format!("__{stem}{}{}", suffix(wide), arguments.len() + 1);
    let result = call_const(builder, context, &name, if arguments.len() == 1 { Mode::SI } else { wide }, &widened);
    let result = builder.resize(result, mode, true);
    let excess = if code == Code::Clz { wide.bits() - mode.bits() } else { 0 };
    Some(builder.binary_constant(Code::Plus, result, -i64::from(excess)))
}
