//! The commands that show what earns its place in the library, and that sort it.

use clap::{Args, Subcommand};

use super::age::days;

#[derive(Debug, Subcommand)]
pub enum OrganiseCommand {
    /// Show how often each skill, command and subagent is used
    ///
    /// The counts come from the records that your agents keep on this machine. Nothing is read until you turn
    /// counting on with --enable, which first says what will be read.
    #[command(
        after_help = "Examples:\n  skillkeep usage --enable\n  skillkeep usage --since 7d\n  skillkeep usage --unused\n  skillkeep usage resume-writer"
    )]
    Usage(UsageArgs),
    /// Bring each agent's list of skills under its budget, with the least loss
    ///
    /// An agent whose list is too long cuts descriptions or leaves skills out, and those no longer start by
    /// themselves. This shows what it proposes and asks first. One `skillkeep undo` takes all of it back.
    #[command(
        after_help = "Examples:\n  skillkeep trim --dry-run\n  skillkeep trim --agent claude-code --keep pdf,tag:work"
    )]
    Trim(TrimArgs),
    /// List the skills that are there twice, or whose descriptions are too alike
    #[command(after_help = "Example:\n  skillkeep overlaps")]
    Overlaps,
    /// Let only you start skills or commands, so that they take no room in an agent's list
    #[command(
        after_help = "Examples:\n  skillkeep manual release-notes\n  skillkeep manual release-notes --off"
    )]
    Manual {
        /// The skills, commands or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Let agents start them by themselves again
        #[arg(long)]
        off: bool,
    },
    /// Tag a skill or bundle, or list your tags
    ///
    /// Where a command takes several IDs, `tag:NAME` stands for everything that has the tag.
    #[command(
        after_help = "Examples:\n  skillkeep tag resume-writer career writing\n  skillkeep disable tag:career\n  skillkeep tag"
    )]
    Tag {
        /// The skill or bundle. If you name none, your tags are listed
        #[arg(requires = "tags")]
        id: Option<String>,
        /// The tags, made of letters, digits, - and _
        #[arg(value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// Take tags off a skill or bundle
    #[command(
        after_help = "Examples:\n  skillkeep untag resume-writer career\n  skillkeep untag tag:career career"
    )]
    Untag {
        /// The skill or bundle
        id: String,
        /// The tags. The default is all of its tags
        #[arg(value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// Write a note of your own on a skill or bundle, or print it
    #[command(after_help = "Examples:\n  skillkeep note pdf 'Slow on scans'\n  skillkeep note pdf")]
    Note {
        /// The skill or bundle
        id: String,
        /// The new note, which replaces the old one
        text: Vec<String>,
        /// Remove the note
        #[arg(long, conflicts_with = "text")]
        clear: bool,
    },
}

#[derive(Debug, Args)]
pub struct UsageArgs {
    /// Show only this skill, command, subagent or bundle, in more detail
    #[arg(conflicts_with_all = ["enable", "disable"])]
    pub id: Option<String>,
    /// Count the uses in this many days or weeks, such as 7d or 12w
    #[arg(long, value_name = "AGE", default_value = "30d", value_parser = days)]
    pub since: u32,
    /// List only what is enabled and is known not to have been used
    #[arg(long)]
    pub unused: bool,
    /// Turn counting on
    #[arg(long)]
    pub enable: bool,
    /// Turn counting off, and delete the counts
    #[arg(long, conflicts_with_all = ["enable", "unused"])]
    pub disable: bool,
}

#[derive(Debug, Args)]
pub struct TrimArgs {
    /// Go only by this agent's budget. The switches still hold for every agent
    #[arg(long)]
    pub agent: Option<String>,
    /// Leave these as they are, and find the room elsewhere
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub keep: Vec<String>,
    /// Make these manual-only in any case
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub manual: Vec<String>,
    /// Limit these to the projects that use them in any case
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub project_only: Vec<String>,
    /// Switch these off in any case
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub off: Vec<String>,
}
