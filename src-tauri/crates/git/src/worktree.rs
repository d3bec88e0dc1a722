//! The steps of `git worktree add`, apart, so that the files can come from a spare.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::command::{Run, fields};
use crate::{Checkout, Repository, Result, folders, platform};

const HOOK_LIMIT: Duration = Duration::from_secs(30 * 60);

/// What a new worktree has checked out.
#[derive(Clone, Debug)]
pub enum Start {
    NewBranch { name: String, commit: String },
    Tracking { name: String, remote_branch: String },
    Branch { name: String },
    Detached { commit: String },
}

/// A checkout's git config, as `name\nvalue` entries.
pub struct Settings(Vec<u8>);

impl Settings {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &[u8]> {
        fields(&self.0)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&[u8]> {
        self.entries().filter_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"\n")).last()
    }

    /// The options for a parallel checkout, unless the user has chosen.
    pub(crate) fn on_every_core(&self) -> &'static [&'static str] {
        if self.get("checkout.workers").is_none() { &["-c", "checkout.workers=0"] } else { &[] }
    }
}

impl Repository {
    /// Makes `worktree` known to git, and writes none of its files. It takes over the sparse checkout of `source`.
    pub async fn register(&self, source: &Checkout, worktree: &Checkout, start: &Start, staging: &Path) -> Result<()> {
        // Git names a worktree's git folder after its first path.
        let first_path = staging.join(worktree.git_dir.file_name().unwrap_or_default());
        let (options, from) = match start {
            Start::NewBranch { name, commit } => (vec!["--no-track", "-b", name], commit.clone()),
            Start::Tracking { name, remote_branch } => {
                (vec!["--track", "-b", name], format!("refs/remotes/{remote_branch}"))
            }
            Start::Branch { name } => (vec![], name.clone()),
            Start::Detached { commit } => (vec!["--detach"], commit.clone()),
        };
        let _registry = self.registry.lock().await;
        let add = source.git(["worktree", "add", "--quiet", "--no-checkout"]).args(options);
        add.arg("--").arg(&first_path).arg(from).run().await?;
        if worktree.path.is_dir() {
            folders::delete(&first_path)
        } else {
            folders::rename(&first_path, &worktree.path)
        }?;
        worktree.link()
    }

    /// Makes git forget `worktree`, and leaves its files.
    pub async fn unregister(&self, worktree: &Checkout) -> Result<()> {
        let (_registry, git_dir) = (self.registry.lock().await, worktree.git_dir.clone());
        crate::blocking(move || if folders::is_real(&git_dir) { folders::delete(&git_dir) } else { Ok(()) }).await
    }
}

impl Checkout {
    pub async fn settings(&self) -> Result<Settings> {
        self.git_with_hooks(["config", "--list", "-z"]).bytes().await.map(Settings)
    }

    /// Points the folder and its git folder at each other.
    pub fn link(&self) -> Result<()> {
        fs_err::write(self.git_dir.join("gitdir"), [platform::bytes(&self.path.join(".git")), b"\n"].concat())?;
        self.write_git_file()
    }

    pub(crate) fn write_git_file(&self) -> Result<()> {
        let file = self.path.join(".git");
        if folders::exists(&file) {
            fs_err::remove_file(&file)?;
        }
        Ok(fs_err::write(file, [b"gitdir: ", platform::bytes(&self.git_dir), b"\n"].concat())?)
    }

    /// The git folder that the `.git` file names.
    pub fn linked_to(&self) -> Option<PathBuf> {
        let file = self.path.join(".git");
        let text = file.is_file().then(|| std::fs::read(file).ok())??;
        Some(self.path.join(platform::path(text.strip_prefix(b"gitdir: ")?.trim_ascii_end())))
    }

    pub fn is_linked(&self) -> bool {
        self.linked_to().and_then(|named| named.canonicalize().ok()).is_some_and(|named| named == self.git_dir)
    }

    /// Writes every file of HEAD.
    pub async fn fill(&self, settings: &Settings) -> Result<()> {
        let reset = ["reset", "--hard", "--quiet", "--no-recurse-submodules"];
        self.git(settings.on_every_core()).args(reset).supervised().run().await
    }

    /// Writes the files of the index, staged changes included, into an empty folder.
    pub async fn refill(&self) -> Result<()> {
        self.git(["checkout-index", "--all", "--index", "--quiet"]).supervised().run().await
    }

    /// Writes the files of the index that are missing, where nothing else is in their way.
    pub async fn refill_missing(&self) -> Result<()> {
        let missing = self.git(["ls-files", "-z", "--deleted"]).bytes().await?;
        self.git(["checkout-index", "--index", "--quiet", "-z", "--stdin"])
            .stdin(missing)
            .supervised()
            .output()
            .await?;
        Ok(())
    }

    /// Makes HEAD and the index of a worktree that git had forgotten, without touching its files.
    pub async fn reindex(&self) -> Result<()> {
        self.git(["reset", "--quiet"]).run().await
    }

    /// Throws away changes to tracked files.
    pub async fn switch_to(&self, commit: &str) -> Result<()> {
        self.git(["checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit])
            .supervised()
            .run()
            .await
    }

    /// Deletes the files that are neither tracked nor ignored.
    pub async fn clean(&self) -> Result<()> {
        self.git(["clean", "--quiet", "--force", "--force", "-d"]).run().await
    }

    /// The hook that `git worktree add` would run from here. A relative `core.hooksPath` is relative to this checkout.
    pub async fn checkout_hook(&self, settings: &Settings) -> Result<Option<PathBuf>> {
        let hook = match settings.get("core.hookspath") {
            Some(_) => {
                let path = self.git_with_hooks(["rev-parse", "--git-path", "hooks/post-checkout"]).bytes().await?;
                self.path.join(platform::path(path.trim_ascii_end()))
            }
            None => self.common_dir().join("hooks/post-checkout"),
        };
        Ok(platform::is_executable(&hook).then_some(hook))
    }

    /// `git hook run` would set `GIT_DIR`, which `git worktree add` does not.
    pub async fn run_checkout_hook(&self, hook: &Path, commit: &str) -> Result<()> {
        let script = self.runner.shell(r#""$0" "$@""#).arg(hook).args([&"0".repeat(commit.len()), commit, "1"]);
        script.cwd(&self.path).timeout(HOOK_LIMIT).run().await
    }

    pub(crate) fn common_dir(&self) -> PathBuf {
        let named = std::fs::read(self.git_dir.join("commondir")).unwrap_or_default();
        self.git_dir.join(platform::path(named.trim_ascii_end()))
    }
}
