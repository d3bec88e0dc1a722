//! Tells when the files of any of several checkouts have changed. Ignored folders are not watched.
//!
//! The system queues changes until someone asks or waits, so it wakes nobody otherwise. An answer is never behind a
//! write that came before the question.

use std::collections::{HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::watch;

use crate::{Checkout, Result, refs};

const MOST_FOLDERS_EACH: usize = 4096;

pub struct Watcher {
    queue: Option<AsyncFd<OwnedFd>>,
    checkouts: Mutex<HashMap<PathBuf, Watched>>,
    /// Grows whenever changes are taken from the queue.
    clock: watch::Sender<u64>,
    /// Watches are rationed, and the user's editors and dev servers need theirs.
    allowance: usize,
}

#[derive(Default)]
struct Watched {
    watches: HashSet<i32>,
    changed_at: u64,
    /// No folder has come or gone since the watches were set.
    surveyed: bool,
}

/// What has been taken from the queue.
#[derive(Default)]
struct News {
    changed: HashSet<i32>,
    reshaped: HashSet<i32>,
    overflowed: bool,
}

fn folders_of(checkout: &Checkout) -> Result<Option<Vec<PathBuf>>> {
    let mut repository = refs::open(&checkout.git_dir)?;
    repository.set_workdir(&checkout.path, false)?;
    repository.set_index(&mut git2::Index::new_ext(repository.object_format())?)?;
    let head = repository.head().and_then(|head| head.peel_to_tree()).ok();
    let is_tracked = |folder: &Path| head.as_ref().is_some_and(|head| head.get_path(folder).is_ok());
    let (mut folders, mut next) = (vec![PathBuf::new()], 0);
    while let Some(folder) = folders.get(next).cloned() {
        for entry in checkout.path.join(&folder).read_dir().into_iter().flatten().flatten() {
            if entry.file_type()?.is_dir() && entry.file_name() != ".git" {
                let below = folder.join(entry.file_name());
                let is_ignored = below.ends_with("node_modules") || repository.is_path_ignored(&below)?;
                folders.extend((!is_ignored || is_tracked(&below)).then_some(below));
            }
        }
        if folders.len() > MOST_FOLDERS_EACH {
            return Ok(None);
        }
        next += 1;
    }
    Ok(Some(folders))
}

impl Default for Watcher {
    fn default() -> Self {
        let (queue, most_watches) = system::open().unzip();
        // SAFETY: an `OwnedFd` keeps one descriptor open until it is dropped, and nothing here replaces it.
        #[allow(unsafe_code)]
        let queue = queue.and_then(|queue| unsafe { AsyncFd::register_with_interest(queue, Interest::READABLE) }.ok());
        Self {
            queue,
            checkouts: Mutex::default(),
            clock: watch::Sender::new(0),
            allowance: most_watches.unwrap_or(0) / 4,
        }
    }
}

impl Watcher {
    fn caught_up(&self) -> MutexGuard<'_, HashMap<PathBuf, Watched>> {
        let mut checkouts = self.checkouts.lock().unwrap_or_else(PoisonError::into_inner);
        let News { changed, reshaped, overflowed } =
            self.queue.as_ref().map(|queue| system::read(queue.get_ref())).unwrap_or_default();
        for watched in checkouts.values_mut().filter(|watched| overflowed || !watched.watches.is_disjoint(&changed)) {
            self.clock.send_modify(|clock| *clock += 1);
            watched.changed_at = self.now();
            watched.surveyed &= !overflowed && watched.watches.is_disjoint(&reshaped);
        }
        checkouts
    }

    pub fn now(&self) -> u64 {
        *self.clock.borrow()
    }

    /// A number that stays the same for as long as the files do. Nothing, if they cannot be watched. It blocks.
    pub fn version(&self, checkout: &Checkout) -> Option<u64> {
        let queue = self.queue.as_ref()?.get_ref();
        let mut checkouts = self.caught_up();
        if !checkouts.get(&checkout.path).is_some_and(|watched| watched.surveyed) {
            let others = checkouts.iter().filter(|(top, _)| **top != checkout.path);
            let room = self.allowance.saturating_sub(others.map(|(_, other)| other.watches.len()).sum());
            let watches = survey(queue, checkout, room).unwrap_or_default();
            let earlier = checkouts.remove(&checkout.path).unwrap_or_default();
            self.clock.send_modify(|clock| *clock += 1);
            checkouts.insert(checkout.path.clone(), Watched { watches, changed_at: self.now(), surveyed: true });
            release(queue, &checkouts, earlier);
        }
        checkouts.get(&checkout.path).filter(|watched| !watched.watches.is_empty()).map(|watched| watched.changed_at)
    }

    pub fn forget(&self, top: &Path) {
        let mut checkouts = self.caught_up();
        if let Some((watched, queue)) = checkouts.remove(top).zip(self.queue.as_ref()) {
            release(queue.get_ref(), &checkouts, watched);
        }
    }

    /// Waits for a change after the time `since`.
    pub async fn changed(&self, since: u64) {
        let Some(queue) = &self.queue else { return std::future::pending().await };
        let read = async {
            while let Ok(mut ready) = queue.readable().await {
                ready.clear_ready();
                drop(self.caught_up());
            }
        };
        let mut clock = self.clock.subscribe();
        tokio::select! {
            () = read => {}
            _ = clock.wait_for(|clock| *clock > since) => {}
        }
    }
}

