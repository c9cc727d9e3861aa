//! What the debugger is told of the code as it is written out: its lines, its blocks and where its variables are.

mod arguments;
mod holdings;
mod lines;
mod notes;
mod recorder;
pub mod records;

pub use arguments::run as bind_arguments;
pub use lines::{file_number, start_file};
pub use notes::run as take_notes;
pub(crate) use recorder::Recorder;
pub use records::Records;
