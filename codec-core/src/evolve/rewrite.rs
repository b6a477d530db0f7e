//! Runs a plan. Stretches that do not change are copied in one piece.

use std::cell::Cell;

use super::plan::{Fields, Move, NamedStep, Plan, Step, VariantStep};
use crate::limits::EMPTY_ITEM_COST;
use crate::schema::{Levels, Shape};
use crate::wire::{Moved, Rules, Source, Writer};
use crate::{Codec, Decode, Result};

/// Buffers that grew past this are freed, not kept for the thread's next message.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Scratch {
    body: Vec<u8>,
    moved: Vec<Moved>,
    starts: Vec<usize>,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// Rewrites `body` into the reader's schema, and hands that to `read` with where its parts came from.
#[inline]
pub(crate) fn with_rewritten<T>(
    plan: &Plan,
    body: &[u8],
    rules: Rules<'_>,
    read: impl FnOnce(&[u8], &[Moved]) -> Result<T>,
) -> Result<T> {
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let outcome = scratch.fill(plan, body, rules).and_then(|()| {
        read(&scratch.body, &scratch.moved)
            .map_err(|error| error.relocated(|address| origin_of(address, body, &scratch.moved)))
    });
    if scratch.body.capacity() <= KEPT_BYTES {
        let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    }
    outcome
}

/// The address in `body` that an address in its rewritten form was copied from, or the nearest before.
#[cold]
fn origin_of(address: usize, body: &[u8], moved: &[Moved]) -> usize {
    let stretch = moved[..moved.partition_point(|stretch| stretch.to <= address)].last();
    body.as_ptr().addr() + stretch.map_or(0, |stretch| stretch.from + (address - stretch.to).min(stretch.length))
}

impl Scratch {
    fn fill(&mut self, plan: &Plan, body: &[u8], rules: Rules<'_>) -> Result<()> {
        let Self { body: rewritten, moved, starts } = self;
        rewritten.clear();
        moved.clear();
        starts.clear();
        Writer::append(rewritten, rules, |out| {
            Source::new(body, rules).whole(|input| {
                let mut run =
                    Run { plan, body, input, out, copied: 0, moved, starts, levels: Levels::new(rules.limits) };
                run.step(&plan.root)?;
                run.flush()
            })
        })?;
        moved.iter_mut().for_each(|stretch| stretch.to += rewritten.as_ptr().addr());
        Ok(())
    }
}

struct Run<'a, 'r, 'w> {
    plan: &'a Plan,
    body: &'r [u8],
    input: &'a mut Source<'r, 'r>,
    out: &'a mut Writer<'w>,
    /// The input from here to the current position is still to be copied.
    copied: usize,
    moved: &'a mut Vec<Moved>,
    /// Where the fields of the reordered structs that are open start.
    starts: &'a mut Vec<usize>,
    levels: Levels,
}

impl<'r> Run<'_, 'r, '_> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.body.len() - self.input.rest.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flush(&mut self) -> Result<()> {
        let (from, end) = (self.copied, self.position());
        if from < end {
            self.moved.push(Moved { from, to: self.out.written(), length: end - from });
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seek(&mut self, position: usize) -> Result<()> {
        if position == self.position() {
            return Ok(());
        }
        self.consume(|run| {
            run.input.rest = &run.body[position..];
            Ok(())
        })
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
            Step::WrapInSome(inner) => self.insert(1).and_then(|()| self.step(inner)),
            Step::Option(inner) => match self.read(|input| input.flag("an option's tag"))? {
                true => self.step(inner),
                false => Ok(()),
            },
            Step::Counted(item) => self.read(Source::length).and_then(|count| self.repeat(item, count)),
            Step::Repeat { item, length, write_count } => {
                if *write_count {
                    self.insert(*length)?;
                }
                self.repeat(item, *length)
            }
            Step::All(steps) => steps.iter().try_for_each(|step| self.step(step)),
            Step::Named(index) => self.named(&self.plan.named[*index]),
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
        number.write(self.out)
    }

    fn repeat(&mut self, item: &Step, count: usize) -> Result<()> {
        if let Step::Bytes(width @ 1..) = item {
            return self.read(|input| input.take(count.saturating_mul(*width)).map(drop));
        }
        for index in 0..count {
            self.step(item).map_err(|error| error.within_item(index))?;
        }
        Ok(())
    }

    fn number(&mut self, from: &Shape, to: &Shape) -> Result<()> {
        if *from == Shape::F32 {
            return f64::from(self.consume(|run| f32::read(run.input))?).write(self.out);
        }
        let value = self.consume(|run| run.input.int(from))?;
        match to {
            Shape::F32 => (value as i64 as f32).write(self.out),
            Shape::F64 => (value as i64 as f64).write(self.out),
            _ => self.out.int(to, value),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named(&mut self, step: &NamedStep) -> Result<()> {
        let fields = match step {
            NamedStep::Struct(fields) => fields,
            NamedStep::Enum(variants) => self.variant(variants)?,
        };
        match &fields.survey {
            Some(survey) => self.reordered(&fields.moves, survey),
            None => self.in_order(&fields.moves),
        }
    }

    fn variant<'p>(&mut self, variants: &'p [VariantStep]) -> Result<&'p Fields> {
        let start = self.input.rest;
        let variant = &variants[self.input.variant(variants.len())?];
        if let Some(index) = variant.new_index {
            let end = self.position();
            self.input.rest = start;
            self.seek(end)?;
            index.write(self.out)?;
        }
        variant.loss.iter().for_each(|loss| loss.record());
        Ok(&variant.fields)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_order(&mut self, moves: &[Move]) -> Result<()> {
        for next in moves {
            match next {
                Move::Keep { step, label, .. } => self.step(step).map_err(|error| error.within(label.clone()))?,
                Move::Drop { pass, loss, label, .. } => {
                    self.consume(|run| run.step(pass)).map_err(|error| error.within(label.clone()))?;
                    loss.iter().for_each(|loss| loss.record());
                }
                Move::Lose(loss) => loss.record(),
                Move::Fill(fill) => self.flush().and_then(|()| fill(self.out))?,
            }
        }
        Ok(())
    }

    fn reordered(&mut self, moves: &[Move], survey: &[Step]) -> Result<()> {
        let (first, start) = (self.starts.len(), self.input.rest);
        for pass in survey {
            self.starts.push(self.position());
            self.step(pass)?;
        }
        let end = self.position();
        self.starts.push(end);
        self.input.rest = start;
        for next in moves {
            match next {
                Move::Keep { position, step, label } => {
                    self.seek(self.starts[first + position])?;
                    match step.is_verbatim() {
                        true => self.input.rest = &self.body[self.starts[first + position + 1]..],
                        false => self.step(step).map_err(|error| error.within(label.clone()))?,
                    }
                }
                Move::Drop { loss, .. } => loss.iter().for_each(|loss| loss.record()),
                Move::Lose(loss) => loss.record(),
                Move::Fill(fill) => self.flush().and_then(|()| fill(self.out))?,
            }
        }
        self.starts.truncate(first);
        self.seek(end)
    }
}
