//! What the linker is told of a symbol, in the terms that every stage shares.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Binding {
    Local,
    Global,
    Weak,
}

/// In the order of ELF's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    Default,
    Internal,
    Hidden,
    Protected,
}

impl Visibility {
    pub const NAMES: [(&str, Visibility); 4] = [
        ("default", Visibility::Default),
        ("protected", Visibility::Protected),
        ("hidden", Visibility::Hidden),
        ("internal", Visibility::Internal),
    ];

    pub fn from_name(name: &str) -> Option<Visibility> {
        Visibility::NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

/// From the most general to the fastest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum TlsModel {
    GlobalDynamic,
    InitialExec,
    LocalExec,
}

impl TlsModel {
    /// The psABI has no relocations for the local-dynamic model, so the general one serves.
    pub const NAMES: [(&str, TlsModel); 4] = [
        ("global-dynamic", TlsModel::GlobalDynamic),
        ("local-dynamic", TlsModel::GlobalDynamic),
        ("initial-exec", TlsModel::InitialExec),
        ("local-exec", TlsModel::LocalExec),
    ];
}
