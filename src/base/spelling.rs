//! Words for messages.

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn closest_spelling<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = word.len().div_ceil(4);
    let plausible = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= most);
    let scored = plausible.map(|candidate| (edit_distance(word.as_bytes(), candidate.as_bytes()), candidate));
    scored
        .filter(|(distance, _)| (1..=most).contains(distance))
        .min_by_key(|&(distance, _)| distance)
        .map(|best| best.1)
}

/// How many insertions, deletions, replacements and swaps of neighbours turn one into the other.
fn edit_distance(first: &[u8], second: &[u8]) -> usize {
    let mut rows = [vec![], vec![], (0..=second.len()).collect()];
    for (row, &left) in first.iter().enumerate() {
        rows.rotate_left(1);
        let [older, previous, current] = &mut rows;
        current.clear();
        current.push(row + 1);
        for (column, &right) in second.iter().enumerate() {
            let mut best =
                (previous[column] + usize::from(left != right)).min(previous[column + 1] + 1).min(current[column] + 1);
            if row > 0 && column > 0 && left == second[column - 1] && right == first[row - 1] {
                best = best.min(older[column - 1] + 1);
            }
            current.push(best);
        }
    }
    rows[2][second.len()]
}

/// The message of a system error, without its number.
pub fn describe_io_error(error: &std::io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}
