//! `for_each`, which states a family of definitions as a table.
//!
//! ```text
//! (for_each "name funct3"
//!   ["beq 000" "bne 001"]
//!   (define_opcode "$name" ...))
//! ```
//!
//! Each row makes a copy of the definitions, with its cells in place of the columns' names. A cell of `-` is empty.

use crate::syntax::{Form, Kind, Node, Result};

/// The copies of the definitions in a `for_each`, row by row, if there are no more than `limit`.
pub fn expand(mut form: Form<'_>, limit: usize) -> Result<Vec<Node>> {
    let columns: Vec<&str> = form.take("the names of its columns")?.string()?.split_whitespace().collect();
    let mut copies = Vec::new();
    for row in form.take("a vector of rows")?.vector()? {
        let cells: Vec<&str> =
            row.string()?.split_whitespace().map(|cell| if cell == "-" { "" } else { cell }).collect();
        if cells.len() != columns.len() {
            return Err(row.error(format!("this row has {} cells, for {} columns", cells.len(), columns.len())));
        }
        let bindings: Vec<(&str, &str)> = columns.iter().copied().zip(cells).collect();
        for definition in form.rest {
            if copies.len() == limit {
                return Err(form.node.error("the tables of this description make too many definitions"));
            }
            let mut copy = definition.clone();
            substitute(&mut copy, &bindings)?;
            copies.push(copy);
        }
    }
    Ok(copies)
}

fn substitute(node: &mut Node, bindings: &[(&str, &str)]) -> Result<()> {
    /// Nested tables could otherwise double a text at each level.
    const LENGTH_LIMIT: usize = 4096;
    if let Kind::Atom(text) | Kind::String(text) = &mut node.kind
        && text.contains('$')
    {
        *text = substituted(text, bindings).into();
        if text.len() > LENGTH_LIMIT {
            return Err(node.error(format!("this grows to more than {LENGTH_LIMIT} characters")));
        }
    }
    node.items_mut().iter_mut().try_for_each(|item| substitute(item, bindings))
}

/// The longest name wins, and one that is not known is left for an inner table.
fn substituted(text: &str, bindings: &[(&str, &str)]) -> String {
    let mut pieces = text.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match bindings.iter().filter(|(name, _)| piece.starts_with(name)).max_by_key(|(name, _)| name.len()) {
            Some((name, cell)) => result.extend([cell, &piece[name.len()..]]),
            None => result.extend(["$", piece]),
        }
    }
    result
}
