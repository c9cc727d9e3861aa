//! Writing the results. A file appears whole or not at all.

mod elf_file;
mod images;
mod lines;
mod map;
pub mod shared;
mod symbols;

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use cranelift_entity::SecondaryMap;
use object::elf;
use rcc_base::Arrange;

use crate::Result;
use crate::input::search::{failure, identity};
use crate::layout::Event;
use crate::options::Format;
use crate::relocate::Rules;
use crate::state::{Link, OutputId, Place, SectionId};

/// The most bytes that a section with contents, or a raw image, may have.
const SIZE_LIMIT: u64 = 1 << 31;

/// The bytes of each output section that has any.
pub type Contents = SecondaryMap<OutputId, Vec<u8>>;

/// The pieces of a file by their offsets, with zeros between.
type Chunks = Vec<(u64, Vec<u8>)>;

/// Appends little-endian numbers, some of which are as wide as an address.
pub struct Encoder {
    bytes: Vec<u8>,
    is_64_bit: bool,
}

impl Encoder {
    fn byte(&mut self, value: u8) -> &mut Self {
        self.bytes.push(value);
        self
    }

    fn half(&mut self, value: u16) -> &mut Self {
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self
    }

    fn word(&mut self, value: u32) -> &mut Self {
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self
    }

    fn address(&mut self, value: u64) -> &mut Self {
        self.bytes.extend_from_slice(&value.to_le_bytes()[..if self.is_64_bit { 8 } else { 4 }]);
        self
    }

    fn relocation(&mut self, offset: u64, symbol: u32, kind: u32, addend: i64) {
        let info = u64::from(symbol) << if self.is_64_bit { 32 } else { 8 } | u64::from(kind);
        self.address(offset).address(info).address(addend as u64);
    }
}

/// Adds a name to a table of them, which starts with the empty one, and returns its offset.
fn add_name(table: &mut Vec<u8>, name: &str) -> u32 {
    if name.is_empty() {
        return 0;
    }
    let offset = table.len() as u32;
    table.extend_from_slice(name.as_bytes());
    table.push(0);
    offset
}

fn is_ordinary(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file())
}

/// Writes beside `path`, and then renames. A device or a pipe is written through.
fn write_file(path: &Path, mut chunks: Chunks, is_executable: bool) -> Result {
    let draft = path.with_file_name(format!(".rcc-{}.tmp", std::process::id()));
    let mut options = fs::File::options();
    options.write(true).mode(if is_executable { 0o777 } else { 0o666 });
    let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) || path.starts_with("/dev");
    let drafted = if is_special { None } else { options.clone().create_new(true).open(&draft).ok() };
    let written = match drafted {
        Some(file) => chunks
            .iter()
            .try_for_each(|(offset, bytes)| file.write_all_at(bytes, *offset))
            .and_then(|()| {
                // Some file systems wait for the disk when a rename replaces a file.
                let _ = fs::remove_file(path);
                fs::rename(&draft, path)
            })
            .inspect_err(|_| drop(fs::remove_file(&draft))),
        None => options.create(true).truncate(true).open(path).and_then(|mut file| {
            chunks.arrange_by_key(|chunk| chunk.0);
            let mut end = 0;
            chunks.iter().try_for_each(|(offset, bytes)| {
                io::copy(&mut io::repeat(0).take(offset.saturating_sub(end)), &mut file)?;
                end = offset + bytes.len() as u64;
                file.write_all(bytes)
            })
        }),
    };
    written.map_err(|error| failure(path, &error))
}

impl Link {
    fn encoder(&self) -> Encoder {
        Encoder { bytes: Vec::new(), is_64_bit: self.is_64_bit() }
    }

    fn product_paths(&self) -> impl Iterator<Item = &Path> {
        self.options.images.iter().map(|image| image.1.as_path()).chain([self.output_path()])
    }

    fn is_input(&self, path: &Path) -> bool {
        identity(path).is_some_and(|own| {
            self.search.named.iter().chain(&self.search.opened).any(|input| identity(input) == Some(own))
        })
    }

