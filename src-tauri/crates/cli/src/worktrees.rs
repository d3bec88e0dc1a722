use std::path::PathBuf;
use std::process::ExitCode;

use bytesize::ByteSize;
use coppice_api::notices::NoticeAction;
use coppice_api::projects::project_name;
use coppice_api::worktrees::*;
use coppice_api::{ApiError, ApiResult, Code, Event, Method, WorktreeId};

use crate::args::{self, Merge};
use crate::output::{self, Format, ago, indented, table};
use crate::terminal::Terminal;
use crate::{Cli, full_path};

const SHORT_COMMIT: usize = 10;

pub fn dropped_folders(folders: Option<&[PathBuf]>) -> String {
    let names = folders.map(|folders| folders.iter().map(|folder| folder.to_string_lossy()).collect::<Vec<_>>());
    names.map(|names| format!("May be dropped, as they can be rebuilt: {}", names.join(", "))).unwrap_or_default()
}

fn path_of(worktree: &Worktree) -> String {
    worktree.path.display().to_string()
}

fn live_row(worktree: &Worktree) -> [String; 5] {
    let owner = match (worktree.adopted, worktree.owner_kind) {
        (Some(true), _) => "adopted".to_owned(),
        (_, kind) => kind.to_string(),
    };
    [worktree.name.clone(), project_name(&worktree.repo_root), worktree.branch.clone(), owner, path_of(worktree)]
}

fn archived_row(worktree: &Worktree, sizes: &[ArchiveSize]) -> [String; 6] {
    let size = sizes.iter().find(|size| size.id == worktree.id);
    [
        worktree.name.clone(),
        project_name(&worktree.repo_root),
        worktree.branch.clone(),
        worktree.removed_at.map(ago).unwrap_or_default(),
        size.map(|size| ByteSize(size.bytes).to_string()).unwrap_or_default(),
        if size.is_none_or(|size| size.unique) { "yes" } else { "no" }.to_owned(),
    ]
}

fn merge_report(name: &str, outcome: &MergeOutcome) -> String {
    let MergeOutcome { status, into, commit, files, reason, output } = outcome;
    let commit = commit.as_deref().unwrap_or_default();
    let verdict = match status {
        MergeStatus::Merged => {
            return format!(
                "Merged {name} into {into}, now at {commit:.SHORT_COMMIT$}. Undo with `coppice worktree undo-merge {name}`."
            );
        }
        MergeStatus::Conflict => "there is a conflict",
        MergeStatus::CheckFailed => "the check failed",
        MergeStatus::Blocked => "it is blocked",
    };
    let reason = reason.as_deref().map(|reason| format!("{reason}\n")).unwrap_or_default();
    let evidence = files.iter().flatten().cloned().chain(output.as_deref().map(output::plain));
    format!(
        "{name} was not merged into {into}: {verdict}.\n{reason}{}",
        evidence.map(|text| indented(&text, "  ")).collect::<String>()
    )
}

