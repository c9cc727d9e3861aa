//! What the compiler needs to know of the vector unit: its sizes, the shapes of its operands, and which opcodes play the
//! parts that code generation cannot do without.

use std::fmt;

use crate::table::plain;
use crate::{
    Condition, Field, FieldKind, FieldPurpose, Id, Machine, Mode, Opcode, OpcodeId, Register, RegisterSet,
    TargetMachine, VectorGroup,
};

plain! {
    pub enum VectorRole {
        /// From a register, and from an immediate.
        SetLength,
        SetShortLength,
        Load,
        Store,
        StridedLoad,
        StridedStore,
        IndexedLoad,
        /// In the order of the lanes.
        IndexedStore,
        /// A fault in any lane but the first only shortens the length.
        TrimmingLoad,
        MaskLoad,
        MaskStore,
        /// Of whole registers, whatever the length is.
        WholeLoad,
        WholeStore,
        WholeCopy,
        /// Of a vector, or of a scalar to every lane.
        Copy,
        Choose,
        ToFirst,
        FromFirst,
        SlideDown,
        /// Up by one lane, with a scalar for the first.
        SlideIn,
        ShiftRight,
        LaneNumbers,
        FirstSet,
        OrderedSum,
        /// It works on masks alone, so the width of an element means nothing to it.
        OnMasks,
        /// Its result may share no register with a source.
        Apart,
    }

    /// From `define_vector_role`.
    pub struct VectorRoleHolder {
        pub role: VectorRole,
        pub opcode: Id<Opcode>,
    }

    /// From `define_vector_cost`: how much longer than a plain operation on its widest operand an opcode keeps the unit.
    pub struct VectorCost {
        pub opcode: Id<Opcode>,
        pub times: u8,
        /// If it is not 0, this counts in place of `times`.
        pub per_lane: u8,
        pub extra: u8,
    }

    pub enum ElementKind {
        Signed,
        Unsigned,
        Float,
        Mask,
    }
}

/// The width of an element and the size of a group, as `vtype` holds them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VectorShape(u8);

const LARGEST_GROUP_LOG2: i32 = 3;
/// There are at least as many lanes as a register has elements of this many bits.
const WIDEST_ELEMENT: u32 = 64;

impl VectorShape {
    pub const BYTES: VectorShape = VectorShape(0);

    /// `None` if no vector unit has it.
    pub fn new(element_bits: u32, group_log2: i32) -> Option<VectorShape> {
        let is_valid = matches!(element_bits, 8 | 16 | 32 | 64)
            && group_log2.abs() <= LARGEST_GROUP_LOG2
            && element_bits << (-group_log2).max(0) <= WIDEST_ELEMENT;
        is_valid.then(|| VectorShape((element_bits.ilog2() as u8 - 3) << 3 | group_log2 as u8 & 7))
    }

    pub fn all() -> impl Iterator<Item = VectorShape> {
        let groups = |bits| (-LARGEST_GROUP_LOG2..=LARGEST_GROUP_LOG2).filter_map(move |it| VectorShape::new(bits, it));
        [8, 16, 32, 64].into_iter().flat_map(groups)
    }

    pub fn element_bits(self) -> u32 {
        8 << (self.0 >> 3)
    }

    pub fn group_log2(self) -> i32 {
        i32::from((self.0 << 5) as i8 >> 5)
    }

    pub fn registers(self) -> u32 {
        1 << self.group_log2().max(0)
    }

    /// The bits of a register for each lane. Shapes with the same ratio have as many lanes.
    pub fn ratio(self) -> u32 {
        (self.element_bits() << 3) >> (self.group_log2() + 3)
    }

    pub fn with_ratio(element_bits: u32, ratio: u32) -> Option<VectorShape> {
        VectorShape::new(element_bits, element_bits.checked_ilog2()? as i32 - ratio.checked_ilog2()? as i32)
    }

    /// As many lanes of another width.
    pub fn with_element_bits(self, bits: u32) -> Option<VectorShape> {
        VectorShape::with_ratio(bits, self.ratio())
    }

    /// The values of the fields `sew` and `lmul`.
    pub fn fields(self) -> [i64; 2] {
        [(self.0 >> 3).into(), (self.0 & 7).into()]
    }

