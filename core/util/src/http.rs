//! The process's HTTP clients. None follows a redirect to another origin, which could carry a key there.

use crate::tls;
use reqwest::{
    Certificate, Client, ClientBuilder, Response,
    header::{HeaderName, HeaderValue},
    redirect::{Action, Attempt, Policy},
};
use std::{
    error::Error,
    sync::LazyLock,
    time::{Duration, SystemTime},
};
use url::Url;

/// Node closes an idle connection after 5 s, and a request sent at that moment would be lost.
const PLAIN_IDLE: Duration = Duration::from_secs(4);
/// Anything shorter is a setting, and would blot out ordinary words.
const SHORTEST_SECRET: usize = 6;

fn build(configure: fn(ClientBuilder) -> ClientBuilder) -> Result<Client, String> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of the time")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder =
        Client::builder().redirect(Policy::none()).user_agent(concat!("runner-kit/", env!("CARGO_PKG_VERSION")));
    configure(builder).build().map_err(|error| explain(&error))
}

fn plain(builder: ClientBuilder) -> ClientBuilder {
    builder.tls_certs_only([]).no_proxy().pool_idle_timeout(PLAIN_IDLE)
}

fn secure(builder: ClientBuilder) -> ClientBuilder {
    builder.tls_certs_merge(tls::roots().iter().filter_map(|root| Certificate::from_der(root).ok()))
}

type SharedClient = LazyLock<Result<Client, String>>;

/// Plain HTTP has its own client, since loading the system's root certificates takes tens of milliseconds.
fn by_scheme(url: &Url, plain: &SharedClient, secure: &SharedClient) -> Result<Client, String> {
    match url.scheme() {
        "http" => (**plain).clone(),
        "https" => (**secure).clone(),
        _ => Err("the address must start with http:// or https://".into()),
    }
}

pub fn client_for(url: &Url) -> Result<Client, String> {
    static PLAIN: SharedClient = LazyLock::new(|| build(plain));
    static SECURE: SharedClient = LazyLock::new(|| build(secure));
    by_scheme(url, &PLAIN, &SECURE)
}

/// Only 307 and 308 keep a request's method and body.
fn follow_within_origin(attempt: Attempt) -> Action {
    let target = attempt.url().origin();
    if !matches!(attempt.status().as_u16(), 307 | 308) {
        attempt.stop()
    } else if attempt.previous().iter().any(|url| url.origin() != target) {
        attempt.error(format!("it leads to another origin, {}, and is not followed", target.ascii_serialization()))
    } else {
        Policy::default().redirect(attempt)
    }
}

/// As [`client_for`], but it follows a 307 or 308 that stays on the origin.
pub fn redirected_client_for(url: &Url) -> Result<Client, String> {
    static PLAIN: SharedClient = LazyLock::new(|| build(|it| plain(it).redirect(Policy::custom(follow_within_origin))));
    static SECURE: SharedClient =
        LazyLock::new(|| build(|it| secure(it).redirect(Policy::custom(follow_within_origin))));
    by_scheme(url, &PLAIN, &SECURE)
}

/// An error with its causes, which is where network libraries say what happened.
pub fn explain(error: &dyn Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| (*cause).source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// The error does not quote the value, which may be a key.
pub fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), String> {
    let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    parsed.ok_or_else(|| format!("the header {name:?} cannot be sent"))
}

/// Reads a `Retry-After` header, which holds seconds or a date.
pub fn retry_after(text: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    let seconds = text.trim().parse().ok().filter(|seconds: &f64| *seconds >= 0.0);
    let counted = seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    counted.or_else(|| httpdate::parse_http_date(text).ok().map(until))
}

/// A token as it may come from a file or a variable: with a line end after it, or empty.
pub fn token(given: Option<&str>) -> Option<String> {
    given.map(str::trim).filter(|token| !token.is_empty()).map(String::from)
}

/// Servers quote a rejected key back. Each word of a secret counts, as in `Bearer <key>`.
pub fn redact<'a>(message: String, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let words = secrets.into_iter().flat_map(|secret| secret.split(' ')).filter(|word| word.len() >= SHORTEST_SECRET);
    words.fold(message, |message, word| message.replace(word, "[redacted]"))
}

/// None if the body is over the limit.
pub async fn read_limited(mut response: Response, max_bytes: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > max_bytes {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
