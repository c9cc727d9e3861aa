//! Loads firmware, a kernel and what goes with it, where QEMU would, and resets the harts.

use std::ops::Range;
use std::rc::Rc;

use rcc_machine::{Register, TargetMachine};

use super::description::{Board, Kind};
use super::devices::Devices;
use super::tree::Chosen;
use crate::memory::Permission;
use crate::privileged::{CsrMap, Level, Privileged};
use crate::{Hart, Memory, Program};

const MEBIBYTE: u64 = 1 << 20;
/// The initial RAM disk is half of the memory past the kernel, and at most this far.
const FARTHEST_INITRD: u64 = 128 * MEBIBYTE;
/// The device tree is at the top of memory, or under this, so that a 32-bit kernel can reach it.
const TREE_LIMIT: u64 = 3 << 30;
/// Where OpenSBI is told what to start next, and the magic number and version with which that begins.
const NEXT_STAGE: u64 = 0x1028;
const NEXT_STAGE_HEADER: [u64; 2] = [0x4942_534f, 2];

/// An ELF file, or just bytes.
pub struct Image<'d> {
    pub name: String,
    pub bytes: &'d [u8],
    pub program: Option<&'d Program<'d>>,
}

#[derive(Default)]
pub struct Boot<'d> {
    /// What runs first, in machine mode.
    pub firmware: Option<Image<'d>>,
    pub kernel: Option<Image<'d>>,
    pub initrd: Option<Image<'d>>,
    pub command_line: Option<&'d str>,
    pub drives: Vec<Vec<u8>>,
}

/// The physical addresses of an image's first section, its entry and its end.
#[derive(Clone, Copy)]
struct Loaded {
    first: u64,
    entry: u64,
    end: u64,
}

struct Loader {
    memory: Memory,
    used: Vec<(Range<u64>, String)>,
}

impl Loader {
    /// The bytes are followed by zeros, up to `size`.
    fn place(&mut self, name: &str, start: u64, bytes: &[u8], size: u64) -> Result<Range<u64>, String> {
        let range = start..start.saturating_add(size);
        let overlaps =
            |(other, owner): &&(Range<u64>, String)| owner != name && other.start < range.end && start < other.end;
        if let Some((_, other)) = self.used.iter().find(overlaps) {
            return Err(format!("{name} would overlap {other}, at {start:#x}"));
        } else if !self.memory.permits(start, size, Permission::Read) || self.memory.initialize(start, bytes).is_err() {
            return Err(format!("{name} needs memory from {start:#x} to {:#x}, which the board lacks", range.end));
        }
        self.used.push((range.clone(), name.to_owned()));
        Ok(range)
    }

    /// Plain bytes go at `start`.
    fn load(&mut self, image: &Image, start: u64) -> Result<Loaded, String> {
        let name = format!("'{}'", image.name);
        let Some(program) = image.program else {
            let end = self.place(&name, start, image.bytes, image.bytes.len() as u64)?.end;
            return Ok(Loaded { first: start, entry: start, end });
        };
        let (mut first, mut entry, mut end) = (u64::MAX, program.entry, start);
        for segment in &program.segments {
            if program.entry.wrapping_sub(segment.address) < segment.size {
                entry = segment.load_address.wrapping_add(program.entry.wrapping_sub(segment.address));
            }
            // A linker may put the file's own headers just below the first section, where there is no memory.
            let is_mapped = self.memory.permits(segment.load_address, 1, Permission::Read);
            let skipped = if is_mapped { 0 } else { segment.headers_size.min(segment.contents.len() as u64) };
            let contents = &segment.contents[skipped as usize..];
            // Zeros that start-up code puts elsewhere take no room where the contents are kept.
            let size = if segment.address == segment.load_address { segment.size } else { 0 };
            let size = size.saturating_sub(skipped).max(contents.len() as u64);
            if size > 0 {
                first = first.min(segment.load_address.wrapping_add(segment.headers_size));
                end = end.max(self.place(&name, segment.load_address.wrapping_add(skipped), contents, size)?.end);
            }
        }
        Ok(Loaded { first, entry, end })
    }
}

