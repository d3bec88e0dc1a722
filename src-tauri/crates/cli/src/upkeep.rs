//! What a worktree needs on the way to a merge or a pull request.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use coppice_api::github::{GithubPublish, GithubPull, Pull};
use coppice_api::worktrees::*;
use coppice_api::{ApiResult, WorktreeId};

use crate::output::indented;
use crate::{Cli, full_path};

#[derive(Subcommand)]
pub enum Upkeep {
    /// Commit a worktree's outstanding work
    Commit {
        worktree: String,
        /// [default: the session's title]
        #[arg(short, long)]
        message: Option<String>,
    },
    /// Merge the base into a worktree
    Update { worktree: String },
    /// Merge the base into a worktree, and ask its agent to resolve the conflicts
    Resolve { worktree: String },
    /// Commit and push a worktree, and open a pull request with `gh`
    Publish {
        worktree: String,
        /// [default: the session's title]
        #[arg(long)]
        title: Option<String>,
        #[arg(long)]
        draft: bool,
    },
    /// Show a worktree's pull request and its checks
    Pull { worktree: String },
    /// List the worktrees whose changes would conflict
    Collisions {
        /// The project [default: the current folder]
        #[arg(short = 'C', long, value_name = "FOLDER")]
        cwd: Option<PathBuf>,
    },
}

fn describe(Pull { number, title, url, state, checks }: &Pull) -> String {
    let checks: String =
        checks.iter().map(|check| format!("  {:8} {}\n", check.state.to_string(), check.name)).collect();
    format!("#{number} {title} ({state})\n{url}\n{checks}")
}

impl Cli {
    pub async fn upkeep(&self, command: Upkeep) -> ApiResult<ExitCode> {
        let (engine, format) = (&self.engine, self.format);
        let id = async |name: &str| self.worktree_named(name).await.map(|worktree| worktree.id);
        match command {
            Upkeep::Commit { worktree, message } => {
                format.show(&engine.call(WorktreesCommit { id: id(&worktree).await?, message }).await?, |done| {
                    done.commit
                        .as_ref()
                        .map_or("Nothing to commit.".to_owned(), |commit| format!("Committed {commit:.10}."))
                });
            }
            Upkeep::Update { worktree } => {
                let updated = engine.call(WorktreesUpdate { id: id(&worktree).await?, from: None }).await?;
                format.show(&updated, |Updated { from, commits, conflicts }| match (&conflicts[..], commits) {
                    ([], 0) => format!("It already has all of {from}."),
                    ([], _) => format!("It now has all of {from}."),
                    (files, _) => format!(
                        "These files conflict with {from}, and are marked:\n{}Edit them, or run `coppice worktree resolve {worktree}`.",
                        indented(&files.join("\n"), "  ")
                    ),
                });
                return Ok(if updated.conflicts.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
            }
            Upkeep::Resolve { worktree } => {
                let ask = WorktreesAskToFix { id: id(&worktree).await?, into: None, output: None };
                format.show(&engine.call(ask).await?, |_| "The agent has been asked.".to_owned());
            }
            Upkeep::Publish { worktree, title, draft } => {
                format.show(
                    &engine
                        .call(GithubPublish { id: id(&worktree).await?, title, body: None, draft: Some(draft) })
                        .await?,
                    describe,
                );
            }
            Upkeep::Pull { worktree } => format
                .show(&engine.call(GithubPull { id: id(&worktree).await? }).await?, |found| {
                    found.pull.as_ref().map_or("It has no pull request.".to_owned(), describe)
                }),
            Upkeep::Collisions { cwd } => {
                let collisions = engine.call(WorktreesCollisions { repo_root: full_path(cwd)? });
                let (found, all) = tokio::try_join!(collisions, engine.call(WorktreesList {}))?;
                let name = |id: &WorktreeId| {
                    all.worktrees
                        .iter()
                        .find(|worktree| worktree.id == *id)
                        .map_or(id.to_string(), |worktree| worktree.name.clone())
                };
                let pair = |Collision { worktrees: [one, other], files }: &Collision| {
                    format!("{} and {} conflict in:\n{}", name(one), name(other), indented(&files.join("\n"), "  "))
                };
                format.show(&found, |found| {
                    if found.collisions.is_empty() {
                        "No collisions.".to_owned()
                    } else {
                        found.collisions.iter().map(pair).collect()
                    }
                });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
