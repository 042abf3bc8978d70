//! Statements in, rows of JSON values out.

use crate::{Error, Param, Result, Row, Statement, nul};
use chrono::{DateTime, Utc};
use kit_util::time::Timestamp;
use serde_json::{Map, Value, value::RawValue};
use sqlx::{AssertSqlSafe, Column, PgConnection, Row as _, TypeInfo, ValueRef, postgres::PgRow, types::Json};

pub async fn query(connection: &mut PgConnection, Statement { sql, params }: Statement) -> Result<Vec<Row>> {
    let mut query = sqlx::query(AssertSqlSafe(sql));
    for param in params {
        query = match param {
            Param::Text(text) => query.bind(text.as_deref().map(nul::hide)),
            Param::Integer(number) => query.bind(number),
            Param::Json(json) => {
                let raw = json.map(|json| RawValue::from_string(nul::hide_in_json(&json)));
                query.bind(raw.transpose().map_err(Error::other)?.map(Json))
            }
            Param::Time(time) => query.bind(DateTime::<Utc>::from(time.parse::<Timestamp>().map_err(Error::other)?)),
        };
    }
    query.fetch_all(connection).await?.iter().map(read).collect()
}

fn read(row: &PgRow) -> Result<Row> {
    let mut cells = Map::new();
    for (at, column) in row.columns().iter().enumerate() {
        let value: Value = match column.type_info().name() {
            _ if row.try_get_raw(at)?.is_null() => continue,
            "INT4" => row.try_get::<i32, _>(at)?.into(),
            "INT8" => row.try_get::<i64, _>(at)?.into(),
            "TEXT" | "VARCHAR" => nul::restore(row.try_get(at)?, "\0").into(),
            "JSONB" | "JSON" => nul::restore(row.try_get::<Json<&RawValue>, _>(at)?.get(), r"\u0000").into(),
            "TIMESTAMPTZ" => Timestamp::from(row.try_get::<DateTime<Utc>, _>(at)?).to_string().into(),
            // A column that the user added.
            _ => continue,
        };
        cells.insert(column.name().into(), value);
    }
    Ok(Row(cells))
}
