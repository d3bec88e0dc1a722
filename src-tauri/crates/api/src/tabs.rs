use macro_rules_attribute::apply;

use crate::{Empty, SessionKey};

methods! {
    /// The visible tabs, in order.
    "tabs.list": TabsList => Tabs;
    /// Shows a session's tab, last unless it is already open, and selects it.
    "tabs.open": TabsOpen => Empty;
    /// Hides a tab. Its session goes on.
    "tabs.close": TabsClose => Empty;
    /// Selects an open tab, or with no `sessionKey` the new-session box.
    "tabs.select": TabsSelect => Empty;
    /// Puts a tab before another, or last. Pinned tabs stay ahead of the rest.
    "tabs.move": TabsMove => Empty;
    /// Pins a tab, or unpins it.
    "tabs.pin": TabsPin => Empty;
}

#[apply(record)]
pub struct Tab {
    pub session_key: SessionKey,
    pub pinned: Option<bool>,
}

#[apply(params)]
pub struct TabsList {}

#[apply(record)]
pub struct Tabs {
    pub tabs: Vec<Tab>,
    pub selected: Option<SessionKey>,
}

#[apply(params)]
pub struct TabsOpen {
    pub session_key: SessionKey,
}

#[apply(params)]
pub struct TabsClose {
    pub session_key: SessionKey,
}

#[apply(params)]
pub struct TabsSelect {
    pub session_key: Option<SessionKey>,
}

#[apply(params)]
pub struct TabsMove {
    pub session_key: SessionKey,
    pub before: Option<SessionKey>,
}

#[apply(params)]
pub struct TabsPin {
    pub session_key: SessionKey,
    pub pinned: bool,
}
