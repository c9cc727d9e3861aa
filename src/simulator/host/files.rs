//! The program's open files. It reaches the host's only within the folders that it has been allowed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustix::fs::{Mode, OFlags};

use super::LARGEST_TRANSFER;
use super::errors::*;

pub const MOST_DESCRIPTORS: u64 = 1024;
const PIPE_CAPACITY: usize = 1 << 20;
/// The descriptor that stands for the working folder.
pub const WORKING_FOLDER: u64 = -100_i32 as u32 as u64;

type Pipe = Rc<RefCell<VecDeque<u8>>>;

pub enum Open {
    Input,
    Output,
    Errors,
    /// With its real path.
    File(File, PathBuf),
    Constant(Cursor<&'static [u8]>),
    /// Reading an empty pipe gives the end of the file, since nobody else could write to it.
    PipeReader(Pipe),
    PipeWriter(Pipe),
}

/// What duplicates of a descriptor share.
pub struct Description {
    pub open: Open,
    /// Those that `F_GETFL` gives.
    pub flags: u64,
}

struct Descriptor {
    shared: Rc<RefCell<Description>>,
    closes_on_exec: bool,
}

pub struct Files {
    descriptors: Vec<Option<Descriptor>>,
    allowed_folders: Vec<PathBuf>,
    pub working_folder: PathBuf,
}

impl Files {
    pub fn new(allowed_folders: &[PathBuf]) -> Files {
        let allowed_folders = allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let working_folder = std::env::current_dir().unwrap_or_default();
        let mut files = Files { descriptors: Vec::new(), allowed_folders, working_folder };
        for (open, flags) in [(Open::Input, 0), (Open::Output, 1), (Open::Errors, 1)] {
            let _ = files.add(open, flags);
        }
        files
    }

    pub fn add(&mut self, open: Open, flags: u64) -> Outcome {
        self.install(self.free_from(0)?, Rc::new(RefCell::new(Description { open, flags })))
    }

    pub fn free_from(&self, least: u64) -> Outcome {
        (least..MOST_DESCRIPTORS).find(|&number| self.get(number).is_err()).ok_or(TOO_MANY_FILES)
    }

    /// Gives the description that number, in place of whatever had it.
    pub fn install(&mut self, number: u64, shared: Rc<RefCell<Description>>) -> Outcome {
        if number >= MOST_DESCRIPTORS {
            return Err(BAD_DESCRIPTOR);
        }
        self.descriptors.resize_with(self.descriptors.len().max(number as usize + 1), || None);
        self.descriptors[number as usize] = Some(Descriptor { shared, closes_on_exec: false });
        Ok(number)
    }

    pub fn get(&self, number: u64) -> Outcome<Rc<RefCell<Description>>> {
        let descriptor = self.descriptors.get(number as u32 as usize).and_then(Option::as_ref);
        descriptor.map(|descriptor| Rc::clone(&descriptor.shared)).ok_or(BAD_DESCRIPTOR)
    }

    pub fn closes_on_exec(&mut self, number: u64) -> Outcome<&mut bool> {
        let descriptor = self.descriptors.get_mut(number as u32 as usize).and_then(Option::as_mut);
        descriptor.map(|descriptor| &mut descriptor.closes_on_exec).ok_or(BAD_DESCRIPTOR)
    }

    pub fn close(&mut self, number: u64) -> Outcome {
        self.descriptors.get_mut(number as u32 as usize).and_then(Option::take).map(|_| 0).ok_or(BAD_DESCRIPTOR)
    }

    /// The real path of a name that is relative to the folder of a descriptor, if that path is in an allowed folder.
    pub fn permitted(&self, folder: u64, name: &[u8], follows_last_link: bool) -> Outcome<PathBuf> {
        let name = Path::new(OsStr::from_bytes(name));
        let path = match (name.as_os_str().is_empty(), name.is_absolute() || folder as u32 == WORKING_FOLDER as u32) {
            (true, _) => return Err(NO_ENTRY),
            (_, true) => self.working_folder.join(name),
            (_, false) => match &self.get(folder)?.borrow().open {
                Open::File(_, folder) => folder.join(name),
                _ => return Err(NOT_A_FOLDER),
            },
        };
        let is_new = path.symlink_metadata().is_err();
        let real = match (path.parent(), path.file_name()) {
            (Some(folder), Some(file)) if is_new || !follows_last_link => {
                folder.canonicalize().map(|folder| folder.join(file))
            }
            _ => path.canonicalize(),
        };
        let is_allowed = |real: &Path| self.allowed_folders.iter().any(|folder| real.starts_with(folder));
        match real {
            Ok(real) if is_allowed(&real) => Ok(real),
            // Why a path leads nowhere may be told, as long as the part of it that exists is allowed.
            Err(error)
                if path.ancestors().find_map(|part| part.canonicalize().ok()).is_some_and(|real| is_allowed(&real)) =>
            {
                Err(number_of(error))
            }
            _ => Err(NOT_ALLOWED),
        }
    }

