//! A terminal's scrollback, and the pace at which it fills.

use std::collections::VecDeque;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use coppice_api::terminals::{SCROLLBACK_BYTES, TerminalOutput};
use coppice_api::{ApiError, ApiResult, Code};
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

use super::modes::{Modes, letters_in};

/// The most in one read, and how far a program may get ahead of its screen.
const PAGE_BYTES: u64 = 64 << 10;
/// A screen that takes longer than this to ask for more has gone, and holds nothing up.
const SCREEN_PATIENCE: Duration = Duration::from_secs(2);
/// Programs give up on a query sooner than that.
const QUERY_PATIENCE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Output {
    scrollback: watch::Sender<Scrollback>,
    /// Each screen that waits for output holds a receiver.
    screen: watch::Sender<Option<Screen>>,
}

#[derive(Default)]
struct Scrollback {
    bytes: VecDeque<u8>,
    /// How many bytes there have ever been.
    end: u64,
    /// Queries before this offset were answered here, or went to a screen.
    answered: u64,
    modes: Modes,
    ended: bool,
}

/// The latest read by a screen.
#[derive(Clone, Copy)]
struct Screen {
    next: u64,
    gone_at: Instant,
}

impl Output {
    /// Gives the answers to the program's queries, unless a screen takes them.
    pub async fn push(&self, bytes: &[u8]) -> Vec<u8> {
        let has_screen = self.screen.receiver_count() > 0
            || self.screen.borrow().is_some_and(|screen| Instant::now() < screen.gone_at);
        let mut answers = self.keep(bytes);
        if has_screen {
            if answers.is_empty() {
                return answers;
            }
            let mut scrollback = self.scrollback.subscribe();
            let _ = timeout(QUERY_PATIENCE, scrollback.wait_for(|kept| kept.answered == kept.end)).await;
        }
        self.scrollback.send_modify(|kept| {
            if std::mem::replace(&mut kept.answered, kept.end) == kept.end {
                answers.clear();
            }
        });
        answers
    }

    /// Gives the answers that `bytes` ask for.
    pub fn keep(&self, bytes: &[u8]) -> Vec<u8> {
        let mut answers = Vec::new();
        self.scrollback.send_modify(|kept| {
            kept.bytes.drain(..(kept.bytes.len() + bytes.len()).saturating_sub(SCROLLBACK_BYTES));
            kept.bytes.extend(bytes);
            kept.end += bytes.len() as u64;
            answers = kept.modes.follow(bytes);
        });
        answers
    }

    pub fn finish(&self) {
        self.scrollback.send_modify(|kept| kept.ended = true);
    }

    /// Waits while a screen is more than a page behind.
    pub async fn screen_caught_up(&self) {
        let end = self.end();
        let mut reads = self.screen.subscribe();
        loop {
            let Some(screen) = *reads.borrow_and_update() else { return };
            if end <= screen.next + PAGE_BYTES || timeout_at(screen.gone_at, reads.changed()).await.is_err() {
                return;
            }
        }
    }

    pub fn end(&self) -> u64 {
        self.scrollback.borrow().end
    }

    /// Waits for output past `offset`, or for the program's end.
    pub async fn passes(&self, offset: u64) {
        let _ = self.scrollback.subscribe().wait_for(|kept| kept.end > offset || kept.ended).await;
    }

    pub fn brackets_pastes(&self) -> bool {
        self.scrollback.borrow().modes.brackets_pastes()
    }

    pub fn awaits_answer(&self) -> bool {
        self.scrollback.borrow().modes.awaits_answer()
    }

    /// Waits until the letters drawn after `offset` hold one of `signs`.
    pub async fn shows(&self, offset: u64, signs: &[&str]) {
        let is_shown = |kept: &Scrollback| {
            let recent = kept.bytes.range(kept.bytes.len() - (kept.end - offset).min(PAGE_BYTES) as usize..);
            let letters = letters_in(&recent.copied().collect::<Vec<_>>());
            signs.iter().any(|sign| letters.contains(sign))
        };
        let _ = self.scrollback.subscribe().wait_for(is_shown).await;
    }

    pub async fn asks_for_brackets(&self) {
        let _ = self.scrollback.subscribe().wait_for(|kept| kept.modes.brackets_pastes()).await;
    }

    pub async fn read(&self, from: u64, wait: bool, is_screen: bool) -> ApiResult<TerminalOutput> {
        if from > self.end() {
            return Err(ApiError::new(Code::InvalidParams, format!("The terminal has not printed {from} bytes."))
                .next_step("Give the `next` of an earlier read as `from`, or leave it out."));
        }
        let _waiting = is_screen.then(|| self.screen.subscribe());
        if wait {
            self.passes(from).await;
        }
        if !is_screen {
            return Ok(self.scrollback.borrow().page(from, false));
        }
        // In one step, so that each query is answered by the screen or by the engine, and never by both.
        let mut taken = None;
        self.scrollback.send_modify(|kept| {
            let page = taken.insert(kept.page(from, true));
            kept.answered = kept.answered.max(page.next);
        });
        let page = taken.expect("the change has run");
        self.screen.send_replace(Some(Screen { next: page.next, gone_at: Instant::now() + SCREEN_PATIENCE }));
        Ok(page)
    }
}

impl Scrollback {
    fn page(&self, from: u64, for_screen: bool) -> TerminalOutput {
        let oldest = self.end - self.bytes.len() as u64;
        let start = from.max(oldest);
        let replay = for_screen && start < self.answered;
        let next = (start + PAGE_BYTES).min(if replay { self.answered } else { self.end });
        let mut data = if for_screen && start > from { self.modes.restore().into_bytes() } else { Vec::new() };
        data.extend(self.bytes.range((start - oldest) as usize..(next - oldest) as usize));
        let ended = self.ended && next == self.end;
        TerminalOutput { data: BASE64_STANDARD.encode(data), next, skipped: start - from, replay, ended }
    }
}
