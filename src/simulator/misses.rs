//! The cycles that a core loses to its caches. Each is direct-mapped, and only a fetch or a load fills a line.

use rcc_machine::{Cache, Core};

use crate::hart::Event;

struct Lines {
    cache: Cache,
    /// The number of the line that each place holds.
    held: Vec<Option<u64>>,
}

impl Lines {
    fn new(cache: Cache) -> Lines {
        Lines { cache, held: vec![None; cache.lines as usize] }
    }

    fn read(&mut self, address: u64) -> u32 {
        if self.held.is_empty() {
            return 0;
        }
        let line = address / u64::from(self.cache.line_bytes);
        let place = &mut self.held[(line % u64::from(self.cache.lines)) as usize];
        if place.replace(line) == Some(line) { 0 } else { self.cache.miss.into() }
    }
}

pub(crate) struct Misses {
    code: Lines,
    data: Lines,
}

impl Misses {
    /// Gives nothing for a core whose memory always answers at once.
    pub fn new(core: &Core) -> Option<Misses> {
        (core.code_cache.lines > 0 || core.data_cache.lines > 0)
            .then(|| Misses { code: Lines::new(core.code_cache), data: Lines::new(core.data_cache) })
    }

    /// For an instruction with these first and last bytes, which has done these things.
    pub fn cycles(&mut self, bytes: [u64; 2], events: &[Event]) -> u32 {
        let loads =
            events.iter().map(|event| if let Event::Load(address) = event { self.data.read(*address) } else { 0 });
        loads.sum::<u32>() + self.code.read(bytes[0]) + self.code.read(bytes[1])
    }
}
