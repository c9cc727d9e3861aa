//! Reading the command line's files in their order, and taking from archives what is wanted at that point.

mod archive;
mod attributes;
mod object;
pub mod search;
pub mod symbols;
pub mod whole;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ::object::elf;
use rcc_base::Arrange;
use rustc_hash::FxHashMap;

use self::archive::Archive;
use self::search::{read, read_text, text_of};
use crate::options::{Input, Mode, Product};
use crate::place::tables::GLOBAL_POINTER;
use crate::script::{self, Command, Item, Statement, parse_definition, parse_script};
use crate::state::{File, FileId, Link, Place, Section, Symbol};
use crate::{Failure, Result, keep_text};

/// How deep scripts that are given as files may name others.
const SCRIPT_LIMIT: u32 = 20;

/// The command line and the scripts of `-T`, read but not yet obeyed.
#[derive(Clone)]
enum Step {
    Input(Input),
    Command(Command, Mode),
}

struct Loader<'l> {
    link: &'l mut Link,
    /// The file and the index of the first group with each signature.
    groups: FxHashMap<&'static str, (FileId, usize)>,
    /// While the parts of a whole program are read, the local symbols that they name as global ones.
    shared: FxHashMap<&'static str, crate::state::SymbolId>,
    archives: Vec<Archive>,
    archive_indices: FxHashMap<PathBuf, usize>,
    /// For each open `--start-group`, its archives.
    open_groups: Vec<Vec<usize>>,
    /// The statements before each `INSERT`, with the section and the side that they go to.
    insertions: Vec<(Vec<Statement>, &'static str, bool)>,
    /// How many statements there were after the latest `INSERT`.
    settled: usize,
    depth: u32,
}

impl Link {
    pub fn default_script(&self) -> String {
        let text = script::DEFAULT.replace("WORD_BYTES", &self.word_bytes().to_string());
        let text = if self.is_shared() { text.replace("0x10000", "0") } else { text };
        // Where it can gain from that, the linker chooses gp itself.
        let places_gp = self.options.never_relaxes && !self.is_shared();
        let is_wanted = |line: &&str| {
            (places_gp || !line.contains(GLOBAL_POINTER))
                && !(self.options.has_writable_code && line.contains("DATA_SEGMENT"))
        };
        text.split_inclusive('\n').filter(is_wanted).collect()
    }

    pub fn load(&mut self, optimizer: Option<whole::Optimizer>) -> Result {
        let (steps, wants_default) = self.read_scripts()?;
        let mut loader = Loader {
            link: self,
            groups: FxHashMap::default(),
            shared: FxHashMap::default(),
            archives: Vec::new(),
            archive_indices: FxHashMap::default(),
            open_groups: Vec::new(),
            insertions: Vec::new(),
            settled: 0,
            depth: 0,
        };
        steps.iter().try_for_each(|step| loader.obey(step))?;
        while !loader.open_groups.is_empty() {
            loader.end_group()?;
        }
        loader.load_files_of_patterns()?;
        if wants_default {
            let text = keep_text(loader.link.default_script());
            for command in parse_script(Path::new("the default script"), text, false, &mut loader.link.search)? {
                if matches!(command, Command::Statement(_)) {
                    loader.command(&command, Mode::default())?;
                }
            }
        }
        loader.insert()?;
        if let Some(optimizer) = optimizer {
            loader.optimize(optimizer)?;
        }
        loader.note_passed_over();
        if self.files.is_empty() && self.loaded.is_empty() {
            return Err("no input files".into());
        }
        self.check()
    }

    /// Also says whether the default script applies. What a script of `-T` wants is wanted from the start.
    fn read_scripts(&mut self) -> Result<(Vec<Step>, bool)> {
        let mut inputs = std::mem::take(&mut self.options.inputs);
        let mut has_script = inputs.iter().any(|input| matches!(input, Input::Script(..)));
        if !has_script && let Some(path) = self.options.default_script.clone() {
            inputs.push(Input::Script(path, Mode::default()));
            has_script = true;
        }
        self.search.named = inputs
            .iter()
            .filter_map(|input| match input {
                Input::File(path, _) | Input::Script(path, _) => Some(path.clone()),
                _ => None,
            })
            .collect();
        let mut steps = Vec::new();
        for input in inputs {
            match input {
                Input::Script(path, mode) => {
                    steps.extend(
                        self.read_script(&path, false)?.into_iter().map(|command| Step::Command(command, mode)),
                    );
                }
                other => steps.push(Step::Input(other)),
            }
        }
        for path in self.options.version_scripts.clone() {
            steps.extend(
                self.read_script(&path, true)?.into_iter().map(|command| Step::Command(command, Mode::default())),
            );
        }
        steps.arrange_by_key(|step| match step {
            Step::Command(Command::Entry(_) | Command::Extern(_) | Command::Format(_) | Command::Output(_), _) => 0,
            Step::Command(Command::Startup(_), _) => 1,
            _ => 2,
        });
        let inserts = steps.iter().any(|step| matches!(step, Step::Command(Command::Insert { .. }, _)));
        let wants_default = (!has_script || inserts) && !self.is_relocatable();
        if wants_default && self.options.product == Product::Program {
            steps.insert(0, Step::Command(Command::Entry("_start"), Mode::default()));
        }
        let mut entries = steps
            .iter()
            .filter_map(|step| if let Step::Command(Command::Entry(name), _) = step { Some(*name) } else { None });
        let entry = self
            .options
            .entry
            .or(entries.next_back())
            .filter(|name| !name.starts_with(|first: char| first.is_ascii_digit()));
        for name in [&self.options.wanted[..], &self.options.required, entry.as_slice()].concat() {
            self.want(name);
        }
        Ok((steps, wants_default))
    }

