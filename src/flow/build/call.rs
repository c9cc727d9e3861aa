//! Calls and builtins. A small callee is inlined, for what it tells of its result.

use rcc_base::Location;
use rcc_front::{
    AccessMode, Builtin, ExpressionId, ExpressionKind, FunctionId, Linkage, SignatureForm, StatementId, StatementKind,
    Type,
};
use smallvec::SmallVec;

use super::{Builder, Targets};
use crate::graph::{Call, EventKind, Node, Value};

/// The most nodes that an inlined function may have, and how many such may be inside each other.
const INLINED_SIZE: usize = 64;
const INLINED_DEPTH: usize = 3;

impl Builder<'_> {
    pub(super) fn call(
        &mut self,
        callee: ExpressionId,
        written: &[ExpressionId],
        ty: Type,
        location: Location,
    ) -> Value {
        let unit = self.unit;
        let callee = unit.chosen_callee(callee);
        let function = unit.direct_callee(callee);
        let target = self.expression(callee);
        if function.is_none() {
            self.event(EventKind::Load { pointer: target, size: 0 }, location);
        }
        let has_prototype =
            unit.types.signature(unit[callee].ty).is_some_and(|it| it.form != SignatureForm::Unprototyped);
        let library = if has_prototype { unit.library_callee(callee) } else { None };
        let is_visible = library.is_none() && function.is_some_and(|it| unit[it].body.is_some());
        // Another argument may be what sets the object.
        let has_effects =
            written.iter().any(|&argument| unit[argument].flags.has(rcc_front::ExpressionFlags::SIDE_EFFECTS));
        for (position, &argument) in written.iter().enumerate() {
            if !is_visible
                && !has_effects
                && let Some(object) = self.root(argument)
                && self.only_reads(callee, position)
            {
                let contents = self.contents(object);
                self.event(EventKind::Shown(contents), location);
            }
        }
        let argument = |&argument: &ExpressionId| match unit[argument].kind {
            // A function that can be seen may well ignore it.
            ExpressionKind::Load(place) if is_visible => self.load(place, false),
            _ => self.expression(argument),
        };
        let mut arguments: SmallVec<[Value; 4]> = written.iter().map(argument).collect();
        let (mut written, mut stated_size) = (SmallVec::from(written), None);
        if library != function.and_then(|it| unit[it].library)
            && let Some(name) = library
        {
            let checks = match name {
                "sprintf" | "vsprintf" => 1..3,
                "snprintf" | "vsnprintf" => 2..4,
                "fprintf" | "vfprintf" => 1..2,
                "printf" | "vprintf" => 0..1,
                _ => written.len() - 1..written.len(),
            };
            stated_size = (checks.len() == 2).then(|| arguments[checks.end - 1]);
            arguments.drain(checks.clone());
            written.drain(checks);
        }
        let id = self.graph.calls.next_key();
        let result = self.value(Node::Result(id), ty);
        self.graph.calls.push(Call { callee, library, arguments: arguments.clone(), written, result, stated_size });
        self.event(EventKind::Call(id), location);
        if function.is_some_and(|it| unit[it].attributes.noreturn) {
            self.depart(None);
        } else if let Some(function) = function
            && is_visible
            && has_prototype
            && self.is_worth_inlining(function, arguments.len())
        {
            return self.inline(function, &arguments, ty);
        } else {
            self.graph.blocks[self.block].may_stop |= is_visible || function.is_none();
        }
        result
    }

    /// Whether a callee says that it reads what an argument points to, and does not write it first.
    fn only_reads(&self, callee: ExpressionId, position: usize) -> bool {
        let (unit, types) = (self.unit, &self.unit.types);
        let stated = unit
            .contract(callee)
            .and_then(|it| it.accesses.iter().find(|access| access.pointer == position && !access.is_from_array));
        let parameter = types.signature(unit[callee].ty).and_then(|it| types.parameters(it).get(position));
        let is_const = parameter.and_then(|&it| types.pointee(it)).is_some_and(|it| it.is_const() && !it.is_volatile());
        let ignores_memory = unit.direct_callee(callee).is_some_and(|it| unit[it].attributes.is_const);
        stated.map_or(is_const && !ignores_memory, |access| {
            matches!(access.mode, AccessMode::ReadOnly | AccessMode::ReadWrite)
        })
    }

    fn is_worth_inlining(&mut self, id: FunctionId, arguments: usize) -> bool {
        let function = &self.unit[id];
        let Some(body) = &function.body else { return false };
        if id == self.function
            || self.inlined.len() == INLINED_DEPTH
            || self.inlined.contains(&id)
            || self.is_large()
            || body.parameters.len() != arguments
        {
            return false;
        }
        let is_inlinable = self.shared.is_inlinable[id].unwrap_or_else(|| {
            let is_final =
                function.symbol.linkage == Linkage::Internal || function.is_inline && !function.symbol.is_weak;
            is_final
                && !function.attributes.noinline
                && super::can_follow(function)
                && self.spend_on_statement(body.block, INLINED_SIZE).is_some()
        });
        self.shared.is_inlinable[id] = Some(is_inlinable);
        is_inlinable
    }

    /// What is left of a budget after the nodes of a statement. Loops and jumps cost too much.
    fn spend_on_statement(&self, statement: StatementId, budget: usize) -> Option<usize> {
        let (unit, budget) = (self.unit, budget.checked_sub(1)?);
        match unit[statement].kind {
            StatementKind::Empty | StatementKind::Return(None) => Some(budget),
            StatementKind::Asm(asm) => unit[asm].labels.is_empty().then_some(budget),
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => self.spend(value, budget),
            StatementKind::Declare(object) => match unit[object].initializer {
                rcc_front::Initializer::Automatic { stores, .. } => {
                    unit[stores].iter().try_fold(budget, |left, store| self.spend(store.value, left))
                }
                _ => Some(budget),
            },
            StatementKind::Block(list) => {
                unit[list].iter().try_fold(budget, |left, &inner| self.spend_on_statement(inner, left))
            }
            StatementKind::If { condition, then, otherwise } => [then]
                .into_iter()
                .chain(otherwise)
                .try_fold(self.spend(condition, budget)?, |left, arm| self.spend_on_statement(arm, left)),
            StatementKind::DoWhile { body, condition, .. } if unit.constant(condition) == Some(0) => {
                self.spend_on_statement(body, budget)
            }
            _ => None,
        }
    }

    fn spend(&self, expression: ExpressionId, budget: usize) -> Option<usize> {
        let (unit, mut left) = (self.unit, Some(budget.checked_sub(1)?));
        match unit[expression].kind {
            ExpressionKind::CompoundLiteral(_) => return None,
            ExpressionKind::Statements { statements, value } => {
                let left =
                    unit[statements].iter().try_fold(left?, |left, &inner| self.spend_on_statement(inner, left))?;
                return value.map_or(Some(left), |value| self.spend(value, left));
            }
            _ => unit.for_each_operand(expression, |operand| left = left.and_then(|left| self.spend(operand, left))),
        }
        left
    }

    fn inline(&mut self, function: FunctionId, arguments: &[Value], ty: Type) -> Value {
        let (end, result, unknown) = (self.new_block(), self.new_variable(ty), self.value(Node::Unknown, ty));
        let Some(body) = &self.unit[function].body else { return unknown };
        self.write(result, unknown);
        for (&parameter, &argument) in self.unit[body.parameters].iter().zip(arguments) {
            self.set_whole(parameter, argument);
        }
        let outer =
            std::mem::replace(&mut self.targets, Targets { on_return: Some((end, result)), ..Targets::default() });
        self.inlined.push(function);
        self.statement(body.block);
        self.inlined.pop();
        self.targets = outer;
        self.fall_into(end);
        self.read(result)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ExpressionId],
        ty: Type,
        location: Location,
    ) -> Value {
        // The checker has already folded these where it does not optimize, and the warnings must not differ.
        match (builtin, arguments) {
            (Builtin::ConstantP, _) => return self.constant(0, ty),
            (Builtin::ObjectSize | Builtin::DynamicObjectSize, &[_, kind]) => {
                return self.constant(if self.unit.constant(kind) < Some(2) { u128::MAX } else { 0 }, ty);
            }
            _ => {}
        }
        let values: SmallVec<[Value; 4]> = arguments.iter().map(|&argument| self.expression(argument)).collect();
        match builtin {
            Builtin::Expect | Builtin::AssumeAligned | Builtin::CheckedIndex | Builtin::CheckedLength => {
                return values[0];
            }
            Builtin::Alloca => {
                let address = self.value(Node::Stack(values[0], None), ty);
                self.event(EventKind::Allocate(address), location);
                return address;
            }
            Builtin::AtomicLoad
            | Builtin::AtomicStore
            | Builtin::AtomicExchange
            | Builtin::AtomicCompareExchange
            | Builtin::AtomicFetchThen(_)
            | Builtin::AtomicThenFetch(_) => {
                let size = self.unit.types.pointee(self.unit[arguments[0]].ty).map_or(0, |it| self.unit.types.size(it));

                self.event(EventKind::Load { pointer: values[0], size }, location);
                self.event(EventKind::Hidden, location);
            }
            Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp | Builtin::Return => self.depart(None),
            _ if arguments.iter().any(|&it| self.unit.types.is_pointer(self.unit[it].ty)) => {
                self.event(EventKind::Hidden, location)
            }
            _ => {}
        }
        self.value(Node::Unknown, ty)
    }
}
