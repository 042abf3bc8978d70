//! One way to query SQLite and PostgreSQL: `$1` parameters in, rows of JSON values out.
//!
//! Owns connections, transactions and the running of migrations, but no tables. It may use only `kit-util`.

mod database;
mod error;
mod nul;
mod postgres;
mod probe;
mod sqlite;
mod statement;

pub use database::{Database, Transaction, detached};
pub use error::{Error, Result};
pub use postgres::Server;
pub use probe::SharedProbe;
pub use statement::{Param, Row, Statement};

/// A busy process may have thousands of queries in line for a connection.
const ACQUIRE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);
