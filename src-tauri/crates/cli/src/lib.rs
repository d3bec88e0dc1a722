//! The `coppice` command. Answers go to standard output, and progress and errors to standard error.

mod approvals;
mod args;
mod chat;
mod desk;
mod finding;
mod follow;
mod link;
mod loops;
mod mcp;
mod names;
mod open;
mod orchestration;
mod output;
mod review;
mod serve;
mod sessions;
mod setup;
mod teams;
mod terminal;
mod terminals;
mod transcript;
mod upkeep;
mod worktrees;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use args::{Arguments, Command};
use clap::{CommandFactory, Parser};
use coppice_api::engine::EngineShutdown;
use coppice_api::{ApiError, ApiResult, Code, Empty};
use coppice_client::Connection;
use output::Format;
use serde_json::value::RawValue;

/// What every command that talks to an engine needs.
struct Cli {
    engine: Connection,
    format: Format,
}

pub fn main() -> ExitCode {
    let Arguments { json, request_id, command } = Arguments::parse();
    let format = if json || matches!(command, Command::Call { .. }) { Format::Json } else { Format::Text };
    let outcome = match command {
        Command::Serve { background } => serve::serve(background, format),
        command => tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(ApiError::runtime)
            .and_then(|runtime| runtime.block_on(run(command, format, request_id))),
    };
    outcome.unwrap_or_else(|error| {
        format.error(&error);
        ExitCode::FAILURE
    })
}

async fn run(command: Command, format: Format, request_id: Option<String>) -> ApiResult<ExitCode> {
    let cli = async || Ok::<_, ApiError>(Cli { engine: link::connect().await?.with_request_id(request_id), format });
    match command {
        Command::Run(run) => return cli().await?.run(run).await,
        Command::Send(send) => return cli().await?.send(send).await,
        Command::Continue { session, detach } => return cli().await?.resume(&session, detach).await,
        Command::Loop(command) => return cli().await?.r#loop(*command).await,
        Command::Doctor => return cli().await?.doctor().await,
        Command::Worktree(command) => return cli().await?.worktree(command).await,
        Command::Terminal(action) => cli().await?.terminal(action).await?,
        Command::Plan(command) => return cli().await?.plan(command).await,
        Command::Team(command) => return cli().await?.team(command).await,
        Command::Worker(command) => return cli().await?.worker(command).await,
        Command::Task(command) => cli().await?.task(command).await?,
        Command::Mail(command) => cli().await?.mail(command).await?,
        Command::Gate(command) => cli().await?.gate(command).await?,
        Command::Review(command) => cli().await?.review(command).await?,
        Command::Finding(command) => cli().await?.finding(command).await?,
        Command::Inbox => cli().await?.inbox().await?,
        Command::Mcp => mcp::serve().await?,
        Command::Ls { archived } => cli().await?.list_sessions(archived).await?,
        Command::Log(log) => cli().await?.log(log).await?,
        Command::Stop { session } => cli().await?.stop(&session).await?,
        Command::Rm { session } => cli().await?.delete(&session).await?,
        Command::Restore { session } => cli().await?.restore(&session).await?,
        Command::Approvals => cli().await?.list_approvals().await?,
        Command::Answer(answer) => cli().await?.answer(answer).await?,
        Command::Trust { folder, revoke } => cli().await?.trust(folder, revoke).await?,
        Command::Agents { command } => cli().await?.agents(command).await?,
        Command::Call { method, params } => cli().await?.call(&method, params).await?,
        Command::Open { session } => open::open(session.as_deref(), format).await?,
        Command::Quit => quit(format).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "coppice", &mut script);
            output::say(&String::from_utf8_lossy(&script));
        }
        Command::Serve { .. } => unreachable!("an engine has a runtime of its own"),
    }
    Ok(ExitCode::SUCCESS)
}

async fn quit(format: Format) -> ApiResult<()> {
    match link::running().await {
        Ok(engine) => format.show(&engine.call(EngineShutdown {}).await?, |_| "Coppice has stopped.".to_owned()),
        Err(_) => format.show(&Empty {}, |_| "Coppice is not running.".to_owned()),
    }
    Ok(())
}

impl Cli {
    async fn call(&self, method: &str, params: Option<String>) -> ApiResult<()> {
        let params = match params {
            Some(dash) if dash == "-" => standard_input()?,
            params => params.unwrap_or_else(|| "{}".to_owned()),
        };
        let params = RawValue::from_string(params).map_err(|cause| {
            ApiError::new(Code::InvalidParams, format!("The parameters are not JSON: {cause}"))
                .next_step(r#"Quote them for the shell, as in: coppice call sessions.list '{"archived":true}'"#)
        })?;
        output::json(&self.engine.call_raw(method, params).await?);
        Ok(())
    }
}

fn standard_input() -> ApiResult<String> {
    if io::stdin().is_terminal() {
        output::note("Type the text, and end it with Ctrl-D.");
    }
    read_text(io::stdin()).map_err(|cause| {
        ApiError::new(Code::InvalidParams, format!("Standard input cannot be read: {cause}"))
            .next_step("Give UTF-8 text.")
    })
}

fn read_text(source: impl io::Read) -> io::Result<String> {
    // One byte past what the wire takes, so that endless input is refused and never sent cut short.
    let text = io::read_to_string(source.take(coppice_api::wire::MAX_LINE_BYTES as u64 + 1))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n"))
}

/// The engine has a working folder of its own, so it needs a full path.
fn full_path(path: Option<PathBuf>) -> ApiResult<PathBuf> {
    std::path::absolute(path.unwrap_or_else(|| ".".into())).map_err(|cause| {
        ApiError::new(Code::InvalidParams, format!("The folder cannot be found: {cause}"))
            .next_step("Change to a folder that exists.")
    })
}
