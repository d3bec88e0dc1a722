use coppice_api::changes::*;
use coppice_api::comments::{CommentsList, CommentsSend, CommentsSet};
use coppice_api::{ApiError, ApiResult, Code, SessionKey};

use super::args;
use crate::Cli;
use crate::names::short;
use crate::output::{self, Format, table};

const PATCHES_A_CALL: usize = 100;

fn row(file: &ChangedFile) -> [String; 3] {
    let name = file.renamed_from.as_ref().map_or(file.path.clone(), |old| format!("{old} -> {}", file.path));
    let lines = if file.content == Content::Text {
        format!("+{} -{}", file.added, file.removed)
    } else {
        file.content.to_string()
    };
    [file.change.to_string(), lines, name]
}

fn header(file: &ChangedFile) -> String {
    let side = |id: &Option<String>, mark, path: &str| {
        if id.is_some() { format!("{mark}/{path}") } else { "/dev/null".to_owned() }
    };
    let old = side(&file.before, 'a', file.renamed_from.as_ref().unwrap_or(&file.path));
    let note = if file.content == Content::Text { String::new() } else { format!("({})\n", file.content) };
    format!("--- {old}\n+++ {}\n{note}", side(&file.after, 'b', &file.path))
}

impl Cli {
    async fn listing(&self, session_key: SessionKey, scope: args::Scope) -> ApiResult<ChangesList> {
        let run_id = self.turn_counted_back(&session_key, scope.turn).await?;
        Ok(ChangesList { session_key, scope: scope.uncommitted.then_some(Scope::Uncommitted), run_id })
    }

    pub(super) async fn diff(&self, key: SessionKey, scope: args::Scope, stat: bool) -> ApiResult<()> {
        let changes = self.engine.call(self.listing(key.clone(), scope).await?).await?;
        changes.unread.iter().for_each(|path| self.format.note(&format!("Not read: {}", path.display())));
        if stat || changes.files.is_empty() || self.format == Format::Json {
            self.format.show(&changes, |changes| match changes.files.is_empty() {
                true => "No changes.".to_owned(),
                false => table(["CHANGE", "LINES", "FILE"], changes.files.iter().map(row)),
            });
            return Ok(());
        }
        let mut rest = &changes.files[..];
        while !rest.is_empty() {
            let sides = |file: &ChangedFile| {
                let side = |id: &Option<String>| id.clone().filter(|_| file.content == Content::Text);
                Sides { before: side(&file.before), after: side(&file.after) }
            };
            let files = rest.iter().take(PATCHES_A_CALL).map(sides).collect();
            let patches = self
                .engine
                .call(ChangesPatches { session_key: key.clone(), files, context: None, first_lines: None })
                .await?
                .patches;
            rest.iter().zip(&patches).for_each(|(file, patch)| output::say(&(header(file) + patch)));
            rest = &rest[patches.len()..];
        }
        Ok(())
    }

    pub(super) async fn revert(
        &self,
        key: SessionKey,
        scope: args::Scope,
        path: String,
        hunk: Option<u32>,
    ) -> ApiResult<()> {
        let listing = self.listing(key.clone(), scope).await?;
        let after = self
            .engine
            .call(listing.clone())
            .await?
            .files
            .into_iter()
            .find(|file| file.path == path)
            .and_then(|file| file.after);
        let ChangesList { session_key, scope, run_id } = listing;
        let revert = ChangesRevert { session_key, scope, run_id, path, after, hunk: hunk.map(|hunk| hunk - 1) };
        self.format.show(&self.engine.call(revert).await?, |_| {
            format!("Reverted. Undo with `coppice revert {} --undo`.", short(&key))
        });
        Ok(())
    }

    pub(super) async fn comment(
        &self,
        key: SessionKey,
        place: Option<String>,
        text: String,
        send: bool,
    ) -> ApiResult<()> {
        if let Some(place) = place {
            let (path, line) = place
                .rsplit_once(':')
                .and_then(|(path, line)| Some((path.to_owned(), line.parse().ok()?)))
                .ok_or_else(|| {
                    ApiError::new(Code::InvalidParams, format!("\"{place}\" names no line."))
                        .next_step("Write it as src/main.rs:12.")
                })?;
            let session_key = key.clone();
            self.engine
                .call(CommentsSet {
                    session_key,
                    id: None,
                    path,
                    line,
                    removed: None,
                    quote: None,
                    text,
                    draft_id: None,
                })
                .await?;
        }
        if send {
            self.format.show(&self.engine.call(CommentsSend { session_key: key }).await?, |_| "Sent.".to_owned());
            return Ok(());
        }
        self.format.show(&self.engine.call(CommentsList { session_key: key }).await?, |list| {
            match list.comments.is_empty() {
                true => "No comments.".to_owned(),
                false => list
                    .comments
                    .iter()
                    .map(|comment| format!("{}:{}  {}\n", comment.path, comment.line, comment.text))
                    .collect(),
            }
        });
        Ok(())
    }
}
