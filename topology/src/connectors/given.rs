//! The spout of `spout_of`.

use std::sync::Arc;

use tuplewire_core::Registry;
use tuplewire_core::internal::KeyHasher;

use crate::data::{Record, field_body};
use crate::{Next, Position, Result, Spout, SpoutCollector, Task, Values};

pub(crate) struct Given<V> {
    rows: Arc<[V]>,
    sent: usize,
    registry: Registry,
    /// The number of rows that were sent, and their digest.
    position: Position<(u64, u64)>,
}

impl<V: Values> Given<V> {
    pub fn open(task: &Task, rows: Arc<[V]>) -> Result<Self> {
        let mut position = task.positions("rows")?.claim("rows")?;
        let (count, saved_digest) = position.get().unwrap_or_default();
        let mut sent = count as usize;
        if rows.get(..sent).map(|sent| digest(sent, 0, task.registry())).transpose()? != Some(saved_digest) {
            tuplewire_core::warn(format_args!(
                "the rows of `{}` do not start with the {count} that it emitted before its checkpoint, so all are taken for new",
                task.component()
            ));
            sent = 0;
            position.set((0, 0));
        }
        Ok(Self { rows, sent, registry: task.registry().clone(), position })
    }
}

impl<V: Values> Spout for Given<V> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(row) = self.rows.get(self.sent) else { return Ok(Next::Done) };
        out.emit(row)?;
        self.sent += 1;
        Ok(Next::More)
    }

    fn epoch_ended(&mut self, _: u64) -> Result<()> {
        let (count, earlier) = self.position.get().unwrap_or_default();
        let all = digest(&self.rows[count as usize..self.sent], earlier, &self.registry)?;
        self.position.set((self.sent as u64, all));
        Ok(())
    }
}

/// Values count as they would in a key. One that cannot be a key may hold a map in any order, so its bytes are sorted.
fn digest(rows: &[impl Values], mut digest: u64, registry: &Registry) -> tuplewire_core::Result<u64> {
    let mut record = Record::default();
    let mut hashers = Vec::new();
    for row in rows {
        record.clear();
        row.write(registry, &mut record)?;
        if record.have_types_changed() {
            record.accept_types();
            hashers = record.types().iter().map(|it| KeyHasher::new(&it.schema, registry.limits()).ok()).collect();
        }
        for (position, hasher) in hashers.iter().enumerate() {
            let body = field_body(record.buffer(), position).unwrap_or_default();
            digest = match hasher {
                Some(hasher) => hasher.hash(body, digest)?,
                None => {
                    let mut sorted = body.to_vec();
                    sorted.sort_unstable();
                    KeyHasher::hash_plain(&sorted, digest)
                }
            };
        }
    }
    Ok(digest)
}