    /// The mode of `fields` such groups.
    pub fn mode(self, fields: u32) -> Mode {
        Mode::of_vector_registers(self.registers() * fields)
    }
}

/// As in `32m1`.
impl fmt::Display for VectorShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = if self.group_log2() < 0 { "f" } else { "" };
        write!(formatter, "{}m{fraction}{}", self.element_bits(), 1 << self.group_log2().abs())
    }
}

/// What becomes of the lanes that an instruction does not compute: those beyond the length, and those that its mask
/// leaves out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Policy {
    Plain,
    Masked,
    KeepsTail,
    MaskedKeepingTail,
    KeepsInactive,
    KeepsBoth,
}

impl Policy {
    pub const ALL: [Policy; 6] = {
        use Policy::*;
        [Plain, Masked, KeepsTail, MaskedKeepingTail, KeepsInactive, KeepsBoth]
    };

    /// How the name of an intrinsic ends.
    pub fn suffix(self) -> &'static str {
        ["", "_m", "_tu", "_tum", "_mu", "_tumu"][self as usize]
    }

    pub fn is_masked(self) -> bool {
        !matches!(self, Policy::Plain | Policy::KeepsTail)
    }

    pub fn keeps_tail(self) -> bool {
        matches!(self, Policy::KeepsTail | Policy::MaskedKeepingTail | Policy::KeepsBoth)
    }

    pub fn keeps_inactive(self) -> bool {
        matches!(self, Policy::KeepsInactive | Policy::KeepsBoth)
    }

    pub fn keeps_any(self) -> bool {
        self.keeps_tail() || self.keeps_inactive()
    }
}

/// The sizes of a target's vector unit, in bits.
#[derive(Clone, Copy, Debug)]
pub struct VectorUnit {
    /// A register has at least this many.
    pub least_bits: u32,
    pub widest_integer: u32,
    pub widest_float: u32,
    pub widest_high_product: u32,
    /// Half floats can be moved and converted, and can be computed with.
    pub holds_halves: bool,
    pub computes_halves: bool,
    /// For judging costs: those of a typical register, and how many the unit takes in a cycle.
    pub usual_bits: u32,
    pub bits_per_cycle: u32,
}

impl VectorUnit {
    pub fn has_shape(&self, shape: VectorShape) -> bool {
        shape.element_bits().max(shape.ratio()) <= self.widest_integer
    }

    pub fn computes_with(&self, mode: Mode) -> bool {
        match mode {
            Mode::HF => self.computes_halves,
            _ => mode.bits() <= if mode.is_float() { self.widest_float } else { self.widest_integer },
        }
    }
}

impl Register {
    pub const fn vector(number: u8) -> Register {
        Register(64 + number)
    }

    pub fn is_vector(self) -> bool {
        RegisterSet::VECTOR.contains(self)
    }
}

impl Field {
    pub fn is_vector(&self) -> bool {
        self.kind == FieldKind::Register && !(self.registers & RegisterSet::VECTOR).is_empty()
    }

    pub fn is_float_register(&self) -> bool {
        self.kind == FieldKind::Register && self.registers.first().is_some_and(Register::is_float)
    }

    pub fn is_masking(&self) -> bool {
        matches!(self.purpose, FieldPurpose::Masking(_))
    }
}

impl Machine {
    pub fn has_vector_role(&self, opcode: OpcodeId, role: VectorRole) -> bool {
        self.vector_roles.contains(&VectorRoleHolder { role, opcode })
    }

    pub fn vector_cost(&self, opcode: OpcodeId) -> VectorCost {
        let own = self.vector_costs.iter().rfind(|cost| cost.opcode == opcode);
        own.copied().unwrap_or(VectorCost { opcode, times: 1, per_lane: 0, extra: 0 })
    }

    /// Whether the opcode's first operand is its result. That of a store is not.
    pub fn has_destination(&self, opcode: OpcodeId) -> bool {
        self[self[opcode].effects].writes_operand(0)
    }

    /// The fields of a vector opcode other than its result and its mask.
    pub fn vector_inputs(&self, opcode: OpcodeId) -> impl Iterator<Item = &Field> + Clone {
        self.opcode_fields(opcode).skip(self.has_destination(opcode).into()).filter(|field| !field.is_masking())
    }

