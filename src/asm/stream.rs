//! What the compiler's last pass writes to.

use std::ops::Range;
use std::path::PathBuf;

use rcc_base::{Location, PrefixMap};
use rcc_machine::OpcodeId;

use crate::{Directive, Label, Operand, Symbol};

/// A stream starts in `.text`, having already stated the target's options and attributes.
pub trait Stream {
    /// Reserves `count` labels and returns the first. Take `%=` from here too, since templates write `.L%=`.
    fn new_labels(&mut self, count: usize) -> Label;

    /// Says which definition of the source is written next, for errors.
    fn locate(&mut self, _location: Location) {}

    fn label(&mut self, symbol: Symbol);

    /// There is an operand for each of the opcode's fields. The first of the opcode's variants that is on and that
    /// takes them is used, in its shortest form, and a branch that cannot reach its target is made longer.
    fn instruction(&mut self, opcode: OpcodeId, operands: &[Operand]);

    fn directive(&mut self, directive: Directive<'_>);

    fn inline_asm(&mut self, asm: &InlineAsm<'_>);

    /// The contents of the output file, which mean nothing if an error has been reported.
    fn finish(self: Box<Self>) -> Vec<u8>;
}

/// The text of an asm statement, with its operands filled in.
#[derive(Clone, Copy, Debug)]
pub struct InlineAsm<'a> {
    pub text: &'a [u8],
    /// Of the template's first string literal.
    pub location: Location,
    /// Every place where the text differs from the template, in order.
    pub substitutions: &'a [Substitution],
}

#[derive(Clone, Debug)]
pub struct Substitution {
    pub text: Range<usize>,
    pub template: Range<usize>,
    /// How errors name the operand, such as `%1` or `%[count]`. Empty for `%%` and its like.
    pub name: String,
    pub constraint: String,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `-mrelax`: leave the linker free to shorten code.
    pub relax: bool,
    /// `-mriscv-attribute`: record the architecture in the object.
    pub attributes: bool,
    /// Where `.include` and `.incbin` look, after the working directory.
    pub include_directories: Vec<PathBuf>,
    /// `--defsym NAME=VALUE`.
    pub definitions: Vec<(String, i64)>,
    /// `--execstack` or `--noexecstack`.
    pub executable_stack: Option<bool>,
    pub hides_warnings: bool,
    /// `--fatal-warnings`.
    pub rejects_warnings: bool,
    /// `-g` for an assembly source: describe its own lines.
    pub source_lines: Option<SourcePaths>,
    /// In text, the opcodes from this number on are spelled as `.insn`.
    pub first_spelled_opcode: Option<usize>,
    /// `--alternate`: start as `.altmacro` does.
    pub has_alternate_macros: bool,
    pub listing: Option<crate::ListingStyle>,
    /// A section of strings to add to an object, and its contents: the descriptions that it is made with.
    pub carried: Option<(&'static str, std::rc::Rc<[u8]>)>,
}

#[derive(Clone, Debug)]
pub struct SourcePaths {
    /// Where the assembler ran.
    pub directory: Vec<u8>,
    pub prefix_map: PrefixMap,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            relax: true,
            attributes: true,
            include_directories: Vec::new(),
            definitions: Vec::new(),
            executable_stack: None,
            hides_warnings: false,
            rejects_warnings: false,
            source_lines: None,
            first_spelled_opcode: None,
            has_alternate_macros: false,
            listing: None,
            carried: None,
        }
    }
}
