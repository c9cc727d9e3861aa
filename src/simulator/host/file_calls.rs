//! Linux's system calls on files.

use std::fs::{self, Metadata};
use std::io::SeekFrom;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::rc::Rc;

use rustix::fs::{Access, OFlags};

use super::errors::*;
use super::files::{Open, WORKING_FOLDER, permissions};
use super::{Host, LARGEST_TRANSFER};
use crate::Hart;
use crate::memory::PAGE;

const GETCWD: u64 = 17;
const DUP: u64 = 23;
const DUP3: u64 = 24;
const FCNTL: u64 = 25;
const IOCTL: u64 = 29;
const MKDIRAT: u64 = 34;
const UNLINKAT: u64 = 35;
const FTRUNCATE: u64 = 46;
const FACCESSAT: u64 = 48;
const CHDIR: u64 = 49;
const OPENAT: u64 = 56;
const CLOSE: u64 = 57;
const PIPE2: u64 = 59;
const GETDENTS: u64 = 61;
const LSEEK: u64 = 62;
pub const READ: u64 = 63;
pub const WRITE: u64 = 64;
const READV: u64 = 65;
const WRITEV: u64 = 66;
const PREAD: u64 = 67;
const PWRITE: u64 = 68;
const READLINKAT: u64 = 78;
const FSTATAT: u64 = 79;
const FSTAT: u64 = 80;
const FSYNC: u64 = 82;
const FDATASYNC: u64 = 83;
const RENAMEAT2: u64 = 276;

const AT_SYMLINK_NOFOLLOW: u64 = 0x100;
const AT_REMOVEDIR: u64 = 0x200;
const AT_EMPTY_PATH: u64 = 0x1000;
const O_APPEND: u64 = 0o2000;
const O_NONBLOCK: u64 = 0o4000;
const O_CLOEXEC: u64 = 0o2_000_000;
const F_DUPFD: u64 = 0;
const F_GETFD: u64 = 1;
const F_SETFD: u64 = 2;
const F_GETFL: u64 = 3;
const F_SETFL: u64 = 4;
const F_DUPFD_CLOEXEC: u64 = 1030;
const TCGETS: u64 = 0x5401;
const TERMIOS_SIZE: usize = 36;
const MOST_VECTORS: u64 = 1024;
const PIPE_MODE: u64 = 0o010_600;
const TERMINAL_MODE: u64 = 0o020_620;

impl Host {
    pub(super) fn file_call(&mut self, hart: &mut Hart, number: u64, arguments: [u64; 6]) -> Outcome {
        let [first, second, third, fourth, fifth, _] = arguments;
        let files = &mut self.files;
        // On RV32 an offset takes two registers.
        let offset = |low: u64, high: u64| if hart.machine.target.is_64_bit() { low } else { low | high << 32 };
        match number {
            READ => {
                hart.check_writable(second, third.min(LARGEST_TRANSFER))?;
                hart.store_bytes(second, &files.read(first, third)?)
            }
            WRITE => files.get(first).and_then(|_| files.write(first, &hart.load_bytes(second, third)?)),
            READV | WRITEV => self.transfer_vectors(hart, number, [first, second, third]),
            PREAD => {
                let (mut bytes, at) = (vec![0; third.min(LARGEST_TRANSFER) as usize], offset(fourth, fifth));
                let length = files.with_file(first, CANNOT_SEEK, |file| file.read_at(&mut bytes, at))?;
                hart.store_bytes(second, &bytes[..length])
            }
            PWRITE => {
                let at = offset(fourth, fifth);
                let bytes = hart.load_bytes(second, third)?;
                files.with_file(first, CANNOT_SEEK, |file| file.write_at(&bytes, at)).map(|length| length as u64)
            }
            OPENAT => files.open(first, &hart.load_string(second)?, third, fourth),
            CLOSE => files.close(first),
            LSEEK => self.seek(hart, arguments),
            FTRUNCATE => files.with_file(first, INVALID, |file| file.set_len(offset(second, third))).map(|()| 0),
            FSYNC | FDATASYNC => files.with_file(first, INVALID, |file| file.sync_all()).map(|()| 0),
            DUP => files.install(files.free_from(0)?, files.get(first)?),
            DUP3 if first == second || third & !O_CLOEXEC != 0 => Err(INVALID),
            DUP3 => self.duplicate(first, second, third != 0),
            FCNTL => self.control(first, second, third),
            IOCTL if files.is_terminal(first)? && second == TCGETS => {
                hart.store_bytes(third, &[0; TERMIOS_SIZE]).map(|_| 0)
            }
            IOCTL => Err(NOT_A_TERMINAL),
            PIPE2 => {
                let pipe = Rc::default();
                let ends = [files.add(Open::PipeReader(Rc::clone(&pipe)), 0)?, files.add(Open::PipeWriter(pipe), 1)?];
                hart.store_bytes(first, ends.map(|end| (end as u32).to_le_bytes()).as_flattened()).map(|_| 0)
            }
            FSTAT => self.status_of(hart, first, second),
            FSTATAT if fourth & AT_EMPTY_PATH != 0 && hart.load_string(second)?.is_empty() => {
                self.status_of(hart, first, third)
            }
            GETDENTS => {
                let mut bytes = Vec::new();
                files.with_file(first, NOT_A_FOLDER, |folder| list(folder, third as usize, &mut bytes))?;
                hart.store_bytes(second, &bytes)
            }
            GETCWD => {
                let name = [files.working_folder.as_os_str().as_bytes(), &[0]].concat();
                if name.len() as u64 > second { Err(OUT_OF_RANGE) } else { hart.store_bytes(first, &name) }
            }
            _ => self.path_call(hart, number, arguments),
        }
    }

