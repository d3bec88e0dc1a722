// Generated from src-tauri/crates/api by `npm run generate`. Do not edit.

export interface Methods {
  /** Says which engine is answering. */
  "engine.status": { params: EngineStatus; result: EngineStatusResult };
  /** Stops the agents and then the engine. Turns under way become `interrupted`. */
  "engine.shutdown": { params: EngineShutdown; result: Empty };
  /** Everything that a window needs to draw itself, as of one sequence number. */
  "engine.snapshot": { params: EngineSnapshot; result: Snapshot };
  /** Checks the store, git, the settings and the agents. */
  "engine.doctor": { params: EngineDoctor; result: DoctorReport };
  /** Sends every event after `after` (default: now) on this connection, replacing any earlier subscription. When those events are no longer kept, `events.reset` comes first. */
  "events.subscribe": { params: EventsSubscribe; result: Subscribed };
  /** The user's settings, with defaults filled in. */
  "settings.get": { params: SettingsGet; result: Settings };
  /** Changes the given settings in `config.toml`, keeping its comments. */
  "settings.set": { params: SettingsSet; result: Settings };
  /** Asks the desktop app, if one is running, to show its window. */
  "window.show": { params: WindowShow; result: WindowShown };
  /** Says that this connection has a window, for as long as it stays open. */
  "window.attach": { params: WindowAttach; result: Empty };
  /** The latest 200 notices, oldest first. The window shows each new one as a toast. */
  "notices.list": { params: NoticesList; result: Notices };
  /** The built-in and configured agents, and whether each can be started. */
  "agents.list": { params: AgentsList; result: Agents };
  /** Installs a built-in agent from its maker's npm package into the data directory. `agent.installing` events report progress. */
  "agents.install": { params: AgentsInstall; result: Agent };
  /** The projects that sessions have been started in, most recent first. */
  "projects.list": { params: ProjectsList; result: Projects };
  /** What is at `cwd`: its branches, what trusting it would allow, and its allow rules. */
  "projects.inspect": { params: ProjectsInspect; result: ProjectDetails };
  /** Allows the project's commands, and the agents' own settings and hooks under `cwd`, as they now stand. */
  "projects.trust": { params: ProjectsTrust; result: Empty };
  /** Withdraws all trust from the project. */
  "projects.untrust": { params: ProjectsUntrust; result: Empty };
  /** Lets agents in every worktree of the project do something without asking. */
  "projects.addRule": { params: ProjectsAddRule; result: Empty };
  /** Removes an allow rule. */
  "projects.removeRule": { params: ProjectsRemoveRule; result: Empty };
  /** Starts a session and publishes its tab. It answers once the agent is ready and has accepted `message`. A failure gives `start_failed` with `data.stage`, and `data.draftId` names the draft that keeps the prompt. */
  "sessions.create": { params: SessionsCreate; result: SessionCreated };
  /** The live sessions, or the archived ones, oldest first. */
  "sessions.list": { params: SessionsList; result: Sessions };
  /** Changes a session's title, model or permission mode. */
  "sessions.update": { params: SessionsUpdate; result: Session };
  /** Clears `unread`. */
  "sessions.markRead": { params: SessionsMarkRead; result: Empty };
  /** Ends the turn, the agent's process and all that it started. The next message resumes it. */
  "sessions.stop": { params: SessionsStop; result: Empty };
  /** Stops a session and archives it with its worktree. `sessions.restore` undoes it. */
  "sessions.delete": { params: SessionsDelete; result: SessionDeleted };
  /** Brings back a deleted session, with its worktree and tab. */
  "sessions.restore": { params: SessionsRestore; result: Session };
  /** The visible tabs, in order. */
  "tabs.list": { params: TabsList; result: Tabs };
  /** Shows a session's tab, last unless it is already open, and selects it. */
  "tabs.open": { params: TabsOpen; result: Empty };
  /** Hides a tab. Its session goes on. */
  "tabs.close": { params: TabsClose; result: Empty };
  /** Selects an open tab, or with no `sessionKey` the new-session box. */
  "tabs.select": { params: TabsSelect; result: Empty };
  /** Puts a tab before another, or last. Pinned tabs stay ahead of the rest. */
  "tabs.move": { params: TabsMove; result: Empty };
  /** Pins a tab, or unpins it. */
  "tabs.pin": { params: TabsPin; result: Empty };
  /** Every unsent text, oldest first. */
  "drafts.list": { params: DraftsList; result: Drafts };
  /** Stores a draft. One with no text and no images is removed. */
  "drafts.set": { params: DraftsSet; result: Empty };
  /** Stores a PNG, JPEG, GIF or WebP image of at most 20 MiB, for a draft or a message to refer to. */
  "images.add": { params: ImagesAdd; result: ImageAdded };
  /** A stored image. */
  "images.get": { params: ImagesGet; result: Image };
  /** Stores a message of at most 4 MiB, and sends it or queues it behind the turn under way. The same `idempotencyKey` gives the same `runId` and sends nothing. */
  "chat.send": { params: ChatSend; result: Sent };
  /** Asks the agent to carry on after a turn that was interrupted or failed, ahead of the queue. */
  "chat.continue": { params: ChatContinue; result: Sent };
  /** Waits for a turn to end. */
  "agent.wait": { params: AgentWait; result: Waited };
  /** Interrupts the turn under way. Queued messages wait for the next `chat.send` or `queue.send`. */
  "chat.abort": { params: ChatAbort; result: Empty };
  /** The newest page of the transcript before `before`, oldest first. `limit` is 100 by default, 1,000 at most. */
  "chat.history": { params: ChatHistory; result: History };
  /** Up to 256 KiB of an item's text, from a byte offset. */
  "chat.itemText": { params: ChatItemText; result: ItemText };
  /** A session's queue, and what its agent offers. */
  "chat.state": { params: ChatState; result: ChatStateResult };
  /** Rewrites a message that is still queued. */
  "queue.edit": { params: QueueEdit; result: Empty };
  /** Withdraws a queued message, whose turn ends as `aborted`. */
  "queue.remove": { params: QueueRemove; result: Empty };
  /** Sends a queued message now: into the turn under way if the agent can be steered, or else first in line. */
  "queue.send": { params: QueueSend; result: Empty };
  /** Every approval and question that waits for the user, oldest first. */
  "approvals.list": { params: ApprovalsList; result: Approvals };
  /** Answers one. `always` also adds its `rule` to the project. */
  "approvals.answer": { params: ApprovalsAnswer; result: Empty };
  /** Finds the items that have all the words of `query`, newest first, in deleted sessions too. */
  "chat.search": { params: ChatSearch; result: Hits };
  /** A session's transcript as Markdown, without thinking or the output of tools. */
  "chat.export": { params: ChatExport; result: Exported };
  /** What was last typed to a session, or with none to start one, newest first. */
  "chat.prompts": { params: ChatPrompts; result: Prompts };
  /** Tokens and cost for each session and local day, newest first. */
  "usage.list": { params: UsageList; result: UsageDays };
  /** Stops the session, and returns its files and conversation to before a turn. That turn's message becomes the draft. Unless it has a managed worktree to itself, the call gives `confirmation_required` with `data.files`. */
  "chat.rewind": { params: ChatRewind; result: Empty };
  /** Returns to how things stood before a rewind, by default the latest. Work done since is kept as a rewind of its own. */
  "chat.undoRewind": { params: ChatUndoRewind; result: Empty };
  /** The latest 200 turns that have a checkpoint, and the rewinds that can be undone, both oldest first. */
  "chat.checkpoints": { params: ChatCheckpoints; result: Checkpoints };
  /** Starts a session in a new worktree, with a copy of this one's files and conversation. */
  "sessions.fork": { params: SessionsFork; result: SessionCreated };
  /** Gives one prompt to 2 to 8 agents, each in a worktree of its own. */
  "comparisons.start": { params: ComparisonsStart; result: ComparisonStarted };
  /** Keeps one session of a comparison, and deletes the others. `sessions.restore` brings one back. */
  "comparisons.keep": { params: ComparisonsKeep; result: ComparisonKept };
  /** The files that a session has changed. It takes none of git's locks. */
  "changes.list": { params: ChangesList; result: Changes };
  /** The unified diffs of up to 100 listed files, in order. */
  "changes.patches": { params: ChangesPatches; result: Patches };
  /** One side of a changed image. */
  "changes.image": { params: ChangesImage; result: Image };
  /** Totals and collisions for up to 100 sessions. With `after`, it waits until they are different, or until this connection calls it again. */
  "changes.summary": { params: ChangesSummary; result: Summary };
  /** Marks a file as viewed until it changes again. */
  "changes.markViewed": { params: ChangesMarkViewed; result: Empty };
  /** Takes back the change to one file, or one hunk of it. */
  "changes.revert": { params: ChangesRevert; result: Reverted };
  /** Undoes a revert, by default the session's latest. */
  "changes.undoRevert": { params: ChangesUndoRevert; result: Empty };
  /** Starts a session that reads the changes and reports on them. It is deleted with the one that it reviews. */
  "changes.review": { params: ChangesReview; result: SessionCreated };
  /** Keeps a comment on a line until `comments.send`. With `id`, it rewrites that comment. */
  "comments.set": { params: CommentsSet; result: Comment };
  /** Drops a comment. */
  "comments.remove": { params: CommentsRemove; result: Empty };
  /** A session's unsent comments, by file and line. */
  "comments.list": { params: CommentsList; result: Comments };
  /** Sends all of a session's comments to its agent as one message. */
  "comments.send": { params: CommentsSend; result: Sent };
  /** Stops a session's agent, and gives the command that carries on in its maker's own CLI. */
  "sessions.handOver": { params: SessionsHandOver; result: HandedOver };
  /** The latest 50 conversations in `cwd` that Claude Code or Codex has saved, and that no session has. */
  "agents.conversations": { params: AgentsConversations; result: Conversations };
  /** Makes a session of a conversation that was begun in the agent's own CLI. It works in `cwd` itself. */
  "sessions.adopt": { params: SessionsAdopt; result: SessionCreated };
  /** Opens a session's folder, or a file in it, in the user's editor or file manager. */
  "files.open": { params: FilesOpen; result: Empty };
  /** The 20 files under `cwd` whose paths best match `query`. Ignored files are left out. */
  "files.complete": { params: FilesComplete; result: Completions };
  /** Stores a file of at most 20 MiB, for a message to name. */
  "files.add": { params: FilesAdd; result: FileAdded };
  /** Makes a worktree that no session owns. It answers once every file is there. */
  "worktrees.create": { params: WorktreesCreate; result: Worktree };
  /** Every worktree, archived ones too, oldest first. */
  "worktrees.list": { params: WorktreesList; result: Worktrees };
  /** Lists a worktree that the user made, so that it can be merged. Coppice never removes its folder. */
  "worktrees.adopt": { params: WorktreesAdopt; result: Worktree };
  /** What a new worktree would start from, and how far that is behind its remote as of the last fetch. */
  "worktrees.base": { params: WorktreesBase; result: Base };
  /** Archives a worktree exactly as it is, and takes its folder away. `worktrees.restore` undoes it. */
  "worktrees.remove": { params: WorktreesRemove; result: WorktreeRemoved };
  /** Brings back an archived worktree, with the same id, path and branch. */
  "worktrees.restore": { params: WorktreesRestore; result: Worktree };
  /** Mends a worktree whose folder was deleted or whose repository moved. */
  "worktrees.repair": { params: WorktreesRepair; result: Worktree };
  /** The disk that each archived worktree takes, and whether it holds work found nowhere else. */
  "worktrees.usage": { params: WorktreesUsage; result: ArchiveUsage };
  /** Destroys an archived worktree for good, with its unmerged work and the branch that Coppice made for it. */
  "worktrees.purge": { params: WorktreesPurge; result: Empty };
  /** Archives abandoned worktrees, shrinks archives, and clears leftovers. It also runs by itself. */
  "worktrees.gc": { params: WorktreesGc; result: Collected };
  /** What `worktrees.merge` would bring in. It changes nothing. */
  "worktrees.previewMerge": { params: WorktreesPreviewMerge; result: MergePreview };
  /** Commits outstanding work, merges it, checks the result, and only then advances the target. Merges into one branch wait their turn. */
  "worktrees.merge": { params: WorktreesMerge; result: MergeOutcome };
  /** Takes the worktree's latest merge out of its target again. */
  "worktrees.undoMerge": { params: WorktreesUndoMerge; result: MergeUndone };
  /** Commits all outstanding work, with the user's hooks. */
  "worktrees.commit": { params: WorktreesCommit; result: Committed };
  /** Commits outstanding work, and merges the base into the worktree. Conflicts are left there, marked. */
  "worktrees.update": { params: WorktreesUpdate; result: Updated };
  /** Updates the worktree, and asks its session's agent to resolve the conflicts or to mend a check that failed. */
  "worktrees.askToFix": { params: WorktreesAskToFix; result: Sent };
  /** The pairs of live worktrees whose changes, committed or not, would conflict in a three-way merge. */
  "worktrees.collisions": { params: WorktreesCollisions; result: Collisions };
  /** Commits outstanding work, pushes the branch, and opens a pull request with the user's `gh` unless one is open. */
  "github.publish": { params: GithubPublish; result: Pull };
  /** The latest pull request of a worktree's branch. */
  "github.pull": { params: GithubPull; result: PullFound };
  /** The project's latest open issues and pull requests. */
  "github.list": { params: GithubList; result: Topics };
  /** What `sessions.create` needs to work on an issue or pull request. It fetches a pull request's branch. */
  "github.prepare": { params: GithubPrepare; result: Prepared };
  /** Starts a program on a new terminal. At most 100 can be open. */
  "terminals.create": { params: TerminalsCreate; result: TerminalCreated };
  /** The open terminals, oldest first. */
  "terminals.list": { params: TerminalsList; result: Terminals };
  /** A terminal's output from an offset on, at most 64 KiB at a time. The last 1 MiB is kept. */
  "terminals.read": { params: TerminalsRead; result: TerminalOutput };
  /** Types into a terminal. It answers once the terminal has taken everything. */
  "terminals.write": { params: TerminalsWrite; result: Empty };
  /** Sets a terminal's size, which is 1 to 1000 each way. */
  "terminals.resize": { params: TerminalsResize; result: Empty };
  /** Ends a terminal's program and all that it started, and drops its output. */
  "terminals.close": { params: TerminalsClose; result: Empty };
  /** Makes a run, and the branch that its tasks merge into. */
  "orchestration.runCreate": { params: RunCreate; result: OneRun };
  /** Makes a run with all its tasks from the text of a plan file. */
  "orchestration.runLoad": { params: RunLoad; result: LoadedRun };
  /** Makes a run, and starts a coordinator that splits its objective into tasks. No worker starts before `runStart`. */
  "orchestration.runPlan": { params: RunPlan; result: OneRun };
  /** Hands the run to the scheduler, or changes how it is scheduled. */
  "orchestration.runStart": { params: RunStart; result: Empty };
  /** Stops the run's workers where they are, and starts no more. */
  "orchestration.runPause": { params: RunPause; result: OneRun };
  /** Carries on after a pause. A budget that is used up is granted again. */
  "orchestration.runResume": { params: RunResume; result: OneRun };
  /** Ends the run for good, and archives its workers. Its branch keeps what was merged. */
  "orchestration.runCancel": { params: RunCancel; result: OneRun };
  /** Removes the records of a run that has no live dispatch. Its branch and archived workers stay. */
  "orchestration.runForget": { params: RunForget; result: Empty };
  /** Every run, oldest first. */
  "orchestration.runList": { params: RunList; result: Runs };
  /** A run with its tasks, attempts, mail and gates, as of one sequence number. */
  "orchestration.runShow": { params: RunShow; result: RunDetails };
  /** Adds a task. A session's `check` needs the approval that running it would. */
  "orchestration.taskCreate": { params: TaskCreate; result: OneTask };
  /** Changes a task that is neither dispatched nor completed. */
  "orchestration.taskEdit": { params: TaskEdit; result: OneTask };
  /** Removes a task that is neither dispatched nor completed. Its dependents no longer wait for it. */
  "orchestration.taskRemove": { params: TaskRemove; result: Empty };
  /** Marks a task `completed` or `failed`, which settles a live dispatch, or retries a failed one with `ready`. */
  "orchestration.taskUpdate": { params: TaskUpdate; result: OneTask };
  /** A run's tasks, oldest first. */
  "orchestration.taskList": { params: TaskList; result: Tasks };
  /** For a team's member: takes a ready task, and brings its worktree up to the run's branch. */
  "orchestration.taskClaim": { params: TaskClaim; result: Claimed };
  /** Gives a ready task to a terminal or a session that already exists. */
  "orchestration.dispatch": { params: DispatchTask; result: OneDispatch };
  /** A task's latest dispatch, or `null`. */
  "orchestration.dispatchShow": { params: DispatchShow; result: LatestDispatch };
  /** Starts a session in a new worktree to do a ready task. */
  "orchestration.workerStart": { params: WorkerStart; result: Receipt };
  /** Says how the caller's task is going. It wakes nobody. */
  "orchestration.workerProgress": { params: WorkerProgress; result: Empty };
  /** Reports on the caller's task, whose work is then checked and merged. A team's lead that holds no task reports on the objective, which winds the team down. */
  "orchestration.workerDone": { params: WorkerDone; result: Empty };
  /** Ends an attempt as failed, and answers once its worker is archived. */
  "orchestration.workerStop": { params: WorkerStop; result: Empty };
  /** Gives the task back without counting the attempt, and answers once its worker is archived. */
  "orchestration.workerRelease": { params: WorkerRelease; result: Empty };
  /** Ends an attempt as failed, and answers without waiting for its worker to stop. */
  "orchestration.workerAbandon": { params: WorkerAbandon; result: Empty };
  /** Stores mail of at most 256 KiB. A session gets it as its next turn. */
  "orchestration.send": { params: SendMail; result: MailSent };
  /** Sends a question, whose reply comes back as mail. */
  "orchestration.ask": { params: AskQuestion; result: MailSent };
  /** Replies to a question. */
  "orchestration.reply": { params: ReplyToQuestion; result: MailSent };
  /** The latest 200 pieces of mail for one handle, oldest first. */
  "orchestration.mailList": { params: MailList; result: MailPage };
  /** A run's mail, 200 pieces at a time: the newest page, oldest first. */
  "orchestration.runMail": { params: RunMail; result: MailPage };
  /** Asks the user for a decision. A task that it names does not start, or merge, until then. */
  "orchestration.gateCreate": { params: GateCreate; result: OneGate };
  /** Decides a gate. The session that asked gets the decision as mail. */
  "orchestration.gateResolve": { params: GateResolve; result: OneGate };
  /** All that waits for the user, in every run. */
  "orchestration.inbox": { params: InboxShow; result: Inbox };
  /** Starts a loop at iteration 1. Its prompt is sent as soon as the session is free. */
  "loops.start": { params: LoopsStart; result: OneLoop };
  /** The live loop that a session belongs to, or `null`. */
  "loops.get": { params: LoopsGet; result: LiveLoop };
  /** Every loop, ended ones too, oldest first. */
  "loops.list": { params: LoopsList; result: Loops };
  /** A loop with its prompt and iterations. */
  "loops.show": { params: LoopsShow; result: LoopDetails };
  /** One iteration's last words, diff, check output and verdict. */
  "loops.iteration": { params: LoopsIteration; result: IterationDetails };
  /** Moves a loop to another session. It goes on when that session's next turn ends, or on `loops.resume`. */
  "loops.rebind": { params: LoopsRebind; result: OneLoop };
  /** Lets the turn under way finish, stops any verification, and sends nothing more. */
  "loops.pause": { params: LoopsPause; result: OneLoop };
  /** Carries on with a loop that is paused, or has been rebound. */
  "loops.resume": { params: LoopsResume; result: OneLoop };
  /** Ends a loop and its turn. The work stays. */
  "loops.cancel": { params: LoopsCancel; result: OneLoop };
  /** Stores a team as `creating`, and answers at once. It turns `active` when every member has started, or `failed`. */
  "teams.create": { params: TeamsCreate; result: Team };
  /** A team's state. Its tasks and mail are those of its `run`. */
  "teams.get": { params: TeamsGet; result: Team };
  /** For a member: its own team, with the objective and its own name. */
  "teams.own": { params: TeamsOwn; result: OwnTeam };
  /** Every team that can be read, oldest first. It first clears what an interrupted delete has left. */
  "teams.list": { params: TeamsList; result: Teams };
  /** Asks the members to finish, and stops them after the grace period. */
  "teams.shutdown": { params: TeamsShutdown; result: Team };
  /** Carries on with a team whose run is paused, or gives an `orphaned` one a new lead. */
  "teams.resume": { params: TeamsResume; result: Team };
  /** Archives the sessions that the team started, and removes its records. Its branch stays. */
  "teams.delete": { params: TeamsDelete; result: Team };
  /** The teams that can be created: the project's, the user's and the built-in ones. */
  "teams.definitions": { params: TeamsDefinitions; result: Definitions };
  /** Copies a definition into the user's `teams` folder, to be edited there. */
  "teams.copy": { params: TeamsCopy; result: Definition };
}

