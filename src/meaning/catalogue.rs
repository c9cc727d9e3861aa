//! The added instructions that may be selected by their meaning, each with a formula for everything that it gives.

use rcc_machine::{
    ArgumentKind, Code, ConstraintSet, Field, FieldKind, GroupWord, Id, InsnCode, Leaf, Leaves, Meaning, Mode,
    OpcodeId, Register, RegisterSet, Rtx, TargetMachine, Term, TermKind,
};

use crate::formula::{Formula, Graph, Kind, NodeId};

/// A field of no more values than this has each of them tried. The value of any other comes from the code's constants.
const MOST_LISTED_VALUES: i64 = 64;
const MOST_COMBINATIONS: usize = 4096;

#[derive(Clone, PartialEq, Debug)]
pub enum Place {
    /// An x register, whose value has this mode.
    Word(Mode),
    Pair,
    /// One of these registers, each of which holds two words.
    Held(RegisterSet),
    /// With all its values, if they are few.
    Immediate(Option<Vec<i64>>),
}

#[derive(Clone)]
pub struct Output {
    /// Of the inputs, in the order of the insn's arguments. It has the width of its register.
    pub formula: Formula,
    /// Its position among the insn's results, and where it is. A branch has none.
    pub result: Option<(usize, Place)>,
    /// Of a branch: the formula says when it is not taken.
    pub is_reversed: bool,
    /// What the formula's methods of these names say, which searches ask often.
    pub operation_count: usize,
    pub is_choice: bool,
    pub is_narrow: bool,
    pub(crate) routine: Option<crate::routine::Routine>,
}

impl Output {
    fn new(formula: Formula, result: Option<(usize, Place)>, is_reversed: bool) -> Output {
        Output {
            is_choice: result.is_some() && formula.is_choice(),
            is_narrow: formula.is_narrow(),
            operation_count: formula.operation_count(),
            routine: crate::routine::Routine::of(&formula),
            formula,
            result,
            is_reversed,
        }
    }
}

#[derive(Clone)]
pub struct Instruction {
    pub code: InsnCode,
    pub inputs: Vec<Place>,
    /// The position of an input whose register is overwritten.
    pub tied: Option<usize>,
    pub outputs: Vec<Output>,
    pub cost: u32,
    /// About how many operations a spelling of it may take.
    pub size: usize,
    /// Of the inputs, if it is an opcode's.
    pub fields: Vec<Field>,
    /// A vendor has dozens of instructions, most of which their shapes find. So the only constants that it is
    /// tried with in registers are factors.
    pub is_vendors: bool,
}

impl Instruction {
    /// How many ways there are to fill the immediates whose values are listed.
    pub fn combinations(&self) -> usize {
        self.inputs
            .iter()
            .map(|place| if let Place::Immediate(Some(values)) = place { values.len() } else { 1 })
            .product()
    }

    pub fn register_count(&self) -> usize {
        self.inputs.iter().filter(|place| !matches!(place, Place::Immediate(_))).count()
    }

    /// The wide registers that it uses.
    pub fn held(&self) -> RegisterSet {
        let places =
            self.inputs.iter().chain(self.outputs.iter().filter_map(|output| Some(&output.result.as_ref()?.1)));
        places.fold(
            RegisterSet::EMPTY,
            |all, place| if let Place::Held(registers) = place { all | *registers } else { all },
        )
    }

