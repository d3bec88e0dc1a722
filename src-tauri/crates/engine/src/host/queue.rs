//! Takes a message from the user, and finds it a place: a new turn, the turn under way, or the queue.

use coppice_agents::Command;
use coppice_api::chat::{SendStatus, Sent};
use coppice_api::{ApiResult, RunId};
use coppice_store::{Turn, TurnState, Tx};

use super::Host;
use super::turn::{ActiveTurn, Progress, Steered};
use crate::drafts::require_images;
use crate::sessions::live_session;
use crate::sessions::messages::{claim, next_in_line, still_queued};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placing {
    Last,
    First,
    /// Into the turn under way if the agent can be steered, and otherwise first.
    Now,
}

pub(crate) struct Delivery {
    pub turn: Turn,
    pub placing: Placing,
    pub idempotency_key: Option<String>,
    pub draft_id: Option<String>,
}

/// What the host could do with a message at this moment.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    NewTurn,
    Steer,
    None,
}

/// Gives the message that leaves the queue, which need not be `turn`.
fn place(tx: &Tx, turn: &Turn, placing: Placing, opening: Opening) -> ApiResult<Option<Turn>> {
    if placing != Placing::Last {
        tx.move_turn_to_front(turn)?;
    }
    let leaving = if opening == Opening::None { None } else { next_in_line(tx, &turn.session_key)? };
    if let Some(leaving) = &leaving {
        claim(tx, leaving)?;
    }
    Ok(leaving)
}

fn sent(turn: &Turn, started: bool) -> Sent {
    Sent { run_id: turn.run_id.clone(), status: if started { SendStatus::Started } else { SendStatus::Queued } }
}

impl Host {
    fn opening(&self, placing: Placing) -> Opening {
        let can_steer = self.process.as_ref().is_some_and(|process| process.can_steer);
        match &self.turn {
            None if self.steered.is_empty() => Opening::NewTurn,
            Some(turn)
                if placing == Placing::Now && can_steer && turn.progress == Progress::Accepted && !turn.aborted =>
            {
                Opening::Steer
            }
            _ => Opening::None,
        }
    }

    pub async fn deliver(
        &mut self,
        Delivery { turn, placing, idempotency_key, draft_id }: Delivery,
    ) -> ApiResult<Sent> {
        let opening = self.opening(placing);
        let stored = self.engine.store.write(move |tx| {
            let key = &turn.session_key;
            live_session(tx, key)?;
            if let Some(earlier) = &idempotency_key
                && let Some(earlier) = tx.turn_by_idempotency_key(key, earlier)?
            {
                return Ok((sent(&earlier, earlier.state != TurnState::Queued), None));
            }
            require_images(tx, &turn.images)?;
            tx.add_turn(&turn, idempotency_key.as_deref())?;
            if let Some(id) = &draft_id {
                tx.remove_draft(id)?;
            }
            let leaving = place(tx, &turn, placing, opening)?;
            let started = leaving.as_ref().is_some_and(|leaving| leaving.run_id == turn.run_id);
            if !started {
                tx.announce_queue(key)?;
            }
            Ok((sent(&turn, started), Some(leaving)))
        });
        let (sent, placed) = stored.await?;
        if let Some(leaving) = placed {
            self.take_up(leaving, opening).await?;
        }
        Ok(sent)
    }

    /// If the session is idle, sends it the turn that `compose` gives, ahead of its queue and in the same commit.
    pub async fn offer(
        &mut self,
        compose: impl FnOnce(&Tx) -> ApiResult<Option<Turn>> + Send + 'static,
    ) -> ApiResult<()> {
        if self.opening(Placing::First) != Opening::NewTurn {
            return Ok(());
        }
        let placed = self.engine.settle(move |tx| {
            let Some(turn) = compose(tx)? else { return Ok(None) };
            tx.add_turn(&turn, None)?;
            place(tx, &turn, Placing::First, Opening::NewTurn)
        });
        let leaving = placed.await?;
        self.take_up(leaving, Opening::NewTurn).await
    }

    /// Adds to the turn under way if the agent can be steered, and otherwise does nothing.
    pub async fn steer(&mut self, turn: Turn) -> ApiResult<()> {
        if self.opening(Placing::Now) == Opening::Steer {
            self.deliver(Delivery { turn, placing: Placing::Now, idempotency_key: None, draft_id: None }).await?;
        }
        Ok(())
    }

    /// Sends a queued message as soon as can be.
    pub async fn hurry(&mut self, run_id: RunId) -> ApiResult<()> {
        let opening = self.opening(Placing::Now);
        let placed = self.engine.store.write(move |tx| {
            let turn = still_queued(tx, &run_id)?;
            live_session(tx, &turn.session_key)?;
            let leaving = place(tx, &turn, Placing::Now, opening)?;
            tx.announce_queue(&turn.session_key)?;
            Ok(leaving)
        });
        self.take_up(placed.await?, opening).await
    }

    async fn take_up(&mut self, leaving: Option<Turn>, opening: Opening) -> ApiResult<()> {
        match (leaving, &mut self.turn) {
            (Some(record), _) if opening == Opening::Steer => {
                let message = self.compose(&record).await;
                self.steered.push(Steered { record, rejected: message.is_err() });
                if let Some((process, message)) = self.process.as_ref().zip(message.ok()) {
                    process.agent.send(Command::Steer(message));
                }
            }
            (Some(record), turn) => *turn = Some(ActiveTurn::unsent(record)),
            (None, Some(turn)) => turn.followed = turn.aborted,
            (None, None) => {}
        }
        Ok(())
    }
}
