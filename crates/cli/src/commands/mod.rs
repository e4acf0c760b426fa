//! Each command calls core once and shows the result.

mod activity;
mod adepts;
mod agents;
mod approve;
mod archive;
mod authoring;
mod check;
mod choose;
mod config;
mod discover;
mod edits;
mod grid;
mod hash;
mod health;
mod hook;
mod import;
mod install;
mod library;
mod list;
mod mcp;
mod name_clashes;
mod overlaps;
mod presence;
mod profile;
mod project;
mod remote;
mod show;
mod sync;
mod tags;
mod trim;
mod update;
mod usage;
mod watch;

use std::cell::RefCell;
use std::path::PathBuf;

use clap::CommandFactory;
use skillkeep_core::{Host, Options, Outcome, Preferences, Result, Skillkeep};

use crate::args::{Cli, Command, OrganiseCommand, ProjectCommand};
use crate::terminal::Terminal;
use crate::{Exit, report, system};

/// What every command is run with.
struct Context<'a> {
    host: Host,
    library: Option<PathBuf>,
    options: Options,
    terminal: &'a Terminal,
    opened: RefCell<Vec<Skillkeep>>,
}

impl Context<'_> {
    fn open(&self) -> Result<Skillkeep> {
        Skillkeep::open(&self.host, self.library.as_deref())
            .inspect(|keep| self.opened.borrow_mut().push(keep.clone()))
    }

    /// Unlike `open`, it does not create the default library.
    fn open_existing(&self) -> Option<Skillkeep> {
        let default = Preferences::load(&self.host).ok()?.default_library(&self.host);
        (self.library.is_some() || default.exists()).then(|| self.open().ok())?
    }

    fn change(&self, change: impl Fn(&Skillkeep, Options) -> Result<Outcome>) -> Result<Exit> {
        let keep = self.open()?;
        report::with_consent(self.terminal, self.options, |options| change(&keep, options))
    }
}

pub fn run(cli: Cli, terminal: &Terminal) -> Result<Exit> {
    let mut options = Options::default();
    options.attended = terminal.can_ask();
    (options.dry_run, options.consent) = (cli.dry_run, cli.yes);
    let named = || std::env::var_os("SKILLKEEP_LIBRARY").filter(|value| !value.is_empty()).map(PathBuf::from);
    let library = cli.library.or_else(named);
    let context = Context { host: system::host()?, library, options, terminal, opened: RefCell::default() };
    let exit = dispatch(&context, cli.command);
    context
        .opened
        .take()
        .iter()
        .flat_map(Skillkeep::take_notices)
        .for_each(|notice| terminal.warning(notice));
    exit
}

