//! Gives an agent in a terminal a message, in such a way that no shell can get it instead.
//!
//! Whatever a program leaves unread goes to the shell behind it. So the text goes in small pieces, each only when the
//! agent has read the one before, and Enter goes last: only once the agent shows the text, since in a menu
//! Enter would choose for the user.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{ApiError, ApiResult, Code, TerminalId};
use coppice_process::{JobMember, Pty};
use tokio::time::{sleep, timeout};

use super::Open;
use super::modes::letters_in;
use super::recognise::Front;
use crate::Engine;

const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// Less than a terminal can hold of one line.
const PIECE_BYTES: usize = 1000;
/// How long an agent that has just started gets to ask for bracketed pastes.
const START_PATIENCE: Duration = Duration::from_secs(2);
const READ_PATIENCE: Duration = Duration::from_secs(5);
const READ_CHECK: Duration = Duration::from_millis(1);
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

/// A line break only ever begins a piece, so no piece is a whole command.
fn pieces(paste: &str) -> impl Iterator<Item = &[u8]> {
    paste.as_bytes().chunk_by(|_, next| *next != b'\n').flat_map(|line| line.chunks(PIECE_BYTES))
}

/// The agent that was in front when the paste began.
struct Reader<'a> {
    open: &'a Open,
    pty: &'a Pty,
    process: JobMember,
}

impl Reader<'_> {
    fn is_in_front(&self) -> bool {
        self.pty.foreground_group() == Some(self.process.group) && self.process.is_unchanged()
    }

    fn ensure_listening(&self) -> ApiResult<()> {
        if !self.is_in_front() {
            return Err(rejected(&self.open.handle, "no longer runs its agent"));
        }
        if self.open.output.awaits_answer() { Err(rejected(&self.open.handle, NOT_AT_PROMPT)) } else { Ok(()) }
    }

    /// Returns when `bytes` have been read. If they are not, it takes them back.
    async fn give(&self, bytes: &[u8]) -> ApiResult<()> {
        let read = async {
            self.pty.write(bytes).await?;
            while self.pty.has_unread_input()? {
                sleep(READ_CHECK).await;
            }
            Ok::<_, io::Error>(())
        };
        let Ok(read) = timeout(READ_PATIENCE, read).await else {
            self.pty.discard_unread_input().map_err(ApiError::runtime)?;
            return Err(rejected(&self.open.handle, "runs an agent that is not reading its input"));
        };
        read.map_err(ApiError::runtime)
    }

    async fn give_piece(&self, piece: &[u8]) -> ApiResult<()> {
        self.ensure_listening()?;
        // At the start of a line that key would mean the end of input.
        let hand_over = self.pty.hand_over_key().map_err(ApiError::runtime)?.filter(|_| piece != b"\n");
        let given = self.give(&[piece, hand_over.as_slice()].concat()).await;
        if !self.is_in_front() {
            // The shell may have the piece as an unfinished line, which the user's next Enter would run.
            self.pty.interrupt().map_err(ApiError::runtime)?;
        }
        given.and_then(|()| self.ensure_listening())
    }
}

impl Engine {
    pub(crate) async fn paste_into_terminal(&self, handle: &TerminalId, text: &str) -> ApiResult<()> {
        let open = self.terminal(handle).map_err(|_| rejected(handle, "has been closed"))?;
        let pasted = open.typing(async |pty| self.paste(&open, pty, text).await).await;
        pasted.unwrap_or_else(|| Err(rejected(handle, "has ended")))
    }

    async fn paste(&self, open: &Open, pty: &Arc<Pty>, text: &str) -> ApiResult<()> {
        let _ = timeout(START_PATIENCE, open.output.asks_for_brackets()).await;
        let Some(Front { agent: Some((_, process)), .. }) = self.probe(pty.clone()).await? else {
            return Err(rejected(&open.handle, "runs no agent that Coppice recognises"));
        };
        let reader = Reader { open, pty, process };
        let (bracketed, before) = (open.output.brackets_pastes(), open.output.end());
        let paste = as_paste(text, bracketed);
        for piece in pieces(&paste) {
            reader.give_piece(piece).await?;
        }
        if bracketed {
            ensure_shown(open, before, &paste).await?;
        }
        sleep(BEFORE_ENTER).await;
        reader.ensure_listening()?;
        reader.give(b"\r").await
    }
}
