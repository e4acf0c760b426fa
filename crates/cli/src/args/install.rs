//! The commands that bring things into the library from elsewhere, and keep them current.

use clap::{Args, Subcommand};

const SOURCES: &str = "\
A SOURCE is a folder; a .tar.gz, .zip or .skill file or URL; a git URL; owner/repo, with /folder,
@skill or #ref; a GitHub or GitLab tree URL; a plugin marketplace; or a registry feed.

Examples:
  skillkeep install obra/superpowers
  skillkeep install wshobson/agents --select python-development
  skillkeep stage ./kit.zip --hash 3f9a1c0b77de";

#[derive(Debug, Subcommand)]
pub enum InstallCommand {
    /// Fetch and check a source, show it, and install it
    #[command(after_help = SOURCES)]
    Install {
        #[command(flatten)]
        wanted: Wanted,
        #[command(flatten)]
        placing: Placing,
        #[command(flatten)]
        accepting: Accepting,
    },
    /// Fetch and check a source, and leave it waiting for commit or discard
    #[command(after_help = SOURCES)]
    Stage {
        #[command(flatten)]
        wanted: Wanted,
    },
    /// List waiting stages, review one, or print one of its files
    #[command(
        after_help = "Examples:\n  skillkeep stages STAGE --files\n  skillkeep stages STAGE hooks/hooks.json\n  skillkeep stages STAGE --diff"
    )]
    Stages {
        stage: Option<String>,
        file: Option<String>,
        /// Which of the stage's plugins, if it has several
        #[arg(long, value_name = "NAME", requires = "stage")]
        item: Option<String>,
        /// List the files
        #[arg(long, requires = "stage", conflicts_with = "file")]
        files: bool,
        /// Show how the installed files would change
        #[arg(long, requires = "stage", conflicts_with = "files")]
        diff: bool,
    },
    /// Move a stage into the library
    #[command(after_help = "Example:\n  skillkeep commit STAGE --name pdf-tools")]
    Commit {
        stage: String,
        #[command(flatten)]
        placing: Placing,
        #[command(flatten)]
        accepting: Accepting,
        /// Leave out these of its plugins
        #[arg(long, value_name = "NAME", num_args = 1..)]
        skip: Vec<String>,
    },
    /// Throw stages away
    #[command(after_help = "Example:\n  skillkeep discard --all")]
    Discard {
        #[arg(value_name = "STAGE", required_unless_present = "all")]
        stages: Vec<String>,
        /// Every stage that is waiting
        #[arg(long, conflicts_with = "stages")]
        all: bool,
    },
    /// Name the files that differ from what was installed
    #[command(after_help = "Example:\n  skillkeep verify superpowers")]
    Verify {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Ask the sources what has an update
    #[command(after_help = "Example:\n  skillkeep outdated --json")]
    Outdated {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Stage updates, show what changes, and apply them
    #[command(after_help = "Examples:\n  skillkeep update\n  skillkeep update superpowers --diff --dry-run")]
    Update {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Show the changed lines too
        #[arg(long)]
        diff: bool,
        #[command(flatten)]
        accepting: Accepting,
    },
    /// Go back to the version before the last update
    #[command(after_help = "Example:\n  skillkeep rollback superpowers")]
    Rollback {
        /// What is installed, or an archive entry that is a version of it
        id: String,
    },
    /// Put back the very files that were installed
    #[command(after_help = "Example:\n  skillkeep repair superpowers --replace-edits")]
    Repair {
        id: String,
        #[command(flatten)]
        accepting: Accepting,
    },
    /// Give a folder that you placed a source, so that it gets updates
    #[command(after_help = "Example:\n  skillkeep adopt superpowers obra/superpowers")]
    Adopt { id: String, source: String },
    /// Forget where something came from, and keep its files
    #[command(after_help = "Example:\n  skillkeep unlink superpowers")]
    Unlink { id: String },
    /// List the skills in your agents' folders, or move them into the library
    #[command(
        after_help = "Examples:\n  skillkeep import\n  skillkeep import --all --dry-run\n  skillkeep import pdf"
    )]
    Import {
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Everything that is found
        #[arg(long, conflicts_with = "names")]
        all: bool,
    },
    /// Replace our links with real folders, and disconnect
    #[command(after_help = "Examples:\n  skillkeep eject codex\n  skillkeep eject --dry-run")]
    Eject {
        /// Without any, every agent
        #[arg(value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// List, add or refresh the sources that search looks in
    #[command(
        after_help = "Examples:\n  skillkeep sources add anthropics/skills\n  skillkeep sources refresh"
    )]
    Sources {
        #[command(subcommand)]
        action: Option<SourcesAction>,
    },
    /// Find plugins and skills in your sources, without fetching
    #[command(after_help = "Example:\n  skillkeep search pdf")]
    Search { query: Vec<String> },
}

#[derive(Debug, Args)]
pub struct Wanted {
    pub source: String,
    /// Marketplace entries, skills, or ENTRY/SKILL
    #[arg(long, value_name = "NAME", num_args = 1..)]
    pub select: Vec<String>,
    /// Everything that the source has
    #[arg(long, conflicts_with = "select")]
    pub all: bool,
    /// The content hash or tree hash that it must have
    #[arg(long)]
    pub hash: Option<String>,
    /// A branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    /// A folder within the source
    #[arg(long, value_name = "FOLDER")]
    pub path: Option<String>,
}

#[derive(Debug, Default, Args)]
pub struct Placing {
    /// Install it under another name
    #[arg(long)]
    pub name: Option<String>,
    /// The bundle for a lone skill, in place of `personal`
    #[arg(long)]
    pub bundle: Option<String>,
}

#[derive(Debug, Args)]
pub struct Accepting {
    /// Go ahead although a hash or commit is not the promised one
    #[arg(long)]
    pub accept_mismatch: bool,
    /// Go ahead although the risk scan has a high finding
    #[arg(long)]
    pub accept_risk: bool,
    /// Replace local edits that cannot be kept; they remain in the archive
    #[arg(long)]
    pub replace_edits: bool,
}

#[derive(Debug, Subcommand)]
pub enum SourcesAction {
    /// Fetch a source's list and keep it
    Add { source: String },
    /// Stop following a source
    Remove { source: String },
    /// Fetch the lists again
    Refresh {
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
    },
}
