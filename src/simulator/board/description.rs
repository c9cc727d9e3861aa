//! The file that describes a board: a statement on each line, of a word and its numbers.

use std::ops::Range;

use super::plic::SOURCES;

const VERSION: u64 = 1;
pub const MOST_HARTS: u64 = 32;
/// A physical address has at most this many bits.
const ADDRESS_BITS: u32 = 56;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Ram,
    Rom,
    Clint,
    Plic,
    /// Its registers are this many bytes apart.
    Uart(u64),
    Virtio,
    Finisher,
    Calendar,
    Output,
    Input,
    Exit,
    Counter,
    Constant(u64),
}

#[derive(Clone)]
pub(super) struct Part {
    pub kind: Kind,
    pub addresses: Range<u64>,
    pub interrupt: Option<u32>,
}

#[derive(Clone)]
pub struct Board {
    pub(crate) harts: usize,
    pub(crate) traps_misaligned: bool,
    pub(super) parts: Vec<Part>,
    pub(super) reset: Option<u64>,
    pub(super) instructions_per_tick: u64,
    pub(super) plain_csrs: Vec<u64>,
    /// It starts as QEMU's `virt` does, with a device tree.
    pub(super) is_virt: bool,
}

/// A number in decimal or hexadecimal, perhaps with K, M or G after it.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let digits = text.trim_end_matches(['K', 'M', 'G', 'k', 'm', 'g']);
    let shift = ["", "K", "M", "G"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]));
    let digits = digits.replace('_', "");
    let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16));
    let size = number.ok().zip(shift).and_then(|(number, shift)| number.checked_mul(1 << (10 * shift)));
    size.ok_or_else(|| format!("'{text}' is not a number"))
}

/// The words of a statement after its first.
struct Words<'t>(std::iter::Peekable<std::str::SplitWhitespace<'t>>);

impl Words<'_> {
    fn number(&mut self, what: &str) -> Result<u64, String> {
        parse_size(self.0.next().ok_or_else(|| format!("{what} is missing"))?)
    }

    fn within(&mut self, what: &str, least: u64, most: u64) -> Result<u64, String> {
        let number = self.number(what)?;
        if (least..=most).contains(&number) {
            Ok(number)
        } else {
            Err(format!("{what} must be from {least} to {most}"))
        }
    }

    fn has(&mut self, word: &str) -> bool {
        self.0.next_if_eq(&word).is_some()
    }
}

impl Board {
    /// QEMU's `virt`, with this much memory.
    pub fn virt(memory: u64) -> Result<Board, String> {
        let text = format!("{}ram 0x80000000 {memory}", include_str!("virt.board"));
        Board::parse(&text).map(|board| Board { is_virt: true, ..board }).map_err(|(_, complaint)| complaint)
    }

    pub fn set_harts(&mut self, count: u64) -> Result<(), String> {
        if !(1..=MOST_HARTS).contains(&count) {
            return Err(format!("the number of harts must be from 1 to {MOST_HARTS}"));
        }
        self.harts = count as usize;
        Ok(())
    }

    /// An error comes with the number of its line.
    pub fn parse(text: &str) -> Result<Board, (usize, String)> {
        let mut board = Board {
            harts: 1,
            traps_misaligned: false,
            parts: Vec::new(),
            reset: None,
            instructions_per_tick: 100,
            plain_csrs: Vec::new(),
            is_virt: false,
        };
        let mut has_version = false;
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let mut words = Words(line.split('#').next().unwrap_or_default().split_whitespace().peekable());
            let outcome = match words.0.next() {
                None => continue,
                Some("board") if !has_version => match words.number("the version") {
                    Ok(version) if version != VERSION => {
                        Err(format!("this rcc-sim reads version {VERSION}, not {version}"))
                    }
                    other => other.map(drop),
                },
                Some(_) if !has_version => Err(format!("a board's file starts with 'board {VERSION}'")),
                Some(keyword) => board.statement(keyword, &mut words),
            };
            has_version = true;
            let rest = words.0.next().map_or(Ok(()), |word| Err(format!("'{word}' is not expected here")));
            outcome.and(rest).map_err(|complaint| (index + 1, complaint))?;
        }
        if board.parts.iter().all(|part| !matches!(part.kind, Kind::Ram | Kind::Rom)) {
            return Err((1, "the board has no memory".to_owned()));
        }
        Ok(board)
    }

    fn statement(&mut self, keyword: &str, words: &mut Words) -> Result<(), String> {
        match keyword {
            "harts" => self.set_harts(words.number("the number of harts")?)?,
            "reset" => self.reset = Some(words.within("the address", 0, 1 << ADDRESS_BITS)?),
            "tick" => self.instructions_per_tick = words.within("the number of instructions", 1, 1 << 30)?,
            "csr" => self.plain_csrs.push(words.within("the register's number", 0, 0xfff)?),
            "aligned" => self.traps_misaligned = true,
            _ => self.add_part(keyword, words)?,
        }
        Ok(())
    }

    fn add_part(&mut self, keyword: &str, words: &mut Words) -> Result<(), String> {
        let start = words.number("the address");
        let (kind, size) = match keyword {
            "ram" => (Kind::Ram, words.number("the size")?),
            "rom" => (Kind::Rom, words.number("the size")?),
            "clint" => (Kind::Clint, 0x1_0000),
            "plic" => (Kind::Plic, 0x60_0000),
            "uart" => {
                let stride = if words.has("stride") { words.within("the stride", 1, 8)? } else { 1 };
                (Kind::Uart(stride), 8 * stride)
            }
            "virtio" => (Kind::Virtio, 0x200),
            "finisher" => (Kind::Finisher, 4),
            "calendar" => (Kind::Calendar, 0x20),
            "output" => (Kind::Output, 4),
            "input" => (Kind::Input, 4),
            "exit" => (Kind::Exit, 4),
            "counter" => (Kind::Counter, 8),
            "constant" => (Kind::Constant(words.within("the value", 0, u32::MAX.into())?), 4),
            _ => return Err(format!("a board has nothing called '{keyword}'")),
        };
        let interrupt = if matches!(kind, Kind::Uart(_) | Kind::Virtio) && words.has("interrupt") {
            Some(words.within("the interrupt", 1, SOURCES as u64 - 1)? as u32)
        } else {
            None
        };
        let start = start?;
        let addresses = start..start.saturating_add(size);
        let overlaps = |other: &&Part| other.addresses.start < addresses.end && start < other.addresses.end;
        if size == 0 || addresses.end > 1 << ADDRESS_BITS {
            return Err(format!("it must have a size, and end within {ADDRESS_BITS} bits of address"));
        } else if let Some(other) = self.parts.iter().find(overlaps) {
            return Err(format!("it overlaps what is at {:#x}", other.addresses.start));
        } else if matches!(kind, Kind::Clint | Kind::Plic) && self.parts.iter().any(|other| other.kind == kind) {
            return Err(format!("a board has at most one {keyword}"));
        } else if interrupt.is_some() && self.parts.iter().all(|other| other.kind != Kind::Plic) {
            return Err("an interrupt needs a 'plic' on an earlier line".to_owned());
        }
        self.parts.push(Part { kind, addresses, interrupt });
        Ok(())
    }
}
