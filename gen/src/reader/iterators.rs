//! Iterators: a definition that uses some stands for a copy with each combination of their values.
//!
//! A mode iterator is used after a colon, a code iterator at the head of a list, and an int iterator as an atom. Any
//! text may hold `<attribute>` or `<ITERATOR:attribute>`. A `define_subst_attr` makes its subst an iterator of two values.

use std::borrow::Cow;
use std::rc::Rc;

use rcc_machine::{Machine, Mapping, MappingEntry, MappingGroup};
use rustc_hash::FxHashMap;

use crate::syntax::{Form, Kind, Node, Result, split_mode};

/// How many copies one definition may stand for.
const COPY_LIMIT: usize = 4096;

/// The values of a subst's iterator.
const SUBST_VALUES: [&str; 2] = ["no", "yes"];

/// An index of the machine's iterators and their attributes.
#[derive(Default)]
pub struct Iterators {
    by_name: FxHashMap<Box<str>, Vec<Mapping>>,
    /// How many came from earlier descriptions. Their names may be used again.
    inherited: usize,
}

/// One copy of a definition.
pub struct Instance {
    pub node: Node,
    /// The substs that are to be applied to it.
    pub substs: Vec<String>,
}

/// The value that each iterator in use has in the copy being made.
type Choices<'a> = &'a [(Mapping, MappingEntry)];

impl Iterators {
    pub fn new(machine: &Machine) -> Iterators {
        let mut iterators = Iterators { inherited: machine.iterators.len(), ..Iterators::default() };
        for &mapping in machine.iterators.iter() {
            iterators.by_name.entry(machine[mapping.name].into()).or_default().push(mapping);
        }
        iterators
    }

    /// Records the form if it defines an iterator or an attribute, and says whether it did.
    pub fn define(&mut self, machine: &mut Machine, mut form: Form<'_>) -> Result<bool> {
        let (group, is_attribute) = match form.name {
            "define_mode_iterator" => (MappingGroup::Mode, false),
            "define_code_iterator" => (MappingGroup::Code, false),
            "define_int_iterator" => (MappingGroup::Int, false),
            "define_mode_attr" => (MappingGroup::Mode, true),
            "define_code_attr" => (MappingGroup::Code, true),
            "define_int_attr" => (MappingGroup::Int, true),
            "define_subst_attr" => (MappingGroup::Subst, true),
            _ => return Ok(false),
        };
        let name_node = form.take("a name")?;
        let name = name_node.word()?;
        if self.find(name, group, is_attribute).is_some_and(|old| machine.iterators[self.inherited..].contains(&old)) {
            return Err(name_node.error(format!("'{name}' is already defined")));
        }
        let entries = if group == MappingGroup::Subst {
            let subst = form.take("a subst's name")?.word()?;
            if self.find(subst, group, false).is_none() {
                self.add(machine, subst, group, false, &SUBST_VALUES.map(|value| (format!("{subst}:{value}"), "")));
            }
            let texts = [form.take("a value without the subst")?.word()?, form.take("a value with it")?.word()?];
            SUBST_VALUES.iter().map(|value| format!("{subst}:{value}")).zip(texts).collect()
        } else {
            form.take("a vector of values")?.vector()?.iter().map(entry).collect::<Result<Vec<_>>>()?
        };
        if entries.is_empty() && !is_attribute {
            return Err(name_node.error(format!("iterator '{name}' has no values")));
        }
        form.finish()?;
        self.add(machine, name, group, is_attribute, &entries);
        Ok(true)
    }

    fn add(
        &mut self,
        machine: &mut Machine,
        name: &str,
        group: MappingGroup,
        is_attribute: bool,
        entries: &[(String, &str)],
    ) {
        let row = |(value, text): &(String, &str)| MappingEntry {
            value: machine.add_text(value),
            text: machine.add_text(text),
        };
        let entries: Vec<_> = entries.iter().map(row).collect();
        let mapping = Mapping { name: machine.add_text(name), group, is_attribute, entries: machine.add_all(entries) };
        machine.add(mapping);
        self.by_name.entry(name.into()).or_default().push(mapping);
    }

