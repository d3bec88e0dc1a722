//! Request ids, which make it safe to repeat a call whose answer was lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use coppice_api::orchestration::{DispatchShow, InboxShow, MailList, RunList, RunMail, RunShow, TaskList};
use coppice_api::wire::Request;
use coppice_api::{ApiError, ApiResult, Code, Method};
use coppice_store::Tx;
use coppice_store::orchestration::StoredAnswer;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use sha2::{Digest, Sha256};

use crate::server::Caller;
use crate::{Call, lock};

const READS: [&str; 7] =
    [RunList::NAME, RunShow::NAME, TaskList::NAME, DispatchShow::NAME, MailList::NAME, RunMail::NAME, InboxShow::NAME];

/// A lock for each id that is being answered, so that a repeat waits for the first.
#[derive(Default)]
pub(crate) struct UnderWay(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

pub(crate) struct Tag {
    id: String,
    digest: String,
    /// The answer as it was committed with the change.
    saved: OnceLock<String>,
}

impl Tag {
    pub fn of(request: &Request, caller: &Caller) -> Option<Arc<Self>> {
        let id = request.orchestration_request_id.as_ref()?;
        if !request.method.starts_with("orchestration.") || READS.contains(&request.method.as_str()) {
            return None;
        }
        let mut params: serde_json::Value = request.params.as_ref().map_or("{}", |params| params.get()).parse().ok()?;
        params.sort_all_objects();
        let digest = |text: String| hex::encode(&Sha256::digest(text)[..16]);
        // Each caller has ids of its own, so that none can read another's answer.
        let id = digest(format!("{} {id}", caller.handle(None)));
        Some(Arc::new(Self { id, digest: digest(format!("{} {params}", request.method)), saved: OnceLock::new() }))
    }

    fn save(&self, tx: &Tx, answer: ApiResult<Box<RawValue>>) -> ApiResult<()> {
        Ok(tx.save_answer(&self.id, &StoredAnswer { digest: self.digest.clone(), answer })?)
    }
}

impl Call {
    /// The deciding change of a call. Its answer is stored in the same commit, in case the call never ends.
    pub(super) async fn commit<T: Serialize + Send + 'static>(
        &self,
        change: impl for<'a> FnOnce(&'a Tx<'a>, &Caller) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let (tag, caller) = (self.tag.clone(), self.caller.clone());
        let committed = self.engine.store.write(move |tx| {
            let answer = change(tx, &caller)?;
            if let Some(tag) = tag {
                let json = to_raw_value(&answer).map_err(ApiError::runtime)?;
                tag.saved.get_or_init(|| json.get().to_owned());
                tag.save(tx, Ok(json))?;
            }
            Ok(answer)
        });
        committed.await.inspect(|_| self.engine.conductor.wake())
    }

    /// Runs `call` unless its request id has been answered before.
    pub(crate) async fn once(&self, call: impl Future<Output = ApiResult<Box<RawValue>>>) -> ApiResult<Box<RawValue>> {
        let Some(tag) = &self.tag else { return call.await };
        let turn = {
            let mut under_way = lock(&self.engine.requests.0);
            let turn = under_way.get(&tag.id).and_then(Weak::upgrade).unwrap_or_default();
            under_way.insert(tag.id.clone(), Arc::downgrade(&turn));
            turn
        };
        let answer = {
            let _alone = turn.lock().await;
            self.first_answer(tag.clone(), call).await
        };
        let mut under_way = lock(&self.engine.requests.0);
        if Arc::into_inner(turn).is_some() {
            under_way.remove(&tag.id);
        }
        answer
    }

    async fn first_answer(
        &self,
        tag: Arc<Tag>,
        call: impl Future<Output = ApiResult<Box<RawValue>>>,
    ) -> ApiResult<Box<RawValue>> {
        let (store, id) = (&self.engine.store, tag.id.clone());
        if let Some(earlier) = store.read(move |db| Ok(db.answer_to(&id)?)).await? {
            let mismatch = ApiError::new(Code::RequestMismatch, "This request id was used for a different call.");
            return if earlier.digest == tag.digest {
                earlier.answer
            } else {
                Err(mismatch.next_step("Use a new id for each new call."))
            };
        }
        let answer = call.await;
        let settled = match &answer {
            Ok(json) => tag.saved.get().is_some_and(|saved| saved == json.get()),
            // Neither is an answer to the call, so a repeat may try again.
            Err(error) => matches!(error.code, Code::RuntimeError | Code::EngineUnavailable),
        };
        if !settled {
            let kept = answer.clone();
            store.write(move |tx| tag.save(tx, kept)).await?;
        }
        answer
    }
}
