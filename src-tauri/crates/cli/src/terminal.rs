//! Lines typed at a terminal.

use std::io::{self, IsTerminal};

use rustix::termios::{QueueSelector, tcflush};
use tokio::sync::mpsc;

use crate::output;

#[derive(Default)]
pub struct Terminal {
    lines: Option<mpsc::UnboundedReceiver<String>>,
}

impl Terminal {
    pub fn attached() -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(Self::default)
    }

    /// What was typed before the question is no answer to it.
    pub fn ask(&mut self, question: &str) {
        let _ = tcflush(io::stdin(), QueueSelector::IFlush);
        while self.lines.as_mut().is_some_and(|lines| lines.try_recv().is_ok()) {}
        output::prompt(question);
    }

    /// Cancel-safe. Nothing at the end of input.
    pub async fn line(&mut self) -> Option<String> {
        // Not before the first question, since reading stops a job that runs in the background.
        let lines = self.lines.get_or_insert_with(|| {
            let (typed, lines) = mpsc::unbounded_channel();
            std::thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| typed.send(line)));
            lines
        });
        lines.recv().await
    }
}
