//! Deleting a session puts it away with its worktree, and restoring it brings both back.

use coppice_api::notices::{Notice, Variant};
use coppice_api::sessions::{Session, SessionDeleted, SessionStatus, SessionsDelete, SessionsRestore, WorktreePlace};
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiResult, Handle, SessionKey, now};
use coppice_store::{StoreError, Tx};
use futures_util::future::try_join_all;

use crate::worktrees::Archived;
use crate::{Call, Engine, fail_point, loops, orchestration};

/// They share one time, by which a restore knows who was deleted together.
pub(super) fn mark_deleted(tx: &Tx, keys: &[SessionKey]) -> ApiResult<()> {
    let deleted_at = now();
    for key in keys {
        tx.close_tab(key)?;
        tx.update_session(key, |stored| stored.session.archived_at = stored.session.archived_at.or(Some(deleted_at)))?;
        orchestration::teams::session_deleted(tx, key)?;
        orchestration::session_deleted(tx, key)?;
        loops::session_deleted(tx, key)?;
    }
    Ok(())
}

fn keys(sessions: &[Session]) -> Vec<SessionKey> {
    sessions.iter().map(|session| session.key.clone()).collect()
}

impl Handle<SessionsDelete> for Call {
    async fn handle(&self, SessionsDelete { key }: SessionsDelete) -> ApiResult<SessionDeleted> {
        self.engine.delete_session(&key).await
    }
}

impl Engine {
    pub(crate) async fn delete_session(&self, key: &SessionKey) -> ApiResult<SessionDeleted> {
        let family = self.take_family_away(key).await?;
        fail_point("delete.recorded");
        try_join_all(family.iter().map(|member| self.stop_session(member))).await?;
        let mut deleted =
            SessionDeleted { deleted: true, worktree_preserved: None, preserved_reason: None, dropped: None };
        for owner in family {
            let is_own = owner == *key;
            self.close_terminals_of(&owner).await;
            let owned = self.store.read(move |db| Ok(db.worktrees_owned_by(&owner)?)).await?;
            for stored in owned.into_iter().filter(|stored| stored.is_listed()) {
                self.close_terminals_in(&stored.record.path).await;
                let Archived { worktree, preserved_reason, dropped } = self.archive_worktree(&stored.record.id).await?;
                let Worktree { id, branch, path, name, .. } = worktree;
                match preserved_reason {
                    None if is_own => deleted.dropped = Some(dropped).filter(|dropped| !dropped.is_empty()),
                    None => {}
                    Some(reason) if is_own => {
                        deleted.worktree_preserved = Some(WorktreePlace { id, branch, path });
                        deleted.preserved_reason = Some(reason);
                    }
                    Some(reason) => {
                        let notice = Notice::new(Variant::Warning, format!("The worktree {name} was kept"), reason);
                        self.store.write_unsynced(move |tx| Ok(tx.post_notice(notice)?)).await?;
                    }
                }
            }
        }
        Ok(deleted)
    }

    /// Marks a session and its descendants as deleted. One that was still starting may be closed instead.
    async fn take_family_away(&self, key: &SessionKey) -> ApiResult<Vec<SessionKey>> {
        let mut first_try = true;
        loop {
            let root = key.clone();
            let marked = self.settle(move |tx| {
                let family = match tx.session_family(&root) {
                    Err(StoreError::NoSession(_)) if !first_try => Vec::new(),
                    family => family?,
                };
                let (starting, family): (Vec<_>, Vec<_>) =
                    family.into_iter().partition(|member| member.status == SessionStatus::Starting);
                if starting.is_empty() {
                    mark_deleted(tx, &keys(&family))?;
                }
                Ok((keys(&starting), keys(&family)))
            });
            let (starting, family) = marked.await?;
            if starting.is_empty() {
                return Ok(family);
            }
            try_join_all(starting.iter().map(|member| self.stop_session(member))).await?;
            first_try = false;
        }
    }

    async fn restore_worktrees_of(&self, family: &[Session]) -> ApiResult<()> {
        for worktree in family.iter().filter_map(|member| member.worktree.as_ref()) {
            self.restore_worktree(&worktree.id).await?;
        }
        Ok(())
    }
}

/// Gives those that came back: the session, and the descendants that were deleted with it.
fn mark_restored(tx: &Tx, key: &SessionKey) -> ApiResult<Vec<Session>> {
    let mut family = tx.session_family(key)?;
    let deleted_at = family[0].archived_at;
    family.retain(|member| deleted_at.is_some() && member.archived_at == deleted_at);
    // A loop's child comes back only when it is named, and then as a chat like any other.
    family.retain(|member| member.loop_id.is_none() || member.key == *key);
    for member in &family {
        tx.update_session(&member.key, |stored| (stored.session.archived_at, stored.session.loop_id) = (None, None))?;
        tx.publish_tab(&member.key)?;
        orchestration::teams::session_changed(tx, &member.key)?;
    }
    tx.publish_tab(key)?;
    Ok(family)
}

impl Handle<SessionsRestore> for Call {
    async fn handle(&self, SessionsRestore { key }: SessionsRestore) -> ApiResult<Session> {
        let (engine, root) = (&self.engine, key.clone());
        // The session comes back first, so that no delete under way can take its worktree afterwards,
        // and so that its tab shows a setup that has to run again.
        let family = engine.store.write(move |tx| mark_restored(tx, &root)).await?;
        fail_point("undelete.recorded");
        if let Err(error) = engine.restore_worktrees_of(&family).await {
            engine.store.write(move |tx| mark_deleted(tx, &keys(&family))).await?;
            return Err(error);
        }
        engine.store.read(move |db| Ok(db.session(&key)?)).await
    }
}
