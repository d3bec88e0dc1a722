//! Starting and stopping the engine, and the tasks that live as long as it does.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use coppice_api::wire::VERSION;
use coppice_api::{ApiError, Code};
use coppice_store::Store;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::home::{Claim, create_private};
use crate::runners::{Environment, Runners};
use crate::{Engine, Parts, agents, checkpoints, loops, orchestration, sessions};

/// How long calls under way get to finish. Those cut off are finished or undone at the next launch.
const CALL_GRACE: Duration = Duration::from_secs(3);
/// How long a client gets to read its last answers.
const FLUSH_GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Options {
    pub home: PathBuf,
    /// A program that calls `coppice_process::supervise_if_asked`.
    pub supervisor: PathBuf,
    pub environment: Environment,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("Another engine is already running in this data directory.")]
    AlreadyRunning,
    #[error("The data directory {} cannot be used: {cause}", home.display())]
    Home { home: PathBuf, cause: io::Error },
    #[error(transparent)]
    Store(#[from] ApiError),
}

impl From<StartError> for ApiError {
    fn from(error: StartError) -> Self {
        let message = error.to_string();
        match error {
            StartError::AlreadyRunning => Self::new(Code::InvalidState, message)
                .next_step("Use that one, or stop it with `coppice call engine.shutdown`."),
            StartError::Home { .. } => Self::new(Code::EngineUnavailable, message)
                .next_step("Make it writable, or set COPPICE_HOME to another folder."),
            StartError::Store(error) => error,
        }
    }
}

/// The phases of a shutdown, in order.
#[derive(Default)]
pub(crate) struct Life {
    /// No new call or agent starts.
    pub quitting: CancellationToken,
    /// What still runs is dropped.
    pub halted: CancellationToken,
    /// Connections send what they have and close.
    pub closing: CancellationToken,
    pub calls: TaskTracker,
    pub connections: TaskTracker,
    background: TaskTracker,
    wound_down: OnceCell<()>,
}

pub(crate) fn quitting() -> ApiError {
    ApiError::new(Code::EngineUnavailable, "Coppice is quitting.").next_step("Try again once it has stopped.")
}

impl Engine {
    /// Boxed, because an `async fn` is compiled in each crate that awaits it, and this one leads to the whole engine.
    pub fn start(options: Options) -> BoxFuture<'static, Result<Self, StartError>> {
        Box::pin(Self::take_over(options))
    }

    async fn take_over(options: Options) -> Result<Self, StartError> {
        let unusable = |cause| StartError::Home { home: options.home.clone(), cause };
        let home = create_private(&options.home).and_then(|()| options.home.canonicalize()).map_err(unusable)?;
        let claim = Claim::take(&home).map_err(unusable)?.ok_or(StartError::AlreadyRunning)?;
        let store = Store::open(&home.join("coppice.db")).map_err(ApiError::from)?;
        let recovered = store.write(|tx| {
            loops::recover(tx)?;
            checkpoints::recover(tx)?;
            let cut_off = sessions::recover(tx)?;
            orchestration::recover(tx).map(|()| cut_off)
        });
        let cut_off = recovered.await?;
        let listener = claim.listen(&home).map_err(unusable)?;
        let engine = Self(Arc::new(Parts {
            runners: Runners::new(options.environment, &options.supervisor, &agents::installed_programs(&home)),
            home,
            store,
            claim,
            worktrees: Default::default(),
            life: Life::default(),
            callers: Default::default(),
            hosts: Default::default(),
            catalog: Default::default(),
            conductor: Default::default(),
            requests: Default::default(),
            terminals: Default::default(),
            changes: Default::default(),
            indexer: Default::default(),
            settings_edit: Mutex::default(),
        }));
        engine.spawn(engine.clone().accept(listener));
        engine.spawn(engine.clone().conduct());
        let recovering = engine.clone();
        engine.spawn(async move { recovering.recover_worktrees().await });
        for key in cut_off {
            let engine = engine.clone();
            engine.clone().spawn(async move { engine.discard_failed_start(&key).await });
        }
        tracing::info!(version = VERSION, "the engine has started");
        Ok(engine)
    }

    /// Runs background work, which a shutdown drops wherever it is.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        // Boxed, since a debug build copies the future onto the stack once for each wrapper.
        self.life.background.spawn(self.life.halted.clone().run_until_cancelled_owned(work.boxed()));
    }

    pub fn shutdown(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.wind_down().await;
            self.life.closing.cancel();
            self.stopped().await;
        })
    }

    /// Waits until a shutdown, from any caller, is complete.
    pub async fn stopped(&self) {
        self.life.closing.cancelled().await;
        self.life.connections.close();
        let _ = timeout(FLUSH_GRACE, self.life.connections.wait()).await;
    }

    /// Stops everything but the connections, and frees the data directory for the next engine.
    pub(crate) async fn wind_down(&self) {
        let Life { quitting, halted, calls, background, wound_down, .. } = &self.life;
        let steps = async {
            quitting.cancel();
            self.claim.withdraw();
            tokio::join!(self.interrupt_hosts(), self.close_all_terminals());
            calls.close();
            let _ = timeout(CALL_GRACE, calls.wait()).await;
            halted.cancel();
            background.close();
            tokio::join!(calls.wait(), background.wait());
            // Writes run in order, so once this one is done, so is every earlier one.
            let _ =
                self.store.write(|tx| orchestration::pause_for_quit(tx).and_then(|()| loops::pause_for_quit(tx))).await;
            self.claim.release();
            tracing::info!("the engine has stopped");
        };
        wound_down.get_or_init(|| steps).await;
    }
}
