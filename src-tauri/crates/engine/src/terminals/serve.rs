//! The one task of each terminal, from its program's start until it is closed.

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::Event;
use coppice_process::{Child, Pty};
use tokio::time::{Instant, sleep};

use super::Open;
use crate::{Engine, lock};

const READ_BYTES: usize = 16 << 10;
/// More than the system holds for a terminal. Only a process that could not be ended would print more.
const LAST_READS: usize = 64;
/// The foreground job is looked at this long after output, so never while a terminal is quiet.
const LOOK_DELAY: Duration = Duration::from_millis(400);
const SHELL_START: Duration = Duration::from_secs(3);

async fn collect_output(open: &Open, pty: &Pty) {
    let mut buffer = vec![0; READ_BYTES];
    while let Ok(count @ 1..) = pty.read(&mut buffer).await {
        let answers = open.output.push(&buffer[..count]).await;
        if !answers.is_empty() {
            // A program that asks and never reads must not stop its own output.
            let _ = pty.write_now(&answers);
        }
        open.output.screen_caught_up().await;
        tokio::task::yield_now().await;
    }
    std::future::pending().await
}

fn collect_last_output(open: &Open, pty: &Pty) {
    let mut buffer = vec![0; READ_BYTES];
    for _ in 0..LAST_READS {
        let Ok(count @ 1..) = pty.read_now(&mut buffer) else { return };
        open.output.keep(&buffer[..count]);
    }
}

impl Engine {
    pub(super) async fn serve_terminal(self, open: Arc<Open>, pty: Arc<Pty>, mut child: Child) {
        let _closed = open.closed.drop_guard_ref();
        let started_at = Instant::now();
        tokio::select! {
            _ = child.wait() => collect_last_output(&open, &pty),
            () = open.closing.cancelled() => {}
            () = collect_output(&open, &pty) => {}
            () = self.follow_foreground(&open) => {}
        }
        open.ending.cancel();
        // An interactive shell ignores SIGTERM, but ends at a hang-up, and saves its history.
        drop(pty);
        let status = child.stop().await.ok();
        let exit_code = status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
        // A shell that fails as it starts has said why, and the user must be able to read it.
        let failed_to_start = exit_code != Some(0) && started_at.elapsed() < SHELL_START;
        let stays = !open.closing.is_cancelled() && (!open.is_shell || failed_to_start);
        if stays {
            self.update_terminal(&open, |terminal| {
                (terminal.exit_code, terminal.agent_id, terminal.busy) = (exit_code.or(Some(1)), None, false);
            });
        }
        open.output.finish();
        self.terminal_closed(&open.handle).await;
        if stays {
            open.closing.cancelled().await;
        }
        lock(&self.terminals.0).retain(|other| other.handle != open.handle);
        let _ = self.announce(Event::TerminalClosed { handle: open.handle.clone() }).await;
    }

    async fn follow_foreground(&self, open: &Open) {
        loop {
            sleep(LOOK_DELAY).await;
            let seen = open.output.end();
            self.look_in_front(open).await;
            open.output.passes(seen).await;
        }
    }
}
