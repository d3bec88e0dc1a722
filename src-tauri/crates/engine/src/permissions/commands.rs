//! Matches a shell command against allow rules. Whatever is not plainly covered goes to the user.

use coppice_api::projects::AllowRule;

pub(super) const ANY_ARGUMENTS: &str = " *";
/// The one redirection that reads and writes no file.
const MERGE_STREAMS: &str = " 2>&1";

pub(super) fn is_allowed(command: &str, rules: &[AllowRule]) -> bool {
    let rules = || {
        rules.iter().filter_map(|rule| match rule {
            AllowRule::Command { command } => Some(command.as_str()),
            AllowRule::Tool { .. } => None,
        })
    };
    let command = command.trim();
    rules().any(|rule| rule == command)
        || simple_commands(command).is_some_and(|parts| parts.iter().all(|part| rules().any(|rule| covers(rule, part))))
}

fn covers(rule: &str, simple_command: &str) -> bool {
    match rule.strip_suffix(ANY_ARGUMENTS) {
        Some(start) => simple_command.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
        None => rule == simple_command,
    }
}

/// The commands of a list or pipeline, or nothing if the shell would do more than run them.
fn simple_commands(line: &str) -> Option<Vec<&str>> {
    let (mut parts, mut start, mut at, mut quote) = (Vec::new(), 0, 0, None);
    while let Some(next) = line[at..].chars().next() {
        let rest = &line[at..];
        let mut length = next.len_utf8();
        match (quote, next) {
            (Some(open), _) if next == open => quote = None,
            (Some('\''), _) => {}
            (_, '$' | '`' | '\\' | '!') => return None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(next),
            (None, ' ') if rest.strip_prefix(MERGE_STREAMS).is_some_and(ends_word) => length = MERGE_STREAMS.len(),
            (None, '&' | '|' | ';' | '\n') => {
                length = ["&&", "||", "|", ";", "\n"].iter().find(|separator| rest.starts_with(**separator))?.len();
                parts.push(&line[start..at]);
                start = at + length;
            }
            (None, '<' | '>' | '(' | ')' | '{' | '}' | '#') => return None,
            (None, _) => {}
        }
        at += length;
    }
    parts.push(&line[start..]);
    quote.is_none().then(|| parts.into_iter().map(|part| part.trim_ascii().trim_end_matches(MERGE_STREAMS)).collect())
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', ';', '|', '\n'])
}
