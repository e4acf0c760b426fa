//! The commands about projects, profiles and adepts.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Accepting;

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
    /// Install and mount what a project's skillkeep.lock or skills-lock.json lists
    #[command(after_help = "Examples:\n  git pull && skillkeep sync\n  skillkeep sync --check")]
    Sync {
        #[command(flatten)]
        within: Within,
        /// Change nothing, and exit 1 unless all is as locked
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        accepting: Accepting,
    },
    /// Save and apply named sets of switches
    #[command(
        after_help = "Examples:\n  skillkeep profile save work\n  skillkeep profile apply work --dry-run"
    )]
    Profile {
        #[command(subcommand)]
        action: Option<ProfileAction>,
    },
    /// List a project's adepts: the knowledge that agents keep in its workpad
    #[command(
        after_help = "Examples:\n  skillkeep adepts\n  skillkeep adepts new billing --summary 'Invoices and tax'"
    )]
    Adepts {
        #[command(subcommand)]
        action: Option<AdeptsAction>,
        /// The project, if not the one that you are in
        dir: Option<PathBuf>,
        /// The same as DIR
        #[arg(long, global = true, value_name = "DIR")]
        project: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
pub struct Within {
    /// The project, if not the one that you are in
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub enum ProjectAction {
    /// List the projects
    List,
    /// Show what a project uses, and the skills that it has of its own
    Show { dir: Option<PathBuf> },
    /// Make a folder a project
    Add { dir: Option<PathBuf> },
    /// Take our links out of a project and forget it; its lock stays
    Remove { dir: PathBuf },
    /// Name the skills that suit a folder's frameworks
    Suggest { dir: Option<PathBuf> },
    /// Switch skills or bundles on for a project, and lock their versions
    Use {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        within: Within,
    },
    /// Switch them off for a project
    Drop {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        within: Within,
    },
    /// Keep skills or bundles to the projects that use them
    Only {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Let them load everywhere again
        #[arg(long)]
        off: bool,
    },
    /// Let `just workpad-folder`, which is the project's own code, say where its adepts are
    AllowJust {
        dir: Option<PathBuf>,
        /// Take that back
        #[arg(long)]
        off: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum ProfileAction {
    /// List the profiles
    List,
    /// Save what is enabled now, or the skills and bundles named
    Save {
        name: String,
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Switch on what it has, and off all else
    Apply { name: String },
    /// Delete a profile; no switch moves
    Delete { name: String },
}

#[derive(Debug, Subcommand)]
pub enum AdeptsAction {
    /// Found a domain from the template
    New {
        slug: String,
        dir: Option<PathBuf>,
        /// What it knows, in one line
        #[arg(long, value_name = "TEXT")]
        summary: Option<String>,
    },
    /// Find docs that are not in their index, or too long
    Check { dir: Option<PathBuf> },
    /// Move old journals into journal/, keeping their git history
    Migrate { dir: Option<PathBuf> },
    /// Add the skill with which agents use adepts to the library
    Skill,
}
