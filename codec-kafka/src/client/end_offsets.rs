//! A partition's first and next offset, as the last fetch has told them. Rdkafka can only ask the broker, and that
//! request waits behind a fetch for up to `fetch.max.wait.ms`.

#![allow(unsafe_code)]

use std::ffi::CString;

use rdkafka::bindings::rd_kafka_get_watermark_offsets;
use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as NO_ERROR;

use super::context::{Context, Partition};

/// `None` before the first fetch. The first offset is negative if the broker does not tell it.
pub(super) fn cached(client: &BaseConsumer<Context>, (topic, number): &Partition) -> Option<(i64, i64)> {
    let topic = CString::new(topic.as_str()).ok()?;
    let mut low = -1;
    let mut high = -1;
    // SAFETY: the client is a live consumer, the name ends in a NUL, and the call keeps none of the pointers.
    let outcome = unsafe {
        rd_kafka_get_watermark_offsets(
            client.client().native_ptr(),
            topic.as_ptr(),
            number.cast_signed(),
            &mut low,
            &mut high,
        )
    };
    (outcome == NO_ERROR && high >= 0).then_some((low, high))
}
