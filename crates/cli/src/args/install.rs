//! The commands that bring things into the library from elsewhere, and keep them current.

use clap::{Args, Subcommand};

const SOURCES: &str = "\
A SOURCE can be any of these:
  ./kit                    A folder
  ./kit.zip                A .tar.gz, .tar, .zip or .skill archive, as a file or a URL
  owner/repo               A repository on GitHub; add /folder, @skill or #ref to be more exact
  https://host/repo.git    Any git URL, or the URL of a folder on GitHub or GitLab
  https://host/list.json   A plugin marketplace or a registry feed

Examples:
  skillkeep install obra/superpowers
  skillkeep install wshobson/agents --select python-development
  skillkeep stage ./kit.zip --hash 3f9a1c0b77de";

#[derive(Debug, Subcommand)]
pub enum InstallCommand {
    /// Review and install skills or plugins
    ///
    /// Skillkeep downloads and checks the source, shows you everything in it that can run, and asks before it
    /// puts anything in the library. This is `stage` and `commit` in one step.
    #[command(after_help = SOURCES)]
    Install {
        #[command(flatten)]
        source: SourceArgs,
        #[command(flatten)]
        destination: DestinationArgs,
        #[command(flatten)]
        accept: AcceptArgs,
    },
    /// Download and check a source without installing it
    ///
    /// The download is called a stage. Read it with `skillkeep stages`, and then install it with `skillkeep
    /// commit` or throw it away with `skillkeep discard`.
    #[command(after_help = SOURCES)]
    Stage {
        #[command(flatten)]
        source: SourceArgs,
    },
    /// List the downloads that are not installed yet, or look inside one
    #[command(
        after_help = "Examples:\n  skillkeep stages STAGE --files\n  skillkeep stages STAGE hooks/hooks.json\n  skillkeep stages STAGE --diff"
    )]
    Stages {
        /// The id of a stage to review. If you leave it out, all stages are listed
        stage: Option<String>,
        /// Print this file of the stage
        file: Option<String>,
        /// Look at this plugin, if the stage has several
        #[arg(long, value_name = "NAME", requires = "stage")]
        item: Option<String>,
        /// List the files in the stage
        #[arg(long, requires = "stage", conflicts_with = "file")]
        files: bool,
        /// Show how the installed files would change
        #[arg(long, requires = "stage", conflicts_with = "files")]
        diff: bool,
    },
    /// Install a staged download
    #[command(after_help = "Example:\n  skillkeep commit STAGE --name pdf-tools")]
    Commit {
        /// The id of the stage, from `skillkeep stages`
        stage: String,
        #[command(flatten)]
        destination: DestinationArgs,
        #[command(flatten)]
        accept: AcceptArgs,
        /// Leave these plugins out, and install the rest
        #[arg(long, value_name = "NAME", num_args = 1..)]
        skip: Vec<String>,
        /// Install only these skills and parts of it; PLUGIN/NAME names one if the stage has several plugins
        #[arg(long, value_name = "NAME", num_args = 1..)]
        select: Vec<String>,
    },
    /// Throw staged downloads away
    #[command(after_help = "Example:\n  skillkeep discard --all")]
    Discard {
        /// The ids of the stages, from `skillkeep stages`
        #[arg(value_name = "STAGE", required_unless_present = "all")]
        stages: Vec<String>,
        /// Discard every stage
        #[arg(long, conflicts_with = "stages")]
        all: bool,
    },
    /// List the files that have changed since they were installed
    ///
    /// The exit code is 1 if any file was changed, added or removed.
    #[command(after_help = "Example:\n  skillkeep verify superpowers")]
    Verify {
        /// The skills or bundles to verify. The default is everything that was installed from a source
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Check which installed skills and bundles have an update
    #[command(after_help = "Example:\n  skillkeep outdated --json")]
    Outdated {
        /// The skills or bundles to check. The default is everything that was installed from a source
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Review and install updates
    ///
    /// Your own edits are merged into the new version. Where they clash with it, you choose a side. The old
    /// version goes to the archive, and `skillkeep rollback` brings it back.
    #[command(after_help = "Examples:\n  skillkeep update\n  skillkeep update superpowers --diff --dry-run")]
    Update {
        /// The skills or bundles to update. The default is everything that was installed from a source
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Also show the lines that change
        #[arg(long)]
        diff: bool,
        /// Ask nothing: apply only the updates that may apply themselves, as set with `auto-update`
        #[arg(long, conflicts_with_all = ["diff", "accept_mismatch", "accept_risk", "replace_edits", "keep_mine", "take_theirs"])]
        auto: bool,
        #[command(flatten)]
        accept: AcceptArgs,
    },
    /// Let a skill or bundle take harmless updates without asking
    ///
    /// An update applies itself only if it changes nothing that can run, brings no new risk, and merges cleanly
    /// with your edits. Any other waits for `skillkeep update`. The app and `skillkeep watch` look once a day;
    /// without them, run `skillkeep update --auto`.
    #[command(
        after_help = "Examples:\n  skillkeep auto-update superpowers\n  skillkeep auto-update superpowers --off"
    )]
    AutoUpdate {
        /// The installed skills or bundles
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// Ask before every update again
        #[arg(long)]
        off: bool,
    },
    /// Take the disabled skills and parts out of an installed bundle
    ///
    /// The files that only they need go too. They stay on offer, so `skillkeep enable` fetches one again. The
    /// bundle as it was goes to the archive.
    #[command(after_help = "Example:\n  skillkeep slim superpowers --dry-run")]
    Slim {
        /// The bundle
        id: String,
        #[command(flatten)]
        accept: AcceptArgs,
    },
    /// Go back to the version before the last update
    #[command(after_help = "Example:\n  skillkeep rollback superpowers")]
    Rollback {
        /// The skill or bundle, or the id of an archive entry that holds one of its old versions
        id: String,
    },
    /// Put the files of a skill or bundle back as they were installed
    #[command(after_help = "Example:\n  skillkeep repair superpowers --replace-edits")]
    Repair {
        /// The skill or bundle
        id: String,
        #[command(flatten)]
        accept: AcceptArgs,
    },
    /// Record the source of a folder that you copied in, so that it gets updates
    #[command(after_help = "Example:\n  skillkeep adopt superpowers obra/superpowers")]
    Adopt {
        /// The skill or bundle
        id: String,
        /// Where it came from, in any form that `skillkeep install` takes
        source: String,
    },
    /// Forget the source of a skill or bundle, so that it gets no more updates
    #[command(after_help = "Example:\n  skillkeep unlink superpowers")]
    Unlink {
        /// The skill or bundle
        id: String,
    },
    /// Move the skills and parts that your agents already have into the library
    ///
    /// Each skill is replaced by a link to its new place, and each command, subagent or rule by a generated
    /// file, so the agent keeps it. An MCP server or a hook is copied, and only if you name it. A plugin that an
    /// agent installed is reviewed and copied, and the agent's own copy is switched off. Without names or a
    /// flag that chooses, the command first lists what it has found.
    #[command(
        after_help = "Examples:\n  skillkeep import\n  skillkeep import --all --dry-run\n  skillkeep import --all --parts\n  skillkeep import --plugins\n  skillkeep import pdf"
    )]
    Import {
        /// The skills, parts and plugins to import
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Import every skill that is found
        #[arg(long, conflicts_with = "names")]
        all: bool,
        /// Import every command, subagent and rule that its agent would get back unchanged
        #[arg(long, conflicts_with = "names")]
        parts: bool,
        /// Take over every plugin that an agent installed by itself, after a review
        #[arg(long, conflicts_with_all = ["names", "all", "parts"])]
        plugins: bool,
        /// Of several skills with one name, give agents this one, and keep the others switched off
        #[arg(long, value_name = "ID", conflicts_with = "plugins")]
        prefer: Vec<String>,
    },
    /// Give agents their own copies of all that they have from the library, and disconnect them
    ///
    /// Use this to stop using Skillkeep. Your agents keep their skills, commands, subagents, rules, and approved
    /// hooks and MCP servers, in projects too. The library is not changed.
    #[command(after_help = "Examples:\n  skillkeep eject codex\n  skillkeep eject --dry-run")]
    Eject {
        /// The ids of the agents. The default is every agent
        #[arg(value_name = "AGENT")]
        agents: Vec<String>,
    },
    /// List, add or remove the sources that `search` looks in
    #[command(
        after_help = "Examples:\n  skillkeep sources add anthropics/skills\n  skillkeep sources refresh"
    )]
    Sources {
        #[command(subcommand)]
        action: Option<SourcesAction>,
    },
    /// Find plugins and skills in the sources that you have added
    ///
    /// The search uses the lists that were last downloaded, so it works offline. After `skillkeep
    /// config set search-directory on`, it also sends your words to the public directory skills.sh.
    #[command(after_help = "Example:\n  skillkeep search pdf")]
    Search {
        /// The words to look for
        query: Vec<String>,
    },
}

