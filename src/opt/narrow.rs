//! Drops the masks and extensions whose effect no use can see, and folds others into the loads that feed them.
//!
//! It assumes that no use reads more bits than its operation demands. A volatile or atomic load keeps its width.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Context, Function, Insn, Op, Value, ValueKind};

use crate::analysis::{demanded_bits, is_tracked};
use crate::{cfg, dce};

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = cfg::remove_unreachable(function);
    let mut demanded = demanded_bits(function, &flow);
    let insns: Vec<Insn> = flow.order.iter().flat_map(|&block| &function[block].insns).copied().collect();
    let mut altered = Vec::new();
    function.settle_bindings();
    let first_demanded = function.has_bindings().then(|| demanded.clone());
    for &insn in &insns {
        let Op::Pure(code) = function[insn].op else { continue };
        let result = function[insn].result();
        let (mode, bits) = (function.mode(result), demanded[result]);
        if !is_tracked(mode) {
            continue;
        }
        // Its operands may be about to change in the bits that decide whether it overflows.
        function[insn].no_signed_wrap &= bits >> (mode.bits() - 1) != 0;
        if code == Code::ZeroExtend && mode == function.word_mode() && bits >> 32 == 0 && context.spend_fuel() {
            function[insn].op = Op::Pure(Code::SignExtend);
            altered.push(result);
        } else if let Some(equal) = simpler(function, context, insn, code, &mut demanded) {
            function.replace(result, equal);
            function.remove(insn);
            altered.push(result);
            altered.extend(function.definition(equal).filter(|data| data.op == Op::Load).map(|_| equal));
        }
    }
    if let Some(demanded) = first_demanded
        && !altered.is_empty()
    {
        unbind_altered(function, &altered, &demanded);
    }
    if altered.iter().any(|&value| !function.is_variable(value)) {
        dce::sweep(function);
    }
}

/// The debugger must not show the bits that nothing reads, of the altered values or of what is made from them.
fn unbind_altered(function: &mut Function, altered: &[Value], demanded: &SecondaryMap<Value, u64>) {
    let mut users = SecondaryMap::<Value, Vec<Value>>::new();
    for &block in &function.layout {
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            if let Op::Pure(_) = data.op {
                data.arguments().iter().for_each(|&argument| users[argument].push(data.result()));
            }
        }
        for edge in &function[block].edges {
            edge.arguments.iter().zip(&function[edge.target].parameters).for_each(|(&from, &to)| users[from].push(to));
        }
    }
    let is_partial = |value: Value, bits: u32| demanded[value].trailing_ones() < bits.min(64);
    let (mut is_altered, mut pending) = (SecondaryMap::new(), altered.to_vec());
    while let Some(value) = pending.pop() {
        if is_partial(value, function.mode(value).bits()) && !std::mem::replace(&mut is_altered[value], true) {
            pending.extend(&users[value]);
        }
    }
    function.unbind(|value, bits| is_altered[value] && is_partial(value, bits));
}

/// An earlier value that agrees with the result of `insn` in the bits demanded, or that has been made to.
fn simpler(
    function: &mut Function,
    context: &Context,
    insn: Insn,
    code: Code,
    demanded: &mut SecondaryMap<Value, u64>,
) -> Option<Value> {
    let data = &function[insn];
    let (&[left, right], bits) = (data.arguments(), demanded[data.result()]) else { return None };
    let mode = function.mode(left);
    let constant = mode.unsigned(function.integer(right)?);
    let (source, kept, signed) = match code {
        Code::Ior | Code::Xor => return (bits & constant == 0 && context.spend_fuel()).then_some(left),
        Code::And => (left, constant, false),
        Code::Ashiftrt if constant < mode.bits().into() => {
            let raised = function.definition(left).filter(|raised| raised.op == Op::Pure(Code::Ashift))?;
            (raised.argument(1) == right).then(|| (raised.argument(0), mode.unsigned(-1) >> constant, true))?
        }
        _ => return None,
    };
    if bits & !kept == 0 {
        return context.spend_fuel().then_some(source);
    }
    let memory = [Mode::QI, Mode::HI, Mode::SI].into_iter().find(|memory| memory.mask() == kept.into())?;
    let ValueKind::Result(load) = function.kind(source) else { return None };
    let access = function[load].access;
    let can_extend =
        function[load].op == Op::Load && (access.mode == memory || access.mode > memory && access.is_plain());
    (can_extend && demanded[source] & !kept == 0 && context.spend_fuel()).then(|| {
        function[load].access = rcc_rtl::Access { mode: memory, signed, ..access };
        demanded[source] = u64::MAX;
        source
    })
}

/// Makes a load whose only use extends it to the word mode give that mode itself.
pub fn widen_loads(function: &mut Function, context: &mut Context) {
    if function.word_mode() != Mode::DI {
        return;
    }
    let extends_load = |&insn: &Insn| {
        matches!(function[insn].op, Op::Pure(Code::SignExtend | Code::ZeroExtend))
            && function.definition(function[insn].argument(0)).is_some_and(|source| source.op == Op::Load)
    };
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let insns: Vec<Insn> = insns.filter(extends_load).collect();
    if insns.is_empty() {
        return;
    }
    let uses = use_counts(function);
    for insn in insns {
        let Op::Pure(code @ (Code::SignExtend | Code::ZeroExtend)) = function[insn].op else { continue };
        let (wide, narrow) = (function[insn].result(), function[insn].argument(0));
        let ValueKind::Result(load) = function.kind(narrow) else { continue };
        let (access, is_signed) = (function[load].access, code == Code::SignExtend);
        let signed = if access.mode == Mode::SI { is_signed } else { access.signed };
        let is_foldable =
            function[load].op == Op::Load && access.order == rcc_rtl::MemoryOrder::NotAtomic && (is_signed || !signed);
        if is_foldable && function.mode(wide) == Mode::DI && uses[narrow] == 1 && context.spend_fuel() {
            function.remove(insn);
            function.redefine(wide, ValueKind::Result(load));
            // Only the debugger still wants the narrow value, and it reads the low bytes of the wide one.
            function.redefine(narrow, ValueKind::Alias(wide));
            (function[load].operands[0], function[load].access.signed) = (wide, signed);
        }
    }
    function.tidy();
}
