use macro_rules_attribute::apply;

use crate::orchestration::Spent;
use crate::transcript::FileDiff;
use crate::{ImageId, LoopId, Millis, Seq, SessionKey};

methods! {
    /// Starts a loop at iteration 1. Its prompt is sent as soon as the session is free.
    "loops.start": LoopsStart => OneLoop;
    /// The live loop that a session belongs to, or `null`.
    "loops.get": LoopsGet => LiveLoop;
    /// Every loop, ended ones too, oldest first.
    "loops.list": LoopsList => Loops;
    /// A loop with its prompt and iterations.
    "loops.show": LoopsShow => LoopDetails;
    /// One iteration's last words, diff, check output and verdict.
    "loops.iteration": LoopsIteration => IterationDetails;
    /// Moves a loop to another session. It goes on when that session's next turn ends, or on `loops.resume`.
    "loops.rebind": LoopsRebind => OneLoop;
    /// Lets the turn under way finish, stops any verification, and sends nothing more.
    "loops.pause": LoopsPause => OneLoop;
    /// Carries on with a loop that is paused, or has been rebound.
    "loops.resume": LoopsResume => OneLoop;
    /// Ends a loop and its turn. The work stays.
    "loops.cancel": LoopsCancel => OneLoop;
}

#[apply(record)]
pub struct Loop {
    pub id: LoopId,
    /// The session whose tab shows the loop.
    pub session_key: SessionKey,
    /// With `reset`, the child session of the present iteration.
    pub worker_key: Option<SessionKey>,
    /// The prompt's first line.
    pub title: String,
    pub iteration: u32,
    pub status: LoopStatus,
    /// Why it is paused or waiting, or has ended without completing.
    pub reason: Option<String>,
    /// It has paused itself, and waits for the user.
    pub needs_user: bool,
    pub strategy: LoopStrategy,
    pub completion_promise: String,
    pub check: Option<String>,
    pub verifier: Option<String>,
    /// It has no check and no verifier, so completion is the agent's word alone.
    pub unverified: bool,
    pub max_iterations: u32,
    pub max_minutes: f64,
    pub max_tokens: Option<u64>,
    /// Time spent running, apart from that since `runningSince`.
    pub active_ms: Millis,
    pub running_since: Option<Millis>,
    /// By the worker and the verifier together.
    pub spent: Spent,
    pub created_at: Millis,
}

#[apply(word)]
pub enum LoopStatus {
    Running,
    Verifying,
    Paused,
    Completed,
    Failed,
    /// It has reached one of its caps.
    Exhausted,
    Cancelled,
}

impl LoopStatus {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Verifying)
    }

    pub fn is_live(self) -> bool {
        self.is_active() || self == Self::Paused
    }
}

impl Loop {
    /// The session that does the work at present.
    pub fn worker(&self) -> &SessionKey {
        self.worker_key.as_ref().unwrap_or(&self.session_key)
    }

    pub fn elapsed_ms(&self) -> Millis {
        self.active_ms + self.running_since.map_or(0, |since| (crate::now() - since).max(0))
    }
}

#[apply(word)]
#[derive(Default)]
pub enum LoopStrategy {
    /// Every iteration is in one conversation.
    #[default]
    Continue,
    /// Each later iteration gets a fresh child session in the same folder.
    Reset,
}

#[apply(record)]
pub struct Iteration {
    pub number: u32,
    /// The session that holds its transcript.
    pub session_key: SessionKey,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    /// Absent while it is under way.
    pub outcome: Option<IterationOutcome>,
    /// How many files it changed, and how many lines.
    pub files: u32,
    pub added: u32,
    pub removed: u32,
    pub spent: Spent,
}

#[apply(word)]
pub enum IterationOutcome {
    /// The agent did not claim completion.
    Unfinished,
    /// The turn ended in an error.
    Errored,
    CheckFailed,
    /// The verifier did not accept the work.
    Rejected,
    Completed,
    /// The loop ended first.
    Stopped,
}

#[apply(record)]
#[derive(Default)]
pub struct Findings {
    /// The end of the agent's final message.
    pub last_words: Option<String>,
    /// Why the turn failed.
    pub error: Option<String>,
    pub check: Option<CheckResult>,
    pub verdict: Option<Verdict>,
    /// At most 1 MiB of patches, of at most 1,000 files.
    pub diffs: Vec<FileDiff>,
    /// Why the changes are not known.
    pub diff_problem: Option<String>,
}

#[apply(record)]
pub struct CheckResult {
    pub exit_code: Option<i32>,
    /// How it failed. Absent when it passed.
    pub failure: Option<String>,
    /// The last 16 KiB.
    pub output: String,
}

#[apply(record)]
pub struct Verdict {
    /// The session that holds the verifier's transcript.
    pub session_key: SessionKey,
    pub verified: bool,
    /// The end of its final message.
    pub text: String,
}

/// How a loop runs. The fields are those of `loops.start`.
#[apply(params)]
#[derive(Default)]
pub struct LoopOptions {
    pub max_iterations: Option<u32>,
    pub strategy: Option<LoopStrategy>,
    pub completion_promise: Option<String>,
    pub check: Option<String>,
    pub verifier: Option<String>,
    pub max_minutes: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[apply(params)]
pub struct LoopsStart {
    pub session_key: SessionKey,
    /// At most 256 KiB.
    pub prompt: String,
    pub images: Option<Vec<ImageId>>,
    /// The draft that `prompt` came from, removed in the same commit.
    pub draft_id: Option<String>,
    /// Default 100, or 500 with a verifier.
    pub max_iterations: Option<u32>,
    pub strategy: Option<LoopStrategy>,
    /// The word in `<promise>DONE</promise>`.
    pub completion_promise: Option<String>,
    /// A shell command that must exit 0. Default: the project's, which must be trusted. `""` means none.
    pub check: Option<String>,
    /// The id of an agent that must accept the work once the check passes.
    pub verifier: Option<String>,
    /// Of running time. Default 480.
    pub max_minutes: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[apply(record)]
pub struct OneLoop {
    pub r#loop: Loop,
}

#[apply(params)]
pub struct LoopsGet {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct LiveLoop {
    #[serialize_always]
    #[cfg_attr(test, ts(optional = false))]
    pub r#loop: Option<Loop>,
}

#[apply(params)]
#[derive(Default)]
pub struct LoopsList {
    /// Only this session's.
    pub session_key: Option<SessionKey>,
}

#[apply(record)]
pub struct Loops {
    pub loops: Vec<Loop>,
    pub seq: Seq,
}

#[apply(params)]
pub struct LoopsShow {
    pub id: LoopId,
}

#[apply(record)]
pub struct LoopDetails {
    pub r#loop: Loop,
    pub prompt: String,
    pub iterations: Vec<Iteration>,
    pub seq: Seq,
}

#[apply(params)]
pub struct LoopsIteration {
    pub id: LoopId,
    pub number: u32,
}

#[apply(record)]
pub struct IterationDetails {
    pub iteration: Iteration,
    pub findings: Findings,
}

#[apply(params)]
pub struct LoopsRebind {
    pub id: LoopId,
    pub session_key: SessionKey,
}

#[apply(params)]
pub struct LoopsPause {
    pub id: LoopId,
}

#[apply(params)]
pub struct LoopsResume {
    pub id: LoopId,
}

#[apply(params)]
pub struct LoopsCancel {
    pub id: LoopId,
}
