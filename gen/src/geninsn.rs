//! Makes an insn of each alternative of a `define_insn`: its slots, its properties and its attributes.

use rcc_base::Diagnostic;
use rcc_machine::{
    ArgumentKind, Code, Constraint, ConstraintSet, Expression, GroupWord, Id, Insn, InsnArgument, InsnFlags,
    InsnOperand, InsnResult, Machine, Mode, OperandRole, Pattern, Register, RegisterClass, RegisterRole, RegisterSet,
    Rtx, Span, Transfer, TransferKind,
};

use crate::Generator;
use crate::condition::{Scope, Term};
use crate::genattr::{Settings, Values};
use crate::genoperands::{Place, Placement, count_alternatives, placements};
use crate::genoutput::{self, Output};
use crate::pattern::{Source, Tree};
use crate::syntax::{Node, Result};

/// How many insns one alternative may become.
const SPLIT_LIMIT: usize = 64;

/// One insn, before it is added.
pub struct Alternative<'s> {
    pub source: &'s Source,
    pub number: usize,
    /// The mode of a register, if that matters because some operand may be a group.
    word: Option<Mode>,
    /// Indexed by operand number, as is `operands`.
    pub placements: Vec<Placement>,
    pub operands: Vec<InsnOperand>,
    pub results: Vec<InsnResult>,
    pub arguments: Vec<InsnArgument>,
}

pub fn alternatives(
    generator: &mut Generator<'_>,
    source: &Source,
    pattern: Id<Pattern>,
    template: &Node,
    attributes: Option<&Node>,
) -> Result<Span<Insn>> {
    let count = count_alternatives(&source.operands)?;
    let texts = genoutput::alternative_texts(template, count)?;
    let settings = Settings::parse(generator, attributes, texts.len())?;
    let first = generator.machine.insns.len();
    for (number, text) in texts.into_iter().enumerate() {
        let mut combinations = vec![Vec::new()];
        for operand in 0..source.operands.len() {
            let choices = placements(
                generator,
                &source.operands,
                operand,
                number,
                genoutput::prints_only_as_zero(text, operand),
            )?;
            let extended = combinations
                .iter()
                .flat_map(|chosen| choices.iter().map(|choice| [chosen, std::slice::from_ref(choice)].concat()));
            combinations = extended.collect();
            if combinations.len() > SPLIT_LIMIT {
                return Err(source
                    .rtl
                    .error("these constraints allow too many combinations; write some as alternatives"));
            }
        }
        for placements in combinations {
            for (word, width_test) in word_modes(generator, &placements)? {
                let target_test = generator.and(source.target_test, width_test);
                if generator.is_impossible(target_test) {
                    continue;
                }
                let alternative = Alternative::new(generator, source, (number, word), placements.clone())?;
                for (text, test) in genoutput::for_each_xlen(generator, text, template)? {
                    let test = generator.and(target_test, test);
                    if !generator.is_impossible(test) {
                        let output = genoutput::parse(generator, &alternative, &text, template)?;
                        alternative.add(generator, pattern, test, output, settings.clone())?;
                    }
                }
            }
        }
    }
    Ok(Span::new(first, generator.machine.insns.len() - first))
}

fn asks_for_pair(machine: &Machine, placement: &Placement) -> bool {
    placement.place == Place::Register && placement.constraints.iter().all(|&id| machine[id].is_pair)
}

/// Whether an operand fills one register or two depends on XLEN, so an insn that may have a pair is made for each.
fn word_modes(generator: &mut Generator<'_>, placements: &[Placement]) -> Result<Vec<(Option<Mode>, Term)>> {
    if !placements.iter().any(|placement| asks_for_pair(generator.machine, placement)) {
        return Ok(vec![(None, Expression::TRUE)]);
    }
    let mut case = |word, test| Ok((Some(word), generator.compile_text(test, Default::default(), Scope::Target)?));
    Ok(vec![case(Mode::SI, "!TARGET_64BIT")?, case(Mode::DI, "TARGET_64BIT")?])
}

fn constraint_set(generator: &mut Generator<'_>, constraints: &[Id<Constraint>]) -> Id<ConstraintSet> {
    let set = ConstraintSet { members: generator.share(constraints) };
    Id::new(generator.share(&[set]).range().start)
}