export type Activity = { text: string, until?: number, };

export type Agent = { id: string, name: string, available: boolean, version?: string, problem?: string,
/** The npm package that `agents.install` would install. */
package?: string,
/** As the agent last reported them; empty before its first session. */
models: Array<Model>, };

export type AgentFile = { path: string, trusted: boolean, };

/** What a session's agent offers, as it last reported. */
export type AgentOptions = { models: Array<Model>,
/** The model that it uses when the session names none. */
defaultModel?: string, commands: Array<SlashCommand>, canSteer: boolean, takesImages: boolean, };

export type AgentWait = { runId: RunId,
/** Without it, the wait has no limit. */
timeoutMs?: number, };

export type Agents = { agents: Array<Agent>, };

export type AgentsConversations = { cwd: string, };

export type AgentsInstall = { id: string, };

export type AgentsList = {
/** `false` leaves out `version`, which costs a run of each program the first time. */
versions?: boolean, };

export type AllowRule = { "type": "command", command: string, }
| { "type": "tool", name: string, };

export type ApiError = { code: Code, message: string,
/** `nextSteps`, a list of strings, says how to recover. */
data?: { nextSteps?: string[]; [field: string]: unknown }, };

export type Approval = { id: ApprovalId, sessionKey: SessionKey, runId?: RunId, request: ApprovalRequest,
/** What `always` would add; without it, `always` allows only this once. */
rule?: AllowRule,
/** Absent while it waits. */
outcome?: ApprovalOutcome, answers?: Array<Array<string>>, };

