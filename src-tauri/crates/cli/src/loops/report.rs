//! Loops and iterations, for people.

use coppice_api::loops::{Iteration, IterationDetails, IterationOutcome, Loop, LoopDetails, LoopStatus};

use crate::names::short;
use crate::output::{indented, plain, span, spending, table};
use crate::transcript::diffs;

fn status(record: &Loop) -> String {
    match record.status {
        LoopStatus::Completed if record.unverified => "completed (unverified)".to_owned(),
        status => status.to_string(),
    }
}

pub fn summary(record: &Loop) -> String {
    let Loop { id, title, iteration, max_iterations, .. } = record;
    let (time, spent) = (span(record.elapsed_ms()), spending(record.spent));
    let reason = record.reason.as_ref().map(|reason| format!("{reason}\n")).unwrap_or_default();
    let next = match record.status {
        LoopStatus::Paused => format!("Carry on with `coppice loop resume {id}`."),
        LoopStatus::Failed | LoopStatus::Exhausted => format!("See what it did with `coppice loop show {id}`."),
        _ => String::new(),
    };
    format!(
        "\"{title}\" is {}: iteration {iteration} of {max_iterations}, {time}, {spent}.\n{reason}{next}",
        status(record)
    )
}

pub fn list(loops: &[Loop]) -> String {
    let row = |record: &Loop| {
        let count = format!("{}/{}", record.iteration, record.max_iterations);
        [record.id.to_string(), status(record), count, short(&record.session_key).to_owned(), record.title.clone()]
    };
    match loops.is_empty() {
        true => "No loops. Start one with `coppice loop \"a task\"`.".to_owned(),
        false => table(["ID", "STATUS", "ITERATION", "SESSION", "TASK"], loops.iter().map(row)),
    }
}

pub fn outcome(iteration: &Iteration) -> &'static str {
    match iteration.outcome {
        None => "under way",
        Some(IterationOutcome::Unfinished) => "not done yet",
        Some(IterationOutcome::Errored) => "ended in an error",
        Some(IterationOutcome::CheckFailed) => "check failed",
        Some(IterationOutcome::Rejected) => "rejected by the verifier",
        Some(IterationOutcome::Completed) => "done",
        Some(IterationOutcome::Stopped) => "stopped",
    }
}

pub fn changes(Iteration { files, added, removed, .. }: &Iteration) -> String {
    match files {
        0 => "no change".to_owned(),
        1 => format!("1 file +{added} -{removed}"),
        _ => format!("{files} files +{added} -{removed}"),
    }
}

pub fn history(LoopDetails { r#loop, iterations, .. }: &LoopDetails) -> String {
    let row = |iteration: &Iteration| {
        let time = span(iteration.ended_at.unwrap_or_else(coppice_api::now) - iteration.started_at);
        [
            iteration.number.to_string(),
            outcome(iteration).to_owned(),
            changes(iteration),
            time,
            spending(iteration.spent),
        ]
    };
    let rows = table(["N", "OUTCOME", "CHANGES", "TIME", "COST"], iterations.iter().map(row));
    format!("{}\n\n{rows}", summary(r#loop).trim_end())
}

pub fn iteration(IterationDetails { iteration, findings }: &IterationDetails) -> String {
    let section = |heading: &str, text: &str| format!("\n{heading}\n{}", indented(&plain(text), "  "));
    let check = findings
        .check
        .as_ref()
        .map(|check| section(check.failure.as_deref().unwrap_or("The check passed."), &check.output));
    let verdict = findings.verdict.as_ref().map(|verdict| {
        section(if verdict.verified { "The verifier accepted it:" } else { "The verifier rejected it:" }, &verdict.text)
    });
    let sections = [
        findings.last_words.as_ref().map(|words| section("The agent said:", words)),
        findings.error.as_ref().map(|error| section("The turn failed:", error)),
        check,
        verdict,
        findings.diff_problem.as_ref().map(|problem| section("The changes are not known:", problem)),
        Some(format!("\n{}", diffs(&findings.diffs))),
    ];
    format!(
        "Iteration {}: {}, {}, {}. Its transcript: `coppice log {}`\n{}",
        iteration.number,
        outcome(iteration),
        changes(iteration),
        spending(iteration.spent),
        short(&iteration.session_key),
        sections.into_iter().flatten().collect::<String>()
    )
}
