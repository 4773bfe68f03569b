//! `fnd-tools task`: opens a task's workspace, ticks its checklist and adds to its notes.

mod progress;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use self::progress::{Mark, NEW_CHECKLIST};
use super::failure::Status;
use super::file::write_whole;
use super::report::{row, say, yes_or_no};
use super::task_folder::{Origin, TaskFolder};
use super::{shopify, task_notes};
use crate::base::folders::readable_entries;
use crate::base::paths;
use crate::project::checklist::ChecklistRow;
use crate::project::workspace::{self, NOTES_FILE, PROGRESS_FILE};
use crate::project::{checkout, feature, local_folders, tickets};

/// The subcommands of `fnd-tools task`.
#[derive(clap::Subcommand)]
pub(super) enum Task {
    /// Create or continue a task, and print where it stands
    Open {
        /// A ticket's key, or a kebab-case slug [default: the branch's]
        work_id: Option<String>,
    },
    /// Mark a row of the checklist as done
    Tick {
        work_id: String,
        /// The row's name, or its start
        row: String,
        /// What shows it, such as a commit or a link
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        proof: Option<String>,
    },
    /// Mark rows as open again
    Untick {
        work_id: String,
        #[arg(required = true)]
        rows: Vec<String>,
    },
    /// Add a note
    Note {
        work_id: String,
        kind: NoteKind,
        /// [default: standard input]
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
    },
}

/// What a note is about.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum NoteKind {
    /// A choice, with its reason
    Decision,
    /// A question that nobody has answered
    Open,
    /// A fault that the developer accepts
    KnownLimit,
    /// A review's finding that the developer has set aside
    Waived,
    /// A change to the store's data, with the old value
    StoreChange,
    /// The very next action. It replaces the last one
    Next,
}

impl Task {
    pub(super) fn run(&self) -> Result<()> {
        let here = std::env::current_dir()?;
        let checkout_root = checkout::root_of(&here);
        match self {
            Self::Open { work_id: Some(work_id) } => open(checkout_root, work_id),
            Self::Open { work_id: None } => open(checkout_root, &work_id_of_branch(checkout_root)?),
            Self::Tick { work_id, row, proof } => {
                let proof = proof.as_deref().map(on_one_line).filter(|proof| !proof.is_empty());
                let mark = Mark::Done { proof: proof.as_deref() };
                mark_rows(&existing(checkout_root, work_id)?, std::slice::from_ref(row), &mark)
            }
            Self::Untick { work_id, rows } => mark_rows(&existing(checkout_root, work_id)?, rows, &Mark::Open),
            Self::Note { work_id, kind, text } => {
                let text = note_text(text.as_deref())?;
                add_note(&existing(checkout_root, work_id)?, *kind, &text)
            }
        }
    }
}

fn open(checkout_root: &Path, typed_id: &str) -> Result<()> {
    let work_id = usual_spelling(checkout_root, typed_id);
    let task = TaskFolder::open(checkout_root, &work_id)?;
    let checklist = checklist_of(&task)?;
    let scratch = task.path.join("tmp");
    std::fs::create_dir_all(&scratch).with_context(|| format!("cannot create {}", scratch.display()))?;

    say("work_id", &work_id);
    say("workspace", paths::slashed(&task.path));
    say("state", state_name(task.origin));
    say("screenshots", paths::slashed(&screenshots_folder(checkout_root, &work_id, &scratch)?));
    say("files", file_names(&task.path).join(" "));
    print_checklist(&checklist);
    for note in task.read(NOTES_FILE)?.lines().filter(|line| !line.trim().is_empty()) {
        say("note", note.trim_start_matches(['-', '*', ' ']));
    }
    shopify::print_setup_of_task(checkout_root, &work_id)
}

/// A ticket's key is written in capitals, so `shop-42` opens `SHOP-42` if that task exists.
fn usual_spelling(checkout_root: &Path, typed_id: &str) -> String {
    let in_capitals = typed_id.to_uppercase();
    let exists = |id: &str| workspace::task_folder(checkout_root, id).is_some();
    if exists(&in_capitals) && !exists(typed_id) { in_capitals } else { typed_id.to_owned() }
}

