//! The `.riscv.attributes` section.

use std::collections::BTreeMap;

use super::push_leb128;

pub(crate) const ARCH_TAG: u32 = 5;

pub(crate) const TAGS: [(&str, u32); 8] = [
    ("stack_align", Attributes::STACK_ALIGNMENT),
    ("arch", ARCH_TAG),
    ("unaligned_access", Attributes::UNALIGNED_ACCESS),
    ("priv_spec", 8),
    ("priv_spec_minor", 10),
    ("priv_spec_revision", 12),
    ("atomic_abi", 14),
    ("x3_reg_usage", 16),
];

/// An odd tag has a string, and an even one a number.
pub(crate) enum AttributeValue {
    Number(u32),
    String(Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Attributes(pub BTreeMap<u32, AttributeValue>);

impl Attributes {
    pub const STACK_ALIGNMENT: u32 = 4;
    pub const UNALIGNED_ACCESS: u32 = 6;

    /// The section's contents, or nothing if every attribute has its default.
    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        const FILE_SCOPE: u8 = 1;
        let mut body = Vec::new();
        for (&tag, value) in self.0.iter().filter(|(_, value)| !matches!(value, AttributeValue::Number(0))) {
            push_leb128(&mut body, tag.into(), false);
            match value {
                AttributeValue::Number(number) => push_leb128(&mut body, (*number).into(), false),
                AttributeValue::String(text) => body.extend(text.iter().chain(b"\0")),
            }
        }
        let length = |rest: &[u8], header: usize| ((rest.len() + header) as u32).to_le_bytes();
        let scope = [&[FILE_SCOPE][..], &length(&body, 5), &body].concat();
        let vendor = [b"riscv\0", &scope[..]].concat();
        (!body.is_empty()).then(|| [&b"A"[..], &length(&vendor, 4), &vendor].concat())
    }
}
