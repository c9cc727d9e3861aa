//! Checks the invariants that every pass may assume, and must keep.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, CodeClass, Mode};

use crate::analysis::{ControlFlow, Dominators};
use crate::{Block, Function, Insn, Op, Passed, Stage, Value, ValueKind};

type Verdict = Result<(), String>;

fn require(holds: bool, complaint: &str) -> Verdict {
    if holds { Ok(()) } else { Err(complaint.to_owned()) }
}

/// Describes the first fault in `function`.
pub fn verify(function: &Function) -> Verdict {
    let mut is_placed = SecondaryMap::new();
    let mut positions = SecondaryMap::new();
    for &block in &function.layout {
        require(!std::mem::replace(&mut is_placed[block], true), "a block is in the layout twice")?;
        for (index, &insn) in function[block].insns.iter().enumerate() {
            require(positions[insn] == 0, "an insn is listed twice")?;
            positions[insn] = index + 1;
        }
    }
    let flow = ControlFlow::of(function);
    let verifier = Verifier { function, dominators: Dominators::of(&flow), flow: &flow, is_placed, positions };
    if function.stage < Stage::Allocated {
        verifier.check_passed(&function[function.entry()].parameters, &function.signature.parameters)?;
    }
    flow.order.iter().try_for_each(|&block| verifier.check_block(block).map_err(|fault| format!("{block}: {fault}")))
}

struct Verifier<'a> {
    function: &'a Function,
    flow: &'a ControlFlow,
    dominators: Rc<Dominators>,
    is_placed: SecondaryMap<Block, bool>,
    /// Counts from 1 within each block; 0 for an insn in none.
    positions: SecondaryMap<Insn, usize>,
}

