use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::{PATIENCE, list, text};

/// A connection to the local socket that speaks plain JSON, as any program would. Threads may share it.
pub struct Client {
    stream: Mutex<UnixStream>,
    token: String,
    last_id: AtomicU64,
    inbox: Arc<(Mutex<Heard>, Condvar)>,
}

#[derive(Default)]
struct Heard {
    replies: Vec<Value>,
    events: Vec<Value>,
    /// The number of the latest event, or of the last before the subscription.
    seq: Option<i64>,
    closed: bool,
}

/// A call that has been sent.
pub struct Pending<'a> {
    client: &'a Client,
    id: u64,
    method: String,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pending<'_> {
    /// The whole reply, or nothing if the engine died first.
    #[track_caller]
    pub fn outcome(self) -> Option<Value> {
        self.client.wait(&self.method, |heard| {
            let index = heard.replies.iter().position(|reply| reply["id"] == self.id)?;
            Some(heard.replies.swap_remove(index))
        })
    }

    #[track_caller]
    pub fn result(self) -> Value {
        self.part("result")
    }

    #[track_caller]
    pub fn error(self) -> Value {
        self.part("error")
    }

    #[track_caller]
    fn part(self, name: &str) -> Value {
        let method = self.method.clone();
        let Some(mut reply) = self.outcome() else { panic!("the engine died during {method}") };
        assert!(reply.get(name).is_some(), "{method} gave no {name}: {reply:#}");
        reply[name].take()
    }
}

impl Client {
    pub fn connect(home: &Path) -> Self {
        Self::try_connect(home).expect("an engine is running")
    }

