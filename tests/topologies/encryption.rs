//! Two hosts on loopback that are told to encrypt.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tuplewire::Settings;
use tuplewire::topology::{Config, Error, ErrorKind, Report, Running, Topology};
use tuplewire_tests::{address, assert_mentions, eventually, relay};

/// Large enough to fill the sockets' buffers, and to take many TLS records.
fn text() -> String {
    "confidential ".repeat(300_000)
}

fn start(config: Config) -> Result<Running, Error> {
    let mut topology = Topology::builder("secret");
    topology.spout_of("source", [(text(),), ("short".to_owned(),)]).emits(["text"]);
    topology.bolt("relay", 1, |_| relay()).shuffle("source").emits(["text"]);
    topology.collect("relay");
    topology.build()?.start_local(config)
}

fn host(hosts: &[String], index: usize) -> Config {
    Config::default().cluster(hosts, index)
}

#[track_caller]
fn assert_whole(report: Result<Report, Error>) {
    assert!(report.unwrap().rows::<(&str,)>("relay").unwrap() == [(&*text(),), ("short",)]);
}

/// Runs both hosts through a proxy, which may flip a bit. Also returns what the first has sent.
fn through_proxy(configure: fn(Config) -> Config, flip_at: Option<usize>) -> ([Result<Report, Error>; 2], String) {
    let (hosts, hidden) = ([address(), address()], address());
    let proxy = TcpListener::bind(&hosts[0]).unwrap();
    let first = start(configure(host(&hosts, 0).listen(&hidden))).unwrap();
    let second = start(configure(host(&hosts, 1))).unwrap();
    let (mut to, _) = proxy.accept().unwrap();
    let mut from = eventually("the first host", || TcpStream::connect(&hidden).ok());
    let (mut back_from, mut back_to) = (to.try_clone().unwrap(), from.try_clone().unwrap());
    std::thread::spawn(move || (std::io::copy(&mut back_from, &mut back_to), back_to.shutdown(Shutdown::Write)));
    let (mut seen, mut buffer) = (Vec::new(), [0; 1000]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if let Some(byte) = flip_at.and_then(|at| buffer[..count].get_mut(at.checked_sub(seen.len())?)) {
            *byte ^= 1;
        }
        seen.extend(&buffer[..count]);
        let _ = to.write_all(&buffer[..count]);
    }
    let _ = to.shutdown(Shutdown::Write);
    ([first.wait(), second.wait()], String::from_utf8_lossy(&seen).into_owned())
}

#[test]
fn a_proxy_sees_the_tuples_only_without_encryption() {
    let ([first, _], seen) = through_proxy(|config| config, None);
    assert!(first.is_ok() && seen.contains("confidential") && seen.contains("relay"));
    let ([first, _], seen) = through_proxy(|config| config.encryption(true), None);
    assert_whole(first);
    assert!(seen.len() > 1 << 20 && !seen.contains("confidential") && !seen.contains("relay"));
}

#[test]
fn a_flipped_bit_ends_both_hosts() {
    let ([first, second], _) = through_proxy(|config| config.encryption(true), Some(100_000));
    assert!(first.is_err());
    assert_eq!(second.unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn a_host_that_will_not_encrypt_is_refused_and_one_that_may_does() {
    for refused_encrypts in [false, true] {
        let hosts = [address(), address()];
        let first = start(host(&hosts, 0).encryption(!refused_encrypts)).unwrap();
        let refusal = start(host(&hosts, 1).encryption(refused_encrypts)).unwrap().wait().unwrap_err();
        assert_mentions(refusal, ["only one of them encrypts", "`tuplewire.encryption`"]);
        let _second = start(host(&hosts, 1)).unwrap();
        assert_whole(first.wait());
    }
}

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

/// A certificate and its key.
fn certify(address: &str, authority: &CertifiedIssuer<'_, KeyPair>) -> [String; 2] {
    let (key, name) = (KeyPair::generate().unwrap(), address.split(':').next().unwrap().to_owned());
    [CertificateParams::new([name]).unwrap().signed_by(&key, authority).unwrap().pem(), key.serialize_pem()]
}

#[test]
fn with_certificates_each_end_must_have_one_of_the_authority() {
    let (hosts, ours, other) = ([address(), address()], authority(), authority());
    let with = |index, [chain, key]: [String; 2]| host(&hosts, index).certificates(chain, key, ours.pem());
    let refusal = |config: Config| start(config).unwrap().wait().unwrap_err();

    let misnamed = start(with(0, certify("elsewhere", &ours))).unwrap();
    assert_mentions(refusal(with(1, certify(&hosts[1], &ours))), ["cannot encrypt", "not valid for name"]);
    drop(misnamed);
    let first = start(with(0, certify(&hosts[0], &ours))).unwrap();
    assert_mentions(refusal(with(1, certify(&hosts[1], &other))), ["cannot encrypt", "alert"]);
    assert_mentions(refusal(host(&hosts, 1).encryption(true)), ["only one of them has certificates"]);

    // As an editor on Windows saves them.
    let (directory, [chain, key]) = (tempfile::tempdir().unwrap(), certify(&hosts[1], &ours));
    let mut settings = Settings::new();
    for (name, text) in [("certificate", chain), ("key", key), ("ca", ours.pem())] {
        let path = directory.path().join(name);
        std::fs::write(&path, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).unwrap();
        settings = settings.set(&format!("tuplewire.{name}_file"), path.display()).unwrap();
    }
    let _second = start(host(&hosts, 1).settings(settings).unwrap()).unwrap();
    assert_whole(first.wait());
}

#[test]
fn a_key_that_cannot_be_used_is_named_and_not_shown() {
    let (hosts, authority) = ([address(), address()], authority());
    let [chain, key] = certify(&hosts[0], &authority);
    let secret_line = key.lines().nth(1).unwrap();
    for (chain, key, problem) in [
        (&key, &key, "the certificate file is not"),
        (&chain, &key.replace("-----\n", " "), "the key file has no"),
        (&chain, &KeyPair::generate().unwrap().serialize_pem(), "KeyMismatch"),
    ] {
        let config = host(&hosts, 0).certificates(chain, key, authority.pem()).connect_timeout(Duration::from_secs(5));
        let error = start(config).unwrap().wait().unwrap_err().to_string();
        assert!(error.contains(problem) && !error.contains(secret_line), "{error}");
    }
    assert!(!format!("{:?}", Config::default().certificates(chain, &key, "")).contains(secret_line));
}
