use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::{LoopId, Millis, SessionKey, WorktreeId};

methods! {
    /// The latest 200 notices, oldest first. The window shows each new one as a toast.
    "notices.list": NoticesList => Notices;
}

#[apply(params)]
pub struct NoticesList {}

#[apply(record)]
pub struct Notices {
    pub notices: Vec<Notice>,
}

#[apply(record)]
pub struct Notice {
    pub title: String,
    pub message: String,
    pub variant: Variant,
    pub session_key: Option<SessionKey>,
    pub action: Option<NoticeAction>,
    pub created_at: Millis,
}

#[apply(word)]
pub enum Variant {
    Info,
    Success,
    Warning,
    Error,
}

/// The next step that a notice offers as a button.
#[apply(tagged)]
pub enum NoticeAction {
    /// Show `projects.inspect` for `cwd`, then call `projects.trust`.
    Trust { cwd: PathBuf },
    /// Call `chat.continue` for the notice's session.
    Continue,
    /// Call `worktrees.repair`.
    Repair { worktree_id: WorktreeId },
    /// Call `loops.resume`.
    ResumeLoop { id: LoopId },
    /// Offer a command to copy into a terminal, such as the one that signs in.
    Command { command: String },
}

impl Notice {
    pub fn new(variant: Variant, title: impl Into<String>, message: impl Into<String>) -> Self {
        let (title, message) = (title.into(), message.into());
        Self { title, message, variant, session_key: None, action: None, created_at: crate::now() }
    }

    pub fn about(self, session_key: &SessionKey) -> Self {
        Self { session_key: Some(session_key.clone()), ..self }
    }

    pub fn offering(self, action: NoticeAction) -> Self {
        Self { action: Some(action), ..self }
    }
}
