//! An agent's three streams: one JSON object a line each way, and the tail of its error output.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

use coppice_process::Child;
use regex_lite::{Captures, Regex};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

const LINE_LIMIT: u64 = 256 << 20;
/// A longer line is parsed off the async threads.
const QUICK_LINE: usize = 256 << 10;
const STDERR_TAIL: usize = 2000;
const REMARK_LIMIT: u64 = 8 << 10;

pub(crate) enum Heard {
    Message(Value),
    /// A line of error output.
    Remark(String),
}

pub(crate) struct Pipes {
    input: Option<mpsc::UnboundedSender<String>>,
    output: mpsc::Receiver<Value>,
    remarks: mpsc::Receiver<String>,
    stderr: JoinHandle<Option<String>>,
}

impl Pipes {
    pub fn new(child: &mut Child) -> Self {
        let (input, lines) = mpsc::unbounded_channel();
        let (messages, output) = mpsc::channel(1);
        tokio::spawn(write_lines(child.stdin.take(), lines));
        tokio::spawn(read_messages(child.stdout.take(), messages));
        let (overheard, remarks) = mpsc::channel(32);
        Self { input: Some(input), output, remarks, stderr: tokio::spawn(read_remarks(child.stderr.take(), overheard)) }
    }

    pub fn write(&self, message: &Value) {
        if let Some(input) = &self.input {
            let _ = input.send(format!("{message}\n"));
        }
    }

    /// After what was already written.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Cancel-safe.
    pub async fn read(&mut self) -> Option<Heard> {
        tokio::select! {
            biased;
            Some(line) = self.remarks.recv() => Some(Heard::Remark(line)),
            message = self.output.recv() => message.map(Heard::Message),
        }
    }

    pub async fn stderr_tail(self) -> String {
        let tail = tokio::time::timeout(Duration::from_secs(1), self.stderr).await;
        tail.ok().and_then(Result::ok).flatten().unwrap_or_default()
    }
}

async fn write_lines(stdin: Option<pipe::Sender>, mut lines: mpsc::UnboundedReceiver<String>) -> Option<()> {
    let mut stdin = stdin?;
    loop {
        stdin.write_all(lines.recv().await?.as_bytes()).await.ok()?;
    }
}

async fn read_messages(stdout: Option<pipe::Receiver>, messages: mpsc::Sender<Value>) -> Option<()> {
    let mut stdout = BufReader::with_capacity(64 << 10, stdout?);
    loop {
        let mut line = Vec::new();
        // A line past the limit comes in pieces, none of which is JSON.
        let message = match (&mut stdout).take(LINE_LIMIT).read_until(b'\n', &mut line).await.ok()? {
            0 => return None,
            1..QUICK_LINE => parse(&line),
            _ => tokio::task::spawn_blocking(move || parse(&line)).await.ok()?,
        };
        if let Some(message) = message {
            messages.send(message).await.ok()?;
        }
    }
}

fn parse(line: &[u8]) -> Option<Value> {
    let line = String::from_utf8_lossy(line);
    let message = serde_json::from_str(&line).or_else(|_| serde_json::from_str(&without_lone_surrogates(&line)));
    let message = message.ok().filter(Value::is_object);
    if message.is_none() {
        tracing::warn!(line = line[..line.floor_char_boundary(500)].trim_end(), "skipped a line that is not JSON");
    }
    message
}

/// JavaScript writes half an emoji when it cuts a string there, and that is not valid in Rust.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)").expect("the pattern is valid")
    });
    ESCAPE.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned())
}

/// Gives the tail. Lines that nobody has time for are dropped, so that the agent never waits on its log.
async fn read_remarks(stderr: Option<pipe::Receiver>, remarks: mpsc::Sender<String>) -> Option<String> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[\d;]*m").expect("the pattern is valid"));
    let mut stderr = BufReader::new(stderr?);
    let (mut line, mut tail) = (Vec::new(), Vec::new());
    while (&mut stderr).take(REMARK_LIMIT).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
        let _ = remarks.try_send(String::from_utf8_lossy(&line).into_owned());
        tail.append(&mut line);
        tail.drain(..tail.len().saturating_sub(STDERR_TAIL));
    }
    Some(COLOUR.replace_all(String::from_utf8_lossy(&tail).trim(), "").into_owned())
}
