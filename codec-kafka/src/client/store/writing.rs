//! Adds a text to the schema topic.

use std::sync::mpsc;

use rdkafka::producer::{BaseRecord, ThreadedProducer};

use super::topic::{self, Creation, MAX_RECORD};
use super::{PARTITION, Settings};
use crate::client::context::{Context, OnDelivery};
use crate::client::native::failure;
use crate::{Error, ErrorKind, Result};

pub(super) struct Writer {
    client: ThreadedProducer<Context>,
    topic: String,
}

impl Writer {
    pub fn connect(settings: &Settings) -> Result<Self> {
        let creation = topic::prepare(settings)?;
        let mut config = settings.config.clone();
        let client = config
            .remove("request.required.acks")
            .set("acks", "all")
            .set("allow.auto.create.topics", (creation == Creation::OnFirstUse).to_string())
            // A text that is stored twice does no harm.
            .set("enable.idempotence", "false")
            .remove("queue.buffering.max.ms")
            .set("linger.ms", "0")
            .set("delivery.timeout.ms", settings.timeout.as_millis().to_string())
            .set("delivery.report.only.error", "false")
            .set("message.max.bytes", MAX_RECORD.to_string())
            .create_with_context(Context::of_store())
            .map_err(failure)?;
        Ok(Self { client, topic: settings.topic.clone() })
    }

    pub fn put(&self, key: &str, text: &str) -> Result<()> {
        let (report, outcome) = mpsc::channel();
        let on_delivery = Box::new(OnDelivery::new(Box::new(move |outcome| _ = report.send(outcome))));
        let record = BaseRecord::with_opaque_to(&self.topic, on_delivery).partition(PARTITION).key(key).payload(text);
        self.client.send(record).map_err(|(error, _)| failure(error))?;
        outcome.recv().map_err(|why| Error::new(ErrorKind::Broker, why))?.map(drop)
    }
}
