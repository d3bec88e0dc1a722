//! Branches and commits.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Once;

use coppice_api::worktrees::Base;
use git2::{BranchType, RepositoryOpenFlags};

use crate::command::Run;
use crate::{Checkout, Error, Result, blocking};

pub(crate) fn open_with(path: &Path, flags: RepositoryOpenFlags) -> std::result::Result<git2::Repository, git2::Error> {
    static PARTIAL_CLONES: Once = Once::new();
    // SAFETY: every repository is opened here, so nothing reads libgit2's options while they are set.
    #[allow(unsafe_code)]
    PARTIAL_CLONES.call_once(|| unsafe {
        let _ = git2::opts::set_extensions(&["partialclone"]);
        // A recording's trees may name objects that such a clone lacks.
        git2::opts::strict_object_creation(false);
    });
    git2::Repository::open_ext(path, flags, [] as [&OsStr; 0])
}

/// Opens refs and objects alone, so the checkout may be missing.
pub(crate) fn open(git_dir: &Path) -> Result<git2::Repository> {
    let flags = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::NO_DOTGIT | RepositoryOpenFlags::BARE;
    Ok(open_with(git_dir, flags)?)
}

pub(crate) fn head_branch(repository: &git2::Repository) -> Option<String> {
    let head = repository.find_reference("HEAD").ok()?;
    Some(head.symbolic_target().ok()??.strip_prefix("refs/heads/")?.to_owned())
}

pub(crate) fn tip(repository: &git2::Repository, branch: &str) -> Option<String> {
    repository.refname_to_id(&format!("refs/heads/{branch}")).ok().map(|id| id.to_string())
}

pub(crate) fn names(repository: &git2::Repository, prefix: &str) -> Result<Vec<String>> {
    let mut references = repository.references_glob(&format!("{prefix}*"))?;
    let mut names: Vec<String> = references.names().flatten().map(|name| name[prefix.len()..].to_owned()).collect();
    names.sort();
    Ok(names)
}

fn base(repository: &git2::Repository, wanted: Option<String>) -> Result<Base> {
    let current = head_branch(repository).filter(|branch| tip(repository, branch).is_some());
    let base_ref = match wanted.filter(|wanted| wanted != "HEAD").or(current) {
        Some(name) => name,
        None => match repository.refname_to_id("HEAD") {
            Ok(commit) => commit.to_string(),
            // A bare repository's HEAD often names a branch that was never pushed.
            Err(_) => names(repository, "refs/heads/")?.into_iter().next().ok_or(Error::UnknownRef("HEAD".into()))?,
        },
    };
    let unknown = || Error::UnknownRef(base_ref.chars().take(200).collect());
    if base_ref.starts_with('-') {
        return Err(unknown());
    }
    let branch = repository.find_branch(&base_ref, BranchType::Local).ok();
    let commit = match &branch {
        Some(branch) => branch.get().peel_to_commit(),
        None => repository.revparse_single(&base_ref).and_then(|object| object.peel_to_commit()),
    };
    let commit = commit.map_err(|_| unknown())?.id();
    let upstream = branch.and_then(|branch| branch.upstream().ok()).map(git2::Branch::into_reference);
    let theirs = upstream.as_ref().and_then(git2::Reference::target).filter(|theirs| *theirs != commit);
    let counts = theirs.and_then(|theirs| repository.graph_ahead_behind(commit, theirs).ok());
    Ok(Base {
        commit: commit.to_string(),
        upstream: upstream.and_then(|upstream| upstream.shorthand().ok().map(str::to_owned)),
        behind: counts.map_or(0, |(_, behind)| behind as u32),
        base_ref,
    })
}