    fn find(&self, name: &str, group: MappingGroup, is_attribute: bool) -> Option<Mapping> {
        let mappings = self.by_name.get(name)?;
        mappings.iter().copied().rfind(|mapping| mapping.group == group && mapping.is_attribute == is_attribute)
    }

    /// The copies that a definition stands for, with the iterators' conditions joined to its own.
    pub fn expand(&self, machine: &Machine, definition: Node) -> Result<Vec<Instance>> {
        let mut used = Vec::new();
        self.collect_uses(machine, &definition, &mut used);
        if definition.head() == "define_opcode" {
            // In an opcode's meaning, X is the width of a register, whatever that is.
            used.retain(|iterator| &machine[iterator.name] != "X");
        } else if definition.head() == "define_lanes" {
            // Its modes are its own.
            used.clear();
        }
        if used.is_empty() {
            return Ok(vec![Instance { node: definition, substs: Vec::new() }]);
        }
        let count = used.iter().try_fold(1usize, |count, iterator| count.checked_mul(iterator.entries.len()));
        let Some(count) = count.filter(|&count| count <= COPY_LIMIT) else {
            return Err(
                definition.error(format!("its iterators make more than {COPY_LIMIT} copies of this definition"))
            );
        };
        Ok((0..count).map(|index| self.instance(machine, &definition, &choices(machine, &used, index))).collect())
    }

    fn instance(&self, machine: &Machine, definition: &Node, choices: Choices<'_>) -> Instance {
        let mut node = definition.clone();
        self.substitute(machine, &mut node, choices);
        let conditions = choices.iter().map(|(_, entry)| &machine[entry.text]).filter(|text| !text.is_empty());
        conditions.for_each(|condition| add_condition(&mut node, condition));
        let substs = choices.iter().filter_map(|(_, entry)| machine[entry.value].strip_suffix(":yes"));
        Instance { node, substs: substs.map(str::to_owned).collect() }
    }

    fn collect_uses(&self, machine: &Machine, node: &Node, used: &mut Vec<Mapping>) {
        let mut note = |iterator: Option<Mapping>| used.extend(iterator.filter(|iterator| !used.contains(iterator)));
        if let Kind::Atom(text) = &node.kind {
            let (name, mode) = split_mode(text);
            note(self.find(name, MappingGroup::Code, false).or_else(|| self.find(name, MappingGroup::Int, false)));
            note(mode.and_then(|mode| self.find(mode, MappingGroup::Mode, false)));
        }
        if let Kind::Atom(text) | Kind::String(text) | Kind::Block(text) = &node.kind {
            for reference in text.split('<').skip(1).filter_map(|after| Some(after.split_once('>')?.0)) {
                let attribute = self.find(reference, MappingGroup::Subst, true);
                let subst =
                    attribute.and_then(|attribute| machine[machine[attribute.entries][0].value].split_once(':'));
                note(subst.and_then(|(subst, _)| self.find(subst, MappingGroup::Subst, false)));
            }
        }
        node.items().iter().for_each(|item| self.collect_uses(machine, item, used));
    }

    fn substitute(&self, machine: &Machine, node: &mut Node, choices: Choices<'_>) {
        match &mut node.kind {
            Kind::Atom(text) => {
                let value = |name: &str, is_mode: bool| {
                    let fits = |iterator: &Mapping| (iterator.group == MappingGroup::Mode) == is_mode;
                    let choice =
                        choices.iter().find(|(iterator, _)| fits(iterator) && machine.is_text(iterator.name, name));
                    choice.map_or_else(
                        || self.replace_attributes(machine, name, choices).into_owned(),
                        |(_, entry)| machine[entry.value].to_owned(),
                    )
                };
                *text = match split_mode(text) {
                    (name, None) => value(name, false).into(),
                    (name, Some(mode)) => format!("{}:{}", value(name, false), value(mode, true)).into(),
                };
            }
            Kind::String(text) | Kind::Block(text) => {
                if let Cow::Owned(replaced) = self.replace_attributes(machine, text, choices) {
                    *text = Rc::from(replaced);
                }
            }
            Kind::List(items) | Kind::Vector(items) => {
                items.iter_mut().for_each(|item| self.substitute(machine, item, choices))
            }
        }
    }

