//! TLS, with the meanings that libpq gives to `sslmode` and `sslrootcert`.

use std::sync::Arc;

use rustls::{
    ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::fault::Fault;

/// How much of the server's certificate is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Check {
    Nothing,
    Issuer,
    IssuerAndName,
}

/// Whether to use TLS, and how, for a URL's `sslmode` and `sslrootcert`.
pub(super) fn configure(mode: Option<&str>, root_file: Option<&str>) -> Result<(SslMode, MakeRustlsConnect), Fault> {
    let (mode, check) = match (mode, root_file) {
        (Some("disable"), _) => (SslMode::Disable, Check::Nothing),
        (None | Some("allow" | "prefer"), None) => (SslMode::Prefer, Check::Nothing),
        (Some("require"), None) => (SslMode::Require, Check::Nothing),
        // Anyone can have a certificate from a public authority, so only its name proves anything.
        (Some("verify-full"), _) | (Some("verify-ca"), None) => (SslMode::Require, Check::IssuerAndName),
        (None | Some("allow" | "prefer" | "require" | "verify-ca"), Some(file)) => {
            (SslMode::Require, if file == "system" { Check::IssuerAndName } else { Check::Issuer })
        }
        _ => return Err(Fault::BadSslMode),
    };
    let provider = Arc::new(crate::http::cryptography());
    let trusted = if check == Check::Nothing { Vec::new() } else { read_roots(root_file).ok_or(Fault::NoRoots)? };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    let verifier = Verifier { check, trusted, roots, algorithms: provider.signature_verification_algorithms };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((mode, MakeRustlsConnect::new(config)))
}

fn read_roots(file: Option<&str>) -> Option<Vec<CertificateDer<'static>>> {
    let certificates = match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file).ok()?.collect::<Result<_, _>>().ok()?,
    };
    (!certificates.is_empty()).then_some(certificates)
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed certificate that is itself trusted has no chain to follow.
        if self.check != Check::Nothing && !self.trusted.contains(certificate) {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, chain, now, self.algorithms.all)?;
        }
        if self.check == Check::IssuerAndName {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
