//! A rewind and its undo are one move: store how things stand, and then make them stand as they once did.

use coppice_api::checkpoints::{ChatRewind, ChatUndoRewind, Recording};
use coppice_api::drafts::Draft;
use coppice_api::notices::{Notice, Variant};
use coppice_api::sessions::Session;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, ItemId, SessionKey, now};
use coppice_store::checkpoints::{SavedRewind, Standing};
use coppice_store::{Db, NewItem, Turn, Tx};
use futures_util::FutureExt;

use super::{bookmark, branch_off, checkpoint_of, gist, recorded};
use crate::sessions::{free_session, settled_session};
use crate::worktrees::{Site, listed};
use crate::{Call, Engine, fail_point};

const UNDO: &str = "Undo the rewind from the session's menu, or with `coppice rewind --undo`.";

enum Purpose {
    /// To before this turn.
    Rewind(Turn),
    Undo {
        id: i64,
        draft: Option<String>,
    },
}

/// Tells of each rewind that the last engine left half made.
pub(crate) fn recover(tx: &Tx) -> ApiResult<()> {
    for key in tx.sessions_being_rewound()? {
        let text = format!("Coppice stopped during a rewind, so only some files may have changed. {UNDO}");
        tx.add_item(&key, NewItem::notice(Notice::new(Variant::Warning, "Rewind cut off", text), None))?;
        tx.end_rewind(&key)?;
    }
    Ok(())
}

fn rewindable(db: &Db, key: &SessionKey) -> ApiResult<Session> {
    settled_session(db, key)?;
    free_session(db, key)
}

pub(super) fn put_in_draft(tx: &Tx, key: &SessionKey, Turn { message, mut images, .. }: Turn) -> ApiResult<()> {
    let typed = tx.draft(key.as_str())?;
    images.extend(typed.iter().flat_map(|typed| typed.images.clone()));
    let text = typed
        .filter(|typed| !typed.text.is_empty())
        .map_or(message.clone(), |typed| format!("{message}\n\n{}", typed.text));
    Ok(tx.set_draft(Draft { id: key.to_string(), text, images, failed_start: None })?)
}

fn arrive(tx: &Tx, key: &SessionKey, to: Standing, purpose: Purpose) -> ApiResult<()> {
    tx.show_only(key, &to.shown)?;
    tx.update_session(key, |stored| {
        (stored.conversation, stored.thread) = (to.bookmark.conversation, to.bookmark.thread);
        (stored.session.problem, stored.session.usage.context_tokens) = (None, None);
    })?;
    match purpose {
        Purpose::Rewind(turn) => put_in_draft(tx, key, turn),
        Purpose::Undo { id, draft } => {
            if tx.draft(key.as_str())?.is_some_and(|typed| Some(typed.text) == draft) {
                tx.remove_draft(key.as_str())?;
            }
            Ok(tx.forget_rewind(id)?)
        }
    }
}

impl Engine {
    /// Files that are not the session's alone may hold someone else's work.
    async fn ask_first(&self, session: &Session, to: &Recording) -> ApiResult<()> {
        let site = self.site_of(session).await?;
        if let Some(worktree) = site.managed() {
            let (id, key) = (worktree.id.clone(), session.key.clone());
            let sharing = self.store.read(move |db| Ok(db.sessions_in_worktree(&id)?)).await?;
            let is_own = |other: &Session| other.key == key || other.parent_key.as_ref() == Some(&key);
            if sharing.iter().all(|other| other.archived_at.is_some() || is_own(other)) {
                return Ok(());
            }
        }
        let plan = site.recorder.plan_restore(&site.recorder.record().await?, to, Vec::new()).await?;
        let paths: Vec<_> = plan.paths().cloned().collect();
        if paths.is_empty() {
            return Ok(());
        }
        let message = format!(
            "{} is not this session's alone. A rewind would change {}, whoever edited them.",
            site.top().display(),
            listed(&paths)
        );
        Err(ApiError::new(Code::ConfirmationRequired, message)
            .data("files", paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>())
            .next_step("Confirm it, with `--yes` or `confirm: true`. It can be undone."))
    }

    /// The commit that keeps the index, if this is a worktree whose branch a rewind may move.
    async fn keep_branch(&self, site: &Site) -> ApiResult<Option<String>> {
        let checkout = site.recorder.checkout();
        match site.managed() {
            Some(worktree) if checkout.current_branch().await?.as_ref() == Some(&worktree.branch) => {
                Ok(Some(checkout.keep_index(worktree.id.as_str()).await?))
            }
            _ => Ok(None),
        }
    }

