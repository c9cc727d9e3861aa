//! Warns where control runs from one case of a switch into the next, and no attribute or comment says that it should.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{ExpressionKind, StatementId, StatementKind, Switch};

/// The comments that come just before an offset, from the last.
fn comments_before(text: &[u8], offset: usize) -> impl Iterator<Item = &[u8]> {
    let mut rest = &text[..offset];
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_end();
        let line = rest.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let (start, comment) = match rest.strip_suffix(b"*/") {
            Some(inner) => {
                inner.windows(2).rposition(|pair| pair == b"/*").map(|start| (start, &inner[start + 2..]))?
            }
            None => {
                rest[line..].windows(2).position(|pair| pair == b"//").map(|it| (line + it, &rest[line + it + 2..]))?
            }
        };
        rest = &rest[..start];
        Some(comment)
    })
}

/// Whether a comment says "fall through" in the words that a level of the warning accepts.
fn says_fall_through(comment: &[u8], level: u64) -> bool {
    let comment = String::from_utf8_lossy(comment);
    let lower = comment.to_ascii_lowercase();
    let after_phrase = |text: &str| {
        let rest = text.strip_prefix("fall")?;
        let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start_matches([' ', '\t', '-']);
        rest.strip_prefix("through").or(rest.strip_prefix("thru")).map(str::to_owned)
    };
    let is_padding = |character| " \t.!".contains(character);
    match level {
        1 => true,
        2 => lower.match_indices("fall").any(|(start, _)| after_phrase(&lower[start..]).is_some()),
        5.. => false,
        _ if matches!(
            comment.trim(),
            "-fallthrough" | "@fallthrough@" | "lint -fallthrough" | "FALLTHROUGH" | "FALLTHRU"
        ) =>
        {
            true
        }
        4 => false,
        _ => {
            let text = lower.trim_start_matches(is_padding);
            let openings = ["else, ", "else ", "intentionally ", "intentional "];
            let text = openings.iter().find_map(|opening| text.strip_prefix(opening)).unwrap_or(text);
            after_phrase(text)
                .is_some_and(|rest| rest.trim_start_matches(is_padding).chars().next().is_none_or(|it| it == '-'))
        }
    }
}

impl Checker<'_> {
    /// A statement that is only a `fallthrough` attribute. It is in the tree whether or not the warning is on.
    pub fn fallthrough_statement(&mut self, location: Location) {
        self.add_statement(StatementKind::Empty, location);
        self.notes.fallthroughs.extend(self.statements.last());
    }

    pub(super) fn lint_fallthrough(&self, switch: &Switch) {
        let mut statements = Vec::new();
        self.flatten(switch.body, &mut statements);
        let is_label = |&statement: &StatementId| matches!(self.unit[statement].kind, StatementKind::Label(_));
        let is_case = |&statement: &StatementId| match self.unit[statement].kind {
            StatementKind::Label(label) => self.unit[label].name.is_empty(),
            _ => false,
        };
        let mut groups =
            statements.chunk_by(|a, b| is_label(a) == is_label(b)).skip_while(|group| !is_label(&group[0])).peekable();
        let (mut previous, mut is_live): (&[StatementId], bool) = (&[], false);
        while let Some(group) = groups.next() {
            if !is_label(&group[0]) {
                (previous, is_live) = (group, self.falls_out_of(group));
            } else if is_live
                && group.iter().any(is_case)
                && groups.peek().is_some_and(|next| !self.only_leaves(next))
                && !group.iter().any(|&label| self.is_commented(self.unit[label].location))
                && let Some(location) = previous.iter().rev().find_map(|&statement| self.falling_place(statement))
            {
                self.warn(Warning::ImplicitFallthrough, location, "this statement may fall through");
            }
        }
    }

    /// The statements of a switch, without the braces around its labels.
    fn flatten(&self, statement: StatementId, statements: &mut Vec<StatementId>) {
        match self.unit[statement].kind {
            StatementKind::Block(list) if self.unit[statement].has_label => {
                for &inner in &self.unit[list] {
                    // GCC does not look between the cases of an inner block that declares something.
                    if self.declares(inner) { statements.push(inner) } else { self.flatten(inner, statements) }
                }
            }
            _ => statements.push(statement),
        }
    }

    fn declares(&self, block: StatementId) -> bool {
        let StatementKind::Block(list) = self.unit[block].kind else { return false };
        self.unit[list].iter().any(|&inner| matches!(self.unit[inner].kind, StatementKind::Declare(_)))
    }

    /// Whether a case does nothing before it jumps away, so that falling into it is the same as jumping.
    fn only_leaves(&self, statements: &[StatementId]) -> bool {
        let Some((&first, rest)) = statements.split_first() else { return true };
        match self.unit[first].kind {
            StatementKind::Break | StatementKind::Continue | StatementKind::Goto(_) | StatementKind::Return(None) => {
                true
            }
            StatementKind::Block(list) => self.only_leaves(&self.unit[list]),
            // To GCC, a loop starts with a jump to its test.
            StatementKind::Loop { condition: Some(_), .. } => true,
            StatementKind::DoWhile { body, .. } => self.only_leaves(&[body]),
            _ => {
                self.notes.fallthroughs.contains(&first)
                    || self.falling_place(first).is_none() && self.only_leaves(rest)
            }
        }
    }

    fn is_commented(&self, label: Location) -> bool {
        let Some(level) = self.diagnostics.value(Warning::ImplicitFallthrough, label) else { return true };
        let sources = self.diagnostics.sources();
        let places = std::iter::successors(Some(label), |&it| sources.invocation(it).map(|invocation| invocation.1));
        let mut comments =
            places.filter_map(|it| sources.text_around(it)).flat_map(|(text, offset)| comments_before(text, offset));
        comments.any(|comment| says_fall_through(comment, level))
    }

    /// The last thing that a statement does before control leaves its end, unless it does nothing.
    fn falling_place(&self, statement: StatementId) -> Option<Location> {
        let location = self.unit[statement].location;
        match self.unit[statement].kind {
            StatementKind::Empty => None,
            StatementKind::Declare(object)
                if !matches!(self.unit[object].initializer, crate::Initializer::Automatic { .. }) =>
            {
                None
            }
            StatementKind::Expression(value) if !self.has_side_effects(value) => None,
            StatementKind::Expression(value) if !matches!(self.kind_of(value), ExpressionKind::Statements { .. }) => {
                Some(self.location_of(value))
            }
            StatementKind::Block(list) => self.unit[list].iter().rev().find_map(|&inner| self.falling_place(inner)),
            StatementKind::DoWhile { body, condition, .. } if self.unit.constant(condition) == Some(0) => {
                self.falling_place(body)
            }
            StatementKind::If { then, otherwise: Some(otherwise), .. }
                if matches!(self.unit[otherwise].kind, StatementKind::If { .. }) && !self.falls_out_of(&[then]) =>
            {
                self.falling_place(otherwise)
            }
            _ => Some(location),
        }
    }
}