export type ApprovalId = string;

export type ApprovalOutcome = "allowed" | "always" | "denied" | "withdrawn";

export type ApprovalRequest = { "type": "command", command: string, reason?: string, }
| { "type": "edit", paths: Array<string>, diffs: Array<FileDiff>, }
| { "type": "tool", name: string, detail: string, }
| { "type": "plan", plan: string, }
| { "type": "questions", questions: Array<Question>, };

export type Approvals = { approvals: Array<Approval>, };

export type ApprovalsAnswer = { id: ApprovalId, decision: Decision,
/** For questions, with `allow`: one list of labels or free text for each, in order. */
answers?: Array<Array<string>>, };

export type ApprovalsList = Record<symbol, never>;

export type ArchiveSize = { id: WorktreeId, bytes: number,
/** It holds uncommitted files or unmerged commits, which a purge would destroy. */
unique: boolean, };

export type ArchiveUsage = { archives: Array<ArchiveSize>, };

export type AskQuestion = { text: string,
/** A session's key, a member's name, `coordinator` or `user`. Default: whoever started the caller. */
to?: string, from?: string, };

export type Base = { baseRef: string, commit: string,
/** The remote branch that it follows, such as `origin/main`. */
upstream?: string,
/** The number of commits that only `upstream` has. */
behind: number, };

export type Bounds = { maxMembers: number,
/** How many members may be in a turn at once, beside the lead. */
maxParallelMembers: number, maxMessagesPerRun: number, maxWallClockMinutes: number, maxMemberTurns: number, };

export type ChangedFile = { path: string, renamedFrom?: string, change: FileChange, content: Content,
/** The id of the content on each side. */
before?: string, after?: string,
/** The new mode, such as `100755`, if that has changed. */
mode?: string, added: number, removed: number, viewed: boolean, };

export type Changes = { files: Array<ChangedFile>,
/** Files over 8 MiB, submodules and other repositories, whose changes are not read. */
unread: Array<string>, };

export type ChangesImage = { sessionKey: SessionKey,
/** A file's `before` or `after`. */
id: string, };

export type ChangesList = { sessionKey: SessionKey, scope?: Scope, runId?: RunId, };

export type ChangesMarkViewed = { sessionKey: SessionKey, path: string,
/** As listed. */
after?: string, viewed: boolean, };

export type ChangesPatches = { sessionKey: SessionKey, files: Array<Sides>,
/** The unchanged lines around each hunk. The default is 3. */
context?: number,
/** Cuts each diff after this many lines, so that a long one's start can be shown at once. */
firstLines?: number, };

export type ChangesRevert = { sessionKey: SessionKey, scope?: Scope, runId?: RunId, path: string,
/** As listed. The call is refused if the file has changed since. */
after?: string,
/** Counted from 0, in the diff with 3 lines of context. */
hunk?: number, };

export type ChangesReview = { sessionKey: SessionKey, agentId: string, select?: boolean, };

export type ChangesSummary = { sessionKeys: Array<SessionKey>,
/** The `version` of the last answer. */
after?: string, };

export type ChangesUndoRevert = { sessionKey: SessionKey, id?: number, };

