//! `skillkeep scan`, `events`, `todos` and `history`

use serde_json::json;
use skillkeep_core::{Event, Outcome, Result};

use super::Context;
use crate::args::{EventsAction, TodosAction};
use crate::terminal::{Cell, DIM, PLAIN, cell, local_time, tilde};
use crate::{Exit, report};

pub fn scan(context: &Context) -> Result<Exit> {
    let Outcome::Done(done) = context.open()?.run_cycle(context.options)? else { return Ok(Exit::Undecided) };
    let exit = report::show(context.terminal, &done);
    if !context.terminal.json {
        context.terminal.table(done.events.iter().filter(|event| !event.acknowledged).map(event_row));
    }
    Ok(exit)
}

pub fn events(context: &Context, action: Option<EventsAction>, all: bool) -> Result<Exit> {
    let (mut events, terminal) = (context.open()?.events()?, context.terminal);
    events.retain(|event| all || !event.acknowledged);
    if let Some(EventsAction::Ack { ids, all }) = action {
        let ids = if all { events.into_iter().map(|event| event.id).collect() } else { ids };
        return context.change(|keep, options| keep.acknowledge(&ids, options));
    }
    terminal.json_or(&json!({ "events": events }), || {
        terminal.table(events.iter().map(event_row));
        if events.is_empty() {
            terminal.note("there are no new events; run `skillkeep scan` to look for changes");
        }
    });
    Ok(Exit::Done)
}

fn event_row(event: &Event) -> Vec<Cell> {
    let headline = if event.acknowledged {
        cell(DIM, format!("{} (acknowledged)", event.headline()))
    } else {
        cell(PLAIN, event.headline())
    };
    vec![cell(DIM, &event.id), cell(DIM, local_time(&event.timestamp)), headline]
}

pub fn todos(context: &Context, action: Option<TodosAction>) -> Result<Exit> {
    if let Some(TodosAction::Clear { ids }) = action {
        return context.change(|keep, options| keep.clean_up(&ids, options));
    }
    let (todos, terminal) = (context.open()?.todos()?, context.terminal);
    terminal.json_or(&json!({ "todos": todos }), || {
        for todo in &todos {
            terminal.line(PLAIN, format!("{} {}", todo.id, todo.message));
            terminal.line(DIM, format!("  {}", tilde(&todo.path)));
        }
        if todos.is_empty() {
            terminal.note("there is nothing to do");
        }
    });
    Ok(Exit::Done)
}

pub fn history(context: &Context) -> Result<Exit> {
    let (operations, terminal) = (context.open()?.history()?, context.terminal);
    terminal.json_or(&json!({ "operations": operations }), || {
        terminal.table(operations.iter().map(|operation| {
            let summary = if operation.undone_by.is_some() {
                cell(DIM, format!("{} (undone)", operation.summary))
            } else {
                cell(PLAIN, &operation.summary)
            };
            vec![cell(DIM, &operation.id), cell(DIM, local_time(&operation.timestamp)), summary]
        }));
        if operations.is_empty() {
            terminal.note("nothing has been changed yet");
        }
    });
    Ok(Exit::Done)
}
