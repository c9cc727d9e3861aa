//! Expressions (6.5). A method takes operands as the parser found them, places or values, and converts them itself.

mod assignment;
mod binary;
mod call;
mod cast;
mod conditional;
mod hardened;
mod number;
mod postfix;
mod primary;
mod text;
mod unary;
mod value;
mod vector;
mod wide;

pub(super) use assignment::Purpose;
pub use binary::Operator;
pub use call::Arguments;
pub use primary::Association;
pub use unary::Measure;
