//! Tells the scheduler, which has no alias analysis, that what a `restrict` pointer reaches is apart from all else. Each such
//! object's accesses get a member tag of their own, and all that are sure to miss those objects share another.

use rcc_rtl::{Context, Function, Op};

use crate::analysis::{Aliases, Object, Origin};
use crate::cfg;

const ELSEWHERE: u16 = 1;

pub fn run(function: &mut Function, context: &mut Context) {
    if !function.signature.parameters.iter().any(|passed| passed.restrict) {
        return;
    }
    let flow = cfg::remove_unreachable(function);
    let (aliases, parameters) = (Aliases::new(function, context, &flow), function[function.entry()].parameters.clone());
    for insn in flow.order.iter().flat_map(|&block| function[block].insns.clone()).collect::<Vec<_>>() {
        let reference = aliases.read(function, insn).or_else(|| aliases.written(function, insn));
        let reference = if matches!(function[insn].op, Op::Load | Op::Store) { reference } else { None };
        function[insn].access.member_tag = match reference.map(|it| (it.origin, it.is_private)) {
            None | Some((Origin::Anywhere, _)) => 0,
            Some((Origin::Object(Object::Restricted(pointer)), true)) => {
                parameters.iter().zip(ELSEWHERE + 1..u16::MAX).find(|it| *it.0 == pointer).map_or(0, |it| it.1)
            }
            Some(_) => ELSEWHERE,
        };
    }
}
