//! JSON-RPC, as Codex and ACP agents speak it.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::driver::Outbox;

/// Remembers the purpose `P` of each request until it is answered.
pub(crate) struct Rpc<P> {
    pub out: Outbox,
    pending: HashMap<u64, P>,
    last_id: u64,
}

pub(crate) enum Incoming<'a, P> {
    Response(P, Result<&'a Value, &'a Value>),
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
    Stray,
}

impl<P> Rpc<P> {
    pub fn new() -> Self {
        Self { out: Outbox::default(), pending: HashMap::new(), last_id: 0 }
    }

    pub fn request(&mut self, purpose: P, method: &str, params: Value) {
        self.last_id += 1;
        self.pending.insert(self.last_id, purpose);
        self.out.write(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.out.write(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn respond(&mut self, id: &Value, result: Value) {
        self.out.write(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
    }

    pub fn refuse(&mut self, id: &Value, method: &str) {
        let error = json!({ "code": -32601, "message": format!("Coppice does not offer {method}") });
        self.out.write(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
    }

    pub fn awaits(&self, wanted: impl Fn(&P) -> bool) -> bool {
        self.pending.values().any(wanted)
    }

    pub fn sort<'a>(&mut self, message: &'a Value) -> Incoming<'a, P> {
        let (id, params, error) = (&message["id"], &message["params"], &message["error"]);
        match message["method"].as_str() {
            Some(method) if id.is_null() => Incoming::Notification { method, params },
            Some(method) => Incoming::Request { id, method, params },
            None => id.as_u64().and_then(|id| self.pending.remove(&id)).map_or(Incoming::Stray, |purpose| {
                Incoming::Response(purpose, if error.is_null() { Ok(&message["result"]) } else { Err(error) })
            }),
        }
    }
}

pub(crate) fn client_info() -> Value {
    json!({ "name": "coppice", "title": "Coppice", "version": env!("CARGO_PKG_VERSION") })
}
