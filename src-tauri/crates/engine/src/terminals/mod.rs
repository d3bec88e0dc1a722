//! Terminals. They live in memory alone, so what is typed or shown in one never reaches the store.

mod create;
mod handlers;
mod modes;
mod output;
mod paste;
mod recognise;
mod serve;

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use coppice_api::terminals::Terminal;
use coppice_api::{ApiError, ApiResult, Code, Event, SessionKey, TerminalId};
use coppice_process::Pty;
use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use crate::{Engine, lock};
use output::Output;

/// The open terminals, oldest first.
#[derive(Default)]
pub(crate) struct State(Mutex<Vec<Arc<Open>>>);

struct Open {
    handle: TerminalId,
    record: Mutex<Terminal>,
    /// It runs the user's shell, and no command.
    is_shell: bool,
    /// Held only for as long as a use takes, since the last holder hangs up.
    pty: Weak<Pty>,
    output: Output,
    /// Keeps one writer's input together.
    keyboard: tokio::sync::Mutex<()>,
    /// The program is to end, or has.
    ending: CancellationToken,
    /// The terminal is to leave the list.
    closing: CancellationToken,
    /// It has left, and its processes are gone.
    closed: CancellationToken,
}

impl Open {
    fn record(&self) -> Terminal {
        lock(&self.record).clone()
    }

    fn pty(&self) -> Option<Arc<Pty>> {
        self.pty.upgrade().filter(|_| !self.ending.is_cancelled())
    }

    /// Runs `work` with the keyboard to itself, unless the program ends first.
    async fn typing<T>(&self, work: impl AsyncFnOnce(&Arc<Pty>) -> ApiResult<T>) -> Option<ApiResult<T>> {
        let pty = self.pty()?;
        let alone = async {
            let _keyboard = self.keyboard.lock().await;
            work(&pty).await
        };
        self.ending.run_until_cancelled(alone).await
    }

    async fn close(&self) {
        self.closing.cancel();
        self.closed.cancelled().await;
    }
}

impl Engine {
    fn open_terminals(&self) -> Vec<Arc<Open>> {
        lock(&self.terminals.0).clone()
    }

    fn terminal(&self, handle: &TerminalId) -> ApiResult<Arc<Open>> {
        lock(&self.terminals.0).iter().find(|open| open.handle == *handle).cloned().ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("Terminal not found: {handle}"))
                .next_step("See the open ones with `coppice terminal ls`.")
        })
    }

    /// Tells clients only of a real change.
    fn update_terminal(&self, open: &Open, change: impl FnOnce(&mut Terminal)) {
        let mut record = lock(&open.record);
        let before = record.clone();
        change(&mut record);
        if *record != before {
            drop(self.announce(Event::TerminalChanged { terminal: record.clone() }));
        }
    }

    /// Whether it is open, and its program still runs.
    pub(crate) fn has_terminal(&self, handle: &TerminalId) -> bool {
        self.terminal(handle).is_ok_and(|open| open.pty().is_some())
    }

    pub(crate) fn has_terminal_in(&self, folder: &Path) -> bool {
        self.open_terminals().iter().any(|open| open.pty().is_some() && open.record().cwd.starts_with(folder))
    }

    /// Returns when their processes are gone.
    pub(crate) async fn close_terminals_in(&self, folder: &Path) {
        self.close_terminals(|terminal| terminal.cwd.starts_with(folder)).await;
    }

    pub(crate) async fn close_terminals_of(&self, session: &SessionKey) {
        self.close_terminals(|terminal| terminal.session_key.as_ref() == Some(session)).await;
    }

    pub(crate) async fn close_all_terminals(&self) {
        self.close_terminals(|_| true).await;
    }

    async fn close_terminals(&self, chosen: impl Fn(&Terminal) -> bool) {
        let terminals = self.open_terminals();
        join_all(terminals.iter().filter(|open| chosen(&open.record())).map(|open| open.close())).await;
    }
}