export type ChatAbort = { sessionKey: SessionKey, };

export type ChatCheckpoints = { sessionKey: SessionKey, };

export type ChatContinue = { sessionKey: SessionKey, };

export type ChatExport = { sessionKey: SessionKey, };

export type ChatHistory = { sessionKey: SessionKey, before?: number, limit?: number, };

export type ChatItemText = { itemId: number, offset?: number, };

export type ChatPrompts = { sessionKey?: SessionKey, };

export type ChatRewind = { sessionKey: SessionKey, runId: RunId,
/** `false` rewinds the conversation alone. */
files?: boolean, confirm?: boolean, };

export type ChatSearch = {
/** At most 1 KiB. */
query: string, sessionKey?: SessionKey,
/** 50 by default, 1,000 at most. */
limit?: number, };

export type ChatSend = { sessionKey: SessionKey, message: string, images?: Array<ImageId>, idempotencyKey?: string,
/** `false` means no desktop notification. */
deliver?: boolean,
/** `true` adds the message to the turn under way, if the agent can be steered. */
steer?: boolean,
/** The draft that `message` came from, removed in the same commit that stores the message. */
draftId?: string, };

export type ChatState = { sessionKey: SessionKey, };

export type ChatStateResult = { queue: Array<QueuedMessage>, options: AgentOptions, seq: number, };

export type ChatUndoRewind = { sessionKey: SessionKey, id?: number, };

export type Check = { name: string, status: CheckStatus, detail: string, nextSteps: Array<string>, };

export type CheckResult = { exitCode?: number,
/** How it failed. Absent when it passed. */
failure?: string,
/** The last 16 KiB. */
output: string, };

export type CheckStatus = "ok" | "warning" | "failed";

export type CheckpointedTurn = { runId: RunId,
/** The start of its message. */
gist: string, };

export type Checkpoints = { turns: Array<CheckpointedTurn>, rewinds: Array<Rewind>, };

export type Claimed = { dispatch: Dispatch,
/** The task, its dependencies' results, and how to report. */
assignment: string, };

/** What a program branches on. */
export type Code = "unauthorized" | "forbidden" | "unknown_method" | "invalid_params" | "not_found" | "limit_exceeded" | "contract_mismatch" | "request_mismatch" | "invalid_state" | "invalid_config" | "start_failed" | "install_failed" | "not_a_repository" | "no_commits" | "git_failed" | "untrusted" | "confirmation_required" | "github_failed" | "task_not_found" | "task_not_startable" | "inject_rejected" | "dependency_cycle" | "invalid_transition" | "team_state_invalid" | "engine_unavailable" | "runtime_error";

export type Collected = { removed: Array<WorktreeId>, orphansDeleted: number, snapshotsPruned: number, };

export type Collision = { worktrees: [WorktreeId, WorktreeId], files: Array<string>, };

export type Collisions = { collisions: Array<Collision>, };

export type Comment = { id: number, path: string, line: number,
/** The line was removed, and `line` is its number in the old file. */
removed: boolean,
/** The line's text as it was commented on. */
quote: string, text: string, };

export type Comments = { comments: Array<Comment>, };

export type CommentsList = { sessionKey: SessionKey, };

export type CommentsRemove = { sessionKey: SessionKey, id: number, };

export type CommentsSend = { sessionKey: SessionKey, };

export type CommentsSet = { sessionKey: SessionKey, id?: number, path: string, line: number, removed?: boolean, quote?: string, text: string,
/** The draft that `text` came from, removed in the same commit. */
draftId?: string, };

export type Committed = {
/** Absent if there was nothing to commit. */
commit?: string, };

export type ComparisonKept = { deleted: Array<SessionKey>, };

export type ComparisonStarted = {
/** Each session has it as `comparison`. */
id: string, sessions: Array<SessionCreated>,
/** Why the others did not start. If none did, the call fails. */
problems: Array<Problem>, };

export type ComparisonsKeep = { sessionKey: SessionKey, };

export type ComparisonsStart = { agentIds: Array<string>, cwd: string, message: string, images?: Array<ImageId>, worktreeBaseRef?: string, permissionMode?: PermissionMode, draftId?: string, };

export type Completions = { paths: Array<string>, };

export type Content = "text" | "image" | "binary" | "unread" | "submodule";

export type Conversation = { agentId: string, id: string, title: string, updatedAt: number, };

export type Conversations = { conversations: Array<Conversation>, };

export type Decision = "allow" | "always" | "deny";

export type Definition = { name: string, description?: string, scope: TeamScope,
/** Absent for one that is built in. */
path?: string,
/** Those that are switched on, as a new team would have them. */
members: Array<Member>,
/** It is the project's, and has not been trusted as it stands. */
untrusted: boolean,
/** A mistake in the file. */
problem?: Problem, };

export type Definitions = { definitions: Array<Definition>, };

/** One attempt at one task. */
export type Dispatch = { id: DispatchId, run: GraphId, task: TaskId, status: DispatchStatus,
/** Where a live dispatch stands. */
state?: WorkerState,
/** The handle that holds it. */
to: string,
/** The handle that started it; absent for the scheduler. */
from?: string, agent?: string, sessionKey?: SessionKey, worktreeId?: WorktreeId,
/** 1, or one more than that of the worker that started it. */
depth: number,
/** The worker's latest progress or report. */
summary?: string,
/** Why it stalled, was sent back, or ended without completing. */
problem?: Problem,
/** Filled in when it ends. */
spent: Spent, createdAt: number, endedAt?: number, };

export type DispatchId = string;

export type DispatchShow = { task: TaskId, };

export type DispatchStatus = "dispatched" | "completed" | "failed" | "released";

export type DispatchTask = { task: TaskId, to: string, from?: string,
/** `true` also tells the assignee its task. A terminal must be running an agent, which gets a new worktree. */
inject?: boolean, };

export type DoctorReport = { checks: Array<Check>, };

export type Draft = {
/** A session's key for its composer, `new` for the new-session box, `quick` for the tray's prompt window. */
id: string, text: string, images: Array<ImageId>,
/** Present when this is the prompt of a start that failed or was cut off. */
failedStart?: FailedStart, };

export type Drafts = { drafts: Array<Draft>, };

export type DraftsList = Record<symbol, never>;

export type DraftsSet = { id: string, text: string, images?: Array<ImageId>, };

export type Empty = Record<symbol, never>;

export type EngineDoctor = Record<symbol, never>;

export type EngineShutdown = Record<symbol, never>;

export type EngineSnapshot = Record<symbol, never>;

export type EngineStatus = Record<symbol, never>;

export type EngineStatusResult = { version: string, pid: number, };

/** On the wire each event also has `seq`, which grows by one. */
export type Event = { "event": "events.reset", "data": Record<symbol, never> }
| { "event": "session.changed", "data": { session: Session, } }
| { "event": "session.closed", "data": { sessionKey: SessionKey, } }
| { "event": "session.options", "data": { sessionKey: SessionKey, options: AgentOptions, } }
| { "event": "session.attention", "data": { sessionKey: SessionKey, title: string, message: string, } }
| { "event": "tab.published", "data": { sessionKey: SessionKey, } }
| { "event": "tab.hidden", "data": { sessionKey: SessionKey, } }
| { "event": "tab.retired", "data": { sessionKey: SessionKey, } }
| { "event": "tab.selected", "data": { sessionKey?: SessionKey, } }
| { "event": "tabs.arranged", "data": { tabs: Array<Tab>, } }
| { "event": "draft.changed", "data": { draft: Draft, } }
| { "event": "draft.removed", "data": { id: string, } }
| { "event": "item.changed", "data": { sessionKey: SessionKey, item: Item, } }
| { "event": "item.appended", "data": { sessionKey: SessionKey, itemId: number, text: string, textBytes?: number, } }
| { "event": "chat.replaced", "data": { sessionKey: SessionKey, } }
| { "event": "review.changed", "data": { sessionKey: SessionKey, } }
| { "event": "queue.changed", "data": { sessionKey: SessionKey, queue: Array<QueuedMessage>, } }
| { "event": "turn.started", "data": { sessionKey: SessionKey, runId: RunId, } }
| { "event": "turn.ended", "data": { sessionKey: SessionKey, runId: RunId, status: TurnStatus, problem?: Problem, } }
| { "event": "approval.asked", "data": { approval: Approval, } }
| { "event": "approval.settled", "data": { sessionKey: SessionKey, id: ApprovalId, } }
| { "event": "notice.posted", "data": { notice: Notice, } }
| { "event": "project.changed", "data": { project: Project, } }
| { "event": "agent.installing", "data": { id: string, message: string, } }
| { "event": "terminal.changed", "data": { terminal: Terminal, } }
| { "event": "terminal.closed", "data": { handle: TerminalId, } }
| { "event": "loop.changed", "data": { loop: Loop, } }
| { "event": "loop.iteration", "data": { id: LoopId, iteration: Iteration, } }
| { "event": "window.requested", "data": Record<symbol, never> } | WorktreeEvent | OrchestrationEvent;

