//! RTL trees for allocated insns. They are built only while a split or a peephole is being tried.

use rcc_machine::{ArgumentKind, Code, Id, InsnCode, Mode, Register, RegisterSet, Rtx, Subject, TargetMachine};
use rcc_rtl::{Function, Insn, Op, Operands, Value, ValueKind};
use smallvec::SmallVec;

pub type Node = usize;

#[derive(Clone)]
struct NodeData {
    code: Code,
    mode: Mode,
    integer: i64,
    /// What a leaf is in the function. A computed constant is nothing there yet.
    value: Option<Value>,
    children: SmallVec<[Node; 3]>,
    /// Of memory, in bytes.
    alignment: u32,
}

pub struct Trees<'a> {
    machine: &'a TargetMachine<'a>,
    nodes: Vec<NodeData>,
    /// What is live before each of the insns that are shown, and after the last.
    pub live: SmallVec<[RegisterSet; 4]>,
}

impl<'a> Trees<'a> {
    pub fn new(machine: &'a TargetMachine<'a>) -> Trees<'a> {
        Trees { machine, nodes: Vec::new(), live: SmallVec::new() }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.live.clear();
    }

    pub fn add(&mut self, code: Code, mode: Mode, integer: i64, children: &[Node]) -> Node {
        self.nodes.push(NodeData { code, mode, integer, value: None, children: children.into(), alignment: 1 });
        self.nodes.len() - 1
    }

    fn leaf(&mut self, function: &Function, value: Value, mode: Mode) -> Node {
        let (code, integer) = match function.kind(value) {
            ValueKind::Register(register) => (Code::Reg, register.0.into()),
            ValueKind::Integer(integer) => (Code::ConstInt, integer),
            ValueKind::Bits(_) => (Code::ConstDouble, function.bits(value).unwrap_or(0) as i64),
            ValueKind::Symbol(..) => (Code::SymbolRef, 0),
            // A frame address has no register or offset yet, so no predicate passes it.
            _ => (Code::Scratch, 0),
        };
        let node = self.add(code, mode, integer, &[]);
        self.nodes[node].value = Some(value);
        node
    }

    /// The RTL of an insn, unless it is one that patterns know nothing of.
    pub fn of_insn(&mut self, function: &Function, insn: Insn, with_clobbers: bool) -> Option<Node> {
        let (machine, data) = (self.machine, &function[insn]);
        let code = match data.op {
            Op::Machine(code, _) => code,
            Op::Copy => {
                let sides = [data.result(), data.argument(0)].map(|value| self.leaf(function, value, data.access.mode));
                return Some(self.add(Code::Set, Mode::Void, 0, &sides));
            }
            _ => return None,
        };
        let pattern = &machine[machine[code].pattern];
        let mut operands = Vec::new();
        for (declared, place) in machine[pattern.operands].iter().zip(&machine[machine[code].operands]) {
            operands.push(match (place.result, place.argument.map(usize::from)) {
                (Some(result), _) => self.leaf(function, data.results()[usize::from(result)], declared.mode),
                (_, Some(slot)) if machine.arguments(code)[slot].kind == ArgumentKind::Base => {
                    let memory = self.memory(function, declared.mode, data.argument(slot), data.argument(slot + 1));
                    self.nodes[memory].alignment = data.access.alignment() as u32;
                    memory
                }
                (_, Some(slot)) => self.leaf(function, data.argument(slot), declared.mode),
                (None, None) => self.add(Code::Scratch, declared.mode, 0, &[]),
            });
        }
        let root = self.instantiate(&machine[pattern.rtl], &operands);
        let is_kept = |&effect: &Node| with_clobbers || self.code(effect) != Code::Clobber;
        let effects: SmallVec<[Node; 3]> = self.nodes[root].children.iter().copied().filter(is_kept).collect();
        Some(match (self.code(root), effects.as_slice()) {
            (Code::Parallel, &[only]) => only,
            (Code::Parallel, effects) => self.add(Code::Parallel, Mode::Void, 0, effects),
            _ => root,
        })
    }

    fn memory(&mut self, function: &Function, mode: Mode, base: Value, displacement: Value) -> Node {
        let word = function.word_mode();
        let parts = [base, displacement].map(|value| self.leaf(function, value, word));
        let address = match function.integer(displacement) {
            Some(0) => parts[0],
            Some(_) => self.add(Code::Plus, word, 0, &parts),
            None => self.add(Code::LoSum, word, 0, &parts),
        };
        self.add(Code::Mem, mode, 0, &[address])
    }

    /// A copy of static RTL with `operands` put in.
    pub fn instantiate(&mut self, rtx: &Rtx, operands: &[Node]) -> Node {
        let machine = self.machine;
        match rtx.code {
            Code::MatchOperand | Code::MatchScratch | Code::MatchDup => operands[rtx.value as usize],
            Code::Computed => {
                let integer = machine.evaluate(Id::new(rtx.value as usize), self, operands);
                self.add(Code::ConstInt, Mode::Void, integer, &[])
            }
            code => {
                let children = machine[rtx.children].iter().map(|child| self.instantiate(child, operands));
                let children: SmallVec<[Node; 3]> = children.collect();
                self.add(code, rtx.mode, rtx.value, &children)
            }
        }
    }

    /// The cheapest insn that does the RTL with the registers that it names and no others, and that insn's operands.
    pub fn recognize(&self, function: &mut Function, root: Node) -> Option<(InsnCode, Operands)> {
        let machine = self.machine;
        let mut best: Option<(InsnCode, Operands)> = None;
        machine.recognize(self, root, |pattern, nodes| {
            if let Some(code) = machine.choose_alternative(pattern, self, nodes)
                && best.as_ref().is_none_or(|best| machine[code].cost < machine[best.0].cost)
                && (machine.clobbers(code) & self.live[self.live.len() - 1]).is_empty()
                && let Some(operands) = self.flatten(function, code, nodes)
            {
                best = Some((code, operands));
            }
        });
        best
    }

    fn flatten(&self, function: &mut Function, code: InsnCode, nodes: &[Node]) -> Option<Operands> {
        let (results, arguments) = (self.machine.results(code), self.machine.arguments(code));
        let mut operands = Operands::new();
        for result in results {
            operands.push(self.value(function, (!result.is_scratch).then_some(nodes[usize::from(result.operand)])?)?);
        }
        for (index, slot) in arguments.iter().enumerate() {
            let node = nodes[usize::from(slot.operand)];
            match slot.kind {
                ArgumentKind::Base => {
                    let [base, displacement] = self.address(function, self.child(node, 0))?;
                    let is_allowed = arguments[index + 1].kind == ArgumentKind::Displacement { is_allowed: true };
                    let fits = function
                        .integer(displacement)
                        .map_or(is_allowed, |offset| offset == 0 || is_allowed && crate::riscv::is_small(offset));
                    operands.extend(fits.then_some([base, displacement])?);
                }
                ArgumentKind::Displacement { .. } => {}
                _ => operands.push(self.value(function, node)?),
            }
        }
        let (written, read) = operands.split_at(results.len());
        let is_overwritten =
            results.iter().zip(written).any(|(result, value)| result.is_early_clobber && read.contains(value));
        (!is_overwritten).then_some(operands)
    }

    fn address(&self, function: &mut Function, address: Node) -> Option<[Value; 2]> {
        let (base, displacement) = match (self.code(address), self.nodes[address].children.as_slice()) {
            (Code::Plus, &[base, offset]) if self.code(offset) == Code::ConstInt => {
                (base, self.value(function, offset)?)
            }
            (Code::LoSum, &[base, symbol]) if self.code(symbol) == Code::SymbolRef => {
                (base, self.value(function, symbol)?)
            }
            _ => (address, function.constant(function.word_mode(), 0)),
        };
        matches!(self.code(base), Code::Reg | Code::Scratch).then_some([self.value(function, base)?, displacement])
    }

    fn value(&self, function: &mut Function, node: Node) -> Option<Value> {
        let NodeData { code, integer, value, .. } = self.nodes[node];
        value.or_else(|| match code {
            Code::ConstInt => Some(function.constant(function.word_mode(), integer)),
            Code::Reg => Some(function.register(Register(integer as u8))),
            _ => None,
        })
    }
}

