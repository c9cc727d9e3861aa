//! The limits that turn a runaway input into a located error.

/// Files open at once, unless `-fmax-include-depth` says otherwise.
pub const INCLUDE_DEPTH: usize = 200;
/// Bytes in one source file.
pub const FILE_BYTES: u64 = 1 << 30;
/// Bytes that one `#embed` yields.
pub const EMBEDDED_BYTES: u64 = 1 << 25;
/// Parameters of one macro.
pub const MACRO_PARAMETERS: usize = 1 << 14;
/// Macro invocations inside one another's arguments.
pub const ARGUMENT_DEPTH: usize = 4096;
/// Tokens handled for one outermost invocation, with all that it leads to.
pub const EXPANSION_TOKENS: usize = 1 << 25;
/// Parentheses and operators inside one another in an `#if`.
pub const EXPRESSION_DEPTH: usize = 4096;
