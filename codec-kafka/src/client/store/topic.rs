//! Sees to it that the schema topic exists, and keeps its records for good.

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use tuplewire_core::internal::MAX_SCHEMA_TEXT;

use super::Settings;
use crate::client::context::Context;
use crate::client::native::failure;
use crate::{Error, ErrorKind, Result};

pub(super) const MAX_RECORD: usize = MAX_SCHEMA_TEXT + (64 << 10);

/// The brokers' default.
const REPLICATION: TopicReplication<'static> = TopicReplication::Fixed(-1);

/// Whether the brokers must make the topic when it is first used. Real ones would make one that is not compacted.
#[derive(PartialEq)]
pub(super) enum Creation {
    OnFirstUse,
    Done,
}

pub(super) fn prepare(settings: &Settings) -> Result<Creation> {
    let admin: AdminClient<_> = settings.config.create_with_context(Context::of_store()).map_err(failure)?;
    match admin.inner().fetch_cluster_id(settings.timeout) {
        None => return Err(Error::new(ErrorKind::Broker, "no broker answers; see to `bootstrap.servers`")),
        // A `MockCluster` has no controller to ask, and makes a topic when it is first used.
        Some(id) if id.starts_with("mockCluster") => return Ok(Creation::OnFirstUse),
        Some(_) => {}
    }
    let options = AdminOptions::new().request_timeout(Some(settings.timeout)).operation_timeout(Some(settings.timeout));
    let topic = &settings.topic;
    let max_record = MAX_RECORD.to_string();
    let new =
        NewTopic::new(topic, 1, REPLICATION).set("cleanup.policy", "compact").set("max.message.bytes", &max_record);
    let outcomes = pollster::block_on(admin.create_topics([&new], &options)).map_err(failure)?;
    let Some(Err((_, refusal))) = outcomes.first() else { return Ok(Creation::Done) };

    // It exists, or this user may not create topics and somebody else must have.
    let described = pollster::block_on(admin.describe_configs([&ResourceSpecifier::Topic(topic)], &options));
    let config = described.map_err(failure)?.pop().and_then(Result::ok);
    match config.as_ref().and_then(|config| config.get("cleanup.policy")?.value.as_deref()) {
        Some("compact") => Ok(Creation::Done),
        Some(policy) => Err(Error::new(
            ErrorKind::Config,
            format_args!("its `cleanup.policy` is `{policy}`, so old schemas would be deleted; set that to `compact`"),
        )),
        None => {
            tuplewire_core::warn(format_args!(
                "the schema topic {topic:?} was not created ({refusal}), and its settings cannot be read; see that it \
                 exists, and that its `cleanup.policy` is `compact`"
            ));
            Ok(Creation::Done)
        }
    }
}
