use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::projects::AllowRule;
use crate::transcript::FileDiff;
use crate::{ApprovalId, Empty, RunId, SessionKey};

methods! {
    /// Every approval and question that waits for the user, oldest first.
    "approvals.list": ApprovalsList => Approvals;
    /// Answers one. `always` also adds its `rule` to the project.
    "approvals.answer": ApprovalsAnswer => Empty;
}

#[apply(record)]
pub struct Approval {
    pub id: ApprovalId,
    pub session_key: SessionKey,
    pub run_id: Option<RunId>,
    pub request: ApprovalRequest,
    /// What `always` would add; without it, `always` allows only this once.
    pub rule: Option<AllowRule>,
    /// Absent while it waits.
    pub outcome: Option<ApprovalOutcome>,
    pub answers: Option<Vec<Vec<String>>>,
}

#[apply(tagged)]
pub enum ApprovalRequest {
    Command {
        command: String,
        #[cfg_attr(test, ts(optional))]
        reason: Option<String>,
    },
    /// `paths` has every file that would be written, moved or deleted.
    Edit {
        paths: Vec<PathBuf>,
        diffs: Vec<FileDiff>,
    },
    /// `name` is stable enough for an allow rule; `detail` says what this use would do.
    Tool {
        name: String,
        detail: String,
    },
    /// Allowing it leaves plan mode. `plan` is Markdown.
    Plan {
        plan: String,
    },
    Questions {
        questions: Vec<Question>,
    },
}

/// The user may also answer in their own words.
#[apply(record)]
pub struct Question {
    pub text: String,
    pub header: Option<String>,
    pub multiple: bool,
    pub options: Vec<QuestionOption>,
}

#[apply(record)]
pub struct QuestionOption {
    pub label: String,
    pub description: Option<String>,
}

#[apply(word)]
pub enum Decision {
    Allow,
    Always,
    Deny,
}

#[apply(word)]
pub enum ApprovalOutcome {
    Allowed,
    Always,
    Denied,
    /// The agent took it back, or its turn ended first.
    Withdrawn,
}

#[apply(params)]
pub struct ApprovalsList {}

#[apply(record)]
pub struct Approvals {
    pub approvals: Vec<Approval>,
}

#[apply(params)]
pub struct ApprovalsAnswer {
    pub id: ApprovalId,
    pub decision: Decision,
    /// For questions, with `allow`: one list of labels or free text for each, in order.
    pub answers: Option<Vec<Vec<String>>>,
}
