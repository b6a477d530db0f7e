//! A serialization registry and codecs for stream processing. A value arrives equal, or somebody
//! gets an error that names the type, the field and the fix.
//!
//! ```
//! use tuplewire::{Codec, Registry};
//!
//! #[derive(Codec, Debug, PartialEq)]
//! struct Person {
//!     age: u32,
//!     nicknames: Vec<String>,
//! }
//!
//! let person = Person { age: 100, nicknames: vec!["xiaoxi".to_owned()] };
//!
//! // A body alone, when both sides know the type.
//! let body = tuplewire::to_vec(&person)?;
//! assert_eq!(tuplewire::from_slice::<Person>(&body)?, person);
//!
//! // A message, which says what it holds.
//! let registry = Registry::builder().register::<Person>().strict().build()?;
//! let message = registry.encode(&person)?;
//! assert_eq!(registry.decode_any(&message)?.downcast_ref(), Some(&person));
//! # Ok::<(), tuplewire::Error>(())
//! ```
//!
//! | Feature | Default | What it adds |
//! |---|---|---|
//! | `fallback` | yes | `#[codec(serde)]` and `fallback!` |
//! | `topology` | yes | The `topology` module: spouts, bolts and worker processes. Unix only |
//! | `encryption` | yes | With `topology`: TLS between hosts |
//! | `stream` | yes | The `stream` module: files and sockets that describe their own schemas, and a schema store in a directory |
//! | `tokio`, `zstd` | no | For streams: a codec for `tokio_util`, and Zstandard compression |
//! | `config` | with `topology` | `Settings`, from YAML, the environment or flags |
//! | `dashboard` | no | A port with a live page of the topology, `/metrics` and `/healthz` |
//! | `check` | no | The `check` module: the one test that guards every type |
//! | `json` | no | The `json` module: any value, message or record as JSON, and back |
//! | `multilang` | no | The `multilang` module: Storm's components in a topology of ours, and ours in Storm |
//! | `kafka-serializers` | no | Java's serializers and partitioner in the `kafka` module, in pure Rust |
//! | `kafka` | no | Those, and a producer and a consumer on librdkafka; with `topology`, a spout and a bolt |
//! | `kafka-tls` | no | `kafka` with TLS and SCRAM. It builds OpenSSL, which takes Perl, unless `OPENSSL_NO_VENDOR=1` is set |
//! | `arrayvec`, `chrono`, `compact_str`, `hashbrown`, `indexmap`, `ipnet`, `jiff`, `ordered-float`, `rust_decimal`, `serde_json`, `smallvec`, `smol_str`, `time`, `url`, `uuid` | no | Codecs for that crate's types |
//! | `bitflags` | no | `via::Bits`, an adapter for that crate's types |
//! | `bytes` | no | Codecs for `Bytes` and `BytesMut`, and `encode_into_bytes`, which appends to a `BytesMut` |

