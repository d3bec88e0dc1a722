//! A connection to an engine. In-process, socket or SSH, the transport is only a byte stream,
//! so nothing above this crate knows which it has.

mod events;
mod inbound;

use std::path::Path;
use std::sync::Arc;

use coppice_api::engine::EventsSubscribe;
use coppice_api::wire::{EngineInfo, MAX_LINE_BYTES, Request};
use coppice_api::{ApiError, ApiResult, Code, Method, Seq};
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, watch};

pub use events::Events;
use inbound::Inbound;

/// Clones share one stream, which closes when the last of them is dropped.
#[derive(Clone)]
pub struct Connection {
    requests: mpsc::UnboundedSender<Vec<u8>>,
    inbound: Arc<Inbound>,
    closed: watch::Receiver<()>,
    token: Option<Arc<str>>,
    request_id: Option<String>,
}

fn unavailable(message: impl Into<String>) -> ApiError {
    ApiError::new(Code::EngineUnavailable, message).next_step("Open Coppice, or run `coppice serve`.")
}

fn stopped() -> ApiError {
    unavailable("The engine stopped before it answered.")
}

impl Connection {
    /// Over a stream that needs no token.
    pub fn over(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, mut writer) = tokio::io::split(stream);
        let (requests, mut waiting) = mpsc::unbounded_channel::<Vec<u8>>();
        let (open, closed) = watch::channel(());
        let inbound = Arc::new(Inbound::default());
        let routes = inbound.clone();
        tokio::spawn(async move {
            let write = async {
                while let Some(line) = waiting.recv().await {
                    // After a failed write the reader still has the engine's last words to deliver.
                    let _ = writer.write_all(&line).await;
                }
            };
            tokio::select! {
                () = write => {}
                () = routes.read(reader) => {}
            }
            routes.close();
            drop(open);
        });
        Self { requests, inbound, closed, token: None, request_id: None }
    }

    pub async fn to_socket(socket: &Path, token: &str) -> ApiResult<Self> {
        let stream = UnixStream::connect(socket)
            .await
            .map_err(|cause| unavailable(format!("No engine answers at {}: {cause}", socket.display())))?;
        Ok(Self { token: Some(token.into()), ..Self::over(stream) })
    }

    /// To the engine that owns the data directory `home`.
    pub async fn to_running(home: &Path) -> ApiResult<Self> {
        let info = std::fs::read(EngineInfo::path(home))
            .and_then(|json| Ok(serde_json::from_slice::<EngineInfo>(&json)?))
            .map_err(|_| unavailable(format!("No engine is running in {}.", home.display())))?;
        Self::to_socket(&info.socket, &info.token).await
    }

    pub async fn call<M: Method>(&self, params: M) -> ApiResult<M::Result> {
        let params = serde_json::value::to_raw_value(&params)
            .map_err(|cause| ApiError::new(Code::InvalidParams, cause.to_string()))?;
        let result = self.call_raw(M::NAME, params).await?;
        serde_json::from_str(result.get()).map_err(|cause| {
            ApiError::new(
                Code::ContractMismatch,
                format!("The engine's answer to {} is not understood: {cause}", M::NAME),
            )
            .next_step("If Coppice was updated, quit it or run `coppice call engine.shutdown`, and try again.")
        })
    }

    /// The same connection, with an id on its calls that makes repeating one safe.
    pub fn with_request_id(&self, request_id: Option<String>) -> Self {
        Self { request_id, ..self.clone() }
    }

    pub async fn call_raw(&self, method: &str, params: Box<RawValue>) -> ApiResult<Box<RawValue>> {
        let (id, answer) = self.inbound.expect_reply().ok_or_else(stopped)?;
        let request = Request {
            id: id.into(),
            auth_token: self.token.as_deref().map(str::to_owned),
            method: method.to_owned(),
            params: Some(params),
            orchestration_contract_version: None,
            orchestration_request_id: self.request_id.clone(),
        };
        let mut line = serde_json::to_vec(&request).map_err(ApiError::runtime)?;
        // Raw params may be spread over lines; JSON has no line break anywhere but in white space.
        line.retain(|byte| *byte != b'\n');
        if line.len() > MAX_LINE_BYTES {
            return Err(coppice_api::wire::line_too_long());
        }
        line.push(b'\n');
        self.requests.send(line).map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }

    /// Follows the events after `after`, or from now. It ends any earlier subscription of this connection.
    pub async fn subscribe(&self, after: Option<Seq>) -> ApiResult<Events> {
        let lines = self.inbound.expect_events();
        let subscribed = self.call(EventsSubscribe { after }).await?;
        Ok(Events::new(lines, after.unwrap_or(subscribed.seq), self.clone()))
    }

    /// Waits until the engine has gone.
    pub async fn closed(&self) {
        let _ = self.closed.clone().changed().await;
    }
}
