//! A received record's headers. Rdkafka's own reader panics on a name that is not UTF-8, and one such
//! record would stop its consumer for good.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ptr;

use rdkafka::bindings::{rd_kafka_header_get_all, rd_kafka_headers_t, rd_kafka_message_headers};
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as NO_ERROR;

use crate::Headers;

/// Malformed bytes in a name become U+FFFD, as in Java.
pub(super) fn of(message: &BorrowedMessage<'_>) -> Headers {
    let mut list = ptr::null_mut();
    // SAFETY: the message is alive. If the call succeeds, it gives a list that lives as long.
    unsafe {
        if rd_kafka_message_headers(message.ptr(), &mut list) == NO_ERROR { copied(list) } else { Headers::new() }
    }
}

/// # Safety
/// `list` must be a live list of headers.
unsafe fn copied(list: *const rd_kafka_headers_t) -> Headers {
    let each = (0..).map_while(|index| {
        let mut name = ptr::null();
        let mut value = ptr::null();
        let mut size = 0;
        // SAFETY: if the call succeeds, the name ends in a NUL, and the value is null or has `size` bytes.
        unsafe {
            (rd_kafka_header_get_all(list, index, &mut name, &mut value, &mut size) == NO_ERROR).then(|| {
                let value = (!value.is_null()).then(|| std::slice::from_raw_parts(value.cast::<u8>(), size).to_vec());
                (CStr::from_ptr(name).to_string_lossy().into_owned(), value)
            })
        }
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use rdkafka::bindings::{rd_kafka_header_add, rd_kafka_headers_destroy, rd_kafka_headers_new};

    use super::*;

    #[test]
    fn a_name_that_is_not_utf8_keeps_its_value() {
        // SAFETY: the list is made, used and destroyed here, and copies what it is given.
        let headers = unsafe {
            let list = rd_kafka_headers_new(2);
            rd_kafka_header_add(list, c"a\xff".as_ptr(), -1, c"1".as_ptr().cast(), 1);
            rd_kafka_header_add(list, c"b".as_ptr(), -1, ptr::null(), 0);
            let headers = copied(list);
            rd_kafka_headers_destroy(list);
            headers
        };
        assert_eq!(headers, [("a\u{fffd}".to_owned(), Some(b"1".to_vec())), ("b".to_owned(), None)]);
    }
}
