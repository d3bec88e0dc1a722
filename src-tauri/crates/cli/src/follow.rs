//! Follows one turn: prints it, puts its approvals to the user, and passes on Ctrl-C.

use std::pin::pin;

use coppice_api::chat::{AgentWait, ChatAbort, ChatHistory, QueueRemove, TurnStatus, Waited};
use coppice_api::sessions::Activity;
use coppice_api::transcript::Item;
use coppice_api::{ApiError, ApiResult, Code, Event, RunId, SessionKey};
use coppice_client::Events;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::Cli;
use crate::desk::Desk;
use crate::output::{self, Format};
use crate::transcript::{Printer, View};

/// What a shell reports for a program that Ctrl-C has ended.
pub const CANCELLED: u8 = 130;

pub struct Follower<'a> {
    cli: &'a Cli,
    key: SessionKey,
    pub events: Events,
    printer: Printer,
    /// Until it is set, every turn's items are shown.
    pub only_turn: Option<RunId>,
    run_id: Option<RunId>,
    /// A quick turn can end before the call that began it has answered.
    ended: Vec<(RunId, Waited)>,
    activity: Option<Activity>,
    desk: Desk<'a>,
    interrupt: Signal,
    interrupted: bool,
}

pub fn engine_gone() -> ApiError {
    ApiError::new(Code::EngineUnavailable, "The engine has stopped.")
        .next_step("See how things stand with `coppice ls`.")
}

enum Input {
    Event(Option<Event>),
    Typed(Option<String>),
    Interrupt,
}

impl<'a> Follower<'a> {
    /// Call it before the turn is begun, so that nothing is missed.
    pub async fn new(cli: &'a Cli, key: SessionKey) -> ApiResult<Self> {
        Ok(Self {
            events: cli.engine.subscribe(None).await?,
            printer: Printer::new(cli.engine.clone(), View::Turn),
            interrupt: signal(SignalKind::interrupt()).map_err(ApiError::runtime)?,
            desk: Desk::new(cli),
            cli,
            key,
            only_turn: None,
            run_id: None,
            ended: Vec::new(),
            activity: None,
            interrupted: false,
        })
    }

    /// Follows the session while `call` is under way.
    pub async fn during<T>(&mut self, call: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
        let mut call = pin!(call);
        loop {
            tokio::select! {
                biased;
                input = self.input() => self.handle(input).await?,
                result = &mut call => {
                    if result.is_err() {
                        for event in self.events.rest().await.unwrap_or_default() {
                            self.on_event(event).await?;
                        }
                        self.printer.end_line();
                    }
                    return result;
                }
            }
        }
    }

    pub async fn until_end(mut self, run_id: RunId) -> ApiResult<Waited> {
        self.run_id = Some(run_id.clone());
        loop {
            if let Some(index) = self.ended.iter().position(|(ended, _)| *ended == run_id) {
                self.printer.end_line();
                return Ok(self.ended.swap_remove(index).1);
            }
            let input = self.input().await;
            self.handle(input).await?;
        }
    }

    async fn input(&mut self) -> Input {
        tokio::select! {
            biased;
            _ = self.interrupt.recv() => Input::Interrupt,
            line = self.desk.typed() => Input::Typed(line),
            event = self.events.next_event() => Input::Event(event),
        }
    }

    async fn handle(&mut self, input: Input) -> ApiResult<()> {
        match input {
            Input::Event(event) => self.on_event(event.ok_or_else(engine_gone)?).await,
            Input::Typed(line) => self.desk.hear(line).await,
            Input::Interrupt => self.on_interrupt().await,
        }
    }

    async fn on_interrupt(&mut self) -> ApiResult<()> {
        if std::mem::replace(&mut self.interrupted, true) {
            std::process::exit(CANCELLED.into());
        }
        self.note("Stopping. Press Ctrl-C again to leave at once.");
        // A message that is still queued is withdrawn, and the turn ahead of it is left alone.
        if let Some(run_id) = self.run_id.clone()
            && self.cli.engine.call(QueueRemove { run_id }).await.is_ok()
        {
            return Ok(());
        }
        self.cli.engine.call(ChatAbort { session_key: self.key.clone() }).await.map(drop)
    }

    fn note(&mut self, line: &str) {
        self.printer.end_line();
        self.cli.format.note(line);
    }

    async fn on_event(&mut self, event: Event) -> ApiResult<()> {
        match event {
            Event::ItemChanged { session_key, item } if session_key == self.key => self.print(&item).await?,
            Event::ItemAppended { item_id, text, text_bytes, .. } => {
                self.printer.append(item_id, &text, text_bytes).await?
            }
            Event::TurnEnded { session_key, run_id, status, problem } if session_key == self.key => {
                self.ended.push((run_id, Waited { status, problem }));
            }
            Event::SessionChanged { session } if session.key == self.key && session.activity != self.activity => {
                if let Some(Activity { text, until }) = &session.activity {
                    let wait =
                        until.map(|until| format!("; going on in {}", output::span(until - coppice_api::now() + 500)));
                    self.note(&format!("{text}{}", wait.unwrap_or_default()));
                }
                self.activity = session.activity;
            }
            Event::ApprovalAsked { approval } if approval.session_key == self.key => {
                self.printer.end_line();
                self.desk.ask(*approval);
            }
            Event::ApprovalSettled { id, .. } => self.desk.settled(&id),
            Event::Reset {} => self.catch_up().await?,
            _ => {}
        }
        Ok(())
    }

    async fn print(&mut self, item: &Item) -> ApiResult<()> {
        let of_another_turn =
            Option::zip(item.run_id.as_ref(), self.only_turn.as_ref()).is_some_and(|(its, ours)| its != ours);
        // How a turn ended is told once, by the command.
        let after_its_end = self.ended.iter().any(|(ended, _)| Some(ended) == item.run_id.as_ref());
        if of_another_turn || after_its_end || self.cli.format == Format::Json {
            return Ok(());
        }
        self.printer.item(item).await
    }

    async fn catch_up(&mut self) -> ApiResult<()> {
        let engine = &self.cli.engine;
        let Some(run_id) = self.run_id.clone() else { return Ok(()) };
        let waited = engine.call(AgentWait { run_id: run_id.clone(), timeout_ms: Some(0) }).await?;
        let history =
            engine.call(ChatHistory { session_key: self.key.clone(), before: None, limit: Some(u32::MAX) }).await?;
        self.events = engine.subscribe(Some(history.seq)).await?;
        for item in history.items.iter().filter(|item| item.run_id.as_ref() == Some(&run_id)) {
            self.print(item).await?;
        }
        self.ended.extend((waited.status != TurnStatus::Timeout).then_some((run_id, waited)));
        self.ask_those_waiting().await
    }

    pub async fn ask_those_waiting(&mut self) -> ApiResult<()> {
        self.printer.end_line();
        self.desk.ask_those_waiting(|key| *key == self.key).await
    }
}
