//! Reads `sslmode` and `sslrootcert` as libpq does.

use crate::{Error, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use kit_util::tls;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use std::{env, fs, path::PathBuf};
use url::Url;

/// The last of these parameters, else the variable. sqlx takes several spellings.
fn setting(url: &Url, names: &[&str], variable: &str) -> Option<String> {
    let given = url.query_pairs().filter(|(name, _)| names.contains(&name.as_ref())).last();
    given.map(|(_, value)| value.into_owned()).or_else(|| env::var(variable).ok()).filter(|value| !value.is_empty())
}

/// sqlx adds the system's own.
fn with_usual_roots(options: PgConnectOptions) -> PgConnectOptions {
    let as_pem =
        |der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));
    options.ssl_root_cert_from_pem(tls::roots().iter().map(as_pem).collect::<String>().into_bytes())
}

/// Gives the path back, so that the error can name it: sqlx's does not.
fn check_root_file(path: PathBuf) -> Result<PathBuf> {
    let unusable = |why: String| Error::other(format!("the root certificate file {} {why}", path.display()));
    let pem = fs::read(&path).map_err(|error| unusable(format!("cannot be read: {error}")))?;
    if tls::roots_in(&pem).is_empty() {
        return Err(unusable("holds no certificate".into()));
    }
    Ok(path)
}

pub fn configure(options: PgConnectOptions, url: &Url) -> Result<PgConnectOptions> {
    let root = setting(url, &["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT");
    let mode = options.get_ssl_mode();
    if root.as_deref() == Some("system") {
        // Anyone can get a certificate from a public authority, so only the name in it proves anything.
        let is_mode_given = setting(url, &["sslmode", "ssl-mode"], "PGSSLMODE").is_some();
        if is_mode_given && !matches!(mode, PgSslMode::VerifyFull) {
            return Err(Error::other("`sslrootcert=system` needs `sslmode=verify-full`, or no `sslmode`"));
        }
        return Ok(with_usual_roots(options.ssl_mode(PgSslMode::VerifyFull)));
    }

    let verifying_mode = match mode {
        PgSslMode::Disable | PgSslMode::Allow | PgSslMode::Prefer => return Ok(options),
        PgSslMode::Require | PgSslMode::VerifyCa => PgSslMode::VerifyCa,
        PgSslMode::VerifyFull => PgSslMode::VerifyFull,
    };
    // sqlx lets the variable hold the certificate itself.
    if let Some(pem) = root.as_ref().filter(|root| root.trim_start().starts_with("-----BEGIN")) {
        return Ok(options.ssl_mode(verifying_mode).ssl_root_cert_from_pem(pem.clone().into_bytes()));
    }
    let default_file = || Some(env::home_dir()?.join(".postgresql/root.crt")).filter(|path| path.exists());
    let file = root.map(PathBuf::from).or_else(default_file);
    if matches!(mode, PgSslMode::Require) && !file.as_ref().is_some_and(|path| path.exists()) {
        return Ok(options);
    }
    Ok(match file {
        Some(path) => options.ssl_mode(verifying_mode).ssl_root_cert(check_root_file(path)?),
        None => with_usual_roots(options),
    })
}