#[derive(Debug, Args)]
pub struct SourceArgs {
    /// The folder, archive, repository, marketplace or feed to take it from
    pub source: String,
    /// Take only these marketplace entries, skills or parts, and what they need; ENTRY/NAME names one within an entry
    #[arg(long, value_name = "NAME", num_args = 1..)]
    pub select: Vec<String>,
    /// Take everything that the source has
    #[arg(long, conflicts_with = "select")]
    pub all: bool,
    /// Require this content hash, tree hash or SHA-256 of the archive
    #[arg(long)]
    pub hash: Option<String>,
    /// Use this branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    /// Use only this folder of the source
    #[arg(long, value_name = "FOLDER")]
    pub path: Option<String>,
}

#[derive(Debug, Default, Args)]
pub struct DestinationArgs {
    /// Install it under another name
    #[arg(long)]
    pub name: Option<String>,
    /// Put a single skill in this bundle instead of `personal`
    #[arg(long)]
    pub bundle: Option<String>,
}

#[derive(Debug, Default, Args)]
pub struct AcceptArgs {
    /// Go ahead even if the hash or commit is not the expected one
    #[arg(long)]
    pub accept_mismatch: bool,
    /// Go ahead even if the risk scan finds a high risk
    #[arg(long)]
    pub accept_risk: bool,
    /// Replace each file in which your edits clash with the source's; your version goes to the archive
    #[arg(long)]
    pub replace_edits: bool,
    /// Where your edits clash with the source's, keep your lines, and merge the rest
    #[arg(long, conflicts_with_all = ["take_theirs", "replace_edits"])]
    pub keep_mine: bool,
    /// Where your edits clash with the source's, take its lines, and merge the rest
    #[arg(long, conflicts_with = "replace_edits")]
    pub take_theirs: bool,
}

#[derive(Debug, Subcommand)]
pub enum SourcesAction {
    /// Add a source, and download the list of what it offers
    Add {
        /// The source, in any form that `skillkeep install` takes
        source: String,
    },
    /// Remove a source; what you installed from it stays
    Remove {
        /// The source, as `skillkeep sources` lists it
        source: String,
    },
    /// Download the sources' lists again
    Refresh {
        /// The sources to refresh. The default is all of them
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
    },
}
