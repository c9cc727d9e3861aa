//! Archives. Only the index and the members that are wanted are read.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use object::{ReadCache, archive, elf};
use rustc_hash::FxHashSet;

use super::Loader;
use super::search::{failure, read, text_of};
use crate::state::{File, Place, SymbolId};
use crate::{Failure, Result, keep, keep_text};

type Data = &'static ReadCache<fs::File>;

pub struct Archive {
    path: PathBuf,
    name: &'static str,
    data: Data,
    file: ArchiveFile<'static, Data>,
    /// Each symbol that a member defines, with the offset of the member.
    index: Option<Vec<(&'static str, u64)>>,
    taken: FxHashSet<u64>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Option<Archive>> {
        let file = fs::File::open(path).map_err(|error| failure(path, &error))?;
        let mut magic = [0; archive::MAGIC.len()];
        if file.read_exact_at(&mut magic, 0).is_err() || ![archive::MAGIC, archive::THIN_MAGIC].contains(&magic) {
            return Ok(None);
        }
        let (name, data) = (keep_text(path.display()), keep(ReadCache::new(file)));
        let file = ArchiveFile::parse(data).map_err(|error| damaged(name, error))?;
        let entry = |symbol: object::read::archive::ArchiveSymbol<'static>| {
            (super::object::unversioned(text_of(symbol.name())), symbol.offset().0)
        };
        let symbols = file.symbols().map_err(|error| damaged(name, error))?;
        let index = symbols.map(|symbols| symbols.map(|symbol| symbol.map(entry)).collect()).transpose();
        let index = index.map_err(|error| damaged(name, error))?;
        Ok(Some(Archive { path: path.to_owned(), name, data, file, index, taken: FxHashSet::default() }))
    }

    /// Whether its first member, if that is an object, is for this machine. One that defines nothing suits any.
    pub fn suits(&self, is_64_bit: Option<bool>) -> bool {
        if self.index.as_ref().is_some_and(Vec::is_empty) {
            return true;
        }
        let first = self.file.members().next().and_then(|member| self.read(&member.ok()?).ok());
        first.is_none_or(|(_, data)| !data.starts_with(&elf::ELFMAG) || super::object::suits(data, is_64_bit))
    }

    pub fn has_index(&self) -> bool {
        self.index.is_some()
    }

    fn member(&self, offset: u64) -> Result<(File, &'static [u8])> {
        self.read(&self.file.member(ArchiveOffset(offset)).map_err(|error| damaged(self.name, error))?)
    }

    fn read(&self, member: &ArchiveMember<'static>) -> Result<(File, &'static [u8])> {
        if member.is_thin() {
            let path = self.path.parent().unwrap_or(Path::new("")).join(OsStr::from_bytes(member.name()));
            return Ok((File { is_thin: true, ..File::new(keep_text(path.display()), Some(self.name)) }, read(&path)?));
        }
        let data = member.data(self.data).map_err(|error| damaged(self.name, error))?;
        Ok((File::new(text_of(member.name()), Some(self.name)), data))
    }
}

fn damaged(name: &str, error: object::Error) -> Failure {
    format!("{name}: this archive is damaged: {error}").into()
}

impl Loader<'_> {
    pub(super) fn take_all_members(&mut self, index: usize) -> Result {
        for member in self.archives[index].file.members() {
            let archive = &self.archives[index];
            let (file, data) = archive.read(&member.map_err(|error| damaged(archive.name, error))?)?;
            self.add_object(file, data, false)?;
        }
        self.archives[index].index = Some(Vec::new());
        Ok(())
    }

    /// Goes through the index until no member is wanted. Returns whether any was.
    pub(super) fn search_archive(&mut self, index: usize) -> Result<bool> {
        let archive = &mut self.archives[index];
        let Some(mut entries) = archive.index.take() else {
            if archive.file.members().next().is_none() {
                return Ok(false);
            }
            return Err(format!("{}: this archive has no index; run ranlib on it", archive.name).into());
        };
        let before = self.link.files.len();
        loop {
            let count = self.link.files.len();
            for &(name, offset) in &entries {
                if let Some(symbol) = self.link.lookup(name) {
                    self.take_if_wanted(index, offset, symbol)?;
                }
            }
            if self.link.files.len() == count {
                break;
            }
            entries.retain(|entry| !self.archives[index].taken.contains(&entry.1));
        }
        self.archives[index].index = Some(entries);
        Ok(self.link.files.len() > before)
    }

    pub(super) fn note_passed_over(&mut self) {
        let link = &mut *self.link;
        for archive in &self.archives {
            for &(name, _) in archive.index.iter().flatten() {
                if link.lookup(name).is_some_and(|id| !link.symbols[id].is_defined()) {
                    link.passed_over.insert(name, archive.name);
                }
            }
        }
    }

    fn take_if_wanted(&mut self, index: usize, offset: u64, id: SymbolId) -> Result {
        let (archive, symbol) = (&mut self.archives[index], &self.link.symbols[id]);
        let is_missing = !symbol.is_defined() && symbol.binding != elf::STB_WEAK;
        if !(is_missing || symbol.place == Place::Common) || archive.taken.contains(&offset) {
            return Ok(());
        }
        let (file, data) = archive.member(offset)?;
        if is_missing || super::object::defines_data(data, symbol.name) {
            archive.taken.insert(offset);
            self.add_object(File { reason: Some((id, symbol.file)), ..file }, data, false)?;
        }
        Ok(())
    }
}
