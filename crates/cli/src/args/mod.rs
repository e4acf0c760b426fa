//! The commands and flags. Help and completions are made from these definitions.

mod age;
mod install;
mod organise;
mod projects;
mod remote;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

pub use self::age::days;
pub use self::install::{AcceptArgs, DestinationArgs, InstallCommand, SourceArgs, SourcesAction};
pub use self::organise::{OrganiseCommand, TrimArgs, UsageArgs};
pub use self::projects::{AdeptsAction, ProfileAction, ProjectAction, ProjectCommand};
pub use self::remote::{MachineArgs, RemoteAction, RemoteCommand, SyncArgs};

const EXAMPLES: &str = "\
Examples:
  skillkeep connect claude-code codex   Give these agents every enabled skill and part
  skillkeep import                      Find the skills that they already have
  skillkeep install obra/superpowers    Review and install a plugin
  skillkeep list python                 Find skills and parts
  skillkeep disable resume-writer       Switch a skill off for every agent
  skillkeep trim                        Bring each agent's list of skills under its budget
  skillkeep undo                        Take back the last change

A skill is a folder with a SKILL.md, and a bundle is a plugin or another group of skills. A part is
one of a bundle's commands, subagents, hooks, MCP servers or rules. Where a command takes an ID, give
a bundle's name, a skill's BUNDLE/NAME, or a part's id, such as BUNDLE/commands/NAME. NAME alone is
enough if nothing else has it.

The exit code is 0 on success, 1 on failure and 2 for wrong usage. It is 3 if the command changed
nothing because it needs a decision from you.";

const SETTINGS: &str = "\
Settings:
  library             The library that is used when you name none
  editor              The command that opens a file or folder
  editor.EXTENSION    The command that opens files with this extension, as in editor.md
  prune-after         The age, such as 90d, at which this library's archive entries are deleted
  check-updates       Whether to look for updates once a day (on or off)
  check-new-versions  Whether the app looks for a new version of itself once a day (on or off)
  search-directory    Whether searches are also sent to the public directory skills.sh (on or off)
  start-at-login      Whether the app starts in the tray when you log in (on or off)

Examples:
  skillkeep config set editor 'code --wait'
  skillkeep config set prune-after 90d
  skillkeep config unset editor.md";

