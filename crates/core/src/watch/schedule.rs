//! When to look next, and why.

use std::time::Duration;

use tokio::time::Instant;

use super::update::Look;
use crate::words::count;

/// A burst of notifications is over once there has been none for this long,
const BURST_GAP: Duration = Duration::from_millis(20);
/// or once it has lasted this long.
const LONGEST_BURST: Duration = Duration::from_millis(100);
/// How long the library must be still before changes become events.
pub(super) const QUIET_PERIOD: Duration = Duration::from_millis(1500);
/// A file that is written without pause must not hold back the events of other skills for ever.
const LONGEST_WAIT_FOR_QUIET: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_secs(10);
const LONGEST_POLL: Duration = Duration::from_secs(160);
/// Unless notifications are known to fail, the time between polls grows by this much for each folder, which
/// limits the CPU that polling uses.
const POLL_PER_FOLDER: Duration = Duration::from_millis(160);
/// A whole look takes every core, so the window first gets to show what a quick look found.
const PAUSE_BEFORE_FULL_LOOK: Duration = Duration::from_millis(200);
const RETRY: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The first look, which also reports what changed while nobody watched.
    Start,
    /// A notification, or a request.
    Change,
    /// New folders are being watched, and may have changed just before that.
    Recheck,
    /// The library has been still for a while, or a chore is due.
    Quiet,
    Poll,
}

#[derive(Debug)]
pub(super) struct Schedule {
    look: Option<(Instant, Cause)>,
    burst_start: Option<Instant>,
    quiet: Option<Instant>,
    busy_since: Option<Instant>,
    poll: Instant,
    poll_interval: Duration,
    notifications_work: bool,
    notifications_fail: bool,
}

impl Schedule {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            look: Some((now, Cause::Start)),
            burst_start: None,
            quiet: None,
            busy_since: None,
            poll: now + POLL,
            poll_interval: POLL,
            notifications_work: false,
            notifications_fail: false,
        }
    }

    pub(super) fn next(&self) -> (Instant, Cause) {
        let others = self.look.into_iter().chain(self.quiet.map(|due| (due, Cause::Quiet)));
        others.fold(
            (self.poll, Cause::Poll),
            |earliest, other| if other.0 <= earliest.0 { other } else { earliest },
        )
    }

    pub(super) fn notified(&mut self, now: Instant) {
        (self.notifications_work, self.notifications_fail) = (true, false);
        let start = *self.burst_start.get_or_insert(now);
        self.look = Some(((now + BURST_GAP).min(start + LONGEST_BURST), Cause::Change));
        self.wait_for_quiet(now);
    }

    pub(super) fn refresh(&mut self, now: Instant) {
        self.look = Some((now, Cause::Change));
        self.wait_for_quiet(now);
    }

    pub(super) fn looked(&mut self, cause: Cause, look: &Look, now: Instant) {
        self.burst_start = None;
        // Notifications that were waiting still get their own look, since files may differ where the overview does not.
        let waiting = self.look.filter(|(_, waiting)| *waiting == Cause::Change && cause != Cause::Change);
        let pause =
            look.is_unfinished.then_some(PAUSE_BEFORE_FULL_LOOK).or(look.watches_grew.then_some(BURST_GAP));
        self.look = waiting.or(pause.map(|pause| (now + pause, Cause::Recheck)));
        if matches!(cause, Cause::Start | Cause::Quiet) {
            self.busy_since = None;
            self.quiet = look.events_due_in.map(|wait| now + wait);
        } else if look.is_news {
            self.wait_for_quiet(now);
        }

        let was_missed = cause == Cause::Poll && look.is_news;
        self.notifications_fail |= was_missed || look.update.polling.is_some();
        self.notifications_work &= !self.notifications_fail;
        if !self.notifications_work {
            self.poll_interval = POLL;
        } else if cause == Cause::Poll {
            self.poll_interval = (self.poll_interval * 2).min(LONGEST_POLL);
        }
        if cause == Cause::Poll && self.quiet.is_none() {
            // Drafts and the age of archive entries change without the overview showing it.
            self.quiet = look.has_slow_chores.then_some(now + QUIET_PERIOD);
        }
        let affordable = POLL_PER_FOLDER * count(if self.notifications_fail { 0 } else { look.folders });
        self.poll = now + if look.is_unreadable { RETRY } else { self.poll_interval.max(affordable) };
    }

    fn wait_for_quiet(&mut self, now: Instant) {
        let since = *self.busy_since.get_or_insert(now);
        self.quiet = Some((now + QUIET_PERIOD).min(since + LONGEST_WAIT_FOR_QUIET));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes the next look, and returns how long it was waited for.
    fn step(schedule: &mut Schedule, now: &mut Instant, look: &Look) -> (Cause, Duration) {
        let (due, cause) = schedule.next();
        let waited = due - *now;
        *now = due;
        schedule.looked(cause, look, due);
        (cause, waited)
    }

    #[test]
    fn polling_backs_off_only_while_notifications_are_seen_to_work() {
        let (mut now, nothing) = (Instant::now(), Look::default());
        let mut schedule = Schedule::new(now);
        assert_eq!(step(&mut schedule, &mut now, &nothing).0, Cause::Start);
        for _ in 0..3 {
            assert_eq!(step(&mut schedule, &mut now, &nothing), (Cause::Poll, POLL));
        }

        schedule.notified(now);
        assert_eq!(step(&mut schedule, &mut now, &nothing), (Cause::Change, BURST_GAP));
        assert_eq!(step(&mut schedule, &mut now, &nothing).0, Cause::Quiet);
        let waits: Vec<u64> = (0..6).map(|_| step(&mut schedule, &mut now, &nothing).1.as_secs()).collect();
        assert_eq!(waits, [10, 20, 40, 80, 160, 160]);

        step(&mut schedule, &mut now, &Look { is_news: true, ..Look::default() });
        assert_eq!(step(&mut schedule, &mut now, &nothing).0, Cause::Quiet);
        assert_eq!(step(&mut schedule, &mut now, &nothing), (Cause::Poll, POLL));
    }

    #[test]
    fn a_large_library_is_polled_rarely_until_a_poll_finds_something() {
        let (mut now, large) = (Instant::now(), || Look { folders: 10_000, ..Look::default() });
        let mut schedule = Schedule::new(now);
        step(&mut schedule, &mut now, &large());
        assert_eq!(step(&mut schedule, &mut now, &Look { is_news: true, ..large() }).1.as_secs(), 1600);
        assert_eq!(step(&mut schedule, &mut now, &large()).0, Cause::Quiet);
        assert_eq!(step(&mut schedule, &mut now, &large()), (Cause::Poll, POLL));
    }

    #[test]
    fn an_endless_burst_does_not_put_off_the_look() {
        let start = Instant::now();
        let mut schedule = Schedule::new(start);
        schedule.looked(Cause::Start, &Look::default(), start);
        (0..20).for_each(|tick| schedule.notified(start + Duration::from_millis(10 * tick)));
        assert_eq!(schedule.next(), (start + LONGEST_BURST, Cause::Change));
    }
}
