//! Keeps work on the disk off the async threads, and spreads it over the cores.

use std::panic::resume_unwind;

use crate::Result;

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::from)?
}

/// Runs `work` on one share of `items` per core, and gives the results in order.
pub(crate) fn in_shares<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> Result<R> + Sync) -> Result<Vec<R>> {
    const SMALLEST_SHARE: usize = 8;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut shares = items.chunks(items.len().div_ceil(cores).max(SMALLEST_SHARE));
    let first = shares.next();
    std::thread::scope(|scope| {
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| work(share))).collect();
        let rest = threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        first.map(&work).into_iter().chain(rest).collect()
    })
}
