//! What the command line asks for.

mod parse;

use std::ffi::OsString;
use std::path::PathBuf;

pub use self::parse::{described_options, help};
use crate::script::Sort;

/// What the options before a file say of it.
#[derive(Clone, Copy, Default, Debug)]
pub struct Mode {
    pub takes_whole_archive: bool,
    pub is_static: bool,
    pub is_binary: bool,
    pub gives_only_symbols: bool,
}

#[derive(Clone, Debug)]
pub enum Input {
    File(PathBuf, Mode),
    Library(OsString, Mode),
    Script(PathBuf, Mode),
    Definition(&'static str),
    StartGroup,
    EndGroup,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Product {
    #[default]
    Program,
    Object,
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Elf,
    Binary,
    IntelHex,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum BuildId {
    Digest(usize),
    Random,
    Bytes(Vec<u8>),
}

/// What to do about something that may be a mistake.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reaction {
    Allow,
    Warn,
    Refuse,
    Discard,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Locals {
    All,
    #[default]
    NoLabels,
    None,
}

#[derive(Default)]
pub struct Options {
    pub inputs: Vec<Input>,
    mode: Mode,
    saved_modes: Vec<Mode>,
    pub output: Option<PathBuf>,
    pub product: Product,
    pub format: Option<Format>,
    /// Images to write beside the output.
    pub images: Vec<(Format, PathBuf)>,
    pub gap_fill: u8,
    pub is_64_bit: Option<bool>,
    pub directories: Vec<PathBuf>,
    pub sysroot: PathBuf,
    pub descriptions: Vec<PathBuf>,
    pub default_script: Option<PathBuf>,
    pub version_scripts: Vec<PathBuf>,

    pub entry: Option<&'static str>,
    pub wanted: Vec<&'static str>,
    pub required: Vec<&'static str>,
    pub wrapped: Vec<&'static str>,
    pub allows_duplicates: bool,
    pub on_undefined: Option<Reaction>,
    pub on_orphan: Option<Reaction>,
    pub ignores_mismatch: bool,
    pub allocates_commons: bool,
    /// Whether the most aligned come first.
    pub sorts_commons: Option<bool>,
    pub warns_of_commons: bool,
    pub sort: Option<Sort>,
    pub section_addresses: Vec<(&'static str, u64)>,
    pub segment_addresses: Vec<(&'static str, u64)>,

    pub collects: bool,
    pub collects_bounded: bool,
    pub keeps_exported: bool,
    pub never_relaxes: bool,
    pub avoids_global_pointer: bool,
    pub allows_overlap: bool,
    pub is_unpaged: bool,
    pub has_writable_code: bool,
    pub page_size: Option<u64>,
    pub common_page_size: Option<u64>,
    pub has_relro: bool,
    pub has_executable_stack: Option<bool>,
    pub stack_size: u64,
    pub indexes_frames: bool,
    pub build_id: Option<BuildId>,
    pub emits_relocations: bool,
    pub strips_debug: bool,
    pub strips_symbols: bool,
    pub locals: Locals,

    pub soname: Option<&'static str>,
    pub lacks_sysv_hash: bool,
    pub has_gnu_hash: bool,
    pub is_symbolic: bool,
    pub binds_now: bool,
    pub run_paths: Vec<&'static str>,

    /// `-` is standard output.
    pub map: Option<PathBuf>,
    pub dependency_file: Option<PathBuf>,
    pub prints_references: bool,
    pub prints_usage: bool,
    pub prints_stack: bool,
    pub stack_limit: Option<&'static str>,
    pub stack_entries: Vec<&'static str>,
    pub trusts_pointers: bool,
    pub prints_collected: bool,
    pub traces_files: bool,
    pub traced_symbols: Vec<&'static str>,
    pub has_fatal_warnings: bool,
    pub is_quiet: bool,
    pub prints_version: bool,
    pub prints_script: bool,
    pub prints_help: bool,
    pub stops_early: bool,
}