impl Verifier<'_> {
    fn check_block(&self, block: Block) -> Verdict {
        let function = self.function;
        let data = &function[block];
        require(self.is_placed[block], "it is reachable but not in the layout")?;
        require(!data.insns.is_empty(), "it is empty")?;
        for &parameter in &data.parameters {
            require(function.kind(parameter) == ValueKind::Parameter(block), "a parameter belongs elsewhere")?;
        }
        for &insn in &data.insns {
            self.check_insn(block, insn).map_err(|fault| format!("{insn} ({:?}): {fault}", function[insn].op))?;
        }
        self.check_edge_count(block)?;
        for edge in &data.edges {
            let parameters = &function[edge.target].parameters;
            require(edge.target != function.entry(), "an edge goes to the entry")?;
            require(edge.arguments.len() == parameters.len(), "an edge has the wrong number of arguments")?;
            require((0.0..=1.001).contains(&edge.probability), "an edge's probability is out of range")?;
            for (&argument, &parameter) in edge.arguments.iter().zip(parameters) {
                require(function.mode(argument) == function.mode(parameter), "an edge argument has the wrong mode")?;
                self.check_available(argument, block, usize::MAX)?;
            }
        }
        Ok(())
    }

    fn check_edge_count(&self, block: Block) -> Verdict {
        let function = self.function;
        let count = function[block].edges.len();
        let fits = match function[function.terminator(block)].op {
            Op::Jump => count == 1,
            Op::Branch(_) => count == 2,
            Op::Switch(switch) | Op::TableJump(switch) => {
                let cases = &function[switch].cases;
                require(cases.is_sorted_by(|first, second| first.high < second.low), "cases are out of order")?;
                count > 0 && cases.iter().all(|case| (case.edge as usize) < count)
            }
            Op::IndirectJump => function
                .successors(block)
                .all(|target| function[target].label.is_some() && function[target].parameters.is_empty()),
            Op::Asm(asm) => count > 1 && count == function[asm].labels.len() + 1,
            Op::Machine(..) => true,
            op => op.always_terminates() && count == 0,
        };
        require(fits, "its edges do not suit its last insn")
    }

    /// Checks that the definition of `value` comes before the insn at `position` in `block`.
    fn check_available(&self, value: Value, block: Block, position: usize) -> Verdict {
        let function = self.function;
        let is_available = match function.kind(value) {
            ValueKind::Alias(_) => false,
            ValueKind::Result(_) | ValueKind::Parameter(_) if function.stage == Stage::Allocated => false,
            ValueKind::Result(insn) => {
                let home = function[insn].block;
                self.positions[insn] > 0
                    && function[insn].results().contains(&value)
                    && if home == block { self.positions[insn] < position } else { self.dominates(home, block) }
            }
            ValueKind::Parameter(home) => {
                let parameters = &function[home].parameters;
                self.dominates(home, block) && (parameters.len() > 64 || parameters.contains(&value))
            }
            _ => true,
        };
        if is_available {
            Ok(())
        } else {
            Err(format!("{value} ({:?}) is used where it is not defined", function.kind(value)))
        }
    }

    fn dominates(&self, above: Block, below: Block) -> bool {
        self.flow.is_reachable(above) && self.dominators.dominates(above, below)
    }

    fn check_insn(&self, block: Block, insn: Insn) -> Verdict {
        let function = self.function;
        let data = &function[insn];
        require(data.block == block, "it names another block")?;
        require(data.op != Op::Nop, "a no-op was left behind")?;
        require(!data.op.always_terminates() || insn == function.terminator(block), "it is not last in its block")?;
        for &argument in data.arguments() {
            self.check_available(argument, block, self.positions[insn])?;
        }
        if function.stage == Stage::Allocated {
            return data.results().iter().try_for_each(|&result| self.check_available(result, block, 0));
        }
        for &result in data.results() {
            let kind = function.kind(result);
            require(
                kind == ValueKind::Result(insn) || matches!(kind, ValueKind::Register(_)),
                "a result is not its own",
            )?;
            require(!matches!(function.mode(result), Mode::QI | Mode::HI | Mode::BLK), "a result has a memory mode")?;
        }
        self.check_modes(insn)
    }

    fn check_modes(&self, insn: Insn) -> Verdict {
        let function = self.function;
        let data = &function[insn];
        let modes: Vec<Mode> = data.operands.iter().map(|&operand| function.mode(operand)).collect();
        let word = function.word_mode();
        let memory = data.access.mode;
        let holds = |value: Mode| value == memory || value.is_integer() && memory.is_integer() && memory < value;
        let fits = match (data.op, modes.as_slice()) {
            (Op::Opaque | Op::ThreadAddress, modes) => matches!(modes, [result, source] if result == source),
            (Op::Pure(code) | Op::Strict(code), [result, operands @ ..]) => suits_code(code, *result, operands),
            (Op::Load, &[value, address]) | (Op::Store, &[address, value]) => address == word && holds(value),
            (Op::Vector(_), _) => {
                data.arguments().len() >= crate::vector::SOURCES && function.mode(data.argument(0)) == word
            }
            (Op::VectorLength(_), modes) => modes == [word; 2],
            (Op::VectorPart(index), modes) => matches!(modes, [part, whole]
    if part.is_scalable() && whole.is_scalable() && part.bytes() * (u32::from(index) + 1) <= whole.bytes()),
            (Op::VectorJoin, modes) => matches!(modes, [whole, parts @ ..]
    if whole.is_scalable() && parts.iter().map(|part| part.bytes()).sum::<u32>() == whole.bytes()),
            (Op::BlockCopy, modes) => modes == [word; 3],
            (Op::BlockSet, modes) => modes == [word, Mode::SI, word],
            (Op::Branch(code), &[left, right]) => code.is_comparison() && left == right,
            (Op::Switch(_), modes) => matches!(modes, [Mode::SI | Mode::DI]),
            (Op::Pure(_) | Op::Load | Op::Store | Op::Branch(_), _) => false,
            (Op::Call(call), _) => {
                self.check_passed(data.results(), &function[call].signature.results)?;
                return self.check_passed(&data.arguments()[1..], &function[call].signature.parameters);
            }
            (Op::TailCall(call), _) => {
                return self.check_passed(&data.arguments()[1..], &function[call].signature.parameters);
            }
            (Op::Return, _) => return self.check_passed(data.arguments(), &function.signature.results),
            _ => true,
        };
        if fits { Ok(()) } else { Err(format!("the modes {modes:?} do not suit it")) }
    }

    fn check_passed(&self, values: &[Value], passed: &[Passed]) -> Verdict {
        let modes = values.iter().map(|&value| self.function.mode(value));
        require(modes.eq(passed.iter().map(|passed| passed.mode)), "the values do not match the signature")
    }
}

fn suits_code(code: Code, result: Mode, operands: &[Mode]) -> bool {
    use Code::*;
    match (code, operands) {
        (SignExtend | ZeroExtend, &[from]) => from.is_integer() && result.is_integer() && from < result,
        (Truncate, &[from]) => from.is_integer() && result.is_integer() && from > result,
        (FloatExtend, &[from]) => from.is_float() && result.is_float() && from < result,
        (FloatTruncate, &[from]) => from.is_float() && result.is_float() && from > result,
        (Float | UnsignedFloat, &[from]) => from.is_integer() && result.is_float(),
        (Fix | UnsignedFix, &[from]) => from.is_float() && result.is_integer(),
        // A half float's bits are the low ones of an SI value, whose others are unspecified.
        (Bitcast, &[from]) => from != result && from.bytes().max(4) == result.bytes().max(4),
        (Lo | Hi, &[from]) => from.bytes() == 2 * result.bytes(),
        (Concat, &[low, high]) => low == high && result.bytes() == 2 * low.bytes(),
        (IfThenElse, &[condition, then, otherwise]) => {
            matches!(condition, Mode::SI | Mode::DI) && then == result && otherwise == result
        }
        (_, &[left, right]) if code.is_comparison() => left == right && matches!(result, Mode::SI | Mode::DI),
        _ => {
            matches!(code.class(), CodeClass::Unary | CodeClass::Binary | CodeClass::Commutative | CodeClass::Ternary)
                && operands.len() == code.format().len()
                && operands.iter().all(|&mode| mode == result)
        }
    }
}
