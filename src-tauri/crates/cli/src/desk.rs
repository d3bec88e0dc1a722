//! Puts approvals to the user one at a time, or says how to answer them when there is no terminal.

use std::collections::VecDeque;
use std::future::pending;

use coppice_api::approvals::{Approval, ApprovalsList};
use coppice_api::{ApiResult, ApprovalId, Code, SessionKey};

use crate::approvals::{Dialogue, describe, how_to_answer};
use crate::terminal::Terminal;
use crate::{Cli, output};

pub struct Desk<'a> {
    cli: &'a Cli,
    terminal: Option<Terminal>,
    asking: VecDeque<Dialogue>,
}

impl<'a> Desk<'a> {
    pub fn new(cli: &'a Cli) -> Self {
        Self { cli, terminal: Terminal::attached(), asking: VecDeque::new() }
    }

    pub async fn ask_those_waiting(&mut self, of: impl Fn(&SessionKey) -> bool) -> ApiResult<()> {
        let waiting = self.cli.engine.call(ApprovalsList {}).await?.approvals;
        waiting.into_iter().filter(|approval| of(&approval.session_key)).for_each(|approval| self.ask(approval));
        Ok(())
    }

    pub fn ask(&mut self, approval: Approval) {
        if self.asking.iter().any(|dialogue| dialogue.approval.id == approval.id) {
            return;
        }
        if self.terminal.is_none() {
            self.cli.format.note(&format!("{}{}", describe(&approval.request), how_to_answer(&approval)));
        }
        self.asking.push_back(Dialogue::new(approval));
        if self.asking.len() == 1 {
            self.open_first();
        }
    }

    pub fn settled(&mut self, id: &ApprovalId) {
        let was_first = self.asking.front().is_some_and(|first| first.approval.id == *id);
        self.asking.retain(|dialogue| dialogue.approval.id != *id);
        if was_first && self.terminal.is_some() {
            output::note("no longer waiting");
            self.open_first();
        }
    }

    fn open_first(&mut self) {
        if let Some((terminal, dialogue)) = self.terminal.as_mut().zip(self.asking.front()) {
            output::detail(&describe(&dialogue.approval.request));
            terminal.ask(&dialogue.prompt());
        }
    }

    /// The next line for [`Desk::hear`]. It never comes while nothing is asked. Cancel-safe.
    pub async fn typed(&mut self) -> Option<String> {
        match self.terminal.as_mut().filter(|_| !self.asking.is_empty()) {
            Some(terminal) => terminal.line().await,
            None => pending().await,
        }
    }

    pub async fn hear(&mut self, line: Option<String>) -> ApiResult<()> {
        let Some(line) = line else {
            self.terminal = None;
            self.asking.iter().for_each(|dialogue| output::note(&format!("\n{}", how_to_answer(&dialogue.approval))));
            return Ok(());
        };
        let Some(dialogue) = self.asking.front_mut() else { return Ok(()) };
        let Some(answer) = dialogue.hear(&line) else {
            output::prompt(&dialogue.prompt());
            return Ok(());
        };
        self.asking.pop_front();
        match self.cli.engine.call(answer).await {
            Err(error) if error.code == Code::NotFound => output::note("It is no longer waiting."),
            answered => answered.map(drop)?,
        }
        self.open_first();
        Ok(())
    }
}
