#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("The `store` ({place}) cannot be opened: {cause}")]
    Unopened { place: String, cause: Box<Self> },
    #[error("{0}")]
    Other(String),
}

impl Error {
    pub fn other(cause: impl ToString) -> Self {
        Self::Other(cause.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;
