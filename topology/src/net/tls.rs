//! TLS 1.3 for one link, by rustls.
//!
//! Without certificates, the accepting end shows a key that it has just made, and the dialer takes any. That alone would
//! let somebody sit between them. So their proofs of the secret cover [`Session::binding`], which differs if one does.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring as backend, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::{AlwaysResolvesServerRawPublicKeys, WebPkiClientVerifier};
use rustls::sign::CertifiedKey;
use rustls::{
    ClientConfig, ClientConnection, Connection, DigitallySignedStruct, RootCertStore, ServerConfig, ServerConnection,
    SignatureScheme,
};

use crate::config::Certificates;
use crate::{Error, Result};

const READ_BYTES: usize = 64 << 10;

pub(crate) struct Tls {
    client: Arc<ClientConfig>,
    server: Arc<ServerConfig>,
}

impl Tls {
    pub fn new(certificates: Option<&Certificates>) -> Result<Self, Error> {
        #[expect(deprecated, reason = "it is not post-quantum, but the other backend takes far longer to build")]
        let mut provider = backend::default_provider();
        // It is the quickest where the processor has instructions for AES.
        provider.cipher_suites = vec![backend::cipher_suite::TLS13_AES_128_GCM_SHA256];
        let configs = match certificates {
            Some(certificates) => with_certificates(Arc::new(provider), certificates),
            None => with_new_key(Arc::new(provider)),
        };
        let (mut client, mut server) =
            configs.map_err(|why| Error::config(format_args!("cannot set up TLS: {why}")))?;
        client.enable_sni = false;
        server.send_tls13_tickets = 0;
        Ok(Self { client: Arc::new(client), server: Arc::new(server) })
    }

    /// `dialed` is the `host:port` of the other end, if this one has dialed.
    pub fn start(&self, socket: &mut (impl Read + Write), dialed: Option<&str>) -> io::Result<Session> {
        let connection = match dialed {
            Some(address) => ClientConnection::new(self.client.clone(), name_in(address)).map(Connection::from),
            None => ServerConnection::new(self.server.clone()).map(Connection::from),
        };
        let mut connection = connection.map_err(invalid)?;
        connection.set_buffer_limit(None);
        while connection.is_handshaking() {
            connection.complete_io(socket)?;
        }
        let binding = connection.export_keying_material([0; 32], b"EXPORTER-tuplewire", None).map_err(invalid)?;
        let received = Received { buffer: vec![0; READ_BYTES], unread: 0..0 };
        Ok(Session { connection: Mutex::new(connection), received: Mutex::new(received), binding })
    }
}

/// A host that no certificate could name gets a name that none has.
fn name_in(address: &str) -> ServerName<'static> {
    let host = address.rsplit_once(':').map_or(address, |(host, _)| host).trim_matches(['[', ']']);
    ServerName::try_from(host.to_owned()).unwrap_or(std::net::Ipv4Addr::UNSPECIFIED.into())
}

fn invalid(error: rustls::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

fn with_certificates(provider: Arc<CryptoProvider>, pem: &Certificates) -> Result<(ClientConfig, ServerConfig)> {
    let parse = |text: &str, what: &str| {
        let all = CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        all.filter(|all| !all.is_empty()).ok_or_else(|| format!("the {what} file is not a list of certificates in PEM"))
    };
    let chain = parse(&pem.chain, "certificate")?;
    // The parser's own error may quote the key.
    let key =
        PrivateKeyDer::from_pem_slice(&pem.key.0).map_err(|_| "the key file has no unencrypted private key in PEM")?;
    let mut roots = RootCertStore::empty();
    for authority in parse(&pem.authorities, "CA")? {
        roots.add(authority)?;
    }
    let client = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots.clone())
        .with_client_auth_cert(chain.clone(), key.clone_key())?;
    let server = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider).build()?)
        .with_single_cert(chain, key)?;
    Ok((client, server))
}

fn with_new_key(provider: Arc<CryptoProvider>) -> Result<(ClientConfig, ServerConfig)> {
    let document = ring::signature::Ed25519KeyPair::generate_pkcs8(&ring::rand::SystemRandom::new());
    let document = document.map_err(|_| "the system has no random numbers")?;
    let key = backend::sign::any_eddsa_type(&PrivatePkcs8KeyDer::from(document.as_ref()))?;
    let public = CertificateDer::from(key.public_key().ok_or("the key has no public part")?.to_vec());
    let client = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyKey(provider.clone())))
        .with_no_client_auth();
    let resolver = AlwaysResolvesServerRawPublicKeys::new(Arc::new(CertifiedKey::new(vec![public], key)));
    let server = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(resolver));
    Ok((client, server))
}

/// Takes any key whose owner signs with it.
#[derive(Debug)]
struct AnyKey(Arc<CryptoProvider>);

impl ServerCertVerifier for AnyKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        key: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let algorithms = &self.0.signature_verification_algorithms;
        verify_tls13_signature_with_raw_key(message, &key.as_ref().into(), signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}

/// One thread may read while others seal. Nobody waits for the socket with the connection locked.
pub(crate) struct Session {
    connection: Mutex<Connection>,
    received: Mutex<Received>,
    binding: [u8; 32],
}

struct Received {
    buffer: Vec<u8>,
    /// The part of it that rustls has not taken yet.
    unread: Range<usize>,
}

impl Session {
    /// Bytes that both ends of this session know, and those of no other.
    pub fn binding(&self) -> &[u8] {
        &self.binding
    }

    /// Appends the encrypted form of `parts`. What it gives must be sent in the order of the calls.
    pub fn seal(&self, parts: [&[u8]; 2], sealed: &mut Vec<u8>) -> io::Result<()> {
        let mut connection = self.connection.lock();
        if connection.writer().write_vectored(&parts.map(io::IoSlice::new))? < parts[0].len() + parts[1].len() {
            return Err(io::ErrorKind::WriteZero.into());
        }
        while connection.wants_write() {
            connection.write_tls(sealed)?;
        }
        Ok(())
    }

    /// Bytes that are not the other end's give an error of the kind `InvalidData`.
    pub fn read(&self, mut socket: impl Read, plain: &mut [u8]) -> io::Result<usize> {
        let Received { buffer, unread } = &mut *self.received.lock();
        loop {
            let mut connection = self.connection.lock();
            match connection.reader().read(plain) {
                Err(why) if why.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            if unread.start < unread.end {
                unread.start += connection.read_tls(&mut &buffer[unread.clone()])?;
                connection.process_new_packets().map_err(invalid)?;
                continue;
            }
            drop(connection);
            *unread = 0..socket.read(buffer)?;
            if unread.end == 0 {
                return Ok(0);
            }
        }
    }
}