export type EventsSubscribe = { after?: number, };

export type Exported = { markdown: string, };

export type FailedStart = { agentId: string, cwd: string, stage: StartStage, problem: Problem, };

export type FileAdded = { path: string, };

export type FileChange = "added" | "modified" | "deleted";

export type FileDiff = { path: string,
/** Unified hunks, each starting with an `@@` line, with no file header. */
patch: string, added: number, removed: number,
/** The patch is only the start of the change; the counts are whole. */
truncated: boolean, };

export type FilesAdd = { name: string,
/** Base64. */
data: string, };

export type FilesComplete = { cwd: string, query: string, };

export type FilesOpen = { sessionKey: SessionKey,
/** From the top of the checkout. */
path?: string, with: Opener, };

export type Findings = {
/** The end of the agent's final message. */
lastWords?: string,
/** Why the turn failed. */
error?: string, check?: CheckResult, verdict?: Verdict,
/** At most 1 MiB of patches, of at most 1,000 files. */
diffs: Array<FileDiff>,
/** Why the changes are not known. */
diffProblem?: string, };

export type Gate = { id: GateId, run: GraphId, task?: TaskId, from: string, question: string, options: Array<string>,
/** Absent while it is open. */
resolution?: string, createdAt: number, };

export type GateCreate = { question: string,
/** Choices to offer. The user may also answer in their own words. */
options?: Array<string>,
/** The task that waits. Default: a worker's own. */
task?: TaskId,
/** Needed only when there is no task. */
run?: GraphId, };

export type GateId = string;

export type GateResolve = { gate: GateId, resolution: string, };

export type GithubList = { cwd: string, };

export type GithubPrepare = { cwd: string, number: number, };

export type GithubPublish = { id: WorktreeId,
/** Also the commit's message. The default is the session's title. */
title?: string,
/** The default lists the commits. */
body?: string, draft?: boolean, };

export type GithubPull = { id: WorktreeId, };

/** A run: an objective and its graph of tasks. */
export type GraphId = string;

export type HandedOver = { cwd: string, command: Array<string>, };

export type History = { items: Array<Item>,
/** There are older items. */
more: boolean,
/** The items include every event up to this one, and no later one. */
seq: number, };

export type Hit = { sessionKey: SessionKey, itemId: number, snippet: string, };

export type Hits = { hits: Array<Hit>,
/** Those that the hits are in. */
sessions: Array<Session>, };

export type Image = { mediaType: string,
/** Base64. */
data: string, };

export type ImageAdded = { id: ImageId, };

export type ImageId = string;

export type ImagesAdd = {
/** Base64. */
data: string, };

export type ImagesGet = { id: ImageId, };

/** Cancelled runs are left out. */
export type Inbox = { gates: Array<Gate>, questions: Array<Mail>, stalled: Array<Dispatch>, failed: Array<Task>, seq: number, };

export type InboxShow = Record<symbol, never>;

export type Item = { id: number, kind: ItemKind, runId?: RunId,
/** The message, or a tool's output. Long text is cut short: see `textBytes`. */
text?: string,
/** The whole text's size, present when `text` is only its start. `chat.itemText` has the rest. */
textBytes?: number, createdAt: number, images?: Array<ImageId>, tool?: ToolCall, plan?: Array<PlanStep>, approval?: Approval, notice?: ItemNotice, };

export type ItemKind = "user" | "assistant" | "thinking" | "tool" | "plan" | "approval" | "notice";

export type ItemNotice = { title: string, variant: Variant, action?: NoticeAction,
/** The text is the JSON of an event that Coppice does not know. */
raw: boolean, };

export type ItemText = { text: string,
/** The offset of the rest, if there is more. */
next?: number, };

export type Iteration = { number: number,
/** The session that holds its transcript. */
sessionKey: SessionKey, startedAt: number, endedAt?: number,
/** Absent while it is under way. */
outcome?: IterationOutcome,
/** How many files it changed, and how many lines. */
files: number, added: number, removed: number, spent: Spent, };

export type IterationDetails = { iteration: Iteration, findings: Findings, };

export type IterationOutcome = "unfinished" | "errored" | "check_failed" | "rejected" | "completed" | "stopped";

export type LatestDispatch = { dispatch: Dispatch | null, };

export type LiveLoop = { loop: Loop | null, };

export type LoadedRun = { run: Run,
/** Each task's id, by its name in the plan. */
tasks: { [key in string]: TaskId },
/** What the plan says for `runStart`. */
agent?: string, maxParallel?: number, };

export type Loop = { id: LoopId,
/** The session whose tab shows the loop. */
sessionKey: SessionKey,
/** With `reset`, the child session of the present iteration. */
workerKey?: SessionKey,
/** The prompt's first line. */
title: string, iteration: number, status: LoopStatus,
/** Why it is paused or waiting, or has ended without completing. */
reason?: string,
/** It has paused itself, and waits for the user. */
needsUser: boolean, strategy: LoopStrategy, completionPromise: string, check?: string, verifier?: string,
/** It has no check and no verifier, so completion is the agent's word alone. */
unverified: boolean, maxIterations: number, maxMinutes: number, maxTokens?: number,
/** Time spent running, apart from that since `runningSince`. */
activeMs: number, runningSince?: number,
/** By the worker and the verifier together. */
spent: Spent, createdAt: number, };

export type LoopDetails = { loop: Loop, prompt: string, iterations: Array<Iteration>, seq: number, };

export type LoopId = string;

/** How a loop runs. The fields are those of `loops.start`. */
export type LoopOptions = { maxIterations?: number, strategy?: LoopStrategy, completionPromise?: string, check?: string, verifier?: string, maxMinutes?: number, maxTokens?: number, };

export type LoopStatus = "running" | "verifying" | "paused" | "completed" | "failed" | "exhausted" | "cancelled";

export type LoopStrategy = "continue" | "reset";

export type Loops = { loops: Array<Loop>, seq: number, };

export type LoopsCancel = { id: LoopId, };

export type LoopsGet = { sessionKey: SessionKey, };

export type LoopsIteration = { id: LoopId, number: number, };

export type LoopsList = {
/** Only this session's. */
sessionKey?: SessionKey, };

export type LoopsPause = { id: LoopId, };

export type LoopsRebind = { id: LoopId, sessionKey: SessionKey, };

export type LoopsResume = { id: LoopId, };

export type LoopsShow = { id: LoopId, };

export type LoopsStart = { sessionKey: SessionKey,
/** At most 256 KiB. */
prompt: string, images?: Array<ImageId>,
/** The draft that `prompt` came from, removed in the same commit. */
draftId?: string,
/** Default 100, or 500 with a verifier. */
maxIterations?: number, strategy?: LoopStrategy,
/** The word in `<promise>DONE</promise>`. */
completionPromise?: string,
/** A shell command that must exit 0. Default: the project's, which must be trusted. `""` means none. */
check?: string,
/** The id of an agent that must accept the work once the check passes. */
verifier?: string,
/** Of running time. Default 480. */
maxMinutes?: number, maxTokens?: number, };

export type Mail = { id: MailId, run?: GraphId, kind: MailKind, from: string, to: string, text: string, state: MailState,
/** A question that has had no reply. */
open: boolean, replyTo?: MailId, createdAt: number, };

export type MailId = string;

export type MailKind = "message" | "question" | "reply" | "result" | "decision";

export type MailList = {
/** Default: the caller. */
to?: string, };

export type MailPage = { mail: Array<Mail>, };

export type MailSent = { id: MailId, };

export type MailState = "pending" | "delivered" | "withdrawn";

export type Member = { name: string, agentType: MemberType, status: MemberStatus, sessionKey?: SessionKey,
/** Its mail that no accepted turn has carried yet. */
pendingInjectedMessageIds: Array<MailId>, agent: string, model?: string, color: MemberColor, turns: number,
/** Why it is `errored`. */
problem?: string, };

export type MemberColor = "purple" | "blue" | "teal" | "orange" | "green" | "pink" | "yellow" | "red" | "cyan" | "gray";

export type MemberStatus = "pending" | "running" | "idle" | "errored" | "completed" | "shutdown_approved";

export type MemberType = "leader" | "general-purpose";

/** A shell command, or whether to run the project's `check`. */
export type MergeCheck = string | boolean;

export type MergeFile = { path: string, change: FileChange, uncommitted: boolean, };