impl<'s> Alternative<'s> {
    fn new(
        generator: &mut Generator<'_>,
        source: &'s Source,
        (number, word): (usize, Option<Mode>),
        placements: Vec<Placement>,
    ) -> Result<Alternative<'s>> {
        let operand = |placement: &Placement| InsnOperand {
            result: None,
            argument: None,
            constraints: constraint_set(generator, &placement.constraints),
        };
        let operands = placements.iter().map(operand).collect();
        let mut this =
            Alternative { source, number, word, placements, operands, results: Vec::new(), arguments: Vec::new() };
        for (index, declared) in source.operands.iter().enumerate() {
            let Placement { place, is_early_clobber, .. } = this.placements[index];
            if declared.is_written() && place == Place::Register {
                let (constraints, is_scratch) =
                    (this.operands[index].constraints, declared.role == OperandRole::Scratch);
                this.operands[index].result = Some(this.results.len() as u8);
                for (word, constraints) in this.words(generator, index, constraints)? {
                    let mode = if word.is_alone() { declared.mode } else { this.word.unwrap_or_default() };
                    this.results.push(InsnResult {
                        operand: index as u8,
                        mode,
                        constraints,
                        is_early_clobber,
                        is_scratch,
                        word,
                    });
                }
            }
        }
        (0..source.operands.len()).try_for_each(|index| this.add_arguments(generator, index))?;
        Ok(this)
    }

    /// The slots of a register operand, with the constraints of each. An operand of no mode fills all of its pair.
    fn words(
        &self,
        generator: &mut Generator<'_>,
        index: usize,
        first: Id<ConstraintSet>,
    ) -> Result<Vec<(GroupWord, Id<ConstraintSet>)>> {
        let declared = &self.source.operands[index];
        let count = match self.word {
            Some(word) if asks_for_pair(generator.machine, &self.placements[index]) => match declared.mode {
                Mode::Void => 2,
                mode => mode.bytes().div_ceil(word.bytes()),
            },
            _ => 1,
        };
        match count {
            1 => Ok(vec![(GroupWord::ALONE, first)]),
            2 => {
                let general = generator.named("constraint", "r", declared.location)?;
                let second = constraint_set(generator, &[general]);
                Ok(vec![(GroupWord { index: 0, count: 2 }, first), (GroupWord { index: 1, count: 2 }, second)])
            }
            _ => {
                Err(Diagnostic::error(declared.location, format!("on RV32 a pair cannot hold mode {}", declared.mode)))
            }
        }
    }

    fn add_arguments(&mut self, generator: &mut Generator<'_>, index: usize) -> Result<()> {
        let (declared, own) = (&self.source.operands[index], self.operands[index].constraints);
        let tied_to = |output: usize| match self.operands[output] {
            InsnOperand { result: Some(first), .. } => {
                let words = (first..)
                    .zip(&self.results[first.into()..])
                    .take_while(|(_, it)| usize::from(it.operand) == output);
                Ok(words.map(|(result, it)| (ArgumentKind::Tied(result), it.constraints, it.word)).collect())
            }
            _ => Err(Diagnostic::error(
                declared.location,
                format!("operand {index} is tied to operand {output}, which is not a register"),
            )),
        };
        let slots = match self.placements[index].place {
            Place::Register if declared.is_written() => return Ok(()),
            Place::Nowhere => return Ok(()),
            Place::Register => {
                let words = self.words(generator, index, own)?.into_iter();
                words.map(|(word, constraints)| (ArgumentKind::Register, constraints, word)).collect()
            }
            Place::RegisterOrZero => vec![(ArgumentKind::RegisterOrZero, own, GroupWord::ALONE)],
            Place::Immediate => vec![(ArgumentKind::Immediate, own, GroupWord::ALONE)],
            Place::Tied(output) => tied_to(output)?,
            Place::Memory => {
                let is_allowed =
                    self.placements[index].constraints.iter().any(|&id| generator.machine[id].allows_displacement);
                let base = generator.named("constraint", "r", declared.location)?;
                vec![
                    (ArgumentKind::Base, constraint_set(generator, &[base]), GroupWord::ALONE),
                    (ArgumentKind::Displacement { is_allowed }, own, GroupWord::ALONE),
                ]
            }
        };
        self.operands[index].argument = Some(self.arguments.len() as u8);
        self.arguments.extend(slots.into_iter().map(|(kind, constraints, word)| InsnArgument {
            operand: index as u8,
            kind,
            constraints,
            word,
        }));
        Ok(())
    }

    fn add(
        &self,
        generator: &mut Generator<'_>,
        pattern: Id<Pattern>,
        test: Term,
        output: Output,
        mut settings: Settings,
    ) -> Result<()> {
        self.suggest_attributes(generator, &output, &mut settings);
        let Values { kind, cost, length, enabled, class } = settings
            .values(generator, self.number)
            .map_err(|name| self.source.rtl.error(format!("attribute '{name}' must be a constant")))?;
        let has_registers = self.has_registers(generator);
        let test = generator.and(test, enabled);
        let test = generator.and(test, has_registers);
        if generator.is_impossible(test) {
            return Ok(());
        }
        let transfer = self.transfer(generator.machine);
        let is_move = generator.machine.attribute_value("type", "move") == Some(kind as usize)
            && !generator.is_extension
            && self.is_recast();
        let disparagement = self.placements.iter().map(|placement| i64::from(placement.disparagement)).sum::<i64>();
        let insn = Insn {
            pattern,
            alternative: self.number as u8,
            guard: generator.guard(test),
            results: generator.share(&self.results),
            arguments: generator.share(&self.arguments),
            operands: generator.share(&self.operands),
            clobbers: self.clobbers(generator),
            flags: self.flags(is_move || matches!(transfer, Some((TransferKind::Copy, _))), output.must_split),
            reversed: None,
            template: output.lines,
            kind,
            cost: cost.saturating_add(disparagement).clamp(0, 10_000) as u16,
            length: length.clamp(0, 10_000) as u16,
            class,
        };
        let insn = generator.machine.add(insn);
        generator.machine.add_all(transfer.map(|(kind, mode)| Transfer { kind, mode, insn }));
        Ok(())
    }

    /// What the pattern and its opcodes imply, for attributes that the insn does not set.
    fn suggest_attributes(&self, generator: &mut Generator<'_>, output: &Output, settings: &mut Settings) {
        let mode = self.source.operands.first().map_or("none", |operand| operand.mode.name());
        for (attribute, value) in [("type", output.type_name.as_str()), ("mode", mode)] {
            if let Some(value) = generator.machine.attribute_value(attribute, value) {
                settings.suggest(generator, attribute, value as i64);
            }
        }
        settings.suggest(generator, "length", output.length.into());
        if let Some(latency) = output.latency {
            settings.suggest(generator, "latency", latency.into());
        }
    }

    /// The condition that every operand's class has registers.
    fn has_registers(&self, generator: &mut Generator<'_>) -> Term {
        let mut all = Expression::TRUE;
        for placement in self
            .placements
            .iter()
            .filter(|placement| matches!(placement.place, Place::Register | Place::RegisterOrZero))
        {
            let any = placement
                .constraints
                .iter()
                .fold(Expression::FALSE, |any, &id| generator.or(any, generator.machine[id].class));
            if !generator.conjuncts(all).contains(&any) {
                all = generator.and(all, any);
            }
        }
        all
    }

    fn has_groups(&self) -> bool {
        let words = self.results.iter().map(|slot| slot.word).chain(self.arguments.iter().map(|slot| slot.word));
        words.into_iter().any(|word| !word.is_alone())
    }

    fn is_memory(&self, tree: &Tree) -> bool {
        tree.code == Code::Mem || tree.operand().is_some_and(|number| self.placements[number].place == Place::Memory)
    }

    fn flags(&self, is_copy: bool, must_split: bool) -> InsnFlags {
        let rtl = &self.source.rtl;
        let has = |code| rtl.any(&|node| node.code == code);
        let reads_memory = |tree: &Tree| tree.any(&|node| self.is_memory(node));
        let mut flags = InsnFlags {
            loads: false,
            stores: false,
            is_volatile: has(Code::UnspecVolatile) || has(Code::TrapIf),
            is_branch: has(Code::Return),
            is_call: has(Code::Call),
            is_copy,
            has_groups: self.has_groups(),
            must_split,
        };
        for effect in rtl.effects() {
            match (effect.code, effect.children.as_slice()) {
                (Code::Set | Code::Clobber, [destination, sources @ ..]) => {
                    flags.stores |= self.is_memory(destination);
                    flags.is_branch |= destination.code == Code::Pc;
                    flags.loads |= sources.iter().chain(&destination.children).any(reads_memory);
                }
                _ => flags.loads |= reads_memory(effect),
            }
        }
        flags
    }

    /// The hard registers that the pattern sets or clobbers.
    fn hard_writes(&self) -> RegisterSet {
        let writes = self.source.rtl.effects().iter().filter(|effect| matches!(effect.code, Code::Set | Code::Clobber));
        let hard = writes.map(|effect| &effect.children[0]).filter(|destination| destination.code == Code::Reg);
        hard.map(|register| Register(register.value as u8)).collect()
    }

    /// The same, as a class with no name.
    fn clobbers(&self, generator: &mut Generator<'_>) -> Option<Id<RegisterClass>> {
        let registers = self.hard_writes();
        let class = RegisterClass { name: Span::EMPTY, registers, ..generator.machine[RegisterClass::NO_REGS] };
        (!registers.is_empty()).then(|| Id::new(generator.share(&[class]).range().start))
    }

    /// Whether the insn only gives a register's value another mode.
    fn is_recast(&self) -> bool {
        let is_recast = |value: &Tree| {
            matches!(value.code, Code::SignExtend | Code::Bitcast) && value.children[0].operand().is_some()
        };
        self.source.rtl.single_set().is_some_and(|(_, value)| is_recast(value))
            && self.results.len() == 1
            && matches!(self.arguments[..], [InsnArgument { kind: ArgumentKind::Register, .. }])
    }

    /// What kind of move the insn is, if it is nothing else and has its slots in the usual order.
    fn transfer(&self, machine: &Machine) -> Option<(TransferKind, Mode)> {
        let (destination, source) = self.source.rtl.single_set()?;
        if !self.results.iter().all(|result| !result.is_scratch) {
            return None;
        }
        let (to, from) = (destination.operand()?, source.operand()?);
        let kind = match (self.placements[to].place, self.placements[from].place) {
            (Place::Register, Place::Register) => TransferKind::Copy,
            (Place::Register, Place::Memory) => TransferKind::Load,
            (Place::Memory, Place::Register | Place::RegisterOrZero) if to < from => TransferKind::Store,
            _ => return None,
        };
        // The allocator knows nothing of what a move clobbers, so that may only be what it never allocates.
        let is_fixed = |register| {
            machine.register_uses.iter().any(|row| row.role == RegisterRole::Fixed && row.registers.contains(register))
        };
        (self.source.condition == Expression::TRUE && !self.has_groups() && self.hard_writes().iter().all(is_fixed))
            .then_some((kind, destination.mode))
    }
}

