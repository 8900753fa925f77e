//! Fetches several things at once, within BigQuery's limit of 100 calls a second to each method.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const THREADS: usize = 8;
/// 80 a second, which leaves the same account some room.
const SPACING: Duration = Duration::from_micros(12_500);

pub struct Pool {
    next_turn: Mutex<Instant>,
}

impl Pool {
    pub fn new() -> Self {
        Self { next_turn: Mutex::new(Instant::now()) }
    }

    /// The results are in the order of the items.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], fetch: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        let queue = Mutex::new(items.iter().zip(&mut results));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        thread::scope(|scope| {
            for _ in 0..THREADS.min(items.len()) {
                scope.spawn(|| {
                    while let Some((item, result)) = next() {
                        self.wait_for_turn();
                        *result = Some(fetch(item));
                    }
                });
            }
        });
        results.into_iter().flatten().collect()
    }

    fn wait_for_turn(&self) {
        let mut next_turn = self.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = Instant::now().max(*next_turn);
        *next_turn = turn + SPACING;
        drop(next_turn);
        thread::sleep(turn.saturating_duration_since(Instant::now()));
    }
}