export type MergeOutcome = { status: MergeStatus, into: string,
/** Where the target is now. */
commit?: string,
/** The files in conflict, or the user's edits that block the merge. */
files?: Array<string>,
/** Why it was not merged. */
reason?: string,
/** The end of the failed command's output. */
output?: string, };

export type MergePreview = { into: string,
/** The number of commits that `into` lacks. */
commits: number,
/** Uncommitted new files come first, since the merge commits them. */
files: Array<MergeFile>,
/** The project's `check`. */
check?: string, };

export type MergeStage = "queued" | "committing" | "merging" | "setting_up" | "checking" | "advancing";

export type MergeStatus = "merged" | "conflict" | "check_failed" | "blocked";

export type MergeStrategy = "merge" | "squash" | "rebase";

export type MergeUndone = { into: string, commit: string,
/** The target had moved on or been pushed, so a new commit reverts the merge. */
reverted: boolean, };

export type Merged = { into: string,
/** Where the target was before. */
previous: string, commit: string, at: number, };

export type Model = { id: string, name: string, };

export type Notice = { title: string, message: string, variant: Variant, sessionKey?: SessionKey, action?: NoticeAction, createdAt: number, };

/** The next step that a notice offers as a button. */
export type NoticeAction = { "type": "trust", cwd: string, }
| { "type": "continue" }
| { "type": "repair", worktreeId: WorktreeId, }
| { "type": "resume_loop", id: LoopId, }
| { "type": "command", command: string, };

export type Notices = { notices: Array<Notice>, };

export type NoticesList = Record<symbol, never>;

export type OneDispatch = { dispatch: Dispatch, };

export type OneGate = { gate: Gate, };

export type OneLoop = { loop: Loop, };

export type OneRun = { run: Run, };

export type OneTask = { task: Task, };

export type Opener = "editor" | "file_manager";

export type OrchestrationEvent = { "event": "run.changed", "data": { run: Run, } }
| { "event": "run.attention", "data": { run: GraphId, title: string, message: string, } }
| { "event": "run.forgotten", "data": { id: GraphId, } }
| { "event": "task.changed", "data": { task: Task, } }
| { "event": "task.removed", "data": { run: GraphId, id: TaskId, } }
| { "event": "dispatch.changed", "data": { dispatch: Dispatch, } }
| { "event": "mail.changed", "data": { mail: Mail, } }
| { "event": "gate.changed", "data": { gate: Gate, } }
| { "event": "team.changed", "data": { teamRunId: TeamId, status: TeamStatus, } };

export type OwnTeam = { you: string, objective: string, branch: string, team: Team, };

export type OwnerKind = "session" | "manual";

export type Patches = {
/** Hunks with no file header. There are fewer than were asked for if they pass 8 MiB. */
patches: Array<string>, };

export type PermissionMode = "plan" | "ask" | "edit" | "full";

export type PlanStep = { text: string, status: StepStatus, };

export type Prepared = { title: string, message: string,
/** A pull request's, for `worktreeBranch` and `worktreeBaseRef`. */
branch?: string, baseRef?: string, };

/** A cause and what to do about it, as stored on a record. */
export type Problem = { message: string, nextSteps: Array<string>, };

/** A project, with the choices of its latest session. */
export type Project = { root: string, name: string, usedAt: number, agentId: string, worktree: boolean, baseRef?: string, model?: string, permissionMode: PermissionMode, };

export type ProjectDetails = { root: string, name: string,
/** Only a `repository` can have worktrees. */
kind: ProjectKind,
/** What is checked out at `cwd`; absent on a detached HEAD. */
branch?: string, branches: Array<string>,
/** From `.coppice/config.toml`, by name. */
commands: { [key in string]: string },
/** The agents' own settings and hooks under `cwd`, and the project's teams. */
agentFiles: Array<AgentFile>,
/** The project is trusted, and nothing above has changed since. */
trusted: boolean, rules: Array<AllowRule>, };

export type ProjectKind = "repository" | "no_commits" | "folder";

export type Projects = { projects: Array<Project>, };

export type ProjectsAddRule = { cwd: string, rule: AllowRule, };

export type ProjectsInspect = { cwd: string, };

export type ProjectsList = Record<symbol, never>;

export type ProjectsRemoveRule = { cwd: string, rule: AllowRule, };

export type ProjectsTrust = { cwd: string, };

export type ProjectsUntrust = { cwd: string, };

export type Prompts = { prompts: Array<string>, };

export type Pull = { number: number, title: string, url: string, state: PullState, checks: Array<PullCheck>, };

export type PullCheck = { name: string, state: PullCheckState, url?: string, };

export type PullCheckState = "pending" | "passed" | "failed" | "skipped";

export type PullFound = { pull?: Pull, };

export type PullState = "draft" | "open" | "merged" | "closed";

/** The user may also answer in their own words. */
export type Question = { text: string, header?: string, multiple: boolean, options: Array<QuestionOption>, };

export type QuestionOption = { label: string, description?: string, };

export type QueueEdit = { runId: RunId, message: string, };

export type QueueRemove = { runId: RunId, };

export type QueueSend = { runId: RunId, };

export type QueuedMessage = { runId: RunId, message: string, images: Array<ImageId>, };

export type Receipt = { state: ReceiptState,
/** The last stage that was reached. */
stage: StartStage, dispatchId: DispatchId, sessionKey?: SessionKey, worktreeId?: WorktreeId, error?: string, nextSteps?: Array<string>, };

export type ReceiptState = "ready" | "failed" | "outcome_unknown";

export type ReplyToQuestion = {
/** The question's id. */
id: MailId, text: string, };

export type Reverted = { id: number, };

export type Rewind = { id: number, at: number,
/** The start of the last message that undoing it brings back. */
gist: string, };

export type Run = { id: GraphId, title: string, objective: string, status: RunStatus,
/** Why it is paused. */
pause?: Problem, cwd: string, projectRoot: string,
/** It holds the work of every completed task. To merge it, open it with `worktrees.create`. */
branch: string, baseRef: string,
/** A handle. */
coordinator: string,
/** The team whose run it is. Its members claim the tasks, and no scheduler runs. */
team?: TeamId,
/** Present once `runStart` has been called. */
schedule?: Schedule, counts: TaskCounts,
/** Time spent running, apart from that since `runningSince`. */
activeMs: number, runningSince?: number,
/** Of the attempts that have ended. A live attempt's use is on its session. */
spent: Spent, createdAt: number, };

export type RunCancel = { run: GraphId, };

export type RunCreate = { objective: string,
/** The full path of the project. */
cwd: string,
/** What the run's branch starts from. Default: what is checked out at `cwd`. */
baseRef?: string,
/** The coordinator. Default: the caller. */
from?: string, };

export type RunDetails = { run: Run, tasks: Array<Task>, dispatches: Array<Dispatch>,
/** The latest 200. */
mail: Array<Mail>, gates: Array<Gate>, seq: number, };

export type RunForget = { run: GraphId, };

/** One turn: a message to the agent and all that it does in answer. */
export type RunId = string;

export type RunList = Record<symbol, never>;

export type RunLoad = {
/** TOML, of at most 16 MiB. */
plan: string, cwd: string, };

export type RunMail = { run: GraphId,
/** Only mail that is older than this piece. */
before?: MailId, };

export type RunPause = { run: GraphId, };

/** A failure is that of `sessions.create`, and leaves no run. */
export type RunPlan = { objective: string, cwd: string, agent: string, model?: string, baseRef?: string, images?: Array<ImageId>,
/** The draft that `objective` came from. */
draftId?: string, };

export type RunResume = { run: GraphId, };

export type RunShow = { run: GraphId, };

export type RunStart = { run: GraphId,
/** For tasks that name none. */
agent: string,
/** For `agent` alone. */
model?: string,
/** Default 4. */
maxParallel?: number, permissionMode?: PermissionMode,
/** The run pauses after this much running time. Default 480. */
maxMinutes?: number,
/** The run pauses once its workers have used this many. */
maxTokens?: number, };

export type RunStatus = "planning" | "open" | "running" | "blocked" | "paused" | "completed" | "cancelled";

export type Runs = { runs: Array<Run>, seq: number, };

export type Schedule = { agent: string, model?: string, maxParallel: number, permissionMode: PermissionMode, maxMinutes: number, maxTokens?: number, };

export type Scope = "base" | "uncommitted" | "turn";

export type SendMail = {
/** A session's key, a terminal, `coordinator` or `user`. In a team, also a member's name, or `*` for all. */
to: string, text: string,
/** For the user, when more than one live team has a member of that name. */
teamRunId?: TeamId, from?: string, };

export type SendStatus = "started" | "queued";

export type Sent = { runId: RunId, status: SendStatus, };

