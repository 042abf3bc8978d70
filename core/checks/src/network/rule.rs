use super::addresses::{Allowance, is_loopback_host, is_public};
use std::{io, net::SocketAddr, time::Duration};
use tokio::{net::lookup_host, time::timeout};
use url::Host;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(5);

/// Allows public addresses, and the private ones that it lists.
#[derive(Default)]
pub struct Rule(pub Vec<Allowance>);

impl Rule {
    /// The addresses that may be connected to. One forbidden address among them forbids the host.
    pub async fn resolve(&self, host: &Host, port: u16) -> io::Result<Vec<SocketAddr>> {
        let addresses: Vec<SocketAddr> = match host {
            Host::Ipv4(ip) => vec![(*ip, port).into()],
            Host::Ipv6(ip) => vec![(*ip, port).into()],
            // Browsers send `*.localhost` to loopback whatever DNS says.
            Host::Domain(_) if is_loopback_host(host) => lookup_host(("localhost", port)).await?.collect(),
            Host::Domain(name) => timeout(LOOKUP_TIMEOUT, lookup_host((name.as_str(), port))).await??.collect(),
        };
        let is_allowed = |to: &SocketAddr| is_public(to.ip()) || self.0.iter().any(|entry| entry.covers(host, *to));
        if !addresses.iter().all(is_allowed) {
            tracing::info!(%host, port, "refused a private address");
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(addresses)
    }
}
