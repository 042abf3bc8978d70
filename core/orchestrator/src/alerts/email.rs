//! Alerts over SMTP.

use super::alert::{Alert, Refusal};
use crate::types::Fault;
use kit_util::{http, tls};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    address::Envelope,
    message::{Mailbox, header::ContentType},
    transport::smtp::{
        self,
        authentication::Credentials,
        client::{Certificate, Tls, TlsParameters},
        extension::ClientId,
    },
};
use percent_encoding::percent_decode_str;
use std::net::IpAddr;
use url::Url;

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

fn tls_for(host: &str) -> Result<TlsParameters, smtp::Error> {
    let mut roots = tls::roots().iter().map(|root| Certificate::from_der(root.to_vec()));
    roots.try_fold(TlsParameters::builder(host.into()), |it, root| Ok(it.add_root_certificate(root?)))?.build()
}

/// Mail leaves this machine encrypted, unless the address says `?tls=none`. Some relays refuse a greeting
/// that names no `domain`.
fn transport(server: &str, domain: &str) -> Result<AsyncSmtpTransport<Tokio1Executor>, String> {
    let invalid = || "must be smtp://user:password@host:port or smtps://…, with at most `?tls=none`".to_owned();
    let url = Url::parse(server).map_err(|_| invalid())?;
    let host = url.host_str().ok_or_else(invalid)?.trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    let secured = || tls_for(host).map_err(|error| error.to_string());
    let (tls, usual_port) = match (url.scheme(), url.query()) {
        ("smtps", None) => (Tls::Wrapper(secured()?), smtp::SUBMISSIONS_PORT),
        ("smtp", None) if !is_local => (Tls::Required(secured()?), smtp::SUBMISSION_PORT),
        ("smtp", None | Some("tls=none")) => (Tls::None, smtp::SMTP_PORT),
        _ => return Err(invalid()),
    };
    let builder = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host);
    let builder = builder.port(url.port().unwrap_or(usual_port)).tls(tls).hello_name(ClientId::Domain(domain.into()));
    let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Ok(match url.password() {
        Some(password) => builder.credentials(Credentials::new(plain(url.username()), plain(password))).build(),
        None => builder.build(),
    })
}

impl Mailer {
    pub fn new(server: &str, to: &[String], from: Option<&str>) -> Result<Self, Fault> {
        let mailbox =
            |key, text: &str| text.parse::<Mailbox>().map_err(|_| (key, format!("{text:?} is no email address")));
        let to = to.iter().map(|text| mailbox(".email", text)).collect::<Result<Vec<_>, _>>()?;
        let first = to.first().ok_or((".email", "must not be empty".into()))?;
        let from = from.map_or(Ok(first.clone()), |text| mailbox(".from", text))?;
        Ok(Self { transport: transport(server, from.email.domain()).map_err(|why| (".smtp", why))?, from, to })
    }

    pub async fn send(&self, alert: &Alert) -> Result<(), Refusal> {
        // Mail programs show one message for one id, however often it comes.
        let id = format!("<{}@{}>", alert.id, self.from.email.domain());
        let message = Message::builder().from(self.from.clone()).subject(alert.headline()).message_id(Some(id));
        let message = self.to.iter().cloned().fold(message, |message, to| message.to(to));
        let message = message.header(ContentType::TEXT_PLAIN).body(alert.text()).map_err(|error| error.to_string())?;
        let bytes = message.formatted();
        match self.transport.send_raw(message.envelope(), &bytes).await {
            Ok(_) => Ok(()),
            Err(_) if self.to.len() > 1 => self.send_to_each(&bytes).await,
            Err(error) => Err(format!("failed: {}", http::explain(&error)).into()),
        }
    }

    /// One address that the server refuses stops the message to all, and must not keep it from the others.
    async fn send_to_each(&self, message: &[u8]) -> Result<(), Refusal> {
        let mut refused = Vec::new();
        for Mailbox { email, .. } in &self.to {
            let envelope = Envelope::new(Some(self.from.email.clone()), vec![email.clone()]);
            let sent = self.transport.send_raw(&envelope.map_err(|error| error.to_string())?, message).await;
            refused.extend(sent.err().map(|error| (email, error)));
        }
        let Some((email, error)) = refused.first() else { return Ok(()) };
        let is_final = refused.len() < self.to.len() && refused.iter().all(|(_, error)| error.is_permanent());
        Err(Refusal { is_final, ..format!("failed for {email}: {}", http::explain(error)).into() })
    }
}

#[test]
fn a_servers_address_is_checked_and_never_quoted() {
    let good = ["smtp://127.0.0.1:1025", "smtps://ann:pw@mail.test", "smtp://mail.test?tls=none", "smtp://[::1]"];
    assert!(good.map(|it| transport(it, "a.test")).iter().all(Result::is_ok));
    for bad in ["mail.test:25", "https://ann:hunter2@mail.test", "smtp://ann:hunter2@mail.test?tls=maybe"] {
        assert!(transport(bad, "a.test").is_err_and(|why| !why.contains("hunter2")));
    }
}
