//! What `-g3` tells the debugger of the preprocessor's work.

use crate::Name;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MacroAction {
    /// The text is what follows `#define`.
    Define,
    Undefine,
    /// The text is the file's name.
    Include,
    EndInclude,
}

#[derive(Clone, Copy, Debug)]
pub struct MacroNote {
    pub action: MacroAction,
    /// In the file that is being read, or 0 before the first.
    pub line: u32,
    pub text: Name,
}
