//! The agent stores: memory, JSON files, SQLite and PostgreSQL.

mod files;
mod folder;
mod listing;
mod memory;
mod schema;
mod sql;

pub use files::JsonFileStore;
pub use memory::MemoryStore;
pub use sql::SqlStore;
