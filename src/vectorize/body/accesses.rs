//! The loads and stores of a turn.

use rcc_machine::{Code, Mode};
use rcc_opt::loops::linear::Term;
use rcc_rtl::{Insn, Op, ValueKind};

use super::Body;
use crate::graph::{Class, Kind, MASK, Node, NodeData, Nodes};
use crate::program::{Access, Outcome, Walk, refusal};

impl Body<'_> {
    pub(super) fn access(&mut self, insn: Insn) -> Outcome<()> {
        let (function, aliases) = (self.around.function, self.around.aliases);
        let (data, scalar) = (&function[insn], function[insn].access);
        let is_store = data.op == Op::Store;
        if scalar.alignment() < scalar.mode.bytes().into() {
            return Err(refusal("an element may be misaligned", None));
        } else if scalar.mode.bits() > 64 {
            return Err(refusal("it moves a type that no vector holds", None));
        }
        let walk = self.walk(data.argument(0));
        let is_fixed = walk.as_ref().is_some_and(|walk| walk.step.as_constant() == Some(0));
        if is_store && is_fixed {
            return Err(refusal("every turn stores to one place; a local variable in its stead would help", None));
        }
        let is_safe = !is_store && walk.as_ref().is_some_and(|walk| self.is_within_object(walk, scalar.mode));
        let guard = if is_safe { None } else { self.paths.mask(self.block) };
        let earlier = if is_store { None } else { self.earlier_load(&walk, scalar, guard) };
        let is_scalar = is_fixed && guard.is_none() && (is_safe || self.leaving.is_none());
        let mode = if is_scalar { function.mode(data.result()) } else { scalar.mode };
        let node = match earlier.filter(|&node| self.program.graph[node].mode == mode) {
            Some(node) => node,
            None => {
                let mut operands = Nodes::new();
                if is_store {
                    let value = self.node(data.argument(1))?;
                    let value = self.program.graph.resize(value, scalar.mode, false);
                    operands.push(self.program.graph.vector(value));
                }
                operands.extend(self.address(insn, &walk, is_scalar)?);
                let (access, class) =
                    (self.program.accesses.len(), if is_scalar { Class::Scalar } else { Class::Vector });
                let kind = if is_store { Kind::Store { access, fields: 1 } } else { Kind::Load { access, fields: 1 } };
                let node = self.program.graph.add(NodeData { kind, mode, class, operands, guard });
                let reference = if is_store { aliases.written(function, insn) } else { aliases.read(function, insn) };

                let (stage, location, trims) = (self.stage, data.location, !is_safe && !is_scalar && !is_store);
                self.program.accesses.push(Access { node, is_store, scalar, walk, reference, stage, trims, location });
                self.places.push((self.block, self.leaving));
                if is_scalar && mode.is_integer() && scalar.mode < mode {
                    self.program
                        .graph
                        .learn(node, rcc_rtl::analysis::Known::extended(mode, scalar.mode.bits(), scalar.signed));
                }
                node
            }
        };
        if !is_store {
            let value = self.program.graph.resize(node, function.mode(data.result()), scalar.signed);
            self.nodes.insert(data.result(), value);
        }
        Ok(())
    }

    /// The address of the first lane and any stride, or else a base and the offsets from it.
    fn address(&mut self, insn: Insn, walk: &Option<Walk>, is_scalar: bool) -> Outcome<Nodes> {
        let data = &self.around.function[insn];
        if let Some(walk) = walk {
            let (mut operands, stride) = (Nodes::from_slice(&[self.cursor(walk)]), self.stride(walk));
            if !is_scalar && stride.as_constant() != Some(data.access.mode.bytes().into()) {
                operands.push(self.program.form(&stride));
            }
            return Ok(operands);
        }
        let (address, zero) = (self.node(data.argument(0))?, self.program.word_constant(0));
        let graph = &mut self.program.graph;
        Ok(Nodes::from_slice(&match graph.as_operation(address, Code::Plus) {
            _ if graph.is_scalar(address) && data.op == Op::Store => {
                return Err(refusal("every turn stores to one place", None));
            }
            _ if graph.is_scalar(address) => [address, zero],
            Some([offsets, base]) if graph.is_scalar(base) => [base, offsets],
            _ => [zero, address],
        }))
    }

    /// Whether every turn could load there without a fault.
    fn is_within_object(&self, walk: &Walk, mode: Mode) -> bool {
        let size = match walk.base.as_term().map(|term| self.evolutions.terms.get(term)) {
            Some(&Term::Address(ValueKind::Frame(slot, _))) => self.around.function[slot].size,
            Some(&Term::Address(ValueKind::Symbol(symbol, _)))
                if !self.around.context.module[symbol].may_be_absent() =>
            {
                self.around.context.module[symbol].size
            }
            _ => return false,
        };
        let most = self.count.as_ref().map_or(u64::MAX, |count| count.2);
        let inner = walk.inner.as_ref().map(|(_, step, last)| (step, last.as_constant().map(|last| last as u64)));
        let (mut low, mut high) = (i128::from(walk.base.constant), i128::from(walk.base.constant));
        for (step, last) in [(&walk.step, Some(most))].into_iter().chain(inner) {
            let Some(travel) =
                step.as_constant().zip(last).and_then(|(step, last)| i128::from(step).checked_mul(last.into()))
            else {
                return false;
            };
            (low, high) = (low.saturating_add(travel.min(0)), high.saturating_add(travel.max(0)));
        }
        low >= 0 && high.saturating_add(mode.bytes().into()) <= size.into()
    }

    /// A load of the same place that has every lane of this one, if no store on the way here can have changed that.
    fn earlier_load(&self, walk: &Option<Walk>, scalar: rcc_rtl::Access, guard: Option<Node>) -> Option<Node> {
        let (accesses, graph) = (&self.program.accesses, &self.program.graph);
        let is_same = |other: &Access| {
            !other.is_store
                && (&other.walk, other.scalar, other.stage) == (walk, scalar, self.stage)
                && graph[other.node].guard.is_none_or(|mask| Some(mask) == guard)
        };
        let index = accesses.iter().rposition(is_same)?;
        if walk.is_none() {
            return None;
        }
        let is_on_the_way =
            |later: usize| accesses[later].is_store && self.paths.may_lead(self.places[later].0, self.block);
        // A store on another path was no concern of the earlier load's, but the source does not order it with this one.
        let missed = |earlier: usize| {
            accesses[earlier].is_store && !self.paths.may_lead(self.places[earlier].0, self.places[index].0)
        };
        (!(index..accesses.len()).any(is_on_the_way) && !(0..index).any(|it| missed(it) && is_on_the_way(it)))
            .then_some(accesses[index].node)
    }

    /// The test for leaving early is made in lanes beyond the one that leaves, where it must neither fault nor raise a flag.
    pub(super) fn guard_early_loads(&mut self) -> Outcome<()> {
        let mut is_early = vec![false; self.program.accesses.len()];
        let (mut pending, mut seen) = (Vec::from_iter(self.leaving), rustc_hash::FxHashSet::default());
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            pending.extend(self.program.graph.inputs(node));
            let data = self.program.graph[node].clone();
            match data.kind {
                Kind::Load { access, .. } if self.program.accesses[access].trims => {
                    if data.operands.len() > 1 {
                        let reason = "whether it is left early depends on a load that might fault in a later turn";
                        return Err(refusal(reason, Some(self.program.accesses[access].location)));
                    }
                    is_early[access] = true;
                    if let Some(left) = self.places[access].1 {
                        let stays = self.program.graph.not(left);
                        let guard = self.program.graph.both(data.guard, stays);
                        let guarded = self.program.graph.guarded(node, Some(guard));
                        self.program.graph.alias(node, guarded);
                    }
                }
                Kind::Operation(code) if self.around.context.options.trapping_math => self.keep_quiet(node, code)?,
                _ => {}
            }
        }
        self.program.accesses.iter_mut().zip(is_early).for_each(|(access, is_early)| access.trims = is_early);
        Ok(())
    }

    fn keep_quiet(&mut self, node: Node, code: Code) -> Outcome<()> {
        let graph = &mut self.program.graph;
        let data = graph[node].clone();
        let is_float = data.mode.is_float() || data.operands.iter().any(|&it| graph[it].mode.is_float());
        let only_moves_bits = matches!(code, Code::Neg | Code::Abs | Code::Copysign | Code::IfThenElse | Code::Bitcast);
        if !is_float || only_moves_bits || code.is_quiet_comparison() {
            return Ok(());
        } else if !matches!(code, Code::Lt | Code::Le | Code::Gt | Code::Ge) {
            let reason = "whether it is left early depends on arithmetic that might raise a flag in a later turn; \
                          '-fno-trapping-math' would allow that";
            return Err(refusal(reason, None));
        }
        let mut numbers = data.guard;
        for &operand in &data.operands {
            if !matches!(graph[operand].kind, Kind::Constant(0)) {
                let is_number = graph.plain(Code::Eq, MASK, &[operand, operand]);
                numbers = Some(graph.both(numbers, is_number));
            }
        }
        if let Some(numbers) = numbers.filter(|&it| Some(it) != data.guard) {
            let careful = graph.guarded(node, Some(numbers));
            let quiet = graph.both(Some(numbers), careful);
            graph.alias(node, quiet);
        }
        Ok(())
    }
}
