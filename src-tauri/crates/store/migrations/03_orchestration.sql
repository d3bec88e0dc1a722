-- A run, a dispatch, a piece of mail and a gate are each one JSON value, from which the searched columns derive.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    status TEXT NOT NULL AS (run ->> '$.record.status') STORED,
    coordinator TEXT NOT NULL AS (run ->> '$.record.coordinator') STORED
) STRICT;
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_coordinator ON runs (coordinator);

-- What a task waits for is counted, and kept apart from its text, so that finishing a task costs one small
-- write for each dependent, however many other dependencies that has.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    status TEXT NOT NULL,
    unmet INTEGER NOT NULL,
    blockers INTEGER NOT NULL
) STRICT;
CREATE INDEX tasks_by_status ON tasks (run, status);

CREATE TABLE task_texts (
    id TEXT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    task TEXT NOT NULL
) STRICT;

CREATE TABLE task_deps (
    dep TEXT NOT NULL,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    PRIMARY KEY (dep, task)
) STRICT, WITHOUT ROWID;
CREATE INDEX task_deps_by_task ON task_deps (task);

CREATE TABLE dispatches (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    dispatch TEXT NOT NULL,
    task TEXT NOT NULL AS (dispatch ->> '$.record.task') STORED,
    holder TEXT NOT NULL AS (dispatch ->> '$.record.to') STORED,
    starter TEXT AS (dispatch ->> '$.record.from') STORED,
    -- Null once it has ended.
    state TEXT AS (dispatch ->> '$.record.state') STORED,
    own_session INTEGER NOT NULL AS (dispatch ->> 'ownSession') STORED,
    -- The conductor may have something to do for it.
    attended INTEGER AS (
        dispatch ->> 'cleanupDue' OR state IN ('reported', 'merging')
        OR (state IS NOT NULL AND dispatch ->> '$.record.sessionKey' IS NOT NULL)
    ) STORED
) STRICT;
CREATE INDEX dispatches_by_run ON dispatches (run);
CREATE INDEX dispatches_by_task ON dispatches (task);
CREATE INDEX dispatches_by_worker ON dispatches (holder) WHERE own_session;
CREATE INDEX dispatches_by_holder ON dispatches (holder) WHERE state IS NOT NULL;
CREATE INDEX dispatches_by_starter ON dispatches (starter) WHERE state IS NOT NULL;
CREATE INDEX dispatches_attended ON dispatches (id) WHERE attended;
CREATE UNIQUE INDEX one_live_dispatch_a_task ON dispatches (task) WHERE state IS NOT NULL;

CREATE TABLE mail (
    id TEXT PRIMARY KEY,
    run TEXT REFERENCES runs ON DELETE CASCADE,
    mail TEXT NOT NULL,
    sender TEXT NOT NULL AS (mail ->> '$.record.from') STORED,
    recipient TEXT NOT NULL AS (mail ->> '$.record.to') STORED,
    pending INTEGER NOT NULL AS (mail ->> '$.record.state' = 'pending') STORED,
    open INTEGER NOT NULL AS (mail ->> '$.record.open') STORED,
    turn TEXT AS (mail ->> 'turn') STORED
) STRICT;
CREATE INDEX mail_by_run ON mail (run);
CREATE INDEX mail_by_recipient ON mail (recipient);
CREATE INDEX mail_pending ON mail (recipient) WHERE pending;
CREATE INDEX mail_open ON mail (sender) WHERE open;
CREATE INDEX mail_by_turn ON mail (turn) WHERE turn IS NOT NULL;

CREATE TABLE gates (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    gate TEXT NOT NULL,
    task TEXT AS (gate ->> 'task') STORED,
    open INTEGER NOT NULL AS (gate ->> 'resolution' IS NULL) STORED
) STRICT;
CREATE INDEX gates_by_run ON gates (run);
CREATE INDEX gates_by_task ON gates (task);
CREATE INDEX gates_open ON gates (run) WHERE open;

-- The first answer to each call that carried a request id.
CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    answer TEXT NOT NULL,
    answered_at INTEGER NOT NULL
) STRICT;
CREATE INDEX requests_by_age ON requests (answered_at);