impl Board {
    /// The harts as they come out of reset, the first of which has the memory, and RAM in which nothing was loaded.
    pub(crate) fn reset<'m>(
        &self,
        machine: &'m TargetMachine<'m>,
        boot: Boot,
    ) -> Result<(Vec<Hart<'m>>, Range<u64>), String> {
        let mut loader = Loader { memory: Memory::default(), used: Vec::new() };
        for part in &self.parts {
            let permission = match part.kind {
                Kind::Ram => Permission::Write,
                Kind::Rom => Permission::Read,
                _ => continue,
            };
            loader.memory.protect(part.addresses.clone(), Some(permission));
        }
        let is_main = |kind| kind == Kind::Ram || kind == Kind::Rom && !self.is_virt;
        let main = self.parts.iter().find(|part| is_main(part.kind)).map(|part| part.addresses.clone());
        let main = main.unwrap_or_default();

        let start = self.reset.unwrap_or(main.start);
        let firmware = boot.firmware.as_ref().map(|image| loader.load(image, start)).transpose()?;
        let kernel_alignment = if machine.target.is_64_bit() { 2 * MEBIBYTE } else { 4 * MEBIBYTE };
        let kernel_start = firmware.map_or(start, |loaded| loaded.end.next_multiple_of(kernel_alignment));
        let kernel = boot.kernel.as_ref().map(|image| loader.load(image, kernel_start)).transpose()?;
        // QEMU starts a kernel at its lowest address, whatever its entry is.
        let kernel = kernel.map(|loaded| if self.is_virt { loaded.first } else { loaded.entry });
        let entry = self.reset.or(firmware.map(|loaded| loaded.entry)).or(kernel).ok_or("there is nothing to run")?;

        let mut arguments = [0, 0];
        if self.is_virt {
            let next = kernel.unwrap_or(0);
            arguments = [self.place_tree(&mut loader, machine, &boot, &main, next)?, NEXT_STAGE];
        } else if boot.initrd.is_some() || boot.command_line.is_some() {
            return Err("only 'virt' has a device tree, for --initrd and --append".to_owned());
        }
        let mut drives = boot.drives.into_iter();
        loader.memory.devices = Some(Box::new(Devices::new(self, &mut drives)));
        if drives.next().is_some() {
            return Err("the board has too few virtio slots for the drives".to_owned());
        }

        let csrs = Rc::new(CsrMap::new(machine, &self.plain_csrs));
        let mut harts: Vec<Hart> = (0..self.harts).map(|_| Hart::new(machine)).collect();
        for (id, hart) in harts.iter_mut().enumerate() {
            hart.privileged = Some(Box::new(Privileged::new(id, Rc::clone(&csrs))));
            hart.pc = entry & hart.address_mask();
            for (index, value) in [id as u64].into_iter().chain(arguments).enumerate() {
                hart.set_word(Register::integer(10 + index as u8), value);
            }
        }
        harts[0].memory = loader.memory;
        let ram = self.parts.iter().filter(|part| part.kind == Kind::Ram).map(|part| part.addresses.clone());
        let used = || loader.used.iter().map(|(range, _)| range);
        let gaps = ram.flat_map(|ram| {
            let starts = used().map(|range| range.end.next_multiple_of(16)).chain([ram.start]);
            starts.filter(move |start| (ram.start..ram.end).contains(start)).map(move |start| {
                start
                    ..used()
                        .filter(|range| range.end > start)
                        .map(|range| range.start.max(start))
                        .fold(ram.end, u64::min)
            })
        });
        Ok((harts, gaps.max_by_key(|gap| gap.end - gap.start).unwrap_or_default()))
    }

    /// Places the initial RAM disk, what tells the firmware of the kernel, and the device tree, whose address it returns.
    fn place_tree(
        &self,
        loader: &mut Loader,
        machine: &TargetMachine,
        boot: &Boot,
        ram: &Range<u64>,
        kernel: u64,
    ) -> Result<u64, String> {
        let words = NEXT_STAGE_HEADER.into_iter().chain([kernel, Level::Supervisor as u64, 0, 0]);
        let word_bytes = machine.target.word_bytes() as usize;
        let bytes: Vec<u8> = words.flat_map(|word| word.to_le_bytes().into_iter().take(word_bytes)).collect();
        loader.place("the boot ROM", NEXT_STAGE, &bytes, bytes.len() as u64)?;

        let start = kernel.saturating_add(((ram.end - ram.start) / 2).min(FARTHEST_INITRD));
        let place =
            |image: &Image| loader.place(&format!("'{}'", image.name), start, image.bytes, image.bytes.len() as u64);
        let chosen = Chosen { command_line: boot.command_line, initrd: boot.initrd.as_ref().map(place).transpose()? };
        let tree = self.device_tree(&machine.target.isa, &chosen).map_err(|error| error.to_string())?;
        let highest = ram.end.min(TREE_LIMIT).saturating_sub(tree.len() as u64);
        let alignment = if ram.end - ram.start > 2 * MEBIBYTE { 2 * MEBIBYTE } else { 8 };
        Ok(loader.place("the device tree", highest / alignment * alignment, &tree, tree.len() as u64)?.start)
    }
}
