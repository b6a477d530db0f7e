use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::{Directory, lines, people};

/// The side that shows what is printed, and the side for the command.
fn terminal() -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, []).unwrap().into_string().unwrap();
    (screen.into(), File::options().write(true).open(path).unwrap())
}

#[test]
fn a_long_run_shows_its_progress() {
    let directory = Directory::with_lock();
    for (arguments, more) in [("cat", people([1])), ("encode --type Person", lines([1]))] {
        let (mut screen, device) = terminal();
        let mut child =
            directory.command(arguments).env("TERM", "xterm").stdout(Stdio::null()).stderr(device).spawn().unwrap();
        let watcher = std::thread::spawn(move || {
            let (mut shown, mut byte) = (Vec::new(), [0]);
            while !shown.ends_with(b"B read") && screen.read_exact(&mut byte).is_ok() {
                shown.extend(byte);
            }
            (shown, screen)
        });
        let (mut input, start) = (child.stdin.take().unwrap(), Instant::now());
        while !watcher.is_finished() && start.elapsed() < Duration::from_secs(60) {
            input.write_all(&more).unwrap();
        }
        drop(input);
        assert!(child.wait().unwrap().success());
        assert!(watcher.join().unwrap().0.ends_with(b"B read"), "{arguments}");
    }
}

#[test]
fn a_stream_is_not_written_to_a_terminal() {
    let (directory, (_screen, device)) = (Directory::with_lock(), terminal());
    let output = directory.command("encode").stdout(device).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("`-o`"));
}
