//! Sees to it that the schema topic exists, and keeps its records for good.

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use tuplewire_core::internal::MAX_SCHEMA_TEXT;

use super::Settings;
use crate::client::context::Context;
use crate::client::native::failure;
use crate::{Error, ErrorKind, Result};

pub(super) const MAX_RECORD: usize = MAX_SCHEMA_TEXT + (64 << 10);

/// The brokers' default.
const REPLICATION: TopicReplication<'static> = TopicReplication::Fixed(-1);

pub(super) fn prepare(settings: &Settings) -> Result<()> {
    let admin: AdminClient<_> = settings.config.create_with_context(Context::default()).map_err(failure)?;
    let options = AdminOptions::new().request_timeout(Some(settings.timeout)).operation_timeout(Some(settings.timeout));
    let (topic, max_record) = (&settings.topic, MAX_RECORD.to_string());
    let new =
        NewTopic::new(topic, 1, REPLICATION).set("cleanup.policy", "compact").set("max.message.bytes", &max_record);
    match pollster::block_on(admin.create_topics([&new], &options)).as_deref() {
        Ok([Ok(_)]) => return Ok(()),
        // It exists, or this user may not create topics and somebody else must have.
        Ok(_) => {}
        // A mock broker has neither call.
        Err(KafkaError::AdminOp(Code::UnsupportedFeature)) => return Ok(()),
        Err(error) => return Err(failure(error.clone())),
    }

    let described = pollster::block_on(admin.describe_configs([&ResourceSpecifier::Topic(topic)], &options));
    let config = described.map_err(failure)?.pop().and_then(Result::ok);
    match config.as_ref().and_then(|config| config.get("cleanup.policy")?.value.as_deref()) {
        Some("compact") => Ok(()),
        Some(policy) => Err(Error::new(
            ErrorKind::Config,
            format_args!("its `cleanup.policy` is `{policy}`, so old schemas would be deleted; set that to `compact`"),
        )),
        None => {
            tuplewire_core::warn(format_args!(
                "the settings of the schema topic {topic:?} cannot be read; see that its `cleanup.policy` is `compact`"
            ));
            Ok(())
        }
    }
}