export type Session = { key: SessionKey, agentId: string, title: string, status: SessionStatus, spawnedCwd: string, worktree?: SessionWorktree, projectRoot: string, parentKey?: SessionKey,
/** The loop that made it, for one iteration or one verdict. Its tab is its parent's. */
loopId?: LoopId,
/** Sessions that were given one prompt to compare share this. */
comparison?: string, model?: string, permissionMode: PermissionMode,
/** What is being waited for, such as "Starting Claude" or a rate limit. */
activity?: Activity,
/** Why the status is `failed`. */
problem?: Problem,
/** A turn has ended since `sessions.markRead`. */
unread: boolean, usage: Usage, createdAt: number, updatedAt: number, archivedAt?: number, };

export type SessionCreated = { key: SessionKey, entry: SessionEntry, worktree?: WorktreePlace, runId?: RunId, loopId?: LoopId, };

export type SessionDeleted = { deleted: boolean, worktreePreserved?: WorktreePlace, preservedReason?: string,
/** Rebuildable folders, such as `node_modules`, that the archive need not keep. */
dropped?: Array<string>, };

export type SessionEntry = { spawnedCwd: string, worktree?: SessionWorktree, };

/** It has no prefix, so that its first few characters name a session on the command line. */
export type SessionKey = string;

export type SessionStatus = "starting" | "idle" | "working" | "waiting" | "failed";

export type SessionWorktree = { id: WorktreeId, branch: string, repoRoot: string, };

export type Sessions = { sessions: Array<Session>, };

export type SessionsAdopt = { agentId: string, cwd: string,
/** The agent's own id for it. */
conversation: string, select?: boolean, };

export type SessionsCreate = {
/** 16 random hex digits, from a caller that follows the session's events before the answer comes. */
key?: SessionKey, agentId: string, cwd: string,
/** Default `true`; `false` works in `cwd` itself. */
worktree?: boolean, worktreeName?: string, worktreeBaseRef?: string,
/** Work on this existing branch instead of a new one. */
worktreeBranch?: string,
/** The session that this one is part of, and is deleted and restored with. */
parentKey?: SessionKey, title?: string, message?: string, images?: Array<ImageId>, model?: string, permissionMode?: PermissionMode,
/** `true` selects the new tab as it is published. */
select?: boolean,
/** `false` means no desktop notification for the first turn. */
deliver?: boolean,
/** The draft that `message` came from, removed in the same commit that stores the message. */
draftId?: string,
/** Makes `message` the prompt of a loop. The answer then comes once the agent is ready, with `loopId`. */
loop?: LoopOptions, };

export type SessionsDelete = { key: SessionKey, };

export type SessionsFork = { sessionKey: SessionKey,
/** Fork from before this turn, whose message becomes the draft. The default is from now. */
runId?: RunId,
/** Another agent gets a summary of the conversation with its first message. */
agentId?: string, select?: boolean, };

export type SessionsHandOver = { key: SessionKey, };

export type SessionsList = { agentId?: string, archived?: boolean, };

export type SessionsMarkRead = { key: SessionKey, };

export type SessionsRestore = { key: SessionKey, };

export type SessionsStop = { key: SessionKey, };

export type SessionsUpdate = { key: SessionKey, title?: string, model?: string, permissionMode?: PermissionMode, };

export type Settings = { path: string,
/** For a session that names none. */
permissionMode: PermissionMode,
/** How long an idle agent's process is kept. */
idleSeconds: number, notifications: boolean,
/** The command that opens a file or folder. Without it, Coppice looks for a well-known editor. */
editor?: string,
/** The whole file. */
text: string,
/** A mistake in the file. Until it is mended these values are the defaults, and no agent starts. */
problem?: Problem, };

export type SettingsGet = Record<symbol, never>;

export type SettingsSet = { permissionMode?: PermissionMode, idleSeconds?: number, notifications?: boolean,
/** An empty one takes the setting out. */
editor?: string,
/** Replaces the whole file, unless it has a mistake. */
text?: string,
/** The call is refused if the file is no longer this. */
previousText?: string, };

export type Sides = { before?: string, after?: string, };

export type SlashCommand = {
/** Without the slash. */
name: string, description: string, };

export type Snapshot = { seq: number, sessions: Array<Session>, tabs: Array<Tab>, selected?: SessionKey, drafts: Array<Draft>, approvals: Array<Approval>, projects: Array<Project>,
/** The live ones. */
loops: Array<Loop>, };

export type Spent = { tokens: number, costUsd?: number, };

export type StartStage = "worktree_create" | "terminal_create" | "setup_start" | "agent_readiness" | "authority" | "dispatch_input";

export type StepStatus = "pending" | "in_progress" | "completed";

export type Subscribed = { seq: number, };

export type Summary = { version: string,
/** Those whose files could be read. */
sessions: Array<Totals>, collisions: Array<Collision>, };

export type Tab = { sessionKey: SessionKey, pinned?: boolean, };

export type Tabs = { tabs: Array<Tab>, selected?: SessionKey, };

export type TabsClose = { sessionKey: SessionKey, };

export type TabsList = Record<symbol, never>;

export type TabsMove = { sessionKey: SessionKey, before?: SessionKey, };

export type TabsOpen = { sessionKey: SessionKey, };

export type TabsPin = { sessionKey: SessionKey, pinned: boolean, };

export type TabsSelect = { sessionKey?: SessionKey, };

export type Task = { id: TaskId, run: GraphId,
/** The start of `spec`. */
title: string, spec: string, deps: Array<TaskId>, status: TaskStatus, agent?: string,
/** In a team, the one member that may claim it. */
member?: string, check?: string,
/** The worker's summary, or why the task failed. */
result?: string,
/** Failed attempts since the last retry. The third fails the task. */
failures: number, };

export type TaskClaim = {
/** Default: the oldest ready task that is for the caller, or else for anyone. */
task?: TaskId,
/** For the user, on a member's behalf: its session. */
from?: string, };

export type TaskCounts = { pending: number, ready: number, dispatched: number, blocked: number, completed: number, failed: number, };

export type TaskCreate = { run: GraphId,
/** All that a worker needs to know, in at most 256 KiB. Its first line is the title. */
spec: string,
/** The tasks that must be completed first. */
deps?: Array<TaskId>,
/** Default: the run's agent. */
agent?: string,
/** In a team, the one member that may claim it. Default: any. */
member?: string,
/** A shell command that must pass on the merged work. Default: the project's `check`. */
check?: string, };

/** An empty `agent` or `check` goes back to the default. */
export type TaskEdit = { task: TaskId, spec?: string, deps?: Array<TaskId>, agent?: string, check?: string, };

export type TaskId = string;

export type TaskList = { run: GraphId, };

export type TaskRemove = { task: TaskId, };

export type TaskStatus = "pending" | "ready" | "dispatched" | "blocked" | "completed" | "failed";

export type TaskUpdate = { task: TaskId, status: TaskStatus, result?: string, };

export type Tasks = { tasks: Array<Task>, };

export type Team = { teamRunId: TeamId, teamName: string, scope: TeamScope, status: TeamStatus, leadSessionId?: SessionKey, bounds: Bounds, members: Array<Member>,
/** It has the objective, the branch, the tasks, the mail, the running time and any pause. */
run: GraphId, permissionMode: PermissionMode,
/** Sent so far. One to `*` counts once. */
messages: number,
/** Why it is winding down, or has finished. */
ending?: TeamEnding,
/** The same in words, or why it has failed or is orphaned. */
reason?: string,
/** The lead's report. */
summary?: string,
/** Nobody is working, and the lead has not reported. */
needsUser: boolean,
/** When the grace period ends. */
stopBy?: number, createdAt: number, updatedAt: number, };

export type TeamEnding = "done" | "gave_up" | "shutdown" | "message_bound" | "turn_bound" | "time_bound";

/** A team's run, as a UUID. */
export type TeamId = string;

export type TeamRow = { teamRunId: TeamId, teamName: string, status: TeamStatus, memberCount: number, scope: TeamScope, };

export type TeamScope = "user" | "project";

export type TeamStatus = "creating" | "active" | "failed" | "shutdown_requested" | "finished" | "orphaned" | "deleting" | "deleted";

export type Teams = { teams: Array<TeamRow>, };

export type TeamsCopy = { name: string,
/** The copy's name. Default: the same, so that it takes a built-in team's place. */
to?: string, cwd?: string, };

export type TeamsCreate = { name: string, cwd: string, objective: string,
/** A session of this project that leads in place of the definition's lead, and stays when the team is deleted. */
leadSessionId?: SessionKey, permissionMode?: PermissionMode,
/** What the team's branch starts from. Default: what is checked out at `cwd`. */
baseRef?: string,
/** The draft that `objective` came from, removed in the same commit. */
draftId?: string, };

