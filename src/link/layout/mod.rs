//! Giving every section and symbol its address.
//!
//! A script may use what only comes later, and relaxation changes sizes, so the script is run from the top until a pass
//! gives just what the one before did. Only the faults of that last pass count.

mod checks;
mod evaluate;
mod pass;
pub mod segments;

use object::elf;
use rcc_base::Arrange;
use rustc_hash::FxHashMap;

use self::segments::Segment;
use crate::Result;
use crate::relocate::{Rules, Sites};
use crate::script::{Assignment, InputRule, SectionDescription, Term};
use crate::state::{Link, OutputId, SectionId};

pub const PT_RISCV_ATTRIBUTES: u32 = 0x7000_0003;
const PAGE_SIZE: u64 = 0x1000;
const PASS_LIMIT: u32 = 200;
/// Each round but the last shortens something, or rules a shortening out for good.
const ROUND_LIMIT: u32 = 1000;

/// A step of the latest pass. The contents of the output and the map are both made from these.
#[derive(Clone, Copy)]
pub enum Event {
    /// With no value for a `PROVIDE` that does not hold.
    Assignment(&'static Assignment, Option<u64>),
    Output(OutputId),
    Rule(&'static InputRule),
    Input(SectionId),
    Gap {
        address: u64,
        size: u64,
        fill: Filler,
    },
    Data {
        address: u64,
        size: u8,
        value: u64,
        term: Term,
    },
    Text {
        address: u64,
        bytes: &'static [u8],
    },
}

#[derive(Clone, Copy)]
pub enum Filler {
    Bytes(&'static [u8]),
    Word([u8; 4]),
}

#[derive(Clone, Copy, Default)]
pub struct Region {
    pub origin: u64,
    pub length: u64,
    /// Where the next section goes.
    pub next: u64,
    /// The section whose distance from address to load address the next one keeps.
    pub leader: Option<OutputId>,
    /// The first section that did not fit.
    pub misfit: Option<OutputId>,
}

/// What `DATA_SEGMENT_ALIGN` and its kin have marked.
#[derive(Clone, Copy, Default)]
pub struct DataSegment {
    pub start: Option<u64>,
    pub relro_end: Option<u64>,
    end: u64,
    /// The start to use, once it is known what the segment holds.
    chosen: Option<u64>,
}

#[derive(Default)]
pub struct Layout {
    pub by_name: FxHashMap<&'static str, OutputId>,
    pub by_description: FxHashMap<*const SectionDescription, OutputId>,
    /// How many input sections have been matched against the scripts.
    pub matched: usize,
    pass: u32,
    pub events: Vec<Event>,
    faults: Vec<String>,
    /// Those of `MEMORY`, and last the one for sections that have none.
    pub regions: Vec<Region>,
    pub segments: Vec<Segment>,
    /// The `AT` and the `FLAGS` of each line of `PHDRS`.
    segment_settings: Vec<[Option<u64>; 2]>,
    /// How many program headers there is room for.
    pub header_count: usize,
    /// The script has left room for the headers, so they are loaded.
    loads_headers: bool,
    pub data_segment: DataSegment,
    pub thread_block: u64,
    pub global_pointer: Option<u64>,
}

impl Filler {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Filler::Bytes(bytes) => bytes,
            Filler::Word(word) => word,
        }
    }
}

/// Any multiple will do, as in a script, and zero asks for nothing.
pub fn align(value: u64, alignment: u64) -> u64 {
    if alignment <= 1 { value } else { (value.wrapping_add(alignment - 1) / alignment).wrapping_mul(alignment) }
}

impl Link {
    pub fn page_size(&self) -> u64 {
        self.options.page_size.or(self.options.common_page_size.filter(|&size| size > PAGE_SIZE)).unwrap_or(PAGE_SIZE)
    }

    fn common_page_size(&self) -> u64 {
        self.options.common_page_size.unwrap_or(PAGE_SIZE).min(self.page_size())
    }

