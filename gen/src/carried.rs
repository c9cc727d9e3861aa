//! The descriptions that an object carries, so that the tools which read it need no `-fmd`.
//!
//! The section holds a string for each file that `-fmd` named: `(description VERSION "NAME" DEFINITION...)`, with includes
//! and iterators expanded and the source of any models in it. A linker merges equal strings and keeps the rest, so a
//! program has each description once. Two that define one extension must agree, though one may have more in it.

use std::collections::BTreeSet;

use rcc_base::Location;

use crate::Description;
use crate::reader::parse;
use crate::syntax::{Kind, Node};

pub const SECTION: &str = ".rcc.descriptions";
const VERSION: &str = "1";

/// The definitions and the clauses that only choose among instructions or time them. Objects may differ in those.
const TUNING: [&str; 18] = [
    "define_insn",
    "define_insn_and_split",
    "define_expand",
    "define_split",
    "define_peephole2",
    "define_predicate",
    "define_constraint",
    "define_core",
    "define_cpu_unit",
    "define_reservation",
    "define_insn_reservation",
    "define_bypass",
    "define_automaton",
    "select",
    "builtin",
    "type",
    "latency",
    "deprecated",
];

/// The contents of the section. `preprocess` is given the path and the source of each file of models.
pub fn records(description: &Description, preprocess: impl Fn(&str, &str) -> String) -> Vec<u8> {
    let string = |text: &str| Node::new_string(Location::NONE, text);
    let base_name = |path: &str| string(path.rsplit('/').next().unwrap_or(path));
    let mut section = String::new();
    for (path, range) in &description.roots {
        section += &format!("(description {VERSION} {}\n", base_name(path));
        for definition in &description.definitions[range.clone()] {
            section += &match (definition.head(), definition.items()) {
                ("define_models", [_, path, source])
                    if let (Ok(path), Ok(source)) = (path.string(), source.string()) =>
                {
                    format!("(define_models {} {})\n", base_name(path), string(&preprocess(path, source)))
                }
                _ => format!("{definition}\n"),
            }
            .replace('\0', " ");
        }
        section += ")\0";
    }
    section.into_bytes()
}

pub struct Record {
    pub name: String,
    /// The definitions, as the text of a description.
    pub text: String,
    extensions: Vec<String>,
    /// Each definition that says what an instruction is, after its name.
    facts: BTreeSet<(String, String)>,
}

/// Of preprocessed C, the tokens that do not come from the compiler's own headers.
fn own_code(source: &str) -> String {
    let mut is_system = false;
    let is_own = |line: &&str| {
        if line.starts_with("# ") {
            is_system = line.rsplit('"').next().is_some_and(|flags| flags.contains('3'));
        }
        !is_system && !line.starts_with("# ")
    };
    source.lines().filter(is_own).flat_map(str::split_whitespace).collect()
}

fn fact(definition: &Node) -> Option<(String, String)> {
    let text = match (definition.head(), definition.items()) {
        (head, _) if TUNING.contains(&head) => return None,
        ("define_models", [.., source]) => own_code(source.string().ok()?),
        (_, items) => {
            let kept = items.iter().filter(|item| !TUNING.contains(&item.head())).cloned().collect();
            Node { location: Location::NONE, kind: Kind::List(kept) }
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    Some((definition.definition_name().unwrap_or(definition.head()).to_owned(), text))
}

fn read(string: &[u8]) -> Result<Record, String> {
    let damaged = || format!("the section {SECTION} is damaged");
    let nodes = parse(str::from_utf8(string).map_err(|_| damaged())?, Location::NONE).map_err(|_| damaged())?;
    let [_, version, name, definitions @ ..] =
        nodes.first().filter(|node| node.head() == "description").ok_or_else(damaged)?.items()
    else {
        return Err(damaged());
    };
    if version.atom().ok() != Some(VERSION) {
        return Err(format!("it carries a description in version {version} of the format, which needs a later rcc"));
    }
    let extensions = definitions.iter().filter(|definition| definition.head() == "define_extension");
    Ok(Record {
        name: name.string().map_err(|_| damaged())?.to_owned(),
        text: definitions.iter().map(|definition| format!("{definition}\n")).collect(),
        extensions: extensions.filter_map(|definition| Some(definition.definition_name()?.to_owned())).collect(),
        facts: definitions.iter().filter_map(fact).collect(),
    })
}

/// The descriptions in a section, or in several end to end, with each that another includes left out.
pub fn merge(section: &[u8]) -> Result<Vec<Record>, String> {
    let mut kept: Vec<Record> = Vec::new();
    let strings: indexmap::IndexSet<&[u8]> =
        section.split(|&byte| byte == 0).filter(|string| !string.is_empty()).collect();
    for string in strings {
        let record = read(string)?;
        let shares_extension = |other: &Record| other.extensions.iter().any(|name| record.extensions.contains(name));
        let is_same =
            |other: &Record| other.text == record.text || other.name == record.name && other.facts == record.facts;
        match kept.iter_mut().find(|other| shares_extension(other) || is_same(other)) {
            None => kept.push(record),
            Some(other) if record.facts.is_subset(&other.facts) => {}
            Some(other) if other.facts.is_subset(&record.facts) => *other = record,
            Some(other) => {
                let mut own = record.facts.difference(&other.facts).map(|fact| &fact.0);
                let changed = own.clone().find(|&name| other.facts.iter().any(|fact| fact.0 == *name));
                let name = changed.or(own.next()).map_or("", String::as_str);
                return Err(format!(
                    "the descriptions {} and {} disagree about '{name}'; compile everything with the same one",
                    other.name, record.name
                ));
            }
        }
    }
    Ok(kept)
}
