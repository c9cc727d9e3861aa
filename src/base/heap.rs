//! Makes small blocks cheap. With the system's allocator, a compilation spends a twelfth of its instructions in finding and
//! freeing them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Small blocks come in multiples of this size, which is also their alignment.
const GRAIN: usize = 16;
const FINE_CLASSES: usize = 64;
/// Beyond those, there are four sizes to each doubling, up to 16 KiB.
const COARSE_STEPS_LOG2: u32 = 2;
const CLASSES: usize = FINE_CLASSES + (4 << COARSE_STEPS_LOG2);
/// They are cut from chunks of 120 KiB, which are never given back.
const CHUNK: Layout = Layout::new::<[u128; 7680]>();

/// Keeps a list of the free blocks of each small size for each thread, and leaves the rest to the system.
pub struct Heap;

impl Heap {
    /// Gives up what is left of this thread's latest chunk, so that the next comes from the system as it is now.
    pub fn leave_chunk() {
        lists().rest.set((null_mut(), 0));
    }
}

struct Lists {
    /// Each free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// What is left of the latest chunk.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    static LISTS: Lists = const { Lists { free: [const { Cell::new(null_mut()) }; CLASSES], rest: Cell::new((null_mut(), 0)) } };
}

/// This is inlined where a closure that did the work would not be.
#[inline]
#[allow(unsafe_code)]
fn lists<'a>() -> &'a Lists {
    // SAFETY: they last as long as the thread, and a reference to cells cannot leave it.
    unsafe { &*LISTS.with(std::ptr::from_ref) }
}

#[inline]
fn class_of(size: usize, alignment: usize) -> Option<usize> {
    let grains = size.wrapping_sub(1) / GRAIN;
    let class = if grains < FINE_CLASSES {
        grains
    } else {
        let doublings = (grains.ilog2() - FINE_CLASSES.ilog2()) as usize;
        let step = grains >> (grains.ilog2() - COARSE_STEPS_LOG2) & ((1 << COARSE_STEPS_LOG2) - 1);
        FINE_CLASSES + (doublings << COARSE_STEPS_LOG2) + step
    };
    (class < CLASSES && alignment <= GRAIN).then_some(class)
}

/// The largest size that is of the class.
fn size_of_class(class: usize) -> usize {
    let Some(coarse) = class.checked_sub(FINE_CLASSES) else { return (class + 1) * GRAIN };
    let (doublings, step) = (coarse >> COARSE_STEPS_LOG2, coarse & ((1 << COARSE_STEPS_LOG2) - 1));
    let start = (FINE_CLASSES * GRAIN) << doublings;
    start + (step + 1) * (start >> COARSE_STEPS_LOG2)
}

#[allow(unsafe_code)]
impl Lists {
    #[inline(never)]
    fn cut(&self, class: usize) -> *mut u8 {
        let size = size_of_class(class);
        let (mut start, mut length) = self.rest.get();
        if length < size {
            // SAFETY: a chunk's size is not zero.
            (start, length) = (unsafe { System.alloc(CHUNK) }, CHUNK.size());
            if start.is_null() {
                return start;
            }
        }
        self.rest.set((start.wrapping_add(size), length - size));
        start
    }
}

// SAFETY: a block is at any time either in use or in exactly one thread's list for its class. The class follows from the
// layout, which callers must repeat, and every block of a class is large and aligned enough for that layout and for a
// pointer. The lists need no destructor, so they can be reached for as long as their thread runs.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout.size(), layout.align()) else { return unsafe { System.alloc(layout) } };
        let lists = lists();
        let block = lists.free[class].get();
        if block.is_null() {
            return lists.cut(class);
        }
        let next = unsafe { block.cast::<*mut u8>().read() };
        lists.free[class].set(next);
        // A block that was freed long ago has left the cache. A prefetch never faults, not even at null.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(next.cast(), std::arch::x86_64::_MM_HINT_T0)
        };
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class_of(layout.size(), layout.align()) {
            Some(class) => unsafe { block.cast::<*mut u8>().write(lists().free[class].replace(block)) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if class_of(layout.size(), layout.align()).is_none() {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| class_of(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [old, new] if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_gets_the_smallest_class_that_holds_it() {
        for size in 1..=20_000 {
            let smallest = (0..CLASSES).find(|&class| size_of_class(class) >= size);
            assert_eq!(class_of(size, GRAIN), smallest, "{size}");
        }
        assert!((0..CLASSES).all(|class| size_of_class(class).is_multiple_of(GRAIN)));
        assert!(size_of_class(CLASSES - 1) <= CHUNK.size());
        assert_eq!([class_of(usize::MAX / 2, 1), class_of(1, 2 * GRAIN)], [None; 2]);
    }
}
