use macro_rules_attribute::apply;

use crate::chat::Sent;
use crate::{Empty, SessionKey};

methods! {
    /// Keeps a comment on a line until `comments.send`. With `id`, it rewrites that comment.
    "comments.set": CommentsSet => Comment;
    /// Drops a comment.
    "comments.remove": CommentsRemove => Empty;
    /// A session's unsent comments, by file and line.
    "comments.list": CommentsList => Comments;
    /// Sends all of a session's comments to its agent as one message.
    "comments.send": CommentsSend => Sent;
}

#[apply(record)]
pub struct Comment {
    pub id: i64,
    pub path: String,
    pub line: u32,
    /// The line was removed, and `line` is its number in the old file.
    pub removed: bool,
    /// The line's text as it was commented on.
    pub quote: String,
    pub text: String,
}

#[apply(params)]
pub struct CommentsSet {
    pub session_key: SessionKey,
    pub id: Option<i64>,
    pub path: String,
    pub line: u32,
    pub removed: Option<bool>,
    pub quote: Option<String>,
    pub text: String,
    /// The draft that `text` came from, removed in the same commit.
    pub draft_id: Option<String>,
}

#[apply(params)]
pub struct CommentsRemove {
    pub session_key: SessionKey,
    pub id: i64,
}

#[apply(params)]
pub struct CommentsList {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct Comments {
    pub comments: Vec<Comment>,
}

#[apply(params)]
pub struct CommentsSend {
    pub session_key: SessionKey,
}
