//! The options that add code to watch a program as it runs.

use rcc_base::{Name, Sanitizers};

#[derive(Clone, Debug, Default)]
pub struct Instrumentation {
    /// `-fsanitize=`.
    pub sanitizers: Sanitizers,
    /// The checks that end the program after their report, and those that trap with none.
    pub fatal: Sanitizers,
    pub trapping: Sanitizers,
    /// `--param asan-globals=1`, `--param asan-stack=1` and `-fasan-shadow-offset=`.
    pub guards_globals: bool,
    pub guards_locals: bool,
    pub shadow_offset: Option<u64>,

    /// `-finstrument-functions`, and the parts of names and of paths that exempt a function.
    pub reports_calls: bool,
    pub unreported_functions: Vec<String>,
    pub unreported_files: Vec<String>,

    /// `-fprofile-arcs`.
    pub counts_edges: bool,
    /// `-fprofile-values`.
    pub counts_targets: bool,
    /// `-ftest-coverage`.
    pub writes_notes: bool,
    /// `-fprofile-update=atomic`.
    pub counts_atomically: bool,
    /// `-fprofile-info-section`: the unit's counters are listed there, and no constructor registers them.
    pub counter_section: Option<String>,
    /// Where counts are written and read, if not beside the object.
    pub profile_path: Option<std::path::PathBuf>,
    /// `-fprofile-use`.
    pub uses_profile: bool,
}

impl Instrumentation {
    pub fn generate_profile(&mut self, is_on: bool) {
        (self.counts_edges, self.counts_targets) = (is_on, is_on);
    }
}

/// The function that a profile has seen an indirect call go to most often.
#[derive(Clone, Copy, Debug)]
pub struct LikelyTarget {
    pub number: u32,
    /// Of the calls.
    pub percent: u8,
}

impl LikelyTarget {
    /// What a profile knows a function by. The ending that a link gives to one of two static namesakes does not count.
    pub fn number_of(function: Name) -> u32 {
        checksum(function.as_bytes().split(|&byte| byte == b'.').next().unwrap_or_default())
    }
}

/// FNV-1a. It is stored in profiles, so it must never change.
pub fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Which registers `-fzero-call-used-regs` has a function clear as it returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Zeroing {
    /// Only those that the function itself uses: if it makes calls, and if it makes none.
    pub is_limited_in_caller: bool,
    pub is_limited_in_leaf: bool,
    pub only_integers: bool,
    pub only_arguments: bool,
}

impl Zeroing {
    pub fn from_name(name: &str) -> Option<Zeroing> {
        let (name, only_arguments) = name.strip_suffix("-arg").map_or((name, false), |rest| (rest, true));
        let (name, only_integers) = name.strip_suffix("-gpr").map_or((name, false), |rest| (rest, true));
        let (is_limited_in_caller, is_limited_in_leaf) = match name {
            "used" => (true, true),
            "leafy" => (false, true),
            "all" => (false, false),
            _ => return None,
        };
        Some(Zeroing { is_limited_in_caller, is_limited_in_leaf, only_integers, only_arguments })
    }
}