    /// The opcode that is written alike and takes a mask, which may be the opcode itself.
    pub fn masked_form(&self, opcode: OpcodeId) -> Option<OpcodeId> {
        let count = self.vector_inputs(opcode).count();
        let is_masked =
            |&it: &OpcodeId| self.opcode_fields(it).any(Field::is_masking) && self.vector_inputs(it).count() == count;
        Some(opcode).filter(is_masked).or_else(|| self.opcodes_named(&self[self[opcode].mnemonic]).find(is_masked))
    }

    /// The opcode that means the same, and has a field for which `is_wanted` holds in place of this one's scalar.
    pub fn with_scalar_as(&self, opcode: OpcodeId, is_wanted: impl Fn(&Field) -> bool) -> Option<OpcodeId> {
        let meaning = self[self.lane_rule(opcode)?];
        let is_scalar = |field: &Field| field.kind == FieldKind::Register && !field.is_vector();
        let alike = self.lane_rules.iter().filter(|rule| {
            (rule.before, rule.each, rule.after) == (meaning.before, meaning.each, meaning.after)
                && self[rule.opcode].guard == self[opcode].guard
                && self[self[self[rule.opcode].notes].refines].is_empty()
        });
        alike.map(|rule| rule.opcode).find(|&other| {
            let (own, theirs) = (self.opcode_fields(opcode), self.opcode_fields(other));
            other != opcode
                && own.len() == theirs.len()
                && own.zip(theirs).all(|(own, theirs)| if is_scalar(own) { is_wanted(theirs) } else { own == theirs })
        })
    }
}

impl TargetMachine<'_> {
    /// That of a `define_condition`, or 0 if there is none.
    pub fn named_value(&self, name: &str) -> i64 {
        self.find::<Condition>(name).map_or(0, |id| self.target_value(self[id].value))
    }

    pub fn vector_unit(&self) -> Option<VectorUnit> {
        if !self.is_present(Register::vector(0)) {
            return None;
        }
        let value = |name| self.named_value(name) as u32;
        Some(VectorUnit {
            least_bits: value("VECTOR_LEAST_BITS"),
            widest_integer: value("VECTOR_INTEGER_BITS"),
            widest_float: value("VECTOR_FLOAT_BITS"),
            widest_high_product: value("VECTOR_HIGH_PRODUCT_BITS"),
            holds_halves: value("VECTOR_HOLDS_HALVES") != 0,
            computes_halves: value("VECTOR_COMPUTES_HALVES") != 0,
            usual_bits: value("VECTOR_USUAL_BITS"),
            bits_per_cycle: value("VECTOR_BITS_PER_CYCLE"),
        })
    }

    /// The first opcode with this role that suits.
    ///
    /// # Panics
    /// If there is none: the compiler and the built-in description go together.
    pub fn vector_opcode(&self, role: VectorRole, suits: impl Fn(OpcodeId) -> bool) -> OpcodeId {
        let holders = self.vector_roles.iter().filter(|holder| holder.role == role);
        let found = holders.map(|holder| holder.opcode).find(|&opcode| suits(opcode));
        found.unwrap_or_else(|| panic!("the description has no such opcode for the role {role:?}"))
    }

    /// For a role whose opcodes differ in whether their scalar is a float.
    pub fn vector_opcode_for(&self, role: VectorRole, is_float: bool) -> OpcodeId {
        let is_scalar = |field: &Field| {
            field.kind == FieldKind::Register && !field.is_vector() && field.is_float_register() == is_float
        };
        self.vector_opcode(role, |opcode| self.opcode_fields(opcode).any(is_scalar))
    }

    /// For a role whose opcode takes only vectors.
    pub fn opcode_on_vectors(&self, role: VectorRole) -> OpcodeId {
        self.vector_opcode(role, |opcode| self.vector_inputs(opcode).all(Field::is_vector))
    }

    /// A load or a store, whose encoding states this width for its data or its indices.
    pub fn vector_access(&self, role: VectorRole, bits: u32, segments: u32) -> OpcodeId {
        self.vector_opcode(role, |opcode| {
            u32::from(self[self[opcode].notes].segments) == segments
                && self.opcode_fields(opcode).any(|field| field.group == VectorGroup::Elements(bits as u8))
        })
    }
}
