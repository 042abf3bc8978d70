//! The options that reach a site which is not public. No error here quotes a value, which may be a key.

use crate::secrets::Masking;
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use kit_browser::{Access, Credentials, take_credentials};
use kit_util::http;
use serde::Deserialize;
use ts_rs::TS;
use url::{Position, Url};

/// Anything shorter is a setting, and masking it would blot out ordinary words.
const SHORTEST_KEY: usize = 6;

#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StagingOptions {
    /// Each as `Name: value`. They go to the test's origin only.
    pub header: Option<Vec<String>>,
    /// As `user:password`. They answer the challenges of the test's origin only.
    pub http_credentials: Option<String>,
    /// All of the browser's traffic goes through this.
    pub proxy: Option<String>,
    pub ignore_https_errors: Option<bool>,
}

#[derive(Clone, Default)]
pub struct Staging {
    pub access: Access,
    pub proxy: Option<String>,
}

fn read_header(line: &str) -> Result<(String, String), String> {
    let parts = line.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
    let valid = parts.filter(|(name, value)| http::header(name, value).is_ok());
    let (name, value) = valid.ok_or("--header must be one line such as \"X-Preview-Key: value\"")?;
    if ["host", "cookie", "content-length"].contains(&name.to_lowercase().as_str()) {
        return Err(format!("--header cannot set {name}, which the browser sets. For cookies, use --storage-state"));
    }
    Ok((name.into(), value.into()))
}

fn read_credentials(text: &str) -> Result<Credentials, &'static str> {
    let (user, password) = text.split_once(':').ok_or("--http-credentials must be user:password")?;
    Ok(Credentials { user: user.into(), password: password.into() })
}

fn read_proxy(text: &str) -> Result<(String, Option<Credentials>), &'static str> {
    let url = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") }).ok();
    let url = url.filter(|url| url.has_host() && ["http", "https", "socks4", "socks5"].contains(&url.scheme()));
    let mut url =
        url.ok_or("--proxy must be an address such as http://proxy.example.com:3128 or socks5://localhost:1080")?;
    match take_credentials(&mut url) {
        Some(_) if url.scheme().starts_with("socks") => Err("Chrome cannot sign in to a SOCKS proxy; use an HTTP one"),
        credentials => Ok((url[..Position::BeforePath].into(), credentials)),
    }
}

impl StagingOptions {
    /// Whether the test's origin is given something that no other may have.
    pub fn holds_keys(&self) -> bool {
        self.http_credentials.is_some() || self.header.as_ref().is_some_and(|headers| !headers.is_empty())
    }

    pub(crate) fn check(self) -> Result<Staging, String> {
        let (proxy, proxy_credentials) = self.proxy.as_deref().map(read_proxy).transpose()?.unzip();
        let access = Access {
            headers: self.header.iter().flatten().map(|line| read_header(line)).collect::<Result<_, _>>()?,
            credentials: self.http_credentials.as_deref().map(read_credentials).transpose()?,
            proxy_credentials: proxy_credentials.flatten(),
            ignores_https_errors: self.ignore_https_errors == Some(true),
        };
        Ok(Staging { access, proxy })
    }
}

impl Staging {
    pub(crate) fn mask(&self, masking: &Masking) {
        let Access { headers, credentials, proxy_credentials, .. } = &self.access;
        // The last word is the key in `Bearer <key>`.
        let keys = headers.iter().flat_map(|(_, value)| [value.as_str(), value.rsplit(' ').next().unwrap_or_default()]);
        keys.filter(|key| key.len() >= SHORTEST_KEY).for_each(|key| masking.add(key));
        for Credentials { user, password } in credentials.iter().chain(proxy_credentials) {
            masking.add(password);
            masking.add(&BASE64_STANDARD_NO_PAD.encode(format!("{user}:{password}")));
        }
    }
}
