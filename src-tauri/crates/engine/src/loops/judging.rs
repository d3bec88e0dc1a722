//! What a turn that has ended means for the loop.

use std::sync::LazyLock;

use coppice_api::chat::TurnStatus;
use coppice_api::loops::{CheckResult, IterationDetails, IterationOutcome, LoopStatus};
use coppice_api::{ApiResult, RunId, now};
use coppice_store::loops::{Files, Message, Stage, StoredLoop, Tally};
use coppice_store::{Turn, TurnState, Tx};
use regex_lite::Regex;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::driver::{Driver, Halt, Step, at_rest};
use super::hooks::INTERRUPTED;
use super::promise::closes_with;
use super::status::{spent_in_iteration, stop, tell_user};
use crate::fail_point;
use crate::sessions::messages::tail;

const MOST_QUIET_ITERATIONS: u32 = 3;
const MOST_ERRORS_IN_A_ROW: u32 = 5;

/// Durations, times of day and the order of lines differ between two runs with the same result.
fn digest(check: &CheckResult) -> String {
    static TIMES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d+([.:]\d+)+|\d+ ?([mnuµ]?s|m|secs?|seconds?)\b").expect("the pattern is well formed")
    });
    let timeless = TIMES.replace_all(&check.output, "");
    let mut lines: Vec<_> = timeless.lines().collect();
    lines.sort_unstable();
    format!("{:?} {}", check.exit_code, hex::encode(Sha256::digest(lines.join("\n"))))
}

/// How things stand after an iteration. `files` is from before its check, which may leave files of its own.
fn tally(opening: &Tally, details: &IterationDetails, files: Option<&Files>, left: Option<Files>) -> Tally {
    let check = details.findings.check.as_ref().map(digest).or_else(|| opening.check.clone());
    let changed =
        files.is_none() || files != opening.files.as_ref() || (opening.check.is_some() && check != opening.check);
    let errored = details.iteration.outcome == Some(IterationOutcome::Errored);
    Tally {
        files: left,
        check,
        quiet: if changed { 0 } else { opening.quiet + u32::from(!errored) },
        errors: if errored { opening.errors + 1 } else { 0 },
        spent: opening.spent,
    }
}

/// Stores the judgement of `turn`, and stops the loop if that calls for it.
fn conclude(
    tx: &Tx,
    stored: &mut StoredLoop,
    turn: RunId,
    IterationDetails { mut iteration, findings }: IterationDetails,
    mut closing: Tally,
) -> ApiResult<()> {
    stored.record.status = LoopStatus::Running;
    let completed = iteration.outcome == Some(IterationOutcome::Completed);
    // A turn since then may have changed what was verified, so that turn is judged instead.
    if completed && at_rest(tx, &stored.record)?.flatten().is_none_or(|latest| latest.run_id != turn) {
        return Ok(());
    }
    (iteration.ended_at, iteration.spent) = (Some(now()), spent_in_iteration(stored));
    tx.save_iteration(&stored.record.id, iteration, &findings)?;
    (stored.stage, stored.seen) = (Stage::Due(Message { advances: true, resumes: false }), Some(turn));
    closing.spent = stored.record.spent;
    let has_more = stored.record.iteration < stored.record.max_iterations;
    if completed {
        stop(tx, stored, LoopStatus::Completed, None)?;
    } else if closing.errors >= MOST_ERRORS_IN_A_ROW {
        let cause = findings.error.unwrap_or_default();
        let reason = format!("{MOST_ERRORS_IN_A_ROW} turns in a row ended in an error. The last: {cause}");
        stop(tx, stored, LoopStatus::Failed, Some(reason))?;
    } else if closing.quiet >= MOST_QUIET_ITERATIONS && has_more {
        (stored.opening.quiet, closing.quiet) = (0, 0);
        let reason = format!(
            "{MOST_QUIET_ITERATIONS} iterations in a row changed no file and no check result. \
             Tell the agent what to do differently and resume the loop, or cancel it."
        );
        stop(tx, stored, LoopStatus::Paused, Some(reason))?;
    }
    stored.closing = Some(closing);
    Ok(())
}