    /// `flags` are Linux's for RISC-V.
    pub fn open(&mut self, folder: u64, name: &[u8], flags: u64, mode: u64) -> Outcome {
        let known = [
            (0o1, OFlags::WRONLY),
            (0o2, OFlags::RDWR),
            (0o100, OFlags::CREATE),
            (0o200, OFlags::EXCL),
            (0o1000, OFlags::TRUNC),
            (0o2000, OFlags::APPEND),
            (0o4000, OFlags::NONBLOCK),
            (0o200_000, OFlags::DIRECTORY),
            (0o400_000, OFlags::NOFOLLOW),
            (0o2_000_000, OFlags::CLOEXEC),
            (0o20_000_000, OFlags::TMPFILE),
        ];
        let asked: OFlags = known.into_iter().filter(|(bit, _)| flags & bit != 0).map(|(_, flag)| flag).collect();
        let follows = !asked.contains(OFlags::NOFOLLOW) && !asked.contains(OFlags::CREATE | OFlags::EXCL);
        let path = self.permitted(folder, name, follows)?;
        self.free_from(0)?;
        // The path has no link left to follow, but for one that was not to be followed.
        let file = rustix::fs::open(&path, asked | OFlags::NOFOLLOW, permissions(mode)).map_err(number_of)?;
        let number = self.add(Open::File(file.into(), path), flags & STATUS_FLAGS)?;
        *self.closes_on_exec(number)? = asked.contains(OFlags::CLOEXEC);
        Ok(number)
    }

    pub fn remove(&self, name: &[u8]) -> Outcome {
        std::fs::remove_file(self.permitted(WORKING_FOLDER, name, false)?).map(|()| 0).map_err(number_of)
    }

    pub fn rename(&self, [from, to]: [(u64, &[u8]); 2]) -> Outcome {
        let (from, to) = (self.permitted(from.0, from.1, false)?, self.permitted(to.0, to.1, false)?);
        std::fs::rename(from, to).map(|()| 0).map_err(number_of)
    }

    /// Applies an operation that only a file of the host has.
    pub fn with_file<T>(
        &self,
        number: u64,
        otherwise: ErrorNumber,
        work: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Outcome<T> {
        match &mut self.get(number)?.borrow_mut().open {
            Open::File(file, _) => work(file).map_err(number_of),
            _ => Err(otherwise),
        }
    }

    pub fn read(&mut self, number: u64, most: u64) -> Outcome<Vec<u8>> {
        let mut bytes = vec![0; most.min(LARGEST_TRANSFER) as usize];
        let length = match &mut self.get(number)?.borrow_mut().open {
            Open::Input => {
                let _ = io::stdout().flush();
                io::stdin().read(&mut bytes)
            }
            Open::File(file, _) => file.read(&mut bytes),
            Open::Constant(contents) => contents.read(&mut bytes),
            Open::PipeReader(pipe) => (&*pipe.borrow_mut().make_contiguous()).read(&mut bytes),
            Open::Output | Open::Errors | Open::PipeWriter(_) => return Err(BAD_DESCRIPTOR),
        };
        bytes.truncate(length.map_err(number_of)?);
        if let Open::PipeReader(pipe) = &self.get(number)?.borrow().open {
            pipe.borrow_mut().drain(..bytes.len());
        }
        Ok(bytes)
    }

    pub fn write(&mut self, number: u64, bytes: &[u8]) -> Outcome {
        let outcome = match &mut self.get(number)?.borrow_mut().open {
            // Firmware writes a character at a time, and those wait for the end of their line.
            Open::Output if bytes.len() == 1 => io::stdout().write_all(bytes),
            Open::Output => io::stdout().write_all(bytes).and(io::stdout().flush()),
            Open::Errors => {
                let _ = io::stdout().flush();
                io::stderr().write_all(bytes)
            }
            Open::File(file, _) => file.write_all(bytes),
            Open::PipeWriter(pipe) if Rc::strong_count(pipe) == 1 => return Err(BROKEN_PIPE),
            Open::PipeWriter(pipe) if pipe.borrow().len() + bytes.len() > PIPE_CAPACITY => return Err(WOULD_BLOCK),
            Open::PipeWriter(pipe) => pipe.borrow_mut().write_all(bytes),
            Open::Input | Open::Constant(_) | Open::PipeReader(_) => return Err(BAD_DESCRIPTOR),
        };
        outcome.map(|()| bytes.len() as u64).map_err(number_of)
    }

    pub fn seek(&mut self, number: u64, position: SeekFrom) -> Outcome {
        match &mut self.get(number)?.borrow_mut().open {
            Open::File(file, _) => file.seek(position).map_err(number_of),
            Open::Constant(contents) => contents.seek(position).map_err(|_| INVALID),
            _ => Err(CANNOT_SEEK),
        }
    }

    /// The size of a file, or `None` for a stream.
    pub fn size(&mut self, number: u64) -> Outcome<Option<u64>> {
        match &self.get(number)?.borrow().open {
            Open::File(file, _) => file.metadata().map(|metadata| Some(metadata.len())).map_err(number_of),
            Open::Constant(contents) => Ok(Some(contents.get_ref().len() as u64)),
            _ => Ok(None),
        }
    }

    pub fn is_terminal(&self, number: u64) -> Outcome<bool> {
        Ok(match self.get(number)?.borrow().open {
            Open::Input => io::stdin().is_terminal(),
            Open::Output => io::stdout().is_terminal(),
            Open::Errors => io::stderr().is_terminal(),
            _ => false,
        })
    }
}

/// The access mode, `O_APPEND` and `O_NONBLOCK`.
const STATUS_FLAGS: u64 = 0o6003;

/// A program may not make a file that runs with its owner's rights.
pub fn permissions(mode: u64) -> Mode {
    Mode::from_bits_truncate(mode as u32 & 0o777)
}
