//! The text form of the source's declarations. Tags and attributes have DWARF's names, and each kind of thing is
//! numbered from 0 in the order of the text.
//!
//! ```text
//! (type (DW_TAG_base_type (DW_AT_name "int") (DW_AT_byte_size 4) (DW_AT_encoding 5)))
//! (variable (DW_TAG_variable (DW_AT_name "count") (DW_AT_type (type 0))) 4 (symbol "count"))
//! ```

use std::sync::LazyLock;

use gimli::constants::{DW_AT_GNU_vector, DW_LANG_C11, DW_LANG_C89, DW_LANG_C99, DwAt, DwTag};
use lexpr::Value as Form;
use rcc_base::Name;
use rustc_hash::FxHashMap;

use crate::list::{List, Outcome};
use crate::print::{Writer, list, number, spelled, string, word};
use crate::read::Reader;
use rcc_rtl::declarations::{Declaration, Fact, VariableData};
use rcc_rtl::{Lexical, SourceType};

/// The standard's tags and attributes all have one byte.
static TAGS: LazyLock<FxHashMap<&str, DwTag>> =
    LazyLock::new(|| (1..0x100).map(DwTag).filter_map(|tag| Some((tag.static_string()?, tag))).collect());
static ATTRIBUTES: LazyLock<FxHashMap<&str, DwAt>> = LazyLock::new(|| {
    (1..0x100).map(DwAt).chain([DW_AT_GNU_vector]).filter_map(|name| Some((name.static_string()?, name))).collect()
});

impl Writer<'_> {
    pub(crate) fn declarations(&self) -> String {
        let all = &self.module.declarations;
        let Some(language) = all.language else { return String::new() };
        let mut forms = vec![list("language", [Form::symbol(language.to_string())])];
        forms.extend(all.types.values().map(|declaration| list("type", [self.declaration(declaration)])));
        forms.push(list("own_types", all.own_types.iter().map(|&id| number(id))));
        forms.extend(
            all.macros.iter().map(|note| list("macro", [word(note.action), note.line.into(), string(note.text)])),
        );
        for block in all.blocks.values() {
            let parent = block.parent.map(|parent| list("within", [number(parent)]));
            forms.push(list("lexical", [self.declaration(&block.declaration)].into_iter().chain(parent)));
        }
        for variable in all.variables.values() {
            let mut items = vec![self.declaration(&variable.declaration), variable.size.into()];
            items.extend(variable.block.map(|block| list("within", [number(block)])));
            items.extend(variable.symbol.map(|name| list("symbol", [string(name)])));
            items.extend(variable.length_number.map(|length| list("length", [length.into()])));
            forms.push(list("variable", items));
        }
        forms.iter().map(|form| spelled(form) + "\n").collect()
    }

    fn declaration(&self, declaration: &Declaration) -> Form {
        let facts = declaration.facts.iter().filter_map(|&(name, fact)| {
            let value = match fact {
                Fact::Present => None,
                Fact::Unsigned(value) => Some(value.into()),
                Fact::Signed(value) => Some(list("signed", [value.into()])),
                Fact::Text(text) => Some(string(text)),
                Fact::Type(id) => Some(list("type", [number(id)])),
                Fact::Place(location) => Some(self.place("at", location)?),
                Fact::Length(length) => Some(list("length", [length.into()])),
                Fact::Lanes(ratio) => Some(list("lanes", [ratio.into()])),
            };
            Some(list(name, value))
        });
        list(declaration.tag, facts.chain(declaration.children.iter().map(|child| self.declaration(child))))
    }
}

impl Reader<'_> {
    pub(crate) fn lexical(&self, list: &mut List) -> Outcome<Lexical> {
        list.id_from(self.offsets.blocks, self.module.declarations.blocks.len())
    }

    fn source_type(&self, list: &mut List) -> Outcome<SourceType> {
        list.id_from(self.offsets.types, self.type_count)
    }

    fn length(&self, list: &mut List) -> Outcome<u32> {
        list.number().map(|number| self.offsets.lengths.wrapping_add(number))
    }

    pub(crate) fn declaration_form(&mut self, head: &str, mut list: List) -> Outcome<()> {
        let within = list.property("within", |block| self.lexical(block))?;
        match head {
            "language" => {
                let named = |form: &Form| {
                    [DW_LANG_C89, DW_LANG_C99, DW_LANG_C11]
                        .into_iter()
                        .find(|it| it.static_string() == form.as_symbol())
                };
                self.module.declarations.language = Some(list.take("a dialect of C", named)?);
            }
            "macro" => {
                use rcc_base::MacroAction::*;
                let action = list.choice(&[Define, Undefine, Include, EndInclude])?;
                self.module.declarations.macros.push(rcc_base::MacroNote {
                    action,
                    line: list.number()?,
                    text: list.name()?,
                });
            }
            "own_types" => {
                let types = list.rest(|list| self.source_type(list))?;
                self.module.declarations.own_types.extend(types);
            }
            "type" => {
                let declaration = self.declaration(list.list()?)?;
                self.module.declarations.types.push(declaration);
            }
            "lexical" => {
                let declaration = self.declaration(list.list()?)?;
                self.module.declarations.add_block(declaration, within);
            }
            _ => {
                let renamed = |name: Name| self.own_symbol(name).map_or(name, |symbol| self.module[symbol].name);
                let variable = VariableData {
                    declaration: self.declaration(list.list()?)?,
                    size: list.number()?,
                    block: within,
                    symbol: list.property("symbol", List::name)?.map(renamed),
                    length_number: list.property("length", |it| self.length(it))?,
                };
                self.module.declarations.add_variable(variable);
            }
        }
        Ok(())
    }

    fn declaration(&self, mut list: List) -> Outcome<Declaration> {
        let mut declaration = Declaration::new(list.take("a DWARF tag", |form| TAGS.get(form.as_symbol()?).copied())?);
        for mut item in list.rest(List::list)? {
            let whole = List(item.0.clone());
            match ATTRIBUTES.get(item.word()?) {
                Some(&name) => declaration.facts.push((name, self.fact(item)?)),
                None => declaration.children.push(self.declaration(whole)?),
            }
        }
        Ok(declaration)
    }

    fn fact(&self, mut list: List) -> Outcome<Fact> {
        let Some(&value) = list.0.as_slice().first() else { return Ok(Fact::Present) };
        if let Some(unsigned) = value.as_u64() {
            return Ok(Fact::Unsigned(unsigned));
        }
        let tagged = [
            list.property("signed", |it| it.number().map(Fact::Signed))?,
            list.property("type", |it| self.source_type(it).map(Fact::Type))?,
            list.property("at", |it| self.location(it).map(Fact::Place))?,
            list.property("length", |it| self.length(it).map(Fact::Length))?,
            list.property("lanes", |it| it.number().map(Fact::Lanes))?,
        ];
        tagged.into_iter().flatten().next().map_or_else(|| list.name().map(Fact::Text), Ok)
    }
}
