//! The way to the engine: the one that this process hosts, or one that was running already.

use std::sync::Arc;
use std::time::Duration;

use coppice_api::{ApiError, ApiResult, Code, Method};
use coppice_client::Connection;
use coppice_engine::{Engine, Options, StartError};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// How long another engine may hold the data directory without answering, as it does while it starts or stops.
const HANDOVER_LIMIT: Duration = Duration::from_secs(15);
const HANDOVER_PAUSE: Duration = Duration::from_millis(25);

#[derive(Clone)]
pub struct Link {
    state: watch::Sender<State>,
    closing: CancellationToken,
}

#[derive(Clone)]
pub(crate) enum State {
    Reaching,
    Reached(Arc<Reached>),
    /// The next call tries again.
    Failed(ApiError),
    Ended,
}

pub(crate) struct Reached {
    /// Shared by all calls.
    connection: Connection,
    host: Host,
}

enum Host {
    Here(Engine),
    Elsewhere(std::path::PathBuf),
}

impl Host {
    async fn connect(&self) -> ApiResult<Connection> {
        match self {
            Self::Here(engine) => Ok(Connection::over(engine.connect())),
            Self::Elsewhere(home) => Connection::to_running(home).await,
        }
    }
}

impl Reached {
    /// A connection carries one subscription, so each subscriber needs its own.
    pub async fn new_connection(&self) -> ApiResult<Connection> {
        self.host.connect().await
    }
}

impl Link {
    /// Returns at once. Calls wait until there is an engine.
    pub fn open(options: Options) -> Self {
        let link = Self { state: watch::Sender::new(State::Reaching), closing: CancellationToken::new() };
        tauri::async_runtime::spawn(link.clone().maintain(options));
        link
    }

    /// Stops the engine if this process hosts it, and otherwise leaves it running.
    pub async fn close(&self) {
        self.closing.cancel();
        self.ended().await;
    }

    /// The link was closed, or the hosted engine was told to shut down.
    pub async fn ended(&self) {
        // The link holds the sender, so the wait cannot fail.
        let _ = self.watch().wait_for(|state| matches!(state, State::Ended)).await;
    }

    pub fn hosts_engine(&self) -> bool {
        matches!(&*self.state.borrow(), State::Reached(reached) if matches!(reached.host, Host::Here(_)))
    }

    pub async fn call<M: Method>(&self, params: M) -> ApiResult<M::Result> {
        self.connection().await?.call(params).await
    }

    pub(crate) async fn connection(&self) -> ApiResult<Connection> {
        Ok(self.reached().await?.connection.clone())
    }

    pub(crate) fn watch(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    pub(crate) async fn reached(&self) -> ApiResult<Arc<Reached>> {
        self.state.send_if_modified(|state| {
            let failed = matches!(state, State::Failed(_));
            if failed {
                *state = State::Reaching;
            }
            failed
        });
        match self.watch().wait_for(|state| !matches!(state, State::Reaching)).await.as_deref() {
            Ok(State::Reached(reached)) => Ok(reached.clone()),
            Ok(State::Failed(error)) => Err(error.clone()),
            _ => Err(ApiError::new(Code::EngineUnavailable, "Coppice is quitting.")),
        }
    }

    async fn maintain(self, options: Options) {
        while !self.closing.is_cancelled() {
            match self.reach(&options).await {
                Ok(reached) => self.hold(Arc::new(reached)).await,
                Err(error) => {
                    tracing::error!(%error, "there is no engine");
                    self.state.send_replace(State::Failed(error));
                    let mut state = self.watch();
                    let retry = state.wait_for(|state| matches!(state, State::Reaching));
                    self.closing.run_until_cancelled(retry).await;
                }
            }
        }
        self.state.send_replace(State::Ended);
    }

    async fn reach(&self, options: &Options) -> ApiResult<Reached> {
        let deadline = Instant::now() + HANDOVER_LIMIT;
        loop {
            let host = match Engine::start(options.clone()).await {
                Ok(engine) => Host::Here(engine),
                Err(StartError::AlreadyRunning) => Host::Elsewhere(options.home.clone()),
                Err(cause) => return Err(cause.into()),
            };
            match host.connect().await {
                Ok(connection) => return Ok(Reached { connection, host }),
                Err(error) if Instant::now() > deadline || self.closing.is_cancelled() => return Err(error),
                Err(_) => tokio::time::sleep(HANDOVER_PAUSE).await,
            }
        }
    }

    /// Serves calls until the engine goes away or the link is closed.
    async fn hold(&self, reached: Arc<Reached>) {
        self.state.send_replace(State::Reached(reached.clone()));
        match &reached.host {
            Host::Here(engine) => {
                if self.closing.run_until_cancelled(engine.stopped()).await.is_none() {
                    engine.shutdown().await;
                }
                self.closing.cancel();
            }
            Host::Elsewhere(_) => {
                self.closing.run_until_cancelled(reached.connection.closed()).await;
                self.state.send_replace(State::Reaching);
            }
        }
    }
}
