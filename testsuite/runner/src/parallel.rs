//! Spreads work over threads, under a progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

/// Applies `work` to every item and returns the results in order. What `announce` says of a result is printed at once.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
    announce: impl Fn(&R) -> String + Sync,
) -> Vec<R> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(items.len() as u64).with_style(style);
    let take_one = |item| {
        let result = work(item);
        let news = announce(&result);
        if !news.is_empty() {
            bar.suspend(|| crate::summary::print(&news));
        }
        bar.inc(1);
        result
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().expect("threads can be made");
    let results = pool.install(|| items.par_iter().with_max_len(1).map(take_one).collect());
    bar.finish_and_clear();
    results
}
