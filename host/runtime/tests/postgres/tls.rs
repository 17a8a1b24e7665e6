//! `sslmode` and `sslrootcert`, against a server that gets as far as the handshake.

use std::{
    io::{Read, Write},
    net::TcpListener,
    sync::Arc,
    thread,
};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, Stream, crypto::ring, pki_types::CertificateDer};
use tempfile::NamedTempFile;
use thinkdial_runtime::PostgresStore;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority() -> (Authority, NamedTempFile) {
    let mut params = CertificateParams::new(["127.0.0.1".into()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = Authority::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, authority.pem()).unwrap();
    (authority, file)
}

#[allow(deprecated, reason = "the store uses ring too")]
fn server_with(certificate: &CertificateDer<'static>, key: &KeyPair) -> Arc<ServerConfig> {
    let config =
        ServerConfig::builder_with_provider(ring::default_provider().into()).with_safe_default_protocol_versions();
    let key = key.serialize_der().try_into().unwrap();
    config.unwrap().with_no_client_auth().with_single_cert(vec![certificate.clone()], key).unwrap().into()
}

fn server_named(name: &str, authority: &Authority) -> Arc<ServerConfig> {
    let key = KeyPair::generate().unwrap();
    server_with(CertificateParams::new([name.into()]).unwrap().signed_by(&key, authority).unwrap().der(), &key)
}

/// Whether the store goes on to log in. A server without `tls` declines to use it.
fn logs_in(tls: Option<&Arc<ServerConfig>>, parameters: &str) -> bool {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ann@{}/db?{parameters}", listener.local_addr().unwrap());
    let (store, tls) = (PostgresStore::new(&url).unwrap(), tls.cloned());
    let server = thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.read_exact(&mut [0; 8]).unwrap();
        socket.write_all(if tls.is_some() { b"S" } else { b"N" }).unwrap();
        match tls {
            Some(tls) => Stream::new(&mut ServerConnection::new(tls).unwrap(), &mut socket).read_exact(&mut [0; 8]),
            None => socket.read_exact(&mut [0; 8]),
        }
    });
    thinkdial::session::SessionStore::get(&store, "a").unwrap_err();
    server.join().unwrap().is_ok()
}

#[test]
fn a_url_that_asks_for_tls_never_falls_back_to_plain_text() {
    let (_, file) = authority();
    assert!(logs_in(None, ""));
    assert!(!logs_in(None, "sslmode=require"));
    assert!(!logs_in(None, &format!("sslrootcert={}", file.path().display())));
}

#[test]
fn each_mode_checks_as_much_of_the_certificate_as_it_promises() {
    let ((ours, file), (theirs, _)) = (authority(), authority());
    let servers = [
        server_named("127.0.0.1", &ours),
        server_with(ours.der(), ours.key()),
        server_named("other.test", &ours),
        server_named("127.0.0.1", &theirs),
    ];
    let accepted = |parameters: &str| servers.each_ref().map(|server| logs_in(Some(server), parameters));
    let root = format!("sslrootcert={}", file.path().display());
    assert_eq!(accepted("sslmode=require"), [true; 4]);
    assert_eq!(accepted(&format!("sslmode=require&{root}")), [true, true, true, false]);
    assert_eq!(accepted(&format!("{root}&sslmode=verify-ca")), [true, true, true, false]);
    assert_eq!(accepted(&format!("sslmode=verify-full&{root}")), [true, true, false, false]);
}