export type TeamsDefinitions = { cwd?: string, };

export type TeamsDelete = { teamRunId: TeamId, };

export type TeamsGet = { teamRunId: TeamId, };

export type TeamsList = Record<symbol, never>;

export type TeamsOwn = Record<symbol, never>;

export type TeamsResume = { teamRunId: TeamId, };

export type TeamsShutdown = { teamRunId: TeamId, };

export type Terminal = { handle: TerminalId, cwd: string, sessionKey?: SessionKey,
/** The name of the agent or program in the foreground. */
title: string,
/** The agent in the foreground. */
agentId?: string,
/** A command is running, rather than a shell waiting at its prompt. */
busy: boolean,
/** It was started with the project's `run` command. */
run: boolean,
/** A command that has ended stays listed, with its output, until it is closed. A signal gives 128 and its number. */
exitCode?: number, createdAt: number, };

export type TerminalCommand = string | Array<string>;

export type TerminalCreated = { handle: TerminalId, };

export type TerminalId = string;

export type TerminalOutput = {
/** Base64. */
data: string, next: number,
/** How many bytes after `from` were no longer kept. */
skipped: number,
/** The queries in `data` are old, and a screen must not answer them. */
replay: boolean,
/** The program has ended, and this is the last of its output. */
ended: boolean, };

export type Terminals = { terminals: Array<Terminal>, };

export type TerminalsClose = { handle: TerminalId, };

export type TerminalsCreate = { cwd: string,
/** A line for `sh`, or a program and its arguments. The default is the user's shell. */
command?: TerminalCommand,
/** Runs the project's `run` command instead, which must be trusted. */
run?: boolean,
/** The session that shows it. The default is the one whose worktree holds `cwd`. */
sessionKey?: SessionKey,
/** The default size is 80 by 24. */
cols?: number, rows?: number, };

export type TerminalsList = Record<symbol, never>;

export type TerminalsRead = { handle: TerminalId,
/** The `next` of the read before. The default is the oldest output that is kept. */
from?: number,
/** Waits until there is output, or the program has ended. */
wait?: boolean,
/** The caller is a terminal emulator. While it keeps reading, the program is held to its pace, and it answers the program's queries. */
screen?: boolean, };

export type TerminalsResize = { handle: TerminalId, cols: number, rows: number, };

export type TerminalsWrite = { handle: TerminalId,
/** At most 1 MiB. Enter is `\r`. */
text: string, };

export type ToolCall = { kind: ToolKind,
/** One line: the command, the path, the query or the tool's name. */
title: string, status: ToolStatus,
/** The arguments, where the title does not say it all. */
input?: string, exitCode?: number, diffs: Array<FileDiff>, };

export type ToolKind = "read" | "edit" | "execute" | "search" | "fetch" | "agent" | "other";

export type ToolStatus = "running" | "completed" | "failed" | "cancelled";

export type Topic = { number: number, title: string, };

export type Topics = { issues: Array<Topic>, pulls: Array<Topic>, };

/** Against the base. */
export type Totals = { sessionKey: SessionKey,
/** It is different whenever `changes.list` would be. */
stamp: string, files: number, added: number, removed: number, };

export type TurnStatus = "ok" | "error" | "aborted" | "interrupted" | "timeout";

export type Updated = { from: string,
/** The number of commits that the worktree lacked. */
commits: number, conflicts: Array<string>, };

/** Totals over the session, except the context figures, which are the latest. */
export type Usage = { inputTokens: number, outputTokens: number,
/** Absent for an agent that reports none. */
costUsd?: number, contextTokens?: number, contextWindow?: number, };

export type UsageDay = {
/** As `2027-01-31`. */
day: string, sessionKey: SessionKey, title: string, agentId: string, inputTokens: number, outputTokens: number, costUsd?: number, };

export type UsageDays = { days: Array<UsageDay>, };

export type UsageList = {
/** How far back, counting today. The default is 30. */
days?: number, };

export type Variant = "info" | "success" | "warning" | "error";

export type Verdict = {
/** The session that holds the verifier's transcript. */
sessionKey: SessionKey, verified: boolean,
/** The end of its final message. */
text: string, };

export type Waited = { status: TurnStatus, problem?: Problem, };

export type WindowAttach = Record<symbol, never>;

export type WindowShow = Record<symbol, never>;

export type WindowShown = { shown: boolean, };

export type WorkOutcome = "succeeded" | "failed";

export type WorkerAbandon = { dispatch: DispatchId, };

export type WorkerDone = {
/** What was done, for those who build on it, or why it could not be. */
summary: string,
/** Default `succeeded`. */
outcome?: WorkOutcome,
/** For the user, on behalf of a terminal: its handle, or the dispatch. */
from?: string, dispatch?: DispatchId, };

export type WorkerProgress = { summary: string,
/** For the user, on behalf of a terminal: its handle, or the dispatch. */
from?: string, dispatch?: DispatchId, };

export type WorkerRelease = { dispatch: DispatchId, };

export type WorkerStart = { task: TaskId,
/** Such as `claude` or `codex`. */
agent: string, from?: string,
/** The task's latest ended dispatch. With it, a failed task is tried again. */
retryOf?: DispatchId,
/** How long to wait for the start. Default ten minutes. */
timeoutMs?: number,
/** Only `local`. */
host?: string,
/** Default: the run's, or else the setting. Never wider than that of a session that starts it. */
permissionMode?: PermissionMode, };

export type WorkerState = "starting" | "outcome_unknown" | "ready" | "stalled" | "reported" | "merging";

export type WorkerStop = { dispatch: DispatchId, };

export type Worktree = { id: WorktreeId, name: string, path: string, branch: string, baseRef: string, repoRoot: string, repoFingerprint: string, ownerKind: OwnerKind, ownerId?: string, createdAt: number, removedAt?: number, snapshotRef?: string,
/** The user made this worktree, so Coppice never removes it. */
adopted?: boolean,
/** `COPPICE_PORT`: the first of ten ports that no other live worktree has. */
port?: number,
/** The latest merge, which `worktrees.undoMerge` takes back. */
merged?: Merged, };

export type WorktreeEvent = { "event": "worktree.changed", "data": { worktree: Worktree, } }
| { "event": "worktree.forgotten", "data": { id: WorktreeId, } }
| { "event": "worktree.output", "data": { id: WorktreeId, text: string, } }
| { "event": "merge.stage", "data": { id: WorktreeId, into: string, stage: MergeStage, } }
| { "event": "merge.output", "data": { id: WorktreeId, text: string, } }
| { "event": "merge.ended", "data": { id: WorktreeId, status?: MergeStatus, } };

export type WorktreeId = string;

export type WorktreePlace = { id: WorktreeId, branch: string, path: string, };

export type WorktreeRemoved = { removed: boolean, snapshotRef?: string, preservedReason?: string,
/** Rebuildable folders, such as `node_modules`, that the archive need not keep. */
dropped?: Array<string>, };

export type Worktrees = { worktrees: Array<Worktree>, };

export type WorktreesAdopt = { path: string,
/** Default: what is checked out in the repository's main checkout. */
baseRef?: string, };

export type WorktreesAskToFix = { id: WorktreeId, into?: string,
/** The failed check's. */
output?: string, };

export type WorktreesBase = { repoRoot: string, baseRef?: string, };

export type WorktreesCollisions = { repoRoot: string, };

export type WorktreesCommit = { id: WorktreeId,
/** Default: the session's title. */
message?: string, };

export type WorktreesCreate = { repoRoot: string, name?: string,
/** Default: what is checked out at `repoRoot`. */
baseRef?: string,
/** Open this existing branch instead of making a new one. */
branch?: string, };

export type WorktreesGc = Record<symbol, never>;

export type WorktreesList = Record<symbol, never>;

export type WorktreesMerge = { id: WorktreeId,
/** Default: the base branch. */
into?: string, strategy?: MergeStrategy,
/** Default: the project's `check`, which must be trusted. */
check?: MergeCheck,
/** For the commit of outstanding work, and for a squash. */
message?: string, };

export type WorktreesPreviewMerge = { id: WorktreeId, into?: string, };

export type WorktreesPurge = { id: WorktreeId, };

export type WorktreesRemove = { id: WorktreeId, };

export type WorktreesRepair = { id: WorktreeId,
/** Where the repository is now, if it moved. */
repoRoot?: string, };

export type WorktreesRestore = { id: WorktreeId, };

export type WorktreesUndoMerge = { id: WorktreeId, };

export type WorktreesUpdate = { id: WorktreeId,
/** A local branch. Default: the base branch. */
from?: string, };

export type WorktreesUsage = Record<symbol, never>;