    fn path_call(
        &mut self,
        hart: &mut Hart,
        number: u64,
        [first, second, third, fourth, fifth, _]: [u64; 6],
    ) -> Outcome {
        let files = &mut self.files;
        let mut path = |follows| files.permitted(first, &hart.load_string(second)?, follows);
        let outcome = match number {
            FSTATAT => {
                let metadata = path(fourth & AT_SYMLINK_NOFOLLOW == 0)?.symlink_metadata().map_err(number_of)?;
                return store_status(hart, third, Ok(metadata));
            }
            READLINKAT => {
                let target = path(false)?.read_link().map_err(number_of)?;
                let bytes = target.as_os_str().as_bytes();
                return hart.store_bytes(third, &bytes[..bytes.len().min(fourth as usize)]);
            }
            FACCESSAT => {
                rustix::fs::access(path(true)?, Access::from_bits(third as u32).ok_or(INVALID)?).map_err(Into::into)
            }
            MKDIRAT => rustix::fs::mkdir(path(false)?, permissions(third)).map_err(Into::into),
            UNLINKAT if third & AT_REMOVEDIR != 0 => fs::remove_dir(path(false)?),
            UNLINKAT => fs::remove_file(path(false)?),
            RENAMEAT2 if fifth != 0 => return Err(INVALID),
            RENAMEAT2 => {
                return files.rename([(first, &hart.load_string(second)?), (third, &hart.load_string(fourth)?)]);
            }
            CHDIR => {
                let folder = files.permitted(WORKING_FOLDER, &hart.load_string(first)?, true)?;
                folder.read_dir().map(|_| files.working_folder = folder)
            }
            _ => return Err(NOT_IMPLEMENTED),
        };
        outcome.map(|()| 0).map_err(number_of)
    }

    fn transfer_vectors(&mut self, hart: &mut Hart, number: u64, [descriptor, vectors, count]: [u64; 3]) -> Outcome {
        if count > MOST_VECTORS {
            return Err(INVALID);
        }
        let mut total = 0;
        for index in 0..count {
            let (address, length) = (hart.load_word(vectors, 2 * index)?, hart.load_word(vectors, 2 * index + 1)?);
            if length > 0 {
                let call = if number == READV { READ } else { WRITE };
                let done = self.file_call(hart, call, [descriptor, address, length, 0, 0, 0])?;
                total += done;
                if done < length {
                    break;
                }
            }
        }
        Ok(total)
    }

    /// Linux for RV32 has only `llseek`, which is told the halves of an offset, and where to put the result. Newlib passes
    /// three arguments, as on RV64, and zero for the rest.
    fn seek(&mut self, hart: &mut Hart, [descriptor, second, third, fourth, fifth, _]: [u64; 6]) -> Outcome {
        let is_long = !hart.machine.target.is_64_bit()
            && hart.check_writable(fourth, 8).is_ok()
            && fifth < 3
            && matches!(second, 0 | 0xffff_ffff);
        let (offset, whence) =
            if is_long { (second << 32 | third, fifth) } else { (hart.word_mode().wrap(second as i64) as u64, third) };
        self.files.get(descriptor)?;
        let positions = [SeekFrom::Start(offset), SeekFrom::Current(offset as i64), SeekFrom::End(offset as i64)];
        let position = self.files.seek(descriptor, *positions.get(whence as usize).ok_or(INVALID)?)?;
        if is_long { hart.store_bytes(fourth, &position.to_le_bytes()).map(|_| 0) } else { Ok(position) }
    }

