//! Transcripts beyond one session's log: searched, exported, costed, and carried to and from an agent's own CLI.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use clap::Subcommand;
use coppice_api::finding::{ChatExport, ChatSearch, Hit, UsageDay, UsageList};
use coppice_api::outside::{AgentsConversations, HandedOver, SessionsAdopt, SessionsHandOver};
use coppice_api::{ApiError, ApiResult, Code};

use crate::names::{Among, short};
use crate::output::{Format, ago, table};
use crate::{Cli, full_path};

#[derive(Subcommand)]
pub enum Finding {
    /// Find words in every transcript, deleted ones too
    Search {
        #[arg(required = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Print a session's transcript as Markdown
    Export { session: String },
    /// List tokens and cost by day and session
    Usage {
        #[arg(long, default_value_t = 30)]
        days: u32,
    },
    /// Stop a session's agent, and carry on in its maker's own CLI
    Takeover { session: String },
    /// List the conversations begun here in an agent's own CLI, or make one a session
    Adopt {
        /// Its id, or the start of one that is listed
        conversation: Option<String>,
        /// For one that is not listed, such as opencode's
        #[arg(short, long)]
        agent: Option<String>,
    },
}

fn usage_row(day: &UsageDay) -> [String; 6] {
    let cost = day.cost_usd.map_or("-".to_owned(), |cost| format!("${cost:.2}"));
    [
        day.day.clone(),
        day.agent_id.clone(),
        day.input_tokens.to_string(),
        day.output_tokens.to_string(),
        cost,
        day.title.clone(),
    ]
}

impl Cli {
    pub async fn finding(&self, command: Finding) -> ApiResult<()> {
        let (engine, format) = (&self.engine, self.format);
        match command {
            Finding::Search { words } => {
                format.show(
                    &engine.call(ChatSearch { query: words.join(" "), session_key: None, limit: None }).await?,
                    |found| {
                        let row = |hit: &Hit| {
                            let session = found.sessions.iter().find(|session| session.key == hit.session_key);
                            [
                                short(&hit.session_key).to_owned(),
                                session.map(|session| session.title.clone()).unwrap_or_default(),
                                hit.snippet.clone(),
                            ]
                        };
                        if found.hits.is_empty() {
                            "Nothing matches.".to_owned()
                        } else {
                            table(["KEY", "SESSION", "TEXT"], found.hits.iter().map(row))
                        }
                    },
                );
            }
            Finding::Export { session } => {
                let session_key = self.session(&session, Among::All).await?.key;
                format.show(&engine.call(ChatExport { session_key }).await?, |exported| exported.markdown.clone());
            }
            Finding::Usage { days } => {
                format.show(&engine.call(UsageList { days: Some(days) }).await?, |usage| match usage.days.is_empty() {
                    true => "Nothing was used.".to_owned(),
                    false => table(["DAY", "AGENT", "IN", "OUT", "COST", "SESSION"], usage.days.iter().map(usage_row)),
                })
            }
            Finding::Takeover { session } => self.take_over(&session).await?,
            Finding::Adopt { conversation, agent } => self.adopt(full_path(None)?, conversation, agent).await?,
        }
        Ok(())
    }

    async fn take_over(&self, name: &str) -> ApiResult<()> {
        let handed = self.engine.call(SessionsHandOver { key: self.session(name, Among::Live).await?.key }).await?;
        if self.format == Format::Json {
            self.format.show(&handed, |_| String::new());
            return Ok(());
        }
        let HandedOver { cwd, command } = handed;
        let cause = std::process::Command::new(&command[0]).args(&command[1..]).current_dir(&cwd).exec();
        Err(ApiError::new(Code::NotFound, format!("{} cannot be run: {cause}", command[0])).next_step(format!(
            "Run `{}` in {}.",
            command.join(" "),
            cwd.display()
        )))
    }

    async fn adopt(&self, cwd: PathBuf, wanted: Option<String>, agent: Option<String>) -> ApiResult<()> {
        let list = || self.engine.call(AgentsConversations { cwd: cwd.clone() });
        let (agent_id, conversation) = match (agent, wanted) {
            (Some(agent), Some(id)) => (agent, id),
            (None, Some(start)) => {
                let mut found = list().await?.conversations.into_iter().filter(|saved| saved.id.starts_with(&start));
                found.next().filter(|_| found.next().is_none()).map(|saved| (saved.agent_id, saved.id)).ok_or_else(
                    || {
                        ApiError::new(Code::NotFound, format!("\"{start}\" names no one conversation here."))
                            .next_step("List them with `coppice adopt`, or give the whole id and --agent.")
                    },
                )?
            }
            (_, None) => {
                self.format.show(&list().await?, |list| {
                    let rows = list.conversations.iter().map(|saved| {
                        [saved.id.clone(), saved.agent_id.clone(), ago(saved.updated_at), saved.title.clone()]
                    });
                    if rows.len() == 0 {
                        "No conversations to adopt here.".to_owned()
                    } else {
                        table(["ID", "AGENT", "UPDATED", "TITLE"], rows)
                    }
                });
                return Ok(());
            }
        };
        let adopted = self.engine.call(SessionsAdopt { agent_id, cwd, conversation, select: None }).await?;
        self.format.show(&adopted, |created| created.key.to_string());
        Ok(())
    }
}