    /// Whether the immediates may have these values. Registers have `None`.
    pub fn accepts(&self, machine: &TargetMachine, values: &[Option<i64>]) -> bool {
        let pattern = &machine[machine[self.code].pattern];
        if !self.fields.is_empty() {
            let fits = |field: &Field, value: i64| match field.kind {
                FieldKind::Integer => field.store(value, machine.target.isa.xlen).is_some(),
                FieldKind::Keyword => machine.is_keyword(field, value),
                _ => true,
            };
            return self.fields.iter().zip(values).all(|(field, value)| value.is_none_or(|value| fits(field, value)));
        }
        let mut leaves: Vec<Leaf> = machine[pattern.operands].iter().map(|operand| Leaf::Value(operand.mode)).collect();
        let slots = machine.arguments(self.code).iter().filter(|slot| slot.word.index == 0);
        for (slot, value) in slots.zip(values).filter(|(slot, _)| slot.kind == ArgumentKind::Immediate) {
            let leaf = &mut leaves[usize::from(slot.operand)];
            *leaf = Leaf::Integer(value.unwrap_or_default());
            if !machine.satisfies_any(slot.constraints, &Leaves, *leaf) {
                return false;
            }
        }
        machine.check_operands(pattern, &Leaves, &leaves).is_ok()
    }
}

fn spelling_size(formula: &Formula) -> usize {
    let weight = |kind: Kind| match kind {
        Kind::Operation(Code::Popcount | Code::Clz | Code::Ctz | Code::Bswap) => 24,
        Kind::Operation(_) | Kind::Lookup(_) => 3,
        _ => 0,
    };
    formula.nodes.iter().map(|node| weight(node.kind)).sum()
}

/// A vendor has hundreds of instructions on packed lanes, which scalar code hardly ever spells.
fn is_left_to_vectorizer(machine: &TargetMachine, meaning: &Meaning) -> bool {
    !machine[meaning.pattern].wins_ties && meaning.opcode.is_some_and(|opcode| machine.packed_rule(opcode).is_some())
}

pub fn instructions(machine: &TargetMachine) -> Vec<Instruction> {
    let insns = machine
        .meanings
        .iter()
        .flat_map(|meaning| machine[meaning.pattern].insns().ids().map(move |code| (meaning, code)));
    insns
        .filter(|&(meaning, code)| machine.holds(machine[code].guard) && !is_left_to_vectorizer(machine, meaning))
        .filter_map(|(meaning, code)| instruction(machine, meaning, code))
        .collect()
}

/// For each enabled pattern that has a meaning, whether it can be selected by that.
pub fn verdicts(machine: &TargetMachine) -> Vec<(Id<rcc_machine::Pattern>, bool)> {
    let catalogued = instructions(machine);
    let enabled = machine.meanings.iter().filter(|meaning| machine.holds(machine[meaning.pattern].guard));
    enabled
        .filter(|meaning| !is_left_to_vectorizer(machine, meaning))
        .map(|meaning| (meaning.pattern, catalogued.iter().any(|it| machine[it.code].pattern == meaning.pattern)))
        .collect()
}

/// What an opcode that writes one register gives it, as a function of [its inputs](rcc_machine::Machine::opcode_inputs).
pub fn result_of(machine: &TargetMachine, opcode: OpcodeId) -> Option<Formula> {
    let (mut translator, inputs) = with_inputs(machine, opcode);
    let [(Some(_), result)] = translator.opcode(opcode, &inputs)?[..] else { return None };
    Some(translator.graph.extract(result))
}

/// The same for any term that reads the opcode's operands.
pub fn formula_of(machine: &TargetMachine, opcode: OpcodeId, term: &Term) -> Option<Formula> {
    let (mut translator, inputs) = with_inputs(machine, opcode);
    translator.bind(opcode, &inputs);
    let value = translator.term(term)?;
    Some(translator.graph.extract(value))
}

fn with_inputs<'a>(machine: &'a TargetMachine<'a>, opcode: OpcodeId) -> (Translator<'a>, Vec<NodeId>) {
    let mut translator = Translator { machine, graph: Graph::default(), operands: Vec::new() };
    let fields: Vec<&Field> = machine.opcode_fields(opcode).collect();
    let place = |index: usize| match fields[index].kind {
        FieldKind::Register => Place::Word(machine.target.word_mode()),
        _ => Place::Immediate(None),
    };
    let inputs = machine.opcode_inputs(opcode).into_iter().enumerate();
    let inputs: Vec<NodeId> = inputs.map(|(number, index)| translator.input(number, &place(index))).collect();
    (translator, inputs)
}

