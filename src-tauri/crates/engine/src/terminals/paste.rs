//! Gives an agent in a terminal a message, in such a way that no shell can get it instead.
//!
//! Whatever a program leaves unread goes to the shell behind it. So the text goes in small pieces, each only when the
//! agent has read the one before, and Enter goes last: only once the agent shows the text, since in a menu
//! Enter would choose for the user.

use std::time::Duration;

use coppice_api::{ApiError, ApiResult, Code, TerminalId};
use coppice_process::Pty;
use tokio::time::{Instant, sleep, timeout};

use super::Open;
use super::modes::letters_in;
use crate::Engine;

const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// Less than a terminal can hold of one line.
const PIECE_BYTES: usize = 1000;
/// How long an agent that has just started gets to ask for bracketed pastes.
const START_PATIENCE: Duration = Duration::from_secs(2);
const READ_PATIENCE: Duration = Duration::from_secs(5);
const READ_CHECK: Duration = Duration::from_millis(2);
/// Agents take an Enter that follows text at once for part of the paste.
const BEFORE_ENTER: Duration = Duration::from_millis(250);
/// What agents show in place of a long paste begins with this.
const FOLDED_PASTE: &str = "Pasted";
const SIGN_LETTERS: usize = 12;
const NOT_AT_PROMPT: &str = "runs an agent that is not at its prompt, and may be waiting for an answer";

fn rejected(handle: &TerminalId, what: &str) -> ApiError {
    ApiError::new(Code::InjectRejected, format!("Terminal {handle} {what}."))
        .data("terminal", handle.as_str())
        .data("reason", "no_agent_detected")
        .next_step("Bring an agent in that terminal to its prompt, and try again.")
}

/// Without brackets a line break would act as Enter, and a tab as a key.
fn as_paste(text: &str, bracketed: bool) -> String {
    let plain = text.chars().filter_map(|character| match character {
        '\n' | '\t' if bracketed => Some(character),
        '\n' | '\t' => Some(' '),
        _ => (!character.is_control()).then_some(character),
    });
    let plain: String = plain.collect();
    if bracketed { format!("{PASTE_START}{plain}{PASTE_END}") } else { plain }
}

async fn ensure_shown(open: &Open, after: u64, paste: &str) -> ApiResult<()> {
    let letters = letters_in(paste.as_bytes());
    let start = &letters[..letters.ceil_char_boundary(SIGN_LETTERS)];
    let end = &letters[letters.floor_char_boundary(letters.len().saturating_sub(SIGN_LETTERS))..];
    let shown = timeout(READ_PATIENCE, open.output.shows(after, &[FOLDED_PASTE, start, end])).await;
    shown.map_err(|_| rejected(&open.handle, NOT_AT_PROMPT))
}

/// The job that was in front when the paste began.
struct Reader<'a> {
    open: &'a Open,
    pty: &'a Pty,
    group: Option<u32>,
}

impl Reader<'_> {
    /// Returns when `bytes` have been read. If they are not, it takes them back.
    async fn give(&self, bytes: &[u8]) -> ApiResult<()> {
        self.ensure_in_front()?;
        let deadline = Instant::now() + READ_PATIENCE;
        let _ = timeout(READ_PATIENCE, self.pty.write(bytes)).await;
        while self.pty.has_unread_input().map_err(ApiError::runtime)? {
            if Instant::now() >= deadline || self.ensure_in_front().is_err() {
                self.pty.discard_unread_input().map_err(ApiError::runtime)?;
                return Err(rejected(&self.open.handle, "runs an agent that is not reading its input"));
            }
            sleep(READ_CHECK).await;
        }
        Ok(())
    }

    fn ensure_in_front(&self) -> ApiResult<()> {
        let is_in_front = self.pty.foreground_group() == self.group;
        is_in_front.then_some(()).ok_or_else(|| rejected(&self.open.handle, "no longer runs its agent"))
    }
}

impl Engine {
    pub(crate) async fn paste_into_terminal(&self, handle: &TerminalId, text: &str) -> ApiResult<()> {
        let open = self.terminal(handle).map_err(|_| rejected(handle, "has been closed"))?;
        let pasted = open.typing(async |pty| self.paste(&open, pty, text).await).await;
        pasted.unwrap_or_else(|| Err(rejected(handle, "has ended")))
    }

    async fn paste(&self, open: &Open, pty: &Pty, text: &str) -> ApiResult<()> {
        let reader = Reader { open, pty, group: pty.foreground_group() };
        self.ensure_agent(open).await?;
        let _ = timeout(START_PATIENCE, open.output.asks_for_brackets()).await;
        let (bracketed, before) = (open.output.brackets_pastes(), open.output.end());
        let paste = as_paste(text, bracketed);
        for piece in paste.as_bytes().chunks(PIECE_BYTES) {
            self.ensure_agent(open).await?;
            let hand_over = pty.hand_over_key().map_err(ApiError::runtime)?;
            reader.give(&[piece, hand_over.as_slice()].concat()).await?;
        }
        if bracketed {
            ensure_shown(open, before, &paste).await?;
        }
        sleep(BEFORE_ENTER).await;
        self.ensure_agent(open).await?;
        reader.give(b"\r").await
    }

    async fn ensure_agent(&self, open: &Open) -> ApiResult<()> {
        match self.agent_in_terminal(&open.handle).await? {
            None => Err(rejected(&open.handle, "runs no agent that Coppice recognises")),
            Some(_) if open.output.awaits_answer() => Err(rejected(&open.handle, NOT_AT_PROMPT)),
            Some(_) => Ok(()),
        }
    }
}
