//! The commands and flags. Help and completions are made from these definitions.

mod install;
mod projects;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub use self::install::{Accepting, InstallCommand, Placing, SourcesAction, Wanted};
pub use self::projects::{AdeptsAction, ProfileAction, ProjectAction, ProjectCommand};

const EXAMPLES: &str = "\
Examples:
  skillkeep connect claude-code codex   Give these agents every enabled skill
  skillkeep import                      Take in the skills that they already have
  skillkeep install obra/superpowers    Review and install a plugin
  skillkeep list python                 Find skills
  skillkeep disable resume-writer       Switch one off everywhere
  skillkeep undo                        Take back the last change

An ID is a bundle, or a skill as BUNDLE/NAME or any shorter form that is unique.
Exit codes: 0 done, 1 failed, 2 usage, 3 needs a decision and changed nothing.";

/// One library of skills for every AI coding agent on this machine
#[derive(Debug, Parser)]
#[command(name = "skillkeep", bin_name = "skillkeep", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The library to use, in place of SKILLKEEP_LIBRARY or the default
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub library: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Show what would change, and change nothing
    #[arg(long, global = true, help_heading = "Global options")]
    pub dry_run: bool,
    /// Consent without being asked
    #[arg(long, short, global = true, help_heading = "Global options")]
    pub yes: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Make a folder a library
    #[command(after_help = "Example:\n  skillkeep init ~/dotfiles/skills --default")]
    Init {
        /// The folder; without it, the library that would be opened
        dir: Option<PathBuf>,
        /// Also make it the default library
        #[arg(long)]
        default: bool,
        /// Add the skill with which agents can set up drafts
        #[arg(long)]
        setup_skill: bool,
    },
    /// List skills and bundles
    #[command(after_help = "Examples:\n  skillkeep list\n  skillkeep list 'python test' --json")]
    List {
        /// Words that must all occur in the id, name or description
        query: Vec<String>,
        /// Only what is enabled
        #[arg(long, conflicts_with = "off")]
        on: bool,
        /// Only what is disabled
        #[arg(long)]
        off: bool,
    },
    /// Show a skill or bundle, or one of its files
    #[command(
        after_help = "Examples:\n  skillkeep show resume-writer\n  skillkeep show resume-writer SKILL.md"
    )]
    Show { id: String, file: Option<String> },
    /// Open a skill, a bundle or one of its files in your editor
    #[command(after_help = "Examples:\n  skillkeep open resume-writer\n  skillkeep open career --reveal")]
    Open {
        id: String,
        file: Option<String>,
        /// Show it in the file manager instead
        #[arg(long)]
        reveal: bool,
    },
    /// Switch skills or bundles on
    #[command(after_help = "Example:\n  skillkeep enable resume-writer --with-dependencies")]
    Enable {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Also enable what they require, as --yes does
        #[arg(long)]
        with_dependencies: bool,
        /// Only undo a `disable --agent`
        #[arg(long, conflicts_with = "with_dependencies")]
        agent: Option<String>,
    },
    /// Switch skills or bundles off
    #[command(
        after_help = "Examples:\n  skillkeep disable career --reason 'not job hunting'\n  skillkeep disable pdf --agent codex"
    )]
    Disable {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Keep this in the marker
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        /// For this agent alone
        #[arg(long)]
        agent: Option<String>,
    },
    #[command(flatten)]
    Installs(InstallCommand),
    #[command(flatten)]
    Projects(ProjectCommand),
    /// Let agents have a bundle's hooks and MCP servers, or list those that wait
    #[command(after_help = "Examples:\n  skillkeep approve\n  skillkeep approve superpowers --dry-run")]
    Approve {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Take them away again
        #[arg(long, requires = "ids")]
        revoke: bool,
    },
    /// List the library's MCP servers, or start one
    #[command(after_help = "Examples:\n  skillkeep mcp list\n  skillkeep mcp entry kit/search")]
    Mcp {
        #[command(subcommand)]
        action: Option<McpAction>,
    },
    /// List or settle the edits from agents' folders that wait to be merged
    #[command(
        after_help = "Examples:\n  skillkeep edits\n  skillkeep edits show ID\n  skillkeep edits take ID"
    )]
    Edits {
        #[command(subcommand)]
        action: Option<EditsAction>,
    },
    /// List agents, or change their folders
    #[command(
        after_help = "Examples:\n  skillkeep agents --all\n  skillkeep agents set my-agent ~/.my-agent/skills --name 'My Agent'"
    )]
    Agents {
        #[command(subcommand)]
        action: Option<AgentsAction>,
        /// Also those that were not found on this machine
        #[arg(long)]
        all: bool,
    },
    /// Link every enabled skill into agents' folders
    #[command(after_help = "Example:\n  skillkeep connect claude-code codex --dry-run")]
    Connect {
        #[arg(required = true, value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// Take our links out of agents' folders
    #[command(after_help = "Example:\n  skillkeep disconnect codex")]
    Disconnect {
        #[arg(required = true, value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// Bring the connected agents' links up to date
    #[command(after_help = "Example:\n  git -C ~/.skillkeep pull && skillkeep mount")]
    Mount {
        /// First remove this library's links from every agent, connected or not
        #[arg(long)]
        clean: bool,
    },
    /// Keep the links up to date and report changes, until stopped
    #[command(
        after_help = "Example:\n  skillkeep watch --json   Prints one object on a line for each update"
    )]
    Watch,
    /// Do once what watch does
    #[command(after_help = "Example:\n  skillkeep scan --json")]
    Scan,
    /// Write a skill's missing files, make a new skill, or give a bundle its starter
    #[command(
        after_help = "Examples:\n  skillkeep setup interview --description 'Prepares me for a job interview'\n  skillkeep setup personal/release-notes\n  skillkeep setup garden --bundle"
    )]
    Setup {
        /// A draft, a skill, a bundle without skills, or a new BUNDLE/NAME
        id: String,
        /// What the skill does and when to use it; --yes leaves a placeholder instead
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
        /// Make a new bundle of this name
        #[arg(long, conflicts_with = "description")]
        bundle: bool,
    },
    /// Move skills to another bundle, which is made if need be
    #[command(after_help = "Example:\n  skillkeep move cover-letter interview career")]
    Move {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        bundle: String,
    },
    /// Rename a skill or bundle
    #[command(after_help = "Example:\n  skillkeep rename resume-writer cv-writer")]
    Rename { id: String, name: String },
    /// Show who depends on a skill or bundle
    #[command(after_help = "Example:\n  skillkeep impact test-driven-development")]
    Impact { id: String },
    /// Move skills or bundles to the archive
    #[command(after_help = "Example:\n  skillkeep uninstall cover-letter --reason 'replaced'")]
    Uninstall {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Keep this with the archive entry
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// List what was uninstalled, look at it, or delete it
    #[command(after_help = "Examples:\n  skillkeep archive\n  skillkeep archive prune --older-than 90d")]
    Archive {
        #[command(subcommand)]
        action: Option<ArchiveAction>,
    },
    /// Bring something back from the archive
    #[command(after_help = "Example:\n  skillkeep restore cover-letter")]
    Restore {
        /// An entry's id, or a skill's or bundle's for its newest entry
        id: String,
    },
    /// List what arrived, left or was renamed
    #[command(after_help = "Examples:\n  skillkeep events\n  skillkeep events ack --all")]
    Events {
        #[command(subcommand)]
        action: Option<EventsAction>,
        /// Also the acknowledged ones
        #[arg(long)]
        all: bool,
    },
    /// List what is waiting for you
    #[command(after_help = "Examples:\n  skillkeep todos\n  skillkeep todos clear career/cover-letter")]
    Todos {
        #[command(subcommand)]
        action: Option<TodosAction>,
    },
    /// List past operations
    #[command(after_help = "Example:\n  skillkeep history --json")]
    History,
    /// Take back the last operation, or the one named
    #[command(after_help = "Example:\n  skillkeep undo --dry-run")]
    Undo {
        /// An id from the history
        operation: Option<String>,
    },
    /// Turn plugin_state.json and skills_state in config.yaml into markers
    #[command(after_help = "Example:\n  skillkeep migrate --dry-run")]
    Migrate {
        /// The folder that holds those files, if not the library
        dir: Option<PathBuf>,
    },
    /// Find what is broken or risky in the library, or in any folder
    #[command(
        after_help = "Examples:\n  skillkeep check\n  skillkeep check . --policy marketplace\n  skillkeep check --fix --dry-run\n  skillkeep check --project . --clean"
    )]
    Check(CheckArgs),
    /// Score the library, and show what it costs of agents' context
    #[command(after_help = "Examples:\n  skillkeep health\n  skillkeep health superpowers")]
    Health {
        /// One skill or bundle
        id: Option<String>,
    },
    /// Print a folder's content hash and tree hash
    #[command(after_help = "Example:\n  skillkeep hash ~/.skillkeep/plugins/career")]
    Hash { dir: PathBuf },
    /// Show or change the settings
    #[command(
        after_help = "Keys: library, editor, editor.EXTENSION, prune-after, check-updates, start-at-login\n\nExamples:\n  skillkeep config set editor 'code --wait'\n  skillkeep config set prune-after 90d\n  skillkeep config unset editor.md"
    )]
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  skillkeep completions fish > ~/.config/fish/completions/skillkeep.fish"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// A skill, plugin, marketplace or repository. It needs no library
    pub path: Option<PathBuf>,
    /// Also apply the rules for published plugins
    #[arg(long, value_parser = ["marketplace"])]
    pub policy: Option<String>,
    /// Make the safe repairs: quoting, a byte order mark, a missing name
    #[arg(long)]
    pub fix: bool,
    /// Run the programs that prerequisites name, to learn their versions
    #[arg(long)]
    pub probe: bool,
    /// Look in this project for what plugins have retired
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Clear that from the project
    #[arg(long, requires = "project", conflicts_with = "fix")]
    pub clean: bool,
    /// List the rules instead
    #[arg(long)]
    pub rules: bool,
}