impl Cli {
    pub async fn worktree(&self, command: args::Worktree) -> ApiResult<ExitCode> {
        use args::Worktree::*;
        let (engine, format) = (&self.engine, self.format);
        match command {
            Ls { archived } => self.list_worktrees(archived).await?,
            Create { name, cwd, origin } => {
                let create = WorktreesCreate { repo_root: full_path(cwd)?, name, base_ref: origin.base, branch: origin.branch };
                format.show(&self.with_progress(None, create).await?, path_of);
            }
            Adopt { folder } => {
                let adopted = engine.call(WorktreesAdopt { path: full_path(folder)?, base_ref: None }).await?;
                format.show(&adopted, |worktree| format!("{} is listed. Coppice never removes it.", worktree.name));
            }
            Path { worktree } => format.show(&self.worktree_named(&worktree).await?, path_of),
            Rm { worktree } => return self.archive(&worktree).await,
            Restore { worktree } => {
                let id = self.worktree_named(&worktree).await?.id;
                format.show(&self.with_progress(Some(id.clone()), WorktreesRestore { id }).await?, path_of);
            }
            Upkeep(command) => return self.upkeep(command).await,
            Merge(merge) => return self.merge(merge).await,
            UndoMerge { worktree } => {
                let undone = engine.call(WorktreesUndoMerge { id: self.worktree_named(&worktree).await?.id }).await?;
                format.show(&undone, |MergeUndone { into, commit, reverted }| match reverted {
                    true => format!("A new commit on {into}, {commit:.SHORT_COMMIT$}, reverts the merge."),
                    false => format!("{into} is back at {commit:.SHORT_COMMIT$}."),
                });
            }
            Repair { worktree, repo } => {
                let id = self.worktree_named(&worktree).await?.id;
                let repair = WorktreesRepair { id: id.clone(), repo_root: repo.map(|repo| full_path(Some(repo))).transpose()? };
                format.show(&self.with_progress(Some(id), repair).await?, path_of);
            }
            Purge { worktree, yes } => self.purge(&worktree, yes).await?,
            Gc => format.show(&engine.call(WorktreesGc {}).await?, |done| {
                let Collected { removed, orphans_deleted, snapshots_pruned } = done;
                format!("Worktrees archived: {}\nLeftovers cleared: {orphans_deleted}\nSnapshots pruned: {snapshots_pruned}", removed.len())
            }),
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Shows the notices, stages and output that a call on a worktree brings. A new worktree's id is learnt as it is made.
    async fn with_progress<M: Method>(&self, mut subject: Option<WorktreeId>, call: M) -> ApiResult<M::Result> {
        if self.format == Format::Json {
            return self.engine.call(call).await;
        }
        let show = |event| match event {
            Event::NoticePosted { notice } if notice.session_key.is_none() => {
                let trust =
                    matches!(notice.action, Some(NoticeAction::Trust { .. })).then_some(" Run `coppice trust`.");
                output::note(&format!("{}: {}{}", notice.title, notice.message, trust.unwrap_or_default()));
            }
            Event::Worktree(event) => match *event {
                WorktreeEvent::Changed { worktree } if worktree.owner_kind == OwnerKind::Manual => {
                    subject.get_or_insert(worktree.id);
                }
                WorktreeEvent::Output { id, text } | WorktreeEvent::MergeOutput { id, text }
                    if Some(&id) == subject.as_ref() =>
                {
                    output::progress(&output::plain(&text));
                }
                WorktreeEvent::MergeStage { id, stage, .. } if Some(&id) == subject.as_ref() => match stage {
                    MergeStage::SettingUp => output::note("Setting up for the check"),
                    MergeStage::Checking => output::note("Checking the result"),
                    _ => {}
                },
                _ => {}
            },
            _ => {}
        };
        self.watching(call, show).await
    }

    async fn list_worktrees(&self, archived: bool) -> ApiResult<()> {
        let mut list = self.engine.call(WorktreesList {}).await?;
        list.worktrees.retain(|worktree| worktree.removed_at.is_some() == archived);
        let with_sizes = archived && self.format == Format::Text;
        let sizes = if with_sizes { self.engine.call(WorktreesUsage {}).await?.archives } else { Vec::new() };
        self.format.show(&list, |Worktrees { worktrees }| match (worktrees.is_empty(), archived) {
            (true, true) => "No archived worktrees.".to_owned(),
            (true, false) => "No worktrees.".to_owned(),
            (false, true) => {
                let rows = worktrees.iter().map(|worktree| archived_row(worktree, &sizes));
                table(["NAME", "PROJECT", "BRANCH", "ARCHIVED", "DISK", "UNMERGED WORK"], rows)
            }
            (false, false) => table(["NAME", "PROJECT", "BRANCH", "OWNER", "PATH"], worktrees.iter().map(live_row)),
        });
        Ok(())
    }

    async fn archive(&self, name: &str) -> ApiResult<ExitCode> {
        let Worktree { id, name, path, .. } = self.worktree_named(name).await?;
        let outcome = self.with_progress(Some(id.clone()), WorktreesRemove { id }).await?;
        self.format.show(&outcome, |outcome| match &outcome.preserved_reason {
            Some(reason) => format!("{name} stays at {}. {reason}", path.display()),
            None => {
                let dropped = dropped_folders(outcome.dropped.as_deref());
                format!("Archived {name}. Undo with `coppice worktree restore {name}`.\n{dropped}")
            }
        });
        Ok(if outcome.removed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn merge(&self, Merge { worktree, into, strategy, check, no_check, message }: Merge) -> ApiResult<ExitCode> {
        let Worktree { id, name, .. } = self.worktree_named(&worktree).await?;
        if self.format == Format::Text {
            let preview = self.engine.call(WorktreesPreviewMerge { id: id.clone(), into: into.clone() }).await?;
            for new in preview.files.iter().filter(|file| file.uncommitted && file.change == FileChange::Added) {
                output::note(&format!("New file: {}", new.path));
            }
        }
        let check = check.map(MergeCheck::Command).or(no_check.then_some(MergeCheck::Project(false)));
        let outcome =
            self.with_progress(Some(id.clone()), WorktreesMerge { id, into, strategy, check, message }).await?;
        self.format.show(&outcome, |outcome| merge_report(&name, outcome));
        Ok(if outcome.status == MergeStatus::Merged { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn purge(&self, name: &str, mut agreed: bool) -> ApiResult<()> {
        let Worktree { id, name, .. } = self.worktree_named(name).await?;
        if let Some(mut terminal) = Terminal::attached().filter(|_| !agreed) {
            terminal.ask(&format!("Destroy {name} and its unmerged work for good? [y]es, [n]o: "));
            agreed =
                terminal.line().await.is_some_and(|line| ["y", "yes"].contains(&line.trim().to_lowercase().as_str()));
        }
        if !agreed {
            return Err(ApiError::new(
                Code::InvalidParams,
                format!("{name} was not purged, since that cannot be undone."),
            )
            .next_step("Add --yes if you mean it."));
        }
        self.format.show(&self.engine.call(WorktreesPurge { id }).await?, |_| format!("Purged {name}."));
        Ok(())
    }
}