pub fn double_word(machine: &TargetMachine) -> Mode {
    if machine.target.is_64_bit() { Mode::TI } else { Mode::DI }
}

fn place(machine: &TargetMachine, constraints: Id<ConstraintSet>, word: GroupWord, mode: Mode) -> Option<Place> {
    let registers = machine.registers(constraints);
    if machine.holds_wide(constraints) {
        Some(Place::Held(registers))
    } else if !word.is_alone() {
        Some(Place::Pair)
    } else {
        let mode = if mode == Mode::Void { machine.target.word_mode() } else { mode };
        let is_general = !(registers & RegisterSet::INTEGER).is_empty();
        (is_general && (Mode::SI..=machine.target.word_mode()).contains(&mode)).then_some(Place::Word(mode))
    }
}

fn listed_values(machine: &TargetMachine, field: &Field) -> Option<Vec<i64>> {
    if field.kind == FieldKind::Keyword {
        return Some(machine[field.keywords].iter().map(|keyword| keyword.value).chain(field.default).collect());
    }
    let (low, high) = field.written_range();
    let fits = |&value: &i64| field.store(value, machine.target.isa.xlen).is_some();
    (high.checked_sub(low)? / i64::from(field.alignment) < MOST_LISTED_VALUES)
        .then(|| (low..=high).filter(fits).collect())
}

fn instruction(machine: &TargetMachine, meaning: &Meaning, code: InsnCode) -> Option<Instruction> {
    let declared = &machine[machine[meaning.pattern].operands];
    let fields: Vec<Field> = meaning.opcode.map_or(Vec::new(), |opcode| {
        machine
            .opcode_inputs(opcode)
            .into_iter()
            .map(|index| machine[machine[machine[opcode].operands][index].field])
            .collect()
    });
    let slots: Vec<_> = machine.arguments(code).iter().filter(|slot| slot.word.index == 0).collect();
    let input = |(index, slot): (usize, &&rcc_machine::InsnArgument)| match slot.kind {
        ArgumentKind::Immediate => {
            Some(Place::Immediate(fields.get(index).and_then(|field| listed_values(machine, field))))
        }
        _ => place(machine, slot.constraints, slot.word, declared[usize::from(slot.operand)].mode),
    };
    let inputs: Vec<Place> = slots.iter().enumerate().map(input).collect::<Option<_>>()?;

    let mut translator = Translator { machine, graph: Graph::default(), operands: Vec::new() };
    let nodes: Vec<NodeId> = inputs.iter().enumerate().map(|(index, place)| translator.input(index, place)).collect();
    let values = match meaning.opcode {
        Some(opcode) => translator.opcode(opcode, &nodes)?,
        None => translator
            .pattern(&machine[machine[meaning.pattern].rtl], slots.iter().map(|slot| slot.operand.into()).zip(nodes))?,
    };

    let mut outputs = Vec::new();
    for (operand, value) in values {
        let Some(operand) = operand else {
            for (is_reversed, test) in [(false, Code::Ne), (true, Code::Eq)] {
                let holds = translator.graph.with_constant(test, value, 0);
                outputs.push(Output::new(translator.graph.extract(holds), None, is_reversed));
            }
            continue;
        };
        let mut results = machine.results(code).iter().filter(|slot| slot.word.index == 0).enumerate();
        let (position, slot) = results.find(|(_, slot)| usize::from(slot.operand) == operand)?;
        let place = place(machine, slot.constraints, slot.word, Mode::Void)?;
        let whole = translator.graph.resize(value, translator.width(&place), true);
        outputs.push(Output::new(translator.graph.extract(whole), Some((position, place)), false));
    }

    let size = outputs.iter().map(|output| spelling_size(&output.formula)).max()?;
    let (cost, is_vendors) = (machine[code].cost.into(), !machine[meaning.pattern].wins_ties);
    let tied = slots.iter().position(|slot| matches!(slot.kind, ArgumentKind::Tied(_)));
    let mut instruction = Instruction { code, inputs, tied, outputs, cost, size, fields, is_vendors };
    for index in (0..instruction.inputs.len()).rev() {
        if instruction.combinations() > MOST_COMBINATIONS && matches!(instruction.inputs[index], Place::Immediate(_)) {
            instruction.inputs[index] = Place::Immediate(None);
        }
    }
    Some(instruction)
}

