//! The intrinsics of `riscv_vector.h`. There are over 60,000, so none is declared ahead: a row of the description stands
//! for an operation on every type and under every policy, and a name is decoded when it is first met.

use std::fmt::{self, Write};

use crate::table::plain;
use crate::{ElementKind, Guard, Id, Machine, Mode, Opcode, Origin, Policy, Span, Text, VectorShape};

plain! {
    /// From `define_intrinsics`.
    pub struct Intrinsic {
        /// Without `__riscv_`, the types and the policy.
        pub name: Text,
        /// The overloaded name. A final `*` stands for the type of the result.
        pub short_name: Text,
        pub action: IntrinsicAction,
        /// The result, and then the parameters of the form that has no mask.
        pub words: Span<TypeWord>,
        /// The positions among those of the types that the name states.
        pub suffix: Span<u8>,
        /// A bit for each [`ElementKind`] that the base type may have.
        pub kinds: u8,
        /// The sum of the widths that its elements may have.
        pub widths: u8,
        pub other: Relation,
        pub rounding: RoundingParameter,
        pub on_pairs: PairMethod,
        /// It only moves or converts half floats.
        pub takes_any_halves: bool,
        pub guard: Id<Guard>,
        pub origin: Origin,
    }

    pub enum IntrinsicAction {
        Instruction(Id<Opcode>),
        Length,
        Undefined,
        /// The argument's registers, or the first of them, or they and more.
        Recast,
        Get,
        Set,
        Create,
    }

    /// How a second type, which the name also states, is related to the base type.
    pub enum Relation {
        None,
        Larger,
        /// Several whole registers' worth, or a tuple.
        Composite,
        NoLarger,
        /// The same bits, read otherwise.
        Alike,
    }

    pub enum RoundingParameter {
        None,
        Fixed,
        /// In the forms whose names have `_rm`.
        Float,
    }

    /// What to do with a scalar that takes two registers.
    pub enum PairMethod {
        /// Make a vector of it, for the opcode that takes one.
        Spread,
        SpreadFor(Id<Opcode>),
        /// The same, with the two sources exchanged.
        Exchanged(Id<Opcode>),
        /// Slide each half in, the high one first or last.
        SlideHalves(bool),
        /// Copy the first lane of such a vector.
        FirstLane,
    }

    pub struct TypeWord {
        /// `None` is that of the base type.
        pub kind: Option<ElementKind>,
        pub form: TypeForm,
    }

    pub enum TypeForm {
        /// As many lanes as the base type, whose width is multiplied by two to this power.
        Scaled(i8),
        /// The same, of this width.
        Elements(u8),
        /// One register of such elements.
        Register(i8),
        /// As many of the base type as the opcode has segments.
        Tuple,
        Mask,
        Other,
        /// As many of the base type as make the other.
        Parts,
        /// The result's old value.
        Destination,
        Element,
        Pointer { is_const: bool, is_to_bytes: bool },
        Size,
        Stride,
        Long,
        UnsignedLong,
        Constant,
        Length,
        NewLength,
        Void,
    }
}

/// A type such as `vint32m2x3_t`. A mask has the shape of bytes with as many lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    pub kind: ElementKind,
    pub shape: VectorShape,
    pub fields: u8,
}

const MOST_REGISTERS: u32 = 8;

impl VectorType {
    fn new(kind: ElementKind, shape: Option<VectorShape>, fields: u8) -> Option<VectorType> {
        let shape = shape?;
        let exists = match kind {
            ElementKind::Mask => shape.element_bits() == 8 && fields == 1,
            ElementKind::Float if shape.element_bits() == 8 => false,
            _ => shape.registers() * u32::from(fields) <= MOST_REGISTERS,
        };
        exists.then_some(VectorType { kind, shape, fields })
    }

    fn all_single() -> impl Iterator<Item = VectorType> {
        let kinds = [ElementKind::Signed, ElementKind::Unsigned, ElementKind::Float, ElementKind::Mask];
        kinds.into_iter().flat_map(|kind| VectorShape::all().filter_map(move |it| VectorType::new(kind, Some(it), 1)))
    }

    pub fn all() -> impl Iterator<Item = VectorType> {
        let tuples =
            |it: VectorType| (1..=8).filter_map(move |fields| VectorType::new(it.kind, Some(it.shape), fields));
        VectorType::all_single().flat_map(tuples)
    }

    pub fn mode(self) -> Mode {
        if self.kind == ElementKind::Mask { Mode::VR1 } else { self.shape.mode(self.fields.into()) }
    }

    /// Whether its values fill their registers.
    pub fn is_whole(self) -> bool {
        self.kind != ElementKind::Mask && self.shape.group_log2() >= 0
    }

    /// Of one field, where a register has that many.
    pub fn bits(self, register_bits: u32) -> u32 {
        let lanes = register_bits / self.shape.ratio();
        if self.kind == ElementKind::Mask { lanes } else { lanes * self.shape.element_bits() }
    }

