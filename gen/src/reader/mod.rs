//! The reader: files in, definitions out, with includes followed and iterators expanded.
//!
//! It knows nothing of modes, codes or predicates, so it reads the description of any GCC port.

mod iterators;
mod parse;
mod subst;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rcc_base::{Diagnostic, Diagnostics, Location, Name};
use rcc_machine::{Constant, Machine};

use crate::syntax::{Form, Kind, Node, Result, parse_integer};
use iterators::Iterators;
pub use parse::parse;

/// How many files one description may read, counting each inclusion.
const FILE_LIMIT: usize = 1000;
/// How many bytes each may have.
const SIZE_LIMIT: u64 = 4 << 20;

/// How many copies of definitions the tables of one description may make.
const COPY_LIMIT: usize = 20_000;

/// What reading a description gave.
#[derive(Default)]
pub struct Description {
    /// All but includes, iterators and their attributes, in order.
    pub definitions: Vec<Node>,
    /// Every file that was opened.
    pub files: Vec<PathBuf>,
    /// The files that were asked for, each with its definitions.
    pub roots: Vec<(String, std::ops::Range<usize>)>,
}

pub struct Reader<'a> {
    diagnostics: &'a Diagnostics,
    iterators: Iterators,
    substs: Vec<Node>,
    copy_count: usize,
    /// How many constants earlier descriptions have. This one may hide those.
    inherited_constants: usize,
    /// The files that are being read, outermost first: their paths as given, and as the file system resolves them.
    open_files: Vec<(PathBuf, PathBuf)>,
    pub description: Description,
}

