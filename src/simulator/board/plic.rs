//! The platform-level interrupt controller. Each hart has two contexts: the machine's, and then the supervisor's.
//!
//! As in QEMU, a source is pending from when its device last said that its line is up, until it is claimed. Completing it
//! does not look at the line again, and drivers have come to rely on that.

use crate::privileged::interrupt::{MACHINE_EXTERNAL, SUPERVISOR_EXTERNAL};

pub const SOURCES: usize = 96;
const HIGHEST_PRIORITY: u32 = 7;

const PENDING: u64 = 0x1000;
const ENABLES: u64 = 0x2000;
const ENABLES_STRIDE: u64 = 0x80;
const CONTEXTS: u64 = 0x20_0000;
const CONTEXT_STRIDE: u64 = 0x1000;
const THRESHOLD: u64 = 0;
const CLAIM: u64 = 4;

#[derive(Clone, Default)]
struct Context {
    enabled: u128,
    threshold: u32,
}

pub(crate) struct Plic {
    priorities: [u32; SOURCES],
    pending: u128,
    claimed: u128,
    contexts: Vec<Context>,
}

/// The word at an offset in a set of sources.
fn word(sources: u128, offset: u64) -> u32 {
    sources.checked_shr(8 * offset as u32).unwrap_or(0) as u32
}

impl Plic {
    pub fn new(harts: usize) -> Plic {
        Plic { priorities: [0; _], pending: 0, claimed: 0, contexts: vec![Context::default(); 2 * harts] }
    }

    pub fn set_line(&mut self, source: u32, is_up: bool) {
        self.pending = self.pending & !(1 << source) | u128::from(is_up) << source;
    }

    fn most_urgent(&self, context: usize) -> Option<usize> {
        let Context { enabled, threshold } = *self.contexts.get(context)?;
        let candidates = self.pending & !self.claimed & enabled;
        if candidates == 0 {
            return None;
        }
        let is_due = |&source: &usize| candidates >> source & 1 != 0 && self.priorities[source] > threshold;
        (1..SOURCES).rev().filter(is_due).max_by_key(|&source| self.priorities[source])
    }

    pub fn lines(&self, hart: usize) -> u64 {
        u64::from(self.most_urgent(2 * hart).is_some()) << MACHINE_EXTERNAL
            | u64::from(self.most_urgent(2 * hart + 1).is_some()) << SUPERVISOR_EXTERNAL
    }

    pub fn read(&mut self, offset: u64) -> u32 {
        match offset {
            ..PENDING => self.priorities.get(offset as usize / 4).copied().unwrap_or(0),
            PENDING..ENABLES => word(self.pending, offset - PENDING),
            ENABLES..CONTEXTS => {
                let context = self.contexts.get(((offset - ENABLES) / ENABLES_STRIDE) as usize);
                context.map_or(0, |context| word(context.enabled, offset % ENABLES_STRIDE))
            }
            _ => {
                let context = ((offset - CONTEXTS) / CONTEXT_STRIDE) as usize;
                match (offset % CONTEXT_STRIDE, self.most_urgent(context)) {
                    (THRESHOLD, _) => self.contexts.get(context).map_or(0, |context| context.threshold),
                    (CLAIM, Some(source)) => {
                        self.pending &= !(1 << source);
                        self.claimed |= 1 << source;
                        source as u32
                    }
                    _ => 0,
                }
            }
        }
    }

    pub fn write(&mut self, offset: u64, value: u32) {
        match offset {
            ..PENDING => {
                if let Some(priority) = self.priorities.get_mut(offset as usize / 4) {
                    *priority = value & HIGHEST_PRIORITY;
                }
            }
            PENDING..ENABLES => {}
            ENABLES..CONTEXTS => {
                let shift = 8 * (offset % ENABLES_STRIDE) as usize;
                if let Some(context) = self.contexts.get_mut(((offset - ENABLES) / ENABLES_STRIDE) as usize)
                    && shift < SOURCES
                {
                    context.enabled = context.enabled & !(u128::from(u32::MAX) << shift) | u128::from(value) << shift;
                }
            }
            _ => {
                match (offset % CONTEXT_STRIDE, self.contexts.get_mut(((offset - CONTEXTS) / CONTEXT_STRIDE) as usize))
                {
                    (THRESHOLD, Some(context)) => context.threshold = value & HIGHEST_PRIORITY,
                    (CLAIM, Some(_)) if (value as usize) < SOURCES => self.claimed &= !(1 << value),
                    _ => {}
                }
            }
        }
    }
}