impl Driver {
    pub async fn judge(&mut self) -> Step {
        let (turn, words, mut details) = self.next_ended_turn().await?;
        self.rested_at = Instant::now();
        match turn.state {
            TurnState::Ended(TurnStatus::Interrupted) => {
                return Ok(self.resume_after(turn.run_id, Message::default()).await?);
            }
            TurnState::Ended(TurnStatus::Aborted) if self.stored.excused.as_ref() != Some(&turn.run_id) => {
                return Err(Halt(LoopStatus::Paused, INTERRUPTED.to_owned()));
            }
            _ => {}
        }
        let promise = &self.stored.record.completion_promise;
        let claimed = turn.state == TurnState::Ended(TurnStatus::Ok)
            && words.as_ref().is_some_and(|words| closes_with(words, promise));
        details.findings.last_words = words.map(|words| tail(&words).to_owned());
        details.findings.error = turn.problem.map(|problem| tail(&problem.message).to_owned());
        let files = self.survey(&mut details).await;
        let mut left = files.clone();
        details.iteration.outcome = Some(match details.iteration.outcome {
            _ if details.findings.error.is_some() => IterationOutcome::Errored,
            _ if claimed => self.verify(&mut details, &mut left).await?,
            // The user has spoken since, and the evidence has yet to reach the worker.
            Some(failed @ (IterationOutcome::CheckFailed | IterationOutcome::Rejected)) => failed,
            _ => IterationOutcome::Unfinished,
        });
        let closing = tally(&self.stored.opening, &details, files.as_ref(), left);
        let goes_on = !claimed && closing.quiet < MOST_QUIET_ITERATIONS && closing.errors < MOST_ERRORS_IN_A_ROW;
        let engine = self.engine.clone();
        let concluded = move |tx: &Tx, stored: &mut StoredLoop| {
            conclude(tx, stored, turn.run_id, details, closing)?;
            match stored.record.status {
                LoopStatus::Running => Ok(()),
                _ => tell_user(tx, &mut stored.record, engine.wants_notifications()),
            }
        };
        Ok(if goes_on { self.note(concluded).await } else { self.commit(concluded).await }?)
    }

    /// With the agent's final message, and the iteration as it stands.
    async fn next_ended_turn(&mut self) -> ApiResult<(Turn, Option<String>, IterationDetails)> {
        let adopted = self.stored.stage == Stage::Adopted;
        let (record, passed_over) = (self.stored.record.clone(), self.stored.seen.clone().filter(|_| adopted));
        let ended = self.engine.when_settled(move |db| {
            let Some(turn) = at_rest(db, &record)?.flatten().filter(|turn| Some(&turn.run_id) != passed_over.as_ref())
            else {
                return Ok(None);
            };
            Ok(Some((turn, db.final_message(record.worker())?, db.iteration(&record.id, record.iteration)?)))
        });
        let ended = ended.await?;
        if adopted {
            let taken_up = self.note(|_, stored| {
                (stored.stage, stored.record.reason) = (Stage::Working, None);
                Ok(())
            });
            taken_up.await?;
        }
        Ok(ended)
    }

    /// Records the files, and puts what the iteration has changed into `details`.
    pub async fn survey(&mut self, IterationDetails { iteration, findings }: &mut IterationDetails) -> Option<Files> {
        let files = self.record_files().await;
        let changes = match (&files, self.stored.opening.files.clone()) {
            (Ok(now), Some(then)) => self.changes(&then.tree, &now.tree).await.map_err(|error| error.message),
            (Ok(_), None) => Err("The files could not be recorded as the iteration began.".to_owned()),
            (Err(error), _) => Err(error.message.clone()),
        };
        findings.diff_problem = changes.as_ref().err().cloned();
        let changes = changes.unwrap_or_default();
        (iteration.files, iteration.added, iteration.removed) = (changes.files, changes.added, changes.removed);
        findings.diffs = changes.diffs;
        files.ok()
    }

    pub async fn changes(&mut self, from: &str, to: &str) -> ApiResult<coppice_git::Changes> {
        Ok(self.site().await?.recorder.changes(from, to).await?)
    }

    /// Keeps `files` up with what the check leaves.
    async fn verify(&mut self, details: &mut IterationDetails, files: &mut Option<Files>) -> Step<IterationOutcome> {
        (details.iteration.outcome, details.iteration.ended_at) = (None, None);
        (details.findings.check, details.findings.verdict) = (None, None);
        if let Some(check) = self.stored.record.check.clone() {
            self.show_verifying(details).await?;
            fail_point("loop.verifying");
            let session = self.session().await?;
            let shown_in = self.stored.record.worker();
            let result = self.engine.run_check(&session, &check, self.stored.projects_check, shown_in).await?;
            *files = self.record_files().await.ok();
            if details.findings.check.insert(result).failure.is_some() {
                return Ok(IterationOutcome::CheckFailed);
            }
        }
        if let Some(agent) = self.stored.record.verifier.clone() {
            self.show_verifying(details).await?;
            if !details.findings.verdict.insert(self.ask_verifier(&agent).await?).verified {
                return Ok(IterationOutcome::Rejected);
            }
        }
        Ok(IterationOutcome::Completed)
    }

    async fn show_verifying(&mut self, details: &IterationDetails) -> ApiResult<()> {
        let IterationDetails { iteration, findings } = details.clone();
        let shown = self.note(move |tx, stored| {
            stored.record.status = LoopStatus::Verifying;
            Ok(tx.save_iteration(&stored.record.id, iteration, &findings)?)
        });
        shown.await
    }
}
