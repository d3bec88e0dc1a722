//! Merges are computed as objects alone, so a conflict touches no checkout.

mod advance;
mod catch_up;
mod outstanding;

use coppice_api::worktrees::MergeStrategy;
use coppice_process::Command;

use crate::command::{NO_HOOKS, Run, fields, refusal};
use crate::{Checkout, Error, Repository};

/// Why a merge went no further.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("The changes conflict.")]
    Conflict { files: Vec<String> },
    #[error("{reason}")]
    Blocked { reason: String, files: Vec<String> },
    #[error("The target branch moved meanwhile.")]
    TargetMoved,
    #[error(transparent)]
    Failed(#[from] Error),
}

type Result<T> = std::result::Result<T, Stop>;

impl Stop {
    fn blocked(reason: impl Into<String>) -> Self {
        Self::Blocked { reason: reason.into(), files: Vec::new() }
    }
}

pub struct Request<'a> {
    pub strategy: MergeStrategy,
    pub target: &'a str,
    pub source: &'a str,
    /// A commit of the source that the target has taken in by a squash or rebase, which left no trace of it.
    pub taken: Option<&'a str>,
    pub message: &'a str,
}

/// Makes commits as the user, signed if theirs are.
pub struct Merger<'a> {
    repository: &'a Repository,
    identity: Vec<&'static str>,
    sign: bool,
    attended: bool,
}

impl<'a> Merger<'a> {
    pub async fn new(repository: &'a Repository) -> crate::Result<Self> {
        let signs = repository.git(["config", "--type=bool", "--default=false", "commit.gpgsign"]).line();
        let (known, signs) = tokio::join!(repository.git(["var", "GIT_COMMITTER_IDENT"]).run(), signs);
        let unknown = vec!["-c", "user.name=Coppice", "-c", "user.email=coppice@localhost"];
        Ok(Self {
            repository,
            identity: if known.is_ok() { Vec::new() } else { unknown },
            sign: signs? == "true",
            attended: true,
        })
    }

    /// For a merge that nobody watches. No hook runs, since even the user's own follow files that an agent can edit.
    pub fn unattended(self) -> Self {
        Self { attended: false, ..self }
    }

    /// The commit that the target would advance to, which is the target itself if there is nothing to merge.
    pub async fn compute(&self, request: &Request<'_>) -> Result<String> {
        let Request { strategy, target, source, taken, message } = *request;
        if self.repository.contains(target, source).await? {
            return Ok(target.to_owned());
        }
        let linear = strategy == MergeStrategy::Rebase && !self.has_merges(request).await?;
        if (linear || strategy == MergeStrategy::Merge) && self.repository.contains(source, target).await? {
            return Ok(source.to_owned());
        }
        if linear {
            return self.rebase(request).await;
        }
        let ours = match taken {
            Some(taken) => self.stand_in(target, &[target, taken]).await?,
            None => target.to_owned(),
        };
        let tree = self.merge_trees(&ours, source).await?;
        match strategy {
            MergeStrategy::Merge => Ok(self.commit(&tree, &[target, source], message).line().await?),
            MergeStrategy::Squash if tree == self.tree_of(target).await? => Ok(target.to_owned()),
            MergeStrategy::Squash => Ok(self.commit(&tree, &[target], message).line().await?),
            MergeStrategy::Rebase => {
                let rebased = self.rebase(request).await?;
                let lossy = "A rebase would leave out changes made in the branch's merge commits. Merge or squash it.";
                if self.tree_of(&rebased).await? == tree { Ok(rebased) } else { Err(Stop::blocked(lossy)) }
            }
        }
    }

    /// A commit on `onto` that makes the change from the commit `from` to the commit `to`.
    pub async fn apply(&self, onto: &str, from: &str, to: &str, message: &str) -> Result<String> {
        let (ours, theirs) = tokio::try_join!(
            self.stand_in(onto, std::slice::from_ref(&from)),
            self.stand_in(to, std::slice::from_ref(&from))
        )?;
        Ok(self.commit(&self.merge_trees(&ours, &theirs).await?, &[onto], message).line().await?)
    }

    /// The subjects of the commits that `target` lacks, oldest first.
    pub async fn subjects(&self, target: &str, source: &str, taken: Option<&str>) -> crate::Result<Vec<String>> {
        let list =
            ["rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%s", source, "--not", target];
        Ok(self.repository.git(list).args(taken).arg("--").line().await?.lines().map(str::to_owned).collect())
    }

    async fn has_merges(&self, request: &Request<'_>) -> crate::Result<bool> {
        self.repository.any_commit(&["--merges", request.source, "--not", request.target]).await
    }

    async fn rebase(&self, request: &Request<'_>) -> Result<String> {
        let list = self.repository.git(["rev-list", "--reverse", "--topo-order", "--no-merges", "--parents"]);
        let list = list.args(["--right-only", "--cherry-pick", &format!("{}...{}", request.target, request.source)]);
        let picks = list.args(request.taken.map(|taken| format!("^{taken}"))).arg("--").line().await?;
        let mut tip = request.target.to_owned();
        for line in picks.lines() {
            let (pick, parent) = line.split_once(' ').ok_or(Stop::blocked("The branches share no history."))?;
            let tree = self.merge_trees(&self.stand_in(&tip, &[parent]).await?, pick).await?;
            if tree == self.tree_of(&tip).await? {
                continue;
            }
            let show =
                ["rev-list", "-1", "--no-commit-header", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", pick, "--"];
            let original = self.repository.git(show).line().await?;
            let mut parts = original.splitn(4, '\0');
            let author: Vec<_> =
                ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter().zip(&mut parts).collect();
            tip = self.commit(&tree, &[&tip], parts.next().unwrap_or_default()).envs(author).line().await?;
        }
        Ok(tip)
    }

    async fn merge_trees(&self, ours: &str, theirs: &str) -> Result<String> {
        let merge =
            self.repository.git(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs]);
        let output = merge.output().await.map_err(Error::from)?;
        let mut printed = fields(&output.stdout).map(|field| String::from_utf8_lossy(field).into_owned());
        match (output.status.code(), printed.next()) {
            (Some(0), Some(tree)) => Ok(tree),
            (Some(1), Some(_)) => Err(Stop::Conflict { files: printed.collect() }),
            _ => Err(refusal(&output).into()),
        }
    }

    /// A throwaway commit with the files of `commit` and other parents. It chooses the base of a merge, for which
    /// `merge-tree` has an option only since git 2.40.
    async fn stand_in(&self, commit: &str, parents: &[&str]) -> crate::Result<String> {
        self.commit_tree(&format!("{commit}^{{tree}}"), parents).stdin("Stand-in\n").line().await
    }

    fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Command {
        self.commit_tree(tree, parents).args(self.sign.then_some("-S")).stdin(format!("{}\n", message.trim_end()))
    }

    fn commit_tree(&self, tree: &str, parents: &[&str]) -> Command {
        self.git(self.repository).args(["commit-tree", tree]).args(parents.iter().flat_map(|parent| ["-p", parent]))
    }

    fn git(&self, checkout: &Checkout) -> Command {
        checkout.git_with_hooks(self.options())
    }

    fn options(&self) -> impl Iterator<Item = &'static str> {
        self.identity.iter().copied().chain(NO_HOOKS.into_iter().filter(|_| !self.attended))
    }

    async fn tree_of(&self, commit: &str) -> crate::Result<String> {
        let commit = commit.to_owned();
        self.repository
            .read(move |repository| Ok(repository.revparse_single(&commit)?.peel_to_tree()?.id().to_string()))
            .await
    }
}
