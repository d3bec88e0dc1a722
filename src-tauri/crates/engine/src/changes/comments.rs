//! Comments on lines, which go to the agent as one message.

use coppice_api::chat::Sent;
use coppice_api::comments::*;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle};

use crate::Call;
use crate::sessions::live_session;
use crate::sessions::messages::{check_text, quoted};

const QUOTE_BYTES: usize = 500;

fn paragraph(Comment { path, line, removed, quote, text, .. }: &Comment) -> String {
    let side = if *removed { " (a removed line, by its old number)" } else { "" };
    let quote = if quote.trim().is_empty() { String::new() } else { format!("{}\n", quoted(quote.trim())) };
    format!("{}:{line}{side}\n{quote}{text}", path.escape_debug())
}

impl Handle<CommentsSet> for Call {
    async fn handle(&self, params: CommentsSet) -> ApiResult<Comment> {
        let CommentsSet { session_key, id, path, line, removed, quote, text, draft_id } = params;
        check_text("text", &text)?;
        check_text("path", &path)?;
        let mut quote = quote.unwrap_or_default();
        quote.truncate(quote.floor_char_boundary(QUOTE_BYTES));
        let comment =
            Comment { id: 0, path, line, removed: removed == Some(true), quote, text: text.trim().to_owned() };
        let stored = self.engine.store.write(move |tx| {
            live_session(tx, &session_key)?;
            id.map(|id| tx.remove_comment(&session_key, id)).transpose()?;
            draft_id.map(|id| tx.remove_draft(&id)).transpose()?;
            Ok(Comment { id: tx.add_comment(&session_key, &comment)?, ..comment })
        });
        stored.await
    }
}

impl Handle<CommentsRemove> for Call {
    async fn handle(&self, CommentsRemove { session_key, id }: CommentsRemove) -> ApiResult<Empty> {
        self.engine.store.write(move |tx| Ok(tx.remove_comment(&session_key, id).map(|()| Empty {})?)).await
    }
}

impl Handle<CommentsList> for Call {
    async fn handle(&self, CommentsList { session_key }: CommentsList) -> ApiResult<Comments> {
        let listed = self.engine.store.read(move |db| {
            db.session(&session_key)?;
            Ok(Comments { comments: db.comments(&session_key)? })
        });
        listed.await
    }
}

impl Handle<CommentsSend> for Call {
    async fn handle(&self, CommentsSend { session_key }: CommentsSend) -> ApiResult<Sent> {
        let Comments { comments } = self.handle(CommentsList { session_key: session_key.clone() }).await?;
        let newest = comments.iter().map(|comment| comment.id).max().ok_or_else(|| {
            ApiError::new(Code::InvalidState, "The session has no comments to send.")
                .next_step("Comment on a line first.")
        })?;
        let paragraphs: Vec<_> = comments.iter().map(paragraph).collect();
        let message = format!("Please address these comments on your changes.\n\n{}", paragraphs.join("\n\n"));
        // So that a second click, or a try after a crash, sends nothing twice.
        let sent = self.engine.tell_session(&session_key, message, Some(format!("comments {newest}"))).await?;
        let cleared = self.engine.store.write(move |tx| {
            Ok(comments.iter().try_for_each(|comment| tx.remove_comment(&session_key, comment.id))?)
        });
        cleared.await.map(|()| sent)
    }
}
