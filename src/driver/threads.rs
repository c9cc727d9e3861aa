//! Shares work among threads. Under `make -j`, each thread but the first waits for a job slot.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, mpsc};

use rcc_base::Arrange;

use crate::{Error, Result, STACK_BYTES};

// SAFETY: the crate asks that the descriptors which `MAKEFLAGS` names have not been opened for something else. It checks
// that they are pipes, and rcc holds no pipe of its own when work is shared.
#[allow(unsafe_code)]
static JOB_SERVER: LazyLock<Option<jobserver::Client>> =
    LazyLock::new(|| unsafe { jobserver::Client::from_env_ext(true) }.client.ok());

/// The results of the jobs numbered below `count`, in order. `prepare` makes what one thread needs for all of its jobs.
pub fn share<State, T: Send>(
    count: usize,
    most_threads: Option<usize>,
    prepare: impl Fn() -> Result<State> + Sync,
    job: impl Fn(&State, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<(usize, T)>> {
        let state = prepare()?;
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).map(|index| Ok((index, job(&state, index)?))).collect()
    };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = most_threads.unwrap_or_else(cores).min(count);

    let (sender, slots) = mpsc::channel();
    let server = if threads > 1 { JOB_SERVER.clone() } else { None };
    let requests = server.and_then(|server| server.into_helper_thread(move |slot| _ = sender.send(slot)).ok());
    let (needs_slot, slots) = (requests.is_some(), Mutex::new(slots));
    let help = || {
        let slot = slots.lock().ok().and_then(|slots| slots.recv().ok()?.ok());
        if needs_slot && slot.is_none() { Ok(Vec::new()) } else { work() }
    };
    let shares = std::thread::scope(|scope| {
        let start = |_| {
            requests.iter().for_each(|requests| requests.request_token());
            // A thread that cannot be started leaves its share to the others.
            std::thread::Builder::new().stack_size(STACK_BYTES / 4).spawn_scoped(scope, help).ok()
        };
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let own = work();
        // That wakes the threads that still wait for a slot.
        drop(requests);
        let joined = others.into_iter().map(|thread| thread.join().unwrap_or(Err(Error::Reported)));
        [own].into_iter().chain(joined).collect::<Result<Vec<_>>>()
    })?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.arrange_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
