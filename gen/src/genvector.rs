//! What code generation is told of vector opcodes: their roles, their costs and their intrinsics.

use rcc_machine::{
    ElementKind, Guard, Id, Intrinsic, IntrinsicAction, Opcode, OpcodeId, PairMethod, Relation, RoundingParameter,
    TypeForm, TypeWord, VectorCost, VectorRole, VectorRoleHolder,
};

use crate::Generator;
use crate::syntax::{Form, Node, Result};

const ROLES: [(&str, VectorRole); 26] = [
    ("set_length", VectorRole::SetLength),
    ("set_short_length", VectorRole::SetShortLength),
    ("load", VectorRole::Load),
    ("store", VectorRole::Store),
    ("strided_load", VectorRole::StridedLoad),
    ("strided_store", VectorRole::StridedStore),
    ("indexed_load", VectorRole::IndexedLoad),
    ("indexed_store", VectorRole::IndexedStore),
    ("trimming_load", VectorRole::TrimmingLoad),
    ("mask_load", VectorRole::MaskLoad),
    ("mask_store", VectorRole::MaskStore),
    ("whole_load", VectorRole::WholeLoad),
    ("whole_store", VectorRole::WholeStore),
    ("whole_copy", VectorRole::WholeCopy),
    ("copy", VectorRole::Copy),
    ("choose", VectorRole::Choose),
    ("to_first", VectorRole::ToFirst),
    ("from_first", VectorRole::FromFirst),
    ("slide_down", VectorRole::SlideDown),
    ("slide_in", VectorRole::SlideIn),
    ("shift_right", VectorRole::ShiftRight),
    ("lane_numbers", VectorRole::LaneNumbers),
    ("first_set", VectorRole::FirstSet),
    ("ordered_sum", VectorRole::OrderedSum),
    ("on_masks", VectorRole::OnMasks),
    ("apart", VectorRole::Apart),
];

const FORMS: [(&str, TypeForm); 29] = [
    ("v", TypeForm::Scaled(0)),
    ("w", TypeForm::Scaled(1)),
    ("v/2", TypeForm::Scaled(-1)),
    ("v/4", TypeForm::Scaled(-2)),
    ("v/8", TypeForm::Scaled(-3)),
    ("v8", TypeForm::Elements(8)),
    ("v16", TypeForm::Elements(16)),
    ("v32", TypeForm::Elements(32)),
    ("v64", TypeForm::Elements(64)),
    ("V", TypeForm::Register(0)),
    ("W", TypeForm::Register(1)),
    ("tuple", TypeForm::Tuple),
    ("mask", TypeForm::Mask),
    ("other", TypeForm::Other),
    ("parts", TypeForm::Parts),
    ("old", TypeForm::Destination),
    ("x", TypeForm::Element),
    ("to", TypeForm::Pointer { is_const: false, is_to_bytes: false }),
    ("from", TypeForm::Pointer { is_const: true, is_to_bytes: false }),
    ("to_bytes", TypeForm::Pointer { is_const: false, is_to_bytes: true }),
    ("from_bytes", TypeForm::Pointer { is_const: true, is_to_bytes: true }),
    ("size", TypeForm::Size),
    ("stride", TypeForm::Stride),
    ("long", TypeForm::Long),
    ("count", TypeForm::UnsignedLong),
    ("constant", TypeForm::Constant),
    ("vl", TypeForm::Length),
    ("new_vl", TypeForm::NewLength),
    ("void", TypeForm::Void),
];

const KINDS: [(&str, ElementKind); 4] =
    [("i", ElementKind::Signed), ("u", ElementKind::Unsigned), ("f", ElementKind::Float), ("b", ElementKind::Mask)];

const ACTIONS: [(&str, IntrinsicAction); 6] = [
    ("length", IntrinsicAction::Length),
    ("undefined", IntrinsicAction::Undefined),
    ("recast", IntrinsicAction::Recast),
    ("get", IntrinsicAction::Get),
    ("set", IntrinsicAction::Set),
    ("create", IntrinsicAction::Create),
];

const RELATIONS: [(&str, Relation); 4] = [
    ("larger", Relation::Larger),
    ("composite", Relation::Composite),
    ("no_larger", Relation::NoLarger),
    ("alike", Relation::Alike),
];