    fn read_script(&mut self, name: &Path, has_only_versions: bool) -> Result<Vec<Command>> {
        let path = self.search.find_file(name).ok_or_else(|| format!("cannot find the script {}", name.display()))?;
        self.search.opened.push(path.clone());
        parse_script(&path, read_text(&path)?, has_only_versions, &mut self.search)
    }
}

impl Loader<'_> {
    fn obey(&mut self, step: &Step) -> Result {
        match step {
            Step::Command(command, mode) => self.command(command, *mode),
            Step::Input(Input::File(path, mode)) => self.file(&self.link.search.rooted(path), *mode),
            Step::Input(Input::Library(name, mode)) => self.library(name, *mode),
            Step::Input(Input::Definition(text)) => {
                self.command(&Command::Statement(parse_definition(text)?), Mode::default())
            }
            Step::Input(Input::StartGroup) => {
                self.start_group();
                Ok(())
            }
            Step::Input(Input::EndGroup) => self.end_group(),
            Step::Input(Input::Script(..)) => Ok(()),
        }
    }

    fn command(&mut self, command: &Command, mode: Mode) -> Result {
        let link = &mut *self.link;
        match *command {
            Command::Statement(statement) => {
                link.meet_statement(statement);
                link.script.statements.push(statement);
                if let Statement::Section(section) = statement {
                    link.script.sections.push(section);
                }
            }
            Command::Entry(name) => link.script.entry = Some(name),
            Command::Extern(name) => {
                link.want(name);
                link.options.wanted.push(name);
            }
            Command::Startup(name) => self.named_file(name, mode)?,
            Command::Files { ref names, is_group } => {
                if is_group {
                    self.start_group();
                }
                names.iter().try_for_each(|name| self.named_file(name, mode))?;
                if is_group {
                    self.end_group()?;
                }
            }
            Command::Output(name) => _ = link.options.output.get_or_insert_with(|| name.into()),
            Command::Format(name) => {
                if link.options.format.is_none() {
                    link.options.format = Some(link.options.named_format(name)?);
                }
            }
            Command::Region(region) => link.script.regions.push(region),
            Command::RegionAlias(alias, region) => link.script.aliases.push((alias, region)),
            Command::Segment(segment) => link.script.segments.push(segment),
            Command::Insert { section, is_after } => {
                // The definitions of the command line stay where they are.
                let is_definition = |statement: &&Statement| match statement {
                    Statement::Assign(it) => it.position.file == "--defsym",
                    _ => false,
                };
                self.settled += link.script.statements[self.settled..].iter().take_while(is_definition).count();
                self.insertions.push((link.script.statements.split_off(self.settled), section, is_after));
            }
            Command::NoCrossReferences { ref sections, is_one_way } => {
                link.script.forbidden_references.push((sections.clone(), is_one_way));
            }
            Command::Versions(ref versions) => link.script.versions.extend_from_slice(versions),
            Command::AllocateCommons(is_on) => link.options.allocates_commons = is_on,
            Command::SaneExpressions => link.script.has_sane_expressions = true,
        }
        Ok(())
    }

    fn insert(&mut self) -> Result {
        let statements = &mut self.link.script.statements;
        for (inserted, name, is_after) in self.insertions.drain(..) {
            let is_section = |statement: &Statement| matches!(statement, Statement::Section(_));
            let found =
                statements.iter().position(|statement| matches!(statement, Statement::Section(it) if it.name == name));
            let found = found.ok_or_else(|| format!("there is no section '{name}' for INSERT to go beside"))?;
            let previous = if is_after { Some(found) } else { statements[..found].iter().rposition(is_section) };
            let at = crate::place::orphans::position_after(statements, previous, |_| true);
            statements.splice(at..at, inserted);
        }
        Ok(())
    }

    /// A file that a script names.
    fn named_file(&mut self, name: &str, mode: Mode) -> Result {
        match name.strip_prefix("-l") {
            Some(library) => self.library(library.as_ref(), mode),
            None => {
                let path = self.link.search.find_file(name.as_ref()).ok_or_else(|| format!("cannot find {name}"))?;
                self.file(&path, mode)
            }
        }
    }

    /// A pattern with no wildcard names a file, which is linked even if the command line lacks it.
    fn load_files_of_patterns(&mut self) -> Result {
        let sections = self.link.script.sections.clone();
        for item in sections.iter().flat_map(|section| &section.items) {
            let Item::Inputs(rule) = item else { continue };
            let name = rule.file.file.text;
            let is_it = |file: &File| file.name == name || file.archive == Some(name);
            if rule.file.archive.is_none() && rule.file.file.is_plain() && !self.link.files.values().any(is_it) {
                let path = self
                    .link
                    .search
                    .find_file(name.as_ref())
                    .ok_or_else(|| format!("cannot find {name}, which the script names"))?;
                let earlier =
                    self.link.search.opened.iter().find(|opened| search::is_same_file(opened, &path)).cloned();
                self.link.script.found_files.insert(name, keep_text(earlier.as_ref().unwrap_or(&path).display()));
                if earlier.is_none() {
                    self.file(&path, Mode::default())?;
                }
            }
        }
        Ok(())
    }

    fn library(&mut self, name: &OsStr, mode: Mode) -> Result {
        let is_static = mode.is_static || self.link.is_relocatable();
        for path in self.link.search.libraries(name, is_static) {
            match self.open_archive(&path)? {
                Some(index) if !self.archives[index].suits(self.link.options.is_64_bit) => {
                    self.link.warnings.push(format!("skipping {}, which is for another machine", path.display()));
                }
                _ => return self.file(&path, mode),
            }
        }
        Err(format!("cannot find -l{}", name.display()).into())
    }

    /// Gives nothing if the file is not an archive.
    fn open_archive(&mut self, path: &Path) -> Result<Option<usize>> {
        if let Some(&index) = self.archive_indices.get(path) {
            return Ok(Some(index));
        }
        let Some(archive) = Archive::open(path)? else { return Ok(None) };
        self.archive_indices.insert(path.to_owned(), self.archives.len());
        self.archives.push(archive);
        Ok(Some(self.archives.len() - 1))
    }

    fn file(&mut self, path: &Path, mode: Mode) -> Result {
        let name = keep_text(path.display());
        self.link.loaded.push(format!("LOAD {name}"));
        self.link.search.opened.push(path.to_owned());
        if self.link.options.traces_files {
            self.link.printed += &format!("{name}\n");
        }
        if !mode.is_binary
            && let Some(index) = self.open_archive(path)?
        {
            self.open_groups.iter_mut().for_each(|group| group.push(index));
            return if mode.takes_whole_archive {
                self.take_all_members(index)
            } else {
                self.search_archive(index).map(drop)
            };
        }
        let data = read(path)?;
        if mode.is_binary {
            self.add_binary(name, data);
        } else if data.starts_with(&elf::ELFMAG) {
            self.add_object(File::new(name, None), data, mode.gives_only_symbols)?;
        } else if data.starts_with(b"BC\xc0\xde") {
            return Err(Failure::Unsupported(format!("{name}: LLVM's bitcode")));
        } else if data.contains(&0) {
            return Err(format!("{name}: file format not recognized").into());
        } else if self.depth >= SCRIPT_LIMIT {
            return Err(format!("{name}: scripts name each other more than {SCRIPT_LIMIT} deep").into());
        } else {
            self.depth += 1;
            for command in parse_script(path, text_of(data), false, &mut self.link.search)? {
                self.command(&command, mode)?;
            }
            self.depth -= 1;
        }
        Ok(())
    }

    fn add_binary(&mut self, name: &'static str, data: &'static [u8]) {
        let (link, size) = (&mut *self.link, data.len() as u64);
        let file = link.files.push(File::new(name, None));
        let section = Section::new(file, ".data", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE, 1, size);
        let inside = Place::Section(link.add_section(Section { data, ..section }));
        let stem: String =
            name.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }).collect();
        for (suffix, place, value) in [("start", inside, 0), ("end", inside, size), ("size", Place::Absolute, size)] {
            let symbol = Symbol::new(keep_text(format!("_binary_{stem}_{suffix}")), elf::STB_GLOBAL);
            let id = link.add_global(Symbol { place, value, file: Some(file), ..symbol });
            link.files[file].symbols.push(id);
        }
    }

    fn start_group(&mut self) {
        self.link.loaded.push("START GROUP".into());
        self.open_groups.push(Vec::new());
    }

    fn end_group(&mut self) -> Result {
        self.link.loaded.push("END GROUP".into());
        let archives = self.open_groups.pop().ok_or("--end-group has no --start-group")?;
        while archives.iter().try_fold(false, |took, &index| self.search_archive(index).map(|more| took || more))? {}
        Ok(())
    }
}
