//! The launcher's HTTP server.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use hyper::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::page::{Warning, page};
use super::samples::metrics_of;
use super::{Report, prometheus};
use crate::protocol::Phase;
use crate::threads::spawn;
use crate::{Error, ErrorKind};

const MAX_WARNINGS: usize = 20;
const MAX_WARNING_BYTES: usize = 4000;

/// Further ones wait until one ends, which each does within its timeout.
const MAX_CONNECTIONS: usize = 64;
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);

/// Dropping it closes the port.
pub(super) struct Dashboard {
    status: Arc<Mutex<Status>>,
    server: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

#[derive(Clone)]
struct Status {
    report: Arc<Report>,
    phase: Phase,
    warnings: VecDeque<Warning>,
}

impl Dashboard {
    pub fn start(address: &str, report: &Report) -> Result<Self, Error> {
        let address = address.trim();
        let address = address.parse::<u16>().map_or(address.to_owned(), |port| format!("127.0.0.1:{port}"));
        let failed = |why: io::Error| {
            Error::new(ErrorKind::Launch, format_args!("cannot serve the dashboard on {address}: {why}"))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let listener = TcpListener::bind(&address).and_then(|listener| {
            let _inside = runtime.enter();
            listener.set_nonblocking(true).and_then(|()| tokio::net::TcpListener::from_std(listener))
        });
        let status =
            Status { report: Arc::new(report.without_rows()), phase: Phase::Starting, warnings: VecDeque::new() };
        let (status, (stop, stopped)) = (Arc::new(Mutex::new(status)), oneshot::channel());
        runtime.spawn(serve(listener.map_err(failed)?, status.clone()));
        let thread = spawn("tuplewire dashboard", move || drop(runtime.block_on(stopped)))?;
        Ok(Self { status, server: Some((stop, thread)) })
    }

    pub fn show(&self, report: &Report, phase: Phase) {
        let mut status = self.status.lock();
        status.report = Arc::new(report.without_rows());
        status.phase = phase;
    }

    pub fn warn(&self, mut text: String) {
        text.truncate(text.floor_char_boundary(MAX_WARNING_BYTES));
        let warnings = &mut self.status.lock().warnings;
        warnings.truncate(MAX_WARNINGS - 1);
        warnings.push_front(Warning { time: SystemTime::now(), text });
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.server.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn serve(listener: tokio::net::TcpListener, status: Arc<Mutex<Status>>) {
    let is_on_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // The process may have run out of files.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let status = status.clone();
        let service = service_fn(move |request| {
            let status = status.lock().clone();
            std::future::ready(Ok::<_, Infallible>(respond(&request, &status, is_on_loopback)))
        });
        let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        tokio::spawn(async move {
            let _ = tokio::time::timeout(CONNECTION_TIMEOUT, connection).await;
            drop(place);
        });
    }
}

fn respond<B>(
    request: &Request<B>,
    Status { report, phase, warnings }: &Status,
    is_on_loopback: bool,
) -> Response<String> {
    const TEXT: &str = "text/plain; charset=utf-8";
    let (code, kind, body) = match request.uri().path() {
        _ if is_on_loopback && !names_this_machine(request) => {
            (StatusCode::FORBIDDEN, TEXT, "on loopback, ask for `localhost` or an IP address\n".to_owned())
        }
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (StatusCode::METHOD_NOT_ALLOWED, TEXT, "there is only GET\n".to_owned())
        }
        "/" => {
            let is_live = request.uri().query() != Some("paused");
            (StatusCode::OK, "text/html; charset=utf-8", page(report, *phase, warnings, is_live))
        }
        "/metrics" => (StatusCode::OK, prometheus::CONTENT_TYPE, prometheus::text_of(&metrics_of(report))),
        "/healthz" if *phase == Phase::Running => (StatusCode::OK, TEXT, format!("{phase}\n")),
        "/healthz" => (StatusCode::SERVICE_UNAVAILABLE, TEXT, format!("{phase}\n")),
        _ => (StatusCode::NOT_FOUND, TEXT, "there are /, /metrics and /healthz\n".to_owned()),
    };
    let response = Response::builder()
        .status(code)
        .header(CONTENT_TYPE, kind)
        .header(CACHE_CONTROL, "no-store")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'");
    response.body(body).expect("the headers are valid")
}

/// A web site can make its own name mean loopback, and a browser on this machine would then let it read the page.
fn names_this_machine<B>(request: &Request<B>) -> bool {
    request.headers().get(HOST).is_none_or(|host| {
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
            let host = authority.host().trim_matches(['[', ']']);
            host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
        })
    })
}
