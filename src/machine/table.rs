//! How the machine's tables are held.
//!
//! Rows are plain data and refer to each other by index, so the built-in tables are static arrays with no pointers to
//! relocate, and a user's description extends them by appending. There is one table for each type of row, which lets an
//! [`Id`] or a [`Span`] index the machine itself: `machine[insn.pattern]`, `machine[insn.arguments]`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::{Code, Mode, Register, RegisterSet};

/// A row of the table of `T`.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

/// Consecutive rows of the table of `T`.
pub struct Span<T> {
    start: u32,
    length: u32,
    rows: PhantomData<fn() -> T>,
}

/// A piece of the machine's one string.
pub type Text = Span<char>;

impl<T> Id<T> {
    #[inline]
    pub const fn new(index: usize) -> Id<T> {
        Id(index as u32, PhantomData)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    fn key(self) -> u32 {
        self.0
    }
}

impl<T> Span<T> {
    pub const EMPTY: Span<T> = Span::new(0, 0);

    pub const fn new(start: usize, length: usize) -> Span<T> {
        Span { start: start as u32, length: length as u32, rows: PhantomData }
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.length as usize
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }

    #[inline]
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator + Clone {
        self.range().map(Id::new)
    }

    fn key(self) -> (u32, u32) {
        (self.start, self.length)
    }
}

impl<T> Default for Span<T> {
    fn default() -> Span<T> {
        Span::EMPTY
    }
}

/// What `derive` would give, without its demands on `T`.
macro_rules! index_traits {
    ($($name:ident),*) => {$(
        impl<T> Copy for $name<T> {}
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self { *self }
        }
        impl<T> Eq for $name<T> {}
        impl<T> PartialEq for $name<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool { self.key() == other.key() }
        }
        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering { self.key().cmp(&other.key()) }
        }
        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> { Some(self.cmp(other)) }
        }
        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) { self.key().hash(state) }
        }
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result { write!(formatter, "#{:?}", self.key()) }
        }
    )*};
}

index_traits!(Id, Span);

/// A row taken apart, so that it can be written as Rust or as an S-expression.
#[derive(Clone, Debug)]
pub enum Datum {
    Integer(i128),
    Boolean(bool),
    Character(char),
    Text(Text),
    Array(Vec<Datum>),
    Tuple(Vec<Datum>),
    /// A unit variant or a constant, by its path.
    Path(&'static str, &'static str),
    /// A tuple struct, a tuple variant or a `const fn`, by its path.
    Call(&'static str, Vec<Datum>),
    /// A struct, or a variant with named fields, by its path.
    Record(&'static str, Vec<(&'static str, Datum)>),
}

/// What may be stored in a table.
pub trait Plain: Copy {
    fn datum(&self) -> Datum;
}

macro_rules! plain_integers {
    ($($integer:ty),*) => {$(
        impl Plain for $integer {
            fn datum(&self) -> Datum { Datum::Integer(i128::from(*self)) }
        }
    )*};
}

plain_integers!(u8, u16, u32, u64, i8, i16, i32, i64);

impl Plain for bool {
    fn datum(&self) -> Datum {
        Datum::Boolean(*self)
    }
}

impl Plain for char {
    fn datum(&self) -> Datum {
        Datum::Character(*self)
    }
}

impl<T> Plain for Id<T> {
    fn datum(&self) -> Datum {
        Datum::Call("Id::new", vec![self.0.datum()])
    }
}

impl<T: 'static> Plain for Span<T> {
    fn datum(&self) -> Datum {
        if std::any::TypeId::of::<T>() == std::any::TypeId::of::<char>() {
            Datum::Text(Text::new(self.start as usize, self.len()))
        } else {
            Datum::Call("Span::new", vec![self.start.datum(), self.length.datum()])
        }
    }
}

impl<T: Plain> Plain for Option<T> {
    fn datum(&self) -> Datum {
        self.map_or(Datum::Path("Option", "None"), |value| Datum::Call("Some", vec![value.datum()]))
    }
}

impl<A: Plain, B: Plain> Plain for (A, B) {
    fn datum(&self) -> Datum {
        Datum::Tuple(vec![self.0.datum(), self.1.datum()])
    }
}

impl<T: Plain, const LENGTH: usize> Plain for [T; LENGTH] {
    fn datum(&self) -> Datum {
        Datum::Array(self.iter().map(Plain::datum).collect())
    }
}

impl Plain for Code {
    fn datum(&self) -> Datum {
        Datum::Path("Code", self.identifier())
    }
}

impl Plain for Mode {
    fn datum(&self) -> Datum {
        Datum::Path("Mode", if *self == Mode::Void { "Void" } else { self.name() })
    }
}

impl Plain for Register {
    fn datum(&self) -> Datum {
        Datum::Call("Register", vec![self.0.datum()])
    }
}

impl Plain for RegisterSet {
    fn datum(&self) -> Datum {
        Datum::Call("RegisterSet", vec![self.0.datum()])
    }
}

/// Declares public structs and enums that may be stored in tables. A variant is bare, or has one unnamed field, or has
/// named fields. Each type must be exported from the crate's root, where the generated source looks for it.
macro_rules! plain {
    () => {};
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)* } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name { $($(#[$field_meta])* pub $field: $type,)* }

        impl $crate::Plain for $name {
            #[inline]
            fn datum(&self) -> $crate::Datum {
                let fields = vec![$((stringify!($field), $crate::Plain::datum(&self.$field)),)*];
                $crate::Datum::Record(stringify!($name), fields)
            }
        }

        $crate::table::plain! { $($rest)* }
    };
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident $(($only:ty))? $({ $($field:ident: $type:ty),* $(,)? })?,)*
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $name { $($(#[$variant_meta])* $variant $(($only))? $({ $($field: $type),* })?,)* }

        impl $crate::Plain for $name {
            #[inline]
            fn datum(&self) -> $crate::Datum {
                $($crate::table::plain!(@variant self $name $variant $(($only))? $({ $($field)* })?);)*
                unreachable!("every variant is covered")
            }
        }

        $crate::table::plain! { $($rest)* }
    };
    (@variant $value:ident $name:ident $variant:ident) => {
        if let $name::$variant = $value {
            return $crate::Datum::Path(stringify!($name), stringify!($variant));
        }
    };
    (@variant $value:ident $name:ident $variant:ident ($only:ty)) => {
        if let $name::$variant(only) = $value {
            let path = concat!(stringify!($name), "::", stringify!($variant));
            return $crate::Datum::Call(path, vec![$crate::Plain::datum(only)]);
        }
    };
    (@variant $value:ident $name:ident $variant:ident { $($field:ident)* }) => {
        if let $name::$variant { $($field),* } = $value {
            let path = concat!(stringify!($name), "::", stringify!($variant));
            return $crate::Datum::Record(path, vec![$((stringify!($field), $crate::Plain::datum($field)),)*]);
        }
    };
}

pub(crate) use plain;
