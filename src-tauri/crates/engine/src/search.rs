//! Finding things in transcripts, and in what they have cost.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use coppice_api::finding::{ChatPrompts, ChatSearch, Hits, Prompts, UsageDays, UsageList};
use coppice_api::{ApiError, ApiResult, Code, Handle};

use crate::{Call, Engine};

const QUERY_BYTES: usize = 1 << 10;
const USUAL_HITS: u32 = 50;
const MOST_HITS: u32 = 1000;
/// Turns that end close together are indexed together.
const GATHERING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Indexer {
    due: AtomicBool,
}

impl Engine {
    async fn index_items(&self) -> ApiResult<()> {
        if self.store.read(|db| Ok(db.has_unindexed_items()?)).await? {
            while self.store.write_unsynced(|tx| Ok(tx.index_some_items()?)).await? {}
        }
        Ok(())
    }

    /// A search indexes what is left, so this only spares it the wait.
    pub(crate) fn index_soon(&self) {
        if self.indexer.due.swap(true, Ordering::Relaxed) {
            return;
        }
        let engine = self.clone();
        self.spawn(async move {
            tokio::time::sleep(GATHERING).await;
            engine.indexer.due.store(false, Ordering::Relaxed);
            if let Err(error) = engine.index_items().await {
                tracing::warn!(%error, "transcripts were not indexed");
            }
        });
    }
}

impl Handle<ChatSearch> for Call {
    async fn handle(&self, ChatSearch { query, session_key, limit }: ChatSearch) -> ApiResult<Hits> {
        if query.len() > QUERY_BYTES {
            return Err(ApiError::new(Code::LimitExceeded, "A search may have at most 1 KiB of text.")
                .next_step("Use a few of its words."));
        }
        self.engine.index_items().await?;
        let found = self.engine.store.read(move |db| {
            session_key.as_ref().map(|key| db.session(key)).transpose()?;
            let hits = db.search(&query, session_key.as_ref(), limit.unwrap_or(USUAL_HITS).min(MOST_HITS))?;
            let keys: BTreeSet<_> = hits.iter().map(|hit| &hit.session_key).collect();
            Ok(Hits { sessions: keys.into_iter().map(|key| db.session(key)).collect::<Result<_, _>>()?, hits })
        });
        found.await
    }
}

impl Handle<ChatPrompts> for Call {
    async fn handle(&self, ChatPrompts { session_key }: ChatPrompts) -> ApiResult<Prompts> {
        let mut prompts = self.engine.store.read(move |db| Ok(db.prompts(session_key.as_ref())?)).await?;
        prompts.dedup();
        Ok(Prompts { prompts })
    }
}

impl Handle<UsageList> for Call {
    async fn handle(&self, UsageList { days }: UsageList) -> ApiResult<UsageDays> {
        self.engine.store.read(move |db| Ok(UsageDays { days: db.usage_days(days.unwrap_or(30))? })).await
    }
}
