//! Slows down the reopening of a stream that a server keeps ending at once.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A stream that has lasted this long, or has carried a message, ends the back-off.
const STABLE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(in crate::back) struct StreamPace {
    /// When the last stream was due to open, and how many messages the connection had brought by then.
    last: Option<(Instant, u64)>,
    delay: Duration,
}

impl StreamPace {
    /// How long to wait before the next stream is opened, beyond the usual pause.
    pub(in crate::back) fn next_delay(&mut self, messages_heard: u64) -> Duration {
        let was_in_vain = self.last.is_some_and(|(at, heard)| at.elapsed() < STABLE && heard == messages_heard);
        self.delay = if was_in_vain { (2 * self.delay).clamp(FIRST_DELAY, LONGEST_DELAY) } else { Duration::ZERO };
        self.last = Some((Instant::now() + self.delay, messages_heard));
        self.delay
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_delay_doubles_until_a_stream_lasts_or_says_something() {
        let mut pace = StreamPace::default();
        assert_eq!([0; 9].map(|heard| pace.next_delay(heard).as_secs()), [0, 1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!([1; 2].map(|heard| pace.next_delay(heard).as_secs()), [0, 1]);
        tokio::time::sleep(FIRST_DELAY + STABLE).await;
        assert_eq!(pace.next_delay(1), Duration::ZERO);
    }
}
