//! The bits of each value that can affect what the program does.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Function, InsnData, Op, Value, ValueKind};

use super::is_tracked;

/// A mask for each variable. For modes other than SI and DI, it only says whether the value is used.
pub fn demanded_bits(function: &Function, flow: &ControlFlow) -> SecondaryMap<Value, u64> {
    let mut demands = Demands { function, bits: SecondaryMap::new(), pending: Vec::new() };
    let mut columns = SecondaryMap::<Value, u32>::new();
    demands.bits.resize(function.value_count());
    for &block in &flow.order {
        for (column, &parameter) in function[block].parameters.iter().enumerate() {
            columns[parameter] = column as u32;
        }
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            match data.op {
                Op::Pure(_) => {}
                Op::Store => {
                    demands.add(data.argument(0), u64::MAX);
                    demands.add(data.argument(1), data.access.mode.mask() as u64);
                }
                _ => data.arguments().iter().for_each(|&argument| demands.add(argument, u64::MAX)),
            }
        }
    }
    while let Some(value) = demands.pending.pop() {
        let bits = demands.bits[value];
        if let ValueKind::Parameter(block) = function.kind(value) {
            for from in flow.predecessors(block) {
                demands.add(function[from.block].edges[from.edge as usize].arguments[columns[value] as usize], bits);
            }
        } else if let Some(data @ &InsnData { op: Op::Pure(code), .. }) = function.definition(value) {
            for (index, &argument) in data.arguments().iter().enumerate() {
                demands.add(argument, of_operand(function, data, code, index, bits));
            }
        }
    }
    demands.bits
}

struct Demands<'f> {
    function: &'f Function,
    bits: SecondaryMap<Value, u64>,
    pending: Vec<Value>,
}

impl Demands<'_> {
    #[inline]
    fn add(&mut self, value: Value, bits: u64) {
        let mode = self.function.mode(value);
        let bits = if is_tracked(mode) { bits & mode.mask() as u64 } else { u64::MAX };
        if bits & !self.bits[value] != 0 && self.function.is_variable(value) {
            self.bits[value] |= bits;
            self.pending.push(value);
        }
    }
}

/// The bits of operand `index` that the `demanded` bits of the result depend on.
fn of_operand(function: &Function, data: &InsnData, code: Code, index: usize, demanded: u64) -> u64 {
    let mode = function.mode(data.result());
    if !is_tracked(mode) {
        return u64::MAX;
    }
    let sign = 1 << (mode.bits() - 1);
    let and_below = u64::MAX >> demanded.leading_zeros();
    let constant = data.arguments().get(1).and_then(|&right| function.integer(right));
    let count = constant.map(|count| count as u32 & (mode.bits() - 1));
    match (code, index, count) {
        (Code::And, 0, _) => demanded & constant.unwrap_or(-1) as u64,
        (Code::Ior, 0, _) => demanded & !constant.unwrap_or(0) as u64,
        (Code::And | Code::Ior | Code::Xor | Code::Not | Code::ZeroExtend | Code::Truncate, ..) => demanded,
        (Code::IfThenElse, 1.., _) => demanded,
        (Code::Plus | Code::Minus | Code::Mult | Code::Neg, ..) => and_below,
        (Code::SignExtend, ..) => demanded | u64::from(demanded > Mode::SI.mask() as u64) << 31,
        (Code::Ashift | Code::Ashiftrt | Code::Lshiftrt | Code::Rotate | Code::Rotatert, 1, _) => {
            u64::from(mode.bits() - 1)
        }
        // The promise not to overflow is about the bits that are shifted out.
        (Code::Ashift, ..) if data.no_signed_wrap && demanded & sign != 0 => u64::MAX,
        (Code::Ashift, _, Some(count)) => demanded >> count,
        (Code::Ashift, _, None) => and_below,
        (Code::Lshiftrt, _, Some(count)) => demanded << count,
        (Code::Ashiftrt, _, Some(count)) => demanded << count | if demanded >= sign >> count { sign } else { 0 },
        _ => u64::MAX,
    }
}