impl Checkout {
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&git2::Repository) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let git_dir = self.git_dir.clone();
        blocking(move || work(&open(&git_dir)?)).await
    }

    pub async fn branches(&self) -> Result<Vec<String>> {
        self.read(|repository| names(repository, "refs/heads/")).await
    }

    /// The one remote branch of this name, as `origin/name`.
    pub async fn remote_branch(&self, name: &str) -> Result<Option<String>> {
        let mut found = self.read(|repository| names(repository, "refs/remotes/")).await?;
        found.retain(|remote| remote.split_once('/').is_some_and(|(_, branch)| branch == name));
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    pub async fn current_branch(&self) -> Result<Option<String>> {
        self.read(|repository| Ok(head_branch(repository))).await
    }

    pub async fn head(&self) -> Result<String> {
        self.read(|repository| Ok(repository.refname_to_id("HEAD")?.to_string())).await
    }

    pub async fn tip(&self, branch: &str) -> Result<Option<String>> {
        let branch = branch.to_owned();
        self.read(move |repository| Ok(tip(repository, &branch))).await
    }

    /// Resolves `wanted`, or else what is checked out here. It never asks the network.
    pub async fn base(&self, wanted: Option<String>) -> Result<Base> {
        self.read(|repository| base(repository, wanted)).await
    }

    /// HEAD, and its latest commit that any of `bases` has. Those that name nothing are passed over.
    pub(crate) async fn fork_point(&self, bases: Vec<String>) -> Result<(Option<String>, Option<String>)> {
        self.read(move |repository| {
            let Ok(head) = repository.refname_to_id("HEAD") else { return Ok((None, None)) };
            let commit = |name: &String| {
                let branch = tip(repository, name);
                Some(repository.revparse_single(branch.as_ref().unwrap_or(name)).ok()?.peel_to_commit().ok()?.id())
            };
            let commits: Vec<_> = [head].into_iter().chain(bases.iter().filter_map(commit)).collect();
            let fork = (commits.len() > 1).then(|| repository.merge_base_many(&commits).ok()).flatten();
            Ok((Some(head.to_string()), Some(fork.unwrap_or(head).to_string())))
        })
        .await
    }

    pub async fn has_commit(&self, commit: &str) -> Result<bool> {
        let commit = commit.to_owned();
        self.read(move |repository| Ok(repository.revparse_single(&commit).is_ok())).await
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub async fn contains(&self, tip: &str, commit: &str) -> Result<bool> {
        Ok(self.has_commit(commit).await? && self.git(["merge-base", "--is-ancestor", commit, tip]).holds().await?)
    }

    /// Whether two commits have the same files at these pathspecs.
    pub async fn agree_on(&self, one: &str, other: &str, pathspecs: &[&str]) -> Result<bool> {
        let diff = self.git(["diff-tree", "-r", "--quiet", "--end-of-options", one, other, "--"]).args(pathspecs);
        Ok(one == other || diff.holds().await?)
    }

    /// Whether `rev-list` finds any commit for these arguments.
    pub(crate) async fn any_commit(&self, args: &[&str]) -> Result<bool> {
        Ok(!self.git(["rev-list", "-1"]).args(args).arg("--").bytes().await?.is_empty())
    }

    /// Whether some branch but `except`, a tag or a remote branch reaches `commit`.
    pub async fn is_kept_elsewhere(&self, commit: &str, except: Option<&str>) -> Result<bool> {
        let except = format!("--exclude={}", except.unwrap_or_default());
        Ok(!self.any_commit(&[commit, "--not", &except, "--branches", "--tags", "--remotes"]).await?)
    }

    /// Moves `branch` only if it is at `from`; an empty `from` means that it must not exist.
    pub(crate) async fn move_branch(&self, branch: &str, from: &str, to: &str, why: &str) -> Result<()> {
        self.git(["update-ref", "-m", why, &format!("refs/heads/{branch}"), to, from]).run().await
    }

    /// Fails if `branch` exists.
    pub async fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.move_branch(branch, "", commit, "coppice: create").await
    }

    /// Deletes `branch` only if it is at `commit`.
    pub async fn delete_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.git(["update-ref", "-d", &format!("refs/heads/{branch}"), commit]).run().await
    }
}
