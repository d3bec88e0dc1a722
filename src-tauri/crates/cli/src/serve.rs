use std::process::ExitCode;

use coppice_api::engine::EngineStatusResult;
use coppice_api::wire::{self, VERSION};
use coppice_api::{ApiError, ApiResult};
use coppice_engine::{Engine, Environment, Options, StartError, init_logging};
use tokio::signal::unix::{SignalKind, signal};

use crate::output::Format;

/// The work is waiting on processes and SQLite's own threads, so more would only cost memory.
const WORKER_THREADS: usize = 2;

/// In the `background`, it leaves the terminal and the folder of the command that started it.
pub fn serve(background: bool, format: Format) -> ApiResult<ExitCode> {
    let home = wire::home()?;
    let supervisor = std::env::current_exe().map_err(ApiError::runtime)?;
    let mut environment = Environment::Inherited;
    if background {
        environment = Environment::InheritedOnlyIn(std::env::current_dir().unwrap_or_default());
        rustix::process::setsid().map_err(ApiError::runtime)?;
        std::env::set_current_dir("/").map_err(ApiError::runtime)?;
    }
    init_logging(&home);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(WORKER_THREADS).enable_all().build();
    let runtime = runtime.map_err(ApiError::runtime)?;
    let outcome = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ApiError::runtime)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(ApiError::runtime)?;
        let engine = match Engine::start(Options { home: home.clone(), supervisor, environment }).await {
            Err(StartError::AlreadyRunning) if background => return Ok(ExitCode::SUCCESS),
            started => started?,
        };
        let status = EngineStatusResult { version: VERSION.to_owned(), pid: std::process::id() };
        format.show(&status, |_| format!("Coppice {VERSION} is serving {}. Stop it with Ctrl-C.", home.display()));
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            () = engine.stopped() => {}
        }
        engine.shutdown().await;
        Ok(ExitCode::SUCCESS)
    });
    // A folder that is still being emptied is finished by the next engine.
    runtime.shutdown_background();
    outcome
}