#[derive(Debug, Subcommand)]
pub enum McpAction {
    /// List the servers, and which agents have each
    List,
    /// Start a local server on this program's input and output, as agents do
    Run {
        #[arg(value_name = "BUNDLE/SERVER")]
        id: String,
    },
    /// Print the entry to paste into another agent's configuration
    Entry {
        #[arg(value_name = "BUNDLE/SERVER")]
        id: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum EditsAction {
    /// Show how an edit differs from the library's file
    Show { id: String },
    /// Put the edit in the library; the file that is there goes to the archive
    Take { id: String },
    /// Keep the library's file; the edit stays in the archive
    Dismiss { id: String },
}

#[derive(Debug, Subcommand)]
pub enum AgentsAction {
    /// Show what each agent has of each skill
    Grid {
        /// Only these skills or bundles
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Give an agent another folder, or add an agent
    Set {
        agent: String,
        folder: PathBuf,
        /// The name to show
        #[arg(long)]
        name: Option<String>,
    },
    /// Go back to an agent's default folder, or forget one that you added
    Reset { agent: String },
}

#[derive(Debug, Subcommand)]
pub enum ArchiveAction {
    /// List an entry's files, or print one
    Show { id: String, file: Option<String> },
    /// Delete entries for good
    Delete {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Delete old entries for good
    Prune {
        /// In days or weeks: 90d, 12w
        #[arg(long, value_name = "AGE", default_value = "90d", value_parser = days)]
        older_than: u32,
    },
}

#[derive(Debug, Subcommand)]
pub enum EventsAction {
    /// Mark events as dealt with
    Ack {
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Every event
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum TodosAction {
    /// Clean up after removed skills: their stale links and removal markers
    Clear {
        /// Full ids; without any, all of them
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum ConfigAction {
    /// Change a setting
    Set { key: String, value: String },
    /// Go back to a setting's default
    Unset { key: String },
}

pub fn days(age: &str) -> Result<u32, String> {
    let (number, unit) =
        age.strip_suffix('w').map_or((age.strip_suffix('d').unwrap_or(age), 1), |weeks| (weeks, 7));
    number
        .parse::<u32>()
        .ok()
        .and_then(|number| number.checked_mul(unit))
        .ok_or_else(|| "give days or weeks, as in 90d or 12w".to_owned())
}
