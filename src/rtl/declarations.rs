//! What the source declares, for the debugger. It is held in DWARF's terms, so a module needs no C tree to be described.

use cranelift_entity::PrimaryMap;
use gimli::constants::{DwAt, DwLang, DwTag};
use rcc_base::{Location, Name};

use crate::{Lexical, SourceType, Variable};

/// The part of a debugging entry that does not depend on the code.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub tag: DwTag,
    pub facts: Vec<(DwAt, Fact)>,
    pub children: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fact {
    Present,
    Unsigned(u64),
    Signed(i64),
    Text(Name),
    Type(SourceType),
    /// It stands for the file, the line and the column.
    Place(Location),
    /// The variable that has this [`VariableData::length_number`].
    Length(u32),
    /// A count, which is the bits of a vector register over this.
    Lanes(u32),
}

impl Declaration {
    pub fn new(tag: DwTag) -> Declaration {
        Declaration { tag, facts: Vec::new(), children: Vec::new() }
    }

    pub fn with(mut self, name: DwAt, fact: Fact) -> Declaration {
        self.facts.push((name, fact));
        self
    }

    pub fn number(self, name: DwAt, value: impl Into<u64>) -> Declaration {
        self.with(name, Fact::Unsigned(value.into()))
    }

    pub fn flag(self, name: DwAt, holds: bool) -> Declaration {
        if holds { self.with(name, Fact::Present) } else { self }
    }

    pub fn named(self, name: Name) -> Declaration {
        if name.is_empty() { self } else { self.with(gimli::DW_AT_name, Fact::Text(name)) }
    }

    pub fn at(self, location: Location) -> Declaration {
        self.with(gimli::DW_AT_decl_file, Fact::Place(location))
    }
}

/// A function's parameters and outermost declarations, or an inner block that declares something.
#[derive(Clone, Debug)]
pub struct LexicalData {
    /// Its children come after the variables.
    pub declaration: Declaration,
    pub parent: Option<Lexical>,
    pub children: Vec<Lexical>,
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct VariableData {
    pub declaration: Declaration,
    /// `None` at file scope.
    pub block: Option<Lexical>,
    pub size: u64,
    /// Its name in assembly, unless it is automatic.
    pub symbol: Option<Name>,
    /// If it holds the length of a variable-length array, the number by which types refer to it.
    pub length_number: Option<u32>,
}

impl VariableData {
    pub fn is_parameter(&self) -> bool {
        self.declaration.tag == gimli::DW_TAG_formal_parameter
    }
}

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// `None` if the module was made without `-g`.
    pub language: Option<DwLang>,
    pub blocks: PrimaryMap<Lexical, LexicalData>,
    pub variables: PrimaryMap<Variable, VariableData>,
    pub types: PrimaryMap<SourceType, Declaration>,
    /// The types that the main file defines, which are described even if nothing refers to them.
    pub own_types: Vec<SourceType>,
    pub macros: Vec<rcc_base::MacroNote>,
}

impl Declarations {
    pub fn add_block(&mut self, declaration: Declaration, parent: Option<Lexical>) -> Lexical {
        let block = self.blocks.push(LexicalData { declaration, parent, children: Vec::new(), variables: Vec::new() });
        if let Some(parent) = parent {
            self.blocks[parent].children.push(block);
        }
        block
    }

    pub fn add_variable(&mut self, data: VariableData) -> Variable {
        let block = data.block;
        let variable = self.variables.push(data);
        if let Some(block) = block {
            self.blocks[block].variables.push(variable);
        }
        variable
    }
}
