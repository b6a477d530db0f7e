//! Runs a plan. Stretches that do not change are copied in one piece.
//!
//! The steps move through the writer's body, and copy nothing until one must change the bytes: then all input since the
//! last change is copied to a buffer. Each copy is noted with its origin, so that the decoder can borrow from the
//! original message and report offsets in it.

use std::cell::Cell;

use super::Migration;
use super::losses::Loss;
use super::numbers::{Number, not_in_older_type};
use super::plan::{Count, Fields, Move, NamedStep, Plan, Step, VariantStep};
use super::segments::Segments;
use crate::limits::EMPTY_ITEM_COST;
use crate::schema::{Levels, Shape};
use crate::wire::{Moved, Policy, Rewritten, Rules, Source, Writer};
use crate::{Error, ErrorKind, Result};

/// Buffers that grew past this are freed, not kept for the thread's next message.
const KEPT_BYTES: usize = 1 << 20;

/// So much of the memory for rewriting does not count against the allocation limit.
const FREE_BYTES: usize = 64 << 10;

/// A byte that the body gains is in a buffer that doubles, and then in the decoded value.
const COST_OF_GROWTH: usize = 3;

#[derive(Default)]
struct Scratch {
    body: Vec<u8>,
    notes: Rewritten,
    segments: Segments,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
    static IS_REWRITING: Cell<bool> = const { Cell::new(false) };
}

/// Whether what this thread encodes is a default or the result of a migration, which no other program will see.
pub(crate) fn is_rewriting() -> bool {
    IS_REWRITING.get()
}

/// Sets that flag until it is dropped, also by a panic in a migration.
struct Rewriting {
    was_rewriting: bool,
}

impl Rewriting {
    fn begin() -> Self {
        Self { was_rewriting: IS_REWRITING.replace(true) }
    }
}

impl Drop for Rewriting {
    fn drop(&mut self) {
        IS_REWRITING.set(self.was_rewriting);
    }
}

/// Rewrites `body` into the reader's schema, and has `read` decode all of that. `lender` is `body`, or empty if the
/// value is not to borrow.
///
/// The size limit applies to `body` alone. What the rewriting adds is paid from the allocation limit.
#[inline]
pub(crate) fn read_rewritten<'de, T>(
    plan: &Plan,
    body: &[u8],
    lender: &'de [u8],
    rules: Rules<'_>,
    read: impl FnOnce(&mut Source<'de, '_>) -> Result<T>,
) -> Result<T> {
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let rewriting = scratch.fill(plan, body, rules);
    let is_small = rewriting.as_ref().is_ok_and(|cost| *cost == 0) && scratch.body.capacity() <= KEPT_BYTES;
    let outcome = rewriting.and_then(|cost| {
        let limits = rules.limits.max_size(usize::MAX).max_allocation(rules.limits.allocation - cost);
        Source::rewritten(&scratch.body, lender, Some(&scratch.notes), Rules { limits, ..rules })
            .whole(read)
            .map_err(|error| error.relocated(|address| body.as_ptr().addr() + scratch.notes.origin_of(address)))
    });
    if is_small {
        let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    }
    outcome
}

impl Scratch {
    /// Returns what it has taken of the allocation limit.
    fn fill(&mut self, plan: &Plan, body: &[u8], rules: Rules<'_>) -> Result<usize> {
        let Self { body: rewritten, notes, segments } = self;
        rewritten.clear();
        notes.moved.clear();
        notes.losses.count = 0;
        notes.losses.collections.clear();
        segments.clear();
        let mut cost = 0;
        let _rewriting = Rewriting::begin();
        Writer::append(rewritten, Rules { limits: rules.limits.max_size(usize::MAX), ..rules }, |out| {
            Source::new(body, rules).whole(|input| {
                let levels = Levels::new(rules.limits);
                let mut run = Run { plan, body, input, out, copied: 0, notes, segments, levels };
                run.step(&plan.root)?;
                run.flush()?;
                cost = run.cost()?;
                run.notes.cost_of_empty_items = run.input.budget.spent(rules.limits);
                Ok(())
            })
        })?;
        segments.finish(rewritten, &mut notes.moved);
        notes.losses.collections.sort_unstable();
        notes.address = rewritten.as_ptr().addr();
        Ok(cost)
    }
}

struct Run<'a, 'r, 'w> {
    plan: &'a Plan,
    body: &'r [u8],
    input: &'a mut Source<'r, 'r>,
    out: &'a mut Writer<'w>,
    /// The input from here to the current position is still to be copied.
    copied: usize,
    notes: &'a mut Rewritten,
    segments: &'a mut Segments,
    levels: Levels,
}

