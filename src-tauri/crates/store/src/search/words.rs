//! Puts gaps where FTS5 would see none: between the characters of scripts that use no spaces, and within identifiers.

const SHORTEST_PREFIX: usize = 3;
const SNIPPET_CHARS: usize = 160;
const LEAD_CHARS: usize = 40;

/// Thai and Lao, kana, Han and Hangul.
fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

fn spaced(text: &str, at_humps: bool) -> String {
    let (mut spaced, mut last, mut letters) = (String::with_capacity(text.len()), ' ', text.chars().peekable());
    while let Some(letter) = letters.next() {
        let ends_acronym = last.is_uppercase() && letters.peek().is_some_and(|next| next.is_lowercase());
        let is_hump = letter.is_uppercase() && (last.is_lowercase() || last.is_numeric() || ends_acronym);
        if stands_alone(letter) || stands_alone(last) || (at_humps && is_hump) {
            spaced.push(' ');
        }
        spaced.push(if matches!(letter, '"' | '\0') { ' ' } else { letter });
        last = letter;
    }
    spaced
}

/// `parseConfig` is found as its two words, and as one.
pub(super) fn to_index(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() || stands_alone(letter));
    let humped = words.filter(|word| word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase));
    humped.fold(spaced(text, true), |all, word| all + " " + word)
}

fn typed_words(query: &str) -> impl Iterator<Item = &str> {
    query.split_whitespace().filter(|word| word.contains(char::is_alphanumeric))
}

/// Each typed word is quoted, so none of it is FTS5's syntax. With `unfinished`, the last may be the start of a word.
pub(super) fn to_match(query: &str, unfinished: bool) -> Option<String> {
    let words: Vec<_> = typed_words(query).collect();
    let term = |(index, word): (usize, &&str)| {
        let mut forms = vec![spaced(word, true), spaced(word, false)];
        forms.dedup();
        let phrase = |form: &String| {
            let tail = form.chars().rev().take_while(|letter| letter.is_alphanumeric()).count();
            let open = unfinished && index + 1 == words.len() && tail >= SHORTEST_PREFIX;
            format!("\"{form}\"{}", if open { "*" } else { "" })
        };
        format!("({})", forms.iter().map(phrase).collect::<Vec<_>>().join(" OR "))
    };
    (!words.is_empty()).then(|| words.iter().enumerate().map(term).collect::<Vec<_>>().join(" AND "))
}

/// One line around the first word of the query.
pub(super) fn snippet(text: &str, query: &str) -> String {
    let word = typed_words(query).next().unwrap_or_default();
    let find = |wanted: &str| {
        let wanted = wanted.to_lowercase();
        let is_at = |at: &usize| {
            text[*at..].chars().flat_map(char::to_lowercase).take(wanted.chars().count()).eq(wanted.chars())
        };
        text.char_indices().map(|(at, _)| at).find(is_at)
    };
    let first_part = || {
        spaced(word, true).split(|letter: char| !letter.is_alphanumeric()).find(|part| !part.is_empty()).and_then(find)
    };
    let at = find(word).or_else(first_part).unwrap_or(0);
    let start = text[..at].char_indices().rev().nth(LEAD_CHARS).map_or(0, |(start, _)| start);
    let end = text[start..].char_indices().nth(SNIPPET_CHARS).map_or(text.len(), |(length, _)| start + length);
    let line = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}{line}{}", if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" })
}