impl<'a> Reader<'a> {
    /// A reader that has the iterators of `machine` in scope.
    pub fn new(machine: &Machine, diagnostics: &'a Diagnostics) -> Reader<'a> {
        let iterators = Iterators::new(machine);
        Reader {
            diagnostics,
            iterators,
            substs: Vec::new(),
            copy_count: 0,
            inherited_constants: machine.constants.len(),
            open_files: Vec::new(),
            description: Description::default(),
        }
    }

    /// Reads a file, adding its constants and iterators to `machine`. `from` is where it was asked for.
    pub fn read_file(&mut self, machine: &mut Machine, path: &Path, from: Location) -> Result<()> {
        let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(first) = self.open_files.iter().position(|(_, open)| *open == resolved) {
            let cycle = self.open_files[first..].iter().map(|(given, _)| given.as_path()).chain([path]);
            let cycle: Vec<_> = cycle.map(|path| path.display().to_string()).collect();
            return Err(Diagnostic::error(from, format!("include cycle: {}", cycle.join(" includes "))));
        }
        let text = self.contents(path, from)?;
        self.open_files.push((path.to_owned(), resolved));
        let outcome = self.read_text(machine, &path.to_string_lossy(), &text);
        self.open_files.pop();
        outcome
    }

    fn contents(&mut self, path: &Path, from: Location) -> Result<String> {
        if self.description.files.len() == FILE_LIMIT {
            return Err(Diagnostic::error(from, format!("more than {FILE_LIMIT} files are included")));
        }
        let unreadable = |error| Diagnostic::error(from, format!("cannot read '{}': {error}", path.display()));
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
        if bytes.len() as u64 > SIZE_LIMIT {
            return Err(Diagnostic::error(from, format!("'{}' is too large to be a description", path.display())));
        }
        self.description.files.push(path.to_owned());
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Reads text as though it were the file `name`. A fault in one definition is reported, and reading goes on.
    pub fn read_text(&mut self, machine: &mut Machine, name: &str, text: &str) -> Result<()> {
        let start = self.diagnostics.sources_mut().add_file(Name::new(name), text.as_bytes().into());
        for node in parse(text, start)? {
            if let Err(error) = self.read_definition(machine, node) {
                self.diagnostics.report(error);
            }
        }
        Ok(())
    }

    /// Expands the iterators of a definition that a generator has made up.
    pub fn expand(&self, machine: &Machine, definition: Node) -> Result<Vec<Node>> {
        let instances = self.iterators.expand(machine, definition)?.into_iter();
        let apply_substs = |mut instance: iterators::Instance| {
            for name in &instance.substs {
                subst::apply(
                    &mut instance.node,
                    self.substs.iter().filter(|subst| subst.definition_name() == Some(name)),
                );
            }
            instance.node
        };
        Ok(instances.map(apply_substs).collect())
    }

    fn read_definition(&mut self, machine: &mut Machine, node: Node) -> Result<()> {
        let mut form = node.form().map_err(|_| node.error("expected a definition, such as '(define_insn ...)'"))?;
        if self.iterators.define(machine, form.clone())? {
            return Ok(());
        }
        match form.name {
            "include" => {
                let file = form.take("a file's name")?;
                form.finish()?;
                return self.read_file(machine, &self.find_include(Path::new(file.string()?)), file.location);
            }
            "define_models" if let [file] = form.rest => {
                let path = self.find_include(Path::new(file.string()?));
                let texts = [path.to_string_lossy().into_owned(), self.contents(&path, file.location)?];
                let items = texts.iter().map(|text| Node::new_string(file.location, text));
                let kind = Kind::List(node.items()[..1].iter().cloned().chain(items).collect());
                self.description.definitions.push(Node { kind, ..node });
                return Ok(());
            }
            "define_models" => {
                self.description.definitions.push(node);
                return Ok(());
            }
            "for_each" => {
                let copies = table::expand(form, COPY_LIMIT - self.copy_count)?;
                self.copy_count += copies.len();
                return copies.into_iter().try_for_each(|copy| self.read_definition(machine, copy));
            }
            "define_constants" => define_constants(machine, self.inherited_constants, form)?,
            "define_c_enum" | "define_enum" => define_enumeration(machine, self.inherited_constants, form)?,
            _ => {}
        }
        for definition in self.expand(machine, node)? {
            if definition.head() == "define_subst" {
                self.substs.push(definition.clone());
            }
            self.description.definitions.push(definition);
        }
        Ok(())
    }

    /// Looks beside the including file, then beside each that includes it. A GCC port may also name a file from the
    /// root of GCC's sources, two folders up.
    fn find_include(&self, name: &Path) -> PathBuf {
        let folders = || self.open_files.iter().rev().filter_map(|(given, _)| given.parent());
        let mut candidates =
            folders().map(|folder| folder.join(name)).chain(folders().map(|folder| folder.join("../..").join(name)));
        let first = folders().next().map_or_else(|| name.to_owned(), |folder| folder.join(name));
        candidates.find(|candidate| candidate.is_file()).unwrap_or(first)
    }
}

/// The value of a number or of a constant's name.
pub fn constant(machine: &Machine, text: &str) -> Option<i64> {
    parse_integer(text).or_else(|| machine.find::<Constant>(text).map(|constant| machine[constant].value))
}

fn add_constant(
    machine: &mut Machine,
    inherited: usize,
    at: &Node,
    name: &str,
    value: i64,
    enumeration: &str,
) -> Result<()> {
    match machine.find::<Constant>(name) {
        Some(old) if machine[old].value == value => Ok(()),
        Some(old) if old.index() >= inherited => {
            Err(at.error(format!("'{name}' is already defined, as {}", machine[old].value)))
        }
        _ => {
            let constant = Constant { name: machine.add_text(name), value, enumeration: machine.add_text(enumeration) };
            machine.add(constant);
            Ok(())
        }
    }
}

fn define_constants(machine: &mut Machine, inherited: usize, mut form: Form<'_>) -> Result<()> {
    for pair in form.take("a vector of (NAME VALUE)")?.vector()? {
        let [name, value] = pair.list()? else { return Err(pair.error("expected (NAME VALUE)")) };
        // GCC lets a constant stand for any text. Such a one is left unknown, and is an error where it is needed.
        if let Kind::Atom(text) = &value.kind
            && let Some(value) = constant(machine, text)
        {
            add_constant(machine, inherited, name, name.atom()?, value, "")?;
        }
    }
    form.finish()
}

/// A second definition of an enumeration continues the first. `unspec` and `unspecv` share their numbers, so that a
/// number alone has a name.
fn define_enumeration(machine: &mut Machine, inherited: usize, mut form: Form<'_>) -> Result<()> {
    let enumeration = form.take("a name")?.word()?;
    let family = |name: &str| name == enumeration || (name.starts_with("unspec") && enumeration.starts_with("unspec"));
    let first = machine.constants.iter().filter(|constant| family(&machine[constant.enumeration])).count();
    for (value, member) in (first as i64..).zip(form.take("a vector of names")?.vector()?) {
        let name = match form.name {
            "define_enum" => format!("{enumeration}_{}", member.word()?).to_uppercase(),
            _ => member.word()?.to_owned(),
        };
        add_constant(machine, inherited, member, &name, value, enumeration)?;
    }
    form.finish()
}
