//! Statements and the flow of control.

mod condition;
mod jump;
mod lifetime;
mod scope;
mod statement;
mod switch;
mod unwind;

pub use jump::Jumps;
pub use lifetime::Lifetimes;
pub use scope::Scopes;