impl<'r> Run<'_, 'r, '_> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.body.len() - self.input.rest.len()
    }

    /// The memory that has gone into the rewriting so far, beyond one copy of the body.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cost(&self) -> Result<usize> {
        let growth = self.out.written().saturating_sub(self.body.len()).saturating_mul(COST_OF_GROWTH);
        let notes = size_of_val(&self.notes.moved[..]) + size_of_val(&self.notes.losses.collections[..]);
        let all = growth.saturating_add(notes + self.segments.size());
        match all.saturating_sub(FREE_BYTES) {
            cost if cost <= self.input.rules.limits.allocation => Ok(cost),
            _ => Err(too_costly()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flush(&mut self) -> Result<()> {
        let (from, end) = (self.copied, self.position());
        if from < end {
            self.notes.moved.push(Moved { from, to: self.out.written(), length: end - from });
            self.out.raw(&self.body[from..end])?;
            self.copied = end;
        }
        Ok(())
    }

    /// Runs `read`, whose input does not go to the output.
    #[inline(always)]
    fn consume<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.flush()?;
        let value = read(self)?;
        self.copied = self.position();
        Ok(value)
    }

    /// Leaves are by far the most common steps, and need no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Bytes(length @ 1..) => self.read(|input| input.take(*length).map(drop)),
            Step::Varint => self.read(Source::pass_varint),
            Step::Blob => self.read(|input| input.blob().map(drop)),
            _ => self.compound(step),
        }
    }

    /// Keeps the reader's inlined code out of the recursive frames, which a debug build makes huge.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<T>(&mut self, read: impl FnOnce(&mut Source<'r, 'r>) -> T) -> T {
        read(self.input)
    }

    fn compound(&mut self, step: &Step) -> Result<()> {
        let before = self.input.rest.len();
        self.levels.enter()?;
        match step {
            Step::Bytes(_) | Step::Varint | Step::Blob => Ok(()),
            Step::Number { from, to } => self.number(from, to),
            Step::OneCharacter => self.one_character(),
            Step::WrapInSome(inner) => self.insert(1).and_then(|()| self.step(inner)),
            Step::Unwrap(inner) => self.unwrap().and_then(|()| self.step(inner)),
            Step::Option(inner) => match self.read(|input| input.flag("an option's tag"))? {
                true => self.step(inner),
                false => Ok(()),
            },
            Step::Counted(item) => self.collection(item),
            Step::Repeat { item, length, count } => {
                self.array_count(*length, *count).and_then(|()| self.repeat(item, *length))
            }
            Step::All(steps) => steps.iter().try_for_each(|step| self.step(step)),
            Step::Named(index) => self.named(&self.plan.named[*index]),
            Step::Migrate(to_former, migration) => self.migrate(to_former, migration),
            Step::Refuse(why) => Err(Error::new(ErrorKind::Incompatible, why)),
        }?;
        self.levels.leave();
        if self.input.rest.len() == before {
            self.read(|input| input.budget.charge(1, EMPTY_ITEM_COST))?;
        }
        Ok(())
    }

    /// Adds a varint that the input lacks.
    fn insert(&mut self, number: usize) -> Result<()> {
        self.flush()?;
        self.out.length(number)
    }

    fn collection(&mut self, item: &Step) -> Result<()> {
        let start = self.position();
        let losses_before = self.notes.losses.count;
        let count = self.read(Source::length)?;
        self.repeat(item, count)?;
        if count > 1 && self.notes.losses.count > losses_before {
            self.notes.losses.collections.push(start);
        }
        Ok(())
    }

    fn repeat(&mut self, item: &Step, count: usize) -> Result<()> {
        if let Step::Bytes(width @ 1..) = item {
            return self.read(|input| input.take(count.saturating_mul(*width)).map(drop));
        }
        for index in 0..count {
            self.step(item).and_then(|()| self.cost()).map_err(|error| error.within_item(index))?;
        }
        Ok(())
    }

    fn number(&mut self, from: &Shape, to: &Shape) -> Result<()> {
        let at = self.input.rest;
        self.consume(|run| Number::read(run.input, from))?.write(self.out, to).map_err(|error| error.at(at))
    }

    fn one_character(&mut self) -> Result<()> {
        let at = self.input.rest;
        match self.input.text()?.parse::<char>() {
            Ok(_) => Ok(()),
            Err(_) => Err(not_in_older_type("text that is not one character", "`char`").at(at)),
        }
    }

    fn unwrap(&mut self) -> Result<()> {
        let at = self.input.rest;
        match self.consume(|run| run.input.flag("an option's tag"))? {
            true => Ok(()),
            false => Err(not_in_older_type("`None`", "no `Option`").at(at)),
        }
    }

    fn array_count(&mut self, length: usize, count: Count) -> Result<()> {
        let at = self.input.rest;
        match count {
            Count::Absent => Ok(()),
            Count::Inserted => self.insert(length),
            Count::Removed => match self.consume(|run| run.input.length())? {
                found if found == length => Ok(()),
                found => Err(not_in_older_type(&format!("{found} items"), &format!("an array of {length}")).at(at)),
            },
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named(&mut self, step: &NamedStep) -> Result<()> {
        let Fields { moves, order } = match step {
            NamedStep::Struct(fields) => fields,
            NamedStep::Enum(variants) => self.variant(variants)?,
        };
        match order {
            Some(order) => self.reordered(moves, order),
            None => moves.iter().try_for_each(|next| self.apply(next)),
        }?;
        self.cost().map(drop)
    }

    fn variant<'p>(&mut self, variants: &'p [VariantStep]) -> Result<&'p Fields> {
        let start = self.input.rest;
        let variant = &variants[self.input.variant(variants.len())?];
        if let Some(index) = variant.new_index {
            let end = std::mem::replace(&mut self.input.rest, start);
            self.insert(index)?;
            self.input.rest = end;
            self.copied = self.position();
        }
        self.lose(variant.loss.as_deref());
        Ok(&variant.fields)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, next: &Move) -> Result<()> {
        match next {
            Move::Keep { step, label } => self.step(step).map_err(|error| error.within(label.clone()))?,
            Move::Drop { pass, loss, label } => {
                self.consume(|run| run.step(pass)).map_err(|error| error.within(label.clone()))?;
                self.lose(loss.as_deref());
            }
            Move::Lose(loss) => self.lose(Some(loss)),
            Move::Fill { write, label } => self.fill(*write).map_err(|error| error.within(label.clone()))?,
            Move::Insert(body) => self.fill(|out| out.raw(body))?,
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill(&mut self, write: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<()> {
        self.flush()?;
        let to = self.out.written();
        write(self.out)?;
        // A default of one byte needs no note: anything to borrow takes a length and at least one more byte.
        if let length @ 2.. = self.out.written() - to {
            self.notes.moved.push(Moved { from: Moved::A_DEFAULT, to, length });
        }
        Ok(())
    }

    #[inline]
    fn lose(&mut self, loss: Option<&Loss>) {
        if let Some(loss) = loss {
            loss.record();
            self.notes.losses.count += 1;
        }
    }

    #[inline(never)]
    fn migrate(&mut self, to_former: &Step, migration: &Migration) -> Result<()> {
        self.flush()?;
        let at = self.input.rest;
        let start = self.out.written();
        let stretches = self.notes.moved.len();
        let open = self.segments.open(start, stretches);
        let losses_before = self.notes.losses.count;
        self.step(to_former)?;
        self.flush()?;
        self.segments.settle(open, self.out.written_mut(), &mut self.notes.moved);
        self.notes.moved.truncate(stretches);
        let former = self.out.split_off(start);

        // The former type may have an override, though the reader has none. Both values are gone after this step.
        let limits = self.input.rules.limits.max_size(usize::MAX);
        let rules = Rules { limits, ..self.input.rules.policy.map_or(self.input.rules, Policy::rules) };
        let budget = self.out.budget;
        let mut notes = Rewritten::default();
        notes.losses.is_anywhere = self.notes.losses.count > losses_before;
        let outcome =
            Source::rewritten(&former, &[], Some(&notes), rules).whole(|input| migration.run(input, self.out));
        self.out.budget = budget;
        outcome.map_err(|error| error.relocated(|_| at.as_ptr().addr()))?;
        self.cost().map(drop)
    }

    fn reordered(&mut self, moves: &[Move], order: &[usize]) -> Result<()> {
        self.flush()?;
        let open = self.segments.open(self.out.written(), self.notes.moved.len());
        for next in moves {
            self.segments.field(self.out.written(), self.notes.moved.len());
            self.apply(next)?;
            self.flush()?;
        }
        self.segments.close(open, order, self.out.written_mut(), &mut self.notes.moved);
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn too_costly() -> Error {
    let message = "rewriting the message for this version passes the allocation limit; raise `Limits::max_allocation`";
    Error::new(ErrorKind::Limit, message)
}
