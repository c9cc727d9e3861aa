//! Sets up the heap. With the system's as it comes, a short compilation spends an eighth of its time in page faults.

use rcc_base::Heap;

#[global_allocator]
static HEAP: Heap = Heap;

/// glibc grows its heap a few pages at a time, with a system call for each step, and maps every large block afresh. This grows
/// it once, by more than most compilations need, and asks for huge pages there. Pages that are never touched cost nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn prepare() {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    /// glibc lets no block of its heap be much larger. The heap grows by one such block, and as much again to spare.
    const BLOCK_BYTES: usize = 30 << 20;

    // SAFETY: these settings change only when memory is taken from the system, and when it is given back.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (BLOCK_BYTES + HUGE_PAGE_BYTES / 2) as _);
        libc::mallopt(libc::M_TOP_PAD, BLOCK_BYTES as _);
        libc::mallopt(libc::M_TRIM_THRESHOLD, (3 * BLOCK_BYTES) as _);
    }
    let mut block = std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES));
    let unaligned = block.as_ptr().align_offset(HUGE_PAGE_BYTES);
    let start = block.as_mut_ptr().wrapping_add(unaligned);
    // SAFETY: this advice changes neither what the memory holds nor who may access it. A kernel that refuses leaves the pages
    // small, which is only slower.
    unsafe { libc::madvise(start.cast(), 2 * BLOCK_BYTES - HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE) };
    // What lies before the first huge page is kept out of use.
    block.shrink_to(unaligned);
    block.leak();
    Heap::leave_chunk();
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare() {}
