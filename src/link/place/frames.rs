//! `.eh_frame`. The descriptions of functions that are left out go too, and equal CIEs are stored once.

use std::ops::Range;

use gimli::constants::*;
use object::{Bytes, elf};
use rcc_base::Arrange;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::state::{Cut, Link, OutputId, Place, Relocation, Section, SectionId, SymbolId};

const WORD: u32 = 4;
/// In an FDE, the start of the function follows the length and the distance to the CIE.
const START_AT: u32 = 2 * WORD;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Cie,
    /// With the index of its CIE.
    Fde(usize),
    Terminator,
}

struct Record {
    bytes: Range<u32>,
    /// Where it ends without the padding that only aligned the next.
    end: u32,
    kind: Kind,
    is_live: bool,
    /// For a CIE, the section and offset of the equal one that is stored.
    stored: (SectionId, u32),
}

#[derive(Default)]
pub struct Frames {
    tables: FxHashMap<SectionId, Vec<Record>>,
    /// The section `.eh_frame_hdr`.
    pub index: Option<SectionId>,
}

fn word_at(data: &[u8], offset: u32) -> Option<u32> {
    data.get(offset as usize..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// How many bytes an address takes in an encoding.
fn encoded_size(encoding: u8, word_bytes: usize) -> usize {
    [word_bytes, 0, 2, 4, 8, 0, 0, 0][usize::from(encoding & 7)]
}

/// The size of the addresses in a CIE's FDEs, and whether those have an augmentation. `body` is left at the instructions.
fn read_cie(body: &mut Bytes, word_bytes: usize) -> std::result::Result<(usize, bool), ()> {
    let (&version, letters) = (body.read::<u8>()?, body.read_string()?);
    (matches!(version, 1 | 3) && matches!(letters, [] | [b'z', ..])).then_some(()).ok_or(())?;
    body.read_uleb128()?;
    body.read_sleb128()?;
    if version == 1 { body.skip(1) } else { body.read_uleb128().map(drop) }?;
    let length = if letters.is_empty() { 0 } else { body.read_uleb128()? };
    let (mut augmentation, mut address_bytes) = (body.read_bytes(length as usize)?, word_bytes);
    for letter in letters.iter().filter(|letter| b"LPR".contains(letter)) {
        let size = encoded_size(*augmentation.read()?, word_bytes);
        match letter {
            b'P' => augmentation.skip(size)?,
            b'R' => address_bytes = size,
            _ => {}
        }
    }
    Ok((address_bytes, !letters.is_empty()))
}

/// How many `DW_CFA_nop`s a record ends with.
#[allow(non_upper_case_globals)]
fn padding(cie: &[u8], fde: Option<&[u8]>, word_bytes: usize) -> std::result::Result<usize, ()> {
    let after_header = |record| Bytes(record).0.get(START_AT as usize..).map(Bytes).ok_or(());
    let mut body = after_header(cie)?;
    let (address_bytes, is_augmented) = read_cie(&mut body, word_bytes)?;
    if let Some(fde) = fde {
        body = after_header(fde)?;
        body.skip(2 * address_bytes)?;
        let length = if is_augmented { body.read_uleb128()? } else { 0 };
        body.skip(length as usize)?;
    }
    let mut count = 0;
    while let Ok(&operation) = body.read::<u8>() {
        count = if operation == 0 { count + 1 } else { 0 };
        // Its operands: bytes, numbers in LEB128, and then perhaps a block.
        let (bytes, numbers, has_block) = match DwCfa(if operation >= 0x40 { operation & 0xc0 } else { operation }) {
            DW_CFA_nop | DW_CFA_advance_loc | DW_CFA_restore | DW_CFA_remember_state | DW_CFA_restore_state => {
                (0, 0, false)
            }
            DW_CFA_set_loc => (address_bytes, 0, false),
            DW_CFA_advance_loc1 => (1, 0, false),
            DW_CFA_advance_loc2 => (2, 0, false),
            DW_CFA_advance_loc4 => (4, 0, false),
            DW_CFA_offset
            | DW_CFA_restore_extended
            | DW_CFA_undefined
            | DW_CFA_same_value
            | DW_CFA_def_cfa_register
            | DW_CFA_def_cfa_offset
            | DW_CFA_def_cfa_offset_sf
            | DW_CFA_GNU_args_size => (0, 1, false),
            DW_CFA_offset_extended
            | DW_CFA_offset_extended_sf
            | DW_CFA_register
            | DW_CFA_def_cfa
            | DW_CFA_def_cfa_sf
            | DW_CFA_val_offset
            | DW_CFA_val_offset_sf => (0, 2, false),
            DW_CFA_def_cfa_expression => (0, 0, true),
            DW_CFA_expression | DW_CFA_val_expression => (0, 1, true),
            _ => return Err(()),
        };
        body.skip(bytes)?;
        (0..numbers).try_for_each(|_| body.read_sleb128().map(drop))?;
        let length = if has_block { body.read_uleb128()? } else { 0 };
        body.skip(length as usize)?;
    }
    Ok(count)
}

fn parse(id: SectionId, data: &[u8], word_bytes: usize) -> Option<Vec<Record>> {
    let (mut records, mut offset) = (Vec::<Record>::new(), 0);
    while (offset as usize) < data.len() {
        let length = word_at(data, offset)?;
        let end = offset.checked_add(length)?.checked_add(WORD).filter(|&end| end as usize <= data.len())?;
        let kind = match (length, word_at(&data[..end as usize], offset + WORD)) {
            (0, _) => Kind::Terminator,
            (_, Some(0)) => Kind::Cie,
            (_, distance) => {
                let start = (offset + WORD).checked_sub(distance?)?;
                let index = records.binary_search_by_key(&start, |record| record.bytes.start).ok();
                Kind::Fde(index.filter(|&index| records[index].kind == Kind::Cie)?)
            }
        };
        let (slice, own) = (|bytes: &Range<u32>| &data[bytes.start as usize..bytes.end as usize], offset..end);
        let spare = match kind {
            Kind::Fde(cie) => padding(slice(&records[cie].bytes), Some(slice(&own)), word_bytes),
            _ => padding(slice(&own), None, word_bytes),
        };
        let spare = spare.unwrap_or(0) as u32 / WORD * WORD;
        records.push(Record { bytes: own, end: end - spare, kind, is_live: false, stored: (id, offset) });
        offset = end;
    }
    Some(records)
}

fn relocations<'s>(section: &'s Section, bytes: &Range<u32>) -> &'s [Relocation] {
    let at = |offset| section.relocations.partition_point(|relocation| relocation.offset < offset);
    &section.relocations[at(bytes.start)..at(bytes.end)]
}