const ROUNDINGS: [(&str, RoundingParameter); 2] =
    [("fixed", RoundingParameter::Fixed), ("float", RoundingParameter::Float)];

const CLAUSES: [&str; 13] = [
    "opcode",
    "action",
    "short",
    "suffix",
    "widths",
    "other",
    "rounding",
    "spread_for",
    "exchanged",
    "slides_halves",
    "first_lane",
    "any_halves",
    "condition",
];

fn choice<T: Copy>(node: &Node, what: &str, name: &str, table: &[(&str, T)]) -> Result<T> {
    let found = table.iter().find(|row| row.0 == name).map(|row| row.1);
    found.ok_or_else(|| node.unknown(what, name, table.iter().map(|row| row.0)))
}

/// The opcodes of a list of mnemonics, in which `*` stands for any characters.
fn opcodes(generator: &Generator<'_>, names: &Node) -> Result<Vec<OpcodeId>> {
    let mut all = Vec::new();
    for name in names.string()?.split_whitespace() {
        let fits = |mnemonic: &str| match name.split_once('*') {
            Some((start, end)) => mnemonic.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => mnemonic == name,
        };
        let (machine, count) = (&*generator.machine, all.len());
        all.extend(machine.rows::<Opcode>().filter(|(_, opcode)| fits(&machine[opcode.mnemonic])).map(|(id, _)| id));
        if all.len() == count {
            return Err(names.error(format!("there is no opcode '{name}'")));
        }
    }
    Ok(all)
}

/// `(define_vector_role ROLE "MNEMONIC...")`
pub fn define_vector_role(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a role")?;
    let role = choice(name, "role", name.atom()?, &ROLES)?;
    let holders = opcodes(generator, form.take("mnemonics")?)?;
    generator.machine.add_all(holders.into_iter().map(|opcode| VectorRoleHolder { role, opcode }));
    Ok(())
}

/// `(define_vector_cost "MNEMONIC..." [(times N)] [(per_lane N)] [(extra N)])`
pub fn define_vector_cost(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let holders = opcodes(generator, form.take("mnemonics")?)?;
    let mut figures = [1, 0, 0];
    for node in form.remaining() {
        let mut clause = node.form()?;
        let index = choice(node, "clause", clause.name, &[("times", 0), ("per_lane", 1), ("extra", 2)])?;
        figures[index] = clause.take("a number")?.integer_in(0..=255)? as u8;
        clause.finish()?;
    }
    let [times, per_lane, extra] = figures;
    generator.machine.add_all(holders.into_iter().map(|opcode| VectorCost { opcode, times, per_lane, extra }));
    Ok(())
}

fn type_word(node: &Node, text: &str) -> Result<TypeWord> {
    let (kind, form) = match text.split_once(':') {
        Some((kind, form)) => (Some(choice(node, "kind of element", kind, &KINDS)?), form),
        None => (None, text),
    };
    Ok(TypeWord { kind, form: choice(node, "type", form, &FORMS)? })
}

fn opcode_named(generator: &Generator<'_>, node: &Node, mnemonic: &str) -> Result<OpcodeId> {
    let found = generator.machine.opcodes_named(mnemonic).next();
    found.ok_or_else(|| node.error(format!("there is no opcode '{mnemonic}'")))
}