#[cfg(feature = "config")]
pub use tuplewire_config::Settings;
pub use tuplewire_core::{
    Codec, CodecFor, Decode, DecodeOwned, Encoding, Error, ErrorKind, Limits, Reader, Registry, RegistryBuilder,
    Result, SchemaStore, TypeInfo, Unread, Value, Writer, encode_into, encode_into_with_limits, from_slice,
    from_slice_into, from_slice_into_with_limits, from_slice_with_limits, to_vec,
};
#[cfg(feature = "bytes")]
pub use tuplewire_core::{encode_into_bytes, encode_into_bytes_with_limits};
/// Derives [`Codec`](trait@Codec) and [`Decode`] for a struct or an enum.
///
/// ```
/// #[derive(tuplewire::Codec)]
/// #[codec(name = "shop.Order", alias = "Purchase")]
/// struct Order<'a> {
///     #[codec(fixed)]
///     id: u64,
///     #[codec(alias = "buyer")]
///     customer: &'a str,
///     #[codec(default)]
///     notes: Vec<String>,
///     #[codec(skip)]
///     cached_total: Option<u32>,
/// }
/// ```
///
/// | On | `#[codec(..)]` | Effect |
/// |---|---|---|
/// | a type | `name = ".."`, `id = N` | Its name and type ID. Default: its identifier, and a hash of the name |
/// | | `namespace = ".."` | Its namespace, in place of the one from [`namespace!`] |
/// | | `transparent` | It travels as its one field |
/// | | `into = U`, with `try_from = U` or `from = U` | It travels as a `U`, by those conversions |
/// | | `bound = ".."`, `crate = path` | Replace the inferred bounds, and the path of this crate |
/// | a type or field | `via = Text` | It travels as a stand-in, by an adapter of [`via`] |
/// | | `with = YourCodec` | A hand-written [`CodecFor`] writes it |
/// | | `serde`, `serde(self_describing)` | The serde fallback writes it, as postcard or as CBOR |
/// | a field | `skip` | It is not sent, and arrives as its default |
/// | | `default`, `default = path` | Its value in a message that was written without it |
/// | | `name = ".."` | Beside `with` or `serde`: the name of its type in the schema. Default: the Rust name |
/// | | `fixed` | Its integers have their full width, and are copied in bulk |
/// | a variant | `other` | It stands for variants that only another version has |
/// | any of them | `alias = ".."` | A former name. Its own name says that it is the earlier one of that name |
/// | | `as_is` | It is sent as it is, with no warning about its `#[serde(..)]` attributes |
///
/// The derive obeys no `#[serde(..)]` attribute. It warns of those that hide or validate data, such as `skip` and
/// `try_from`, until a `codec` attribute says what to do:
///
/// ```
/// #[derive(tuplewire::Codec, serde::Serialize)]
/// struct Login {
///     #[serde(skip)]
///     #[codec(skip)]
///     password: String,
///     #[serde(skip)]
///     #[codec(as_is)]
///     attempts: u8,
/// }
///
/// assert_eq!(tuplewire::to_vec(&Login { password: "secret".into(), attempts: 3 })?, [3]);
/// # Ok::<(), tuplewire::Error>(())
/// ```
pub use tuplewire_derive::Codec;
/// Ties a hand-written codec to the fields of its type, so that a new field is a compile error.
///
/// ```
/// use tuplewire::{CodecFor, Reader, Registry, Result, Value, Writer};
///
/// #[derive(Default)]
/// struct Visit {
///     user: u64,
///     page: String,
///     cache: Vec<u8>,
/// }
///
/// struct VisitCodec;
///
/// #[tuplewire::codec(carries(user, page), omits(cache))]
/// impl CodecFor<Visit> for VisitCodec {
///     fn encode(visit: &Visit, out: &mut Writer) -> Result<()> {
///         out.put(&visit.user)?;
///         out.put(&visit.page)
///     }
///
///     fn decode(input: &mut Reader) -> Result<Visit> {
///         Ok(Visit { user: input.get()?, page: input.get()?, ..Default::default() })
///     }
/// }
///
/// let registry = Registry::builder().register_with::<Visit, VisitCodec>().build()?;
/// let message = registry.encode_any(&Value::new(Visit { user: 7, ..Default::default() }))?;
/// assert_eq!(registry.decode_any(&message)?.downcast_ref::<Visit>().unwrap().user, 7);
/// # Ok::<(), tuplewire::Error>(())
/// ```
///
/// It also takes `version = N` (default 1), `name = ".."` (default: the codec's identifier) and
/// `crate = path`. Without the lists it only makes the codec nameable in a config file.
pub use tuplewire_derive::codec;
/// Puts the derived types of a crate in a namespace, or those of a module and of the modules inside it.
///
/// ```
/// mod orders {
///     tuplewire::namespace!("orders");
///
///     #[derive(tuplewire::Codec)]
///     pub struct Created(pub u64);
/// }
///
/// let registry = tuplewire::Registry::builder().register::<orders::Created>().build()?;
/// assert_eq!(registry.types()[0].name(), "orders.Created");
/// # Ok::<(), tuplewire::Error>(())
/// ```
///
/// The innermost declaration decides, and `""` is no namespace. A type whose messages were stored before it had the
/// namespace needs its former name as an `alias`. The macro also takes `crate = path`, after the name.
pub use tuplewire_derive::namespace;
#[cfg(feature = "fallback")]
pub use tuplewire_fallback::{SelfDescribing, Serde};

