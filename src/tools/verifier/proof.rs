//! Proves straight-line integer patterns with the solver z3.
//!
//! The template is executed on formulas rather than numbers, and the solver is asked for inputs on which a result differs
//! from the pattern's. It works within a fixed budget, which wide multiplies exhaust; those stay merely tested.

use std::rc::Rc;

use easy_smt::{Context, ContextBuilder, Response, SExpr};
use rcc_machine::{Code, FieldKind, InsnCode, Leaf, Mode, Register, Supply, TargetMachine, Term, TermKind};
use rustc_hash::FxHashMap;

use super::Verdict;
use super::formula::{Effect, Formula, Node};
use super::sample::Sample;
use super::template::instantiate;

/// In the solver's own units of work, so that verdicts do not depend on the machine's speed.
const BUDGET: &str = "rlimit=2000000";

pub struct Solver(Context);

/// The registers, as formulas of the word mode.
struct Symbolic<'a> {
    machine: &'a TargetMachine<'a>,
    registers: FxHashMap<Register, Formula>,
}

/// What an opcode's field holds.
#[derive(Clone)]
enum Filling {
    Register(Register),
    Number(Formula),
}

impl Symbolic<'_> {
    fn execute(&mut self, opcode: rcc_machine::OpcodeId, fields: &[Filling]) -> Option<()> {
        let machine = self.machine;
        if let [line] = &machine[machine[opcode].expansion] {
            let supplied = |supply: &Supply| match *supply {
                Supply::Operand(index) => Some(fields[usize::from(index)].clone()),
                Supply::Register(register) => Some(Filling::Register(register)),
                Supply::Integer(integer) => Some(Filling::Number(Formula::constant(Mode::DI, integer))),
                _ => None,
            };
            return self
                .execute(line.opcode, &machine[line.operands].iter().map(supplied).collect::<Option<Vec<_>>>()?);
        }
        let write = |effect: &Term| match (effect.kind, &machine[effect.operands]) {
            (TermKind::Operation(Code::Set), [Term { kind: TermKind::Operand(index), .. }, source]) => {
                let Filling::Register(register) = fields[usize::from(*index)] else { return None };
                Some((register, self.value(source, fields)?.resized(machine.target.word_mode())))
            }
            _ => None,
        };
        let writes: Vec<_> = machine[machine[opcode].semantics].iter().map(write).collect::<Option<_>>()?;
        (!writes.is_empty())
            .then(|| self.registers.extend(writes.into_iter().filter(|write| write.0 != Register::ZERO)))
    }

    fn value(&self, term: &Term, fields: &[Filling]) -> Option<Formula> {
        let mode = Some(term.mode_on(&self.machine.target)).filter(|mode| mode.is_integer())?;
        Some(match term.kind {
            TermKind::Operand(index) => match &fields[usize::from(index)] {
                Filling::Register(register) => self.registers.get(register)?.clone().resized(mode),
                Filling::Number(number) => number.clone().resized(mode),
            },
            TermKind::Register(register) => self.registers.get(&register)?.clone().resized(mode),
            TermKind::Integer(integer) => Formula::constant(mode, integer),
            TermKind::Operation(code) => {
                let operands = self.machine[term.operands].iter().map(|operand| self.value(operand, fields));
                Formula::operation(code, mode, operands.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// Pairs of formulas that must be equal, and pairs that are known to be.
#[derive(Default)]
struct Obligation {
    goals: Vec<[Formula; 2]>,
    givens: Vec<[Formula; 2]>,
}

fn obligation(machine: &TargetMachine, sample: &Sample) -> Option<Obligation> {
    let is_general = |(leaf, range): (&Leaf, &Option<_>)| match leaf {
        Leaf::Integer(_) => range.is_some() || sample.is_only_value(machine, leaf),
        Leaf::Value(mode) => mode.is_integer(),
        _ => false,
    };
    let is_wide =
        sample.claim.insn.is_some_and(|insn| machine[insn].flags.has_groups || machine.has_wide_registers(insn));
    if is_wide || !sample.leaves.iter().zip(&sample.ranges).all(is_general) {
        return None;
    }
    let effects = sample.effects(machine).ok()?;
    match (sample.claim.insn, effects.as_slice()) {
        (Some(insn), _) => insn_obligation(machine, sample, insn, &effects),
        (None, [Effect::Set { value, .. }]) => {
            Some(Obligation { goals: vec![[value.clone(), sample.expansion(machine).ok()?]], givens: Vec::new() })
        }
        (None, _) => None,
    }
}

fn insn_obligation(machine: &TargetMachine, sample: &Sample, insn: InsnCode, effects: &[Effect]) -> Option<Obligation> {
    let word = machine.target.word_mode();
    let mut obligation = Obligation::default();
    let mut state =
        Symbolic { machine, registers: FxHashMap::from_iter([(Register::ZERO, Formula::constant(word, 0))]) };
    for (slot, register) in machine.arguments(insn).iter().zip(&sample.arguments) {
        if let (Some(register), Leaf::Value(mode)) = (*register, sample.leaves[usize::from(slot.operand)]) {
            let value = Formula::new(mode, Node::Input(slot.operand.into())).resized(word);
            obligation.givens.extend(state.registers.insert(register, value.clone()).map(|earlier| [earlier, value]));
        }
    }
    for line in instantiate(machine, sample, insn, 0).ok()? {
        let fields = machine.opcode_fields(line.decoded.opcode).zip(line.decoded.operands).zip(line.immediates);
        let fields =
            fields.map(|((field, value), operand)| match operand.filter(|&operand| sample.ranges[operand].is_some()) {
                _ if field.kind == FieldKind::Register => Filling::Register(Register(value as u8)),
                Some(operand) => Filling::Number(Formula::new(Mode::DI, Node::Input(operand))),
                None => Filling::Number(Formula::constant(Mode::DI, value)),
            });
        state.execute(line.decoded.opcode, &fields.collect::<Vec<_>>())?;
    }
    for effect in effects {
        let Effect::Set { operand, value } = effect else { return None };
        let register = sample.results[usize::from(machine[machine[insn].operands][*operand].result?)];
        obligation.goals.push([value.clone().resized(word), state.registers.get(&register)?.clone()]);
    }
    Some(obligation)
}

impl Sample {
    /// Whether an integer operand is the zero that stands in for a register.
    fn is_only_value(&self, machine: &TargetMachine, leaf: &Leaf) -> bool {
        let slots = self.claim.insn.map_or(&[][..], |insn| machine.arguments(insn));
        *leaf == Leaf::Integer(0)
            && !slots.is_empty()
            && slots.iter().all(|slot| slot.kind != rcc_machine::ArgumentKind::Immediate)
    }
}

impl Solver {
    /// Fails if z3 is not installed.
    pub fn start() -> Option<Solver> {
        ContextBuilder::new().solver("z3").solver_args(["-smt2", "-in", BUDGET]).build().ok().map(Solver)
    }

    pub(super) fn prove(&mut self, machine: &TargetMachine, sample: &Sample) -> Verdict {
        let Some(obligation) = obligation(machine, sample) else { return Verdict::Tested };
        let verdict = self.0.push().ok().and_then(|()| self.decide(sample, &obligation));
        let _ = self.0.pop();
        verdict.unwrap_or(Verdict::Tested)
    }

    fn decide(&mut self, sample: &Sample, obligation: &Obligation) -> Option<Verdict> {
        let mut inputs = Vec::new();
        for (number, (leaf, range)) in sample.leaves.iter().zip(&sample.ranges).enumerate() {
            let bits = if let Leaf::Value(mode) = leaf { mode.bits() } else { 64 };
            let input =
                self.0.declare_const(format!("operand{number}"), self.0.bit_vec_sort(self.0.numeral(bits))).ok()?;
            if let Some((least, most)) = *range {
                let [least, most] = [least, most].map(|bound| self.number(bound as u128, 64));
                self.0.assert(self.0.and(self.0.bvsle(least, input), self.0.bvsle(input, most))).ok()?;
            }
            inputs.push(input);
        }
        let mut known = FxHashMap::default();
        let mut all_equal = |solver: &mut Solver, pairs: &[[Formula; 2]]| {
            pairs.iter().try_fold(solver.0.true_(), |all, [left, right]| {
                let (left, right) =
                    (solver.translate(left, &inputs, &mut known)?, solver.translate(right, &inputs, &mut known)?);
                Some(solver.0.and(all, solver.0.eq(left, right)))
            })
        };
        let (givens, goals) = (all_equal(self, &obligation.givens)?, all_equal(self, &obligation.goals)?);
        self.0.assert(self.0.and(givens, self.0.not(goals))).ok()?;
        match self.0.check().ok()? {
            Response::Unsat => Some(Verdict::Proved),
            Response::Unknown => None,
            Response::Sat => {
                let values = self.0.get_value(inputs).ok()?.into_iter().enumerate();
                let values = values
                    .map(|(number, (_, value))| format!("%{number} = {}", self.0.display(value)).replace("#x", "0x"));
                Some(Verdict::Wrong(format!("the results differ for {}", values.collect::<Vec<_>>().join(", "))))
            }
        }
    }

    fn number(&self, bits: u128, width: u32) -> SExpr {
        self.0.atom(format!("#b{:0width$b}", bits & u128::MAX >> (128 - width), width = width as usize))
    }

    /// Names each operation, so that a shared one is written once.
    fn translate(
        &mut self,
        formula: &Formula,
        inputs: &[SExpr],
        known: &mut FxHashMap<*const Node, SExpr>,
    ) -> Option<SExpr> {
        let width = formula.mode.is_integer().then(|| formula.mode.bits())?;
        match &*formula.node {
            Node::Input(operand) => Some(inputs[*operand]),
            Node::Constant(bits) => Some(self.number(*bits, width)),
            Node::Operation(code, operands) => {
                if let Some(&name) = known.get(&Rc::as_ptr(&formula.node)) {
                    return Some(name);
                }
                let terms: Vec<_> =
                    operands.iter().map(|operand| self.translate(operand, inputs, known)).collect::<Option<_>>()?;
                let body = self.operation(*code, width, operands[0].mode.bits(), &terms)?;
                let name = self
                    .0
                    .define_const(format!("step{}", known.len()), self.0.bit_vec_sort(self.0.numeral(width)), body)
                    .ok()?;
                known.insert(Rc::as_ptr(&formula.node), name);
                Some(name)
            }
        }
    }

    /// `from` is the width of the first operand.
    fn operation(&self, code: Code, width: u32, from: u32, terms: &[SExpr]) -> Option<SExpr> {
        use Code::*;
        let smt = &self.0;
        let (first, last) = (terms[0], terms[terms.len() - 1]);
        let apply = |name: &str, left, right| smt.list(vec![smt.atom(name), left, right]);
        let number = |value: u32| self.number(value.into(), width);
        let bits = |high: u32, low: u32, value| smt.extract(high as i32, low as i32, value);
        let extend = |name: &str, by: u32, value| {
            smt.list(vec![smt.list(vec![smt.atom("_"), smt.atom(name), smt.numeral(by)]), value])
        };
        let count = |value| smt.bvand(value, number(width - 1));
        let is_set = |bit: u32| smt.eq(bits(bit, bit, first), self.number(1, 1));
        let pick = |test: &str| smt.ite(apply(test, first, last), first, last);
        let rotate = |up, down| smt.bvor(smt.bvshl(first, count(up)), smt.bvlshr(first, count(down)));
        let high_part =
            |name| bits(2 * width - 1, width, smt.bvmul(extend(name, width, first), extend(name, width, last)));
        let named = [(Plus, "bvadd"), (Minus, "bvsub"), (Mult, "bvmul"), (And, "bvand"), (Ior, "bvor"), (Xor, "bvxor")];
        let dividing = [(Udiv, "bvudiv"), (Umod, "bvurem"), (Mod, "bvsrem")];
        let shifting = [(Ashift, "bvshl"), (Lshiftrt, "bvlshr"), (Ashiftrt, "bvashr")];
        let signed = [(Eq, "="), (Ne, "distinct"), (Lt, "bvslt"), (Le, "bvsle"), (Gt, "bvsgt"), (Ge, "bvsge")];
        let unsigned = [(Ltu, "bvult"), (Leu, "bvule"), (Gtu, "bvugt"), (Geu, "bvuge")];
        let name_in = |table: &[(Code, &'static str)]| table.iter().find(|row| row.0 == code).map(|row| row.1);
        Some(match code {
            Neg => smt.bvneg(first),
            Not => smt.bvnot(first),
            Abs => smt.ite(is_set(width - 1), smt.bvneg(first), first),
            Clz => (0..width).fold(number(width), |rest, bit| smt.ite(is_set(bit), number(width - 1 - bit), rest)),
            Ctz => (0..width).rev().fold(number(width), |rest, bit| smt.ite(is_set(bit), number(bit), rest)),
            Popcount => {
                (0..width).fold(number(0), |sum, bit| smt.bvadd(sum, smt.ite(is_set(bit), number(1), number(0))))
            }
            Bswap => (1..width / 8)
                .fold(bits(7, 0, first), |high, byte| smt.concat(high, bits(8 * byte + 7, 8 * byte, first))),
            SignExtend => extend("sign_extend", width.checked_sub(from)?, first),
            ZeroExtend => extend("zero_extend", width.checked_sub(from)?, first),
            Truncate | Lo => bits(width - 1, 0, first),
            Hi => bits(from - 1, width, first),
            Concat => smt.concat(last, first),
            Smin => pick("bvslt"),
            Smax => pick("bvsgt"),
            Umin => pick("bvult"),
            Umax => pick("bvugt"),
            SmulHighpart => high_part("sign_extend"),
            UmulHighpart => high_part("zero_extend"),
            Div => smt.ite(smt.eq(last, number(0)), smt.bvnot(number(0)), apply("bvsdiv", first, last)),
            Rotate => rotate(last, smt.bvneg(last)),
            Rotatert => rotate(smt.bvneg(last), last),
            IfThenElse => smt.ite(smt.eq(first, self.number(0, from)), last, terms[1]),
            Ashift | Lshiftrt | Ashiftrt => apply(name_in(&shifting)?, first, count(last)),
            _ if code.is_comparison() => {
                smt.ite(apply(name_in(&signed).or(name_in(&unsigned))?, first, last), number(1), number(0))
            }
            _ => apply(name_in(&named).or(name_in(&dividing))?, first, last),
        })
    }
}
