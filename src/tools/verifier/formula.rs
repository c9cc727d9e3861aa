//! Expressions over a pattern's operands, which can be evaluated or handed to a solver.

use std::rc::Rc;

use rcc_machine::evaluate::evaluate;
use rcc_machine::{Action, Code, Leaf, Leaves, Mode, Rtx, StepInput, TargetMachine};

use super::sample::Sample;
use rcc_simulator::float::FloatState;

pub type Outcome<T> = Result<T, &'static str>;

#[derive(Debug)]
pub enum Node {
    /// The value of that operand. For one in memory, its address.
    Input(usize),
    Constant(u128),
    Operation(Code, Vec<Formula>),
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub mode: Mode,
    pub node: Rc<Node>,
}

/// One thing that a pattern does.
pub enum Effect {
    Set { operand: usize, value: Formula },
    Store { address: Formula, value: Formula },
    Branch { condition: Formula },
}

impl Formula {
    pub fn new(mode: Mode, node: Node) -> Formula {
        Formula { mode, node: Rc::new(node) }
    }

    pub fn constant(mode: Mode, value: i64) -> Formula {
        Formula::new(mode, Node::Constant(value as u128 & mode.mask()))
    }

    pub fn operation(code: Code, mode: Mode, operands: Vec<Formula>) -> Formula {
        Formula::new(mode, Node::Operation(code, operands))
    }

    /// The mode of the bits that mean something: a half float's fill only a part of an SI value.
    pub fn specified_mode(&self) -> Mode {
        match &*self.node {
            Node::Operation(Code::Bitcast, from) if from[0].mode == Mode::HF => Mode::HI,
            _ => self.mode,
        }
    }

    /// Truncates or sign-extends an integer.
    pub fn resized(self, mode: Mode) -> Formula {
        match self.mode.bits().cmp(&mode.bits()) {
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Less => Formula::operation(Code::SignExtend, mode, vec![self]),
            std::cmp::Ordering::Greater => Formula::operation(Code::Truncate, mode, vec![self]),
        }
    }

    pub fn evaluate(&self, inputs: &[u128], load: &mut impl FnMut(u64, Mode) -> u128) -> Outcome<u128> {
        let bits = match &*self.node {
            Node::Input(operand) => inputs[*operand],
            Node::Constant(bits) => *bits,
            Node::Operation(code, operands) => {
                let values =
                    operands.iter().map(|operand| operand.evaluate(inputs, load)).collect::<Outcome<Vec<_>>>()?;
                let from = operands.first().map_or(Mode::Void, |first| first.mode);
                let plain = || evaluate(*code, self.mode, from, &values).map(|outcome| outcome.bits);
                let bits = match code {
                    Code::Mem => Some(load(values[0] as u64, self.mode)),
                    _ => plain()
                        .or_else(|| FloatState::default().operation(*code, self.mode, from, &values).map(u128::from)),
                };
                bits.ok_or("it forms an address that only the linker knows")?
            }
        };
        Ok(bits & self.mode.mask())
    }
}

impl Sample {
    /// What the pattern's RTL says.
    pub fn effects(&self, machine: &TargetMachine) -> Outcome<Vec<Effect>> {
        let rtl = &machine[machine[self.claim.pattern].rtl];
        let parts = if rtl.code == Code::Parallel { &machine[rtl.children] } else { std::slice::from_ref(rtl) };
        let parts = parts.iter().filter(|part| !matches!(part.code, Code::Clobber | Code::Use));
        parts.map(|part| self.effect(machine, part)).collect()
    }

    fn effect(&self, machine: &TargetMachine, effect: &Rtx) -> Outcome<Effect> {
        let (Code::Set, [destination, source]) = (effect.code, &machine[effect.children]) else {
            return Err("its RTL does not say what it does");
        };
        if destination.code == Code::Pc {
            let (Code::IfThenElse, [condition, ..]) = (source.code, &machine[source.children]) else {
                return Err("it is a jump");
            };
            return Ok(Effect::Branch { condition: self.formula(machine, condition, Mode::SI)? });
        }
        let place = self.formula(machine, destination, Mode::Void)?;
        let value = self.formula(machine, source, place.mode)?.resized(place.mode);
        match &*place.node {
            Node::Input(operand) => Ok(Effect::Set { operand: *operand, value }),
            Node::Operation(Code::Mem, address) => Ok(Effect::Store { address: address[0].clone(), value }),
            _ => Err("it writes a part of a register"),
        }
    }

