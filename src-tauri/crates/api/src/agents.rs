use macro_rules_attribute::apply;

methods! {
    /// The built-in and configured agents, and whether each can be started.
    "agents.list": AgentsList => Agents;
    /// Installs a built-in agent from its maker's npm package into the data directory.
    /// `agent.installing` events report progress.
    "agents.install": AgentsInstall => Agent;
}

#[apply(params)]
#[derive(Default)]
pub struct AgentsList {
    /// `false` leaves out `version`, which costs a run of each program the first time.
    pub versions: Option<bool>,
}

#[apply(record)]
pub struct Agents {
    pub agents: Vec<Agent>,
}

#[apply(record)]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub available: bool,
    pub version: Option<String>,
    pub problem: Option<String>,
    /// The npm package that `agents.install` would install.
    pub package: Option<String>,
    /// As the agent last reported them; empty before its first session.
    pub models: Vec<Model>,
}

#[apply(params)]
pub struct AgentsInstall {
    pub id: String,
}

/// What a session's agent offers, as it last reported.
#[apply(record)]
#[derive(Default)]
pub struct AgentOptions {
    pub models: Vec<Model>,
    /// The model that it uses when the session names none.
    pub default_model: Option<String>,
    pub commands: Vec<SlashCommand>,
    pub can_steer: bool,
    pub takes_images: bool,
}

#[apply(record)]
pub struct Model {
    pub id: String,
    pub name: String,
}

#[apply(record)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
}