/// Adapters, by which a type travels as a stand-in and takes its schema.
///
/// ```
/// use std::net::IpAddr;
/// use tuplewire::via::{As, Text};
///
/// #[derive(tuplewire::Codec)]
/// struct Hop {
///     #[codec(via = Vec<Option<Text>>)]
///     routers: Vec<Option<IpAddr>>,
///     #[codec(via = As<u32>)]
///     mark: char,
/// }
///
/// let hop = Hop { routers: vec![Some([10, 0, 0, 1].into())], mark: 'a' };
/// assert_eq!(tuplewire::to_vec(&hop)?, tuplewire::to_vec(&(vec![Some("10.0.0.1")], 97u32))?);
/// # Ok::<(), tuplewire::Error>(())
/// ```
pub mod via {
    #[cfg(feature = "bitflags")]
    pub use tuplewire_core::via::Bits;
    pub use tuplewire_core::via::{Adapter, As, Same, Text, With};
}

/// One test that guards every type: generated round trips, and a lock file of the schemas.
///
/// ```no_run
/// let registry = tuplewire::Registry::builder().linked().strict().build().unwrap();
/// tuplewire::check::assert_registry(&registry, "codec.lock");
/// ```
#[cfg(feature = "check")]
pub mod check {
    /// The version that [`Check::strategy`] takes.
    #[doc(no_inline)]
    pub use tuplewire_check::proptest;
    pub use tuplewire_check::{Check, Compatibility, Finding, FindingKind, LockMode, Report, assert_registry, fuzz};
}

/// Many values in a file or on a socket, with the schemas that it takes to read them.
///
/// ```
/// use tuplewire::stream::{StreamReader, StreamWriter};
///
/// #[derive(tuplewire::Codec, Debug, PartialEq)]
/// struct Order {
///     id: u64,
/// }
///
/// let registry = tuplewire::Registry::builder().register::<Order>().build()?;
/// let mut out = StreamWriter::new(Vec::new(), &registry);
/// out.write(&Order { id: 7 })?;
/// let file = out.finish()?;
///
/// let mut input = StreamReader::new(&file[..], &registry);
/// assert_eq!(input.read::<Order>()?, Some(Order { id: 7 }));
/// assert_eq!(input.read::<Order>()?, None);
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[cfg(feature = "stream")]
pub mod stream {
    #[cfg(feature = "tokio")]
    pub use tuplewire_stream::StreamCodec;
    pub use tuplewire_stream::{Compression, DirectoryStore, Record, StreamReader, StreamWriter};
}

/// Spouts and bolts, joined by groupings and run in worker processes.
///
/// ```
/// use tuplewire::topology::{Bolt, Collector, Config, Result, Topology, Tuple};
///
/// struct Split;
///
/// impl Bolt for Split {
///     fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
///         for word in input.get::<&str>("line")?.split_whitespace() {
///             out.emit((word,))?;
///         }
///         Ok(())
///     }
/// }
///
/// let mut topology = Topology::builder("words");
/// topology.spout_of("lines", [("to be",)]).emits(["line"]);
/// topology.bolt("split", 2, |_| Ok(Split)).shuffle("lines").emits(["word"]);
/// topology.collect("split");
/// let report = topology.build()?.run_local(Config::default().workers(2))?;
/// assert_eq!(report.rows::<(&str,)>("split")?, [("to",), ("be",)]);
/// # Ok::<(), tuplewire::topology::Error>(())
/// ```
#[cfg(feature = "topology")]
pub mod topology {
    pub use tuplewire_topology::{
        Aggregate, Bolt, BoltBuilder, BoxError, Collector, Config, Counters, DEFAULT_STREAM, Emit, Error, ErrorKind,
        FieldRef, FileSink, FileSpout, Held, KeyedState, Load, Next, Position, Positions, Replay, Report, Result, Row,
        Running, Spout, SpoutBuilder, SpoutCollector, SpoutEmit, StateEntry, StreamRef, Task, TaskId, TaskLoad, Timers,
        Topology, TopologyBuilder, Traffic, Tuple, Values, Window, Windows, is_worker,
    };
}