/// The branch's task, or else the ticket key in capitals that its name has.
fn work_id_of_branch(checkout_root: &Path) -> Result<String> {
    let branch = checkout::branch(checkout_root).unwrap_or_default();
    let key = tickets::ticket_keys(&branch).map(|(_, key)| key.to_owned()).find(|key| *key == key.to_uppercase());
    workspace::task_of_branch(checkout_root, &branch).or(key).ok_or_else(|| {
        let known: Vec<_> = workspace::all_tasks(checkout_root).into_keys().collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Status::Usage
            .because("no_work_id", format!("the branch names no task, so give a work id; tasks so far: {known}"))
    })
}

/// Opens a task that has a folder already. A mistyped id must not start a new task.
fn existing(checkout_root: &Path, typed_id: &str) -> Result<TaskFolder> {
    let work_id = usual_spelling(checkout_root, typed_id);
    if workspace::task_folder(checkout_root, &work_id).is_none() {
        return Err(Status::Refused.because("no_such_task", format!("there is no task `{work_id}`; open it first")));
    }
    TaskFolder::open(checkout_root, &work_id)
}

/// Reads the task's checklist, which is written first if the task has none.
fn checklist_of(task: &TaskFolder) -> Result<String> {
    let checklist = task.read(PROGRESS_FILE)?;
    // A hook may have made the file, for the block in which it keeps the model's own to-do list.
    let own_text =
        feature::BLOCK.split(&checklist).map_or(checklist.clone(), |[before, _, after]| [before, after].concat());
    if !own_text.trim().is_empty() {
        return Ok(checklist);
    }
    let checklist = format!("{NEW_CHECKLIST}{}", checklist.trim_start());
    write_whole(&task.path.join(PROGRESS_FILE), checklist.as_bytes())?;
    Ok(checklist)
}

fn state_name(origin: Origin) -> &'static str {
    match origin {
        Origin::New => "new",
        Origin::Existing => "existing",
        Origin::CarriedOver => "carried_over",
    }
}

/// Browser tools do not write through a worktree's link to the tasks, so there the screenshots need another folder.
fn screenshots_folder(checkout_root: &Path, work_id: &str, task_scratch: &Path) -> Result<PathBuf> {
    if paths::relative_within(checkout_root, task_scratch).is_some() {
        return Ok(task_scratch.to_owned());
    }
    let folder = local_folders::in_scratch(checkout_root, work_id).context("cannot create the scratch folder")?;
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn file_names(folder: &Path) -> Vec<String> {
    let files = readable_entries(folder).filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

fn print_checklist(checklist: &str) {
    for item in checklist.lines().filter_map(ChecklistRow::parse) {
        row(&[("done", yes_or_no(item.is_done)), ("row", item.text)]);
    }
}

fn mark_rows(task: &TaskFolder, names: &[String], mark: &Mark<'_>) -> Result<()> {
    let mut checklist = checklist_of(task)?;
    for name in names {
        checklist = progress::with_mark(&checklist, name, mark)?;
    }
    write_whole(&task.path.join(PROGRESS_FILE), checklist.as_bytes())?;
    print_checklist(&checklist);
    Ok(())
}

fn note_text(argument: Option<&str>) -> Result<String> {
    let text = match argument {
        Some(text) => on_one_line(text),
        None if io::stdin().is_terminal() => String::new(),
        None => on_one_line(&io::read_to_string(io::stdin())?),
    };
    if text.is_empty() {
        return Err(Status::Usage.because("empty_note", "give the note's text as an argument or on standard input"));
    }
    Ok(text)
}

fn add_note(task: &TaskFolder, kind: NoteKind, text: &str) -> Result<()> {
    let spelling = kind.to_possible_value().context("the kind has no name")?;
    if kind == NoteKind::Next {
        task_notes::replace(task, spelling.get_name(), text)?;
    } else {
        task_notes::add(task, spelling.get_name(), text)?;
    }
    say("note", format!("{}: {text}", spelling.get_name()));
    Ok(())
}

/// A line break would let a text add a row or a note of its own.
fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
