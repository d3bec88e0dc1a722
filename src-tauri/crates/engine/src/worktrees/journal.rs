use std::path::PathBuf;

use coppice_api::ApiResult;
use coppice_api::sessions::Session;
use coppice_git::Journal;

use crate::Engine;

impl Engine {
    /// Of the whole checkout that the session works in, kept in `folder`.
    pub(crate) async fn journal_of(&self, session: &Session, folder: PathBuf) -> ApiResult<Journal> {
        // The record names the git folder, since an agent can edit the `.git` file that points to it.
        if let Some(worktree) = &session.worktree {
            let stored = self.stored_worktree(&worktree.id).await?;
            let repository = self.repository(&stored.record.repo_root, &stored.common_dir);
            return Ok(Journal::of_checkout(repository.beside(stored.git_dir, stored.record.path), folder).await?);
        }
        let place = self.locate(&session.spawned_cwd).await?;
        Ok(match &place.location {
            Some(location) => Journal::of_checkout(self.open(location).1, folder).await?,
            None => Journal::of_folder(self.runner_for(&place.root).clone(), place.cwd, folder).await?,
        })
    }
}
