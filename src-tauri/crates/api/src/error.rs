use std::fmt::Display;

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

pub type ApiResult<T> = Result<T, ApiError>;

/// What a program branches on.
#[apply(word)]
pub enum Code {
    Unauthorized,
    Forbidden,
    UnknownMethod,
    InvalidParams,
    NotFound,
    LimitExceeded,
    ContractMismatch,
    RequestMismatch,
    /// The subject is not in a state that allows the call.
    InvalidState,
    /// A settings file has a mistake.
    InvalidConfig,
    /// `data.stage` says how far the start got.
    StartFailed,
    InstallFailed,
    NotARepository,
    NoCommits,
    /// Git refused, and the message carries its reason.
    GitFailed,
    /// The project's commands have not been trusted as they now stand.
    Untrusted,
    /// Ask the user, and call again with `confirm`.
    ConfirmationRequired,
    /// `gh` is missing or refused, and the message carries its reason.
    GithubFailed,
    TaskNotFound,
    TaskNotStartable,
    InjectRejected,
    /// `data.cycle` lists the tasks.
    DependencyCycle,
    InvalidTransition,
    /// A team's stored state is malformed.
    TeamStateInvalid,
    /// No engine could be reached, or it stopped before it answered.
    EngineUnavailable,
    RuntimeError,
}

#[apply(record)]
pub struct ApiError {
    pub code: Code,
    pub message: String,
    /// `nextSteps`, a list of strings, says how to recover.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[cfg_attr(test, ts(type = "{ nextSteps?: string[]; [field: string]: unknown }"))]
    pub data: Map<String, Value>,
}

/// A cause and what to do about it, as stored on a record.
#[apply(record)]
pub struct Problem {
    pub message: String,
    pub next_steps: Vec<String>,
}

impl ApiError {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Map::new() }
    }

    /// For the truly unexpected alone.
    pub fn runtime(cause: impl Display) -> Self {
        Self::new(Code::RuntimeError, cause.to_string())
    }

    pub fn data(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.data.insert(name.to_owned(), value.into());
        self
    }

    pub fn next_step(mut self, step: impl Into<String>) -> Self {
        if let Value::Array(steps) = self.data.entry("nextSteps").or_insert_with(|| Value::Array(Vec::new())) {
            steps.push(step.into().into());
        }
        self
    }

    pub fn next_steps(&self) -> impl Iterator<Item = &str> {
        self.data.get("nextSteps").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }
}

impl Display for ApiError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

impl Problem {
    pub fn new(message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { message: message.into(), next_steps: vec![next_step.into()] }
    }

    pub fn into_error(self, code: Code) -> ApiError {
        self.next_steps.into_iter().fold(ApiError::new(code, self.message), ApiError::next_step)
    }
}

impl From<ApiError> for Problem {
    fn from(error: ApiError) -> Self {
        Self { next_steps: error.next_steps().map(str::to_owned).collect(), message: error.message }
    }
}
