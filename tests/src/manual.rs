//! Makes every Rust sample in the manual a test.

#[doc = include_str!("../../README.md")]
struct Readme;

#[doc = include_str!("../../docs/check.md")]
struct Check;

#[doc = include_str!("../../docs/cluster.md")]
struct Cluster;

#[doc = include_str!("../../docs/codecs.md")]
struct Codecs;

#[doc = include_str!("../../docs/derive.md")]
struct Derive;

#[doc = include_str!("../../docs/event-time.md")]
struct EventTime;

#[doc = include_str!("../../docs/evolution.md")]
struct Evolution;

#[doc = include_str!("../../docs/fallback.md")]
struct Fallback;

#[doc = include_str!("../../docs/from-storm.md")]
struct FromStorm;

#[doc = include_str!("../../docs/json.md")]
struct Json;

#[doc = include_str!("../../docs/kafka.md")]
struct Kafka;

#[doc = include_str!("../../docs/migrations.md")]
struct Migrations;

#[doc = include_str!("../../docs/multilang.md")]
struct Multilang;

#[doc = include_str!("../../docs/schema-stores.md")]
struct SchemaStores;

#[doc = include_str!("../../docs/stand-ins.md")]
struct StandIns;

#[doc = include_str!("../../docs/state.md")]
struct State;

#[doc = include_str!("../../docs/streams.md")]
struct Streams;

#[doc = include_str!("../../docs/topologies.md")]
struct Topologies;

#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;
