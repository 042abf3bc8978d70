//! Keeps strangers' runs away from the host's private network.

mod addresses;
mod proxy;
mod rule;

use futures::{StreamExt, stream};
use rule::Rule;
use std::{collections::BTreeSet, io, sync::Arc};
use tokio::sync::OnceCell;
use url::{Host, Url};

pub use addresses::is_loopback_host;

const LOOKUPS_AT_ONCE: usize = 16;

/// Public addresses, and the private ones that were allowed by name.
#[derive(Default)]
pub struct Targets {
    rule: Arc<Rule>,
    proxy: OnceCell<proxy::Proxy>,
}

impl Targets {
    pub fn allowing(entries: &[String]) -> Result<Self, String> {
        let entries = entries.iter().flat_map(|list| list.split([',', ' '])).filter(|entry| !entry.is_empty());
        Ok(Self { rule: Rule(entries.map(str::parse).collect::<Result<_, _>>()?).into(), proxy: OnceCell::new() })
    }

    /// A host among these that is known to be off limits. One that does not resolve is left to the proxy.
    pub async fn find_forbidden(&self, urls: Vec<Url>) -> Option<Host> {
        let target = |url: &Url| Some((url.host()?.to_owned(), url.port_or_known_default()?));
        let targets: BTreeSet<_> = urls.iter().filter_map(target).collect();
        let judge = async |(host, port): (Host, u16)| {
            let refusal = self.rule.resolve(&host, port).await.err()?;
            (refusal.kind() == io::ErrorKind::PermissionDenied).then_some(host)
        };
        let judged: Vec<_> = targets.into_iter().map(judge).collect();
        let mut verdicts = stream::iter(judged).buffer_unordered(LOOKUPS_AT_ONCE);
        while let Some(verdict) = verdicts.next().await {
            if verdict.is_some() {
                return verdict;
            }
        }
        None
    }

    /// The address of a proxy that applies the rule to every connection.
    pub async fn proxy(&self) -> io::Result<String> {
        Ok(self.proxy.get_or_try_init(|| proxy::Proxy::start(self.rule.clone())).await?.url.clone())
    }
}
