//! What the engine says to a driver and hears from it, the same for every protocol.

use std::path::PathBuf;

use coppice_api::agents::AgentOptions;
use coppice_api::approvals::ApprovalRequest;
use coppice_api::notices::Variant;
use coppice_api::sessions::PermissionMode;
use coppice_api::transcript::{PlanStep, ToolCall};
use coppice_api::{Millis, RunId};
use coppice_process::Runner;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Claude,
    Codex,
    Acp,
}

/// How to start one agent: a built-in one, or an entry of `config.toml`.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub id: String,
    /// As in "Claude Chat".
    pub name: String,
    pub protocol: Protocol,
    /// For Claude and Codex the driver appends its own arguments.
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    /// The maker's npm package.
    pub package: Option<String>,
    /// The command that signs in.
    pub sign_in: Option<String>,
}

#[derive(Clone)]
pub struct Launch {
    pub definition: Definition,
    pub runner: Runner,
    pub cwd: PathBuf,
    /// Set on top of the runner's and the definition's.
    pub env: Vec<(String, String)>,
    /// The conversation to carry on. One that the agent no longer knows gives a new one, not a failure.
    pub resume: Option<String>,
    /// Carry on in a copy of `resume` that ends at this `Mark`.
    pub cut: Option<String>,
    pub model: Option<String>,
    /// Every mode forwards whatever the agent would ask as `Asked`; the engine decides what needs the user.
    pub permission_mode: PermissionMode,
    /// Whether the repository's own agent settings, hooks, plugins and MCP servers may load.
    pub trusted: bool,
    pub mcp: McpServer,
}

/// Coppice's own tools, which the agent may call without asking.
#[derive(Clone, Debug)]
pub struct McpServer {
    pub command: PathBuf,
    pub args: Vec<String>,
    /// Secret, so it never goes on a command line.
    pub env: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: RunId,
    pub text: String,
    pub images: Vec<Image>,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}

/// Sent only after `Ready`.
#[derive(Debug)]
pub enum Command {
    /// Begins a turn. Followed by `Rejected`, or by `Accepted` and later `TurnEnded`.
    Send(Message),
    /// Adds to the turn under way. Followed by `Rejected` if that turn is already over, or by `Accepted`:
    /// before the turn's `TurnEnded` if it joined, after it if the agent gives it a turn of its own.
    Steer(Message),
    /// Followed by `TurnEnded` if a message was sent or a turn is under way.
    Interrupt,
    Answer {
        request: String,
        answer: Answer,
    },
    SetModel(String),
    SetPermissionMode(PermissionMode),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// This once: the engine keeps the allow rules, so no agent stores one of its own.
    Allow,
    Deny,
    /// One list of labels or free text for each question.
    Replies(Vec<Vec<String>>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentEvent {
    /// The handshake is done and the agent is signed in. `resumed` is false for a new conversation.
    Ready {
        conversation: String,
        resumed: bool,
    },
    /// The id to resume by has changed.
    Conversation(String),
    /// Names the end of the turn that is about to end, for `Launch::cut`.
    Mark(String),
    Options(AgentOptions),
    Accepted(RunId),
    Rejected(RunId, Failure),
    /// The agent has begun a turn that nobody sent.
    TurnBegan,
    /// `block` tells one message from the next, within the turn.
    Text {
        block: String,
        delta: String,
    },
    Thinking {
        block: String,
        delta: String,
    },
    /// The whole state of a tool call. `output`, when present, replaces all output so far.
    Tool {
        id: String,
        call: ToolCall,
        output: Option<String>,
    },
    ToolOutput {
        id: String,
        delta: String,
    },
    /// The whole plan.
    Plan(Vec<PlanStep>),
    Asked {
        request: String,
        what: ApprovalRequest,
    },
    AskWithdrawn {
        request: String,
    },
    /// The running total that the conversation starts from, which the session has already counted or never spent.
    CostSoFar(f64),
    Usage(UsageReport),
    /// The agent is retrying or waiting out a limit by itself. Its next output ends the delay.
    Delayed {
        reason: String,
        until: Option<Millis>,
    },
    /// Whether commands or subagents are running outside any turn. Their tool calls and requests outlast it.
    Background(bool),
    Notice {
        variant: Variant,
        title: String,
        text: String,
    },
    /// An event that the driver does not know, as JSON.
    Unknown(String),
    TurnEnded(Result<Ending, Failure>),
    /// The last event, unless the agent was stopped: the handshake failed or the process died.
    Exited(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsageReport {
    /// Since the last report.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The conversation's running total, across resumes.
    pub total_cost_usd: Option<f64>,
    pub context_tokens: Option<u64>,
    pub context_window: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The program is missing or could not be run.
    NotStarted,
    SignedOut,
    RateLimited {
        resets_at: Option<Millis>,
    },
    Other,
}