    pub(crate) fn try_connect(home: &Path) -> io::Result<Self> {
        let info: Value = serde_json::from_slice(&std::fs::read(home.join("engine.json"))?)?;
        let stream = UnixStream::connect(text(&info["socket"]))?;
        let inbox = Arc::new((Mutex::new(Heard::default()), Condvar::new()));
        let (reader, shared) = (BufReader::new(stream.try_clone()?), inbox.clone());
        std::thread::spawn(move || {
            for message in reader.lines().map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok()) {
                let heard = &mut *lock(&shared.0);
                heard.seq = heard.seq.max(message["seq"].as_i64());
                if message.get("event").is_some() { &mut heard.events } else { &mut heard.replies }.push(message);
                shared.1.notify_all();
            }
            lock(&shared.0).closed = true;
            shared.1.notify_all();
        });
        Ok(Self { stream: Mutex::new(stream), token: text(&info["token"]).to_owned(), last_id: 0.into(), inbox })
    }

    /// Gives nothing if the connection closes first.
    #[track_caller]
    fn wait<T>(&self, what: &str, mut find: impl FnMut(&mut Heard) -> Option<T>) -> Option<T> {
        let mut found = None;
        let still_waiting = |heard: &mut Heard| {
            found = find(heard);
            found.is_none() && !heard.closed
        };
        let waited = self.inbox.1.wait_timeout_while(lock(&self.inbox.0), PATIENCE, still_waiting);
        let (heard, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
        let latest = heard.events.iter().rev().take(30).rev().map(|event| format!("{:.400}\n", event.to_string()));
        assert!(!timeout.timed_out(), "gave up waiting for {what}. The latest events:\n{}", latest.collect::<String>());
        found
    }

    /// Sends a call without waiting for its answer.
    pub fn begin(&self, method: &str, params: Value) -> Pending<'_> {
        self.begin_with(method, params, json!({}))
    }

    /// Like [`Client::begin`], with further fields in the request.
    pub fn begin_with(&self, method: &str, params: Value, mut request: Value) -> Pending<'_> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        (request["id"], request["authToken"]) = (json!(id), json!(self.token));
        (request["method"], request["params"]) = (json!(method), params);
        let line = format!("{request}\n");
        // If the engine has died, the outcome says so.
        let _ = lock(&self.stream).write_all(line.as_bytes());
        Pending { client: self, id, method: method.to_owned() }
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.begin(method, params).result()
    }

    /// The error of a call that must fail.
    #[track_caller]
    pub fn refusal(&self, method: &str, params: Value) -> Value {
        self.begin(method, params).error()
    }

    /// Follows events from now on.
    pub fn subscribe(&self) {
        let seq = self.call("events.subscribe", json!({}))["seq"].as_i64();
        let heard = &mut *lock(&self.inbox.0);
        heard.seq = heard.seq.max(seq);
    }

    /// The data of the first event with this name that `matches`, whether it has arrived or is yet to.
    #[track_caller]
    pub fn event(&self, name: &str, matches: impl Fn(&Value) -> bool) -> Value {
        self.first_event(&[name], matches)["data"].take()
    }

    /// Like [`Client::event`] for any of several names, and it gives the whole event.
    #[track_caller]
    pub fn first_event(&self, names: &[&str], matches: impl Fn(&Value) -> bool) -> Value {
        let (what, mut seen) = (names.join(" or "), 0);
        let found = self.wait(&what, |heard| {
            let new = &heard.events[std::mem::replace(&mut seen, heard.events.len())..];
            new.iter().find(|event| names.contains(&text(&event["event"])) && matches(&event["data"])).cloned()
        });
        let Some(event) = found else { panic!("the engine died before {what}") };
        event
    }

    /// Waits for an event later than the number `seq`.
    #[track_caller]
    pub fn wait_past(&self, seq: &Value) {
        assert!(self.wait("any event", |heard| (heard.seq > seq.as_i64()).then_some(())).is_some(), "the engine died");
    }

    /// Every event since the subscription, up to all that is committed now.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        let now = self.call("engine.snapshot", json!({}))["seq"].as_i64();
        self.wait("the latest event", |heard| (heard.seq >= now).then(|| heard.events.clone())).unwrap_or_default()
    }

    /// Starts a session of the agent `scripted` in a new worktree, and gives its key. `more` adds parameters.
    #[track_caller]
    pub fn create_session(&self, cwd: &Path, more: Value) -> String {
        let mut params = json!({ "agentId": "scripted", "cwd": cwd });
        more.as_object().into_iter().flatten().for_each(|(name, value)| params[name] = value.clone());
        text(&self.call("sessions.create", params)["key"]).to_owned()
    }

    /// A live session's record.
    #[track_caller]
    pub fn session(&self, key: &str) -> Value {
        let sessions = self.call("sessions.list", json!({}));
        let found = list(&sessions["sessions"]).iter().find(|session| session["key"] == key);
        found.unwrap_or_else(|| panic!("no session {key} in {sessions:#}")).clone()
    }

    /// Gives the `runId`.
    #[track_caller]
    pub fn send(&self, key: &str, message: &str) -> String {
        text(&self.call("chat.send", json!({ "sessionKey": key, "message": message }))["runId"]).to_owned()
    }

    /// Waits for a turn to end, and gives its status.
    #[track_caller]
    pub fn wait_for_turn(&self, run_id: &str) -> String {
        text(&self.call("agent.wait", json!({ "runId": run_id }))["status"]).to_owned()
    }

    /// Runs a turn that must end well, and gives the agent's messages in it.
    #[track_caller]
    pub fn ask(&self, key: &str, message: &str) -> Vec<String> {
        let run_id = self.send(key, message);
        assert_eq!(self.wait_for_turn(&run_id), "ok", "{:#?}", self.history(key));
        let said = self.history(key).into_iter().filter(|item| item["runId"] == run_id && item["kind"] == "assistant");
        said.map(|item| text(&item["text"]).to_owned()).collect()
    }

    #[track_caller]
    pub fn history(&self, key: &str) -> Vec<Value> {
        list(&self.call("chat.history", json!({ "sessionKey": key, "limit": 1000 }))["items"]).to_vec()
    }

    /// Waits for the session's next approval that has not been settled.
    #[track_caller]
    pub fn next_approval(&self, key: &str) -> Value {
        let settled = self.events().into_iter().filter(|event| event["event"] == "approval.settled");
        let settled: Vec<_> = settled.map(|mut event| event["data"]["id"].take()).collect();
        let waits = |approval: &Value| approval["sessionKey"] == key && !settled.contains(&approval["id"]);
        self.event("approval.asked", |data| waits(&data["approval"]))["approval"].take()
    }

    /// Waits for the session's next approval, answers it, and gives it.
    #[track_caller]
    pub fn answer(&self, key: &str, decision: &str) -> Value {
        let approval = self.next_approval(key);
        self.call("approvals.answer", json!({ "id": approval["id"], "decision": decision }));
        approval
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = lock(&self.stream).shutdown(std::net::Shutdown::Both);
    }
}
