use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::{Empty, Millis, SessionKey, TerminalId};

/// How much of a terminal's output is kept.
pub const SCROLLBACK_BYTES: usize = 1 << 20;

methods! {
    /// Starts a program on a new terminal. At most 100 can be open.
    "terminals.create": TerminalsCreate => TerminalCreated;
    /// The open terminals, oldest first.
    "terminals.list": TerminalsList => Terminals;
    /// A terminal's output from an offset on, at most 64 KiB at a time. The last 1 MiB is kept.
    "terminals.read": TerminalsRead => TerminalOutput;
    /// Types into a terminal. It answers once the terminal has taken everything.
    "terminals.write": TerminalsWrite => Empty;
    /// Sets a terminal's size, which is 1 to 1000 each way.
    "terminals.resize": TerminalsResize => Empty;
    /// Ends a terminal's program and all that it started, and drops its output.
    "terminals.close": TerminalsClose => Empty;
}

#[apply(record)]
pub struct Terminal {
    pub handle: TerminalId,
    pub cwd: PathBuf,
    pub session_key: Option<SessionKey>,
    /// The name of the agent or program in the foreground.
    pub title: String,
    /// The agent in the foreground.
    pub agent_id: Option<String>,
    /// A command is running, rather than a shell waiting at its prompt.
    pub busy: bool,
    /// It was started with the project's `run` command.
    pub run: bool,
    /// A command that has ended stays listed, with its output, until it is closed. A signal gives 128 and its number.
    pub exit_code: Option<i32>,
    pub created_at: Millis,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "expected a shell line or a list of words")]
pub enum TerminalCommand {
    Line(String),
    Words(Vec<String>),
}

#[apply(params)]
#[derive(Default)]
pub struct TerminalsCreate {
    pub cwd: PathBuf,
    /// A line for `sh`, or a program and its arguments. The default is the user's shell.
    pub command: Option<TerminalCommand>,
    /// Runs the project's `run` command instead, which must be trusted.
    pub run: Option<bool>,
    /// The session that shows it. The default is the one whose worktree holds `cwd`.
    pub session_key: Option<SessionKey>,
    /// The default size is 80 by 24.
    pub cols: Option<u16>,
    pub rows: Option<u16>,
}

#[apply(record)]
pub struct TerminalCreated {
    pub handle: TerminalId,
}

#[apply(params)]
pub struct TerminalsList {}

#[apply(record)]
pub struct Terminals {
    pub terminals: Vec<Terminal>,
}

#[apply(params)]
pub struct TerminalsRead {
    pub handle: TerminalId,
    /// The `next` of the read before. The default is the oldest output that is kept.
    pub from: Option<u64>,
    /// Waits until there is output, or the program has ended.
    pub wait: Option<bool>,
    /// The caller is a terminal emulator. While it keeps reading, the program is held to its pace,
    /// and it answers the program's queries.
    pub screen: Option<bool>,
}

#[apply(record)]
pub struct TerminalOutput {
    /// Base64.
    pub data: String,
    pub next: u64,
    /// How many bytes after `from` were no longer kept.
    pub skipped: u64,
    /// The queries in `data` are old, and a screen must not answer them.
    pub replay: bool,
    /// The program has ended, and this is the last of its output.
    pub ended: bool,
}

#[apply(params)]
pub struct TerminalsWrite {
    pub handle: TerminalId,
    /// At most 1 MiB. Enter is `\r`.
    pub text: String,
}

#[apply(params)]
pub struct TerminalsResize {
    pub handle: TerminalId,
    pub cols: u16,
    pub rows: u16,
}

#[apply(params)]
pub struct TerminalsClose {
    pub handle: TerminalId,
}
