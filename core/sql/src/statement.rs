use crate::{Error, Result};
use kit_util::{json, text::clip};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub enum Param {
    Text(Option<String>),
    Integer(Option<i64>),
    /// TEXT in SQLite, JSONB in Postgres.
    Json(Option<String>),
    /// ISO 8601. TEXT in SQLite, TIMESTAMPTZ in Postgres.
    Time(String),
}

impl Param {
    pub fn json(value: Option<&impl Serialize>) -> Self {
        Self::Json(value.map(json::to_string))
    }

    pub fn time(time: impl ToString) -> Self {
        Self::Time(time.to_string())
    }
}

impl From<&str> for Param {
    fn from(text: &str) -> Self {
        Self::Text(Some(text.into()))
    }
}

impl From<String> for Param {
    fn from(text: String) -> Self {
        Self::Text(Some(text))
    }
}

impl From<Option<&str>> for Param {
    fn from(text: Option<&str>) -> Self {
        Self::Text(text.map(Into::into))
    }
}

impl From<i64> for Param {
    fn from(number: i64) -> Self {
        Self::Integer(Some(number))
    }
}

impl From<u64> for Param {
    fn from(number: u64) -> Self {
        Self::Integer(Some(number.try_into().unwrap_or(i64::MAX)))
    }
}

/// Users' data belongs in the parameters, never in the text.
pub struct Statement {
    pub(crate) sql: String,
    pub(crate) params: Vec<Param>,
}

impl Statement {
    pub fn new(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), params: Vec::new() }
    }

    /// Never the parameters.
    pub(crate) fn log(&self) {
        tracing::trace!(sql = ?clip(&self.sql, 120), "query");
    }

    pub fn bind(mut self, param: impl Into<Param>) -> Self {
        self.params.push(param.into());
        self
    }

    /// Appends text in which `$?` stands for this parameter.
    pub fn append(mut self, sql: &str, param: impl Into<Param>) -> Self {
        self.sql += &sql.replace("$?", &format!("${}", self.params.len() + 1));
        self.bind(param)
    }

    pub fn then(mut self, sql: &str) -> Self {
        self.sql += sql;
        self
    }

    pub fn insert<'a>(table: &str, columns: impl IntoIterator<Item = (&'a str, Param)>) -> Self {
        Self::insert_all(table, vec![columns.into_iter().collect()])
    }

    /// Every row has the columns of the first.
    pub fn insert_all(table: &str, rows: Vec<Vec<(&str, Param)>>) -> Self {
        let names: Vec<_> = rows.iter().take(1).flatten().map(|(name, _)| *name).collect();
        let params: Vec<_> = rows.into_iter().flatten().map(|(_, param)| param).collect();
        let places: Vec<_> = (1..=params.len()).map(|place| format!("${place}")).collect();
        let tuples: Vec<_> = places.chunks(names.len().max(1)).map(|row| row.join(", ")).collect();
        Self { sql: format!("INSERT INTO {table} ({}) VALUES ({})", names.join(", "), tuples.join("), (")), params }
    }
}

/// Columns by name. JSON and times are text, and NULL is absent.
pub struct Row(pub(crate) Map<String, Value>);

impl Row {
    pub fn optional_text(&self, column: &str) -> Option<String> {
        self.0.get(column)?.as_str().map(Into::into)
    }

    pub fn text(&self, column: &str) -> String {
        self.optional_text(column).unwrap_or_default()
    }

    pub fn number(&self, column: &str) -> Option<i64> {
        let value = self.0.get(column)?;
        value.as_i64().or_else(|| Some(value.as_f64()?.round() as i64))
    }

    pub fn count(&self, column: &str) -> u64 {
        self.number(column).unwrap_or(0).max(0) as u64
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        let Some(text) = self.0.get(column).and_then(Value::as_str) else { return Ok(None) };
        json::read_javascript(text).map_err(|why| Error::other(format!("a `{column}` value is damaged: {why}")))
    }
}

#[test]
fn parameters_are_numbered_in_order() {
    let row = |id: i64| vec![("id", id.into()), ("tag", "t".into())];
    let statement = Statement::insert_all("tags", vec![row(1), row(2)]).append(" RETURNING $?", 3_i64);
    assert_eq!(statement.sql, "INSERT INTO tags (id, tag) VALUES ($1, $2), ($3, $4) RETURNING $5");
    assert_eq!(statement.params.len(), 5);
}