/// Values, messages and records as JSON, and back, by their schemas. Nothing is lost either way.
///
/// ```
/// use std::net::IpAddr;
/// use tuplewire::json;
///
/// #[derive(tuplewire::Codec, Debug, PartialEq)]
/// struct Visit {
///     from: IpAddr,
///     user: Option<u64>,
/// }
///
/// let registry = tuplewire::Registry::builder().register::<Visit>().build()?;
/// let visit = Visit { from: [192, 0, 2, 1].into(), user: None };
/// assert_eq!(json::to_string(&registry, &visit)?, r#"{"from":"192.0.2.1","user":null}"#);
/// assert_eq!(json::from_str::<Visit>(&registry, r#"{"from": "192.0.2.1"}"#)?, visit);
///
/// // These need the type's schema, and not the type.
/// let message = json::to_message(&registry, "Visit", r#"{"from": "::1", "user": 7}"#)?;
/// let printed = json::from_message(&registry, &message)?;
/// assert_eq!((printed.type_name(), printed.value()), ("Visit", r#"{"from":"::1","user":7}"#));
/// assert_eq!(json::envelope_to_message(&registry, &printed.to_string())?, message);
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[cfg(feature = "json")]
pub mod json {
    #[cfg(feature = "stream")]
    pub use tuplewire_json::from_record;
    pub use tuplewire_json::{Json, envelope_to_message, from_message, from_str, to_message, to_string};
}

/// Kafka's serializers, byte for byte as Java's, and with the feature `kafka` its clients.
///
/// ```
/// use tuplewire::kafka::{Headers, IntegerSerde, Serializer, partition};
///
/// let key = IntegerSerde.serialize("orders", &mut Headers::new(), Some(&7))?.unwrap();
/// assert_eq!(key, [0, 0, 0, 7]);
/// assert!(partition(&key, 12) < 12);
/// # Ok::<(), tuplewire::kafka::Error>(())
/// ```
#[cfg(feature = "kafka-serializers")]
pub mod kafka {
    pub use tuplewire_kafka::*;
}

/// Storm's protocol for components in other processes, both ways.
///
/// [`ShellBolt`](multilang::ShellBolt) and [`ShellSpout`](multilang::ShellSpout) run components that were written for
/// Storm in Python, JavaScript or any other language. [`serve_bolt`](multilang::serve_bolt) and
/// [`serve_spout`](multilang::serve_spout) run yours in a Storm cluster.
#[cfg(feature = "multilang")]
pub mod multilang {
    pub use tuplewire_multilang::{ShellBolt, ShellSpout, serve_bolt, serve_spout};
}

/// Gives a foreign serde type an entry in every [`linked`](RegistryBuilder::linked) registry, so that
/// it can travel as a [`Value`]. `fallback!(T, self_describing)` uses CBOR.
///
/// ```
/// use tuplewire::{Registry, Value};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Foreign(u8);
///
/// tuplewire::fallback!(Foreign);
///
/// let registry = Registry::builder().linked().build()?;
/// let message = registry.encode_any(&Value::new(Foreign(7)))?;
/// assert!(registry.decode_any(&message)?.is::<Foreign>());
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[cfg(feature = "fallback")]
#[macro_export]
macro_rules! fallback {
    (@with $subject:ty, $codec:ty) => {
        $crate::generated::inventory::submit! {
            $crate::generated::LinkedCodec::new(
                ::core::module_path!(),
                ::core::concat!(::core::file!(), ":", ::core::line!()),
                || {
                    ::core::option::Option::Some($crate::generated::Selectable::new::<$subject, $codec>(
                        $crate::generated::comparers!($subject),
                    ))
                },
                true,
            )
        }
    };
    ($subject:ty, self_describing $(,)?) => {
        $crate::fallback!(@with $subject, $crate::SelfDescribing);
    };
    ($subject:ty $(,)?) => {
        $crate::fallback!(@with $subject, $crate::Serde);
    };
}

/// What the macros' output calls. Not public API.
#[doc(hidden)]
pub mod generated {
    pub use tuplewire_core::generated::*;

    #[cfg(feature = "fallback")]
    pub use crate::{SelfDescribing, Serde};

    /// Without the feature it is a codec for nothing, and the compile error says why.
    #[cfg(not(feature = "fallback"))]
    pub enum Serde {}

    #[cfg(not(feature = "fallback"))]
    pub enum SelfDescribing {}
}
