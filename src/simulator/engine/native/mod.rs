//! Runs operations as the host's own code, on x86-64. Elsewhere their handlers run them.
//!
//! Handlers alone take four to eight times as long as QEMU on most of the benchmark's programs, and still three to four with
//! each pair of them fused, so this is the simulator's one use of `unsafe`. It is sound because of what [`templates`] writes:
//!
//! - The code reaches the hart only at the offsets of its fields, with a byte as a register's number and a masked index into
//!   each table.
//! - It reaches the array of frames only within a page that the hart has remembered. [`Native::run`] checks that all those
//!   lie in the array, which never shrinks, and the code takes its address anew after every call that could move it.
//! - It jumps only to the start of a trace that has been written since the buffer was last cleared. A hart's table of jumps
//!   holds nothing else, as long as it is of the memory's generation, which clearing the buffer changes.
#![allow(unsafe_code)]

mod templates;
mod x86;

use std::ptr::{NonNull, null_mut};

use rustc_hash::FxHashMap;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};

use super::operations::{Exit, Kind, Operation, Operations};
use crate::Hart;
use templates::{EXIT_BITS, Routines};
use x86::{Assembler, Gap};

const BUFFER_SIZE: usize = 96 << 20;
/// No trace's code is as large as this.
const MARGIN: usize = 8 << 20;

type Entry = unsafe extern "C" fn(*mut Hart, *const Operations, *mut u8, usize) -> usize;

pub struct Native {
    buffer: NonNull<u8>,
    code: Assembler,
    routines: Routines,
    /// Where the routines end.
    first_trace: usize,
    /// By the index of an operation: where its code is if it starts a trace, and its link if it is a branch.
    starts: FxHashMap<usize, usize>,
    links: FxHashMap<usize, Gap>,
}

/// Runs one operation by its handler. Returns the array of frames, or null if the instruction is for the interpreter.
extern "C" fn perform(hart: &mut Hart, all: &Operations, index: usize) -> *mut u8 {
    let alone = [all.0[index], Operation::new(Kind::General)];
    (alone[0].handler)(hart, &alone, all);
    if hart.operations_left == 1 { hart.memory.bytes.as_mut_ptr() } else { null_mut() }
}

impl Native {
    /// Fails on another host, or on one that lets no memory be both written and executed.
    pub fn new() -> Option<Native> {
        if !cfg!(target_arch = "x86_64") {
            return None;
        }
        let rights = ProtFlags::READ | ProtFlags::WRITE | ProtFlags::EXEC;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let buffer = unsafe { mmap_anonymous(null_mut(), BUFFER_SIZE, rights, MapFlags::PRIVATE) };
        let buffer = NonNull::new(buffer.ok()?.cast())?;
        let mut code = Assembler::default();
        let routines = templates::routines(&mut code, perform as *const () as usize);
        let (starts, links) = Default::default();
        let mut native = Native { buffer, first_trace: code.here(), code, routines, starts, links };
        native.commit();
        Some(native)
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is this large, is this value's alone, and none of it is running.
        unsafe { std::slice::from_raw_parts_mut(self.buffer.as_ptr(), BUFFER_SIZE) }
    }

    fn commit(&mut self) {
        let mut code = std::mem::take(&mut self.code);
        self.bytes()[code.origin..code.here()].copy_from_slice(&code.bytes);
        code.origin = code.here().next_multiple_of(16);
        code.bytes.clear();
        self.code = code;
    }

    pub fn is_full(&self) -> bool {
        self.code.origin > BUFFER_SIZE - MARGIN
    }

    /// The memory's generation must change too.
    pub fn clear(&mut self) {
        self.code.origin = self.first_trace;
        self.starts.clear();
        self.links.clear();
    }

    /// Writes the code for the operations from `first` on, which are one trace.
    pub fn add(&mut self, operations: &[Operation], first: usize) {
        assert!(operations.last().is_some_and(|last| matches!(last.kind, Kind::General | Kind::Jump)));
        self.starts.insert(first, self.code.here());
        self.links.extend(templates::trace(&mut self.code, self.routines, operations, first));
        self.commit();
    }

    /// The offset of the code of the trace that starts with an operation.
    pub fn start(&self, first: usize) -> usize {
        self.starts[&first]
    }

    pub fn link(&mut self, branch: usize, first: usize) {
        let (gap, start) = (self.links[&branch], self.start(first));
        self.bytes()[gap.0..][..4].copy_from_slice(&x86::distance(gap, start));
    }

    /// Runs from the start of a trace. Returns how that ended, and at which operation.
    #[inline]
    pub fn run(&self, hart: &mut Hart, operations: &Operations, first: usize) -> (Exit, usize) {
        assert!(hart.caches.generation == hart.memory.generation && hart.caches.extent() <= hart.memory.bytes.len());
        let (frames, start) = (hart.memory.bytes.as_mut_ptr(), self.start(first));
        // SAFETY: the buffer starts with the way in, and the module's comment says why what follows is sound.
        let outcome =
            unsafe { std::mem::transmute::<*mut u8, Entry>(self.buffer.as_ptr())(hart, operations, frames, start) };
        ([Exit::General, Exit::Branched, Exit::Jumped][outcome % (1 << EXIT_BITS)], outcome >> EXIT_BITS)
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: nothing else refers to the mapping.
        let _ = unsafe { munmap(self.buffer.as_ptr().cast(), BUFFER_SIZE) };
    }
}
