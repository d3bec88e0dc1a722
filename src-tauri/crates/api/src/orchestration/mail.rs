use macro_rules_attribute::apply;

use super::{Dispatch, Task};
use crate::{GateId, GraphId, MailId, Millis, Seq, TaskId, TeamId};

#[apply(record)]
pub struct Mail {
    pub id: MailId,
    pub run: Option<GraphId>,
    pub kind: MailKind,
    pub from: String,
    pub to: String,
    pub text: String,
    pub state: MailState,
    /// A question that has had no reply.
    pub open: bool,
    pub reply_to: Option<MailId>,
    pub created_at: Millis,
}

#[apply(word)]
pub enum MailKind {
    Message,
    Question,
    Reply,
    /// How an attempt ended.
    Result,
    /// A gate's resolution.
    Decision,
}

#[apply(word)]
pub enum MailState {
    Pending,
    Delivered,
    /// Its recipient was closed first.
    Withdrawn,
}

#[apply(tool)]
pub struct SendMail {
    /// A session's key, a terminal, `coordinator` or `user`. In a team, also a member's name, or `*` for all.
    pub to: String,
    pub text: String,
    /// For the user, when more than one live team has a member of that name.
    #[schemars(skip)]
    pub team_run_id: Option<TeamId>,
    #[schemars(skip)]
    pub from: Option<String>,
}

#[apply(tool)]
pub struct AskQuestion {
    pub text: String,
    /// A session's key, a member's name, `coordinator` or `user`. Default: whoever started the caller.
    pub to: Option<String>,
    #[schemars(skip)]
    pub from: Option<String>,
}

#[apply(tool)]
pub struct ReplyToQuestion {
    /// The question's id.
    pub id: MailId,
    pub text: String,
}

#[apply(record)]
pub struct MailSent {
    pub id: MailId,
}

#[apply(params)]
pub struct MailList {
    /// Default: the caller.
    pub to: Option<String>,
}

#[apply(params)]
pub struct RunMail {
    pub run: GraphId,
    /// Only mail that is older than this piece.
    pub before: Option<MailId>,
}

#[apply(record)]
pub struct MailPage {
    pub mail: Vec<Mail>,
}

#[apply(record)]
pub struct Gate {
    pub id: GateId,
    pub run: GraphId,
    pub task: Option<TaskId>,
    pub from: String,
    pub question: String,
    pub options: Vec<String>,
    /// Absent while it is open.
    pub resolution: Option<String>,
    pub created_at: Millis,
}

#[apply(tool)]
pub struct GateCreate {
    pub question: String,
    /// Choices to offer. The user may also answer in their own words.
    pub options: Option<Vec<String>>,
    /// The task that waits. Default: a worker's own.
    pub task: Option<TaskId>,
    /// Needed only when there is no task.
    pub run: Option<GraphId>,
}

#[apply(params)]
pub struct GateResolve {
    pub gate: GateId,
    pub resolution: String,
}

#[apply(record)]
pub struct OneGate {
    pub gate: Gate,
}

#[apply(params)]
pub struct InboxShow {}

/// Cancelled runs are left out.
#[apply(record)]
pub struct Inbox {
    pub gates: Vec<Gate>,
    pub questions: Vec<Mail>,
    pub stalled: Vec<Dispatch>,
    pub failed: Vec<Task>,
    pub seq: Seq,
}
