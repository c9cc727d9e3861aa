//! Patterns with two effects, such as a load that also steps its pointer.
//!
//! Two insns of a block that share an operand are shown to the recognizer as one `parallel`. If a pattern matches, it
//! takes the place of the *anchor*, and the *partner*, which is pure, moves there.

use rcc_machine::{Action, ArgumentKind, Code, InsnArgument, InsnCode, Mode, Subject};
use rcc_rtl::{Insn, InsnData, Op, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use super::graph::{Graph, Node};

/// Of a value's users, only this many are tried against each other.
const MOST_USERS: usize = 8;

pub struct Pair {
    pub partner: Insn,
    pub code: InsnCode,
    /// The anchor is a branch, and the pattern has the opposite condition.
    pub is_reversed: bool,
    /// Each with the insn in whose tree it is.
    pub operands: SmallVec<[(Insn, Node); 8]>,
}

struct Parallel<'a>([Graph<'a>; 2]);

/// A node of one side, or `None` for the whole.
type SideNode = Option<(usize, Node)>;

impl Subject for Parallel<'_> {
    type Node = SideNode;

    fn code(&self, node: SideNode) -> Code {
        node.map_or(Code::Parallel, |(side, node)| self.0[side].code(node))
    }

    fn mode(&self, node: SideNode) -> Mode {
        node.map_or(Mode::Void, |(side, node)| self.0[side].mode(node))
    }

    fn child(&self, node: SideNode, index: usize) -> SideNode {
        Some(node.map_or((index, Node::Set), |(side, node)| (side, self.0[side].child(node, index))))
    }

    fn integer(&self, node: SideNode) -> i64 {
        node.map_or(0, |(side, node)| self.0[side].integer(node))
    }

    fn is_value(&self, node: SideNode) -> bool {
        node.is_some_and(|(side, node)| self.0[side].is_value(node))
    }

    fn same(&self, left: SideNode, right: SideNode) -> bool {
        left == right
            || matches!((left, right), (Some((_, Node::Value(left))), Some((_, Node::Value(right)))) if left == right)
    }

    fn alignment(&self, node: SideNode) -> u32 {
        node.map_or(1, |(side, node)| self.0[side].alignment(node))
    }

    fn arity(&self, node: SideNode) -> usize {
        if node.is_none() { 2 } else { 0 }
    }
}