fn dispatch(context: &Context, mut command: Command) -> Result<Exit> {
    let terminal = context.terminal;
    if let Command::Enable { ids, tag, .. } | Command::Disable { ids, tag, .. } = &mut command {
        ids.extend(tag.take().map(|tag| format!("tag:{tag}")));
    }
    match command {
        Command::Init { dir, default, setup_skill } => library::init(context, dir, default, setup_skill),
        Command::List { query, on, off, kinds, tags } => {
            list::run(context, &query, (on || off).then_some(on), &kinds, &tags)
        }
        Command::Show { id, file: None } => show::item(context, &id),
        Command::Show { id, file: Some(file) } => {
            show::document(context, &context.open()?.read_file(&id, &file)?)
        }
        Command::Open { id, file, reveal } => library::open(context, &id, file.as_deref(), reveal),
        Command::Enable { ids, machines, .. } if let Some(is_own) = machines.is_own() => {
            context.change(|keep, options| keep.set_own_switch(&ids, is_own, Some(true), options))
        }
        Command::Disable { ids, machines, .. } if let Some(is_own) = machines.is_own() => {
            context.change(|keep, options| keep.set_own_switch(&ids, is_own, Some(false), options))
        }
        Command::Enable { ids, agent: Some(agent), anyway: true, .. } => {
            library::allow(context, &ids, &agent)
        }
        Command::Enable { ids, agent: Some(agent), keep_limits: true, .. } => {
            context.change(|keep, options| keep.allow_for(&ids, &agent, false, options))
        }
        Command::Enable { ids, agent: Some(agent), .. } => {
            context.change(|keep, options| keep.enable_for(&ids, &agent, options))
        }
        Command::Enable { ids, with_dependencies, .. } => library::enable(context, &ids, with_dependencies),
        Command::Disable { ids, reason, agent: Some(agent), .. } => {
            context.change(|keep, options| keep.disable_for(&ids, &agent, reason.as_deref(), options))
        }
        Command::Disable { ids, reason, .. } => {
            context.change(|keep, options| keep.disable(&ids, reason.as_deref(), options))
        }
        Command::Agents { action, all } => agents::run(context, action, all),
        Command::Connect { agents } => agents::connect(context, &agents),
        Command::Disconnect { agents } => context.change(|keep, options| keep.disconnect(&agents, options)),
        Command::Mount { clean } => context.change(|keep, options| keep.mount(clean, options)),
        Command::Installs(command) => install::run(context, command),
        Command::Projects(ProjectCommand::Project { action }) => project::run(context, action),
        Command::Projects(ProjectCommand::Sync { project, check, accept }) => {
            sync::run(context, project.folder, check, &accept)
        }
        Command::Projects(ProjectCommand::Profile { action }) => profile::run(context, action),
        Command::Projects(ProjectCommand::Adepts { action, dir, project }) => {
            adepts::run(context, action, dir.or(project))
        }
        Command::Organise(command) => organise(context, command),
        Command::Machines(command) => remote::run(context, command),
        Command::Approve { ids, revoke: true } => {
            context.change(|keep, options| keep.revoke_approval(&ids, options))
        }
        Command::Approve { ids, .. } => approve::run(context, &ids),
        Command::Mcp { action } => mcp::run(context, action),
        Command::Hook { action } => hook::run(context, action),
        Command::Edits { action } => edits::run(context, action),
        Command::Watch => watch::run(context),
        Command::Scan => activity::scan(context),
        Command::Setup { id, bundle: true, .. } => {
            context.change(|keep, options| keep.create_bundle(&id, options))
        }
        Command::Setup { id, description, .. } => library::set_up(context, &id, description),
        Command::New { name, description } => authoring::new(context, &name, description),
        Command::Export { ids, to, name, version } => authoring::export(context, &ids, to, name, version),
        Command::Move { ids, bundle } => {
            context.change(|keep, options| keep.move_skills(&ids, &bundle, options))
        }
        Command::Rename { id, name } => context.change(|keep, options| keep.rename(&id, &name, options)),
        Command::Impact { id } => show::impact(context, &id),
        Command::Uninstall { ids, reason } => {
            context.change(|keep, options| keep.uninstall(&ids, reason.as_deref(), options))
        }
        Command::Archive { action } => archive::run(context, action),
        Command::Restore { id } => context.change(|keep, options| keep.restore(&id, options)),
        Command::Events { action, all } => activity::events(context, action, all),
        Command::Todos { action } => activity::todos(context, action),
        Command::History => activity::history(context),
        Command::Undo { operation } => {
            context.change(|keep, options| keep.undo(operation.as_deref(), options))
        }
        Command::Migrate { dir } => context.change(|keep, options| keep.migrate(dir.as_deref(), options)),
        Command::Check(arguments) => check::run(context, arguments),
        Command::Health { id } => health::run(context, id.as_deref()),
        Command::Hash { dir } => hash::run(context, &dir),
        Command::Config { action } => config::run(context, action),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillkeep", &mut script);
            let script = String::from_utf8_lossy(&script);
            terminal.json_or(&serde_json::json!({ "script": script }), || terminal.text(&script));
            Ok(Exit::Done)
        }
    }
}

fn organise(context: &Context, command: OrganiseCommand) -> Result<Exit> {
    match command {
        OrganiseCommand::Usage(arguments) => usage::run(context, &arguments),
        OrganiseCommand::Trim(arguments) => trim::run(context, arguments),
        OrganiseCommand::Overlaps => overlaps::run(context),
        OrganiseCommand::Manual { ids, off } => {
            context.change(|keep, options| keep.set_manual_only(&ids, !off, options))
        }
        OrganiseCommand::Tag { id: None, .. } => tags::list(context),
        OrganiseCommand::Tag { id: Some(id), tags } => {
            context.change(|keep, options| keep.tag(&[&id], &tags, options))
        }
        OrganiseCommand::Untag { id, tags } => {
            context.change(|keep, options| keep.untag(&[&id], &tags, options))
        }
        OrganiseCommand::Note { id, text, clear: false } if text.is_empty() => tags::show_note(context, &id),
        OrganiseCommand::Note { id, text, .. } => {
            context.change(|keep, options| keep.set_note(&id, &text.join(" "), options))
        }
    }
}
