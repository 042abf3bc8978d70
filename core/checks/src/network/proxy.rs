//! A SOCKS5 proxy on loopback. It connects to the very addresses that it judged, so DNS cannot change its answer.

use super::rule::Rule;
use std::{io, net::Ipv4Addr, sync::Arc, time::Duration};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;
use url::Host;

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const UNREACHABLE: u8 = 4;

pub struct Proxy {
    pub url: String,
    _accepting: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn start(rule: Arc<Rule>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("socks5://{}", listener.local_addr()?);
        let accepting = tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((client, _)) => drop(tokio::spawn(relay(client, rule.clone()))),
                    // Out of descriptors, most likely.
                    Err(_) => sleep(Duration::from_millis(100)).await,
                }
            }
        });
        Ok(Self { url, _accepting: AbortOnDropHandle::new(accepting) })
    }
}

async fn relay(mut client: TcpStream, rule: Arc<Rule>) -> io::Result<()> {
    client.read_u8().await?;
    read_counted(&mut client).await?;
    client.write_all(&[VERSION, 0]).await?;

    let (host, port) = read_destination(&mut client).await?;
    let server = async { TcpStream::connect(&rule.resolve(&host, port).await?[..]).await }.await;
    let code = match &server {
        Ok(_) => SUCCEEDED,
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => NOT_ALLOWED,
        Err(_) => UNREACHABLE,
    };
    client.write_all(&[VERSION, code, 0, 1, 0, 0, 0, 0, 0, 0]).await?;

    let mut server = server?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

async fn read_counted(client: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_destination(client: &mut (impl AsyncRead + Unpin)) -> io::Result<(Host, u16)> {
    let host = match client.read_u32().await?.to_be_bytes() {
        [VERSION, CONNECT, _, 1] => Host::Ipv4(client.read_u32().await?.into()),
        [VERSION, CONNECT, _, 4] => Host::Ipv6(client.read_u128().await?.into()),
        [VERSION, CONNECT, _, 3] => {
            let name = String::from_utf8(read_counted(client).await?).map_err(io::Error::other)?;
            name.parse().map(Host::Ipv6).or_else(|_| Host::parse(&name)).map_err(io::Error::other)?
        }
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    Ok((host, client.read_u16().await?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::executor::block_on;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn an_address_sent_as_a_name_is_read_as_the_address(ip: Ipv4Addr, port: u16, cut in 1..8_usize) {
            for name in [ip.to_string(), ip.to_bits().to_string(), format!("{:#x}", ip.to_bits())] {
                let request = [&[VERSION, CONNECT, 0, 3, name.len() as u8], name.as_bytes(), &port.to_be_bytes()].concat();
                prop_assert_eq!(block_on(read_destination(&mut &request[..])).unwrap(), (Host::Ipv4(ip), port));
                prop_assert!(block_on(read_destination(&mut &request[..request.len() - cut])).is_err());
            }
        }
    }
}
