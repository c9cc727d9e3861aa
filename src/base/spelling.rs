//! Words for messages.

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn closest_spelling<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_among(word, &mut candidates.into_iter())
}

/// This is compiled once, and not for each of the many kinds of candidate.
#[inline(never)]
fn closest_among<'a>(word: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let most = word.len().div_ceil(4);
    let plausible = candidates.filter(|candidate| candidate.len().abs_diff(word.len()) <= most);
    let scored = plausible.map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    scored
        .filter(|(distance, _)| (1..=most).contains(distance))
        .min_by_key(|&(distance, _)| distance)
        .map(|best| best.1)
}

/// The message of a system error, without its number.
pub fn describe_io_error(error: &std::io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}
