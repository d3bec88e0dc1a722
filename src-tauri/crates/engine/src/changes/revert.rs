//! Takes back one file's change, or one hunk. What it replaces is stored first.

use std::path::PathBuf;

use coppice_api::changes::{ChangesRevert, ChangesUndoRevert, Content, Reverted};
use coppice_api::checkpoints::Recording;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, SessionKey};
use coppice_store::review::Revert;

use super::listing::Span;
use crate::worktrees::Site;
use crate::{Call, Engine};

fn changed_since(path: &str, since: &str, next_step: &str) -> ApiError {
    ApiError::new(Code::InvalidState, format!("{path} has changed since {since}.")).next_step(next_step)
}

impl Engine {
    async fn put_back(
        &self,
        site: &Site,
        key: &SessionKey,
        now: &Recording,
        to: &Recording,
        paths: &[PathBuf],
    ) -> ApiResult<()> {
        let key = key.clone();
        let cwd = self.store.read(move |db| Ok(db.session(&key)?.spawned_cwd)).await?;
        let plan = site.recorder.plan_restore(now, to, paths.to_vec()).await?;
        let skipped = if plan.skipped.is_empty() { site.recorder.restore(plan, &cwd).await? } else { plan.skipped };
        let Some(path) = skipped.first() else { return Ok(()) };
        let message = format!("{} is a submodule, is over 8 MiB, or has something ignored in its way.", path.display());
        Err(ApiError::new(Code::InvalidState, message).next_step("Put it back with git."))
    }

    async fn revert(
        &self,
        ChangesRevert { session_key, scope, run_id, path, after, hunk }: ChangesRevert,
    ) -> ApiResult<Reverted> {
        let Span { site, from, to, files } = self.span(&session_key, scope, run_id).await?;
        let file = files.into_iter().find(|file| file.path == path).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("{path} has no change here."))
                .next_step("List the changes with `coppice diff`.")
        })?;
        let _held = self.hold_site(&site).await?;
        let paths: Vec<PathBuf> = file.renamed_from.iter().chain([&file.path]).map(PathBuf::from).collect();
        let before = site.recorder.record().await?;
        if file.after != after || !site.recorder.agree(&before, &to, paths.clone()).await? {
            return Err(changed_since(&path, "this diff", "Look at its changes against the base, and revert there."));
        }
        site.recorder.sync().await?;
        let save = |id, after| {
            let (key, revert) = (session_key.clone(), Revert { paths: paths.clone(), before: before.clone(), after });
            self.store.write(move |tx| Ok(tx.save_revert(&key, id, &revert)?))
        };
        let id = save(None, None).await?;
        let reverted = match hunk.zip(file.before).filter(|_| file.content == Content::Text && after.is_some()) {
            Some((hunk, old)) => {
                site.recorder.revert_hunk(&before, path.into(), old, hunk as usize).await.map_err(Into::into)
            }
            None => self.put_back(&site, &session_key, &before, &from, &paths).await,
        };
        let after = site.recorder.record().await?;
        match after == before {
            true => self.store.write(move |tx| Ok(tx.forget_revert(id)?)).await?,
            false => drop(save(Some(id), Some(after)).await?),
        }
        reverted.map(|()| Reverted { id })
    }

    async fn undo_revert(&self, key: SessionKey, id: Option<i64>) -> ApiResult<()> {
        let (site, _) = self.subject(&key).await?;
        let _held = self.hold_site(&site).await?;
        let owner = key.clone();
        let (id, Revert { paths, before, after }) =
            self.store.read(move |db| Ok(db.revert(&owner, id)?)).await?.ok_or_else(|| {
                ApiError::new(Code::NotFound, "There is no such revert to undo.")
                    .next_step("Look at the changes with `coppice diff`.")
            })?;
        let now = site.recorder.record().await?;
        if !site.recorder.agree(&now, after.as_ref().unwrap_or(&now), paths.clone()).await? {
            return Err(changed_since(&paths[0].to_string_lossy(), "the revert", "Undo the later change first."));
        }
        self.put_back(&site, &key, &now, &before, &paths).await?;
        self.store.write(move |tx| Ok(tx.forget_revert(id)?)).await
    }
}

impl Handle<ChangesRevert> for Call {
    async fn handle(&self, params: ChangesRevert) -> ApiResult<Reverted> {
        Box::pin(self.engine.revert(params)).await
    }
}

impl Handle<ChangesUndoRevert> for Call {
    async fn handle(&self, ChangesUndoRevert { session_key, id }: ChangesUndoRevert) -> ApiResult<Empty> {
        Box::pin(self.engine.undo_revert(session_key, id)).await.map(|()| Empty {})
    }
}
