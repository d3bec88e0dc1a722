//! The host's part in checkpoints: none of a turn reaches the agent before its checkpoint is taken.

use std::time::Duration;

use coppice_api::{ApiResult, RunId};
use coppice_store::checkpoints::Checkpoint;
use tokio::time::Instant;

use super::Host;
use crate::checkpoints::bookmark;

/// Files that take longer than this to be refused are not tried again while the agent runs.
const SLOW_REFUSAL: Duration = Duration::from_secs(1);

impl Host {
    pub(super) async fn checkpoint(&mut self) -> ApiResult<()> {
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.checkpointed) else { return Ok(()) };
        turn.checkpointed = true;
        let (key, run_id, began) = (self.key.clone(), turn.record.run_id.clone(), Instant::now());
        let before = match self.unrecordable.clone() {
            Some(why) => Err(why),
            None => {
                let session = self.stored().await?.session;
                // A loop's child cannot be rewound.
                if session.loop_id.is_some() {
                    return Ok(());
                }
                Box::pin(self.engine.record_files(&session)).await.map_err(|error| error.message)
            }
        };
        if began.elapsed() > SLOW_REFUSAL {
            self.unrecordable = before.clone().err();
        }
        let stored = self.engine.store.write_unsynced(move |tx| {
            let checkpoint = Checkpoint { before, after: None, bookmark: bookmark(&tx.stored_session(&key)?) };
            Ok(tx.add_checkpoint(&key, &run_id, &checkpoint)?)
        });
        stored.await
    }

    pub(super) fn close_checkpoint(&self, run_id: RunId) {
        let (engine, key) = (self.engine.clone(), self.key.clone());
        if self.unrecordable.is_none() {
            self.engine.spawn(async move { drop(engine.close_checkpoint(key, run_id).await) });
        }
    }
}
