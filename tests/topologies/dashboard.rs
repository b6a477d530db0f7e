//! The port with the page, the metrics and the health.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use tuplewire::Settings;
use tuplewire::topology::{Config, Running, Topology};
use tuplewire_tests::{address, assert_mentions, bolt, eventually, tracked};

use crate::observing::skewed_topology;

const NAME: &str = "</title><img src=x id=injected>\"\\";
const CAUSE: &str = "<script>document.title = 'injected'</script>";

fn request(address: &str, head: &str) -> String {
    let mut socket = eventually("the port", || TcpStream::connect(address).ok());
    write!(socket, "{head}\r\n\r\n").unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).map(|_| response).unwrap()
}

fn get(address: &str, path: &str) -> String {
    request(address, &format!("GET {path} HTTP/1.1\r\nHost: {address}"))
}

fn wait_for(address: &str, path: &str, text: &str) -> String {
    eventually(text, || Some(get(address, path)).filter(|response| response.contains(text)))
}

/// Its names and its errors are markup.
fn failing(address: &str) -> Running {
    let mut topology = Topology::builder(NAME);
    topology.spout("source", 1, |_| tracked(0..u64::MAX)).emits([NAME]);
    topology.bolt(NAME, 1, |_| bolt(|_, _| Err(CAUSE.into()))).fields("source", [NAME]);
    let settings = Settings::new().set("my.password", "sesame").unwrap();
    let config = Config::default().settings(settings).unwrap().secret("sesame").max_pending(1).dashboard(address);
    topology.build().unwrap().start_local(config).unwrap()
}

#[test]
fn names_and_errors_stay_text_and_no_secret_shows() {
    let address = address();
    let running = failing(&address);
    let page = wait_for(&address, "/", "&lt;script&gt;");
    assert_mentions(&page, ["default-src 'none'", "&lt;/title&gt;&lt;img", "http-equiv=\"refresh\""]);
    assert!(!get(&address, "/?paused").contains("http-equiv"));
    let metrics = wait_for(&address, "/metrics", "tuplewire_latency_seconds_count");
    let label = r#"component="</title><img src=x id=injected>\"\\",task="0",le="+Inf"} "#;
    assert_mentions(
        &metrics,
        ["# TYPE tuplewire_latency_seconds histogram", "# HELP tuplewire_failed_total Tuples", label],
    );
    assert!(!["<img", "<script", "sesame"].iter().any(|text| page.contains(text)) && !metrics.contains("sesame"));
    drop(running);
    assert!(TcpStream::connect(&address).is_err());
}

#[test]
fn a_host_is_healthy_only_with_its_peers() {
    let (hosts, port) = ([address(), address()], address());
    let config = |index| Config::default().cluster(&hosts, index).restarts(5);
    let _first = skewed_topology("slow").start_local(config(0).dashboard(&port)).unwrap();
    assert_mentions(get(&port, "/healthz"), ["503", "starting: not all workers have joined"]);
    let second = skewed_topology("slow").start_local(config(1)).unwrap();
    wait_for(&port, "/healthz", "200 OK");
    let metrics =
        wait_for(&port, "/metrics", "tuplewire_backlog{topology=\"clicks\",component=\"source\",task=\"0\"} 42");
    assert_eq!(metrics.matches("tuplewire_idle_microseconds_total{").count(), 4, "only its own tasks");
    drop(second);
    wait_for(&port, "/healthz", "503");
    wait_for(&port, "/", "starting the workers again");
}

#[test]
fn other_requests_are_refused_and_silent_ones_delay_nobody() {
    let address = address();
    let _running = failing(&address);
    let _silent: Vec<_> = (0..20).map(|_| eventually("the port", || TcpStream::connect(&address).ok())).collect();
    for (head, status) in [
        ("GET /healthz HTTP/1.1\r\nHost: somebody.example", "403"),
        ("POST / HTTP/1.1\r\nHost: LOCALHOST:1", "405"),
        ("GET /../secret HTTP/1.1\r\nHost: [::1]:1", "404"),
        ("\u{1} nonsense", "400"),
    ] {
        assert_mentions(request(&address, head), [&format!("HTTP/1.1 {status}")]);
    }
    let taken = skewed_topology("slow").run_local(Config::default().dashboard(&address)).unwrap_err();
    assert_mentions(taken, ["cannot serve the dashboard on", &address]);
}

/// What the browser has made of the page. It resolves no name, so it calls nobody else.
fn in_browser(address: &str, more: &[String]) -> String {
    let profile = tempfile::tempdir().unwrap();
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    browser.args(["--disable-component-update", "--disable-sync", "--dump-dom"]).args(more);
    browser.arg(format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}", address.split(':').next().unwrap()));
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", profile.path().display())).arg(format!("http://{address}/"));
    String::from_utf8(browser.output().unwrap().stdout).unwrap()
}

/// With `SCREENSHOT=FILE`, it makes the manual's picture.
#[test]
#[ignore = "needs `chromium`"]
fn a_browser_draws_the_bottleneck_and_takes_no_name_for_markup() {
    let (hostile, skewed) = (address(), address());
    let running = failing(&hostile);
    wait_for(&hostile, "/", "&lt;script&gt;");
    let page = in_browser(&hostile, &[]);
    assert_mentions(&page, ["<title>&lt;/title&gt;&lt;img src=x", "&lt;script&gt;document.title"]);
    assert!(!page.contains("<img") && !page.contains("<script"), "{page}");
    drop(running);

    let running = skewed_topology("look up").start_local(Config::default().workers(2).dashboard(&skewed)).unwrap();
    wait_for(&skewed, "/", "The keys are skewed");
    // The queues have filled by then.
    eventually("seven seconds", || (running.report().elapsed().as_secs() >= 7).then_some(()));
    let picture =
        std::env::var("SCREENSHOT").map(|file| [format!("--screenshot={file}"), "--window-size=1180,720".into()]);
    let page = in_browser(&skewed, picture.as_ref().map_or(&[], |arguments| arguments));
    let (_, marked) = page.split_once("class=\"node bottleneck\"").unwrap();
    assert_mentions(marked.split("</g>").next().unwrap(), [">look up</text>", "/s · tasks: 3"]);
    assert_eq!((page.matches("class=\"node").count(), page.matches("class=\"arrow").count()), (4, 3));
}
