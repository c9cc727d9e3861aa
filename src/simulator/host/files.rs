//! The program's open files. It reaches the host's only within the folders that it has been allowed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{ErrorNumber, LARGEST_TRANSFER};

const INPUT_OUTPUT_ERROR: ErrorNumber = 5;
const BAD_DESCRIPTOR: ErrorNumber = 9;
const NOT_ALLOWED: ErrorNumber = 13;
const CANNOT_SEEK: ErrorNumber = 29;

pub enum Open {
    Input,
    Output,
    Errors,
    File(File),
    /// Either end. Reading an empty one gives the end of the file, since nobody else could write to it.
    Pipe(Rc<RefCell<VecDeque<u8>>>),
}

pub struct Files {
    descriptors: Vec<Option<Open>>,
    allowed_folders: Vec<PathBuf>,
}

fn error_number(error: io::Error) -> ErrorNumber {
    error.raw_os_error().unwrap_or(INPUT_OUTPUT_ERROR)
}

impl Files {
    pub fn new(allowed_folders: &[PathBuf]) -> Files {
        let allowed_folders = allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Files { descriptors: vec![Some(Open::Input), Some(Open::Output), Some(Open::Errors)], allowed_folders }
    }

    pub fn add(&mut self, open: Open) -> u64 {
        let index = self.descriptors.iter().position(Option::is_none).unwrap_or(self.descriptors.len());
        self.descriptors.resize_with(self.descriptors.len().max(index + 1), || None);
        self.descriptors[index] = Some(open);
        index as u64
    }

    /// The file's real path, if that is in an allowed folder.
    fn permitted(&self, name: &[u8], follows_last_link: bool) -> Result<PathBuf, ErrorNumber> {
        let path = Path::new(".").join(std::str::from_utf8(name).map_err(|_| NOT_ALLOWED)?);
        let is_new = path.symlink_metadata().is_err();
        let real = match (path.parent(), path.file_name()) {
            (Some(folder), Some(file)) if is_new || !follows_last_link => {
                folder.canonicalize().map(|folder| folder.join(file))
            }
            _ => path.canonicalize(),
        };
        real.ok().filter(|real| self.allowed_folders.iter().any(|folder| real.starts_with(folder))).ok_or(NOT_ALLOWED)
    }

    pub fn open(&mut self, name: &[u8], options: &OpenOptions) -> Result<u64, ErrorNumber> {
        let file = options.open(self.permitted(name, true)?).map_err(error_number)?;
        Ok(self.add(Open::File(file)))
    }

    pub fn remove(&self, name: &[u8]) -> Result<u64, ErrorNumber> {
        fs::remove_file(self.permitted(name, false)?).map(|()| 0).map_err(error_number)
    }

    fn get(&mut self, descriptor: u64) -> Result<&mut Open, ErrorNumber> {
        self.descriptors.get_mut(descriptor as usize).and_then(Option::as_mut).ok_or(BAD_DESCRIPTOR)
    }

    pub fn close(&mut self, descriptor: u64) -> Result<u64, ErrorNumber> {
        self.get(descriptor)?;
        self.descriptors[descriptor as usize] = None;
        Ok(0)
    }

    pub fn read(&mut self, descriptor: u64, most: u64) -> Result<Vec<u8>, ErrorNumber> {
        let mut bytes = vec![0; most.min(LARGEST_TRANSFER) as usize];
        let length = match self.get(descriptor)? {
            Open::Input => io::stdin().read(&mut bytes),
            Open::File(file) => file.read(&mut bytes),
            Open::Pipe(pipe) => pipe.borrow_mut().read(&mut bytes),
            Open::Output | Open::Errors => return Err(BAD_DESCRIPTOR),
        };
        bytes.truncate(length.map_err(error_number)?);
        Ok(bytes)
    }

    pub fn write(&mut self, descriptor: u64, bytes: &[u8]) -> Result<u64, ErrorNumber> {
        let outcome = match self.get(descriptor)? {
            Open::Output => io::stdout().write_all(bytes),
            Open::Errors => io::stdout().flush().and(io::stderr().write_all(bytes)),
            Open::File(file) => file.write_all(bytes),
            Open::Pipe(pipe) => pipe.borrow_mut().write_all(bytes),
            Open::Input => return Err(BAD_DESCRIPTOR),
        };
        outcome.map(|()| bytes.len() as u64).map_err(error_number)
    }

    pub fn seek(&mut self, descriptor: u64, position: SeekFrom) -> Result<u64, ErrorNumber> {
        if let Open::File(file) = self.get(descriptor)? {
            file.seek(position).map_err(error_number)
        } else {
            Err(CANNOT_SEEK)
        }
    }

    /// The size of a file, or `None` for a stream.
    pub fn size(&mut self, descriptor: u64) -> Result<Option<u64>, ErrorNumber> {
        match self.get(descriptor)? {
            Open::File(file) => file.metadata().map(|metadata| Some(metadata.len())).map_err(error_number),
            Open::Pipe(pipe) => Ok(Some(pipe.borrow().len() as u64)),
            _ => Ok(None),
        }
    }
}
