//! The source lines of addresses, for messages.

use rcc_lines::LineTable;

use crate::relocate::Rules;
use crate::state::Link;

impl Link {
    pub(super) fn line_finder(&self, rules: &Rules) -> impl Fn(u64) -> Option<String> + use<> {
        let (contents, _) = self.render(Some(rules), |name| LineTable::SECTIONS.contains(&name));
        let table = LineTable::read(&|name| match self.output_named(name) {
            Some(id) if LineTable::SECTIONS.contains(&name) => &contents[id],
            _ => &[],
        });
        move |address| {
            table.at(address).map(|place| format!("{}:{}", table.files[place.file].path.display(), place.line))
        }
    }
}