/// The relocation that gives the start of an FDE's function.
fn start_of<'s>(section: &'s Section, record: &Record) -> Option<&'s Relocation> {
    relocations(section, &record.bytes).first().filter(|first| first.offset == record.bytes.start + START_AT)
}

impl Link {
    pub fn read_frames(&mut self) -> Result {
        for (id, section) in
            self.sections.iter().filter(|(_, section)| section.name == ".eh_frame" && section.is_live())
        {
            let records = parse(id, section.data, self.word_bytes() as usize)
                .ok_or_else(|| format!("{}: this table is damaged", self.section_text(id)))?;
            self.frames.tables.insert(id, records);
        }
        Ok(())
    }

    pub fn is_frame_table(&self, id: SectionId) -> bool {
        self.frames.tables.contains_key(&id)
    }

    /// For each section of code, the symbols of its personality routines and tables of handlers.
    pub fn unwinding_needs(&self) -> FxHashMap<SectionId, Vec<SymbolId>> {
        let mut needs: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (&id, records) in &self.frames.tables {
            let section = &self.sections[id];
            for record in records {
                if let (Kind::Fde(cie), Some(start)) = (record.kind, start_of(section, record))
                    && let Place::Section(code) = self.symbols[start.symbol].place
                {
                    let all =
                        relocations(section, &record.bytes).iter().chain(relocations(section, &records[cie].bytes));
                    let others =
                        all.map(|it| it.symbol).filter(|&symbol| self.symbols[symbol].place != Place::Section(code));
                    needs.entry(code).or_default().extend(others);
                }
            }
        }
        needs
    }

    fn describes_live_code(&self, section: &Section, record: &Record) -> bool {
        matches!(record.kind, Kind::Fde(_))
            && start_of(section, record).is_some_and(|start| {
                // A global symbol that another file defines was one of a duplicate group here.
                let symbol = &self.symbols[start.symbol];
                self.lost_section(symbol).is_none()
                    && (symbol.is_local() || symbol.file.is_none_or(|file| file == section.file))
            })
    }

    /// How many FDEs the output will have.
    pub fn count_frames(&self) -> usize {
        let tables =
            self.frames.tables.iter().map(|(&id, records)| (&self.sections[id], records)).filter(|it| it.0.is_live());
        tables
            .map(|(section, records)| records.iter().filter(|record| self.describes_live_code(section, record)).count())
            .sum()
    }

    /// Tables that a script puts among other data are left as they are.
    fn is_trimmed(&self, output: OutputId) -> bool {
        self.outputs[output].name() == ".eh_frame"
    }

    pub fn trim_frames(&mut self) {
        for output in self.outputs.keys() {
            let inputs: Vec<_> = self.outputs[output].all_inputs().filter(|&id| self.is_frame_table(id)).collect();
            let mut stored = FxHashMap::default();
            for &id in &inputs {
                self.trim_table(id, inputs.last() == Some(&id), &mut stored);
            }
            if !self.is_trimmed(output) {
                continue;
            }
            // Zeros between two tables would end the whole, so the last record of each grows to cover them.
            let alignment = inputs.iter().map(|&id| self.sections[id].alignment).max().unwrap_or(1);
            let filled = inputs.into_iter().filter(|&id| self.sections[id].size > WORD.into()).collect::<Vec<_>>();
            for &id in filled.iter().rev().skip(1) {
                self.sections[id].size = self.sections[id].size.next_multiple_of(alignment);
            }
        }
    }

