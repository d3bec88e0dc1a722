//! A new session that starts from another's files and conversation.

use coppice_api::checkpoints::SessionsFork;
use coppice_api::sessions::{SessionCreated, SessionsCreate};
use coppice_api::{ApiResult, Handle, ItemId, SessionKey};
use coppice_store::Tx;
use coppice_store::checkpoints::{Bookmark, Resumption, Thread};

use super::rewind::put_in_draft;
use super::{bookmark, branch_off, checkpoint_of, recorded};
use crate::Call;
use crate::sessions::{Role, Seed, settled_session};

impl Handle<SessionsFork> for Call {
    async fn handle(
        &self,
        SessionsFork { session_key: key, run_id, agent_id, select }: SessionsFork,
    ) -> ApiResult<SessionCreated> {
        let engine = &self.engine;
        let read = engine.store.read(move |db| {
            settled_session(db, &key)?;
            let turn = run_id
                .map(|run_id| ApiResult::Ok((checkpoint_of(db, &key, &run_id)?, db.turn(&run_id)?)))
                .transpose()?;
            let end = db.history(&key, None, 1)?.items.pop().map_or(0, |last| last.id + 1);
            Ok((db.stored_session(&key)?, turn, end))
        });
        let (source, turn, end): (_, _, ItemId) = read.await?;
        let (session, site) = (source.session.clone(), engine.site_of(&source.session).await?);
        let agent = engine.agent_definition(agent_id.as_ref().unwrap_or(&session.agent_id))?;
        let (files, from, before, turn) = match turn {
            Some((found, turn)) => {
                (recorded(found.checkpoint.before)?, found.checkpoint.bookmark, found.item_id, Some(turn))
            }
            None => (site.recorder.record().await?, bookmark(&source), end, None),
        };
        let (same_agent, has_commit) = (agent.id == session.agent_id, files.head.is_some());
        let (original, moved_from) = (session.key.clone(), has_commit.then(|| session.spawned_cwd.clone()));
        let adapt = move |bookmark: &mut Bookmark| {
            if !same_agent && bookmark.conversation.take().is_some() {
                bookmark.thread = Thread { resumption: Resumption::Recap, ..Thread::default() };
            }
            if bookmark.conversation.is_some() {
                bookmark.thread.moved_from = bookmark.thread.moved_from.take().or(moved_from.clone());
            }
        };
        let fill = move |tx: &Tx, key: &SessionKey| {
            tx.copy_transcript(&original, key, before, &adapt)?;
            let mut from = branch_off(from);
            adapt(&mut from);
            tx.update_session(key, |stored| (stored.conversation, stored.thread) = (from.conversation, from.thread))?;
            turn.map_or(Ok(()), |turn| put_in_draft(tx, key, turn))
        };
        let params = SessionsCreate {
            // The source's worktree may be deleted, and is no place for the project's settings to be read from.
            cwd: if site.managed().is_some() && source.chosen_cwd.is_dir() {
                source.chosen_cwd
            } else {
                session.spawned_cwd
            },
            worktree: Some(has_commit),
            worktree_base_ref: site.worktree.as_ref().map(|worktree| worktree.base_ref.clone()),
            title: Some(format!("{}: {}", if same_agent { "Fork" } else { &agent.name }, session.title)),
            model: session.model.filter(|_| same_agent),
            permission_mode: Some(session.permission_mode),
            agent_id: agent.id,
            select,
            ..SessionsCreate::default()
        };
        let seed =
            Seed { files: has_commit.then_some((site.recorder, files)), fill: Some(Box::new(fill)), comparison: None };
        Box::pin(engine.create_session(params, Role::Offshoot(seed.into()))).await
    }
}
