//! Statements and the flow of control.

mod condition;
mod jump;
mod scope;
mod statement;
mod switch;

pub use jump::Jumps;
pub use scope::Scopes;
