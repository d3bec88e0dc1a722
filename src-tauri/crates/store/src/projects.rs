//! Recent projects, what the user has trusted in each, and their allow rules.

use std::collections::HashSet;
use std::path::Path;

use coppice_api::Event;
use coppice_api::projects::{AllowRule, Project, project_name};
use rusqlite::params;

use crate::columns::{Columns, Json, Text, Word, json_row};
use crate::{Db, Result, Tx};

impl Db<'_> {
    pub fn projects(&self) -> Result<Vec<Project>> {
        let sql = "SELECT root, used_at, agent_id, worktree, base_ref, model, permission_mode
                   FROM projects ORDER BY used_at DESC";
        self.all(sql, [], |row| {
            let mut columns = Columns::of(row);
            let root = columns.path()?;
            Ok(Project {
                name: project_name(&root),
                root,
                used_at: columns.get()?,
                agent_id: columns.get()?,
                worktree: columns.get()?,
                base_ref: columns.get()?,
                model: columns.get()?,
                permission_mode: columns.word()?,
            })
        })
    }

    pub fn trusted_digests(&self, root: &Path) -> Result<HashSet<String>> {
        Ok(self.all("SELECT digest FROM trust WHERE root = ?1", [Text(root)], |row| row.get(0))?.into_iter().collect())
    }

    pub fn allow_rules(&self, root: &Path) -> Result<Vec<AllowRule>> {
        self.all("SELECT rule FROM allow_rules WHERE root = ?1 ORDER BY rowid", [Text(root)], json_row)
    }
}

impl Tx<'_> {
    pub fn use_project(&self, project: Project) -> Result<()> {
        let Project { root, used_at, agent_id, worktree, base_ref, model, permission_mode, .. } = &project;
        let values = params![Text(root), used_at, agent_id, worktree, base_ref, model, Word(permission_mode)];
        self.execute("REPLACE INTO projects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", values)?;
        self.record(Event::ProjectChanged { project });
        Ok(())
    }

    pub fn trust(&self, root: &Path, digest: &str) -> Result<()> {
        self.execute("INSERT INTO trust VALUES (?1, ?2) ON CONFLICT DO NOTHING", (Text(root), digest))?;
        Ok(())
    }

    pub fn untrust(&self, root: &Path) -> Result<()> {
        self.execute("DELETE FROM trust WHERE root = ?1", [Text(root)])?;
        Ok(())
    }

    pub fn add_allow_rule(&self, root: &Path, rule: &AllowRule) -> Result<()> {
        self.execute("INSERT INTO allow_rules VALUES (?1, ?2) ON CONFLICT DO NOTHING", (Text(root), Json(rule)))?;
        Ok(())
    }

    pub fn remove_allow_rule(&self, root: &Path, rule: &AllowRule) -> Result<()> {
        self.execute("DELETE FROM allow_rules WHERE root = ?1 AND rule = ?2", (Text(root), Json(rule)))?;
        Ok(())
    }
}