/// Finds the opposite of each conditional branch from the insn `first` on.
pub fn link_reversed_branches(machine: &mut Machine, first: usize) {
    let branches: Vec<_> = machine
        .rows::<Insn>()
        .skip(first)
        .filter(|(_, insn)| insn.flags.is_branch)
        .map(|(id, &insn)| (id, insn))
        .collect();
    for (id, insn) in &branches {
        let is_opposite = |other: &Insn| {
            let (own, theirs) = (&machine[insn.pattern], &machine[other.pattern]);
            (insn.guard, own.condition) == (other.guard, theirs.condition)
                && (&machine[insn.arguments], &machine[insn.results])
                    == (&machine[other.arguments], &machine[other.results])
                && machine[own.operands] == machine[theirs.operands]
                && differences(machine, &machine[own.rtl], &machine[theirs.rtl]) == Some(1)
        };
        machine.row_mut(*id).reversed = branches.iter().find(|(_, other)| is_opposite(other)).map(|&(other, _)| other);
    }
}

/// How many conditions of `if_then_else` are reversed from one tree to the other, if nothing else differs.
fn differences(machine: &Machine, left: &Rtx, right: &Rtx) -> Option<usize> {
    if (left.code, left.mode, left.value, left.children.len())
        != (right.code, right.mode, right.value, right.children.len())
    {
        return None;
    }
    let mut total = 0;
    for (index, (left_child, right_child)) in machine[left.children].iter().zip(&machine[right.children]).enumerate() {
        let is_condition = left.code == Code::IfThenElse && index == 0 && left_child.code.is_comparison();
        let is_reversed = is_condition
            && left_child.code.reversed(machine[left_child.children][0].mode.is_float()) == right_child.code;
        let code = if is_reversed { right_child.code } else { left_child.code };
        total += usize::from(is_reversed) + differences(machine, &Rtx { code, ..*left_child }, right_child)?;
    }
    Some(total)
}
