//! The formats of GCC 12 and later: `.gcno` for notes, and `.gcda` for counts.
//!
//! After a header, each is a run of records: a tag, a length in bytes, and the contents. Numbers are little-endian words
//! of 32 bits. A string is its length, with the zero that ends it, and then its bytes.

use rcc_base::{Name, Position};
use rcc_rtl::checksum;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Kind};

const NOTES_MAGIC: u32 = u32::from_be_bytes(*b"gcno");
const COUNTS_MAGIC: u32 = u32::from_be_bytes(*b"gcda");
/// Before this version, lengths counted words.
const OLDEST_VERSION: (u32, u32) = (12, 0);

const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;
const ARC_COUNTS: u32 = 0x01a1_0000;
const TARGET_COUNTS: u32 = 0x01a9_0000;

const IN_TREE: u32 = 1;
const FAKE: u32 = 2;
const FALLS_THROUGH: u32 = 4;

/// 12.2 is `B22*`.
pub fn version_word(version: (u32, u32)) -> u32 {
    let (major, minor) = version.max(OLDEST_VERSION);
    u32::from_be_bytes([b'A' + (major / 10 % 26) as u8, b'0' + (major % 10) as u8, b'0' + (minor % 10) as u8, b'*'])
}

/// What pairs a function's counts with its notes.
#[derive(Clone, Copy)]
pub struct Identity {
    pub number: u32,
    /// Checksums of its name and of its graph.
    pub name: u32,
    pub shape: u32,
}

impl Identity {
    pub fn words(self) -> [u32; 3] {
        [self.number, self.name, self.shape]
    }
}

/// The records of a file of notes.
#[derive(Default)]
pub struct Records(Vec<u8>);

impl Records {
    fn words(&mut self, words: &[u32]) {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn string(&mut self, text: &[u8]) {
        self.words(&[text.len() as u32 + 1]);
        self.0.extend(text.iter().chain(&[0]));
    }

    fn record(&mut self, tag: u32, write: impl FnOnce(&mut Records)) {
        let mut contents = Records::default();
        write(&mut contents);
        self.words(&[tag, contents.0.len() as u32]);
        self.0.append(&mut contents.0);
    }

    pub fn function(&mut self, identity: Identity, name: Name, [start, end]: [Position; 2], graph: &Graph) {
        self.record(FUNCTION, |record| {
            record.words(&identity.words());
            record.string(name.as_bytes());
            let is_artificial = 0;
            record.words(&[is_artificial]);
            record.string(start.file.as_bytes());
            let last_line = if end.file == start.file { end.line.max(start.line) } else { start.line };
            record.words(&[start.line, start.column, last_line, end.column]);
        });
        self.record(BLOCKS, |record| record.words(&[graph.lines.len() as u32]));
        for arcs in graph.arcs.chunk_by(|first, second| first.from == second.from) {
            self.record(ARCS, |record| {
                record.words(&[arcs[0].from as u32]);
                for arc in arcs {
                    let kind = match arc.kind {
                        Kind::Fake => FAKE,
                        Kind::Jump => 0,
                        Kind::FallThrough => FALLS_THROUGH,
                    };
                    record.words(&[arc.to as u32, kind | if arc.is_in_tree { IN_TREE } else { 0 }]);
                }
            });
        }
        for (node, lines) in (0..).zip(&graph.lines).filter(|(_, lines)| !lines.is_empty()) {
            self.record(LINES, |record| {
                record.words(&[node]);
                // Line 0 comes before a file's name, and an empty name ends the list.
                for run in lines.chunk_by(|first, second| first.0 == second.0) {
                    record.words(&[0]);
                    record.string(run[0].0.as_bytes());
                    run.iter().filter(|place| place.1 != 0).for_each(|&(_, line)| record.words(&[line]));
                }
                record.words(&[0, 0]);
            });
        }
    }

    /// Tells this build's counts from those of other source. It is no time, so that builds can be reproduced.
    pub fn stamp(&self) -> u32 {
        checksum(&self.0)
    }

    pub fn notes_file(&self, version: u32, directory: &[u8]) -> Vec<u8> {
        let mut file = Records::default();
        file.words(&[NOTES_MAGIC, version, self.stamp(), 0]);
        file.string(directory);
        let knows_unexecuted_blocks = 1;
        file.words(&[knows_unexecuted_blocks]);
        [&file.0[..], &self.0].concat()
    }
}

/// A file of counts, by each function's number.
pub struct Profile(FxHashMap<u32, Counts>);

#[derive(Default)]
pub(super) struct Counts {
    /// The checksum of the graph.
    pub shape: u32,
    pub edges: Vec<i64>,
    pub targets: Vec<i64>,
}

impl Profile {
    /// `None` if the bytes are not those of such a file.
    pub fn read(bytes: &[u8]) -> Option<Profile> {
        /// A record of zeros takes no room, so its length is bounded apart.
        const MOST_COUNTERS: usize = 1 << 24;
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let [COUNTS_MAGIC, version, _stamp, _checksum, ref records @ ..] = words[..] else { return None };
        if version < version_word(OLDEST_VERSION) {
            return None;
        }
        let (mut rest, mut function, mut functions, mut total) =
            (records, None, FxHashMap::<u32, Counts>::default(), 0);
        while let [tag, length, ref later @ ..] = *rest {
            // A negative length stands for that many bytes of zeros.
            let (length, is_stored) = ((length as i32).unsigned_abs() as usize / 4, length as i32 >= 0);
            let contents;
            (contents, rest) = later.split_at_checked(if is_stored { length } else { 0 })?;
            match (tag, contents) {
                (FUNCTION, &[number, _, shape]) => function = Some((number, shape)),
                (ARC_COUNTS | TARGET_COUNTS, _) => {
                    total += length / 2;
                    if total > MOST_COUNTERS {
                        return None;
                    }
                    let pairs = contents.as_chunks().0.iter();
                    let mut counts: Vec<i64> =
                        pairs.map(|&[low, high]| i64::from(high) << 32 | i64::from(low)).collect();
                    counts.resize(length / 2, 0);
                    let (number, shape) = function?;
                    let own = functions.entry(number).or_default();
                    own.shape = shape;
                    if tag == ARC_COUNTS { own.edges = counts } else { own.targets = counts }
                }
                _ => {}
            }
        }
        matches!(rest, [] | [0]).then_some(Profile(functions))
    }

    pub(super) fn of(&self, identity: Identity) -> Option<&Counts> {
        self.0.get(&identity.number)
    }
}