    fn operand(&self, machine: &TargetMachine, number: usize, mode: Mode) -> Outcome<Formula> {
        Ok(match self.leaves[number] {
            Leaf::Value(mode) | Leaf::Register(mode, _) => Formula::new(mode, Node::Input(number)),
            Leaf::Integer(_) if self.ranges[number].is_some() => {
                Formula::new(Mode::DI, Node::Input(number)).resized(mode)
            }
            Leaf::Integer(value) => Formula::constant(mode, value),
            Leaf::Float(mode, bits) => Formula::constant(mode, bits),
            Leaf::Memory(mode) | Leaf::AlignedMemory(mode, _) => {
                Formula::operation(Code::Mem, mode, vec![Formula::new(machine.target.word_mode(), Node::Input(number))])
            }
            Leaf::Symbol | Leaf::Label => return Err("it forms an address that only the linker knows"),
        })
    }

    fn stated_mode(&self, machine: &TargetMachine, rtx: &Rtx) -> Mode {
        let is_operand = matches!(rtx.code, Code::MatchOperand | Code::MatchDup);
        if is_operand { machine[machine[self.claim.pattern].operands][rtx.value as usize].mode } else { rtx.mode }
    }

    /// `expected` is the mode of whatever states none.
    fn formula(&self, machine: &TargetMachine, rtx: &Rtx, expected: Mode) -> Outcome<Formula> {
        let mode = Some(self.stated_mode(machine, rtx)).filter(|&mode| mode != Mode::Void).unwrap_or(expected);
        match rtx.code {
            Code::MatchOperand | Code::MatchDup => self.operand(machine, rtx.value as usize, mode),
            Code::ConstInt | Code::ConstDouble => Ok(Formula::constant(mode, rtx.value)),
            Code::Unspec | Code::UnspecVolatile | Code::Call | Code::Reg => Err("its RTL does not say what it does"),
            code => {
                let children = &machine[rtx.children];
                let stated =
                    children.iter().map(|child| self.stated_mode(machine, child)).find(|&mode| mode != Mode::Void);
                let inner = match code {
                    Code::Mem => machine.target.word_mode(),
                    _ if code.is_comparison() => stated.unwrap_or(machine.target.word_mode()),
                    _ => mode,
                };
                let operand = |(index, child)| {
                    self.formula(machine, child, if code == Code::IfThenElse && index == 0 { Mode::SI } else { inner })
                };
                Ok(Formula::operation(code, mode, children.iter().enumerate().map(operand).collect::<Outcome<_>>()?))
            }
        }
    }

    /// What an expander's operations compute.
    pub fn expansion(&self, machine: &TargetMachine) -> Outcome<Formula> {
        let Action::Expand(steps) = machine[self.claim.pattern].action else { return Err("it is no expander") };
        let mut results: Vec<Formula> = Vec::new();
        for step in &machine[steps] {
            let input = |input: &StepInput| match *input {
                StepInput::Operand(number) => {
                    let declared = machine[machine[self.claim.pattern].operands][usize::from(number)].mode;
                    self.operand(machine, number.into(), if declared == Mode::Void { step.mode } else { declared })
                }
                StepInput::Step(index) => Ok(results[usize::from(index)].clone()),
                StepInput::Constant { mode, value } => {
                    Ok(Formula::constant(mode, machine.evaluate(value, &Leaves, &self.leaves)))
                }
            };
            let mut inputs = machine[step.inputs].iter().map(input).collect::<Outcome<Vec<_>>>()?;
            results.push(if step.code == Code::Set {
                inputs.remove(0)
            } else {
                Formula::operation(step.code, step.mode, inputs)
            });
        }
        results.pop().ok_or("it expands to nothing")
    }
}
