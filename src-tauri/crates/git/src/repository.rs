use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coppice_process::{Command, Runner};
use tokio::sync::Mutex;

use crate::command::{NO_HOOKS, Run, fields};
use crate::{Result, folders, platform};

/// A folder of files, and the git folder with its HEAD and index.
#[derive(Clone)]
pub struct Checkout {
    pub(crate) runner: Runner,
    pub git_dir: PathBuf,
    pub path: PathBuf,
    /// Elsewhere, a relative `core.hooksPath` would name hooks that an agent can edit.
    is_main: bool,
}

/// A repository, which is also its main checkout.
#[derive(Clone)]
pub struct Repository {
    main: Checkout,
    /// Git fails when it lists the worktrees while one is half added, or writes its config twice at once.
    pub(crate) registry: Arc<Mutex<()>>,
}

impl Checkout {
    /// Files whose git folder is Coppice's own.
    pub(crate) fn apart(runner: Runner, git_dir: PathBuf, path: PathBuf) -> Self {
        Self { runner, git_dir, path, is_main: false }
    }

    /// The git folder is named outright, since an agent can edit the `.git` file that points to it.
    pub(crate) fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.git_with_hooks(if self.is_main { &[][..] } else { &NO_HOOKS }).args(args)
    }

    pub(crate) fn git_with_hooks(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.git_as_typed().env("GIT_DIR", &self.git_dir).args(args)
    }

    /// Git as the user would run it here. A hook inherits no `GIT_DIR`, which would mislead any git that it runs elsewhere.
    pub(crate) fn git_as_typed(&self) -> Command {
        self.runner.command("git").cwd(&self.path).envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0")])
    }

    /// Git on another index than the checkout's own.
    pub(crate) fn git_on(&self, index: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.git_with_hooks(NO_HOOKS).args(["-c", "core.splitIndex=false"]).env("GIT_INDEX_FILE", index).args(args)
    }

    pub(crate) fn index(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    pub fn beside(&self, git_dir: PathBuf, path: PathBuf) -> Self {
        Self { runner: self.runner.clone(), is_main: self.is_main && git_dir == self.git_dir, git_dir, path }
    }

    /// Where `git worktree move` has taken the files.
    pub fn moved_to(&self) -> Option<PathBuf> {
        let listed = self.beside(self.git_dir.clone(), self.listed_path()?);
        (listed.is_linked() && !self.is_linked()).then_some(listed.path)
    }

    fn listed_path(&self) -> Option<PathBuf> {
        let link = std::fs::read(self.git_dir.join("gitdir")).ok()?;
        let path = platform::path(link.trim_ascii_end()).parent()?;
        if path.is_absolute() { Some(path.to_owned()) } else { self.git_dir.join(path).canonicalize().ok() }
    }

    /// The reason given to `git worktree lock`, which may be empty.
    pub fn lock_reason(&self) -> Option<String> {
        std::fs::read(self.git_dir.join("locked")).ok().map(|reason| String::from_utf8_lossy(&reason).trim().to_owned())
    }

    /// The branch that a rebase will return to, and the file that says so.
    pub(crate) fn rebasing(&self) -> Option<(String, PathBuf)> {
        ["rebase-merge/head-name", "rebase-apply/head-name"].into_iter().find_map(|name| {
            let file = self.git_dir.join(name);
            Some((std::fs::read_to_string(&file).ok()?.trim_end().strip_prefix("refs/heads/")?.to_owned(), file))
        })
    }
}

impl Repository {
    /// Every value for one repository must share one `registry`.
    pub fn new(runner: Runner, root: PathBuf, common_dir: PathBuf, registry: Arc<Mutex<()>>) -> Self {
        Self { main: Checkout { runner, git_dir: common_dir, path: root, is_main: true }, registry }
    }

    pub fn exists(&self) -> bool {
        self.git_dir.join("HEAD").is_file() && self.path.is_dir()
    }

    /// A managed worktree's git folder is named after its id, which proves whose it is.
    pub fn git_dir_of(common_dir: &Path, id: &str) -> PathBuf {
        common_dir.join("worktrees").join(id)
    }

    /// Every worktree but the main one, whoever made it.
    pub fn linked(&self) -> impl Iterator<Item = Checkout> {
        folders::children(&self.git_dir.join("worktrees")).into_iter().filter_map(|git_dir| {
            let unplaced = self.beside(git_dir, PathBuf::new());
            Some(Checkout { path: unplaced.listed_path()?, ..unplaced })
        })
    }

    /// The checkouts that are on `branch`, or are rebasing it.
    pub async fn holders_of(&self, branch: &str) -> Result<Vec<Checkout>> {
        let _registry = self.registry.lock().await;
        let listing = self.git(["worktree", "list", "--porcelain", "-z"]).bytes().await?;
        let wanted = format!("branch refs/heads/{branch}");
        let (mut listed, mut on_branch) = (Vec::new(), Vec::new());
        for field in fields(&listing) {
            listed.extend(field.strip_prefix(b"worktree ").map(platform::path));
            if field == wanted.as_bytes() {
                // The main checkout comes first, under a path that git can only guess.
                on_branch.push(if let [_, .., path] = listed[..] { path } else { self.path.as_path() });
            }
        }
        let holds = |checkout: &Checkout| {
            on_branch.contains(&checkout.path.as_path()) || checkout.rebasing().is_some_and(|(name, _)| name == branch)
        };
        Ok(self.linked().chain([self.main.clone()]).filter(holds).collect())
    }
}

impl Deref for Repository {
    type Target = Checkout;

    fn deref(&self) -> &Checkout {
        &self.main
    }
}

/// Git compares the index's time with each file's, to notice an edit made in the same second as the checkout.
pub(crate) fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    fs_err::copy(from, to)?;
    std::fs::File::options().write(true).open(to)?.set_modified(fs_err::metadata(from)?.modified()?)
}
