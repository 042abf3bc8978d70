//! The certificate authorities that every TLS client of the engine trusts beside the system's.

use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use std::{env, fs, sync::LazyLock};

/// What Node trusts: Mozilla's roots, since a slim image has none, and those in `NODE_EXTRA_CA_CERTS`.
pub fn roots() -> &'static [CertificateDer<'static>] {
    static ROOTS: LazyLock<Vec<CertificateDer<'static>>> = LazyLock::new(|| {
        // Node has already warned of a file that it cannot read, and goes on without it.
        let extra = env::var_os("NODE_EXTRA_CA_CERTS").and_then(|path| fs::read(path).ok());
        bundled_and(&extra.unwrap_or_default())
    });
    &ROOTS
}

fn bundled_and(extra_pem: &[u8]) -> Vec<CertificateDer<'static>> {
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned().chain(roots_in(extra_pem)).collect()
}

/// Leaves out what is no certificate, since one such entry would make a client refuse the whole list.
pub fn roots_in(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    let certificates = CertificateDer::pem_slice_iter(pem).map_while(Result::ok);
    certificates.filter(|certificate| RootCertStore::empty().add(certificate.clone()).is_ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn public_authorities_need_no_file() {
        let name = b"ISRG Root X1";
        assert!(bundled_and(b"").iter().any(|root| root.windows(name.len()).any(|bytes| bytes == name)));
    }

    #[test]
    fn a_damaged_file_adds_nothing() {
        let begin = "-----BEGIN CERTIFICATE-----\n";
        for damaged in ["words".into(), format!("{begin}AAAA"), format!("{begin}AAAA\n-----END CERTIFICATE-----\n")] {
            assert_eq!(bundled_and(damaged.as_bytes()), bundled_and(b""));
        }
    }
}
