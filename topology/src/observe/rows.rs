//! The collected tuples, kept encoded.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::data::{BatchReader, Layout, is_in_run, take_record};
use crate::graph::{DIRECT_IS_NOT_COLLECTED, Plan, quoted};
use crate::{Error, ErrorKind, StreamRef, TaskId, Tuple};

#[derive(Clone)]
pub(super) struct Rows {
    records: Vec<u8>,
    streams: BTreeMap<StreamRef, Collected>,
    readers: HashMap<TaskId, BatchReader>,
    has_sink: bool,
}

#[derive(Clone, Default)]
struct Collected {
    runs: Vec<StoredRun>,
    count: usize,
}

#[derive(Clone)]
struct StoredRun {
    source: TaskId,
    layout: Arc<Layout>,
    records: Range<usize>,
}

/// How far the rows went at some moment: their bytes, and the number in each stream.
pub(super) struct RowCounts(usize, Vec<usize>);

impl Rows {
    pub fn are_collected_here(&self) -> bool {
        self.has_sink
    }

    pub fn counts(&self) -> RowCounts {
        RowCounts(self.records.len(), self.streams.values().map(|stream| stream.count).collect())
    }

    /// Goes back to that moment, or to the start.
    pub fn truncate(&mut self, counts: Option<&RowCounts>) {
        let (bytes, counts) = counts.map_or((0, &[][..]), |RowCounts(bytes, counts)| (*bytes, counts));
        self.records.truncate(bytes);
        for (position, stream) in self.streams.values_mut().enumerate() {
            stream.count = counts.get(position).copied().unwrap_or(0);
            stream.runs.retain_mut(|run| {
                run.records.end = run.records.end.min(bytes);
                !run.records.is_empty()
            });
        }
    }

    pub fn new(plan: &Plan) -> Self {
        let streams = plan.graph.components.iter().flat_map(|component| &component.streams);
        let collected = streams.filter(|stream| plan.graph.is_collected(stream));
        Self {
            records: Vec::new(),
            streams: collected.map(|stream| (stream.id.clone(), Collected::default())).collect(),
            readers: HashMap::new(),
            has_sink: plan.options().own_workers().contains(&0) && plan.graph.components.iter().any(|it| it.is_sink()),
        }
    }

    /// `None` if the batch makes no sense.
    pub fn add(&mut self, plan: &Plan, source: TaskId, mut batch: &[u8]) -> Option<()> {
        let sender = plan.graph.has(source).then(|| plan.graph.component_of(source))?;
        let reader = self.readers.entry(source).or_default();
        while !batch.is_empty() {
            let layout = reader.next_run(&mut batch, sender)?.layout;
            let rows = self.streams.get_mut(&sender.streams[layout.stream].id)?;
            let (start, records) = (self.records.len(), batch);
            while is_in_run(batch) {
                take_record(&mut batch, layout.types.len())?;
                rows.count += 1;
            }
            self.records.extend_from_slice(&records[..records.len() - batch.len()]);
            match rows.runs.last_mut() {
                Some(last) if last.records.end == start && Arc::ptr_eq(&last.layout, layout) => {
                    last.records.end = self.records.len()
                }
                _ => rows.runs.push(StoredRun { source, layout: layout.clone(), records: start..self.records.len() }),
            }
        }
        Some(())
    }

    fn collected(&self, plan: &Plan, stream: &StreamRef) -> Result<&Collected, Error> {
        self.streams.get(stream).ok_or_else(|| self.not_collected(plan, stream))
    }

    pub fn count(&self, plan: &Plan, stream: &StreamRef) -> Result<usize, Error> {
        Ok(self.collected(plan, stream)?.count)
    }

    pub fn of<'a>(
        &'a self,
        plan: &'a Plan,
        stream: &StreamRef,
    ) -> Result<impl Iterator<Item = Tuple<'a>> + use<'a>, Error> {
        Ok(self.collected(plan, stream)?.runs.iter().flat_map(move |StoredRun { source, layout, records }| {
            let mut rest = &self.records[records.clone()];
            std::iter::from_fn(move || {
                Some(Tuple::new(plan, *source, layout, take_record(&mut rest, layout.types.len())?))
            })
        }))
    }

    fn not_collected(&self, plan: &Plan, wanted: &StreamRef) -> Error {
        let declared = || plan.graph.components.iter().flat_map(|component| &component.streams);
        let message = match declared().find(|stream| stream.id == *wanted) {
            None => {
                let names = quoted(declared().map(|stream| &stream.id));
                format!("`{wanted}` is not collected: there is no such stream. The topology has: {names}")
            }
            Some(stream) if stream.direct => format!("`{wanted}` is not collected: {DIRECT_IS_NOT_COLLECTED}"),
            Some(_) => {
                format!(
                    "`{wanted}` is not collected; call `collect` for it. These are: {}",
                    quoted(self.streams.keys())
                )
            }
        };
        Error::new(ErrorKind::Topology, message)
    }
}
