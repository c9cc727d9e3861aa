//! Sets up the heap. With the system's as it comes, a short compilation spends an eighth of its time in page faults.

use std::hint::black_box;

use rcc_base::Heap;

const HUGE_PAGE_BYTES: usize = 2 << 20;

#[global_allocator]
static HEAP: Heap = Heap;

/// glibc grows a thread's heap a page at a time, with a system call for each, and maps every large block afresh. Freeing
/// one huge block raises its idea of "large", and the second then grows the heap at a stroke. Neither is ever touched.
pub fn prepare() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
    let mut block = black_box(Vec::<u8>::with_capacity(30 << 20));
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        let unaligned = block.as_ptr().align_offset(HUGE_PAGE_BYTES);
        ask_for_huge_pages(&mut block.spare_capacity_mut()[unaligned..]);
        // What lies before the first huge page is kept out of use.
        block.shrink_to(unaligned);
        block.leak();
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_huge_pages(memory: &mut [std::mem::MaybeUninit<u8>]) {
    use rustix::mm::{Advice, madvise};
    // SAFETY: the range is ours alone, and this advice changes neither its contents nor who may access it.
    // A kernel that refuses leaves the pages small, which is only slower.
    _ = unsafe { madvise(memory.as_mut_ptr().cast(), memory.len(), Advice::LinuxHugepage) };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [std::mem::MaybeUninit<u8>]) {}
