CREATE TABLE checkpoints (
    run_id TEXT PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    session_key TEXT NOT NULL,
    -- The turn's message.
    item_id INTEGER NOT NULL,
    checkpoint TEXT NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_session ON checkpoints (session_key, item_id);

-- How things stood before each rewind that can be undone.
CREATE TABLE rewinds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Set while files are being changed.
    under_way INTEGER NOT NULL,
    saved TEXT NOT NULL
) STRICT;
CREATE INDEX rewinds_by_session ON rewinds (session_key);

CREATE TABLE reverts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    revert TEXT NOT NULL
) STRICT;
CREATE INDEX reverts_by_session ON reverts (session_key);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    quote TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_session ON comments (session_key);

CREATE TABLE viewed (
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    -- Null for a file that was deleted.
    content TEXT,
    PRIMARY KEY (session_key, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE usage_days (
    day TEXT NOT NULL,
    session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL,
    PRIMARY KEY (day, session_key)
) STRICT, WITHOUT ROWID;

-- A row's id is its item's. The text itself stays in item_text.
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, prefix = 3, tokenize = 'unicode61 remove_diacritics 2'
);

-- The running total that each agent last reported. It goes on from there when it is resumed.
CREATE TABLE conversation_costs (
    conversation TEXT PRIMARY KEY,
    cost REAL NOT NULL
) STRICT, WITHOUT ROWID;
