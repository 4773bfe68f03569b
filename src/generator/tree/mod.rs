//! Files as values, and the only code that reads or writes whole folders.
//!
//! - Values: a [`Tree`] maps each [`RelPath`] to a [`File`] (`folder`, `path`, `file`, `bytes`).
//! - Reading: `walk` lists a source folder, without what git ignores (`ignore`), and `read` loads it.
//!   `checkout` undoes what git has changed on the way to the disk, and `git_program` runs the user's own git.
//! - Comparing: `survey` finds how the output folder differs from a tree, and `changes` decides what to do about it.
//!   `owned` lists the files that earlier builds wrote, which may be replaced or removed.
//! - Writing: `apply` carries out the changes of a build, and `journal` makes all changes of a bump or none.
//!   Both need a `lock`, and put single files in place with `write`.

mod apply;
mod bytes;
mod changes;
mod checkout;
mod file;
mod folder;
mod git_program;
mod ignore;
mod journal;
mod lock;
mod owned;
mod path;
mod read;
mod survey;
mod walk;
mod write;

pub(crate) use apply::write_new;
pub(crate) use changes::{Change, ChangeKind, Changes, Destination};
pub(crate) use checkout::{git_misses_modes, has_crlf, with_lf};
pub(crate) use file::{FINDER_FILE, File, Overlay, Writes};
pub(crate) use folder::{FileBelow, Tree, below, exists, is_folder, subtree};
pub(crate) use git_program::{GitProgram, has_git_entry_above, nul_separated};
pub(crate) use ignore::{ignored_among, ignored_output};
pub(crate) use journal::{JOURNAL, Journal, JournalScope};
pub(crate) use lock::Lock;
pub(crate) use owned::{OWNED_LIST, OwnedList};
pub(crate) use path::RelPath;
pub(crate) use read::{MAX_FILE_BYTES, SourceFiles, read_again, read_source};
pub(crate) use walk::{Filter, list_source};
pub(crate) use write::{clear_half_written, put_file, put_hard_link, replace_content, stdin_file};
