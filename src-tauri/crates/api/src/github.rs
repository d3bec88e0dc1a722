use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::WorktreeId;

methods! {
    /// Commits outstanding work, pushes the branch, and opens a pull request with the user's `gh` unless one is open.
    "github.publish": GithubPublish => Pull;
    /// The latest pull request of a worktree's branch.
    "github.pull": GithubPull => PullFound;
    /// The project's latest open issues and pull requests.
    "github.list": GithubList => Topics;
    /// What `sessions.create` needs to work on an issue or pull request. It fetches a pull request's branch.
    "github.prepare": GithubPrepare => Prepared;
}

#[apply(params)]
pub struct GithubPublish {
    pub id: WorktreeId,
    /// Also the commit's message. The default is the session's title.
    pub title: Option<String>,
    /// The default lists the commits.
    pub body: Option<String>,
    pub draft: Option<bool>,
}

#[apply(params)]
pub struct GithubPull {
    pub id: WorktreeId,
}

#[apply(record)]
pub struct PullFound {
    pub pull: Option<Pull>,
}

#[apply(record)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub url: String,
    pub state: PullState,
    pub checks: Vec<PullCheck>,
}

#[apply(word)]
pub enum PullState {
    Draft,
    Open,
    Merged,
    Closed,
}

#[apply(record)]
pub struct PullCheck {
    pub name: String,
    pub state: PullCheckState,
    pub url: Option<String>,
}

#[apply(word)]
pub enum PullCheckState {
    Pending,
    Passed,
    Failed,
    Skipped,
}

#[apply(params)]
pub struct GithubList {
    pub cwd: PathBuf,
}

#[apply(record)]
pub struct Topics {
    pub issues: Vec<Topic>,
    pub pulls: Vec<Topic>,
}

#[apply(record)]
pub struct Topic {
    pub number: u64,
    pub title: String,
}

#[apply(params)]
pub struct GithubPrepare {
    pub cwd: PathBuf,
    pub number: u64,
}

#[apply(record)]
pub struct Prepared {
    pub title: String,
    pub message: String,
    /// A pull request's, for `worktreeBranch` and `worktreeBaseRef`.
    pub branch: Option<String>,
    pub base_ref: Option<String>,
}
