use crate::{ACQUIRE_TIMEOUT, Error, Param, Result, Row, Statement};
use serde_json::{Map, Value};
use sqlx::{
    AssertSqlSafe, Column, Row as _, SqliteConnection, SqlitePool, TypeInfo, ValueRef,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow},
};
use std::{fs, path::Path, time::Duration};
use tokio::time::{Instant, sleep};

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: i32 = 5;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    // The higher bytes tell kinds of it apart.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

pub async fn open(path: &str, wal: bool) -> Result<SqlitePool> {
    let mut options = SqliteConnectOptions::new().foreign_keys(true).busy_timeout(BUSY_TIMEOUT);
    if path != ":memory:" {
        fs::create_dir_all(Path::new(path).parent().unwrap_or(Path::new(""))).map_err(Error::other)?;
        options = options.filename(path).create_if_missing(true);
    }
    if wal {
        options = options.journal_mode(SqliteJournalMode::Wal);
    }
    // One pinned connection: writers take turns anyway, and an in-memory database lives only as long as it.
    let pool = SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
    let pool = pool.test_before_acquire(false).acquire_timeout(ACQUIRE_TIMEOUT);
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match pool.clone().connect_with(options.clone()).await {
            // The switch to WAL ignores the busy timeout.
            Err(error) if is_busy(&error) && Instant::now() < deadline => {
                sleep(Duration::from_millis(20)).await;
            }
            opened => return Ok(opened?),
        }
    }
}

pub async fn query(connection: &mut SqliteConnection, Statement { sql, params }: Statement) -> Result<Vec<Row>> {
    let query = params.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, param| match param {
        Param::Text(text) | Param::Json(text) => query.bind(text),
        Param::Integer(number) => query.bind(number),
        Param::Time(time) => query.bind(time),
    });
    query.fetch_all(connection).await?.iter().map(read).collect()
}

fn read(row: &SqliteRow) -> Result<Row> {
    let mut cells = Map::new();
    for (at, column) in row.columns().iter().enumerate() {
        let raw = row.try_get_raw(at)?;
        let value: Value = match raw.type_info().name() {
            _ if raw.is_null() => continue,
            "INTEGER" => row.try_get::<i64, _>(at)?.into(),
            "REAL" => row.try_get::<f64, _>(at)?.into(),
            _ => String::from_utf8_lossy(row.try_get_unchecked(at)?).into(),
        };
        cells.insert(column.name().into(), value);
    }
    Ok(Row(cells))
}
