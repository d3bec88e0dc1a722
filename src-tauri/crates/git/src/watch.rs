//! Tells at once that nothing under a folder has changed, where a census would have to look at every file.

use std::os::fd::OwnedFd;
use std::path::Path;

/// The system queues changes until it is asked, so a watch wakes nobody.
pub struct Watch(Option<OwnedFd>);

impl Watch {
    /// Watches are rationed, and the user's editors and dev servers need theirs.
    #[cfg(target_os = "linux")]
    pub(crate) fn start(top: &Path) -> Option<Self> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        const MOST_FOLDERS: usize = 4096;
        let changes = WatchFlags::ALL_EVENTS - WatchFlags::ACCESS - WatchFlags::OPEN - WatchFlags::CLOSE_NOWRITE;
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let mut waiting = vec![top.to_owned()];
        for _ in 0..MOST_FOLDERS {
            let Some(folder) = waiting.pop() else { return Some(Self(Some(queue))) };
            inotify::add_watch(&queue, &folder, changes | WatchFlags::DONT_FOLLOW).ok()?;
            for entry in folder.read_dir().ok()? {
                let entry = entry.ok()?;
                waiting.extend(entry.file_type().ok()?.is_dir().then(|| entry.path()));
            }
        }
        None
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn start(_: &Path) -> Option<Self> {
        None
    }

    pub(crate) fn saw_nothing(&self) -> bool {
        self.0.as_ref().is_some_and(|queue| rustix::io::ioctl_fionread(queue) == Ok(0))
    }
}

impl Drop for Watch {
    /// Closing one takes the kernel many milliseconds.
    fn drop(&mut self) {
        let queue = self.0.take();
        std::thread::spawn(move || drop(queue));
    }
}
