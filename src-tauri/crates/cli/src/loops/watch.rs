//! Follows a loop, with what its agents say and a line for each iteration, until it stops.

use std::collections::HashSet;
use std::process::ExitCode;

use coppice_api::chat::ChatAbort;
use coppice_api::loops::{Loop, LoopDetails, LoopStatus, LoopsShow, OneLoop};
use coppice_api::{ApiError, ApiResult, Event, LoopId, Seq, SessionKey};
use coppice_client::Events;
use tokio::signal::unix::{SignalKind, signal};

use super::report::{changes, outcome, summary};
use crate::Cli;
use crate::desk::Desk;
use crate::follow::{CANCELLED, engine_gone};
use crate::output::Format;
use crate::transcript::{Printer, View};

struct Watcher<'a> {
    cli: &'a Cli,
    record: Loop,
    sessions: HashSet<SessionKey>,
    printer: Printer,
    desk: Desk<'a>,
}

impl Watcher<'_> {
    fn note(&mut self, line: &str) {
        self.printer.end_line();
        self.cli.format.note(line);
    }

    fn adopt(&mut self, record: Loop) {
        self.sessions.extend([record.session_key.clone(), record.worker().clone()]);
        self.record = record;
    }

    async fn look(&mut self) -> ApiResult<Seq> {
        let LoopDetails { r#loop, seq, .. } = self.cli.engine.call(LoopsShow { id: self.record.id.clone() }).await?;
        self.adopt(r#loop);
        self.desk.ask_those_waiting(|key| self.sessions.contains(key)).await?;
        Ok(seq)
    }

    async fn take(&mut self, event: Event) -> ApiResult<()> {
        let Loop { id, max_iterations, .. } = self.record.clone();
        match event {
            Event::LoopChanged { r#loop } if r#loop.id == id => self.adopt(*r#loop),
            Event::IterationChanged { id: of, iteration } if of == id && iteration.outcome.is_some() => {
                let (number, ended) = (iteration.number, outcome(&iteration));
                self.note(&format!("[{number}/{max_iterations}] {ended}, {}", changes(&iteration)));
            }
            Event::SessionChanged { session } if session.loop_id == Some(id) => {
                let verifies = self.record.status == LoopStatus::Verifying;
                if self.sessions.insert(session.key) && verifies {
                    self.note(&format!("Asking {} to verify", session.agent_id));
                }
            }
            // The loop's own notices are told by the lines above, and by the summary.
            Event::ItemChanged { item, .. } if item.run_id.is_none() && item.detail.notice.is_some() => {}
            Event::ItemChanged { session_key, item } if self.cli.format == Format::Text => {
                if self.sessions.contains(&session_key) {
                    self.printer.item(&item).await?;
                }
            }
            Event::ItemAppended { item_id, text, text_bytes, .. } => {
                self.printer.append(item_id, &text, text_bytes).await?;
            }
            Event::ApprovalAsked { approval } if self.sessions.contains(&approval.session_key) => {
                self.printer.end_line();
                self.desk.ask(*approval);
            }
            Event::ApprovalSettled { id, .. } => self.desk.settled(&id),
            _ => {}
        }
        Ok(())
    }
}

impl Cli {
    /// `since` has the events from before this command set the loop going. Ctrl-C pauses such a loop, and only leaves
    /// any other.
    pub(super) async fn watch_loop(&self, id: LoopId, since: Option<Events>) -> ApiResult<ExitCode> {
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ApiError::runtime)?;
        let LoopDetails { r#loop: record, seq, .. } = self.engine.call(LoopsShow { id }).await?;
        let (printer, desk) = (Printer::new(self.engine.clone(), View::Turn), Desk::new(self));
        let mut watcher = Watcher { cli: self, record: record.clone(), sessions: HashSet::new(), printer, desk };
        watcher.adopt(record);
        let started_here = since.is_some();
        let mut events = if let Some(events) = since { events } else { self.engine.subscribe(Some(seq)).await? };
        for event in events.rest().await? {
            watcher.take(event).await?;
        }
        watcher.desk.ask_those_waiting(|key| watcher.sessions.contains(key)).await?;
        let mut status = ExitCode::FAILURE;
        while watcher.record.status.is_active() {
            tokio::select! {
                biased;
                _ = interrupt.recv() => {
                    if started_here {
                        self.engine.call(ChatAbort { session_key: watcher.record.session_key.clone() }).await?;
                        watcher.look().await?;
                    }
                    status = CANCELLED.into();
                    break;
                }
                line = watcher.desk.typed() => watcher.desk.hear(line).await?,
                event = events.next_event() => match event.ok_or_else(engine_gone)? {
                    Event::Reset {} => events = self.engine.subscribe(Some(watcher.look().await?)).await?,
                    event => watcher.take(event).await?,
                },
            }
        }
        watcher.printer.end_line();
        let completed = watcher.record.status == LoopStatus::Completed;
        self.format.show(&OneLoop { r#loop: watcher.record }, |ended| summary(&ended.r#loop));
        Ok(if completed { ExitCode::SUCCESS } else { status })
    }
}
