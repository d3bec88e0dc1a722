use coppice_api::{ApiError, ApiResult, Code};

const FROM_PROMPT_CHARS: usize = 60;
const CHOSEN_CHARS: usize = 200;

pub(super) fn placeholder(agent_name: &str) -> String {
    format!("{agent_name} Chat")
}

pub(crate) fn from_prompt(prompt: &str) -> Option<String> {
    first_line(prompt, FROM_PROMPT_CHARS)
}

pub(super) fn chosen(title: &str) -> ApiResult<String> {
    first_line(title, CHOSEN_CHARS).ok_or_else(|| {
        ApiError::new(Code::InvalidParams, "A title cannot be blank.")
            .next_step("Give it a few words, or leave it out.")
    })
}

/// Cut at a word where there is one. Control characters go, since a title is shown in terminals and menus.
fn first_line(text: &str, most_chars: usize) -> Option<String> {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_control() || letter == '\u{feff}';
    let line = text.trim_start_matches(is_gap).lines().next()?;
    let words = line.split(is_gap).filter(|word| !word.is_empty());
    let mut title: String =
        words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1).take(most_chars + 1).collect();
    if let Some((end, _)) = title.char_indices().nth(most_chars - 1).filter(|_| title.chars().count() > most_chars) {
        title.truncate(title[..end].rfind(' ').filter(|gap| *gap > end / 2).unwrap_or(end));
        title.push('…');
    }
    Some(title)
}
