use coppice_api::orchestration::{Inbox, InboxShow, Mail, MailState, RunStatus, TaskStatus, WorkerState};
use coppice_api::sessions::SessionStatus;
use coppice_api::{ApiResult, Handle, SessionKey};
use coppice_store::Db;

use crate::Call;

/// A question falls to the user unless a session has yet to read it, or is in a turn.
fn falls_to_user(db: &Db, question: &Mail) -> bool {
    let busy =
        db.session(&SessionKey(question.to.clone())).is_ok_and(|session| session.status == SessionStatus::Working);
    question.state != MailState::Pending && !busy
}

impl Handle<InboxShow> for Call {
    async fn handle(&self, _: InboxShow) -> ApiResult<Inbox> {
        let inbox = self.engine.store.read(|db| {
            let mut failed = Vec::new();
            for run in db.runs()?.into_iter().map(|run| run.record) {
                if run.counts.failed > 0 && run.status != RunStatus::Cancelled {
                    failed.extend(
                        db.tasks_that_are(&run.id, TaskStatus::Failed, u32::MAX)?.into_iter().map(|task| task.record),
                    );
                }
            }
            let live = db.live_dispatches()?.into_iter().map(|dispatch| dispatch.record);
            Ok(Inbox {
                gates: db.open_gates()?,
                questions: db.open_questions()?.into_iter().filter(|question| falls_to_user(db, question)).collect(),
                stalled: live.filter(|dispatch| dispatch.state == Some(WorkerState::Stalled)).collect(),
                failed,
                seq: db.seq()?,
            })
        });
        inbox.await
    }
}
