//! `inspect --hex` takes bytes as programs print them, or says why it does not.

use std::io::Write;
use std::process::{Command, Stdio};

use tuplewire::Registry;

/// A message with one-digit bytes, bytes that print as text, and bytes that print as escapes.
const PAYLOAD: &[u8] = b"\x00\x02\x0bxi 0,]\n\r\t\\'\"\xff";

fn message() -> Vec<u8> {
    Registry::builder().build().unwrap().encode(PAYLOAD).unwrap()
}

fn each_byte(separator: &str, print: impl Fn(u8) -> String) -> String {
    message().into_iter().map(print).collect::<Vec<_>>().join(separator)
}

/// The payload that the command shows, or else its exit status and error.
fn inspect(arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, (i32, String)> {
    let lock = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tuplewire"));
    command.arg("inspect").arg("--lock").arg(lock.path()).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    if !output.status.success() {
        return Err((output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap()));
    }
    let document: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    Ok(hex::decode(document["value"]["hex"].as_str().unwrap()).unwrap())
}

#[track_caller]
fn assert_refused(arguments: &[&str], input: &[u8], cause: &str) {
    let (status, error) = inspect(arguments, input).unwrap_err();
    assert!(status == 2 && error.contains(cause), "{:?} gave {status}: {error}", String::from_utf8_lossy(input));
}

#[test]
fn every_usual_spelling_gives_the_same_bytes() {
    let message = message();
    let plain = hex::encode(&message);
    let in_groups = |digits: usize, separator: &str| {
        let groups: Vec<_> = plain.as_bytes().chunks(digits).map(String::from_utf8_lossy).collect();
        groups.join(separator)
    };
    let spellings = [
        plain.clone(),
        format!("\u{feff} 0X{}\r\n", plain.to_uppercase()),
        format!("\"{plain}\""),
        format!("\\x{plain}"),
        in_groups(4, " "),
        in_groups(8, "_"),
        in_groups(7, "\r\n"),
        in_groups(2, ":"),
        in_groups(2, "\u{a0}"),
        in_groups(2, "-").to_uppercase(),
        each_byte(" ", |byte| format!("{byte:#x}")),
        each_byte(" ", |byte| format!("{byte:x}")),
        each_byte(":", |byte| format!("{byte:x}")),
        each_byte("", |byte| format!("\\x{byte:02x}")),
        each_byte("", |byte| format!("\\x{byte:X}")),
        format!("'{}'", each_byte("", |byte| format!("\\x{byte:02x}"))),
        each_byte(" ", |byte| format!("\\x{byte:02x}")),
        format!("b'{plain}'"),
        format!("{message:x?}"),
        format!("{message:02X?}"),
        format!("{message:#x?}"),
        format!("vec![{}];", each_byte(", ", |byte| format!("{byte:#04x}"))),
        format!("&[{}]", each_byte(", ", |byte| format!("{byte:#04x}"))),
        format!("{{ {} }}", each_byte(",", |byte| format!("{byte:#x}"))),
        format!("[{}]", each_byte(", ", |byte| format!("'{byte:#x}'"))),
        format!("<Buffer {}>", in_groups(2, " ")),
        format!("b\"{}\"\n", message.escape_ascii()),
        format!("b'{}'", message.escape_ascii()).replace("\\\"", "\""),
        format!("bytearray(b'{}')", message.escape_ascii()),
        // How the bytes crate prints.
        format!("b\"{}\"", message.escape_ascii()).replace("\\x00", "\\0"),
    ];
    let wrong: Vec<_> =
        spellings.iter().filter(|text| inspect(&["--hex", text], b"").as_deref() != Ok(PAYLOAD)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for text in spellings {
        assert_eq!(inspect(&["--hex", "-"], text.as_bytes()).unwrap(), PAYLOAD, "{text}");
    }
}

#[test]
fn decimal_numbers_are_never_taken_for_hex() {
    let lists = [
        format!("{:?}", message()),
        each_byte(" ", |byte| byte.to_string()),
        each_byte(", ", |byte| byte.cast_signed().to_string()),
        format!("[{}]", each_byte(", ", |byte| byte.cast_signed().to_string())),
        "[161, 220]".to_owned(),
        "161\n220\n".to_owned(),
        "[11, 22]".to_owned(),
    ];
    for text in lists {
        assert_refused(&["--hex", "-"], text.as_bytes(), "decimal");
    }
}

#[test]
fn other_text_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 16] = [
        (b"a1d", "\"a1d\" has an odd number of digits"),
        (b"0xa1, 0x1dc, 0x101", "\"0x1dc\" has an odd number of digits"),
        (b"0xa1d 0xc01", "\"0xa1d\" has an odd number of digits"),
        (b"a1 dg", "'g' in \"dg\" is not a hex digit"),
        (b"a1 -5", "minus"),
        (b"00000000: a1dc 01d1  ....", "`xxd -p`"),
        (b"0000000 dca1 d101\n0000004", "`xxd -p`"),
        (br"\xa1\xdc12\x01", "b\"..\""),
        (br"\xa1\x15 \xc8", "b\"..\""),
        (br"b'\xa1\xdc", "closing quote"),
        (br"b'\xa1' b'\xdc'", "is no byte"),
        (br"b'\xa1\012'", "octal"),
        (br"b'\xa1\xd'", "two hex digits"),
        ("b'\\xa1é'".as_bytes(), "'é'"),
        (b"<Buffer a1 dc ... 20 more bytes>", "'.'"),
        (&message(), "leave out `--hex`"),
    ];
    for (text, cause) in cases {
        assert_refused(&["--hex", "-"], text, cause);
    }
    assert_eq!(inspect(&[], &message()).unwrap(), PAYLOAD);
}

#[test]
fn a_wordy_spelling_fits_the_size_limit_and_longer_text_is_not_cut_short() {
    let body = (PAYLOAD.len() + 1).to_string();
    let wordy = format!("{:#x?}", message()).replace('\n', "\r\n");
    assert_eq!(inspect(&["--hex", "-", "--max-size", &body], wordy.as_bytes()).unwrap(), PAYLOAD);

    let padded = " ".repeat(1000) + &wordy;
    assert_refused(&["--hex", "-", "--max-size", &body], padded.as_bytes(), "raise `--max-size`");
    assert_eq!(inspect(&["--hex", "-", "--max-size", "1000"], padded.as_bytes()).unwrap(), PAYLOAD);
}