    fn write_size(self, text: &mut impl Write) -> fmt::Result {
        match self.fields {
            _ if self.kind == ElementKind::Mask => write!(text, "{}", self.shape.ratio()),
            1 => write!(text, "{}", self.shape),
            fields => write!(text, "{}x{fields}", self.shape),
        }
    }
}

impl fmt::Display for VectorType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["vint", "vuint", "vfloat", "vbool"][self.kind as usize])?;
        self.write_size(formatter)?;
        formatter.write_str("_t")
    }
}

/// The C type of a parameter or of the result, and the part that it plays.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Parameter {
    Vector(VectorType),
    Mask(VectorType),
    Destination(VectorType),
    Element(ElementKind, u32),
    Pointer {
        kind: ElementKind,
        bits: u32,
        is_const: bool,
    },
    Rounding,
    /// A type that does not depend on the base type.
    Plain(TypeForm),
}

impl Parameter {
    pub fn vector(self) -> Option<VectorType> {
        match self {
            Parameter::Vector(ty) | Parameter::Mask(ty) | Parameter::Destination(ty) => Some(ty),
            _ => None,
        }
    }

    /// How a name states it.
    fn write_suffix(self, text: &mut String) {
        let letter = |kind: ElementKind| ['i', 'u', 'f', 'b'][kind as usize];
        if let Some(ty) = self.vector() {
            text.push(letter(ty.kind));
            _ = ty.write_size(text);
        } else if let Parameter::Element(kind, bits) = self {
            _ = write!(text, "{}{bits}", letter(kind));
        }
    }
}

/// One function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntrinsicUse {
    pub row: Id<Intrinsic>,
    /// It gives `vtype`.
    pub base: VectorType,
    pub other: VectorType,
    pub policy: Policy,
    pub rounds: bool,
}

impl Relation {
    fn holds(self, base: VectorType, other: VectorType) -> bool {
        let is_kin = (base.kind, base.shape.element_bits()) == (other.kind, other.shape.element_bits());
        let (own, theirs) = (base.shape.group_log2(), other.shape.group_log2());
        let is_integer = |ty: VectorType| matches!(ty.kind, ElementKind::Signed | ElementKind::Unsigned);
        let is_mask_in = |mask: VectorType, ty: VectorType| {
            mask.kind == ElementKind::Mask && is_integer(ty) && ty.shape.group_log2() == 0
        };
        match self {
            Relation::None => base == other,
            Relation::Composite if other.fields > 1 => is_kin && own == theirs,
            _ if other.fields > 1 => false,
            Relation::Larger => is_kin && own < theirs,
            Relation::Composite => is_kin && (0..theirs).contains(&own),
            Relation::NoLarger => is_kin && own >= theirs,
            Relation::Alike if [base.kind, other.kind].contains(&ElementKind::Mask) => {
                is_mask_in(base, other) || is_mask_in(other, base)
            }
            Relation::Alike if base.kind == other.kind => is_integer(base) && own == theirs && base != other,
            Relation::Alike => base.shape == other.shape,
        }
    }
}

impl Machine {
    fn parameter(&self, function: IntrinsicUse, word: TypeWord) -> Option<Parameter> {
        let IntrinsicUse { base, other, .. } = function;
        let (kind, shape, bits) = (word.kind.unwrap_or(base.kind), base.shape, base.shape.element_bits());
        let scaled = |power: i8| (bits << 3) >> (3 - power);
        let vector = |shape, fields| VectorType::new(kind, shape, fields).map(Parameter::Vector);
        match word.form {
            TypeForm::Scaled(power) => vector(shape.with_element_bits(scaled(power)), 1),
            TypeForm::Elements(bits) => vector(shape.with_element_bits(bits.into()), 1),
            TypeForm::Register(power) => vector(VectorShape::new(scaled(power), 0), 1),
            TypeForm::Tuple => {
                let IntrinsicAction::Instruction(opcode) = self[function.row].action else {
                    return Some(Parameter::Vector(other));
                };
                vector(Some(shape), self[self[opcode].notes].segments)
            }
            TypeForm::Mask => VectorType::new(ElementKind::Mask, shape.with_element_bits(8), 1).map(Parameter::Vector),
            TypeForm::Other => Some(Parameter::Vector(other)),
            TypeForm::Parts => Some(Parameter::Vector(base)),
            TypeForm::Destination => {
                self.parameter(function, self[self[function.row].words][0])?.vector().map(Parameter::Destination)
            }
            TypeForm::Element => Some(Parameter::Element(kind, bits)),
            TypeForm::Pointer { is_const, is_to_bytes: true } => {
                Some(Parameter::Pointer { kind: ElementKind::Unsigned, bits: 8, is_const })
            }
            TypeForm::Pointer { is_const, .. } => Some(Parameter::Pointer { kind, bits, is_const }),
            plain => Some(Parameter::Plain(plain)),
        }
    }

