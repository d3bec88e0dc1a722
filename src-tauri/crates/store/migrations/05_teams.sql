-- No column derives from the state, so that a row whose state is malformed can still be found and deleted.
CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    -- The conductor may have something to do for it.
    attended INTEGER NOT NULL,
    state TEXT NOT NULL
) STRICT;
CREATE INDEX teams_attended ON teams (id) WHERE attended;

-- Which session is which member. A member has a key before it has a session, so that mail can wait for it.
CREATE TABLE team_seats (
    team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    name TEXT NOT NULL,
    session_key TEXT NOT NULL,
    -- The team starts the session, and archives it when it is deleted.
    own INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    PRIMARY KEY (team, name)
) STRICT;
CREATE INDEX team_seats_by_session ON team_seats (session_key);
