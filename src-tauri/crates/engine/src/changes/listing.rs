//! The files and lines that differ, in each scope.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use coppice_api::changes::*;
use coppice_api::checkpoints::Recording;
use coppice_api::drafts::Image;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, RunId, SessionKey};
use coppice_store::Db;

use crate::checkpoints::{checkpoint_of, recorded};
use crate::drafts::image_type;
use crate::sessions::settled_session;
use crate::worktrees::Site;
use crate::{Call, Engine};

const MOST_PATCHES: usize = 100;

pub(super) struct Span {
    pub site: Site,
    pub from: Recording,
    pub to: Recording,
    pub files: Vec<ChangedFile>,
}

/// The files before a turn, and after it unless it is still the present.
fn turn_ends(db: &Db, key: &SessionKey, run_id: Option<RunId>) -> ApiResult<Option<(Recording, Option<Recording>)>> {
    let turn = match run_id {
        Some(run_id) => Some(checkpoint_of(db, key, &run_id)?),
        None => db.latest_checkpoints(key, 1)?.pop(),
    };
    let Some(turn) = turn else { return Ok(None) };
    let next = db.checkpoint_after(key, turn.item_id)?.and_then(|next| next.checkpoint.before.ok());
    Ok(Some((recorded(turn.checkpoint.before)?, turn.checkpoint.after.or(next))))
}

impl Engine {
    /// A session's site, and the files as it found them.
    pub(super) async fn subject(&self, key: &SessionKey) -> ApiResult<(Site, Option<Recording>)> {
        let key = key.clone();
        let read = self.store.read(move |db| Ok((settled_session(db, &key)?, db.checkpoint_after(&key, 0)?)));
        let (session, first) = read.await?;
        Ok((self.site_of(&session).await?, first.and_then(|first| first.checkpoint.before.ok())))
    }

    pub(super) async fn span(&self, key: &SessionKey, scope: Option<Scope>, run_id: Option<RunId>) -> ApiResult<Span> {
        let (site, origin) = self.subject(key).await?;
        let (work, _) = self.work_at(&site, origin).await?;
        let (from, to) = match scope.or(run_id.is_some().then_some(Scope::Turn)).unwrap_or_default() {
            Scope::Uncommitted if work.now.head.is_some() => {
                (site.recorder.of_commit(work.now.head.clone()).await?, None)
            }
            Scope::Base | Scope::Uncommitted => (work.base.clone(), None),
            Scope::Turn => {
                let key = key.clone();
                self.store.read(move |db| turn_ends(db, &key, run_id)).await?.unwrap_or((work.now.clone(), None))
            }
        };
        let to = to.unwrap_or_else(|| work.now.clone());
        let files = match (&from.tree, &to.tree) == (&work.base.tree, &work.now.tree) {
            true => work.files.clone(),
            false => site.recorder.changed_files(&from.tree, &to.tree).await?,
        };
        Ok(Span { site, from, to, files })
    }
}

impl Handle<ChangesList> for Call {
    async fn handle(&self, ChangesList { session_key, scope, run_id }: ChangesList) -> ApiResult<Changes> {
        let Span { site, to, mut files, .. } = Box::pin(self.engine.span(&session_key, scope, run_id)).await?;
        let viewed = self.engine.store.read(move |db| Ok(db.viewed(&session_key)?)).await?;
        files.iter_mut().for_each(|file| file.viewed = viewed.contains(&(file.path.clone(), file.after.clone())));
        let unread =
            site.recorder.unread(&to).await?.iter().map(|path| path.to_string_lossy().into_owned().into()).collect();
        Ok(Changes { files, unread })
    }
}

impl Handle<ChangesPatches> for Call {
    async fn handle(&self, params: ChangesPatches) -> ApiResult<Patches> {
        let ChangesPatches { session_key, files, context, first_lines } = params;
        if files.len() > MOST_PATCHES {
            return Err(ApiError::new(Code::LimitExceeded, format!("One call gives at most {MOST_PATCHES} patches."))
                .next_step("Ask for the rest in another."));
        }
        let mut patches = self.engine.subject(&session_key).await?.0.recorder.patches(files, context).await?;
        if let Some(lines) = first_lines {
            patches.iter_mut().for_each(|patch| *patch = patch.split_inclusive('\n').take(lines as usize).collect());
        }
        Ok(Patches { patches })
    }
}

impl Handle<ChangesImage> for Call {
    async fn handle(&self, ChangesImage { session_key, id }: ChangesImage) -> ApiResult<Image> {
        let bytes = self.engine.subject(&session_key).await?.0.recorder.content(id).await?;
        Ok(Image { media_type: image_type(&bytes)?.to_owned(), data: BASE64_STANDARD.encode(bytes) })
    }
}

impl Handle<ChangesMarkViewed> for Call {
    async fn handle(
        &self,
        ChangesMarkViewed { session_key, path, after, viewed }: ChangesMarkViewed,
    ) -> ApiResult<Empty> {
        let marked = self.engine.store.write_unsynced(move |tx| {
            tx.session(&session_key)?;
            tx.mark_viewed(&session_key, &path, after.as_deref(), viewed)?;
            Ok(Empty {})
        });
        marked.await
    }
}
