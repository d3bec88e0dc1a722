use coppice_api::Problem;
use coppice_api::engine::{Check, CheckStatus};
use coppice_git::MINIMUM_VERSION;
use coppice_store::worktrees::Stage;

use crate::Engine;
use crate::doctor::{sound, troubled};

impl Engine {
    pub(crate) async fn worktree_checks(&self) -> Vec<Check> {
        let mut checks = vec![self.git_check().await];
        let mut live = self.store.read(|db| Ok(db.worktrees()?)).await.unwrap_or_default();
        live.retain(|stored| stored.is_listed() && stored.stage == Stage::Live);
        for stored in &live {
            let problem = match self.hold(&stored.record.id).await {
                Ok(held) => held.problem(),
                Err(error) => Some(error.into()),
            };
            let name = format!("worktree {}", stored.record.name);
            checks.extend(problem.map(|problem| troubled(name, CheckStatus::Warning, problem)));
        }
        if checks.len() == 1 {
            checks.push(sound("worktrees", format!("{} live", live.len())));
        }
        checks
    }

    async fn git_check(&self) -> Check {
        let (major, minor) = MINIMUM_VERSION;
        let message = match coppice_git::installed_version(self.runner()).await {
            Ok(version) if version >= MINIMUM_VERSION => return sound("git", format!("{}.{}", version.0, version.1)),
            Ok(version) => format!("git {}.{} is too old.", version.0, version.1),
            Err(error) => error.to_string(),
        };
        troubled(
            "git".into(),
            CheckStatus::Failed,
            Problem::new(message, format!("Install git {major}.{minor} or later.")),
        )
    }
}
