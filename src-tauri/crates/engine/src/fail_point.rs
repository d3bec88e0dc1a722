/// A place between two steps where a test can have the engine die, by naming it in `COPPICE_FAIL_AT`.
/// A release build has none.
pub(crate) fn fail_point(name: &str) {
    if cfg!(debug_assertions) && std::env::var("COPPICE_FAIL_AT").is_ok_and(|chosen| chosen == name) {
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}
