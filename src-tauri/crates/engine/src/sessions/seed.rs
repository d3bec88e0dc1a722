//! What a session starts with when it grows out of something else: a fork, a review, a comparison or an adoption.

use std::path::Path;

use coppice_api::checkpoints::Recording;
use coppice_api::sessions::Session;
use coppice_api::{ApiResult, SessionKey};
use coppice_git::Recorder;
use coppice_store::Tx;

use crate::Engine;

/// Runs in the commit that stores the session.
pub(crate) type Fill = Box<dyn FnOnce(&Tx, &SessionKey) -> ApiResult<()> + Send>;

#[derive(Default)]
pub(crate) struct Seed {
    pub comparison: Option<String>,
    pub fill: Option<Fill>,
    /// Its worktree starts at this recording's commit, and gets its files.
    pub files: Option<(Recorder, Recording)>,
}

impl Engine {
    pub(super) async fn plant(&self, session: &Session, (source, files): (Recorder, Recording)) -> ApiResult<()> {
        let recorder = self.site_of(session).await?.recorder;
        recorder.inherit(&source).await?;
        let plan = recorder.plan_restore(&recorder.record().await?, &files, Vec::new()).await?;
        Ok(recorder.restore(plan, Path::new(&session.spawned_cwd)).await.map(drop)?)
    }
}
