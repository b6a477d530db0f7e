//! Hands a run's metrics to the recorder of the `metrics` crate.
//!
//! It gets increments, so that the counts of several runs in one process add up.

use std::collections::{HashMap, HashSet};

use metrics::{Label, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};

use super::samples::{Labels, Metric, Value};
use crate::counters::Histogram;

/// A recorder takes each observation on its own, so it gets about so many of each histogram at a time.
const MAX_OBSERVATIONS: u64 = 1000;

#[derive(Default)]
pub(super) struct Recorded {
    described: HashSet<&'static str>,
    counters: HashMap<(&'static str, Labels), u64>,
    histograms: HashMap<(&'static str, Labels), Histogram>,
}

impl Recorded {
    pub fn update(&mut self, Metric { name, help, samples }: &Metric) {
        let (name, help) = (*name, *help);
        if let Some((_, value)) = samples.first()
            && self.described.insert(name)
        {
            match value {
                Value::Counter(_) => describe_counter!(name, help),
                Value::Gauge(_) => describe_gauge!(name, help),
                Value::Histogram(_) => describe_histogram!(name, help),
            }
        }
        for (labels, value) in samples {
            let key = (name, labels.clone());
            let labels = Vec::from_iter(labels.iter().map(Label::from));
            match value {
                Value::Gauge(level) => gauge!(name, labels).set(*level),
                Value::Counter(count) => {
                    let earlier = self.counters.insert(key, *count).unwrap_or(0);
                    counter!(name, labels).increment(count.saturating_sub(earlier));
                }
                Value::Histogram(all) => {
                    let earlier = self.histograms.insert(key, (**all).clone()).unwrap_or_default();
                    record(&all.minus(&earlier), &histogram!(name, labels));
                }
            }
        }
    }
}

fn record(new: &Histogram, recorder: &metrics::Histogram) {
    let thinning = new.count().div_ceil(MAX_OBSERVATIONS);
    for (end, count) in new.buckets().filter(|(_, count)| *count > 0) {
        let middle = end.mul_f64(0.75);
        recorder.record_many(middle, count.div_ceil(thinning) as usize);
    }
}