/// It looks twice, since a folder may be made in one that is listed and not yet watched.
fn survey(queue: &OwnedFd, checkout: &Checkout, room: usize) -> Option<HashSet<i32>> {
    let mut watches = HashSet::new();
    for _ in 0..2 {
        let folders = folders_of(checkout).ok()?.filter(|folders| folders.len() < room)?;
        for folder in folders.iter().map(|folder| checkout.path.join(folder)) {
            watches.extend(
                system::watch(queue, &folder, true)
                    .map_or_else(|| (!folder.exists()).then_some(None), |id| Some(Some(id)))?,
            );
        }
    }
    watches.insert(system::watch(queue, &checkout.git_dir, false)?);
    Some(watches)
}

fn release(queue: &OwnedFd, others: &HashMap<PathBuf, Watched>, gone: Watched) {
    let unshared = gone.watches.into_iter().filter(|id| !others.values().any(|other| other.watches.contains(id)));
    unshared.for_each(|id| system::unwatch(queue, id));
}

#[cfg(target_os = "linux")]
mod system {
    use std::mem::MaybeUninit;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use super::{News, OwnedFd, Path};

    pub fn open() -> Option<(OwnedFd, usize)> {
        let most = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").unwrap_or_default();
        Some((inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?, most.trim().parse().unwrap_or(8192)))
    }

    /// In a git folder only the end of a lock counts, since git touches files there even as it reads.
    pub fn watch(queue: &OwnedFd, folder: &Path, every_write: bool) -> Option<i32> {
        let reads = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
        let kinds =
            if every_write { WatchFlags::ALL_EVENTS - reads } else { WatchFlags::MOVED_TO | WatchFlags::DELETE };
        inotify::add_watch(queue, folder, kinds | WatchFlags::DONT_FOLLOW).ok()
    }

    pub fn unwatch(queue: &OwnedFd, id: i32) {
        let _ = inotify::remove_watch(queue, id);
    }

    pub fn read(queue: &OwnedFd) -> News {
        const MOST_AT_ONCE: usize = 50_000;
        let (mut news, mut buffer) = (News::default(), [MaybeUninit::uninit(); 16 << 10]);
        let mut events = inotify::Reader::new(queue, &mut buffer);
        for _ in 0..MOST_AT_ONCE {
            let Ok(event) = events.next() else { return news };
            let of_folder = ReadFlags::ISDIR | ReadFlags::MOVE_SELF | ReadFlags::IGNORED;
            if event.events().intersects(of_folder) || event.file_name() == Some(c".gitignore") {
                news.reshaped.insert(event.wd());
            }
            news.changed.insert(event.wd());
            news.overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
        }
        News { overflowed: true, ..news }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{News, OwnedFd, Path};

    pub fn open() -> Option<(OwnedFd, usize)> {
        None
    }

    pub fn watch(_: &OwnedFd, _: &Path, _: bool) -> Option<i32> {
        None
    }

    pub fn unwatch(_: &OwnedFd, _: i32) {}

    pub fn read(_: &OwnedFd) -> News {
        News::default()
    }
}
