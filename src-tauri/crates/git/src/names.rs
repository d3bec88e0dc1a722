//! Names that are safe as a folder, as part of a branch and as an argument.

use std::collections::BTreeSet;

use crate::{Error, Result};

const LONGEST: usize = 64;

/// A name that the user chose: kept if it is safe, respelt if only its letters are the trouble.
pub fn chosen(name: &str) -> Result<String> {
    let bad = || Error::BadName(name.chars().take(LONGEST + 1).collect());
    if name.chars().count() > LONGEST || name.contains("..") || !name.starts_with(char::is_alphanumeric) {
        return Err(bad());
    }
    let plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if plain && !name.ends_with('.') && !name.ends_with(".lock") {
        return Ok(name.to_owned());
    }
    joined(words(name), LONGEST).ok_or_else(bad)
}

/// The first telling words of a prompt.
pub fn from_prompt(prompt: &str) -> String {
    const FILLER: [&str; 10] = ["a", "an", "the", "please", "can", "could", "you", "i", "to", "of"];
    let start: String = prompt.chars().take(200).collect();
    let telling = words(&start).into_iter().filter(|word| !FILLER.contains(&word.as_str())).take(5);
    joined(telling.collect(), 32).unwrap_or_else(|| "work".to_owned())
}

fn words(text: &str) -> Vec<String> {
    let latin = deunicode::deunicode_with_tofu(text, " ").to_lowercase().replace('\'', "");
    latin
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

fn joined(words: Vec<String>, longest: usize) -> Option<String> {
    let mut name = words.join("-");
    if name.len() > longest {
        name.truncate(name[..=longest].rfind('-').unwrap_or(longest));
    }
    (!name.is_empty()).then_some(name)
}

/// `name`, `name-2`, `name-3` and so on.
pub fn numbered(name: String) -> impl Iterator<Item = String> {
    (1u64..).map(move |number| if number == 1 { name.clone() } else { format!("{name}-{number}") })
}

/// The branches that exist. Letter case is ignored, as some file systems do.
pub struct Branches(BTreeSet<String>);

impl Branches {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        Self(names.into_iter().map(|name| name.to_lowercase()).collect())
    }

    /// A branch cannot be a folder of other branches, nor sit inside another.
    pub fn is_free(&self, branch: &str) -> bool {
        let branch = branch.to_lowercase();
        let folder = format!("{branch}/");
        let has_children = self.0.range(folder.clone()..).next().is_some_and(|next| next.starts_with(&folder));
        !has_children && !folder.match_indices('/').any(|(end, _)| self.0.contains(&folder[..end]))
    }

    pub fn first_free(&self, name: &str) -> String {
        numbered(self.for_worktree(name)).find(|branch| self.is_free(branch)).unwrap_or_default()
    }

    pub fn for_worktree(&self, name: &str) -> String {
        if self.0.contains("coppice") { format!("coppice-{name}") } else { format!("coppice/{name}") }
    }
}
