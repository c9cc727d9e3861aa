//! Initializers, with braces and designators resolved.

use crate::{ExpressionId, FieldId, FunctionId, LabelId, List, ObjectId, StringId};

#[derive(Clone, Debug, Default)]
pub enum Initializer {
    /// A static object is then all zeros.
    #[default]
    None,
    Static(Box<StaticData>),
    /// The stores are made in order, after the whole object is cleared if `clear_first` says so. A scalar, or a record
    /// that is copied from another, has one store at offset 0.
    Automatic {
        clear_first: bool,
        stores: List<Store>,
    },
}

/// Part of an automatic initializer.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// From the start of the object; for a bit-field, to the byte that holds its lowest bit.
    pub offset: u64,
    pub bit_field: Option<FieldId>,
    /// It is a number in a record whose `scalar_storage_order` is big-endian.
    pub is_big_endian: bool,
    /// Its type says how much is stored. Here alone, it may be a `Load` of an array: a string or a constant image, of
    /// which as many bytes are copied as the `Load`'s own type has.
    pub value: ExpressionId,
}

/// The image of a static object. What no run or relocation covers is zero.
#[derive(Clone, Debug, Default)]
pub struct StaticData {
    /// Disjoint and ascending. Under a relocation there are zeros or nothing.
    pub runs: Vec<Run>,
    /// Disjoint and ascending.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

/// `size` bytes at `offset` hold `target - minus + addend`.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    /// A pointer's size, except for a difference of labels.
    pub size: u8,
    pub target: Address,
    /// Only where the target is a label of the same function.
    pub minus: Option<LabelId>,
    pub addend: i64,
}

/// Something whose address the linker knows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Address {
    Object(ObjectId),
    Function(FunctionId),
    String(StringId),
    Label(LabelId),
}

impl StaticData {
    pub fn is_all_zeros(&self) -> bool {
        self.relocations.is_empty() && self.runs.iter().all(|run| run.bytes.iter().all(|&byte| byte == 0))
    }
}
