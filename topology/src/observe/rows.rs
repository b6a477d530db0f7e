//! The collected tuples, kept encoded.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::data::{Anchor, BatchReader, Layout};
use crate::graph::{DIRECT_IS_NOT_COLLECTED, Plan, quoted};
use crate::{Error, ErrorKind, StreamRef, TaskId, Tuple};

#[derive(Clone)]
pub(super) struct Rows {
    records: Vec<u8>,
    streams: BTreeMap<StreamRef, Vec<Stored>>,
    readers: HashMap<TaskId, BatchReader>,
}

#[derive(Clone)]
struct Stored {
    source: TaskId,
    layout: Arc<Layout>,
    record: Range<usize>,
}

impl Rows {
    pub fn new(plan: &Plan) -> Self {
        let streams = plan.graph.components.iter().flat_map(|component| &component.streams);
        let collected = streams.filter(|stream| plan.graph.is_collected(stream));
        Self {
            records: Vec::new(),
            streams: collected.map(|stream| (stream.id.clone(), Vec::new())).collect(),
            readers: HashMap::new(),
        }
    }

    /// `None` if the batch makes no sense.
    pub fn add(&mut self, plan: &Plan, source: TaskId, mut batch: &[u8]) -> Option<()> {
        let sender = (source.position() < plan.graph.task_count()).then(|| plan.graph.component_of(source))?;
        let (reader, mut anchor) = (self.readers.entry(source).or_default(), Anchor::default());
        while !batch.is_empty() {
            let item = reader.next(&mut batch, sender, &mut anchor)?;
            let start = self.records.len();
            self.records.extend_from_slice(item.record);
            let stored = Stored { source, layout: item.layout.clone(), record: start..self.records.len() };
            self.streams.get_mut(&sender.streams[item.layout.stream].id)?.push(stored);
        }
        Some(())
    }

    pub fn of<'a>(
        &'a self,
        plan: &'a Plan,
        stream: &StreamRef,
    ) -> Result<impl ExactSizeIterator<Item = Tuple<'a>> + use<'a>, Error> {
        let rows = self.streams.get(stream).ok_or_else(|| self.not_collected(plan, stream))?;
        Ok(rows.iter().map(|Stored { source, layout, record }| Tuple {
            registry: &plan.registry,
            sender: plan.graph.component_of(*source),
            source: *source,
            layout,
            record: &self.records[record.clone()],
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
