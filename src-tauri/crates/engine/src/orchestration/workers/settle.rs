//! Stop, release and abandon. Each ends the dispatch first, so that nothing its worker still says counts.

use coppice_api::orchestration::{WorkerAbandon, WorkerRelease, WorkerStop};
use coppice_api::{ApiResult, DispatchId, Empty, GraphId, Handle, Problem};

use crate::orchestration::access::forbidden;
use crate::orchestration::attempts::{Ending, with_live_dispatch};
use crate::server::Caller;
use crate::{Call, Engine};

impl Engine {
    /// Waits until the ended workers of a run, or one of them, have been archived.
    pub(in crate::orchestration) async fn cleaned_up(&self, run: GraphId, only: Option<DispatchId>) -> ApiResult<()> {
        let cleaned = self.when_settled(move |db| {
            let mut due =
                db.attended_dispatches()?.into_iter().filter(|each| each.cleanup_due && each.record.run == run);
            Ok((!due.any(|each| only.as_ref().is_none_or(|id| *id == each.record.id))).then_some(()))
        });
        cleaned.await
    }
}

impl Call {
    async fn end_dispatch(&self, id: DispatchId, how: &str, ending: fn(Problem) -> Ending) -> ApiResult<Empty> {
        let problem = Problem::new(
            format!("The worker was {how}."),
            "Start another, or restore its session to see how far it got.",
        );
        let ended = self.commit(move |tx, caller| {
            let starter = tx.dispatch(&id)?.record.from;
            if matches!(caller, Caller::Session(key) if starter.as_deref() != Some(key.as_str())) {
                return Err(forbidden(format!(
                    "A session may settle only the workers that it started, and {id} is not one."
                )));
            }
            with_live_dispatch(tx, &id, |graph, dispatch| match caller {
                Caller::User => graph.end_and_tell(dispatch, ending(problem)),
                Caller::Session(_) => graph.end_attempt(dispatch, ending(problem)).map(drop),
            })?;
            Ok(Empty {})
        });
        ended.await
    }

    async fn archived(&self, id: DispatchId) -> ApiResult<Empty> {
        let dispatch = self.engine.store.read(move |db| Ok(db.dispatch(&id)?.record)).await?;
        self.engine.cleaned_up(dispatch.run, Some(dispatch.id)).await.map(|()| Empty {})
    }
}

impl Handle<WorkerStop> for Call {
    async fn handle(&self, WorkerStop { dispatch }: WorkerStop) -> ApiResult<Empty> {
        self.end_dispatch(dispatch.clone(), "stopped", Ending::Failed).await?;
        self.archived(dispatch).await
    }
}

impl Handle<WorkerRelease> for Call {
    async fn handle(&self, WorkerRelease { dispatch }: WorkerRelease) -> ApiResult<Empty> {
        self.end_dispatch(dispatch.clone(), "released", Ending::Released).await?;
        self.archived(dispatch).await
    }
}

impl Handle<WorkerAbandon> for Call {
    async fn handle(&self, WorkerAbandon { dispatch }: WorkerAbandon) -> ApiResult<Empty> {
        self.end_dispatch(dispatch, "abandoned", Ending::Failed).await
    }
}
