use std::path::Path;
use std::sync::{Arc, Mutex};

use coppice_api::sessions::SessionStatus;
use coppice_api::terminals::{Terminal, TerminalCommand, TerminalCreated, TerminalsCreate};
use coppice_api::wire::{HOME_VARIABLE, TERMINAL_VARIABLE};
use coppice_api::{ApiError, ApiResult, Code, Event, Handle, SessionKey, TerminalId, now};
use coppice_process::{ProcessError, Pty, default_supervisor};
use tokio_util::sync::CancellationToken;

use super::Open;
use super::handlers::check_size;
use super::recognise::program_name;
use crate::{Call, Engine, lock};

const MAX_TERMINALS: usize = 100;
const SHELL: &str = "/bin/sh";
const IDENTITY: [(&str, &str); 3] =
    [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("TERM_PROGRAM", "coppice")];

fn bad_command(message: &str) -> ApiError {
    ApiError::new(Code::InvalidParams, message).next_step("Give another command, or none for your shell.")
}

fn words_of(command: TerminalCommand) -> ApiResult<Vec<String>> {
    match command {
        TerminalCommand::Line(line) if !line.trim().is_empty() => Ok(vec![SHELL.into(), "-c".into(), line]),
        TerminalCommand::Words(words) if words.first().is_some_and(|program| !program.is_empty()) => Ok(words),
        _ => Err(bad_command("The command is empty.")),
    }
}

fn not_started(error: ProcessError) -> ApiError {
    ApiError::new(Code::StartFailed, error.to_string())
        .data("stage", "terminal_create")
        .next_step("Check the command, or your SHELL variable if you gave none.")
}

impl Engine {
    async fn run_command(&self, root: &Path) -> ApiResult<TerminalCommand> {
        let commands = self.project_commands(root).await?;
        match commands.run {
            Some(line) if commands.trusted => Ok(TerminalCommand::Line(line)),
            Some(_) => Err(ApiError::new(Code::Untrusted, "The project's commands are not trusted as they now stand.")
                .next_step("Read .coppice/config.toml, then run `coppice trust`.")),
            None => Err(ApiError::new(Code::NotFound, "The project has no `run` command.")
                .next_step("Add one to .coppice/config.toml, such as `run = \"npm run dev\"`.")),
        }
    }

    async fn ensure_live(&self, key: SessionKey) -> ApiResult<()> {
        let session = self.store.read(move |db| Ok(db.session(&key)?)).await?;
        let (state, next_step) = if session.archived_at.is_some() {
            ("has been deleted", "Restore it first.")
        } else if session.status == SessionStatus::Starting && session.worktree.is_none() {
            ("is still starting", "Try again once it has its folder.")
        } else {
            return Ok(());
        };
        let message = format!("The session \"{}\" {state}.", session.title);
        Err(ApiError::new(Code::InvalidState, message).next_step(next_step))
    }

    fn add_terminal(&self, open: &Arc<Open>) -> ApiResult<()> {
        let mut terminals = lock(&self.terminals.0);
        if terminals.len() >= MAX_TERMINALS {
            return Err(ApiError::new(Code::LimitExceeded, format!("At most {MAX_TERMINALS} terminals can be open."))
                .next_step("Close one with `coppice terminal close`."));
        }
        terminals.push(open.clone());
        drop(self.announce(Event::TerminalChanged { terminal: open.record() }));
        Ok(())
    }
}

impl Handle<TerminalsCreate> for Call {
    async fn handle(&self, params: TerminalsCreate) -> ApiResult<TerminalCreated> {
        let engine = &self.engine;
        let (cols, rows) = (params.cols.unwrap_or(80), params.rows.unwrap_or(24));
        check_size(cols, rows)?;
        let place = engine.locate(&params.cwd).await?;
        let worktree = engine.worktree_containing(&place.cwd).await?;
        if let Some(key) = params.session_key.clone() {
            engine.ensure_live(key).await?;
        }
        let run = params.run == Some(true);
        let command = match params.command {
            Some(_) if run => return Err(bad_command("`command` and `run` cannot both be given.")),
            None if run => Some(engine.run_command(&place.root).await?),
            command => command,
        };
        let is_shell = command.is_none();
        let mut runner = engine.runner_for(&place.root).clone();
        if let Some(folder) = default_supervisor().map_err(ApiError::runtime)?.parent() {
            runner = runner.with_path_suffix(folder);
        }
        let words = match command {
            Some(command) => words_of(command)?,
            None => vec![runner.variable("SHELL").await.filter(|shell| !shell.is_empty()).unwrap_or(SHELL.into())],
        };

        let handle = TerminalId::fresh();
        let mut command = runner.command(&words[0]).args(&words[1..]).cwd(&place.cwd).envs(IDENTITY);
        command = command.env(TERMINAL_VARIABLE, handle.as_str()).env(HOME_VARIABLE, &engine.home);
        if let Some(worktree) = &worktree {
            command = command.envs(engine.worktree_env(&worktree.id).await?);
        }
        let pty = Arc::new(Pty::open(cols, rows).map_err(ApiError::runtime)?);
        let child = pty.spawn(command).await.map_err(not_started)?;

        let closing = CancellationToken::new();
        let open = Arc::new(Open {
            handle: handle.clone(),
            record: Mutex::new(Terminal {
                handle: handle.clone(),
                cwd: place.cwd,
                session_key: params.session_key.or_else(|| worktree?.owner_id.map(SessionKey)),
                title: program_name(&words).to_owned(),
                agent_id: None,
                busy: !is_shell,
                run,
                exit_code: None,
                created_at: now(),
            }),
            is_shell,
            pty: Arc::downgrade(&pty),
            output: Default::default(),
            keyboard: Default::default(),
            ending: closing.child_token(),
            closing,
            closed: CancellationToken::new(),
        });
        engine.add_terminal(&open)?;
        engine.spawn(engine.clone().serve_terminal(open, pty, child));
        Ok(TerminalCreated { handle })
    }
}
