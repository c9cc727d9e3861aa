//! Interned byte strings.
//!
//! A compilation runs on one thread, so the table is thread-local and a [`Name`] needs no context to be read.
//! Names are numbered densely, which lets a stage keep its facts about them in a plain vector.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// An identifier, a literal's spelling or an assembler symbol. Valid only on the thread that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Name(pub(crate) u32);

const CHUNK_SIZE: usize = 64 << 10;

/// It has all that a search reads, but for the text itself.
struct Entry {
    text: &'static [u8],
    /// A part of the text's hash.
    hash: u32,
    name: Name,
}

struct Interner {
    table: HashTable<Entry>,
    texts: Vec<&'static [u8]>,
    unused: &'static mut [u8],
}

thread_local! {
    static INTERNER: RefCell<Interner> = RefCell::new(Interner {
        table: HashTable::with_capacity(7000),
        texts: vec![b""],
        unused: &mut [],
    });
}

impl Interner {
    fn intern(&mut self, text: &[u8]) -> Name {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FxBuildHasher.hash_one(text) as u32;
        if let Some(entry) = self.table.find(spread(hash), |entry| entry.hash == hash && entry.text == text) {
            return entry.name;
        }
        if self.unused.len() < text.len() {
            self.unused = vec![0; text.len().max(CHUNK_SIZE)].leak();
        }
        let (stored, rest) = std::mem::take(&mut self.unused).split_at_mut(text.len());
        stored.copy_from_slice(text);
        self.unused = rest;
        let (name, text) = (Name(self.texts.len() as u32), &*stored);
        self.texts.push(text);
        self.table.insert_unique(spread(hash), Entry { text, hash, name }, |entry| spread(entry.hash));
        name
    }
}

impl Name {
    pub const EMPTY: Name = Name(0);

    pub fn new(text: &str) -> Name {
        Name::from_bytes(text.as_bytes())
    }

    pub fn from_bytes(text: &[u8]) -> Name {
        if text.is_empty() { Name::EMPTY } else { INTERNER.with_borrow_mut(|interner| interner.intern(text)) }
    }

    pub fn as_bytes(self) -> &'static [u8] {
        INTERNER.with_borrow(|interner| interner.texts[self.index()])
    }

    /// The text up to its first byte that is not UTF-8, which only a literal can hold.
    pub fn as_str(self) -> &'static str {
        let bytes = self.as_bytes();
        str::from_utf8(bytes).unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Name::EMPTY
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&String::from_utf8_lossy(self.as_bytes()))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", String::from_utf8_lossy(self.as_bytes()))
    }
}
