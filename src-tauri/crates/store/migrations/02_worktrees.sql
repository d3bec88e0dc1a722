-- A worktree is one JSON value. The columns that are searched derive from it, so the two cannot disagree.
CREATE TABLE worktrees (
    id TEXT PRIMARY KEY,
    worktree TEXT NOT NULL,
    stage TEXT NOT NULL AS (worktree ->> 'stage') STORED,
    path TEXT NOT NULL AS (worktree ->> '$.record.path') STORED,
    root TEXT NOT NULL AS (worktree ->> '$.record.repoRoot') STORED,
    owner_id TEXT AS (worktree ->> '$.record.ownerId') STORED,
    port INTEGER AS (worktree ->> '$.record.port') STORED,
    review_at INTEGER AS (worktree ->> 'reviewAt') STORED,
    unsettled INTEGER NOT NULL
        AS (stage NOT IN ('live', 'archived', 'purged') OR worktree ->> 'merging' IS NOT NULL) STORED
) STRICT;
CREATE UNIQUE INDEX worktrees_by_path ON worktrees (path);
CREATE INDEX worktrees_by_root ON worktrees (root);
CREATE INDEX worktrees_by_owner ON worktrees (owner_id) WHERE owner_id IS NOT NULL;
CREATE INDEX worktrees_by_port ON worktrees (port, stage);
CREATE INDEX worktrees_by_review ON worktrees (review_at) WHERE review_at IS NOT NULL;
CREATE INDEX worktrees_unsettled ON worktrees (id) WHERE unsettled;
