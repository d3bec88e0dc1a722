use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::json;

use crate::{Client, eventually};

/// A running `coppice serve`, with a connection that follows its events. Dropping it kills it.
pub struct Engine {
    process: Child,
    client: Client,
}

impl Engine {
    pub(crate) fn start(mut command: Command, home: &Path) -> Self {
        let mut process = command.arg("serve").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().expect("it runs");
        let mut ready = String::new();
        BufReader::new(process.stdout.take().expect("it is piped")).read_line(&mut ready).expect("it is text");
        if ready.is_empty() {
            panic!("the engine did not start: {:?}", process.wait());
        }
        let client = Client::connect(home);
        client.subscribe();
        Self { process, client }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Shuts it down as a user would.
    pub fn quit(mut self) {
        self.client.call("engine.shutdown", json!({}));
        assert!(self.exit_status().success());
    }

    /// `kill -9`.
    pub fn kill(self) {}

    /// Waits until it ends by itself, as it does at a fail point.
    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the engine has ended", || self.process.try_wait().expect("it is a child").is_some());
        self.process.wait().expect("it is a child")
    }
}

impl Deref for Engine {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
