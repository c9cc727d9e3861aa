//! The rewriting of paths that `-ffile-prefix-map` asks for.

/// Old and new beginnings. The last that fits is used.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(pub Vec<(Vec<u8>, Vec<u8>)>);

impl PrefixMap {
    pub fn apply(&self, path: &[u8]) -> Vec<u8> {
        let mapped = self.0.iter().rev().find_map(|(old, new)| Some([new, path.strip_prefix(&old[..])?].concat()));
        mapped.unwrap_or_else(|| path.to_vec())
    }
}