    /// It runs on the session's host, once the agent has stopped.
    async fn travel(&self, session: Session, to: Standing, purpose: Purpose) -> ApiResult<()> {
        let (key, site) = (session.key.clone(), self.site_of(&session).await?);
        let _held = self.hold_site(&site).await?;
        let (mut files, mut staged, mut plan) = (None, None, None);
        if let Some(wanted) = &to.files {
            let present = files.insert(site.recorder.record().await?);
            plan = Some(site.recorder.plan_restore(present, wanted, Vec::new()).await?);
            staged = self.keep_branch(&site).await?;
            site.recorder.sync().await?;
        }
        let head = to.files.as_ref().and_then(|files| files.head.clone()).filter(|_| staged.is_some());
        let draft = if let Purpose::Rewind(turn) = &purpose { Some(turn.message.clone()) } else { None };
        let (own, present) = (key.clone(), files.clone());
        let begun = self.store.write(move |tx| {
            let stored = tx.stored_session(&own)?;
            let standing = Standing {
                shown: tx.shown_items(&own, ItemId::MAX)?,
                bookmark: bookmark(&stored),
                files: present,
                staged,
            };
            let last = tx.last_sent_turn(&own)?;
            let saved = SavedRewind {
                at: now(),
                gist: last.as_ref().map(|turn| gist(&turn.message)).unwrap_or_default(),
                standing,
                draft,
            };
            Ok((tx.begin_rewind(&own, &saved)?, saved.standing.shown))
        });
        let (saved, shown) = begun.await?;
        fail_point("rewind.recorded");
        let moved = async {
            let Some(plan) = plan else { return Ok(Vec::new()) };
            let skipped = site.recorder.restore(plan, &session.spawned_cwd).await?;
            fail_point("rewind.restored");
            if let Some(head) = &head {
                site.recorder.checkout().reset(head, to.staged.as_deref()).await?;
            }
            ApiResult::Ok(skipped)
        };
        let moved = moved.await;
        let ended = self.settle(move |tx| {
            tx.end_rewind(&key)?;
            let Ok(skipped) = moved else { return Ok(moved.map(drop)) };
            if matches!(purpose, Purpose::Undo { .. }) && adds_nothing(tx, &key, &shown, files.as_ref(), &to)? {
                tx.forget_rewind(saved)?;
            }
            if !skipped.is_empty() {
                let text =
                    format!("No checkpoint holds what is ignored, large or in a submodule: {}", listed(&skipped));
                tx.post_notice(Notice::new(Variant::Warning, "Some files stay as they were", text).about(&key))?;
            }
            arrive(tx, &key, to, purpose).map(Ok)
        });
        ended.await?.map_err(|error| error.next_step(UNDO))
    }
}

/// Whether what an undo leaves is only a checkpoint of the transcript that it brings back, and so not worth listing.
fn adds_nothing(
    db: &Db,
    key: &SessionKey,
    shown: &[[ItemId; 2]],
    files: Option<&Recording>,
    to: &Standing,
) -> ApiResult<bool> {
    let newest = shown.last().map_or(0, |[_, last]| *last);
    if newest > to.shown.last().map_or(0, |[_, last]| *last) {
        return Ok(false);
    }
    let is_same = |one: &Recording, other: &Recording| (&one.head, &one.tree) == (&other.head, &other.tree);
    let next = db.hidden_checkpoint_after(key, newest)?.and_then(|next| next.before.ok());
    Ok(files.is_none_or(|files| next.is_some_and(|next| is_same(files, &next))))
}

impl Handle<ChatRewind> for Call {
    async fn handle(&self, ChatRewind { session_key: key, run_id, files, confirm }: ChatRewind) -> ApiResult<Empty> {
        let (engine, own) = (self.engine.clone(), key.clone());
        let read = move |db: &Db| {
            let (session, found) = (rewindable(db, &own)?, checkpoint_of(db, &own, &run_id)?);
            let to = Standing {
                shown: db.shown_items(&own, found.item_id)?,
                bookmark: branch_off(found.checkpoint.bookmark),
                files: (files != Some(false)).then(|| recorded(found.checkpoint.before)).transpose()?,
                staged: None,
            };
            Ok((session, to, db.turn(&run_id)?))
        };
        let rewound = self.engine.with_host(&key, move |host| {
            async move {
                let (session, to, turn) = engine.store.read(read).await?;
                if let Some(files) = to.files.as_ref().filter(|_| confirm != Some(true)) {
                    engine.ask_first(&session, files).await?;
                }
                host.stop().await?;
                engine.travel(session, to, Purpose::Rewind(turn)).boxed().await
            }
            .boxed()
        });
        rewound.await.map(|()| Empty {})
    }
}

impl Handle<ChatUndoRewind> for Call {
    async fn handle(&self, ChatUndoRewind { session_key: key, id }: ChatUndoRewind) -> ApiResult<Empty> {
        let (engine, own) = (self.engine.clone(), key.clone());
        let read = move |db: &Db| {
            let session = rewindable(db, &own)?;
            let found = db.rewinds(&own)?.into_iter().rfind(|(known, _)| id.is_none_or(|id| id == *known));
            Ok((
                session,
                found.ok_or_else(|| {
                    ApiError::new(Code::NotFound, "There is no such rewind to undo.")
                        .next_step("List them with `coppice turns`.")
                })?,
            ))
        };
        let undone = self.engine.with_host(&key, move |host| {
            async move {
                let (session, (id, SavedRewind { standing, draft, .. })) = engine.store.read(read).await?;
                host.stop().await?;
                engine.travel(session, standing, Purpose::Undo { id, draft }).boxed().await
            }
            .boxed()
        });
        undone.await.map(|()| Empty {})
    }
}