    /// After a failure, so that no build takes an old file for a result.
    pub fn remove_outputs(&self) {
        for path in self.product_paths().filter(|path| is_ordinary(path) && !self.is_input(path)) {
            let _ = fs::remove_file(path);
        }
    }

    /// An object for another link is written with no `rules`, since its relocations are only passed on.
    pub fn write(&mut self, rules: Option<&Rules>) -> Result {
        let others = [&self.options.map, &self.options.dependency_file].into_iter().flatten().map(PathBuf::as_path);
        if let Some(path) = self.product_paths().chain(others).find(|path| self.is_input(path)) {
            return Err(format!("input file '{}' is the same as output file", path.display()).into());
        }
        for output in self.outputs.values().filter(|output| output.kind != elf::SHT_NOBITS && output.size > SIZE_LIMIT)
        {
            self.errors.push(format!(
                "section '{}' would have {:#x} bytes, and the limit is 2 GiB",
                output.name(),
                output.size
            ));
        }
        // These are most wanted when the link fails.
        self.write_reports()?;
        if let Some(rules) = rules {
            self.report_undefined(|link| link.line_finder(rules));
        }
        self.check()?;
        let (contents, faults) = self.render(rules, |_| true);
        self.errors.extend(faults);
        let entry = self.entry_address();
        if self.options.prints_stack || self.options.stack_limit.is_some() {
            self.check()?;
            self.check_stack(
                rules.ok_or("the stack can be bounded only in a whole program, and not with -r")?,
                &contents,
                entry,
            );
        }
        if self.options.has_fatal_warnings && !self.options.is_quiet && !self.warnings.is_empty() {
            self.errors.push("--fatal-warnings makes the warnings errors".into());
        }
        self.check()?;

        let mut contents = contents;
        self.stamp_build_id(&mut contents);
        let image = |format, contents: &Contents| match format {
            Format::IntelHex => self.intel_hex(contents, entry),
            _ => self.raw_image(contents),
        };
        for (format, path) in &self.options.images {
            write_file(path, vec![(0, image(*format, &contents)?)], false)?;
        }
        let chunks = match self.format() {
            Format::Elf => self.elf_file(rules, contents, entry)?,
            format => vec![(0, image(format, &contents)?)],
        };
        write_file(self.output_path(), chunks, !self.is_relocatable())
    }

    /// The bytes of the output sections that are wanted, and the faults of their relocations.
    fn render(&self, rules: Option<&Rules>, is_wanted: impl Fn(&str) -> bool) -> (Contents, Vec<String>) {
        let (mut contents, mut faults, mut current) = (Contents::new(), Vec::new(), None);
        for event in &self.layout.events {
            if let Event::Output(id) = *event {
                let output = &self.outputs[id];
                current = (output.kind != elf::SHT_NOBITS && output.size <= SIZE_LIMIT && is_wanted(output.name()))
                    .then_some(id);
                contents[id] = vec![0; if current.is_some() { output.size as usize } else { 0 }];
            }
            let Some(id) = current else { continue };
            let (all, start) = (&mut contents[id], self.outputs[id].address);
            let span = |address: u64, size: u64| {
                (address - start) as usize..(address - start).saturating_add(size).min(self.outputs[id].size) as usize
            };
            match *event {
                Event::Input(input) => {
                    let section = &self.sections[input];
                    let bytes = &mut all[span(section.address, section.size)];
                    faults.extend(self.render_input(rules, input, bytes));
                }
                Event::Gap { address, size, fill } => {
                    all[span(address, size)]
                        .iter_mut()
                        .zip(fill.bytes().iter().cycle())
                        .for_each(|(byte, fill)| *byte = *fill);
                }
                Event::Data { address, size, value, .. } => {
                    all[span(address, size.into())]
                        .iter_mut()
                        .zip(value.to_le_bytes())
                        .for_each(|(byte, value)| *byte = value);
                }
                Event::Text { address, bytes } => {
                    all[span(address, bytes.len() as u64)]
                        .iter_mut()
                        .zip(bytes)
                        .for_each(|(byte, value)| *byte = *value);
                }
                _ => {}
            }
        }
        (contents, faults)
    }

