//! The commands that keep a library the same on several machines.

use clap::{Args, Subcommand};

#[derive(Debug, Subcommand)]
pub enum RemoteCommand {
    /// Keep the library the same on several machines, through a git repository
    #[command(
        after_help = "Examples:\n  skillkeep remote set git@github.com:me/skills.git\n  skillkeep remote sync\n  skillkeep remote status"
    )]
    Remote {
        #[command(subcommand)]
        action: Option<RemoteAction>,
    },
    /// Bring in a library that another machine has synced, and make its repository the remote
    ///
    /// What the library on this machine has already is merged with it. Nothing is sent until you sync.
    #[command(after_help = "Examples:\n  skillkeep clone git@github.com:me/skills.git")]
    Clone {
        /// The address of the git repository
        url: String,
        #[command(flatten)]
        answers: SyncArgs,
    },
}

#[derive(Debug, Subcommand)]
pub enum RemoteAction {
    /// Show the remote, and what has changed on either side since the last sync
    Status,
    /// Choose the git repository to sync with
    Set {
        /// Its address, as `git clone` takes it. It should be private, and empty at first
        url: String,
    },
    /// Stop syncing. The library and the repository both stay as they are
    Unset,
    /// Merge what other machines have changed, and send this machine's changes
    Sync {
        #[command(flatten)]
        answers: SyncArgs,
        /// Send even what looks like a secret
        #[arg(long)]
        allow_secrets: bool,
    },
    /// Sync every 15 minutes while the app or `skillkeep watch` runs
    Auto {
        /// Sync only when you ask
        #[arg(long)]
        off: bool,
    },
}

#[derive(Debug, Args)]
pub struct SyncArgs {
    /// At each clash, keep this machine's version. The other goes to the archive
    #[arg(long, conflicts_with = "take_theirs")]
    pub keep_mine: bool,
    /// At each clash, take the remote's version. This machine's goes to the archive
    #[arg(long)]
    pub take_theirs: bool,
    /// Let in what the risk scan rates as a high risk
    #[arg(long)]
    pub accept_risk: bool,
}

#[derive(Debug, Args)]
pub struct MachineArgs {
    /// From now on, a sync neither sends nor changes this switch
    #[arg(long, conflicts_with_all = ["agent", "all_machines"])]
    this_machine: bool,
    /// Take back --this-machine, so that the next sync gives every machine this switch
    #[arg(long, conflicts_with = "agent")]
    all_machines: bool,
}

impl MachineArgs {
    /// Whether the switch is to be this machine's own, if the user has said.
    pub fn is_own(&self) -> Option<bool> {
        (self.this_machine || self.all_machines).then_some(self.this_machine)
    }
}
