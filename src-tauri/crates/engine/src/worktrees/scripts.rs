//! Runs a project's shell commands.

use std::path::PathBuf;
use std::time::Duration;

use coppice_api::loops::CheckResult;
use coppice_api::sessions::Session;
use coppice_api::transcript::{ItemDetail, ItemKind, ToolCall, ToolKind, ToolStatus};
use coppice_api::worktrees::{Worktree, WorktreeEvent};
use coppice_api::{ApiResult, ItemId, SessionKey, WorktreeId};
use coppice_store::{NewItem, Store};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::sessions::messages::tail;

const OUTPUT_LIMIT: usize = 256 << 20;
const BATCH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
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

/// Where a script runs.
pub(super) struct Site {
    project_root: PathBuf,
    cwd: PathBuf,
    variables: Vec<(String, String)>,
}

impl From<&Worktree> for Site {
    fn from(worktree: &Worktree) -> Self {
        Self { project_root: worktree.repo_root.clone(), cwd: worktree.path.clone(), variables: variables(worktree) }
    }
}

/// A script's line in a transcript. It is written as it is dropped, so a script that is cut off reads as cancelled.
struct Shown {
    store: Store,
    item: ItemId,
    ending: ToolCall,
}

fn detail(tool: ToolCall) -> ItemDetail {
    ItemDetail { tool: Some(tool), ..Default::default() }
}

impl Drop for Shown {
    fn drop(&mut self) {
        let (item, ended) = (self.item, detail(std::mem::take(&mut self.ending)));
        drop(self.store.write_unsynced(move |tx| Ok(tx.replace_item(item, &ended, None)?)));
    }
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

impl Engine {
    pub(crate) async fn worktree_env(&self, id: &WorktreeId) -> ApiResult<Vec<(String, String)>> {
        Ok(variables(&self.stored_worktree(id).await?.record))
    }

    /// Runs in the session's folder, or `at_top` of its checkout, and shows in the transcript of `shown_in`.
    pub(crate) async fn run_check(
        &self,
        session: &Session,
        check: &str,
        at_top: bool,
        shown_in: &SessionKey,
    ) -> ApiResult<CheckResult> {
        let cwd = session.spawned_cwd.clone();
        let site = Site {
            project_root: session.project_root.clone(),
            cwd: if at_top { self.locate(&cwd).await?.checkout } else { cwd },
            variables: match &session.worktree {
                Some(worktree) => self.worktree_env(&worktree.id).await?,
                None => Vec::new(),
            },
        };
        let Ran { exit_code, failure, output } = self.run_in_transcript(site, Script::Check, check, shown_in).await?;
        Ok(CheckResult { exit_code, failure, output })
    }

    pub(super) async fn run_in_transcript(
        &self,
        site: Site,
        name: Script,
        script: &str,
        key: &SessionKey,
    ) -> ApiResult<Ran> {
        let tool = ToolCall { kind: ToolKind::Execute, title: format!("{name:?}: {script}"), ..Default::default() };
        let new = NewItem { kind: ItemKind::Tool, run_id: None, text: String::new(), detail: detail(tool.clone()) };
        let (key, store) = (key.clone(), self.store.clone());
        let ending = ToolCall { status: ToolStatus::Cancelled, ..tool };
        let added = self.store.write_unsynced(move |tx| Ok(Shown { item: tx.add_item(&key, new)?, store, ending }));
        let mut shown = added.await?;
        let ran = self.run_script(site, name, script, Audience::Transcript(shown.item)).await;
        shown.ending.status = if ran.failure.is_some() { ToolStatus::Failed } else { ToolStatus::Completed };
        shown.ending.exit_code = ran.exit_code;
        Ok(ran)
    }

    pub(super) async fn run_script(&self, site: Site, name: Script, script: &str, audience: Audience) -> Ran {
        let (name, minutes) = match name {
            Script::Setup => ("setup", 60),
            Script::Check => ("check", 60),
            Script::Teardown => ("teardown", 10),
        };
        let command = self.runner_for(&site.project_root).shell(script).cwd(&site.cwd).envs(site.variables);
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
