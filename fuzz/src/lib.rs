//! What the fuzz targets share.

use rcc_base::{Dialect, Standard};
use rcc_machine::{Machine, Target, TargetMachine};
pub use rcc_tables::MACHINE;

pub fn target<'m>(machine: &'m Machine, arch: &str) -> Option<TargetMachine<'m>> {
    Some(TargetMachine::new(machine, Target::bare(machine.parse_arch(arch).ok()?)))
}

/// Whether the text might read a file, which would make a run depend on more than its input.
pub fn may_read_files(text: &[u8]) -> bool {
    let has = |word: &[u8]| text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word));
    has(b"include") || has(b"incbin") || has(b"embed") || has(b"import") || has(b"dependency")
}

pub fn dialect(choice: usize) -> Dialect {
    let standard = [Standard::C17, Standard::C23, Standard::C89][choice % 3];
    Dialect { standard, ..Dialect::default() }
}

/// Gives the work the stack that the driver would, and an interner of its own.
pub fn with_large_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work).unwrap();
    });
}
