//! The checked tree of a translation unit.
//!
//! Everything lives in an arena of the [`TranslationUnit`] and is named by a `u32` id, or by a [`List`] for a run of
//! things. Either indexes the unit: `unit[id]`, `unit[list]`. A tree is meaningful only if no error was reported.

mod builtin;
mod contract;
mod declaration;
mod expression;
mod format;
mod initializer;
mod statement;
mod walk;

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use cranelift_entity::PrimaryMap;
use rcc_base::{Dialect, Location, Name};

pub use self::{builtin::*, contract::*, declaration::*, expression::*, format::*, initializer::*, statement::*};
use crate::Types;

/// Consecutive items of one of the unit's pools.
#[derive(PartialEq, Eq, Debug)]
pub struct List<T> {
    start: u32,
    length: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        List { start: 0, length: 0, item: PhantomData }
    }
}

impl<T> List<T> {
    pub fn len(self) -> usize {
        self.length as usize
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

/// Something at file scope that may produce output.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Item {
    Object(ObjectId),
    Function(FunctionId),
    Asm { text: Name, location: Location },
}

/// What can be the item of a [`List`].
pub trait Pooled: Sized {
    fn pool(unit: &mut TranslationUnit) -> &mut Vec<Self>;
}

macro_rules! translation_unit {
    (arenas { $($arena:ident: $id:ident => $entity:ty, $room:literal;)* } pools { $($pool:ident: $item:ty,)* }) => {
        pub struct TranslationUnit {
            pub types: Types,
            /// The dialect to compile by: that of the command line, with what `#pragma STDC` asks for anywhere in the unit.
            pub dialect: Dialect,
            /// In source order and once each: every function and object of static or thread storage duration whose
            /// [`Emission`] is not `Never` (block-scope and unnamed ones too), and every file-scope asm.
            pub items: Vec<Item>,
            /// Under `-g3`, the driver puts the preprocessor's here.
            pub macros: Vec<rcc_base::MacroNote>,
            pub contracts: Contracts,
            /// The vector intrinsics that it names.
            pub intrinsics: indexmap::IndexSet<rcc_machine::IntrinsicUse>,
            $(pub $arena: PrimaryMap<$id, $entity>,)*
            $($pool: Vec<$item>,)*
        }

        impl TranslationUnit {
            pub fn new(types: Types, dialect: Dialect) -> TranslationUnit {
                let (items, macros, contracts, intrinsics) = Default::default();
                TranslationUnit { types, dialect, items, macros, contracts, intrinsics, $($arena: PrimaryMap::with_capacity($room),)* $($pool: Vec::new(),)* }
            }
        }

        $(
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
            pub struct $id(u32);
            cranelift_entity::entity_impl!($id);

            impl Index<$id> for TranslationUnit {
                type Output = $entity;

                #[inline]
                fn index(&self, id: $id) -> &$entity {
                    &self.$arena[id]
                }
            }

            impl IndexMut<$id> for TranslationUnit {
                #[inline]
                fn index_mut(&mut self, id: $id) -> &mut $entity {
                    &mut self.$arena[id]
                }
            }
        )*

        $(
            impl Index<List<$item>> for TranslationUnit {
                type Output = [$item];

                #[inline]
                fn index(&self, list: List<$item>) -> &[$item] {
                    &self.$pool[list.range()]
                }
            }

            impl Pooled for $item {
                fn pool(unit: &mut TranslationUnit) -> &mut Vec<Self> {
                    &mut unit.$pool
                }
            }
        )*
    };
}

// An arena starts with room for what a small file and the standard headers put there.
translation_unit! {
    arenas {
        expressions: ExpressionId => Expression, 16384;
        statements: StatementId => Statement, 4096;
        objects: ObjectId => Object, 2048;
        functions: FunctionId => Function, 1024;
        strings: StringId => StringLiteral, 0;
        labels: LabelId => Label, 0;
        switches: SwitchId => Switch, 0;
        asms: AsmId => Asm, 0;
    }
    pools {
        expression_lists: ExpressionId,
        statement_lists: StatementId,
        object_lists: ObjectId,
        stores: Store,
        bytes: u8,
    }
}

impl TranslationUnit {
    pub fn list<T: Pooled>(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let pool = T::pool(self);
        let start = pool.len();
        pool.extend(items);
        List { start: start as u32, length: (pool.len() - start) as u32, item: PhantomData }
    }

    /// The bits of an expression that is a [`ExpressionKind::Constant`].
    #[inline]
    pub fn constant(&self, expression: ExpressionId) -> Option<u128> {
        match self[expression].kind {
            ExpressionKind::Constant(bits) => Some(bits.get()),
            _ => None,
        }
    }

    /// Whether a place is a number, or an array of them, in a record whose `scalar_storage_order` is big-endian.
    pub fn is_big_endian(&self, place: ExpressionId) -> bool {
        use ExpressionKind::*;
        match self[place].kind {
            Member { field, .. } => self.types.is_big_endian(field),
            Dereference(inner) | Offset { pointer: inner, .. } | Convert(inner) | AddressOf(inner) => {
                self.is_big_endian(inner)
            }
            ComplexPart { base, .. } => self.is_big_endian(base),
            _ => false,
        }
    }

    /// The function that the callee of a direct call names.
    pub fn direct_callee(&self, callee: ExpressionId) -> Option<FunctionId> {
        let ExpressionKind::AddressOf(designator) = self[callee].kind else { return None };
        let ExpressionKind::Function(function) = self[designator].kind else { return None };
        Some(function)
    }
}
