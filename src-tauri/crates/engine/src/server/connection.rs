//! One client: its calls run concurrently, and if it stops reading it holds up only itself.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use coppice_api::engine::EngineShutdown;
use coppice_api::wire::{CONTRACT_VERSION, MAX_LINE_BYTES, Reply, Request, line_too_long};
use coppice_api::{ApiError, ApiResult, Code, Method};
use futures_util::FutureExt;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::{Semaphore, mpsc};

use super::streams::{self, Standing};
use super::{Call, Caller, Origin};
use crate::lifecycle::quitting;
use crate::orchestration::requests::Tag;
use crate::{Engine, lock};

/// Past this many unanswered calls, a connection is not read until one is answered.
const CALLS_IN_FLIGHT: usize = 1024;
const LINES_IN_FLIGHT: usize = 64;

pub(super) type Outbox = mpsc::Sender<Arc<str>>;

pub(super) async fn serve(engine: Engine, stream: impl AsyncRead + AsyncWrite, origin: Origin) {
    let (reader, writer) = tokio::io::split(stream);
    let (outbox, lines) = mpsc::channel(LINES_IN_FLIGHT);
    let reading = async {
        read_calls(&engine, reader, &origin, outbox).await;
        // A client that has closed only its own end still gets its answers.
        std::future::pending().await
    };
    tokio::select! {
        () = reading => {}
        _ = write_lines(&engine, writer, lines) => {}
    }
}

async fn write_lines(
    engine: &Engine,
    writer: impl AsyncWrite + Unpin,
    mut lines: mpsc::Receiver<Arc<str>>,
) -> std::io::Result<()> {
    let mut writer = BufWriter::new(writer);
    loop {
        let line = tokio::select! {
            biased;
            line = lines.recv() => line,
            () = engine.life.closing.cancelled() => None,
        };
        let Some(line) = line else { return writer.shutdown().await };
        writer.write_all(line.as_bytes()).await?;
        writer.write_all(b"\n").await?;
        if lines.is_empty() {
            writer.flush().await?;
        }
    }
}

async fn read_calls(engine: &Engine, reader: impl AsyncRead + Unpin, origin: &Origin, outbox: Outbox) {
    let mut reader = BufReader::new(reader);
    let standing = Arc::new(Mutex::new(Standing::default()));
    let slots = Arc::new(Semaphore::new(CALLS_IN_FLIGHT));
    let mut within_long_line = false;
    loop {
        let mut line = Vec::new();
        let Ok(1..) = (&mut reader).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line).await else { break };
        let too_long = line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n");
        if std::mem::replace(&mut within_long_line, too_long) || line.trim_ascii().is_empty() {
            continue;
        }
        let request = if too_long { Err((Value::Null, line_too_long())) } else { parse(&line) };
        let admitted = request.and_then(|request| match admit(engine, origin, &request) {
            Ok(caller) => Ok((request, caller)),
            Err(refusal) => Err((request.id, refusal)),
        });
        match admitted {
            Err((id, refusal)) => reply(&outbox, id, Err(refusal)).await,
            Ok((request, caller)) => {
                let Ok(slot) = slots.clone().acquire_owned().await else { break };
                let tag = Tag::of(&request, &caller);
                let call =
                    Call { engine: engine.clone(), caller, tag, standing: standing.clone(), follow: Mutex::default() };
                let mut answering = Box::pin(answer(call, request, outbox.clone()).map(|()| drop(slot)));
                // The first poll is here, so that calls reach the store and their session in the order sent.
                if (&mut answering).now_or_never().is_none() {
                    tokio::spawn(answering);
                }
            }
        }
    }
    *lock(&standing) = Standing::default();
}

fn parse(line: &[u8]) -> Result<Request, (Value, ApiError)> {
    serde_json::from_slice(line).map_err(|cause| {
        let id = serde_json::from_slice::<Value>(line).map(|request| request["id"].clone()).unwrap_or_default();
        let error = ApiError::new(Code::InvalidParams, format!("The line is not a request: {cause}"))
            .next_step(r#"Send one JSON object a line: {"id":…,"authToken":…,"method":…,"params":{…}}."#);
        (id, error)
    })
}

fn admit(engine: &Engine, origin: &Origin, request: &Request) -> ApiResult<Caller> {
    let caller = engine.authorize(origin, request.auth_token.as_deref(), &request.method)?;
    if let Some(version) =
        request.orchestration_contract_version.as_ref().filter(|version| **version != CONTRACT_VERSION)
    {
        let message = format!("This engine speaks contract version {CONTRACT_VERSION}, not {version}.");
        return Err(ApiError::new(Code::ContractMismatch, message).next_step("Update Coppice or the calling program."));
    }
    if engine.life.quitting.is_cancelled() && request.method != EngineShutdown::NAME {
        return Err(quitting());
    }
    Ok(caller)
}

/// A call runs to its end even if its client has gone, so that no change is left half made.
async fn answer(call: Call, request: Request, outbox: Outbox) {
    let life = &call.engine.life;
    if request.method == EngineShutdown::NAME {
        let result = dispatch(&call, &request).await;
        let stopped = result.is_ok();
        let _ = outbox.try_send(reply_line(request.id, result));
        if stopped {
            life.closing.cancel();
        }
        return;
    }
    let result = life.calls.track_future(life.halted.run_until_cancelled(dispatch(&call, &request))).await;
    reply(&outbox, request.id, result.unwrap_or_else(|| Err(quitting()))).await;
    if let Some((subscription, replaced)) = lock(&call.follow).take() {
        tokio::spawn(streams::forward(subscription, replaced, outbox));
    }
}

async fn dispatch(call: &Call, request: &Request) -> ApiResult<Box<RawValue>> {
    let params = request.params.as_deref().map_or("{}", RawValue::get);
    let answer = coppice_api::dispatch(call, &request.method, params).ok_or_else(|| {
        ApiError::new(Code::UnknownMethod, format!("Unknown method: {}", request.method))
            .next_step("The methods are listed in docs/api-reference.md.")
    })?;
    let outcome = AssertUnwindSafe(call.once(answer)).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(ApiError::runtime(format!("{} panicked; the log says where.", request.method))))
}

async fn reply(outbox: &Outbox, id: Value, result: ApiResult<Box<RawValue>>) {
    let _ = outbox.send(reply_line(id, result)).await;
}

fn reply_line(id: Value, result: ApiResult<Box<RawValue>>) -> Arc<str> {
    let reply = match result {
        Ok(result) => Reply { id, ok: true, result: Some(result), error: None },
        Err(error) => Reply { id, ok: false, result: None, error: Some(error) },
    };
    serde_json::to_string(&reply).expect("a reply holds only JSON").into()
}
