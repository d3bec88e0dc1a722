use macro_rules_attribute::apply;

use crate::sessions::Session;
use crate::{ItemId, SessionKey};

methods! {
    /// Finds the items that have all the words of `query`, newest first, in deleted sessions too.
    "chat.search": ChatSearch => Hits;
    /// A session's transcript as Markdown, without thinking or the output of tools.
    "chat.export": ChatExport => Exported;
    /// What was last typed to a session, or with none to start one, newest first.
    "chat.prompts": ChatPrompts => Prompts;
    /// Tokens and cost for each session and local day, newest first.
    "usage.list": UsageList => UsageDays;
}

#[apply(params)]
pub struct ChatSearch {
    /// At most 1 KiB.
    pub query: String,
    pub session_key: Option<SessionKey>,
    /// 50 by default, 1,000 at most.
    pub limit: Option<u32>,
}

#[apply(record)]
pub struct Hits {
    pub hits: Vec<Hit>,
    /// Those that the hits are in.
    pub sessions: Vec<Session>,
}

#[apply(record)]
pub struct Hit {
    pub session_key: SessionKey,
    pub item_id: ItemId,
    pub snippet: String,
}

#[apply(params)]
pub struct ChatExport {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct Exported {
    pub markdown: String,
}

#[apply(params)]
pub struct ChatPrompts {
    pub session_key: Option<SessionKey>,
}

#[apply(record)]
pub struct Prompts {
    pub prompts: Vec<String>,
}

#[apply(params)]
pub struct UsageList {
    /// How far back, counting today. The default is 30.
    pub days: Option<u32>,
}

#[apply(record)]
pub struct UsageDays {
    pub days: Vec<UsageDay>,
}

#[apply(record)]
pub struct UsageDay {
    /// As `2027-01-31`.
    pub day: String,
    pub session_key: SessionKey,
    pub title: String,
    pub agent_id: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}
