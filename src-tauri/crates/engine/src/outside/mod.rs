//! Where Coppice meets the user's other tools: an agent's own CLI, GitHub, an editor, and files.

mod files;
mod github;
mod own_cli;