/// Keep one library of skills for every AI coding agent on this machine
#[derive(Debug, Parser)]
#[command(name = "skillkeep", bin_name = "skillkeep", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Use this library instead of the one in SKILLKEEP_LIBRARY or the default one
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub library: Option<PathBuf>,
    /// Print the result as one JSON object, and never ask a question
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Show what would change without changing anything
    #[arg(long, global = true, help_heading = "Global options")]
    pub dry_run: bool,
    /// Answer yes to ordinary questions. This never accepts a wrong hash, a high risk or the replacement of
    /// your edits
    #[arg(long, short, global = true, help_heading = "Global options")]
    pub yes: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Create a library in a folder
    ///
    /// You need this only for a library in a place of your own choice. The default library, `~/.skillkeep`,
    /// is created the first time that it is used.
    #[command(after_help = "Example:\n  skillkeep init ~/dotfiles/skills --default")]
    Init {
        /// The folder of the new library. The default is the library that other commands use
        dir: Option<PathBuf>,
        /// Also make it the default library
        #[arg(long)]
        default: bool,
        /// Add a skill that teaches agents to finish skill folders that have no SKILL.md yet
        #[arg(long)]
        setup_skill: bool,
    },
    /// List the skills, parts and bundles in the library
    #[command(
        after_help = "Examples:\n  skillkeep list\n  skillkeep list review --kind command,subagent\n  skillkeep list 'python test' --json"
    )]
    List {
        /// List only the skills and parts that have all these words in their id, name or description
        query: Vec<String>,
        /// List only what is enabled
        #[arg(long, conflicts_with = "off")]
        on: bool,
        /// List only what is disabled
        #[arg(long)]
        off: bool,
        /// List only these kinds, separated by commas
        #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
        kinds: Vec<Kind>,
        /// List only what has this tag, itself or through its bundle. With several, it must have them all
        #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// Show the details of a skill, part or bundle, or print one of its files
    #[command(
        after_help = "Examples:\n  skillkeep show resume-writer\n  skillkeep show resume-writer SKILL.md\n  skillkeep show kit/commands/review"
    )]
    Show {
        /// The skill, part or bundle
        id: String,
        /// Print this file, given as a path from the skill's folder, or else from the bundle's
        file: Option<String>,
    },
    /// Open a skill, a part, a bundle or one of its files in your editor
    #[command(after_help = "Examples:\n  skillkeep open resume-writer\n  skillkeep open career --reveal")]
    Open {
        /// The skill, part or bundle
        id: String,
        /// Open this file, given as a path from the skill's folder, or else from the bundle's
        file: Option<String>,
        /// Show it in the file manager instead
        #[arg(long)]
        reveal: bool,
    },
    /// Switch skills, parts or bundles on, so that the connected agents get them
    #[command(
        after_help = "Examples:\n  skillkeep enable resume-writer --with-dependencies\n  skillkeep enable kit/agents/helper --agent codex --anyway"
    )]
    Enable {
        /// The skills, parts or bundles to switch on
        #[arg(required_unless_present = "tag", value_name = "ID")]
        ids: Vec<String>,
        /// Switch on everything that has this tag, as the ID `tag:TAG` does
        #[arg(long)]
        tag: Option<String>,
        /// Also enable the skills and bundles that they require (--yes does this too)
        #[arg(long, conflicts_with_all = ["this_machine", "all_machines"])]
        with_dependencies: bool,
        /// Switch them back on for this agent, after `disable --agent`
        #[arg(long, conflicts_with = "with_dependencies")]
        agent: Option<String>,
        /// Give the agent these parts although it cannot keep to their limits; `skillkeep show` names those
        #[arg(long, requires = "agent")]
        anyway: bool,
        /// Take back --anyway, so that the agent gets these parts only with all their limits
        #[arg(long, requires = "agent", conflicts_with = "anyway")]
        keep_limits: bool,
        #[command(flatten)]
        machines: MachineArgs,
    },
    /// Switch skills, parts or bundles off, so that the connected agents lose them
    ///
    /// The files stay in the library. If another skill requires one that you disable, you are asked first.
    #[command(
        after_help = "Examples:\n  skillkeep disable career --reason 'not job hunting'\n  skillkeep disable pdf --agent codex"
    )]
    Disable {
        /// The skills, parts or bundles to switch off
        #[arg(required_unless_present = "tag", value_name = "ID")]
        ids: Vec<String>,
        /// Switch off everything that has this tag, as the ID `tag:TAG` does
        #[arg(long)]
        tag: Option<String>,
        /// Record why you switched them off; `skillkeep show` prints the reason
        #[arg(long, value_name = "TEXT", conflicts_with_all = ["this_machine", "all_machines"])]
        reason: Option<String>,
        /// Switch them off for this agent only
        #[arg(long)]
        agent: Option<String>,
        #[command(flatten)]
        machines: MachineArgs,
    },
    #[command(flatten)]
    Installs(InstallCommand),
    #[command(flatten)]
    Projects(ProjectCommand),
    #[command(flatten)]
    Organise(OrganiseCommand),
    #[command(flatten)]
    Machines(RemoteCommand),
    /// Allow agents to run a bundle's hooks and MCP servers
    ///
    /// Hooks and MCP servers run without anyone asking for them, so no agent gets them until you have
    /// approved them on this machine. If their files change, they need your approval again.
    #[command(after_help = "Examples:\n  skillkeep approve\n  skillkeep approve superpowers --dry-run")]
    Approve {
        /// The bundles to approve. If you name none, those that need approval are listed
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Withdraw the approval, so that agents lose the hooks and servers
        #[arg(long, requires = "ids")]
        revoke: bool,
    },
    /// List the library's MCP servers, or start one
    #[command(after_help = "Examples:\n  skillkeep mcp list\n  skillkeep mcp entry kit/search")]
    Mcp {
        #[command(subcommand)]
        action: Option<McpAction>,
    },
    /// Run a hook for an agent
    ///
    /// Skillkeep puts this command in agents' lists of hooks. It checks that the hook is on and approved,
    /// and translates between the agent and the hook.
    #[command(
        after_help = "Example:\n  skillkeep hook run kit/hooks/PreToolUse-guard --agent codex < event.json"
    )]
    Hook {
        #[command(subcommand)]
        action: HookAction,
    },
    /// List or resolve conflicting edits that were made in agents' folders
    ///
    /// When a file has changed both in an agent's copy of a skill and in the library, the agent's version is
    /// kept in the archive until you choose between the two.
    #[command(
        after_help = "Examples:\n  skillkeep edits\n  skillkeep edits show ID\n  skillkeep edits take ID"
    )]
    Edits {
        #[command(subcommand)]
        action: Option<EditsAction>,
    },
    /// List the agents on this machine and what they get, or change where their skills go
    #[command(
        after_help = "Examples:\n  skillkeep agents --all\n  skillkeep agents set my-agent ~/.my-agent/skills --name 'My Agent'"
    )]
    Agents {
        #[command(subcommand)]
        action: Option<AgentsAction>,
        /// Also list the known agents that were not found on this machine
        #[arg(long)]
        all: bool,
    },
    /// Give agents every enabled skill and part, now and after each change
    ///
    /// Skillkeep puts a link to each skill in the agent's own skills folder, and writes each part in the
    /// agent's own format. Whatever the agent already has is left alone.
    #[command(after_help = "Example:\n  skillkeep connect claude-code codex --dry-run")]
    Connect {
        /// The ids of the agents, from `skillkeep agents`
        #[arg(required = true, value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// Remove Skillkeep's links and generated files from agents' folders
    ///
    /// Everything stays in the library. To leave an agent with its own copies of the skills, use
    /// `skillkeep eject` instead.
    #[command(after_help = "Example:\n  skillkeep disconnect codex")]
    Disconnect {
        /// The ids of the agents, from `skillkeep agents`
        #[arg(required = true, value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// Bring the connected agents' folders up to date with the library
    ///
    /// Every command that changes the library does this for you. Run it after you have changed the library in
    /// another way, such as with `git pull`, while neither the app nor `skillkeep watch` was running.
    #[command(after_help = "Example:\n  git -C ~/.skillkeep pull && skillkeep mount")]
    Mount {
        /// First remove this library's links from every agent, whether it is connected or not
        #[arg(long)]
        clean: bool,
    },
    /// Watch the library, report changes and keep agents up to date until you stop it
    #[command(after_help = "Example:\n  skillkeep watch --json   Print each update as one line of JSON")]
    Watch,
    /// Look for changes in the library once, report them and update the agents
    #[command(after_help = "Example:\n  skillkeep scan --json")]
    Scan,
    /// Create a skill of your own
    #[command(
        after_help = "Examples:\n  skillkeep new write-notes --description 'Writes release notes. Use before a release.'\n  skillkeep new career/plan-interview"
    )]
    New {
        /// Its name, or BUNDLE/NAME. The default bundle is `personal`
        name: String,
        /// Say what the skill does and when to use it (--yes writes a placeholder instead)
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Write skills, parts or bundles as one plugin that other people can install
    ///
    /// The plugin gets its manifests and a marketplace that lists it. The library is not changed, and nothing at
    /// the destination is replaced.
    #[command(
        after_help = "Examples:\n  skillkeep export career ~/career-plugin\n  skillkeep export write-notes changelog release-kit.zip"
    )]
    Export {
        /// The skills, parts or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// A new folder or zip file, or a folder that has only .git, a README and a licence
        #[arg(value_name = "DIR|FILE.zip", required = true)]
        to: PathBuf,
        /// The plugin's name. The default is the name of the one ID, or else that of the destination
        #[arg(long)]
        name: Option<String>,
        /// The plugin's version. The default is the bundle's version, or else 0.1.0
        #[arg(long)]
        version: Option<String>,
    },
    /// Create a skill or bundle, or write the files that a skill lacks
    ///
    /// No existing file is overwritten. A bundle that has no skills gets a starter skill for you to edit.
    #[command(
        after_help = "Examples:\n  skillkeep setup interview --description 'Prepares me for a job interview'\n  skillkeep setup personal/release-notes\n  skillkeep setup garden --bundle"
    )]
    Setup {
        /// The BUNDLE/NAME of a new skill, or an existing skill, draft or empty bundle
        id: String,
        /// Say what the skill does and when to use it (--yes writes a placeholder instead)
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
        /// Create a bundle with this name instead of a skill
        #[arg(long, conflicts_with = "description")]
        bundle: bool,
    },
    /// Move skills to another bundle
    #[command(after_help = "Example:\n  skillkeep move cover-letter interview career")]
    Move {
        /// The skills to move
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// The bundle to move them to. It is created if it does not exist
        bundle: String,
    },
    /// Rename a skill or bundle
    #[command(after_help = "Example:\n  skillkeep rename resume-writer cv-writer")]
    Rename {
        /// The skill or bundle
        id: String,
        /// Its new name
        name: String,
    },
    /// Show which skills depend on or mention a skill or bundle
    #[command(after_help = "Example:\n  skillkeep impact test-driven-development")]
    Impact {
        /// The skill or bundle
        id: String,
    },
    /// Move skills, parts or bundles out of the library and into its archive
    ///
    /// Nothing is deleted, and `skillkeep restore` brings them back.
    #[command(after_help = "Example:\n  skillkeep uninstall cover-letter --reason 'replaced'")]
    Uninstall {
        /// The skills, parts or bundles to uninstall
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Record why you uninstalled them; `skillkeep archive` prints the reason
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// List, read or permanently delete what is in the archive
    #[command(after_help = "Examples:\n  skillkeep archive\n  skillkeep archive prune --older-than 90d")]
    Archive {
        #[command(subcommand)]
        action: Option<ArchiveAction>,
    },
    /// Bring a skill, part or bundle back from the archive
    #[command(after_help = "Example:\n  skillkeep restore cover-letter")]
    Restore {
        /// The id of an archive entry, or of a skill, part or bundle to restore its newest entry
        id: String,
    },
    /// List the skills and bundles that were added, removed or renamed
    #[command(after_help = "Examples:\n  skillkeep events\n  skillkeep events ack --all")]
    Events {
        #[command(subcommand)]
        action: Option<EventsAction>,
        /// Also list the events that you have acknowledged
        #[arg(long)]
        all: bool,
    },
    /// List unfinished skills, missing dependencies and removals to clean up after
    #[command(after_help = "Examples:\n  skillkeep todos\n  skillkeep todos clear career/cover-letter")]
    Todos {
        #[command(subcommand)]
        action: Option<TodosAction>,
    },
    /// List the changes that Skillkeep has made
    #[command(after_help = "Example:\n  skillkeep history --json")]
    History,
    /// Undo your last change, or an earlier one
    #[command(after_help = "Example:\n  skillkeep undo --dry-run")]
    Undo {
        /// The id of a change, from `skillkeep history`. The default is your last change
        operation: Option<String>,
    },
    /// Convert older lists of disabled skills into `.disabled` files
    ///
    /// This reads `config/system/plugin_state.json`, and `skills_state.disabled` in `config.yaml`. Each file
    /// is backed up before it is changed.
    #[command(after_help = "Example:\n  skillkeep migrate --dry-run")]
    Migrate {
        /// The folder that holds the old files. The default is the library
        dir: Option<PathBuf>,
    },
    /// Find what is broken or risky in the library, or in any folder
    #[command(
        after_help = "Examples:\n  skillkeep check\n  skillkeep check . --policy marketplace\n  skillkeep check --fix --dry-run\n  skillkeep check --project . --clean"
    )]
    Check(CheckArgs),
    /// Score the library, and show how much of each agent's context it uses
    #[command(after_help = "Examples:\n  skillkeep health\n  skillkeep health superpowers")]
    Health {
        /// Score only this skill or bundle
        id: Option<String>,
    },
    /// Print a folder's content hash and tree hash
    #[command(after_help = "Example:\n  skillkeep hash ~/.skillkeep/plugins/career")]
    Hash {
        /// The folder to hash
        dir: PathBuf,
    },
    /// Show or change the settings
    #[command(after_help = SETTINGS)]
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  skillkeep completions fish > ~/.config/fish/completions/skillkeep.fish"
    )]
    Completions {
        /// The shell that you use
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    #[value(alias = "skills")]
    Skill,
    #[value(alias = "commands")]
    Command,
    #[value(aliases = ["subagents", "agent", "agents"])]
    Subagent,
    #[value(alias = "hooks")]
    Hook,
    #[value(aliases = ["servers", "mcp"])]
    Server,
    #[value(alias = "rules")]
    Rule,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// The folder of a skill, plugin, marketplace or repository, or an id. The default is the library
    pub path: Option<PathBuf>,
    /// Also apply the stricter rules for plugins that you publish
    #[arg(long, value_parser = ["marketplace"])]
    pub policy: Option<String>,
    /// Add missing quotes and names, and remove byte order marks
    #[arg(long)]
    pub fix: bool,
    /// Run the programs in each plugin's prerequisites.json to check their versions
    #[arg(long)]
    pub probe: bool,
    /// Look in this project for files and settings that plugins no longer use
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Remove those leftovers from the project, keeping a copy in the archive
    #[arg(long, requires = "project", conflicts_with = "fix")]
    pub clean: bool,
    /// List the rules instead of checking anything
    #[arg(long)]
    pub rules: bool,
    /// Accept these findings, so that they do not count until their files change
    #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with_all = ["fix", "clean", "rules"])]
    pub accept: Vec<String>,
    /// Say why you accept them
    #[arg(long, requires = "accept")]
    pub reason: Option<String>,
    /// Make these accepted findings count again
    #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with_all = ["fix", "clean", "rules", "accept"])]
    pub unaccept: Vec<String>,
    /// List the accepted findings too
    #[arg(long)]
    pub accepted: bool,
    /// Print the findings as text, or as SARIF 2.1.0 for code scanning
    #[arg(long, value_parser = ["text", "sarif"], conflicts_with_all = ["fix", "clean", "rules", "accept", "unaccept"])]
    pub format: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum McpAction {
    /// List the servers, and show which agents have each one
    List,
    /// Start a local server on standard input and output, as an agent would
    Run {
        /// The id of the server, from `skillkeep mcp list`
        #[arg(value_name = "BUNDLE/SERVER")]
        id: String,
    },
    /// Print a server's configuration, for an agent that Skillkeep cannot configure
    Entry {
        /// The id of the server, from `skillkeep mcp list`
        #[arg(value_name = "BUNDLE/SERVER")]
        id: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum EditsAction {
    /// Show how an edit differs from the library's file
    Show {
        /// The id of the edit, from `skillkeep edits`
        id: String,
    },
    /// Put the edit in the library, and move the file that it replaces to the archive
    Take {
        /// The id of the edit, from `skillkeep edits`
        id: String,
    },
    /// Keep the library's file, and leave the edit in the archive
    Dismiss {
        /// The id of the edit, from `skillkeep edits`
        id: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum AgentsAction {
    /// Show which agents have each skill and part
    Grid {
        /// Show only these skills, parts or bundles, and explain each of their cells
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Change an agent's skills folder, or add an agent that Skillkeep does not know
    Set {
        /// The id of a known agent, or a new id
        agent: String,
        /// The folder from which the agent loads skills
        folder: PathBuf,
        /// Show the agent under this name
        #[arg(long)]
        name: Option<String>,
    },
    /// Go back to an agent's default folder, or forget one that you added
    Reset {
        /// The id of the agent
        agent: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum ArchiveAction {
    /// List the files of an archive entry, or print one of them
    Show {
        /// The id of the entry, from `skillkeep archive`
        id: String,
        /// Print this file of the entry
        file: Option<String>,
    },
    /// Delete archive entries permanently; this cannot be undone
    Delete {
        /// The ids of the entries, from `skillkeep archive`
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Delete old archive entries permanently; this cannot be undone
    Prune {
        /// Delete the entries that are older than this many days or weeks, such as 90d or 12w
        #[arg(long, value_name = "AGE", default_value = "90d", value_parser = days)]
        older_than: u32,
    },
}

#[derive(Debug, Subcommand)]
pub enum EventsAction {
    /// Acknowledge events, so that they are no longer listed
    Ack {
        /// The ids of the events, from `skillkeep events`
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Acknowledge every event
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum TodosAction {
    /// Remove the links and reminders that removed skills have left behind
    Clear {
        /// The full ids of the removed skills. The default is all of them
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum ConfigAction {
    /// Change a setting
    Set {
        /// The setting; `skillkeep config --help` lists them
        key: String,
        /// Its new value
        value: String,
    },
    /// Go back to a setting's default
    Unset {
        /// The setting; `skillkeep config --help` lists them
        key: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum HookAction {
    /// Run a hook with the event on standard input, and answer in the agent's words
    Run {
        /// The hook's full id
        id: String,
        /// The agent that describes the event
        #[arg(long)]
        agent: String,
    },
}
