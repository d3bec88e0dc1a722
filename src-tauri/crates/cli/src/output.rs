//! All printing. Text from agents and repositories passes through here, and never reaches a terminal as a command.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use coppice_api::orchestration::Spent;
use coppice_api::{ApiError, Code, Millis, Problem};
use serde::Serialize;
use tabwriter::TabWriter;

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const AGENTS_CODES: [Code; 8] = [
    Code::TaskNotFound,
    Code::TaskNotStartable,
    Code::InjectRejected,
    Code::DependencyCycle,
    Code::InvalidTransition,
    Code::RequestMismatch,
    Code::Forbidden,
    Code::RuntimeError,
];
/// What a shell reports for a program that a closed pipe has ended.
const BROKEN_PIPE: i32 = 141;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// A command's answer.
    pub fn show<T: Serialize>(self, result: &T, for_people: impl FnOnce(&T) -> String) {
        match self {
            Self::Json => json(result),
            Self::Text => say(&format!("{}\n", for_people(result).trim_end())),
        }
    }

    /// Progress, which JSON output leaves out.
    pub fn note(self, line: &str) {
        if self == Self::Text {
            note(line);
        }
    }

    pub fn error(self, error: &ApiError) {
        match self {
            Self::Json => drop(writeln!(io::stderr(), "{}", serde_json::json!(error))),
            Self::Text => {
                problem(&error.clone().into());
                // An agent that runs these commands chooses its recovery by the code.
                if AGENTS_CODES.contains(&error.code) {
                    let facts = error.data.iter().filter(|(name, _)| *name != "nextSteps");
                    note(&facts.fold(format!("  code: {}", error.code), |line, (name, value)| {
                        format!("{line}, {name}: {value}")
                    }));
                }
            }
        }
    }
}

/// Control characters, and those that reorder text, are shown as escapes, so that what is read is what is there.
fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        match letter {
            '\n' | '\t' => shown.push(letter),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(letter.escape_default());
            }
            _ => shown.push(letter),
        }
    }
    shown
}

fn write_out(text: &str) {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => {}
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(BROKEN_PIPE),
        Err(cause) => {
            problem(&Problem::new(format!("The output cannot be written: {cause}"), "Send it somewhere else."));
            std::process::exit(1);
        }
    }
}

pub fn json(result: &impl Serialize) {
    write_out(&(serde_json::to_string(result).expect("a result is JSON") + "\n"));
}

pub fn say(text: &str) {
    write_out(&harmless(text));
}

fn styled(style: Style, text: &str) {
    let _ = write!(anstream::stderr(), "{style}{}{style:#}", harmless(text));
}

/// A command's own output, without the colours that it may have printed.
pub fn plain(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}

pub fn progress(text: &str) {
    styled(DIM, text);
}

pub fn note(line: &str) {
    progress(&format!("{line}\n"));
}

pub fn prompt(text: &str) {
    styled(BOLD, text);
}

pub fn detail(text: &str) {
    styled(Style::new(), text);
}

pub fn problem(Problem { message, next_steps }: &Problem) {
    styled(RED, "error: ");
    detail(&format!("{message}\n"));
    next_steps.iter().for_each(|step| detail(&format!("  {step}\n")));
}

pub fn table<const COLUMNS: usize>(header: [&str; COLUMNS], rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let mut aligned = TabWriter::new(Vec::new()).padding(2);
    let rows = rows.map(|row| row.map(|cell| harmless(&cell).replace(['\t', '\n'], " ")).join("\t"));
    for line in std::iter::once(header.join("\t")).chain(rows) {
        writeln!(aligned, "{line}").expect("memory can be written");
    }
    let text = String::from_utf8_lossy(&aligned.into_inner().expect("memory can be written")).into_owned();
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub fn indented(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{}\n", format!("{prefix}{line}").trim_end())).collect()
}

/// A length of time in its largest whole unit.
pub fn span(millis: Millis) -> String {
    let seconds = millis.max(0) / 1000;
    let (size, unit) =
        [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

pub fn ago(time: Millis) -> String {
    format!("{} ago", span(coppice_api::now() - time))
}

pub fn spending(Spent { tokens, cost_usd }: Spent) -> String {
    format!("{tokens} tokens{}", cost_usd.map(|cost| format!(", ${cost:.2}")).unwrap_or_default())
}
