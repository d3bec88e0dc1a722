use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use coppice_testkit::{Client, Value, json, list, text};

/// One terminal, as a user at it sees it.
pub struct Screen<'a> {
    engine: &'a Client,
    pub handle: String,
    next: u64,
    unseen: Vec<u8>,
}

pub fn bytes(page: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text(&page["data"])).unwrap()
}

impl<'a> Screen<'a> {
    /// A `null` command gives the user's shell.
    pub fn open(engine: &'a Client, cwd: &Path, command: Value) -> Self {
        let created = engine.call("terminals.create", json!({ "cwd": cwd, "command": command }));
        Self::of(engine, text(&created["handle"]))
    }

    pub fn of(engine: &'a Client, handle: &str) -> Self {
        Self { engine, handle: handle.to_owned(), next: 0, unseen: Vec::new() }
    }

    #[track_caller]
    pub fn call(&self, method: &str, mut params: Value) -> Value {
        params["handle"] = json!(self.handle);
        self.engine.call(method, params)
    }

    pub fn press(&self, keys: &str) {
        self.call("terminals.write", json!({ "text": keys }));
    }

    pub fn enter(&self, line: &str) {
        self.press(&format!("{line}\r"));
    }

    /// Reads on until `wanted` has been printed, and gives what came before it.
    #[track_caller]
    pub fn until(&mut self, wanted: &str) -> String {
        loop {
            if let Some(at) = self.unseen.windows(wanted.len()).position(|part| part == wanted.as_bytes()) {
                let seen: Vec<_> = self.unseen.drain(..at + wanted.len()).take(at).collect();
                return String::from_utf8_lossy(&seen).into_owned();
            }
            let page = self.call("terminals.read", json!({ "from": self.next, "wait": true }));
            self.next = page["next"].as_u64().unwrap();
            let new = bytes(&page);
            assert!(!new.is_empty(), "it ended without {wanted:?}: {}", String::from_utf8_lossy(&self.unseen));
            self.unseen.extend(new);
        }
    }

    /// Has the shell expand `words`, and gives the result.
    #[track_caller]
    pub fn expand(&mut self, words: &str) -> String {
        self.enter(&format!("printf '\\074\\074%s\\076\\076\\n' \"{words}\""));
        self.until("<<");
        self.until(">>")
    }

    /// Its entry in the list, or `null`.
    pub fn record(&self) -> Value {
        let listed = self.engine.call("terminals.list", json!({}));
        list(&listed["terminals"]).iter().find(|one| one["handle"] == self.handle).cloned().unwrap_or_default()
    }

    #[track_caller]
    pub fn exit_code(&self) -> Value {
        let ended = |data: &Value| data["terminal"]["handle"] == self.handle && !data["terminal"]["exitCode"].is_null();
        self.engine.event("terminal.changed", ended)["terminal"]["exitCode"].take()
    }
}
