//! All that Coppice says to workers and coordinators. What another agent or a program wrote is quoted.

use std::fmt::Write;

use coppice_api::orchestration::*;
use coppice_api::{ApiResult, GraphId, Problem};
use coppice_store::Db;
use coppice_store::orchestration::StoredMail;

use crate::sessions::messages::quoted;

const EXCERPT_BYTES: usize = 4 << 10;
const RESULTS_SHOWN: usize = 32;
pub(super) const FILES_NAMED: usize = 100;
const LINE_BYTES: usize = 200;

pub(super) const RESUMED: &str = "Coppice stopped your last turn, and this is a continuation. Some of the work may \
    be done already, so look at the files first. Here is your assignment again.";
pub(super) const REMINDER: &str = "You ended your turn without reporting. If your task is done or cannot be done, call \
    the coppice tool `worker_done` now. If you need an answer, call `ask`. Otherwise carry on with the task.";

pub(super) fn first_line(text: &str) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default();
    line[..line.floor_char_boundary(LINE_BYTES)].to_owned()
}

pub(super) fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(EXCERPT_BYTES)];
    quoted(start) + if start.len() < text.len() { " […]" } else { "" }
}

pub(super) fn coordinator(run: &GraphId, agents: &[String]) -> String {
    format!(
        "You are the coordinator of the Coppice run {run}. Read the project, and split the objective below into tasks \
         with the coppice tool `task_create`. Change no files, and start no workers: the user reviews your plan and \
         starts it.\n\n\
         Each task is done by a separate agent in a fresh checkout, which knows only the objective, its own `spec` \
         and the results of its dependencies. So make each spec complete, with a short title as its first line. Tasks \
         run in parallel unless `deps` orders them, so give overlapping changes to one task or order them. These \
         agents are installed: {}.\n\n\
         End your turn with a short account of the plan. Workers may send you questions later.\n\n\
         The objective:\n\n",
        agents.join(", ")
    )
}

/// `folder` is for an agent in a terminal, which has no coppice tools and does not start in its worktree.
pub(super) fn preamble(db: &Db, dispatch: &Dispatch, folder: Option<&std::path::Path>) -> ApiResult<String> {
    let (run, task) = (db.run(&dispatch.run)?.record, db.task(&dispatch.task)?.record);
    let mut text = format!(
        "You are a worker in the Coppice run {}, on task {} (dispatch {}).\n\n## Your task\n\n{}\n\n\
         ## The run's objective\n\n{}\n",
        run.id,
        task.id,
        dispatch.id,
        task.spec.trim(),
        excerpt(&run.objective)
    );
    if !task.deps.is_empty() {
        let _ = write!(text, "\n## Done before you, and merged into {}\n", run.branch);
    }
    for dep in task.deps.iter().take(RESULTS_SHOWN) {
        let dep = db.task(dep)?.record;
        let _ = write!(
            text,
            "\nThe task \"{}\":\n{}\n",
            dep.title,
            excerpt(dep.result.as_deref().unwrap_or("(no summary)"))
        );
    }
    if task.deps.len() > RESULTS_SHOWN {
        let _ = write!(text, "\n`task_list` has the results of {} more.\n", task.deps.len() - RESULTS_SHOWN);
    }
    for gate in db.gates_of_task(&task.id)?.iter().filter(|gate| gate.resolution.is_some()) {
        let _ = write!(text, "\n## The user has decided\n\n{}\n", excerpt(&decision(gate)));
    }
    let failed =
        db.dispatches_of_task(&task.id)?.into_iter().rfind(|earlier| earlier.record.status == DispatchStatus::Failed);
    if let Some(problem) = failed.and_then(|earlier| earlier.record.problem) {
        let _ = write!(text, "\n## An earlier attempt failed\n\n{}\n", excerpt(&problem.message));
    }
    text.push_str("\n## How to report\n\n");
    let _ = match folder {
        Some(folder) => write!(
            text,
            "Work in {}, a checkout made for this task. When the task is done, run `coppice worker done \"a summary\"`, \
             with `--failed` if it cannot be done.",
            folder.display()
        ),
        None => write!(
            text,
            "When the task is done, call the coppice tool `worker_done` with a summary for those who build on it, and \
             end your turn. If it cannot be done, give the outcome `failed`. For an answer, call `ask` and end your \
             turn: the reply comes as your next message. Without the tools, run `coppice worker done \"a summary\"`."
        ),
    };
    text.push_str(" Coppice commits your changes, checks them and merges them, so you need not use git.");
    if let Some(check) = &task.check {
        let _ = write!(text, " This check must pass:\n\n{}", quoted(check));
    }
    Ok(text)
}

pub(super) fn feedback(problem: &Problem) -> String {
    format!(
        "Your work has not been merged.\n\n{}\n\n{} Then report again, as before.",
        quoted(&problem.message),
        problem.next_steps.join(" ")
    )
}

pub(super) fn conflicts(branch: &str, files: &[String]) -> String {
    let files = files.iter().take(FILES_NAMED).map(|file| format!("{file:?}")).collect::<Vec<_>>().join(", ");
    format!(
        "{branch} has been merged into your checkout. Edit away the conflict markers in {files}, keeping the intent of both sides."
    )
}

/// `from` is the sender, as its reader knows it.
pub(super) fn letter(StoredMail { record: mail, turn }: &StoredMail, from: &str) -> String {
    let id = &mail.id;
    let heading = match (mail.kind, &mail.reply_to) {
        (MailKind::Question, _) => format!("A question from {from}. Answer it with the coppice tool `reply`, id {id}"),
        (MailKind::Reply, Some(question)) => format!("A reply from {from} to your question {question}"),
        (MailKind::Result, _) => format!("A result from the worker {from}"),
        (MailKind::Decision, _) => "The user's decision".to_owned(),
        _ => format!("Mail from {from}"),
    };
    let doubt = if turn.is_some() { " (sent again, as the turn that carried it was cut off or refused)" } else { "" };
    format!("{heading}{doubt}:\n\n{}", quoted(&mail.text))
}

pub(super) fn result(dispatch: &Dispatch, task: &Task) -> String {
    let why = dispatch.problem.as_ref().map(|problem| &problem.message).or(dispatch.summary.as_ref());
    let (id, status) = (&dispatch.id, dispatch.status);
    format!(
        "Dispatch {id} of task {} (\"{}\") ended as {status}.\n{}",
        task.id,
        task.title,
        why.map_or("", String::as_str)
    )
}

pub(super) fn decision(gate: &Gate) -> String {
    format!("Question: {}\nDecision: {}", gate.question, gate.resolution.as_deref().unwrap_or_default())
}
