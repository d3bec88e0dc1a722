CREATE TABLE loops (
    id TEXT PRIMARY KEY,
    loop TEXT NOT NULL,
    session_key TEXT NOT NULL AS (loop ->> '$.record.sessionKey') STORED,
    status TEXT NOT NULL AS (loop ->> '$.record.status') STORED,
    live INTEGER NOT NULL AS (status IN ('running', 'verifying', 'paused')) STORED,
    -- The conductor has something to do for it.
    attended INTEGER NOT NULL AS (status IN ('running', 'verifying') OR loop ->> 'tidyDue') STORED
) STRICT;
CREATE INDEX loops_by_session ON loops (session_key);
CREATE INDEX loops_attended ON loops (id) WHERE attended;
CREATE UNIQUE INDEX one_live_loop_a_session ON loops (session_key) WHERE live;

-- Apart from the loop, so that a step costs the same whatever the prompt's size.
CREATE TABLE loop_tasks (
    loop_id TEXT PRIMARY KEY REFERENCES loops ON DELETE CASCADE,
    task TEXT NOT NULL
) STRICT;

CREATE TABLE loop_iterations (
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    number INTEGER NOT NULL,
    iteration TEXT NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (loop_id, number)
) STRICT;
