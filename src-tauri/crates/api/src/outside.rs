use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::sessions::SessionCreated;
use crate::{Empty, Millis, SessionKey};

methods! {
    /// Stops a session's agent, and gives the command that carries on in its maker's own CLI.
    "sessions.handOver": SessionsHandOver => HandedOver;
    /// The latest 50 conversations in `cwd` that Claude Code or Codex has saved, and that no session has.
    "agents.conversations": AgentsConversations => Conversations;
    /// Makes a session of a conversation that was begun in the agent's own CLI. It works in `cwd` itself.
    "sessions.adopt": SessionsAdopt => SessionCreated;
    /// Opens a session's folder, or a file in it, in the user's editor or file manager.
    "files.open": FilesOpen => Empty;
    /// The 20 files under `cwd` whose paths best match `query`. Ignored files are left out.
    "files.complete": FilesComplete => Completions;
    /// Stores a file of at most 20 MiB, for a message to name.
    "files.add": FilesAdd => FileAdded;
}

#[apply(params)]
pub struct SessionsHandOver {
    pub key: SessionKey,
}

#[apply(record)]
pub struct HandedOver {
    pub cwd: PathBuf,
    pub command: Vec<String>,
}

#[apply(params)]
pub struct AgentsConversations {
    pub cwd: PathBuf,
}

#[apply(record)]
pub struct Conversations {
    pub conversations: Vec<Conversation>,
}

#[apply(record)]
pub struct Conversation {
    pub agent_id: String,
    pub id: String,
    pub title: String,
    pub updated_at: Millis,
}

#[apply(params)]
pub struct SessionsAdopt {
    pub agent_id: String,
    pub cwd: PathBuf,
    /// The agent's own id for it.
    pub conversation: String,
    pub select: Option<bool>,
}

#[apply(params)]
pub struct FilesOpen {
    pub session_key: SessionKey,
    /// From the top of the checkout.
    pub path: Option<PathBuf>,
    pub with: Opener,
}

#[apply(word)]
pub enum Opener {
    Editor,
    FileManager,
}

#[apply(params)]
pub struct FilesComplete {
    pub cwd: PathBuf,
    pub query: String,
}

#[apply(record)]
pub struct Completions {
    pub paths: Vec<String>,
}

#[apply(params)]
pub struct FilesAdd {
    pub name: String,
    /// Base64.
    pub data: String,
}

#[apply(record)]
pub struct FileAdded {
    pub path: PathBuf,
}
