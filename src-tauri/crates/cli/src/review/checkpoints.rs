use coppice_api::checkpoints::{ChatCheckpoints, ChatRewind, Checkpoints};
use coppice_api::{ApiError, ApiResult, Code, RunId, SessionKey};

use crate::Cli;
use crate::names::short;
use crate::output::{self, ago, table};
use crate::terminal::Terminal;

impl Cli {
    pub(super) async fn turn_counted_back(&self, key: &SessionKey, back: Option<usize>) -> ApiResult<Option<RunId>> {
        let Some(back) = back else { return Ok(None) };
        let turns = self.engine.call(ChatCheckpoints { session_key: key.clone() }).await?.turns;
        let turn = back.checked_sub(1).and_then(|skipped| turns.into_iter().nth_back(skipped)).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("The session has no turn {back}."))
                .next_step(format!("List them with `coppice turns {}`.", short(key)))
        })?;
        Ok(Some(turn.run_id))
    }

    pub(super) async fn list_turns(&self, session_key: SessionKey) -> ApiResult<()> {
        self.format.show(
            &self.engine.call(ChatCheckpoints { session_key }).await?,
            |Checkpoints { turns, rewinds }| {
                let rows =
                    turns.iter().zip((1..=turns.len()).rev()).map(|(turn, back)| [back.to_string(), turn.gist.clone()]);
                let listed = if turns.is_empty() { "No turns.".to_owned() } else { table(["TURN", "MESSAGE"], rows) };
                let rows = rewinds.iter().map(|rewind| [rewind.id.to_string(), ago(rewind.at), rewind.gist.clone()]);
                if rewinds.is_empty() {
                    listed
                } else {
                    format!("{listed}\n\n{}", table(["REWIND", "MADE", "UNDOING BRINGS BACK"], rows))
                }
            },
        );
        Ok(())
    }

    pub(super) async fn rewind(&self, key: SessionKey, turn: usize, files: bool, yes: bool) -> ApiResult<()> {
        let Some(run_id) = self.turn_counted_back(&key, Some(turn)).await? else { return Ok(()) };
        let rewind = |confirm| {
            self.engine.call(ChatRewind {
                session_key: key.clone(),
                run_id: run_id.clone(),
                files: Some(files),
                confirm: Some(confirm),
            })
        };
        let rewound = match (rewind(yes).await, Terminal::attached()) {
            (Err(error), Some(mut terminal)) if error.code == Code::ConfirmationRequired => {
                output::detail(&format!("{}\n", error.message));
                terminal.ask("Rewind? [y/N] ");
                let agreed = terminal
                    .line()
                    .await
                    .is_some_and(|line| matches!(line.trim().to_lowercase().as_str(), "y" | "yes"));
                if agreed {
                    rewind(true).await?
                } else {
                    return Err(ApiError::new(Code::ConfirmationRequired, "Nothing was rewound."));
                }
            }
            (rewound, _) => rewound?,
        };
        self.format.show(&rewound, |_| format!("Rewound. Undo with `coppice rewind {} --undo`.", short(&key)));
        Ok(())
    }
}
