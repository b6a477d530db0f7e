//! A program of the first release, which chose codecs for types that are built in now. That release wrote `codec.lock`
//! and these messages. Never change them.

use std::ffi::{CString, OsString};
use std::net::Ipv4Addr;
use std::ops::{Bound, RangeFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use tuplewire::check::{Check, LockMode};
use tuplewire::{Codec, CodecFor, Error, Reader, Registry, Result, Value, Writer};

struct CText;

#[tuplewire::codec]
impl CodecFor<CString> for CText {
    fn encode(text: &CString, out: &mut Writer) -> Result<()> {
        out.put(text.as_bytes())
    }

    fn decode(input: &mut Reader) -> Result<CString> {
        CString::new(input.get::<&[u8]>()?).map_err(Error::custom)
    }
}

struct Day;

#[tuplewire::codec]
impl CodecFor<chrono::Weekday> for Day {
    fn encode(day: &chrono::Weekday, out: &mut Writer) -> Result<()> {
        out.put(&day.to_string())
    }

    fn decode(input: &mut Reader) -> Result<chrono::Weekday> {
        input.get::<&str>()?.parse().map_err(Error::custom)
    }
}

tuplewire::fallback!(Bound<u32>);
tuplewire::fallback!(Box<Path>);

#[derive(Codec, Debug)]
struct Job {
    #[codec(with = CText)]
    program: CString,
    #[codec(serde)]
    retries: RangeFrom<u8>,
    #[codec(skip)]
    _log: Mutex<Vec<String>>,
}

/// Of these fields, only `plain` had a codec.
#[derive(Debug)]
struct Counter {
    plain: std::borrow::Cow<'static, Path>,
    hits: Vec<AtomicU32>,
    peer: Mutex<Ipv4Addr>,
    file: Box<Path>,
    owner: OsString,
    link: url::Url,
    tags: hashbrown::HashSet<u8>,
}

impl PartialEq for Counter {
    fn eq(&self, other: &Self) -> bool {
        format!("{self:?}") == format!("{other:?}")
    }
}

struct CounterCodec;

#[tuplewire::codec(carries(plain, hits, peer, file, owner, link, tags))]
impl CodecFor<Counter> for CounterCodec {
    fn encode(counter: &Counter, out: &mut Writer) -> Result<()> {
        out.put(&counter.plain)?;
        out.put(&Vec::from_iter(counter.hits.iter().map(|hits| hits.load(Ordering::Relaxed))))?;
        out.put(&*counter.peer.lock().unwrap())?;
        out.put(&(&*counter.file, Path::new(&counter.owner), counter.link.as_str()))?;
        out.put(&Vec::from_iter(&counter.tags))
    }

    fn decode(input: &mut Reader) -> Result<Counter> {
        Ok(Counter {
            plain: input.get()?,
            hits: input.get::<Vec<u32>>()?.into_iter().map(AtomicU32::new).collect(),
            peer: Mutex::new(input.get()?),
            file: input.get::<PathBuf>()?.into(),
            owner: input.get::<PathBuf>()?.into(),
            link: input.get::<&str>()?.parse().map_err(Error::custom)?,
            tags: input.get::<Vec<u8>>()?.into_iter().collect(),
        })
    }
}

fn counter() -> Counter {
    Counter {
        plain: Path::new("p").into(),
        hits: vec![300.into()],
        peer: Ipv4Addr::LOCALHOST.into(),
        file: Path::new("f").into(),
        owner: "o".into(),
        link: "x:y".parse().unwrap(),
        tags: [7].into(),
    }
}

fn registry() -> Registry {
    let builder = Registry::builder().linked().register_with::<Counter, CounterCodec>();
    builder.register_with::<CString, CText>().register_with_as::<_, Day>("chrono.Weekday").build().unwrap()
}

#[test]
fn chosen_codecs_keep_their_messages() {
    #[track_caller]
    fn assert_golden<T: std::fmt::Debug + Send + 'static>(value: T, message: &str) {
        let (registry, shown) = (registry(), format!("{value:?}"));
        let message = message.replace(' ', "");
        assert_eq!(hex::encode(registry.encode_any(&Value::new(value)).unwrap()), message);
        let read = registry.decode_any(&hex::decode(message).unwrap()).unwrap();
        assert_eq!(format!("{:?}", read.downcast_ref::<T>().unwrap()), shown);
    }
    assert_golden(c"ab".to_owned(), "a1774334b8ad9b064227 0103026162");
    assert_golden(chrono::Weekday::Tue, "a147b7ca69f2bbb12bc0 010403547565");
    assert_golden(Bound::Included(300u32), "a1ae08898b0a56800d38 0301ac02");
    assert_golden(Box::<Path>::from(Path::new("a")), "a12204a87d56dc3cd304 020161");
    assert_golden(
        Job { program: c"ls".into(), retries: 3.., _log: Mutex::default() },
        "a1d07a711c3b92e21d4d 0103026c730103",
    );
    assert_golden(counter(), "a14f00584a3c418193be 0113017001ac027f0000010166016f03783a790107");
}

#[test]
fn chosen_codecs_keep_their_lock_file_green() {
    Check::new(&registry())
        .samples([c"ab".to_owned()])
        .samples([chrono::Weekday::Tue])
        .samples([Bound::Included(300u32)])
        .samples([Box::<Path>::from(Path::new("a"))])
        .samples([3u8..])
        .samples([counter()])
        .lock_mode(LockMode::Compare)
        .assert(concat!(env!("CARGO_MANIFEST_DIR"), "/compatibility/chosen/codec.lock"));
}

/// `Codec` is in scope here, and none of its hidden methods may stand in front of the lock's own.
#[test]
fn a_shared_lock_keeps_its_methods() {
    let shared = std::sync::Arc::new(std::sync::RwLock::new(1u8));
    *shared.write().unwrap() += 1;
    assert_eq!(*shared.read().unwrap(), 2);
}
