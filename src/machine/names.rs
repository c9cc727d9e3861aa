//! Rows that only generators read. They are kept so that a user's file has every built-in name in scope.

use crate::table::plain;
use crate::{Expression, Id, Machine, Span, Text};

plain! {
    /// Where something was defined.
    pub struct Origin {
        pub file: Text,
        pub line: u32,
        /// It is part of the description that rcc was built with.
        pub is_built_in: bool,
    }

    /// From `define_constants` or `define_c_enum`.
    pub struct Constant {
        pub name: Text,
        pub value: i64,
        /// The enumeration that it belongs to, if any.
        pub enumeration: Text,
    }

    pub enum MappingGroup {
        Mode,
        Code,
        Int,
        Subst,
    }

    /// An iterator, or an attribute of iterators' values.
    pub struct Mapping {
        pub name: Text,
        pub group: MappingGroup,
        pub is_attribute: bool,
        pub entries: Span<MappingEntry>,
    }

    pub struct MappingEntry {
        pub value: Text,
        /// An iterator's condition, or an attribute's replacement.
        pub text: Text,
    }

    /// From `define_attr`.
    pub struct Attribute {
        pub name: Text,
        /// Empty for a numeric attribute. Otherwise its value is an index into these.
        pub values: Span<Text>,
        pub default: Id<Expression>,
    }


}

impl Machine {
    pub fn origin_text(&self, origin: Origin) -> String {
        format!("{}:{}", &self[origin.file], origin.line)
    }

    /// The number that an attribute's value has, such as that of `"load"` among the values of `"type"`.
    pub fn attribute_value(&self, attribute: &str, value: &str) -> Option<usize> {
        let values = self[self.find::<Attribute>(attribute)?].values;
        self[values].iter().position(|&text| self.is_text(text, value))
    }

    /// The names of an attribute's values.
    pub fn attribute_values(&self, attribute: &str) -> impl Iterator<Item = &str> {
        let values = self.find::<Attribute>(attribute).map_or(Span::EMPTY, |id| self[id].values);
        self[values].iter().map(|&text| &self[text])
    }

    /// The name of an `unspec` or `unspec_volatile` number.
    pub fn unspec_name(&self, number: i64) -> Option<&str> {
        let is_unspec = |constant: &&Constant| self[constant.enumeration].starts_with("unspec");
        self.constants.iter().filter(is_unspec).find(|constant| constant.value == number).map(|found| &self[found.name])
    }
}
