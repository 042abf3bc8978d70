use crate::{Error, Result, Row, Server, Statement, postgres, sqlite};
use sqlx::{Postgres, Sqlite, SqlitePool};
use std::sync::Arc;

#[derive(Clone)]
pub enum Database {
    Sqlite(SqlitePool),
    Postgres(Arc<Server>),
}

pub enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

/// Runs on the engine's threads, so that no lock is held while the caller's thread is busy, or after it gives up.
pub async fn detached<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.map_err(Error::other)?
}

impl Database {
    /// Opens a file or `:memory:`. Missing folders are created.
    pub async fn sqlite(path: &str, wal: bool) -> Result<Self> {
        let opened = sqlite::open(path, wal).await;
        tracing::debug!(is_ok = opened.is_ok(), "opened SQLite");
        opened.map(Self::Sqlite)
    }

    /// Connects on first use. The error leaves out the URL, which may hold a password.
    pub fn postgres(url: &str) -> Result<Self> {
        Ok(Self::Postgres(Server::new(url)?.into()))
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub async fn query(&self, statement: Statement) -> Result<Vec<Row>> {
        statement.log();
        let database = self.clone();
        detached(async move {
            match &database {
                Self::Sqlite(pool) => sqlite::query(&mut *pool.acquire().await?, statement).await,
                Self::Postgres(server) => server.query(statement).await,
            }
        })
        .await
    }

    /// All of the statements take effect, or none.
    pub async fn atomically(&self, statements: Vec<Statement>) -> Result<()> {
        let database = self.clone();
        detached(async move {
            let mut transaction = database.begin().await?;
            for statement in statements {
                transaction.query(statement).await?;
            }
            transaction.commit().await
        })
        .await
    }

    pub async fn begin(&self) -> Result<Transaction> {
        Ok(match self {
            // A deferred transaction that turns to writing fails at once if another process is writing.
            Self::Sqlite(pool) => Transaction::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(server) => Transaction::Postgres(server.begin().await?),
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(server) => server.pool().close().await,
        }
    }
}

impl Transaction {
    pub async fn query(&mut self, statement: Statement) -> Result<Vec<Row>> {
        statement.log();
        match self {
            Self::Sqlite(transaction) => sqlite::query(transaction, statement).await,
            Self::Postgres(transaction) => postgres::query(transaction, statement).await,
        }
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(transaction) => transaction.commit().await?,
            Self::Postgres(transaction) => transaction.commit().await?,
        }
        Ok(())
    }

    /// Servers that start together take turns to change tables. In SQLite, every transaction has that lock.
    pub async fn lock_schema(&mut self) -> Result<()> {
        if let Self::Postgres(_) = self {
            self.query(Statement::new("SELECT 1 FROM pg_advisory_xact_lock(hashtext('runner-kit schema'))")).await?;
        }
        Ok(())
    }

    /// Applies the migrations that `table` does not list yet; the first is version 1. Statements end with `;`.
    pub async fn migrate(&mut self, table: &str, migrations: &[String]) -> Result<()> {
        self.lock_schema().await?;
        self.query(Statement::new(format!("CREATE TABLE IF NOT EXISTS {table} (version INTEGER PRIMARY KEY)"))).await?;
        let rows = self.query(Statement::new(format!("SELECT max(version) AS version FROM {table}"))).await?;
        let found = rows.first().and_then(|row| row.number("version")).unwrap_or(0) as usize;
        let newer = || Error::other(format!("its schema is version {found}, from a newer release than this one"));
        for (offset, migration) in migrations.get(found..).ok_or_else(newer)?.iter().enumerate() {
            let version = found + offset + 1;
            tracing::info!(table, version, "migrating");
            let record = format!("INSERT INTO {table} (version) VALUES ({version})");
            for sql in migration.split(';').filter(|sql| !sql.trim().is_empty()).chain([&*record]) {
                self.query(Statement::new(sql)).await?;
            }
        }
        Ok(())
    }
}