    fn duplicate(&mut self, descriptor: u64, number: u64, closes_on_exec: bool) -> Outcome {
        self.files.install(number, self.files.get(descriptor)?)?;
        *self.files.closes_on_exec(number)? = closes_on_exec;
        Ok(number)
    }

    fn control(&mut self, descriptor: u64, command: u64, argument: u64) -> Outcome {
        let shared = self.files.get(descriptor)?;
        match command {
            F_DUPFD | F_DUPFD_CLOEXEC => {
                self.duplicate(descriptor, self.files.free_from(argument)?, command != F_DUPFD)
            }
            F_GETFD => Ok((*self.files.closes_on_exec(descriptor)?).into()),
            F_SETFD => {
                *self.files.closes_on_exec(descriptor)? = argument & 1 != 0;
                Ok(0)
            }
            F_GETFL => Ok(shared.borrow().flags),
            F_SETFL => {
                let (mut shared, changeable) = (shared.borrow_mut(), O_APPEND | O_NONBLOCK);
                if let Open::File(file, _) = &shared.open {
                    let flags = if argument & O_APPEND != 0 { OFlags::APPEND } else { OFlags::empty() };
                    rustix::fs::fcntl_setfl(file, flags).map_err(number_of)?;
                }
                shared.flags = shared.flags & !changeable | argument & changeable;
                Ok(0)
            }
            _ => Err(INVALID),
        }
    }

    fn status_of(&mut self, hart: &mut Hart, descriptor: u64, address: u64) -> Outcome {
        let status = match &self.files.get(descriptor)?.borrow().open {
            Open::File(file, _) => Ok(file.metadata().map_err(number_of)?),
            _ => Err(if self.files.is_terminal(descriptor)? { TERMINAL_MODE } else { PIPE_MODE }),
        };
        store_status(hart, address, status)
    }
}

/// Fills a `struct stat`, for a file or else for a stream of some mode.
fn store_status(hart: &mut Hart, address: u64, status: Result<Metadata, u64>) -> Outcome {
    let pair = |low: u64, high: u64| low | high << 32;
    let mut words = [0; 16];
    words[7] = PAGE;
    match status {
        Err(mode) => words[2] = pair(mode, 1),
        Ok(file) => {
            let kind = pair(file.mode().into(), file.nlink());
            words[..5].copy_from_slice(&[
                file.dev(),
                file.ino(),
                kind,
                pair(file.uid().into(), file.gid().into()),
                file.rdev(),
            ]);
            (words[6], words[8]) = (file.size(), file.blocks());
            let times =
                [file.atime(), file.atime_nsec(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            words[9..15].copy_from_slice(&times.map(i64::cast_unsigned));
        }
    }
    hart.store_bytes(address, words.map(u64::to_le_bytes).as_flattened()).map(|_| 0)
}

/// Appends as many of a folder's next entries as fit, as `struct linux_dirent64`.
fn list(folder: &fs::File, most: usize, bytes: &mut Vec<u8>) -> std::io::Result<()> {
    const HEADER: usize = 19;
    // The host's records are as large as the program's, so all that it reads at once are wanted.
    let mut buffer = vec![std::mem::MaybeUninit::uninit(); most.min(PAGE as usize)];
    let mut entries = rustix::fs::RawDir::new(folder, &mut buffer);
    while let Some(entry) = entries.next().transpose()? {
        let name = entry.file_name().to_bytes_with_nul();
        let size = (HEADER + name.len()).next_multiple_of(8);
        bytes.extend([entry.ino(), entry.next_entry_cookie()].map(u64::to_le_bytes).as_flattened());
        bytes.extend((size as u16).to_le_bytes());
        bytes.push((entry.file_type().as_raw_mode() >> 12) as u8);
        bytes.extend(name);
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        if entries.is_buffer_empty() {
            break;
        }
    }
    Ok(())
}
