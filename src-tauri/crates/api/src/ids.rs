//! Each kind of id is its own type, so that swapping two does not compile.

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident = $prefix:literal;)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[derive(schemars::JsonSchema)]
        #[schemars(inline, description = "")]
        #[cfg_attr(test, derive(ts_rs::TS))]
        pub struct $name(pub String);

        impl $name {
            pub fn fresh() -> Self {
                // The two halves hold the UUID's fixed bits in different places, so their XOR is fully random.
                let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
                Self(format!("{}{:016x}", $prefix, high ^ low))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }
    )+};
}

ids! {
    /// It has no prefix, so that its first few characters name a session on the command line.
    SessionKey = "";
    /// One turn: a message to the agent and all that it does in answer.
    RunId = "turn_";
    ApprovalId = "ask_";
    ImageId = "img_";
    WorktreeId = "wt_";
    TerminalId = "term_";
    /// A run: an objective and its graph of tasks.
    GraphId = "run_";
    TaskId = "task_";
    DispatchId = "ctx_";
    MailId = "mail_";
    GateId = "gate_";
    LoopId = "loop_";
}

/// A team's run, as a UUID.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TeamId(pub String);

impl TeamId {
    pub fn fresh() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for TeamId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Grows with each transcript item, across all sessions.
pub type ItemId = i64;
/// Grows by one with each event.
pub type Seq = i64;
