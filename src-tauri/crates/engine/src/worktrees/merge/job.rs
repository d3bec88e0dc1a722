use coppice_api::worktrees::{MergeCheck, MergeStage, MergeStrategy, Merged, WorktreeEvent, WorktreesMerge};
use coppice_api::{ApiError, ApiResult, Code, now};
use coppice_git::Repository;
use coppice_git::merge::{Merger, Request, Stop};
use coppice_store::worktrees::{Merge, StoredWorktree};
use tokio_util::sync::CancellationToken;

use super::Halt;
use crate::Engine;
use crate::worktrees::held::Held;
use crate::worktrees::scripts::Script;
use crate::worktrees::setup::ProjectCommand;

/// How often a merge starts over because someone else moved the target.
const ATTEMPTS: usize = 5;

/// One worktree's turn in the queue.
pub(super) struct Job<'a> {
    pub engine: &'a Engine,
    pub stored: StoredWorktree,
    pub repository: Repository,
    pub into: String,
    /// Set when nobody watches, and cancelled when the merge is no longer wanted.
    pub unattended: Option<CancellationToken>,
}

impl Job<'_> {
    pub async fn run(&mut self, params: &WorktreesMerge, check: Option<&str>) -> Result<String, Halt> {
        let repository = self.repository.clone();
        let merger = Merger::new(&repository).await?;
        let merger = if self.unattended.is_some() { merger.unattended() } else { merger };
        self.announce(MergeStage::Committing);
        let held = self.engine.hold_sound(&params.id).await?;
        let title = held.title_unless(params.message.clone()).await?;
        match merger.commit_outstanding(&held.checkout(), &title).await {
            Err(Stop::Blocked { reason, files }) if self.unattended.is_some() => {
                return Err(Halt::Unfit { reason, files });
            }
            committed => committed?,
        }
        let source = held.checkout().head().await?;
        self.stored = held.stored;
        drop(held.guard);

        let strategy = params.strategy.unwrap_or_default();
        for _ in 0..ATTEMPTS {
            match Box::pin(self.attempt(&merger, strategy, &source, &title, check)).await {
                Err(Halt::Stopped(Stop::TargetMoved)) => {}
                ended => return ended,
            }
        }
        Err(Stop::TargetMoved.into())
    }

    async fn attempt(
        &self,
        merger: &Merger<'_>,
        strategy: MergeStrategy,
        source: &str,
        title: &str,
        check: Option<&str>,
    ) -> Result<String, Halt> {
        self.announce(MergeStage::Merging);
        let (previous, into, branch) = (self.target().await?, &self.into, &self.stored.record.branch);
        let earlier = self.earlier_merge(&previous).await?;
        let taken = earlier.map(|merge| merge.source.as_str());
        // Git counts reverted commits as merged, so their changes have to be put back first.
        let target = match earlier.and_then(|merge| merge.reverted_by.as_ref()) {
            Some(revert) => {
                merger.apply(&previous, revert, &format!("{revert}^"), &format!("Reapply {branch}")).await?
            }
            None => previous.clone(),
        };
        let message = match (strategy, &merger.subjects(&target, source, taken).await?[..]) {
            (MergeStrategy::Squash, subjects @ [_, _, ..]) => format!("{title}\n\n* {}", subjects.join("\n* ")),
            (MergeStrategy::Squash, _) => title.to_owned(),
            _ => format!("Merge branch '{branch}' into {into}"),
        };
        let commit = merger.compute(&Request { strategy, target: &target, source, taken, message: &message }).await?;
        // A task is done only when its check passes, even if it changed nothing.
        let check = check.filter(|_| commit != previous || self.unattended.is_some());
        let checking = async {
            match check {
                Some(check) => Box::pin(self.check(&commit, check)).await,
                None => Ok(()),
            }
        };
        self.unless_given_up(checking).await??;
        if commit == previous {
            return Ok(commit);
        }
        self.announce(MergeStage::Advancing);
        let merged = Merged { into: into.clone(), previous: previous.clone(), commit: commit.clone(), at: now() };
        let earlier = earlier.map(|earlier| Box::new(Merge { earlier: None, ..earlier.clone() }));
        let merge = Merge { merged, source: source.to_owned(), reverted_by: None, earlier };
        let mut held = self.engine.hold_listed(&self.stored.record.id).await?;
        held.moving(into, &commit, Some(merge), merger.advance(into, &previous, &commit)).await?;
        Ok(commit)
    }

    pub async fn target(&self) -> ApiResult<String> {
        Ok(self.repository.tip(&self.into).await?.ok_or_else(|| coppice_git::Error::UnknownRef(self.into.clone()))?)
    }

    /// The worktree's last merge, if `target` still has it.
    pub async fn earlier_merge(&self, target: &str) -> ApiResult<Option<&Merge>> {
        let Some(merge) = &self.stored.merge else { return Ok(None) };
        let last = merge.reverted_by.as_ref().unwrap_or(&merge.merged.commit);
        let kept = self.repository.contains(target, last).await? && self.repository.has_commit(&merge.source).await?;
        Ok(kept.then_some(merge))
    }

    pub async fn check_command(&self, chosen: Option<MergeCheck>) -> ApiResult<Option<String>> {
        match chosen {
            Some(MergeCheck::Command(command)) => return Ok(Some(command)),
            Some(MergeCheck::Project(false)) => return Ok(None),
            Some(MergeCheck::Project(true)) | None => {}
        }
        match self.engine.project_command(&self.stored.record.repo_root, Script::Check).await? {
            ProjectCommand::Trusted(command) => Ok(Some(command)),
            ProjectCommand::Absent => Ok(None),
            ProjectCommand::Untrusted => {
                Err(ApiError::new(Code::Untrusted, "The project's check is new or has changed.")
                    .next_step("Read it and trust the project, with `coppice trust`.")
                    .next_step("Or merge without it, with `check: false`."))
            }
        }
    }

    pub fn announce(&self, stage: MergeStage) {
        let (id, into) = (self.stored.record.id.clone(), self.into.clone());
        drop(self.engine.announce_worktree(WorktreeEvent::MergeStage { id, into, stage }));
    }
}

impl Held<'_> {
    /// What the user chose, or else the session's title, or else the worktree's name.
    pub(super) async fn title_unless(&self, chosen: Option<String>) -> ApiResult<String> {
        if let Some(chosen) = chosen.filter(|chosen| !chosen.trim().is_empty()) {
            return Ok(chosen);
        }
        let id = self.id().clone();
        let titled = self.engine.store.read(move |db| match db.sessions_in_worktree(&id)?.first() {
            Some(session) => Ok(db.stored_session(&session.key)?.titled.then(|| session.title.clone())),
            None => Ok(None),
        });
        Ok(titled.await?.unwrap_or_else(|| format!("Work on {}", self.stored.record.name)))
    }
}