    fn trim_table(&mut self, id: SectionId, is_last: bool, stored: &mut FxHashMap<CieKey, (SectionId, u32)>) {
        let mut records = self.frames.tables.remove(&id).unwrap_or_default();
        let section = &self.sections[id];
        for index in 0..records.len() {
            records[index].is_live = match records[index].kind {
                Kind::Fde(cie) if self.describes_live_code(section, &records[index]) => {
                    let (start, end) = (records[cie].bytes.start, records[cie].end);
                    let targets = relocations(section, &(start..end)).iter().map(|it| (it.symbol, it.addend)).collect();
                    let first = *stored
                        .entry((&section.data[(start + WORD) as usize..end as usize], targets))
                        .or_insert((id, start));
                    (records[cie].stored, records[cie].is_live) = (first, first == (id, start));
                    true
                }
                kind => kind == Kind::Terminator && is_last,
            };
        }
        if !section.home.is_some_and(|home| self.is_trimmed(home.0)) {
            self.frames.tables.insert(id, records);
            return;
        }
        let section = &mut self.sections[id];
        for record in &records {
            let start = if record.is_live { record.end } else { record.bytes.start };
            Cut::push(&mut section.cuts, start, record.bytes.end - start);
        }
        let is_live = |offset| {
            records.get(records.partition_point(|record| record.bytes.end <= offset)).is_some_and(|it| it.is_live)
        };
        section.relocations.retain(|relocation| is_live(relocation.offset));
        section.size -= u64::from(Cut::total(&section.cuts));
        self.frames.tables.insert(id, records);
    }

    /// Sets the lengths and the distances to CIEs, in the bytes that a section has in the output.
    pub fn patch_frames(&self, id: SectionId, bytes: &mut [u8]) {
        let section = &self.sections[id];
        let (Some(records), Some(true)) =
            (self.frames.tables.get(&id), section.home.map(|home| self.is_trimmed(home.0)))
        else {
            return;
        };
        let mut live = records.iter().filter(|record| record.is_live && record.kind != Kind::Terminator).peekable();
        while let Some(record) = live.next() {
            let offset = section.moved(record.bytes.start.into());
            let mut set = |at: u64, value: u64| {
                bytes[at as usize..][..WORD as usize].copy_from_slice(&(value as u32).to_le_bytes())
            };
            if let Kind::Fde(cie) = record.kind {
                let (cie, field) = (records[cie].stored, offset + u64::from(WORD));
                set(field, section.address.wrapping_add(field).wrapping_sub(self.locate(cie.0, cie.1.into()).1));
            }
            let is_last = live.peek().is_none() && !records.iter().any(|it| it.is_live && it.kind == Kind::Terminator);
            let length = if is_last { section.size - offset } else { u64::from(record.end - record.bytes.start) };
            set(offset, length - u64::from(WORD));
        }
    }

    pub fn frame_index_size(count: usize) -> u64 {
        (3 + 2 * count as u64) * u64::from(WORD)
    }

    /// The contents of `.eh_frame_hdr`: a table of functions and their FDEs, for a binary search.
    pub fn frame_index(&self, index: SectionId) -> std::result::Result<Vec<u8>, &'static str> {
        /// Version 1; a signed word from here; an unsigned word; signed words from the start of the index.
        const HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
        let base = self.sections[index].address;
        let (mut entries, mut first) = (Vec::new(), u64::MAX);
        for (&id, records) in self.frames.tables.iter().filter(|table| self.sections[*table.0].is_live()) {
            let section = &self.sections[id];
            first = first.min(section.home.map_or(u64::MAX, |home| self.outputs[home.0].address));
            for record in records.iter().filter(|record| record.is_live) {
                if let (Kind::Fde(_), Some(start)) = (record.kind, start_of(section, record)) {
                    entries.push([
                        self.target(&self.symbols[start.symbol], start.addend),
                        self.locate(id, record.bytes.start.into()).1,
                    ]);
                }
            }
        }
        entries.arrange();
        let distance = |address: u64| match address.wrapping_sub(base) as i64 {
            distance if self.is_64_bit() => {
                i32::try_from(distance).map_err(|_| ".eh_frame_hdr is too far from the code")
            }
            distance => Ok(distance as i32),
        };
        let mut words = vec![distance(first.wrapping_sub(WORD.into()))?, entries.len() as i32];
        for address in entries.into_iter().flatten() {
            words.push(distance(address)?);
        }
        Ok(HEADER.into_iter().chain(words.into_iter().flat_map(i32::to_le_bytes)).collect())
    }

    pub fn make_frame_index(&mut self) {
        let count = self.count_frames();
        if let Some(file) = self.files.keys().next()
            && self.options.indexes_frames
            && count > 0
        {
            let size = Link::frame_index_size(count);
            self.frames.index =
                Some(self.add_section(Section::new(file, ".eh_frame_hdr", elf::SHT_PROGBITS, elf::SHF_ALLOC, 4, size)));
        }
    }
}

/// The bytes of a CIE, and what its relocations name.
type CieKey = (&'static [u8], Vec<(SymbolId, i64)>);
