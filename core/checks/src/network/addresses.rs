//! Which addresses are public, and which an operator has allowed.

use ipnet::{IpNet, Ipv4Net};
use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    str::FromStr,
};
use url::Host;

const fn net(first: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::from_octets(first), prefix)
}

const NOT_PUBLIC: [Ipv4Net; 11] = [
    net([0, 0, 0, 0], 8),
    net([10, 0, 0, 0], 8),
    // Carrier-grade NAT, which overlay networks and some clouds' metadata services use too.
    net([100, 64, 0, 0], 10),
    net([127, 0, 0, 0], 8),
    // Azure's platform endpoint.
    net([168, 63, 129, 16], 32),
    net([169, 254, 0, 0], 16),
    net([172, 16, 0, 0], 12),
    net([192, 0, 0, 0], 24),
    net([192, 168, 0, 0], 16),
    net([198, 18, 0, 0], 15),
    // Multicast, reserved and broadcast.
    net([224, 0, 0, 0], 3),
];

pub fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => !NOT_PUBLIC.iter().any(|net| net.contains(&ip)),
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from((u32::from(high) << 16) | u32::from(low)).into())
            }
            // Teredo.
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

pub fn is_loopback_host(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.to_canonical().is_loopback(),
        Host::Domain(name) => name.as_ref().trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

/// One entry of `allowTargets`.
#[derive(Debug)]
pub enum Allowance {
    Range(IpNet),
    Host(Host, Option<u16>),
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        if let Ok(range) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range));
        }
        let with_port = entry.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((entry, None));
        let host = Host::parse(host).ok().filter(|_| !entry.contains('*'));
        host.map(|host| Self::Host(host, port))
            .ok_or_else(|| format!("`allowTargets`: {entry:?} is not a host, a host:port or a CIDR range"))
    }
}

impl Allowance {
    pub fn covers(&self, named: &Host, resolved: SocketAddr) -> bool {
        match self {
            Self::Range(range) => range.contains(&resolved.ip().to_canonical()),
            Self::Host(host, port) => host == named && port.is_none_or(|port| port == resolved.port()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn private_and_special_addresses_are_not_public() {
        let inward = "0.0.0.0 127.8.9.1 10.1.2.3 172.31.0.1 192.168.1.1 169.254.0.9 100.100.0.1 255.255.255.255 \
                      :: ::1 fe80::1 fd00::1 ff02::1 ::127.0.0.1 2001::1";
        for ip in inward.split_whitespace() {
            assert!(!is_public(ip.parse().unwrap()), "{ip}");
        }
        for ip in ["203.0.113.7", "172.32.0.1", "100.128.0.1", "2001:db8::1"] {
            assert!(is_public(ip.parse().unwrap()), "{ip}");
        }
    }

    #[test]
    fn an_allowance_covers_only_what_it_names() {
        let covers = |entry: &str, host: &str, to: &str| {
            entry.parse::<Allowance>().unwrap().covers(&Host::parse(host).unwrap(), to.parse().unwrap())
        };
        assert!(covers("10.0.0.0/8", "app.test", "10.2.0.1:80") && !covers("10.0.0.0/16", "app.test", "10.2.0.1:80"));
        assert!(covers("App.Test", "app.test", "10.2.0.1:80") && !covers("app.test", "my.app.test", "10.2.0.1:80"));
        assert!(covers("[::1]:81", "[::1]", "[::1]:81") && !covers("[::1]:81", "[::1]", "[::1]:80"));
        assert!(["10.0.0.0/33", "*.test", "http://app.test"].iter().all(|entry| entry.parse::<Allowance>().is_err()));
    }

    #[test]
    fn a_name_is_loopback_only_if_it_ends_in_localhost() {
        let is_loopback = |host: &str| is_loopback_host(&Host::parse(host).unwrap());
        assert!(["localhost", "app.localhost.", "127.9.0.1", "[::ffff:127.0.0.1]"].into_iter().all(is_loopback));
        assert!(!["localhost.test", "notlocalhost", "10.0.0.1"].into_iter().any(is_loopback));
    }

    proptest! {
        #[test]
        fn an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself(ip: Ipv4Addr) {
            let bits = u128::from(ip.to_bits());
            for wrapped in [(0xffff << 32) | bits, (0x64_ff9b << 96) | bits, (0x2002 << 112) | (bits << 80)] {
                prop_assert_eq!(is_public(IpAddr::V6(wrapped.into())), is_public(ip.into()));
            }
        }
    }
}