    /// The result and then the parameters, unless one of the types does not exist.
    pub fn prototype(&self, function: IntrinsicUse) -> Option<Vec<Parameter>> {
        let words = &self[self[function.row].words];
        let of_form = |form| self.parameter(function, TypeWord { kind: None, form });
        let mut all = vec![self.parameter(function, words[0])?];
        if function.policy.is_masked() {
            all.push(Parameter::Mask(of_form(TypeForm::Mask)?.vector()?));
        }
        if function.policy.keeps_any() && !words.iter().any(|word| word.form == TypeForm::Destination) {
            all.push(of_form(TypeForm::Destination)?);
        }
        for &word in &words[1..] {
            if word.form == TypeForm::Length && function.rounds {
                all.push(Parameter::Rounding);
            }
            let count = if word.form == TypeForm::Parts { function.part_count() } else { 1 };
            all.extend(std::iter::repeat_n(self.parameter(function, word)?, count as usize));
        }
        Some(all)
    }

    fn has_policy(&self, row: &Intrinsic, policy: Policy) -> bool {
        let IntrinsicAction::Instruction(opcode) = row.action else { return policy == Policy::Plain };
        let suits_result = match self[row.words][0].form {
            _ if !policy.keeps_any() => true,
            TypeForm::Mask => policy == Policy::KeepsInactive,
            TypeForm::Register(_) => !policy.keeps_inactive(),
            form => matches!(form, TypeForm::Scaled(_) | TypeForm::Tuple),
        };
        suits_result && (!policy.is_masked() || self.masked_form(opcode).is_some())
    }

    /// The row's function for each choice of types.
    fn uses(&self, row: Id<Intrinsic>, policy: Policy, rounds: bool) -> impl Iterator<Item = IntrinsicUse> {
        let Intrinsic { kinds, widths, other: relation, .. } = self[row];
        let suits = move |base: &VectorType| {
            kinds >> base.kind as u8 & 1 != 0 && u32::from(widths) & base.shape.element_bits() != 0
        };
        let others: Vec<VectorType> = if relation == Relation::None { Vec::new() } else { VectorType::all().collect() };
        VectorType::all_single().filter(suits).flat_map(move |base| {
            let mut related: Vec<VectorType> = others.iter().copied().filter(|&it| relation.holds(base, it)).collect();
            related.extend((relation == Relation::None).then_some(base));
            related.into_iter().map(move |other| IntrinsicUse { row, base, other, policy, rounds })
        })
    }

    /// The function that a name, without its `__riscv_`, stands for alone.
    pub fn intrinsic_named(&self, name: &str) -> Option<IntrinsicUse> {
        let mut text = String::new();
        for (name, policy) in Policy::ALL.into_iter().filter_map(|it| Some((name.strip_suffix(it.suffix())?, it))) {
            let (name, has_mark) = name.strip_suffix("_rm").map_or((name, false), |name| (name, true));
            for (id, row) in self.rows::<Intrinsic>().rev() {
                let Some(types) = name.strip_prefix(&self[row.name]).filter(|rest| rest.starts_with('_')) else {
                    continue;
                };
                if has_mark && row.rounding != RoundingParameter::Float || !self.has_policy(row, policy) {
                    continue;
                }
                let found = self.uses(id, policy, has_mark || row.rounding == RoundingParameter::Fixed).find(|&it| {
                    text.clear();
                    if row.action == IntrinsicAction::Length {
                        _ = write!(text, "_e{}", it.base.shape);
                    }
                    for &position in &self[row.suffix] {
                        text.push('_');
                        let stated = self.parameter(it, self[row.words][usize::from(position)]);
                        stated.into_iter().for_each(|stated| stated.write_suffix(&mut text));
                    }
                    text == types && self.prototype(it).is_some()
                });
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    /// The functions that an overloaded name may stand for.
    pub fn overloads(&self, name: &str) -> Vec<IntrinsicUse> {
        let (mut all, mut text) = (Vec::new(), String::new());
        for policy in Policy::ALL {
            let Some(name) = name.strip_suffix(if policy.keeps_any() { policy.suffix() } else { "" }) else { continue };
            for (id, row) in self.rows::<Intrinsic>() {
                let short = &self[row.short_name];
                let result = short.strip_suffix('*').and_then(|stem| name.strip_prefix(stem));
                if short != name && result.is_none() || !self.has_policy(row, policy) {
                    continue;
                }
                let choices: &[bool] = match row.rounding {
                    RoundingParameter::None => &[false],
                    RoundingParameter::Fixed => &[true],
                    RoundingParameter::Float => &[false, true],
                };
                all.extend(choices.iter().flat_map(|&rounds| self.uses(id, policy, rounds)).filter(|&it| {
                    result.is_none_or(|result| {
                        text.clear();
                        self.parameter(it, self[row.words][0]).into_iter().for_each(|it| it.write_suffix(&mut text));
                        text == result
                    })
                }));
            }
        }
        all
    }
}

impl IntrinsicUse {
    /// How many of the base type make the other.
    pub fn part_count(self) -> u32 {
        self.other.mode().vector_registers() / self.base.mode().vector_registers()
    }
}