    fn replace_attributes<'t>(&self, machine: &Machine, text: &'t str, choices: Choices<'_>) -> Cow<'t, str> {
        let mut pieces = text.split('<');
        let mut replaced = pieces.next().unwrap_or_default().to_owned();
        if replaced.len() == text.len() {
            return Cow::Borrowed(text);
        }
        for piece in pieces {
            let reference = piece.split_once('>');
            match reference.and_then(|(name, after)| Some((self.attribute(machine, name, choices)?, after))) {
                Some((value, after)) => replaced.extend([&value, after]),
                None => replaced.extend(["<", piece]),
            }
        }
        Cow::Owned(replaced)
    }

    fn attribute<'m>(&self, machine: &'m Machine, reference: &str, choices: Choices<'_>) -> Option<Cow<'m, str>> {
        let (prefix, name) = reference.split_once(':').map_or((None, reference), |(prefix, name)| (Some(prefix), name));
        let mut candidates =
            choices.iter().filter(|(iterator, _)| prefix.is_none_or(|prefix| machine.is_text(iterator.name, prefix)));
        candidates.find_map(|(iterator, entry)| {
            let value = &machine[entry.value];
            match (iterator.group, name) {
                (MappingGroup::Mode, "mode") | (MappingGroup::Code, "code") => Some(value.to_lowercase().into()),
                (MappingGroup::Mode, "MODE") | (MappingGroup::Code, "CODE") => Some(value.to_uppercase().into()),
                (group, _) => {
                    let entries = &machine[self.find(name, group, true)?.entries];
                    let is_same = |other: &str| {
                        other == value || (group == MappingGroup::Int && same_number(machine, other, value))
                    };
                    entries.iter().find(|entry| is_same(&machine[entry.value])).map(|entry| machine[entry.text].into())
                }
            }
        })
    }
}

/// An int iterator and its attribute may spell one number in two ways.
fn same_number(machine: &Machine, left: &str, right: &str) -> bool {
    let is_literal = |text| crate::syntax::parse_integer(text).is_some();
    (is_literal(left) || is_literal(right)) && super::constant(machine, left) == super::constant(machine, right)
}

/// `VALUE` or `(VALUE "TEXT")`.
fn entry(node: &Node) -> Result<(String, &str)> {
    match node.items() {
        [value, text] => match &text.kind {
            Kind::Block(code) => Ok((value.word()?.to_owned(), code)),
            _ => Ok((value.word()?.to_owned(), text.word()?)),
        },
        _ => Ok((node.atom()?.to_owned(), "")),
    }
}

/// The combination numbered `index`, in which the last iterator changes fastest.
fn choices(machine: &Machine, used: &[Mapping], mut index: usize) -> Vec<(Mapping, MappingEntry)> {
    let mut choices: Vec<_> = used.iter().map(|&iterator| (iterator, machine[iterator.entries][0])).collect();
    for (iterator, entry) in choices.iter_mut().rev() {
        *entry = machine[iterator.entries][index % iterator.entries.len()];
        index /= iterator.entries.len();
    }
    choices
}

/// Joins `extra` to the condition of a definition that has one.
pub fn add_condition(definition: &mut Node, extra: &str) {
    let index = match definition.head() {
        "define_insn" | "define_expand" | "define_insn_and_split" | "define_insn_and_rewrite" | "define_subst" => 3,
        "define_split" | "define_peephole" | "define_peephole2" | "define_cond_exec" | "define_opcode"
        | "define_alias" => 2,
        _ => return,
    };
    if let Some(node) = definition.items_mut().get_mut(index)
        && let Ok(own) = node.string()
    {
        let joined = if own.trim().is_empty() { extra.to_owned() } else { format!("({own}) && ({extra})") };
        node.kind = Kind::String(joined.into());
    }
}
