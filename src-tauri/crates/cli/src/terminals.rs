//! `coppice terminal`.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::Subcommand;
use coppice_api::terminals::*;
use coppice_api::{ApiError, ApiResult, TerminalId};

use crate::names::{Among, short};
use crate::output::{self, table};
use crate::{Cli, full_path};

#[derive(Subcommand)]
pub enum Action {
    /// List the open terminals
    Ls,
    /// Open a terminal, and print its handle
    Create {
        /// Open it in this session's folder
        #[arg(short, long)]
        session: Option<String>,
        /// [default: the current folder]
        #[arg(short = 'C', long, value_name = "FOLDER", conflicts_with = "session")]
        cwd: Option<PathBuf>,
        /// Start the project's `run` command
        #[arg(long, conflicts_with = "command")]
        run: bool,
        /// A shell line, or a program and its arguments [default: your shell]
        #[arg(trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Type a line into a terminal, and press Enter
    Send {
        handle: String,
        #[arg(allow_hyphen_values = true)]
        line: String,
    },
    /// Print a terminal's scrollback as plain text
    Read { handle: String },
    /// Close a terminal, and end all that it started
    Close { handle: String },
}

fn row(terminal: &Terminal) -> [String; 5] {
    [
        terminal.handle.to_string(),
        terminal.exit_code.map_or_else(|| terminal.title.clone(), |code| format!("(ended with {code})")),
        terminal.agent_id.clone().unwrap_or_default(),
        terminal.session_key.as_ref().map(short).unwrap_or_default().to_owned(),
        terminal.cwd.display().to_string(),
    ]
}

fn listing(Terminals { terminals }: &Terminals) -> String {
    if terminals.is_empty() {
        return "No terminal is open. Open one with `coppice terminal create`.".to_owned();
    }
    table(["HANDLE", "RUNNING", "AGENT", "SESSION", "FOLDER"], terminals.iter().map(row))
}

impl Cli {
    pub async fn terminal(&self, action: Action) -> ApiResult<()> {
        let (engine, format) = (&self.engine, self.format);
        match action {
            Action::Ls => format.show(&engine.call(TerminalsList {}).await?, listing),
            Action::Create { session, cwd, run, command } => {
                let (cwd, session_key) = match session {
                    Some(name) => self.session(&name, Among::Live).await.map(|one| (one.spawned_cwd, Some(one.key)))?,
                    None => (full_path(cwd)?, None),
                };
                let command = match command.as_slice() {
                    [] => None,
                    [line] => Some(TerminalCommand::Line(line.clone())),
                    _ => Some(TerminalCommand::Words(command)),
                };
                let params = TerminalsCreate { cwd, command, run: Some(run), session_key, ..Default::default() };
                format.show(&engine.call(params).await?, |created| created.handle.to_string());
            }
            Action::Send { handle, line } => {
                let params = TerminalsWrite { handle: TerminalId(handle), text: line + "\r" };
                format.show(&engine.call(params).await?, |_| "Sent.".to_owned());
            }
            Action::Read { handle } => {
                let text = self.scrollback(TerminalId(handle)).await?;
                format.show(&serde_json::json!({ "text": text }), |_| text.clone());
            }
            Action::Close { handle } => {
                let closed = engine.call(TerminalsClose { handle: TerminalId(handle.clone()) }).await?;
                format.show(&closed, |_| format!("Closed {handle}."));
            }
        }
        Ok(())
    }

    async fn scrollback(&self, handle: TerminalId) -> ApiResult<String> {
        let (mut bytes, mut from) = (Vec::new(), None);
        // A program may print without end.
        while bytes.len() < SCROLLBACK_BYTES {
            let page =
                self.engine.call(TerminalsRead { handle: handle.clone(), from, wait: None, screen: None }).await?;
            if page.data.is_empty() {
                break;
            }
            BASE64_STANDARD.decode_vec(page.data, &mut bytes).map_err(ApiError::runtime)?;
            from = Some(page.next);
        }
        // A line that was drawn over, as a progress bar is, counts as its last state.
        let text = output::plain(&String::from_utf8_lossy(&bytes));
        let lines = text.lines().map(|line| line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default());
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }
}
