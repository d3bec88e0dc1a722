//! Tells what kind of failure an agent's words describe.

use std::sync::LazyLock;

use coppice_api::Millis;
use coppice_process::ProcessError;
use regex_lite::Regex;

use crate::{Definition, Failure, FailureKind};

static LIMITED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b429\b|rate.?limit|usage limit|too many requests|resource.exhausted"));
static SIGNED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b401\b|unauthori[sz]ed|authentication.(required|failed|error)|not (logged|signed) in|invalid.api.key|api key is missing",
    )
});
static WAIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:try again|retry) (?:in|after) ([\d.]+) ?(ms|s|m|h)"));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){source}")).expect("the pattern is valid")
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn other(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Other, message)
    }

    pub(crate) fn from_text(message: &str) -> Self {
        let kind = if LIMITED.is_match(message) {
            FailureKind::RateLimited { resets_at: reset_time(message) }
        } else if SIGNED_OUT.is_match(message) {
            FailureKind::SignedOut
        } else {
            FailureKind::Other
        };
        Self::new(kind, message)
    }

    pub(crate) fn signed_out(agent: &Definition) -> Self {
        Self::new(FailureKind::SignedOut, format!("{} is not signed in.", agent.name))
    }

    pub(crate) fn turn_is_over() -> Self {
        Self::other("The turn is already over.")
    }
}

fn reset_time(message: &str) -> Option<Millis> {
    let (_, [amount, unit]) = WAIT.captures(message)?.extract();
    let unit = match unit.to_lowercase().as_str() {
        "ms" => 1.0,
        "s" => 1e3,
        "m" => 60e3,
        _ => 3600e3,
    };
    coppice_api::now().checked_add((amount.parse::<f64>().ok()? * unit) as Millis)
}

impl From<ProcessError> for Failure {
    fn from(error: ProcessError) -> Self {
        Self::new(FailureKind::NotStarted, error.to_string())
    }
}
