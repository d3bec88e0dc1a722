//! Tells a claim from a mention of one.

pub(super) const VERIFIED: &str = "VERIFIED";

pub(super) fn tag(word: &str) -> String {
    format!("<promise>{word}</promise>")
}

/// Whether the tag is the message's closing line, alone and outside any code block.
pub(super) fn closes_with(message: &str, word: &str) -> bool {
    let mut lines = message.trim_end().lines();
    let last = lines.next_back().unwrap_or_default();
    let promised = last.trim_start().strip_prefix("<promise>").and_then(|rest| rest.strip_suffix("</promise>"));
    let indented_as_code = last.starts_with("    ") || last.starts_with('\t');
    promised.is_some_and(|promised| promised.trim() == word) && !indented_as_code && !leaves_fence_open(lines)
}

fn leaves_fence_open<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut open: Option<&str> = None;
    for line in lines.map(str::trim) {
        let Some(mark) = line.chars().next().filter(|mark| matches!(mark, '`' | '~')) else { continue };
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        open = match open {
            Some(opened) => (!(fence.starts_with(opened) && rest.is_empty())).then_some(opened),
            // A line that closes its own backticks is inline code.
            None => (fence.len() >= 3 && !rest.contains('`')).then_some(fence),
        };
    }
    open.is_some()
}
