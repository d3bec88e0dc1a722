//! The engine as a whole.

use coppice_api::engine::{EngineShutdown, EngineSnapshot, EngineStatus, EngineStatusResult, Snapshot};
use coppice_api::notices::{Notices, NoticesList};
use coppice_api::tabs::Tabs;
use coppice_api::wire::VERSION;
use coppice_api::{ApiResult, Empty, Event, Handle};

use crate::{Call, Engine};

impl Engine {
    /// Sends an event that goes with no stored change. It is sent whether or not this is awaited.
    pub(crate) fn announce(&self, event: Event) -> impl Future<Output = ApiResult<()>> + use<> {
        self.store.write_unsynced(move |tx| {
            tx.record(event);
            Ok(())
        })
    }
}

impl Handle<EngineStatus> for Call {
    async fn handle(&self, _: EngineStatus) -> ApiResult<EngineStatusResult> {
        Ok(EngineStatusResult { version: VERSION.to_owned(), pid: std::process::id() })
    }
}

impl Handle<EngineShutdown> for Call {
    async fn handle(&self, _: EngineShutdown) -> ApiResult<Empty> {
        self.engine.wind_down().await;
        Ok(Empty {})
    }
}

impl Handle<EngineSnapshot> for Call {
    async fn handle(&self, _: EngineSnapshot) -> ApiResult<Snapshot> {
        let snapshot = self.engine.store.read(|db| {
            let Tabs { tabs, selected } = db.tabs()?;
            Ok(Snapshot {
                seq: db.seq()?,
                sessions: db.live_sessions()?,
                tabs,
                selected,
                drafts: db.drafts()?,
                approvals: db.waiting_approvals()?,
                projects: db.projects()?,
                loops: db.live_loops()?,
            })
        });
        snapshot.await
    }
}

impl Handle<NoticesList> for Call {
    async fn handle(&self, _: NoticesList) -> ApiResult<Notices> {
        self.engine.store.read(|db| Ok(Notices { notices: db.notices()? })).await
    }
}
