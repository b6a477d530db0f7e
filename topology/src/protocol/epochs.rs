//! Which epoch a task is in, and which of its inputs it may take now.
//!
//! A checkpoint must hold the effect of every tuple up to the end of an epoch, and of none after it. Senders end an
//! epoch at different moments, so a task sets aside the batches of those that are ahead, and thereby withholds their
//! credit. It takes them up when timely says that the epoch's input is complete.
//!
//! An epoch ends only after the one before it is committed. So no sender is more than one epoch ahead, and the end of
//! an epoch is also news of that commit, which may come later by another connection.

use std::collections::VecDeque;

use super::{Content, Packet, TimeNews};

/// The frontier when nothing more can come.
pub(crate) const END: u64 = u64::MAX;

/// What arrives in a task's mailbox.
pub(crate) enum Input {
    Packet(Packet),
    /// The epochs below this one are over. For a bolt, all their batches have come before.
    Complete(u64),
    /// The epoch just below this one is committed, unless it never began.
    Committed(u64),
    /// All saved state has been claimed, so the spouts may emit.
    Start,
    Time(TimeNews),
}

/// What a task is to do next.
pub(crate) enum Next {
    Take(Packet),
    Start,
    Time(TimeNews),
    /// Tell the user's code that this epoch is committed.
    Commit(u64),
    /// End the current epoch, and then call [`Epochs::leave`].
    EndEpoch,
    /// End the last epoch, and then call [`Epochs::leave`].
    Finish,
    /// The last epoch is committed or given up.
    Close,
}

pub(crate) struct Epochs {
    current: u64,
    round: u32,
    uncommitted: Option<u64>,
    is_last: bool,
    /// An end that waits until the commit before it has been told.
    postponed: Option<u64>,
    set_aside: VecDeque<Packet>,
    /// What was set aside, and now belongs to the current epoch.
    due: VecDeque<Packet>,
}

impl Epochs {
    pub fn starting_at(first: u64) -> Self {
        Self {
            current: first,
            round: 0,
            uncommitted: None,
            is_last: false,
            postponed: None,
            set_aside: VecDeque::new(),
            due: VecDeque::new(),
        }
    }

    pub fn current(&self) -> u64 {
        self.current
    }

    /// Whether every task is known to be in this one's epoch.
    pub fn is_all_committed(&self) -> bool {
        self.uncommitted.is_none()
    }

    /// Whether the epoch that is ending, or has ended, is the last.
    pub fn is_last(&self) -> bool {
        self.is_last
    }

    /// `take` gives the next input of the mailbox.
    pub fn next(&mut self, mut take: impl FnMut() -> Option<Input>) -> Option<Next> {
        if let Some(packet) = self.due.pop_front() {
            return Some(Next::Take(packet));
        }
        if self.is_last && self.uncommitted.is_none() {
            return Some(Next::Close);
        }
        loop {
            match self.postponed.take().map(Input::Complete).or_else(&mut take)? {
                Input::Packet(packet) if self.is_ahead(&packet) => self.set_aside.push_back(packet),
                Input::Packet(packet) => return Some(Next::Take(packet)),
                Input::Time(news) => return Some(Next::Time(news)),
                Input::Start => return Some(Next::Start),
                Input::Complete(frontier) if frontier <= self.current => {}
                Input::Complete(frontier) => {
                    if let Some(epoch) = self.uncommitted.take() {
                        self.postponed = Some(frontier);
                        return Some(Next::Commit(epoch));
                    }
                    self.is_last = frontier == END;
                    return Some(if self.is_last { Next::Finish } else { Next::EndEpoch });
                }
                Input::Committed(frontier) => {
                    if let Some(epoch) = self.uncommitted.take_if(|epoch| *epoch < frontier) {
                        // Only a last epoch is ever passed over.
                        return Some(if frontier == epoch + 1 { Next::Commit(epoch) } else { Next::Close });
                    }
                }
            }
        }
    }

    fn is_ahead(&self, packet: &Packet) -> bool {
        matches!(packet.content, Content::Tuples { round, .. } if round != self.round)
    }

    /// Call it when the task has sent the epoch's last batch. Returns the frontier of its output.
    pub fn leave(&mut self) -> u64 {
        self.uncommitted = Some(self.current);
        self.current += 1;
        self.round = self.round.wrapping_add(1);
        self.due.append(&mut self.set_aside);
        if self.is_last { END } else { self.current }
    }
}
