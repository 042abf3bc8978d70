//! The agent stores: memory, JSON files, SQLite and PostgreSQL.
//!
//! Owns how `kit-agent`'s records are laid out in files and tables. It may use `kit-agent`, `kit-sql` and `kit-util`.

mod files;
mod folder;
mod listing;
mod lists;
mod memory;
mod schema;
mod sql;
mod states;
mod tail;

pub use files::JsonFileStore;
pub use memory::MemoryStore;
pub use sql::SqlStore;