/// `(define_intrinsics "NAME..." "KIND..." "RESULT PARAMETER..." CLAUSE...)`
pub fn define_intrinsics(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let (names, kinds, prototype) = (form.take("names")?, form.take("kinds of element")?, form.take("a prototype")?);
    let words: Vec<TypeWord> =
        prototype.string()?.split_whitespace().map(|word| type_word(prototype, word)).collect::<Result<_>>()?;
    if words.first().is_none_or(|result| result.form == TypeForm::Destination) {
        return Err(prototype.error("a prototype starts with the type of the result"));
    }
    let kind_bit = |name| Ok(1 << choice(kinds, "kind of element", name, &KINDS)? as u8);
    let mut row = Intrinsic {
        name: Default::default(),
        short_name: Default::default(),
        action: IntrinsicAction::Undefined,
        words: generator.share(&words),
        suffix: generator.share(&[0]),
        kinds: kinds.string()?.split_whitespace().map(kind_bit).try_fold(0, |all, bit: Result<u8>| Ok(all | bit?))?,
        widths: 8 | 16 | 32 | 64,
        other: Relation::None,
        rounding: RoundingParameter::None,
        on_pairs: PairMethod::Spread,
        takes_any_halves: false,
        guard: Id::<Guard>::new(0),
        origin: generator.origin(form.node.location),
    };
    let (mut action, mut short_name, mut guard) = (None, None, None);
    for node in form.remaining() {
        let mut clause = node.form()?;
        let operand = clause.rest.first().unwrap_or(node);
        let mut word = || clause.take("an operand")?.word();
        match node.head() {
            "opcode" => action = Some(IntrinsicAction::Instruction(opcode_named(generator, node, word()?)?)),
            "action" if !generator.is_extension => action = Some(choice(node, "action", word()?, &ACTIONS)?),
            "short" => short_name = Some(word()?),
            "other" => row.other = choice(node, "relation", word()?, &RELATIONS)?,
            "rounding" => row.rounding = choice(node, "rounding", word()?, &ROUNDINGS)?,
            "spread_for" => row.on_pairs = PairMethod::SpreadFor(opcode_named(generator, node, word()?)?),
            "exchanged" => row.on_pairs = PairMethod::Exchanged(opcode_named(generator, node, word()?)?),
            "slides_halves" => row.on_pairs = PairMethod::SlideHalves(word()? == "up"),
            "first_lane" => row.on_pairs = PairMethod::FirstLane,
            "any_halves" => row.takes_any_halves = true,
            "condition" => guard = Some(word().and_then(|_| generator.guard_of(operand))?),
            "suffix" => {
                let position = |node: &Node| Ok(node.integer_in(0..=words.len() as i64 - 1)? as u8);
                let positions: Vec<u8> = clause.remaining().iter().map(position).collect::<Result<_>>()?;
                row.suffix = generator.share(&positions);
            }
            "widths" => {
                let mut widths = clause.remaining().iter();
                row.widths = widths.try_fold(0, |all, node| Ok(all | node.integer_in(8..=64)? as u8))?;
            }
            other => return Err(node.unknown("clause", other, CLAUSES)),
        }
        clause.finish()?;
    }
    for name in names.string()?.split_whitespace() {
        row.action = match action {
            Some(action) => action,
            None => IntrinsicAction::Instruction(opcode_named(generator, names, &name.replace('_', "."))?),
        };
        if let IntrinsicAction::Instruction(opcode) = row.action {
            check_operands(generator, opcode, &words, prototype)?;
            row.guard = guard.unwrap_or(generator.machine[opcode].guard);
        } else {
            row.guard = guard.unwrap_or(row.guard);
        }
        let stem = name.split('_').next().unwrap_or(name);
        row.short_name = generator.text(match short_name {
            Some("=") => name,
            other => other.unwrap_or(stem),
        });
        row.name = generator.text(name);
        generator.machine.add(row);
    }
    Ok(())
}

/// Each of the opcode's sources must have a parameter of its own sort, and its result the result.
fn check_operands(generator: &Generator<'_>, opcode: OpcodeId, words: &[TypeWord], prototype: &Node) -> Result<()> {
    use TypeForm::*;
    let machine = &*generator.machine;
    let is_vector = |word: &TypeWord| matches!(word.form, Scaled(_) | Elements(_) | Register(_) | Tuple | Mask | Other);
    let sources = words[1..].iter().filter(|word| !matches!(word.form, Destination | Length | NewLength));
    let mut sorts: Vec<bool> = sources.map(is_vector).collect();
    if words[0].form != Void {
        sorts.insert(0, is_vector(&words[0]));
    } else if !sorts.is_empty() {
        sorts.rotate_right(1);
    }
    let fields = machine.opcode_fields(opcode).filter(|field| !field.is_masking()).map(|field| field.is_vector());
    if fields.eq(sorts) && machine.has_destination(opcode) == (words[0].form != Void) {
        Ok(())
    } else {
        Err(prototype.error(format!("this does not match the operands of '{}'", machine.opcode_syntax(opcode))))
    }
}