impl Selector<'_, '_, '_> {
    /// Finds the pairs of the current block, and takes their partners off the stack.
    pub(super) fn find_pairs(&mut self) {
        let block = self.builder.block;
        // Each pair has a pure insn.
        if !self.builder[block].insns.iter().any(|&insn| matches!(self.builder[insn].op, Op::Pure(_))) {
            return;
        }
        let insns = self.builder[block].insns.clone();
        let positions: FxHashMap<Insn, usize> = insns.iter().copied().zip(0..).collect();
        let mut users: FxHashMap<Value, SmallVec<[Insn; 4]>> = FxHashMap::default();
        users.reserve(2 * insns.len());
        for &insn in &insns {
            for &argument in
                self.builder[insn].arguments().iter().filter(|&&argument| self.builder.is_variable(argument))
            {
                users.entry(argument).or_default().push(insn);
            }
        }
        let mut taken: FxHashMap<Insn, bool> = FxHashMap::default();
        for &anchor in &insns {
            let data = &self.builder[anchor];
            if !matches!(data.op, Op::Load | Op::Store | Op::Pure(_))
                || !data.access.is_plain()
                || taken.contains_key(&anchor)
            {
                continue;
            }
            let can_move = |partner: Insn| {
                let is_earlier = |value: &Value| match self.builder.kind(*value) {
                    ValueKind::Result(insn) => {
                        positions.get(&insn).is_none_or(|&position| position < positions[&anchor])
                    }
                    _ => true,
                };
                let first_user = users.get(&self.builder[partner].result()).map(|users| users[0]);
                self.builder[partner].arguments().iter().all(is_earlier)
                    && first_user.is_none_or(|user| positions[&user] > positions[&anchor])
            };
            // An access that steps its base would need a copy of it for the accesses that follow.
            let is_stepped_too_soon = |partner: Insn| {
                let mut others = users.get(&data.argument(0)).into_iter().flatten().filter(|&&user| user != partner);
                !matches!(data.op, Op::Pure(_)) && others.any(|user| positions[user] > positions[&anchor])
            };
            let neighbours = data.arguments().iter().filter_map(|argument| users.get(argument));
            let pair = neighbours
                .flat_map(|users| users.iter().copied().take(MOST_USERS))
                .filter(|&partner| partner != anchor && !taken.contains_key(&partner))
                .filter(|&partner| matches!(self.builder[partner].op, Op::Pure(_)) && can_move(partner))
                .filter(|&partner| !self.is_only_displacement(partner, &users))
                .filter(|&partner| !is_stepped_too_soon(partner))
                .find_map(|partner| self.match_pair(anchor, partner));
            let address = self.builder.kind(data.argument(0));
            let pair = pair.or_else(|| {
                let ValueKind::Result(step) = address else { return None };
                let is_stepped = matches!(self.builder[anchor].op, Op::Load | Op::Store)
                    && matches!(self.builder[step].op, Op::Pure(_))
                    && positions.contains_key(&step)
                    && !taken.contains_key(&step)
                    && users[&self.builder[step].result()][0] == anchor;
                if is_stepped { self.match_stepped_access(anchor, step) } else { None }
            });
            if let Some(pair) = pair {
                taken.extend([(anchor, false), (pair.partner, true)]);
                self.pairs.insert(anchor, pair);
            }
        }
        let branch = insns[insns.len() - 1];
        if let Some(pair) = self.match_counting_branch(branch, &users)
            && !taken.contains_key(&pair.partner)
        {
            taken.insert(pair.partner, true);
            self.pairs.insert(branch, pair);
        }
        self.builder[block].insns.retain(|insn| taken.get(insn) != Some(&true));
    }

    /// Whether the insn adds a constant that its users, which are all accesses, would add for nothing.
    fn is_only_displacement(&self, insn: Insn, users: &FxHashMap<Value, SmallVec<[Insn; 4]>>) -> bool {
        let data = &self.builder[insn];
        let is_access = |&user: &Insn| {
            matches!(self.builder[user].op, Op::Load | Op::Store) && self.builder[user].argument(0) == data.result()
        };
        data.op == Op::Pure(Code::Plus)
            && self.builder.integer(data.argument(1)).is_some()
            && users
                .get(&data.result())
                .is_some_and(|users| users.len() == self.uses[data.result()] as usize && users.iter().all(is_access))
    }

    /// A branch on a counter that has just been stepped. The effects of a pattern read the old state, so it tests the
    /// counter as it was.
    fn match_counting_branch(&mut self, branch: Insn, users: &FxHashMap<Value, SmallVec<[Insn; 4]>>) -> Option<Pair> {
        let mut test = self.builder[branch].clone();
        let Op::Branch(code) = test.op else { return None };
        let ValueKind::Result(step) = self.builder.kind(test.argument(0)) else { return None };
        let data = &self.builder[step];
        if data.op != Op::Pure(Code::Plus) || data.block != test.block || users[&data.result()][..] != [branch] {
            return None;
        }
        let (stepped, counter, amount) = (data.result(), data.argument(0), self.builder.integer(data.argument(1))?);
        let mut forms = vec![[stepped, test.argument(1)]];
        if let (Code::Eq | Code::Ne, Some(limit)) = (code, self.builder.integer(test.argument(1))) {
            let mode = self.builder.mode(counter);
            forms.push([counter, self.builder.constant(mode, limit.wrapping_sub(amount))]);
        }

        self.is_visible[stepped] = true;
        let mut tests = forms.iter().flat_map(|operands| [(code, operands), (code.reversed(false), operands)]);
        let pair = tests.find_map(|(tested, operands)| {
            test.rewrite(Op::Branch(tested), operands);
            let pair = self.match_sides([(branch, &test), (step, &self.builder[step])])?;
            let needs_sum = pair.operands.iter().any(|operand| operand.1 == Node::Value(stepped));
            (!needs_sum).then_some(Pair { is_reversed: tested != code, ..pair })
        });
        self.is_visible[stepped] = false;
        pair
    }

    /// An access whose address is also kept, as in `*++p`. The pattern has to spell that address out in both effects.
    fn match_stepped_access(&mut self, access: Insn, step: Insn) -> Option<Pair> {
        let address = self.builder[step].result();
        self.is_visible[address] = true;
        let pair = if self.uses[address] > 1 { self.match_pair(access, step) } else { None };
        self.is_visible[address] = false;
        pair.filter(|pair| {
            let needs_address = |slot: &InsnArgument| slot.kind == ArgumentKind::Base;
            pair.operands.iter().all(|operand| operand.1 != Node::Value(address))
                && !self.context.machine.arguments(pair.code).iter().any(needs_address)
        })
    }

    fn match_pair(&self, anchor: Insn, partner: Insn) -> Option<Pair> {
        self.match_sides([anchor, partner].map(|insn| (insn, &self.builder[insn])))
    }

    /// The anchor is first.
    fn match_sides(&self, [first, second]: [(Insn, &InsnData); 2]) -> Option<Pair> {
        let (anchor, partner) = (first.0, second.0);
        let machine = self.context.machine;
        let mut best: Option<Pair> = None;
        for sides in [[first, second], [second, first]] {
            let subject = Parallel(sides.map(|(insn, root)| Graph { root, ..self.graph(insn) }));
            machine.recognize(&subject, None, |pattern, nodes| {
                if matches!(machine[pattern].action, Action::Insns(_))
                    && let Some(code) = machine.choose_alternative(pattern, &subject, nodes)
                    && best.as_ref().is_none_or(|best| machine[code].cost < machine[best.code].cost)
                {
                    let operands =
                        nodes.iter().map(|node| node.map_or((anchor, Node::Set), |(side, node)| (sides[side].0, node)));
                    best = Some(Pair { partner, code, is_reversed: false, operands: operands.collect() });
                }
            });
        }
        let apart = |insn| self.choose(insn).map_or(u32::MAX / 2, |choice| choice.price);
        best.filter(|pair| u32::from(machine[pair.code].cost) <= apart(anchor) + apart(partner))
    }
}
