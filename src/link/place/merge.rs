//! `SHF_MERGE`: equal constants are stored once, and a string that is the end of another is stored in it.
//!
//! A constant stays in the first section that has it, in the order of the files, so that images come out as GNU ld's do.

use object::elf;
use rustc_hash::FxHashMap;

use crate::state::{Link, Piece, Section, SectionId};

struct Constant {
    /// With the terminator, if it is a string.
    bytes: &'static [u8],
    alignment: usize,
    section: SectionId,
    offset: usize,
    /// The constant that holds this one's bytes: a more aligned copy, or a longer string.
    host: Option<usize>,
}

fn is_mergeable(section: &Section) -> bool {
    let (size, alignment) = (section.entry_size, section.alignment);
    let is_string = section.has(elf::SHF_STRINGS);
    section.has(elf::SHF_MERGE)
        && section.relocations.is_empty()
        && size > 0
        && !section.data.is_empty()
        && section.size.is_multiple_of(size)
        && (size.is_multiple_of(alignment) || (is_string && size.is_power_of_two()))
        && (!is_string || section.data[section.data.len() - size as usize..].iter().all(|&byte| byte == 0))
}

/// The offset, bytes and alignment of each constant. The zeros that pad a string are none, unless they are aligned.
fn split(section: &Section) -> Vec<(usize, &'static [u8], usize)> {
    let (data, unit, most) = (section.data, section.entry_size as usize, section.alignment as usize);
    if !section.has(elf::SHF_STRINGS) {
        return data.chunks(unit).enumerate().map(|(index, bytes)| (index * unit, bytes, 1)).collect();
    }
    let (mut constants, mut offset) = (Vec::new(), 0);
    while offset < data.len() {
        let rest = &data[offset..];
        let units = match unit {
            1 => memchr::memchr(0, rest),
            _ => rest.chunks(unit).position(|unit| unit.iter().all(|&byte| byte == 0)),
        };
        let (length, alignment) = ((units.unwrap_or(0) + 1) * unit, 1 << (offset | most).trailing_zeros());
        if length > unit || alignment == most {
            constants.push((offset, &rest[..length], alignment));
        }
        offset += length;
    }
    constants
}

/// Sorted by their ends, the strings that could hold one come right after it.
fn share_tails(constants: &mut [Constant], unit: usize) {
    let mut order: Vec<usize> = (0..constants.len()).filter(|&index| constants[index].host.is_none()).collect();
    let first = order.first().map_or(1, |&index| constants[index].alignment);
    let modulus =
        if first > unit && order.iter().all(|&index| constants[index].alignment == first) { first } else { 1 };
    let key = |bytes: &[u8]| {
        let last = bytes[..bytes.len() - unit].iter().rev().chain(&[0; 8]).take(8);
        ((bytes.len() - unit) % modulus, last.fold(0, |key, &byte| key << 8 | u64::from(byte)))
    };
    let mut keyed: Vec<_> = order.drain(..).map(|index| (key(constants[index].bytes), index)).collect();
    let backwards = |index: usize| constants[index].bytes.iter().rev();
    keyed.sort_unstable_by(|left, right| left.0.cmp(&right.0).then_with(|| backwards(left.1).cmp(backwards(right.1))));
    let Some((_, mut host)) = keyed.pop() else { return };
    for (_, index) in keyed.into_iter().rev() {
        let (long, short) = (&constants[host], &constants[index]);
        let fits = long.bytes.ends_with(short.bytes) && long.alignment >= short.alignment;
        if fits && (long.bytes.len() - short.bytes.len()).is_multiple_of(short.alignment) {
            constants[index].host = Some(host);
        } else {
            host = index;
        }
    }
}

impl Link {
    pub fn merge_constants(&mut self) {
        let mut pools: FxHashMap<_, Vec<SectionId>> = FxHashMap::default();
        for (id, section) in self.sections.iter().filter(|(_, section)| section.is_live() && is_mergeable(section)) {
            let output = section.home.map(|home| home.0);
            pools
                .entry((output, section.has(elf::SHF_STRINGS), section.entry_size, section.alignment))
                .or_default()
                .push(id);
        }
        for ((_, is_string, unit, _), members) in pools {
            self.merge_pool(&members, is_string, unit as usize);
        }
    }

    fn merge_pool(&mut self, members: &[SectionId], is_string: bool, unit: usize) {
        let (mut constants, mut known) = (Vec::<Constant>::new(), FxHashMap::default());
        let mut uses = Vec::new();
        for &section in members {
            let mut own = Vec::new();
            for (offset, bytes, alignment) in split(&self.sections[section]) {
                let (new, index) = (constants.len(), known.entry(bytes).or_insert(constants.len()));
                if *index != new && constants[*index].alignment < alignment {
                    constants[std::mem::replace(index, new)].host = Some(new);
                }
                if *index == new {
                    constants.push(Constant { bytes, alignment, section, offset: 0, host: None });
                }
                own.push((offset, *index));
            }
            uses.push(own);
        }
        if is_string {
            share_tails(&mut constants, unit);
        }

        let is_padded =
            is_string && members.iter().all(|&id| self.sections[id].size.is_multiple_of(self.sections[id].alignment));
        let last = constants.last().map(|constant| constant.section);
        members.iter().for_each(|&id| self.sections[id].set_data(Vec::new()));
        for run in constants.chunk_by_mut(|left, right| left.section == right.section) {
            let (id, mut data) = (run[0].section, Vec::new());
            for constant in run.iter_mut().filter(|constant| constant.host.is_none()) {
                constant.offset = data.len().next_multiple_of(constant.alignment);
                data.resize(constant.offset, 0);
                data.extend_from_slice(constant.bytes);
            }
            if is_padded && Some(id) == last {
                data.resize(data.len().next_multiple_of(self.sections[id].alignment as usize), 0);
            }
            self.sections[id].set_data(data);
        }
        // Where the last `length` bytes of a constant are.
        let ending = |index: usize, length: usize| {
            let chain = std::iter::successors(Some(&constants[index]), |constant| Some(&constants[constant.host?]));
            let host = chain.last().unwrap_or(&constants[index]);
            Piece { start: 0, section: host.section, offset: (host.offset + host.bytes.len() - length) as u32 }
        };
        // A reference into padding is to an empty string, and any terminator serves as one.
        let empty = ending(known.get(&vec![0; unit][..]).copied().unwrap_or(0), unit);
        for (&id, own) in members.iter().zip(uses) {
            let mut pieces = Vec::with_capacity(own.len());
            for (position, &(start, index)) in own.iter().enumerate() {
                let length = constants[index].bytes.len();
                let next = own.get(position + 1).map_or(self.sections[id].original_size as usize, |next| next.0);
                pieces.push(Piece { start: start as u32, ..ending(index, length) });
                pieces.extend((start + length..next).step_by(unit).map(|start| Piece { start: start as u32, ..empty }));
            }
            self.sections[id].pieces = pieces;
        }
    }
}
