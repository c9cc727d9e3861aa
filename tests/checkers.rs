//! The checkers that other tests rely on can fail: each is given something wrong, and must say so.

use std::panic::{AssertUnwindSafe, catch_unwind};

use libtest_mimic::Trial;
use rcc_base::Diagnostics;
use rcc_machine::{Mode, Register};
use rcc_rtl::{Context, Function, Insn, Level, Op, Options, ValueKind, verify};

use crate::passes::{lowered, machines};

const SOURCE: &str = "long work(long);
    long f(long a, long b, long *p) { long kept = a ^ b; if (a < b) kept += work(*p); else *p = a; return work(b) * kept * a; }";

/// A name, a way to damage a function, and what the checker must then say.
type Damage = (&'static str, fn(&mut Function), &'static str);

type Judge = fn(fn(&mut Function)) -> Result<(), String>;

const OF_RTL: [Damage; 6] = [
    ("use-before-definition", use_too_early, "not defined"),
    ("no-terminator", |function| _ = function.blocks[function.layout[1]].insns.pop(), "do not suit its last insn"),
    ("lost-edge", |function| _ = function.blocks[function.layout[0]].edges.pop(), "do not suit its last insn"),
    ("lost-argument", lose_argument, "wrong number of arguments"),
    ("wrong-mode", narrow_operand, "do not suit it"),
    ("block-twice", |function| function.layout.push(function.layout[1]), "in the layout twice"),
];

const OF_ALLOCATION: [Damage; 3] = [
    ("wrong-register", read_other_register, "the allocation is wrong"),
    ("lost-move", lose_move, "the allocation is wrong"),
    ("kept-across-call", keep_in_temporary, "the allocation is wrong"),
];

pub fn trials() -> Vec<Trial> {
    let trial = |group: &str, (name, damage, complaint): Damage, judge: Judge| {
        Trial::test(format!("checkers/{group}/{name}"), move || {
            judge(|_| {})?;
            let message = judge(damage).expect_err("the damage passed");
            if message.contains(complaint) { Ok(()) } else { Err(message.into()) }
        })
    };
    let of_rtl = OF_RTL.map(|damage| trial("rtl", damage, judge_rtl));
    of_rtl.into_iter().chain(OF_ALLOCATION.map(|damage| trial("allocation", damage, judge_allocation))).collect()
}

/// Gives `action` the function as it is before a pass.
fn before<T>(pass: &str, action: impl FnOnce(&mut Function, &Context) -> T) -> T {
    let (machine, diagnostics) = (&machines()[0], Diagnostics::default());
    let options = Options { level: Level::O2, verify: true, ..Options::default() };
    let mut module = lowered(SOURCE, machine, &options, &diagnostics);
    let mut context = Context::new(&mut module, machine, &options, &diagnostics);
    rcc_pipeline::run_before(pass, &mut context, &mut |_, _, _| {});
    let mut function = context.module.symbols.values_mut().find_map(|symbol| symbol.function.take()).unwrap();
    action(&mut function, &context)
}

fn judge_rtl(damage: fn(&mut Function)) -> Result<(), String> {
    before("conditions", |function, _| {
        damage(function);
        verify(function)
    })
}

fn judge_allocation(damage: fn(&mut Function)) -> Result<(), String> {
    before("allocate", |function, context| {
        let allocate = || rcc_regalloc::allocate_and_alter(function, context, &|_, _| Default::default(), damage);
        catch_unwind(AssertUnwindSafe(allocate)).map_err(|panic| *panic.downcast::<String>().unwrap())
    })
}

fn insns(function: &Function) -> Vec<Insn> {
    function.layout.iter().flat_map(|&block| function[block].insns.clone()).collect()
}

fn lose_argument(function: &mut Function) {
    let blocks = function.layout.clone();
    let block = blocks.into_iter().find(|&block| function[block].edges.iter().any(|edge| !edge.arguments.is_empty()));
    function[block.unwrap()].edges[0].arguments.pop();
}

fn narrow_operand(function: &mut Function) {
    let (first, narrow) = (insns(function)[0], function.constant(Mode::SI, 1));
    function[first].arguments_mut()[1] = narrow;
}

fn read_other_register(function: &mut Function) {
    let is_operation =
        |&insn: &Insn| matches!(function[insn].op, Op::Machine(..)) && function[insn].arguments().len() == 2;
    let insn = insns(function).into_iter().find(is_operation).unwrap();
    function[insn].arguments_mut()[0] = function.register(Register::integer(31));
}

fn lose_move(function: &mut Function) {
    let copy = insns(function).into_iter().find(|&insn| function[insn].op == Op::Copy).unwrap();
    let block = function[copy].block;
    function[block].insns.retain(|&insn| insn != copy);
}

/// Renames the first callee-saved register to one that a call changes.
fn keep_in_temporary(function: &mut Function) {
    let temporary = function.register(Register::integer(31));
    for insn in insns(function) {
        for index in 0..function[insn].operands.len() {
            if function.kind(function[insn].operands[index]) == ValueKind::Register(Register::FRAME_POINTER) {
                function[insn].operands[index] = temporary;
            }
        }
    }
}

fn use_too_early(function: &mut Function) {
    let insns = insns(function);
    let late = insns.iter().rev().find_map(|&insn| function[insn].results().first().copied()).unwrap();
    function[insns[0]].arguments_mut()[0] = late;
}
