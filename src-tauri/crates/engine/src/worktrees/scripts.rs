//! Runs a project's shell commands in a worktree.

use std::time::Duration;

use coppice_api::worktrees::{Worktree, WorktreeEvent};
use coppice_api::{ApiResult, ItemId, WorktreeId};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::Engine;

const OUTPUT_LIMIT: usize = 256 << 20;
const TAIL_BYTES: usize = 16 << 10;
const BATCH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub(super) enum Script {
    Setup,
    Check,
    Teardown,
}

/// Who sees the output as it comes.
#[derive(Clone)]
pub(super) enum Audience {
    Transcript(ItemId),
    Script(WorktreeId),
    Merge(WorktreeId),
}

pub(super) struct Ran {
    pub exit_code: Option<i32>,
    /// How it failed, as a sentence.
    pub failure: Option<String>,
    /// The end of the output.
    pub output: String,
}

impl Ran {
    pub fn complaint(&self) -> Option<String> {
        self.failure.as_ref().map(|failure| format!("{failure}\n{}", self.output).trim_end().to_owned())
    }
}

fn variables(worktree: &Worktree) -> Vec<(String, String)> {
    let variables = [
        ("COPPICE_PORT", worktree.port.map(|port| port.to_string())),
        ("COPPICE_WORKTREE", Some(worktree.path.to_string_lossy().into_owned())),
        ("COPPICE_WORKTREE_NAME", Some(worktree.name.clone())),
        ("COPPICE_PROJECT", Some(worktree.repo_root.to_string_lossy().into_owned())),
    ];
    variables.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..]
}

impl Engine {
    pub(crate) async fn worktree_env(&self, id: &WorktreeId) -> ApiResult<Vec<(String, String)>> {
        Ok(variables(&self.stored_worktree(id).await?.record))
    }

    pub(super) async fn run_script(&self, worktree: &Worktree, name: Script, script: &str, audience: Audience) -> Ran {
        let (name, minutes) = match name {
            Script::Setup => ("setup", 60),
            Script::Check => ("check", 60),
            Script::Teardown => ("teardown", 10),
        };
        let command = self.runner_for(&worktree.repo_root).shell(script).cwd(&worktree.path).envs(variables(worktree));
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let command = command.timeout(Duration::from_secs(minutes * 60)).output_limit(OUTPUT_LIMIT);
        let ended = CancellationToken::new();
        let run = async {
            let _ends = ended.drop_guard_ref();
            command.stream(move |text| drop(sender.send(text.to_owned()))).await
        };
        let show = async {
            let mut output = String::new();
            while let Some(mut text) = pieces.recv().await {
                text.extend(std::iter::from_fn(|| pieces.try_recv().ok()));
                output = tail(&(output + tail(&text))).to_owned();
                self.show_output(audience.clone(), text).await;
                ended.run_until_cancelled(tokio::time::sleep(BATCH_INTERVAL)).await;
            }
            output
        };
        let (status, output) = tokio::join!(run, show);
        let failure = match &status {
            Ok(status) => (!status.success()).then(|| format!("The {name} command failed ({status}).")),
            Err(error) => Some(format!("The {name} command failed: {error}")),
        };
        Ran { exit_code: status.ok().and_then(|status| status.code()), failure, output }
    }

    async fn show_output(&self, audience: Audience, text: String) {
        let shown = self.store.write_unsynced(move |tx| {
            match audience {
                Audience::Transcript(item) => tx.append_to_item(item, &text)?,
                Audience::Script(id) => tx.record_worktree(WorktreeEvent::Output { id, text: tail(&text).into() }),
                Audience::Merge(id) => tx.record_worktree(WorktreeEvent::MergeOutput { id, text: tail(&text).into() }),
            }
            Ok(())
        });
        if let Err(error) = shown.await {
            tracing::warn!(%error, "output was not stored");
        }
    }
}
