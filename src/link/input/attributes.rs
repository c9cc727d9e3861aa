//! Checking that the objects go together, and merging their flags and `.riscv.attributes`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use object::{Bytes, LittleEndian, U32, elf};
use rcc_machine::Isa;

use crate::Result;
use crate::state::FileId;
use crate::state::{Link, Section};

const VENDOR: &[u8] = b"riscv";
const FILE_SCOPE: u8 = 1;
const STACK_ALIGNMENT: u64 = 4;
const ARCHITECTURE: u64 = 5;
const ATOMIC_ABI: u64 = 14;
const GLOBAL_POINTER_USE: u64 = 16;
/// The three numbers of the privileged specification's version.
const PRIVILEGED_VERSION: [u64; 3] = [8, 10, 12];
/// The mapping of atomics that goes with each of the other two.
const COMPATIBLE_ATOMICS: u64 = 2;

/// An odd tag has a string, and an even one a number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Number(u64),
    Text(&'static str),
}

fn parse(section: &'static [u8]) -> std::result::Result<BTreeMap<u64, Value>, ()> {
    /// A run of bytes after its length, which counts itself and `before` more.
    fn counted(bytes: &mut Bytes<'static>, before: usize) -> std::result::Result<Bytes<'static>, ()> {
        let length = bytes.read::<U32<LittleEndian>>()?.get(LittleEndian) as usize;
        bytes.read_bytes(length.checked_sub(size_of::<u32>() + before).ok_or(())?)
    }
    let (mut values, mut rest) = (BTreeMap::new(), Bytes(section.get(1..).unwrap_or_default()));
    while !rest.is_empty() {
        let mut part = counted(&mut rest, 0)?;
        let is_ours = part.read_string()? == VENDOR;
        while is_ours && !part.is_empty() {
            let (&scope, mut body) = (part.read::<u8>()?, counted(&mut part, 1)?);
            while scope == FILE_SCOPE && !body.is_empty() {
                let tag = body.read_uleb128()?;
                let value = match tag % 2 {
                    0 => Value::Number(body.read_uleb128()?),
                    _ => Value::Text(str::from_utf8(body.read_string()?).map_err(drop)?),
                };
                values.insert(tag, value);
            }
        }
    }
    Ok(values)
}

fn encode(values: &BTreeMap<u64, Value>) -> Vec<u8> {
    fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    let mut body = Vec::new();
    for (&tag, &value) in values.iter().filter(|entry| *entry.1 != Value::Number(0)) {
        push_number(&mut body, tag);
        match value {
            Value::Number(number) => push_number(&mut body, number),
            Value::Text(text) => body.extend(text.bytes().chain([0])),
        }
    }
    let length = |rest: &[u8], before: usize| ((rest.len() + size_of::<u32>() + before) as u32).to_le_bytes();
    let part = [VENDOR, &[0, FILE_SCOPE], &length(&body, 1), &body].concat();
    [&b"A"[..], &length(&part, 0), &part].concat()
}

fn abi_name(flags: u32, is_64_bit: bool) -> String {
    let float = ["", "f", "d", "q"][(flags & elf::EF_RISCV_FLOAT_ABI) as usize >> 1];
    format!(
        "{}{float}{}",
        if is_64_bit { "lp64" } else { "ilp32" },
        if flags & elf::EF_RISCV_RVE != 0 { "e" } else { "" }
    )
}

impl Link {
    pub fn merge_attributes(&mut self) -> Result {
        self.merge_flags();
        let (mut merged, mut owners) = (BTreeMap::new(), FxHashMap::default());
        let (mut isa, mut version, mut first) = (None::<Isa>, [None; 3], None);
        let (mut seen, mut conflicts) = (Vec::new(), Vec::new());
        for (id, file) in self.files.iter_mut().filter(|(_, file)| !file.attributes.is_empty()) {
            let values = parse(file.attributes).map_err(|()| format!("{file}: its attributes are damaged"))?;
            first.get_or_insert(id);
            version = version.max(PRIVILEGED_VERSION.map(|tag| values.get(&tag).copied()));
            if let Some(&Value::Text(text)) = values.get(&ARCHITECTURE) {
                file.architecture = Some(text);
                if !seen.contains(&text) {
                    seen.push(text);
                    let own =
                        Isa::from_attribute(text).ok_or_else(|| format!("{file}: '{text}' is not an architecture"))?;
                    isa.get_or_insert_with(|| own.clone()).include(&own);
                }
            }
            for (tag, value) in values.into_iter().filter(|entry| entry.1 != Value::Number(0)) {
                let (old, owner) = (merged.entry(tag).or_insert(value), owners.entry(tag).or_insert(id));
                let what = match tag {
                    _ if *old == value => continue,
                    ATOMIC_ABI if value == Value::Number(COMPATIBLE_ATOMICS) => continue,
                    ATOMIC_ABI if *old == Value::Number(COMPATIBLE_ATOMICS) => None,
                    ATOMIC_ABI => Some("the mapping of atomic operations"),
                    STACK_ALIGNMENT => Some("the alignment of the stack"),
                    GLOBAL_POINTER_USE => Some("the use of gp"),
                    _ => continue,
                };
                match what {
                    Some(what) => conflicts.push((what, *owner, id)),
                    None => (*old, *owner) = (value, id),
                }
            }
        }
        for (what, one, other) in conflicts {
            if !self.options.ignores_mismatch {
                self.errors.push(format!("{} and {} disagree about {what}", self.files[one], self.files[other]));
            }
        }
        self.check()?;
        let mut values = merged;
        values.retain(|tag, _| !PRIVILEGED_VERSION.contains(tag));
        values.extend(PRIVILEGED_VERSION.into_iter().zip(version).filter_map(|(tag, value)| Some((tag, value?))));
        values.extend(isa.map(|isa| (ARCHITECTURE, Value::Text(isa.arch_string().leak()))));
        if values.get(&GLOBAL_POINTER_USE) > Some(&Value::Number(1)) {
            self.options.avoids_global_pointer = true;
        }
        if let Some(file) = first {
            let mut section = Section::new(file, ".riscv.attributes", elf::SHT_RISCV_ATTRIBUTES, 0, 1, 0);
            section.set_data(encode(&values));
            self.add_section(Section { is_kept: true, ..section });
        }
        Ok(())
    }

    /// An object with no code, such as objcopy makes of data, suits any ABI.
    fn merge_flags(&mut self) {
        const ABI: u32 = elf::EF_RISCV_FLOAT_ABI | elf::EF_RISCV_RVE;
        let has_code = |id: &FileId| {
            let mut sections = self.files[*id].sections.iter().map(|&section| &self.sections[section]);
            sections.any(|section| section.has(elf::SHF_EXECINSTR) && section.size > 0)
        };
        let mut files = self.files.keys().filter(has_code).map(|id| &self.files[id]);
        let Some(first) = files.next().or(self.files.values().next()) else { return };
        let mut flags = first.flags;
        for file in files {
            if (file.flags ^ first.flags) & ABI != 0 && !self.options.ignores_mismatch {
                let [own, other] = [file, first].map(|file| abi_name(file.flags, self.is_64_bit()));
                self.errors
                    .push(format!("{file} has the ABI {own}, and cannot be linked with {first}, which has {other}"));
            }
            flags |= file.flags & !ABI;
        }
        self.flags = flags;
    }
}
