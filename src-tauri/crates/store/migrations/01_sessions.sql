CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE sessions (
    key TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL,
    title TEXT NOT NULL,
    -- Whether the title is the user's or a prompt's, rather than the placeholder.
    titled INTEGER NOT NULL,
    status TEXT NOT NULL,
    -- Set until the start has succeeded; a launch closes any session that still has one.
    start_stage TEXT,
    -- The folder that the user chose, and the one that the agent runs in.
    chosen_cwd TEXT NOT NULL,
    cwd TEXT NOT NULL,
    project_root TEXT NOT NULL,
    parent_key TEXT,
    loop_id TEXT,
    comparison TEXT,
    worktree_id TEXT,
    worktree_branch TEXT,
    model TEXT,
    permission_mode TEXT NOT NULL,
    -- The agent's own id for the conversation, once it has accepted a message.
    conversation TEXT,
    thread TEXT NOT NULL,
    activity TEXT,
    problem TEXT,
    unread INTEGER NOT NULL,
    usage TEXT NOT NULL,
    -- The session's cost in dollars, less the running total that its agent reports.
    earlier_cost REAL NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    archived_at INTEGER
) STRICT;
CREATE INDEX sessions_by_age ON sessions (archived_at, created_at);
CREATE INDEX sessions_by_worktree ON sessions (worktree_id) WHERE worktree_id IS NOT NULL;
CREATE INDEX sessions_by_parent ON sessions (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX sessions_by_loop ON sessions (loop_id, archived_at) WHERE loop_id IS NOT NULL;
CREATE INDEX sessions_unsettled ON sessions (status)
    WHERE status IN ('starting', 'working', 'waiting') OR activity IS NOT NULL;

CREATE TABLE session_options (
    session_key TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    options TEXT NOT NULL
) STRICT;

CREATE TABLE agent_models (
    agent_id TEXT PRIMARY KEY,
    models TEXT NOT NULL
) STRICT;

-- The restore index.
CREATE TABLE tabs (
    position INTEGER PRIMARY KEY,
    session_key TEXT NOT NULL UNIQUE REFERENCES sessions,
    selected INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE turns (
    run_id TEXT PRIMARY KEY,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    state TEXT NOT NULL,
    -- It has been running, whatever its state now.
    accepted INTEGER NOT NULL DEFAULT 0,
    -- The order within the queue.
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    images TEXT NOT NULL,
    idempotency_key TEXT,
    notify INTEGER NOT NULL,
    problem TEXT
) STRICT;
CREATE INDEX turns_by_state ON turns (session_key, state, position);
CREATE UNIQUE INDEX turns_by_idempotency_key ON turns (session_key, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    run_id TEXT,
    kind TEXT NOT NULL,
    text_bytes INTEGER NOT NULL,
    -- A tool that is running, or an approval that waits.
    open INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- By a rewind.
    hidden INTEGER NOT NULL DEFAULT 0,
    indexed INTEGER NOT NULL DEFAULT 0,
    detail TEXT NOT NULL
) STRICT;
CREATE INDEX items_by_session ON items (session_key, hidden, id);
CREATE INDEX items_unindexed ON items (id) WHERE NOT indexed;
CREATE INDEX items_open ON items (session_key, id) WHERE open;

-- Text is kept in pieces, so that appending to it or reading its start costs the same at any size.
CREATE TABLE item_text (
    item_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    start INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (item_id, start)
) STRICT;

CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    images TEXT NOT NULL,
    failed_start TEXT
) STRICT;

CREATE TABLE images (
    id TEXT PRIMARY KEY,
    media_type TEXT NOT NULL,
    data BLOB NOT NULL
) STRICT;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    notice TEXT NOT NULL
) STRICT;

CREATE TABLE projects (
    root TEXT PRIMARY KEY,
    used_at INTEGER NOT NULL,
    agent_id TEXT NOT NULL,
    worktree INTEGER NOT NULL,
    base_ref TEXT,
    model TEXT,
    permission_mode TEXT NOT NULL
) STRICT;

-- One row for each version of a command or settings file that the user has allowed.
CREATE TABLE trust (
    root TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (root, digest)
) STRICT, WITHOUT ROWID;

CREATE TABLE allow_rules (
    root TEXT NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (root, rule)
) STRICT;
