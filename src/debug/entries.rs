//! The encoding of debugging entries, with their abbreviations and strings. Each is encoded as it is added.

use gimli::constants::*;
use indexmap::IndexSet;
use rcc_asm::{Address, Contents, Directive, Label, Section, Stream};
use rcc_base::Name;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Key;
use crate::buffer::Buffer;

pub enum Attribute {
    Present,
    Unsigned(u64),
    Signed(i64),
    Text(Name),
    Reference(Key),
    /// `None` is address 0.
    Address(Option<Address>),
    /// A place in another debugging section.
    Offset(Address),
    Expression(Buffer),
}

pub struct Entry {
    tag: DwTag,
    key: Option<Key>,
    attributes: Vec<(DwAt, Attribute)>,
}

impl Entry {
    pub fn new(tag: DwTag) -> Entry {
        Entry { tag, key: None, attributes: Vec::with_capacity(8) }
    }

    pub fn known_as(self, key: Key) -> Entry {
        Entry { key: Some(key), ..self }
    }

    pub fn with(mut self, name: DwAt, value: Attribute) -> Entry {
        self.attributes.push((name, value));
        self
    }

    pub fn number(self, name: DwAt, value: impl Into<u64>) -> Entry {
        self.with(name, Attribute::Unsigned(value.into()))
    }
}

pub struct Entries {
    word: u8,
    /// The starts of `.debug_info`, `.debug_abbrev` and `.debug_line`.
    labels: [Label; 3],
    info: Buffer,
    abbreviations: IndexSet<Vec<u8>, FxBuildHasher>,
    /// The strings, and the bytes that refer to each by its number.
    strings: IndexSet<Name, FxBuildHasher>,
    string_uses: Vec<(usize, usize)>,
    offsets: FxHashMap<Key, usize>,
    references: Vec<(usize, Key)>,
    /// An entry that has been opened waits here, since its abbreviation says whether it has children.
    waiting: Option<Entry>,
}

impl Entries {
    pub fn new(version: u16, word: u8, stream: &mut dyn Stream) -> Entries {
        let labels = [(); 3].map(|()| stream.new_labels(1));
        let mut info = Buffer::default();
        info.integer(4, 0);
        info.integer(2, version.into());
        if version >= 5 {
            info.bytes.extend([DW_UT_compile.0, word]);
        }
        info.address(4, Address::new(labels[1], 0));
        info.bytes.extend((version < 5).then_some(word));
        let (abbreviations, strings, string_uses, offsets, references) = Default::default();
        Entries { word, labels, info, abbreviations, strings, string_uses, offsets, references, waiting: None }
    }

    pub fn line_table(&self) -> Address {
        Address::new(self.labels[2], 0)
    }

    pub fn has(&self, key: Key) -> bool {
        self.offsets.contains_key(&key)
    }

    pub fn add(&mut self, entry: Entry) {
        self.open(entry);
        self.close();
    }

    /// What is added until [`Entries::close`] are its children.
    pub fn open(&mut self, entry: Entry) {
        if let Some(parent) = self.waiting.replace(entry) {
            self.encode(parent, true);
        }
    }

    pub fn close(&mut self) {
        match self.waiting.take() {
            Some(entry) => self.encode(entry, false),
            None => self.info.byte(0),
        }
    }

    fn encode(&mut self, entry: Entry, has_children: bool) {
        if let Some(key) = entry.key {
            self.offsets.entry(key).or_insert(self.info.bytes.len());
        }
        let mut abbreviation = Buffer::default();
        abbreviation.unsigned(entry.tag.0.into());
        abbreviation.byte(has_children.into());
        for (name, value) in &entry.attributes {
            abbreviation.unsigned(name.0.into());
            abbreviation.unsigned(form_of(value).0.into());
        }
        self.info.unsigned(self.abbreviations.insert_full(abbreviation.bytes).0 as u64 + 1);
        entry.attributes.iter().for_each(|(_, value)| self.encode_value(value));
    }

    fn encode_value(&mut self, value: &Attribute) {
        let info = &mut self.info;
        match *value {
            Attribute::Present => {}
            Attribute::Unsigned(number) => info.unsigned(number),
            Attribute::Signed(number) => info.signed(number),
            Attribute::Text(text) if form_of(value) == DW_FORM_string => {
                info.bytes.extend(text.as_bytes().iter().chain(b"\0"))
            }
            Attribute::Text(text) => {
                self.string_uses.push((info.bytes.len(), self.strings.insert_full(text).0));
                info.integer(4, 0);
            }
            Attribute::Reference(key) => {
                self.references.push((info.bytes.len(), key));
                info.integer(4, 0);
            }
            Attribute::Address(None) => info.integer(self.word, 0),
            Attribute::Address(Some(address)) => info.address(self.word, address),
            Attribute::Offset(address) => info.address(4, address),
            Attribute::Expression(ref expression) => {
                info.unsigned(expression.bytes.len() as u64);
                info.append(expression);
            }
        }
    }

    pub fn finish(mut self, stream: &mut dyn Stream) {
        for &(offset, key) in &self.references {
            self.info.patch(offset, self.offsets[&key]);
        }
        self.info.patch_length();
        let first_string = stream.new_labels(self.strings.len());
        self.info.relocate(self.string_uses.iter().map(|&(offset, number)| (offset, first_string.plus(number))));
        self.info.write(".debug_info", self.labels[0], stream);

        let mut table = Buffer::default();
        for (abbreviation, code) in self.abbreviations.iter().zip(1..) {
            table.unsigned(code);
            table.bytes.extend(abbreviation.iter().chain(&[0, 0]));
        }
        table.byte(0);
        table.write(".debug_abbrev", self.labels[1], stream);
        Buffer::default().write(".debug_line", self.labels[2], stream);

        stream.directive(Directive::Section(Section::new(Name::new(".debug_str"), Contents::UnloadedStrings)));
        for (number, text) in self.strings.iter().enumerate() {
            stream.label(first_string.plus(number).into());
            stream.directive(Directive::Bytes(&[text.as_bytes(), b"\0"].concat()));
        }
    }
}

fn form_of(value: &Attribute) -> DwForm {
    match value {
        Attribute::Present => DW_FORM_flag_present,
        Attribute::Unsigned(_) => DW_FORM_udata,
        Attribute::Signed(_) => DW_FORM_sdata,
        // No longer than a reference to it would be.
        Attribute::Text(text) if text.as_bytes().len() < 4 => DW_FORM_string,
        Attribute::Text(_) => DW_FORM_strp,
        Attribute::Reference(_) => DW_FORM_ref4,
        Attribute::Address(_) => DW_FORM_addr,
        Attribute::Offset(_) => DW_FORM_sec_offset,
        Attribute::Expression(_) => DW_FORM_exprloc,
    }
}
