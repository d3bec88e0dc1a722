//! Runs and what belongs to them. The rules that tie these together are the engine's.

mod dispatches;
mod gates;
mod mail;
mod requests;
mod runs;
mod tasks;
mod teams;

use coppice_api::Event;
use coppice_api::orchestration::OrchestrationEvent;
pub use dispatches::{Due, Report, StoredDispatch};
pub use mail::StoredMail;
pub use requests::StoredAnswer;
pub use runs::{Consumption, StoredRun};
pub use tasks::{StoredTask, Waits};
pub use teams::{Seat, StoredTeam, Told};

use crate::Tx;

impl Tx<'_> {
    pub fn record_orchestration(&self, event: OrchestrationEvent) {
        self.record(Event::Orchestration(Box::new(event)));
    }
}
