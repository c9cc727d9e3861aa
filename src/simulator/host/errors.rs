//! The numbers of Linux's `errno.h`.

pub type ErrorNumber = i32;
pub type Outcome<T = u64> = Result<T, ErrorNumber>;

pub const NO_ENTRY: ErrorNumber = 2;
pub const NO_PROCESS: ErrorNumber = 3;
pub const INPUT_OUTPUT_ERROR: ErrorNumber = 5;
pub const BAD_DESCRIPTOR: ErrorNumber = 9;
pub const WOULD_BLOCK: ErrorNumber = 11;
pub const OUT_OF_MEMORY: ErrorNumber = 12;
pub const NOT_ALLOWED: ErrorNumber = 13;
pub const BAD_ADDRESS: ErrorNumber = 14;
pub const EXISTS: ErrorNumber = 17;
pub const NO_DEVICE: ErrorNumber = 19;
pub const NOT_A_FOLDER: ErrorNumber = 20;
pub const INVALID: ErrorNumber = 22;
pub const TOO_MANY_FILES: ErrorNumber = 24;
pub const NOT_A_TERMINAL: ErrorNumber = 25;
pub const CANNOT_SEEK: ErrorNumber = 29;
pub const BROKEN_PIPE: ErrorNumber = 32;
pub const OUT_OF_RANGE: ErrorNumber = 34;
pub const NAME_TOO_LONG: ErrorNumber = 36;
pub const NOT_IMPLEMENTED: ErrorNumber = 38;

pub fn number_of(error: impl Into<std::io::Error>) -> ErrorNumber {
    error.into().raw_os_error().unwrap_or(INPUT_OUTPUT_ERROR)
}
