//! Serves the API on byte streams: the local socket, and pipes within the process.

mod callers;
mod connection;
mod streams;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use coppice_store::Subscription;
use tokio::io::DuplexStream;
use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::orchestration::requests::Tag;
use callers::Origin;
pub(crate) use callers::{AgentIdentity, Caller, Callers};
use streams::Standing;

const PIPE_BYTES: usize = 256 << 10;

/// One call. Each method's `Handle` is implemented on it.
pub(crate) struct Call {
    pub engine: Engine,
    pub caller: Caller,
    /// Its request id, if it has one.
    pub tag: Option<Arc<Tag>>,
    standing: Arc<Mutex<Standing>>,
    /// A subscription that starts once the answer has been sent, and what ends it.
    follow: Mutex<Option<(Subscription, CancellationToken)>>,
}

impl Engine {
    /// A connection within the process, which needs no token.
    pub fn connect(&self) -> DuplexStream {
        let (near, far) = tokio::io::duplex(PIPE_BYTES);
        self.life.connections.spawn(connection::serve(self.clone(), far, Origin::InProcess));
        near
    }

    pub(crate) async fn accept(self, listener: UnixListener) {
        while let Some(accepted) = self.life.quitting.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((stream, _)) => {
                    let origin = self.callers.origin_of(&stream);
                    self.life.connections.spawn(connection::serve(self.clone(), stream, origin));
                }
                Err(error) => {
                    tracing::warn!(%error, "a connection could not be accepted");
                    // Most likely out of file descriptors, which an immediate retry would only spin on.
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}
