//! The commands about projects, profiles and adepts.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::AcceptArgs;

#[derive(Debug, Subcommand)]
pub enum ProjectCommand {
    /// Give a repository its own set of skills
    #[command(
        after_help = "Examples:\n  skillkeep project suggest .\n  skillkeep project use fastapi-templates\n  skillkeep project only python-development"
    )]
    Project {
        #[command(subcommand)]
        action: Option<ProjectAction>,
    },
    /// Install the skills that a project's lock file lists
    ///
    /// This reads `skillkeep.lock`, and the `skills-lock.json` of the `skills` package. It installs what the
    /// library lacks, and links the skills into the project.
    #[command(after_help = "Examples:\n  git pull && skillkeep sync\n  skillkeep sync --check")]
    Sync {
        #[command(flatten)]
        project: ProjectArg,
        /// Only compare the library with the lock file, and exit with 1 if they differ
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        accept: AcceptArgs,
    },
    /// Save which skills are on under a name, and go back to that set later
    #[command(
        after_help = "Examples:\n  skillkeep profile save work\n  skillkeep profile apply work --dry-run"
    )]
    Profile {
        #[command(subcommand)]
        action: Option<ProfileAction>,
    },
    /// List or manage a project's adepts, the notes that agents keep about it
    ///
    /// An adept is a folder of notes on one domain of the project, such as billing. The list shows which
    /// adepts are out of date because the code has changed.
    #[command(
        after_help = "Examples:\n  skillkeep adepts\n  skillkeep adepts new billing --summary 'Invoices and tax' --covers 'src/billing/**'"
    )]
    Adepts {
        #[command(subcommand)]
        action: Option<AdeptsAction>,
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
        /// Name the project's folder with a flag instead of DIR
        #[arg(long, global = true, value_name = "DIR")]
        project: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
pub struct ProjectArg {
    /// The project's folder. The default is the project that you are in
    #[arg(long = "project", value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub enum ProjectAction {
    /// List the projects that Skillkeep knows
    List,
    /// Show which skills a project uses from the library, and which are its own
    Show {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
    },
    /// Add a folder to the list of projects
    Add {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
    },
    /// Remove Skillkeep's links from a project and forget it; its lock file stays
    Remove {
        /// The project's folder
        dir: PathBuf,
    },
    /// Suggest skills from the library that suit a project's dependencies
    Suggest {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
    },
    /// Link skills or bundles into a project, and record their versions in its lock file
    Use {
        /// The skills, parts or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        project: ProjectArg,
    },
    /// Remove skills or bundles from a project and from its lock file
    Drop {
        /// The skills, parts or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        project: ProjectArg,
    },
    /// Copy skills into a project, for teammates who cannot get them with `skillkeep sync`
    ///
    /// Use this for a skill that has no source, or for people who do not use Skillkeep. A copy goes into the
    /// project's skills folder for each connected agent, and replaces the skill's entry in the lock file.
    #[command(after_help = "Examples:\n  skillkeep project vendor release-notes --agent codex")]
    Vendor {
        /// The skills or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Also copy them for this agent, which need not be connected; you can repeat this
        #[arg(long = "agent", value_name = "AGENT")]
        agents: Vec<String>,
        #[command(flatten)]
        project: ProjectArg,
    },
    /// Let agents load skills or bundles only in the projects that use them
    Only {
        /// The skills, parts or bundles
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Let agents load them everywhere again
        #[arg(long)]
        off: bool,
    },
    /// Allow Skillkeep to run `just workpad-folder` to find a project's adepts
    ///
    /// That recipe is the project's own code, so Skillkeep never runs it without this permission.
    AllowJust {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
        /// Withdraw the permission
        #[arg(long)]
        off: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum ProfileAction {
    /// List the profiles, and show which are active
    List,
    /// Save the current switches as a profile
    Save {
        /// The name of the profile
        name: String,
        /// Save a profile in which only these skills, parts and bundles are on. `tag:NAME` stands for whatever has
        /// that tag when the profile is applied
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Switch a profile's skills on, and all other skills off
    Apply {
        /// The name of the profile
        name: String,
    },
    /// Delete a profile without switching anything on or off
    Delete {
        /// The name of the profile
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum AdeptsAction {
    /// Create an adept for a new domain from the template
    New {
        /// The name of the domain's folder, such as billing
        slug: String,
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
        /// Say in one line what the domain is about
        #[arg(long, value_name = "TEXT")]
        summary: Option<String>,
        /// The files that it is about, such as 'src/billing/**'; you can repeat this. Without it, you are asked
        #[arg(long, value_name = "GLOB")]
        covers: Vec<String>,
    },
    /// Find documents that are missing from their adept's index, or are too long
    Check {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
    },
    /// Move old journals into journal/, keeping their git history
    Migrate {
        /// The project's folder. The default is the project that you are in
        dir: Option<PathBuf>,
    },
    /// Add a skill to the library that teaches agents to work with adepts
    Skill,
}