    /// Faults that leave a layout worth showing in the map are left in `errors`.
    pub fn lay_out(&mut self, rules: Option<&Rules>) -> Result {
        self.settle()?;
        if self.order_by_described() {
            self.settle()?;
        }
        if let Some(rules) = rules {
            let sites = self.prepare_relaxation(rules)?;
            if self.choose_global_pointer(rules, &sites) {
                self.settle()?;
            }
            self.relax_fully(rules, &sites)?;
            if self.fill_jump_table(rules, &sites) {
                self.settle()?;
                self.relax_fully(rules, &sites)?;
            }
        }
        self.errors.append(&mut self.layout.faults);
        self.check_layout();
        Ok(())
    }

    fn relax_fully(&mut self, rules: &Rules, sites: &Sites) -> Result {
        for _ in 0..ROUND_LIMIT {
            if !self.relax(rules, sites) {
                return Ok(());
            }
            self.settle()?;
        }
        Err("relaxation does not come to an end".into())
    }

    fn settle(&mut self) -> Result {
        self.layout.data_segment = DataSegment::default();
        self.repeat_passes()?;
        self.layout.data_segment.chosen = self.better_data_start();
        if self.layout.data_segment.chosen.is_some() {
            self.repeat_passes()?;
        }
        Ok(())
    }

    fn repeat_passes(&mut self) -> Result {
        /// After these, the room for headers only grows.
        const FREE_PASSES: u32 = 6;
        let mut previous = None;
        for pass in 0..PASS_LIMIT {
            let digest = self.run_pass();
            self.layout.segments = self.plan_segments();
            let least = if pass < FREE_PASSES { 0 } else { self.layout.header_count };
            self.layout.header_count = self.layout.segments.len().max(least);
            let result = Some((digest, self.layout.header_count, self.layout.faults.len()));
            if std::mem::replace(&mut previous, result) == result {
                return Ok(());
            }
        }
        let moving = self.layout.events.iter().find_map(|event| match event {
            Event::Assignment(assignment, _) => Some(format!("{}: ", assignment.position.file)),
            _ => None,
        });
        Err(format!(
            "{}the addresses never settle: some value of the script depends on itself",
            moving.unwrap_or_default()
        )
        .into())
    }

    /// The data starts later if that ends its read-only part on a page, or saves a page.
    fn better_data_start(&self) -> Option<u64> {
        let DataSegment { start, relro_end, end, .. } = self.layout.data_segment;
        let (start, page) = (start?, self.common_page_size());
        if let Some(relro_end) = relro_end {
            let inside = self.ordered_outputs().map(|id| &self.outputs[id]).filter(|output| {
                output.is_written()
                    && output.has(elf::SHF_ALLOC)
                    && !output.is_thread_zeros()
                    && (start..relro_end).contains(&output.address)
            });
            let last = align(relro_end, self.page_size());
            return Some(
                inside
                    .rev()
                    .fold(last, |end, output| end.wrapping_sub(output.size) & !(output.alignment - 1))
                    .max(start),
            );
        }
        let (first, last) = (start.wrapping_neg() % page, end % page);
        let saves_page = first > 0 && last > 0 && start / page != end / page && first + last <= page;
        saves_page.then(|| (start & !(self.page_size() - 1)).wrapping_add(align(start, page) % self.page_size()))
    }

    /// Sections with `SHF_LINK_ORDER` go in the order of those that they describe. Returns whether any moved.
    fn order_by_described(&mut self) -> bool {
        let (sections, mut has_moved) = (&self.sections, false);
        let key = |id: &SectionId| sections[*id].link.map(|described| sections[described].address);
        for inputs in self.outputs.values_mut().flat_map(|output| &mut output.inputs) {
            if !inputs.is_sorted_by_key(key) {
                inputs.arrange_by_key(key);
                has_moved = true;
            }
        }
        has_moved
    }
}
