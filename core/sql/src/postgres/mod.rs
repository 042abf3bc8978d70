//! Connections to PostgreSQL, direct or through a pooler such as PgBouncer.
//!
//! A pooler may lend another session for each transaction. Behind one, nothing is left in a session: statements are
//! not kept prepared, and each runs inside a transaction, since sqlx prepares and executes in two round trips.

mod rows;
mod tls;

pub(crate) use rows::query;

use crate::{ACQUIRE_TIMEOUT, Error, Result, Row, SharedProbe, Statement};
use sqlx::{
    ConnectOptions, Connection, Executor, PgPool, Postgres, Row as _,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use std::{
    future::ready,
    io::ErrorKind,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};
use tokio::{
    sync::OnceCell,
    time::{sleep, timeout},
};
use url::Url;

/// How long a caller waits for the pool before it asks why.
const SLOW_ACQUIRE: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);
/// The server is starting or stopping.
const CANNOT_CONNECT_NOW: &str = "57P03";

pub struct Server {
    url: Url,
    pool: PgPool,
    is_direct: OnceCell<bool>,
    preload: Arc<OnceLock<Preload>>,
    connect_error: SharedProbe<Option<Arc<sqlx::Error>>>,
}

/// A query that each connection makes first. Connections from before `since` have not made it.
struct Preload {
    sql: &'static str,
    since: Instant,
}

impl Server {
    pub(crate) fn new(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(Error::other("the connection must be a postgres:// URL"));
        }
        let url =
            Url::parse(url).map_err(|error| Error::other(format!("the connection's URL is not valid: {error}")))?;
        // PgBouncer refuses `extra_float_digits`, which only concerns floats sent as text.
        let options = PgConnectOptions::from_url(&url)?.extra_float_digits(None);
        let preload = Arc::<OnceLock<Preload>>::default();
        Ok(Self {
            url,
            pool: pool_options(&preload).connect_lazy_with(options),
            is_direct: OnceCell::new(),
            preload,
            connect_error: SharedProbe::new(SLOW_ACQUIRE),
        })
    }
}

fn pool_options(preload: &Arc<OnceLock<Preload>>) -> PgPoolOptions {
    let (for_new, for_idle) = (preload.clone(), preload.clone());
    PgPoolOptions::new()
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .after_connect(move |connection, _| {
            let sql = for_new.get().map(|preload| preload.sql);
            Box::pin(async move {
                let Some(sql) = sql else { return Ok(()) };
                let mut transaction = connection.begin().await?;
                sqlx::query(sql).persistent(false).execute(&mut *transaction).await?;
                transaction.commit().await
            })
        })
        .before_acquire(move |_, connection| {
            let is_usable = for_idle.get().is_none_or(|preload| connection.age < preload.since.elapsed());
            Box::pin(ready(Ok(is_usable)))
        })
}

/// A session keeps the name that it started with. A pooler starts its own sessions, and renames them afterwards.
async fn starts_own_session(options: &PgConnectOptions) -> Result<bool> {
    const NAME: &str = "runner-kit probe";
    let mut connection = options.clone().application_name(NAME).connect().await?;
    let row = connection.fetch_optional("SELECT reset_val FROM pg_settings WHERE name = 'application_name'").await?;
    let _ = connection.close().await;
    Ok(row.is_some_and(|row| row.try_get::<&str, _>(0).is_ok_and(|name| name == NAME)))
}

fn is_down(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        sqlx::Error::Database(error) => error.code().is_some_and(|code| code == CANNOT_CONNECT_NOW),
        _ => false,
    }
}

fn no_connection() -> Error {
    Error::other(format!(
        "no connection was free in {ACQUIRE_TIMEOUT:?}: the server is down, or every connection is busy"
    ))
}

impl Server {
    /// For libraries that make their own queries, once one of ours has succeeded. They must use transactions.
    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// Whether a connection is one session of the server's. The first call settles how the pool connects.
    pub async fn is_direct(&self) -> Result<bool> {
        let settle = || async {
            let options = tls::configure(PgConnectOptions::clone(&self.pool.connect_options()), &self.url)?;
            let is_direct = starts_own_session(&options).await?;
            tracing::debug!(is_direct, "connected to PostgreSQL");
            self.pool.set_connect_options(if is_direct { options } else { options.statement_cache_capacity(0) });
            Ok(is_direct)
        };
        timeout(ACQUIRE_TIMEOUT, self.is_direct.get_or_try_init(settle)).await.map_err(|_| no_connection())?.copied()
    }

    /// Has every connection learn the types of this query's columns before it is used.
    ///
    /// sqlx looks up an extension's type when it first meets it, and so loses a statement that it does not keep.
    pub async fn preload_types(&self, sql: &'static str) -> Result<()> {
        if !self.is_direct().await? {
            self.preload.get_or_init(|| Preload { sql, since: Instant::now() });
        }
        Ok(())
    }

    pub(crate) async fn query(&self, statement: Statement) -> Result<Vec<Row>> {
        if self.is_direct().await? {
            return query(&mut *self.acquire().await?, statement).await;
        }
        let mut transaction = self.begin().await?;
        let rows = query(&mut transaction, statement).await?;
        transaction.commit().await?;
        Ok(rows)
    }

    pub(crate) async fn begin(&self) -> Result<sqlx::Transaction<'static, Postgres>> {
        self.is_direct().await?;
        Ok(sqlx::Transaction::begin(self.acquire().await?, None).await?)
    }

    async fn acquire(&self) -> Result<PoolConnection<Postgres>> {
        tokio::select! {
            biased;
            connection = self.pool.acquire() => connection.map_err(|error| match error {
                sqlx::Error::PoolTimedOut => no_connection(),
                error => error.into(),
            }),
            error = self.outage() => Err(error),
        }
    }

    /// Resolves once waiting is pointless. The pool meets a refusal by trying again, in silence, until its timeout.
    async fn outage(&self) -> Error {
        let try_connecting = || async {
            match timeout(PROBE_TIMEOUT, self.pool.connect_options().connect()).await.ok()? {
                Ok(connection) => connection.close().await.ok().and(None),
                Err(error) => Some(Arc::new(error)),
            }
        };
        loop {
            sleep(SLOW_ACQUIRE).await;
            let Some(error) = self.connect_error.ask(try_connecting).await else { continue };
            // A server that only has no room for one more still serves the connections that others will hand back.
            let is_alone = self.pool.size() as usize <= self.pool.num_idle() + 1;
            if is_alone || is_down(&error) {
                tracing::warn!(is_down = is_down(&error), "cannot connect to PostgreSQL");
                return Error::other(error);
            }
        }
    }
}
