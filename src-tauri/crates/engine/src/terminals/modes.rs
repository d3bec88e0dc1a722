//! The little that the engine must understand of a terminal's output: its modes, its text and two of its queries.

use std::collections::BTreeMap;

use vte::{Params, Parser, Perform};

const BRACKETED_PASTE: u16 = 2004;
/// Cursor keys, the cursor, the mouse, focus reports, the second screen and pasting.
const REMEMBERED: [u16; 9] = [1, 25, 1000, 1002, 1003, 1004, 1006, 1049, BRACKETED_PASTE];

#[derive(Default)]
pub(super) struct Modes {
    parser: Parser,
    heard: Heard,
}

#[derive(Default)]
struct Heard {
    switches: BTreeMap<u16, bool>,
    answers: Vec<u8>,
    awaits_answer: bool,
}

struct Letters(String);

/// The letters and digits that `output` draws, wherever it draws them.
pub(super) fn letters_in(output: &[u8]) -> String {
    let mut letters = Letters(String::new());
    Parser::new().advance(&mut letters, output);
    letters.0
}

impl Perform for Letters {
    fn print(&mut self, character: char) {
        self.0.extend(character.is_alphanumeric().then_some(character));
    }
}

impl Modes {
    /// Gives the answers without which some programs refuse to start.
    pub fn follow(&mut self, output: &[u8]) -> Vec<u8> {
        self.parser.advance(&mut self.heard, output);
        std::mem::take(&mut self.heard.answers)
    }

    pub fn brackets_pastes(&self) -> bool {
        self.heard.switches.get(&BRACKETED_PASTE) == Some(&true)
    }

    /// The program has reported that it is asking the user something, as Codex does.
    pub fn awaits_answer(&self) -> bool {
        self.heard.awaits_answer
    }

    /// What sets them on a screen that has missed the program's start.
    pub fn restore(&self) -> String {
        self.heard.switches.iter().map(|(mode, on)| format!("\x1b[?{mode}{}", if *on { 'h' } else { 'l' })).collect()
    }
}

impl Perform for Heard {
    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        let mut numbers = params.iter().flatten().copied();
        match (intermediates, action) {
            (b"?", 'h' | 'l') => {
                // A shell does this before it starts each program, so no report outlasts the one that made it.
                self.awaits_answer &= action == 'h' || params.iter().all(|mode| mode != [BRACKETED_PASTE]);
                self.switches
                    .extend(numbers.filter(|mode| REMEMBERED.contains(mode)).map(|mode| (mode, action == 'h')));
            }
            // Where is the cursor, and what kind of terminal is this?
            (b"", 'n') if numbers.next() == Some(6) => self.answers.extend(b"\x1b[1;1R"),
            (b"", 'c') => self.answers.extend(b"\x1b[?1;2c"),
            _ => {}
        }
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        if let [b"7501", report, ..] = params
            && let Some(state) = report.strip_prefix(b"state=")
        {
            self.awaits_answer = state.starts_with(b"blocked");
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        let is_reset = intermediates.is_empty() && action == b'c';
        if is_reset {
            self.switches.clear();
        }
    }
}
