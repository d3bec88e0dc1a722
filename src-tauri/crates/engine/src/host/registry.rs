//! Finds or starts a session's host, and tells those who wait when something has ended.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use coppice_api::{ApiError, ApiResult, Problem, SessionKey};
use coppice_store::{Db, Tx};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_util::task::TaskTracker;

use super::Host;
use crate::lifecycle::quitting;
use crate::{Engine, lock};

/// An agent is dead well before this; past it, the next launch settles the session.
const QUIT_LIMIT: Duration = Duration::from_secs(10);

type Job = Box<dyn for<'a> FnOnce(&'a mut Host) -> BoxFuture<'a, ()> + Send>;

#[derive(Default)]
pub(crate) struct Hosts {
    inboxes: Mutex<HashMap<SessionKey, mpsc::UnboundedSender<Job>>>,
    tasks: TaskTracker,
    settled: Notify,
}

pub(super) struct Inbox {
    engine: Engine,
    key: SessionKey,
    jobs: mpsc::UnboundedReceiver<Job>,
}

impl Inbox {
    pub async fn next(&mut self) -> Job {
        self.jobs.recv().await.expect("the registry holds the sender until the inbox closes")
    }

    /// Under the registry's lock, so that no job is sent to a host that has gone.
    pub fn close_if_empty(&mut self) -> bool {
        let mut inboxes = lock(&self.engine.hosts.inboxes);
        self.jobs.is_empty() && inboxes.remove(&self.key).is_some()
    }
}

async fn serve(mut inbox: Inbox) {
    let new_host = |inbox: &Inbox| Host::new(inbox.engine.clone(), inbox.key.clone());
    while AssertUnwindSafe(new_host(&inbox).run(&mut inbox)).catch_unwind().await.is_err() {
        let problem = Problem::new("Coppice met an internal error; the log says where.", "Send the message again.");
        let _ = new_host(&inbox).give_up(problem).await;
    }
}

impl Engine {
    /// Runs `job` on the session's host. Jobs run in the order of these calls.
    pub(crate) fn with_host<T, J>(&self, key: &SessionKey, job: J) -> impl Future<Output = ApiResult<T>> + use<T, J>
    where
        T: Send + 'static,
        J: for<'a> FnOnce(&'a mut Host) -> BoxFuture<'a, ApiResult<T>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(|host| job(host).map(|result| drop(reply.send(result))).boxed());
        let mut inboxes = lock(&self.hosts.inboxes);
        let inbox = inboxes.entry(key.clone()).or_insert_with(|| {
            let (sender, jobs) = mpsc::unbounded_channel();
            self.spawn(self.hosts.tasks.track_future(serve(Inbox { engine: self.clone(), key: key.clone(), jobs })));
            sender
        });
        let _ = inbox.send(job);
        let quit = self.life.quitting.clone();
        let dropped =
            move || if quit.is_cancelled() { quitting() } else { ApiError::runtime("The session's host failed.") };
        answer.map(move |answer| answer.unwrap_or_else(|_| Err(dropped())))
    }

    /// Each host sees for itself that the engine is quitting; this waits for them.
    pub(crate) async fn interrupt_hosts(&self) {
        self.hosts.settled.notify_waiters();
        self.hosts.tasks.close();
        let _ = tokio::time::timeout(QUIT_LIMIT, self.hosts.tasks.wait()).await;
    }

    /// An agent reads a repository's settings as it starts, so a change of trust needs a new process.
    pub(crate) async fn relaunch_agents_in(&self, root: &Path) {
        let keys: Vec<_> = lock(&self.hosts.inboxes).keys().cloned().collect();
        let reviews = keys.iter().map(|key| {
            let root = root.to_owned();
            self.with_host(key, |host| host.review_trust(root).boxed())
        });
        join_all(reviews).await;
    }

    /// Commits a change that ends a turn or a start.
    pub(crate) async fn settle<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Tx) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let result = self.store.write(change).await;
        self.stir();
        result
    }

    /// Has the conductor, and all who are in [`Engine::when_settled`], look again.
    pub(crate) fn stir(&self) {
        self.hosts.settled.notify_waiters();
        self.conductor.wake();
    }

    pub(crate) fn stirred(&self) -> impl Future<Output = ()> {
        self.hosts.settled.notified()
    }

    /// Asks `query` now and after each [`Engine::stir`], until it has an answer.
    pub(crate) async fn when_settled<T: Send + 'static>(
        &self,
        query: impl Fn(&Db) -> ApiResult<Option<T>> + Clone + Send + 'static,
    ) -> ApiResult<T> {
        loop {
            let settled = self.hosts.settled.notified();
            if let Some(answer) = self.store.read(query.clone()).await? {
                return Ok(answer);
            }
            settled.await;
        }
    }
}
