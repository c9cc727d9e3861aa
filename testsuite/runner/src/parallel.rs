//! Spreads work over threads, under a progress bar.

use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

/// Applies `work` to every item and returns the results in order. What `announce` says of a result is printed at once.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
    announce: impl Fn(&R) -> String + Sync,
) -> Vec<R> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(items.len() as u64).with_style(style);
    let next = AtomicUsize::new(0);
    let take_one = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let result = work(items.get(index)?);
        let news = announce(&result);
        if !news.is_empty() {
            bar.suspend(|| crate::summary::print(&news));
        }
        bar.inc(1);
        Some((index, result))
    };
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| std::iter::from_fn(&take_one).collect::<Vec<_>>());
        let workers: Vec<_> = (0..threads.clamp(1, items.len().max(1))).map(spawn).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")).collect()
    });
    bar.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
