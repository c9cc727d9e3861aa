//! Machine instructions.

use crate::table::plain;
use crate::{Guard, Id, Text};

plain! {
    pub struct Opcode {
        pub mnemonic: Text,
        pub guard: Id<Guard>,
    }

    /// An operator such as `%hi`, named without the `%`.
    pub struct Relocation {
        pub name: Text,
    }
}
