//! Runs, their graphs of tasks, the workers that do them, and the mail and gates between all of these.
//!
//! A handle names who is meant: a session's key, a terminal (`term_…`), `user` or, in a team, a member's name.

mod mail;
mod runs;
mod tasks;
mod workers;

use macro_rules_attribute::apply;
pub use mail::*;
pub use runs::*;
pub use tasks::*;
pub use workers::*;

use crate::teams::TeamStatus;
use crate::{Empty, GraphId, TaskId, TeamId};

/// The handle of the person at the window.
pub const USER: &str = "user";

methods! {
    /// Makes a run, and the branch that its tasks merge into.
    "orchestration.runCreate": RunCreate => OneRun;
    /// Makes a run with all its tasks from the text of a plan file.
    "orchestration.runLoad": RunLoad => LoadedRun;
    /// Makes a run, and starts a coordinator that splits its objective into tasks. No worker starts before `runStart`.
    "orchestration.runPlan": RunPlan => OneRun;
    /// Hands the run to the scheduler, or changes how it is scheduled.
    "orchestration.runStart": RunStart => Empty;
    /// Stops the run's workers where they are, and starts no more.
    "orchestration.runPause": RunPause => OneRun;
    /// Carries on after a pause. A budget that is used up is granted again.
    "orchestration.runResume": RunResume => OneRun;
    /// Ends the run for good, and archives its workers. Its branch keeps what was merged.
    "orchestration.runCancel": RunCancel => OneRun;
    /// Removes the records of a run that has no live dispatch. Its branch and archived workers stay.
    "orchestration.runForget": RunForget => Empty;
    /// Every run, oldest first.
    "orchestration.runList": RunList => Runs;
    /// A run with its tasks, attempts, mail and gates, as of one sequence number.
    "orchestration.runShow": RunShow => RunDetails;
    /// Adds a task. A session's `check` needs the approval that running it would.
    "orchestration.taskCreate": TaskCreate => OneTask;
    /// Changes a task that is neither dispatched nor completed.
    "orchestration.taskEdit": TaskEdit => OneTask;
    /// Removes a task that is neither dispatched nor completed. Its dependents no longer wait for it.
    "orchestration.taskRemove": TaskRemove => Empty;
    /// Marks a task `completed` or `failed`, which settles a live dispatch, or retries a failed one with `ready`.
    "orchestration.taskUpdate": TaskUpdate => OneTask;
    /// A run's tasks, oldest first.
    "orchestration.taskList": TaskList => Tasks;
    /// For a team's member: takes a ready task, and brings its worktree up to the run's branch.
    "orchestration.taskClaim": TaskClaim => Claimed;
    /// Gives a ready task to a terminal or a session that already exists.
    "orchestration.dispatch": DispatchTask => OneDispatch;
    /// A task's latest dispatch, or `null`.
    "orchestration.dispatchShow": DispatchShow => LatestDispatch;
    /// Starts a session in a new worktree to do a ready task.
    "orchestration.workerStart": WorkerStart => Receipt;
    /// Says how the caller's task is going. It wakes nobody.
    "orchestration.workerProgress": WorkerProgress => Empty;
    /// Reports on the caller's task, whose work is then checked and merged.
    /// A team's lead that holds no task reports on the objective, which winds the team down.
    "orchestration.workerDone": WorkerDone => Empty;
    /// Ends an attempt as failed, and answers once its worker is archived.
    "orchestration.workerStop": WorkerStop => Empty;
    /// Gives the task back without counting the attempt, and answers once its worker is archived.
    "orchestration.workerRelease": WorkerRelease => Empty;
    /// Ends an attempt as failed, and answers without waiting for its worker to stop.
    "orchestration.workerAbandon": WorkerAbandon => Empty;
    /// Stores mail of at most 256 KiB. A session gets it as its next turn.
    "orchestration.send": SendMail => MailSent;
    /// Sends a question, whose reply comes back as mail.
    "orchestration.ask": AskQuestion => MailSent;
    /// Replies to a question.
    "orchestration.reply": ReplyToQuestion => MailSent;
    /// The latest 200 pieces of mail for one handle, oldest first.
    "orchestration.mailList": MailList => MailPage;
    /// A run's mail, 200 pieces at a time: the newest page, oldest first.
    "orchestration.runMail": RunMail => MailPage;
    /// Asks the user for a decision. A task that it names does not start, or merge, until then.
    "orchestration.gateCreate": GateCreate => OneGate;
    /// Decides a gate. The session that asked gets the decision as mail.
    "orchestration.gateResolve": GateResolve => OneGate;
    /// All that waits for the user, in every run.
    "orchestration.inbox": InboxShow => Inbox;
}

#[apply(events)]
pub enum OrchestrationEvent {
    #[serde(rename = "run.changed")]
    RunChanged { run: Run },
    /// Worth a desktop notification, unless the settings turn those off.
    #[serde(rename = "run.attention")]
    RunAttention { run: GraphId, title: String, message: String },
    #[serde(rename = "run.forgotten")]
    RunForgotten { id: GraphId },
    #[serde(rename = "task.changed")]
    TaskChanged { task: Task },
    #[serde(rename = "task.removed")]
    TaskRemoved { run: GraphId, id: TaskId },
    #[serde(rename = "dispatch.changed")]
    DispatchChanged { dispatch: Dispatch },
    #[serde(rename = "mail.changed")]
    MailChanged { mail: Mail },
    #[serde(rename = "gate.changed")]
    GateChanged { gate: Gate },
    /// `teams.get` has the rest.
    #[serde(rename = "team.changed")]
    TeamChanged { team_run_id: TeamId, status: TeamStatus },
}