    fn render_input(&self, rules: Option<&Rules>, id: SectionId, bytes: &mut [u8]) -> Vec<String> {
        let section = &self.sections[id];
        if (bytes.len() as u64) < section.size {
            return vec![format!("{} runs past the end of the address space", self.section_text(id))];
        }
        let made = match () {
            () if self.tables.got == Some(id) => Some(self.got_contents(id)),
            () if self.tables.jumps.section == Some(id) => Some(self.jump_table_contents(id)),
            () if self.frames.index == Some(id) => match self.frame_index(id) {
                Ok(bytes) => Some(bytes),
                Err(fault) => return vec![fault.to_owned()],
            },
            () => self.dynamic_contents(id),
        };
        let (data, mut start) = (made.as_deref().unwrap_or(section.data), 0);
        for (end, length, earlier) in
            section.cuts.iter().map(|cut| (cut.start as usize, cut.length as usize, cut.earlier as usize))
        {
            bytes[start - earlier..end - earlier].copy_from_slice(&data[start..end]);
            start = end + length;
        }
        let at = section.moved(start as u64) as usize;
        bytes[at..][..data.len() - start].copy_from_slice(&data[start..]);
        let Some(rules) = rules else { return Vec::new() };
        self.patch_frames(id, bytes);
        self.relocate(rules, id, bytes)
    }

    /// The identifier is a digest of the sections and their addresses.
    fn stamp_build_id(&self, contents: &mut Contents) {
        let (Some(crate::options::BuildId::Digest(length)), Some(note)) =
            (&self.options.build_id, self.tables.build_id)
        else {
            return;
        };
        let Some((home, _)) = self.sections[note].home else { return };
        let mut digest = sha1_smol::Sha1::new();
        for id in self.written_outputs() {
            let output = &self.outputs[id];
            digest.update(&[output.address, output.load_address, output.size].map(u64::to_le_bytes).concat());
            digest.update(&contents[id]);
        }
        let at =
            (self.sections[note].address - self.outputs[home].address) as usize + crate::place::tables::BUILD_ID_AT;
        if let Some(bytes) = contents[home].get_mut(at..at + length) {
            bytes.copy_from_slice(&digest.digest().bytes()[..*length]);
        }
    }

    fn entry_address(&mut self) -> u64 {
        let name = self.entry_name();
        let is_placed =
            |id: &_| self.symbols[*id].place != Place::Undefined && self.lost_section(&self.symbols[*id]).is_none();
        let number = |name: &str| {
            name.strip_prefix("0x").map_or_else(|| name.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
        };
        let is_program = !self.is_relocatable() && !self.is_shared();
        if name.is_none() && !is_program {
            return 0;
        }
        let named = self.lookup(name.unwrap_or(crate::DEFAULT_ENTRY)).filter(is_placed).map(|id| self.address(id));
        named.or_else(|| number(name?)).unwrap_or_else(|| {
            let text =
                self.outputs.values().find(|output| is_program && output.name() == ".text" && output.is_written());
            let start = text.map_or(0, |text| text.address);
            if let Some(name) = name
                && is_program
            {
                self.warnings.push(format!("cannot find entry symbol {name}; defaulting to {start:#x}"));
            }
            start
        })
    }

    fn write_reports(&mut self) -> Result {
        let mut text = if self.options.map.is_some() { self.map() } else { String::new() };
        if self.options.prints_references {
            text += &self.cross_references();
        }
        match self.options.map.as_deref().filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                let mut path = path.to_owned();
                if path.is_dir() {
                    path = path.join(self.output_path().file_name().unwrap_or_default()).with_added_extension("map");
                }
                write_file(&path, vec![(0, text.into_bytes())], false)?;
            }
            None => self.printed += &text,
        }
        if self.options.prints_usage {
            self.printed += &self.memory_usage();
        }
        let Some(path) = &self.options.dependency_file else { return Ok(()) };
        let escaped = |path: &Path| path.to_string_lossy().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
        let inputs: Vec<_> = self.search.opened.iter().map(|input| escaped(input)).collect();
        let text =
            format!("{}: \\\n  {}\n\n{}:\n", escaped(self.output_path()), inputs.join(" \\\n  "), inputs.join(":\n\n"));
        write_file(path, vec![(0, text.into_bytes())], false)
    }
}
