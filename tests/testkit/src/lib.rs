//! Tests the product from outside: a temporary user, the real `coppice` program, and its socket.
//!
//! Every wait has a deadline, and panics with what did arrive.

mod client;
mod engine;
mod sandbox;

use std::time::{Duration, Instant};

pub use client::{Client, Pending};
pub use engine::Engine;
pub use sandbox::{Sandbox, write};
pub use serde_json::{Value, json};

/// Far longer than anything takes, even on a machine that is busy.
const PATIENCE: Duration = Duration::from_secs(90);

/// A field that must be a string.
#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

/// A field that must be a list.
#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One field of each entry in a list.
#[track_caller]
pub fn each<'a>(entries: &'a Value, field: &str) -> Vec<&'a str> {
    list(entries).iter().map(|entry| text(&entry[field])).collect()
}

/// A process that has ended and has yet to be collected does not count.
pub fn is_alive(pid: u32) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
    state.expect("ps runs").stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

/// For what has no event, such as the end of a process that the test did not start.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
