//! Metrics in the text format of Prometheus.

use std::fmt::Display;

use super::samples::{Labels, Metric, Value};

pub(super) const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(super) fn text_of(metrics: &[Metric]) -> String {
    let mut text = String::new();
    for Metric { name, help, samples } in metrics {
        let kind = match samples.first() {
            None => continue,
            Some((_, Value::Counter(_))) => "counter",
            Some((_, Value::Gauge(_))) => "gauge",
            Some((_, Value::Histogram(_))) => "histogram",
        };
        text += &format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
        for (labels, value) in samples {
            let labels = joined(labels);
            let mut line = |suffix: &str, more: &str, value: &dyn Display| {
                text += &format!("{name}{suffix}{{{labels}{more}}} {value}\n")
            };
            match value {
                Value::Counter(count) => line("", "", count),
                Value::Gauge(level) => line("", "", level),
                Value::Histogram(histogram) => {
                    let mut so_far = 0;
                    for (end, count) in histogram.buckets().take(histogram.buckets().len() - 1) {
                        so_far += count;
                        line("_bucket", &format!(",le=\"{}\"", end.as_nanos() as f64 / 1e9), &so_far);
                    }
                    line("_bucket", ",le=\"+Inf\"", &histogram.count());
                    line("_sum", "", &histogram.sum.as_secs_f64());
                    line("_count", "", &histogram.count());
                }
            }
        }
    }
    text
}

fn joined(labels: &Labels) -> String {
    let escaped = |value: &str| value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    labels.iter().map(|(key, value)| format!("{key}=\"{}\"", escaped(value))).collect::<Vec<_>>().join(",")
}