impl Subject for Trees<'_> {
    type Node = Node;

    fn code(&self, node: Node) -> Code {
        self.nodes[node].code
    }

    fn mode(&self, node: Node) -> Mode {
        self.nodes[node].mode
    }

    fn child(&self, node: Node, index: usize) -> Node {
        self.nodes[node].children.get(index).copied().unwrap_or(node)
    }

    fn integer(&self, node: Node) -> i64 {
        self.nodes[node].integer
    }

    /// It is too late to load anything into a register.
    fn is_value(&self, node: Node) -> bool {
        self.code(node) == Code::Reg
    }

    fn same(&self, left: Node, right: Node) -> bool {
        let (left, right) = (&self.nodes[left], &self.nodes[right]);
        (left.code, left.integer, left.children.len()) == (right.code, right.integer, right.children.len())
            && (matches!(left.code, Code::Reg | Code::ConstInt) || (left.mode, left.value) == (right.mode, right.value))
            && left.children.iter().zip(&right.children).all(|(&left, &right)| self.same(left, right))
    }

    fn alignment(&self, node: Node) -> u32 {
        self.nodes[node].alignment
    }

    fn arity(&self, node: Node) -> usize {
        self.nodes[node].children.len()
    }

    fn hard_register(&self, node: Node) -> Option<Register> {
        (self.code(node) == Code::Reg).then(|| Register(self.integer(node) as u8))
    }

    fn is_dead_before(&self, node: Node, position: usize) -> bool {
        self.hard_register(node).zip(self.live.get(position)).is_some_and(|(register, live)| !live.contains(register))
    }
}