/// The number of the pattern's operand that is written, or `None` for a branch, and the value.
type Effect = (Option<usize>, NodeId);

struct Translator<'a> {
    machine: &'a TargetMachine<'a>,
    graph: Graph,
    /// The value of each operand of the opcode or the pattern that is read, and whether it is a number.
    operands: Vec<(usize, NodeId, bool)>,
}

impl Translator<'_> {
    fn width(&self, place: &Place) -> Mode {
        match place {
            Place::Word(_) => self.machine.target.word_mode(),
            Place::Pair | Place::Held(_) => double_word(self.machine),
            Place::Immediate(_) => Mode::DI,
        }
    }

    fn input(&mut self, index: usize, place: &Place) -> NodeId {
        self.graph.input(index, self.width(place))
    }

    fn read(&mut self, operand: usize, mode: Mode) -> Option<NodeId> {
        let &(_, node, is_number) = self.operands.iter().find(|known| known.0 == operand)?;
        (mode.is_integer() && (is_number || mode <= self.graph[node].mode)).then(|| self.graph.resize(node, mode, true))
    }

    /// `None` unless the modes are as the evaluator wants them.
    fn operation(&mut self, code: Code, mode: Mode, operands: &[NodeId]) -> Option<NodeId> {
        use Code::*;
        let modes: Vec<Mode> = operands.iter().map(|&operand| self.graph[operand].mode).collect();
        let suits = match code {
            SignExtend | ZeroExtend => modes[0] <= mode,
            Truncate | Lo => modes[0] >= mode,
            Hi => modes[0].bits() == 2 * mode.bits(),
            Concat => modes[0] == modes[1] && 2 * modes[0].bits() == mode.bits(),
            IfThenElse => modes[1..] == [mode; 2],
            Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert | ZeroExtract | SignExtract => modes[0] == mode,
            _ if code.is_comparison() => modes[0] == modes[1],
            _ => code.is_operation() && modes.iter().all(|&other| other == mode),
        };
        (suits && mode.is_integer()).then(|| self.graph.operation(code, mode, operands))
    }

    fn bind(&mut self, opcode: OpcodeId, inputs: &[NodeId]) {
        let fields: Vec<&Field> = self.machine.opcode_fields(opcode).collect();
        let operands = self.machine.opcode_inputs(opcode).into_iter().zip(inputs);
        self.operands =
            operands.map(|(index, &node)| (index, node, fields[index].kind != FieldKind::Register)).collect();
    }

    fn opcode(&mut self, opcode: OpcodeId, inputs: &[NodeId]) -> Option<Vec<Effect>> {
        let machine = self.machine;
        if let Some(model) = machine.model_of(opcode) {
            let formulas = machine[machine[model].formulas].iter().map(|stored| Formula::load(machine, stored));
            return Some(
                formulas
                    .enumerate()
                    .map(|(number, formula)| (Some(number), self.graph.apply(&formula, inputs)))
                    .collect(),
            );
        }
        self.bind(opcode, inputs);
        let mut effects = Vec::new();
        machine[machine[opcode].semantics]
            .iter()
            .try_for_each(|effect| self.effect(opcode, effect, None, &mut effects))?;
        Some(effects)
    }

    fn effect(
        &mut self,
        opcode: OpcodeId,
        effect: &Term,
        condition: Option<NodeId>,
        effects: &mut Vec<Effect>,
    ) -> Option<()> {
        let machine = self.machine;
        match (effect.kind, &machine[effect.operands]) {
            (TermKind::Operation(Code::Parallel), all) => {
                all.iter().try_for_each(|one| self.effect(opcode, one, condition, effects))
            }
            (TermKind::Operation(Code::If), [test, inner]) if condition.is_none() => {
                let test = self.term(test)?;
                self.effect(opcode, inner, Some(test), effects)
            }
            (TermKind::Operation(Code::Set), [Term { kind: TermKind::Pc, .. }, target]) => {
                let is_plain_target = matches!(
                    &machine[target.operands],
                    [Term { kind: TermKind::Pc, .. }, Term { kind: TermKind::Operand(_), .. }]
                );
                effects.push((None, condition?));
                (is_plain_target && target.kind == TermKind::Operation(Code::Plus) && effects.len() == 1).then_some(())
            }
            (TermKind::Operation(Code::Set), [Term { kind: TermKind::Operand(index), .. }, source]) => {
                let number = machine.opcode_outputs(opcode).iter().position(|&output| output == usize::from(*index));
                let mut value = self.term(source)?;
                if let Some(condition) = condition {
                    let old = self.operands.iter().find(|known| known.0 == usize::from(*index))?.1;
                    let operands = [condition, self.graph.resize(value, self.graph[old].mode, true), old];
                    value = self.graph.operation(Code::IfThenElse, self.graph[old].mode, &operands);
                }
                let is_first_write = effects.iter().all(|earlier| earlier.0 != number);
                is_first_write.then(|| effects.push((number, value)))
            }
            _ => None,
        }
    }

    fn term(&mut self, term: &Term) -> Option<NodeId> {
        let (machine, mode) = (self.machine, term.mode_on(&self.machine.target));
        match term.kind {
            TermKind::Operand(index) => self.read(index.into(), mode),
            TermKind::Register(Register::ZERO) => Some(self.graph.integer(mode, 0)),
            TermKind::Integer(integer) => Some(self.graph.integer(mode, integer)),
            TermKind::Operation(code) => {
                let operands: Vec<NodeId> =
                    machine[term.operands].iter().map(|operand| self.term(operand)).collect::<Option<_>>()?;
                self.operation(code, mode, &operands)
            }
            _ => None,
        }
    }

    fn pattern(&mut self, rtl: &Rtx, inputs: impl Iterator<Item = (usize, NodeId)>) -> Option<Vec<Effect>> {
        let machine = self.machine;
        self.operands = inputs.map(|(operand, node)| (operand, node, true)).collect();
        let effects = if rtl.code == Code::Parallel { &machine[rtl.children] } else { std::slice::from_ref(rtl) };
        let sets = effects.iter().filter(|effect| effect.code == Code::Set).map(|set| &machine[set.children]);
        sets.map(|set| Some((Some(set[0].value as usize), self.rtx(&set[1], set[0].mode)?))).collect()
    }

    /// `expected` is the mode of whatever states none.
    fn rtx(&mut self, rtx: &Rtx, expected: Mode) -> Option<NodeId> {
        let mode = if rtx.mode == Mode::Void { expected } else { rtx.mode };
        match rtx.code {
            Code::MatchOperand | Code::MatchDup => self.read(rtx.value as usize, mode),
            Code::ConstInt => Some(self.graph.integer(mode, rtx.value)),
            code => {
                let children = &self.machine.machine[rtx.children];
                let stated = children.iter().map(|child| child.mode).find(|&mode| mode != Mode::Void);
                let inner = if code.is_comparison() { stated? } else { mode };
                let operands: Vec<NodeId> =
                    children.iter().map(|child| self.rtx(child, inner)).collect::<Option<_>>()?;
                self.operation(code, mode, &operands)
            }
        }
    }
}
