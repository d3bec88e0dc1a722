//! What unattended work needs of the machine that it runs on.

use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Engine;

/// An agent's process takes up to 600 MiB, and its builds and tests take more.
const KIB_A_WORKER: u64 = 1 << 20;
const WORKERS_IF_UNKNOWN: u32 = 8;

/// Each holds off sleep for as long as `cat` runs.
const INHIBITOR: &[&str] = if cfg!(target_os = "macos") {
    &["caffeinate", "-i", "cat"]
} else {
    &["systemd-inhibit", "--what=idle:sleep", "--who=Coppice", "--why=Agents are working", "cat"]
};

pub(crate) fn workers_that_fit() -> u32 {
    let table = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let total =
        table.lines().find_map(|line| line.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse::<u64>().ok());
    total.map_or(WORKERS_IF_UNKNOWN, |kib| (kib / KIB_A_WORKER).max(2) as u32)
}

impl Engine {
    /// Until the guard is dropped, or the engine dies.
    pub(crate) fn keep_awake(&self) -> DropGuard {
        let (released, command) = (CancellationToken::new(), self.runner().command(INHIBITOR[0]).args(&INHIBITOR[1..]));
        let guard = released.clone().drop_guard();
        self.spawn(async move {
            let held = async { command.cwd("/").spawn().await.map_err(std::io::Error::other)?.wait().await };
            if let Some(ended) = released.run_until_cancelled(held).await {
                tracing::warn!(?ended, "the machine cannot be kept awake");
            }
        });
        guard
    }
}
