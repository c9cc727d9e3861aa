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

/// Few files have more, with all their headers.
const USUAL_NAMES: usize = 7000;

/// How much of a text is kept beside its address. Most names are no longer, and are found without following that.
const HEAD_BYTES: usize = 16;

/// The start of a text, padded with zeros.
#[derive(Clone, Copy)]
struct Key {
    head: (u64, u64),
}

impl Key {
    /// Of the first `length` bytes of `text`. More bytes after them make this quicker.
    #[inline]
    fn new(text: &[u8], length: usize) -> Key {
        let head = text.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; HEAD_BYTES];
            padded[..text.len()].copy_from_slice(text);
            padded
        });
        let head = u128::from_le_bytes(head) & (u128::MAX >> (8 * (HEAD_BYTES - length.min(HEAD_BYTES))));
        Key { head: (head as u64, (head >> 64) as u64) }
    }

    #[inline]
    fn hash(self, text: &[u8]) -> u64 {
        // The constants are arbitrary, with bytes that no UTF-8 text has, so that neither factor is zero.
        let product = u128::from(self.head.0 ^ 0x243f_6a88_85a3_f8d3) * u128::from(self.head.1 ^ 0x9e37_79b9_7f4a_fc15);
        let head = product as u64 ^ (product >> 64) as u64;
        if text.len() > HEAD_BYTES { head ^ FxBuildHasher.hash_one(&text[HEAD_BYTES..]) } else { head }
    }
}

struct Interner {
    table: HashTable<Name>,
    /// By name: the head of its text, and the whole.
    texts: Vec<((u64, u64), &'static [u8])>,
    unused: &'static mut [u8],
}

thread_local! {
    static INTERNER: RefCell<Interner> = RefCell::new(Interner {
        table: HashTable::with_capacity(USUAL_NAMES),
        texts: {
            let mut texts = Vec::with_capacity(USUAL_NAMES);
            texts.push(((0, 0), &b""[..]));
            texts
        },
        unused: &mut [],
    });
}

impl Interner {
    #[inline]
    fn intern(&mut self, key: Key, text: &[u8]) -> Name {
        let hash = key.hash(text);
        let found = self.table.find(hash, |name| {
            let (head, whole) = self.texts[name.index()];
            head == key.head && whole.len() == text.len() && (text.len() <= HEAD_BYTES || whole == text)
        });
        match found {
            Some(&name) => name,
            None => self.add(key, hash, text),
        }
    }

    #[inline(never)]
    fn add(&mut self, key: Key, hash: u64, text: &[u8]) -> Name {
        if self.unused.len() < text.len() {
            self.unused = vec![0; text.len().max(CHUNK_SIZE)].leak();
        }
        let (stored, rest) = std::mem::take(&mut self.unused).split_at_mut(text.len());
        stored.copy_from_slice(text);
        self.unused = rest;
        if self.table.len() == self.table.capacity() {
            self.grow();
        }
        let name = Name(self.texts.len() as u32);
        self.texts.push((key.head, stored));
        self.enter(name, hash);
        name
    }

    /// The table would read the texts in its own order, which misses the cache for each. This reads them as they lie.
    #[cold]
    fn grow(&mut self) {
        self.table = HashTable::with_capacity(2 * self.table.capacity());
        for index in 1..self.texts.len() {
            let (head, text) = self.texts[index];
            self.enter(Name(index as u32), Key { head }.hash(text));
        }
    }

    #[inline]
    fn enter(&mut self, name: Name, hash: u64) {
        let hash_of = |name: &Name| {
            let (head, text) = self.texts[name.index()];
            Key { head }.hash(text)
        };
        self.table.insert_unique(hash, name, hash_of);
    }
}

impl Name {
    pub const EMPTY: Name = Name(0);

    pub fn new(text: &str) -> Name {
        Name::from_bytes(text.as_bytes())
    }

    pub fn from_bytes(text: &[u8]) -> Name {
        Name::from_start(text, text.len())
    }

    /// The name of the first `length` bytes of a text.
    pub fn from_start(text: &[u8], length: usize) -> Name {
        if length == 0 {
            return Name::EMPTY;
        }
        INTERNER.with_borrow_mut(|interner| interner.intern(Key::new(text, length), &text[..length]))
    }

    pub fn as_bytes(self) -> &'static [u8] {
        INTERNER.with_borrow(|interner| interner.texts[self.index()].1)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_the_growth_of_the_table() {
        let texts = (0..5 * USUAL_NAMES).map(|number| format!("{}{number}", "long".repeat(number % 7)));
        let names: Vec<Name> = texts.clone().map(|text| Name::new(&text)).collect();
        for (text, name) in texts.zip(names) {
            assert_eq!((Name::new(&text), name.as_str()), (name, &*text));
        }
    }
}
