//! Ways to time an HTTP server.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use crate::http::{Connection, Request};

pub struct Latencies(Vec<Duration>);

impl Latencies {
    pub fn new(mut times: Vec<Duration>) -> Self {
        times.sort();
        Self(times)
    }

    /// Sends each request once, one at a time. Also returns the answers, to be read afterwards.
    pub fn of<'a>(
        address: SocketAddr,
        requests: impl IntoIterator<Item = &'a Request>,
    ) -> Result<(Self, Vec<Vec<u8>>)> {
        let mut connection = Connection::open(address)?;
        let (mut times, mut answers) = (Vec::new(), Vec::new());
        for request in requests {
            let start = Instant::now();
            let answer = connection.send(request)?;
            times.push(start.elapsed());
            answers.push(answer);
        }
        Ok((Self::new(times), answers))
    }

    /// By nearest rank, in milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let rank = (self.0.len() * percent).div_ceil(100);
        self.0.get(rank.saturating_sub(1)).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
    }
}

/// Has `clients` share the requests, each sent once. Returns the time taken and the answers.
pub fn send_all(
    address: SocketAddr,
    clients: usize,
    requests: &[Request],
) -> Result<(Duration, Vec<Vec<u8>>)> {
    in_parallel(address, clients, |n| requests.get(n), |answer| answer)
}

/// Has `clients` go round the requests for `time`. Returns the answers a second.
pub fn throughput(
    address: SocketAddr,
    clients: usize,
    requests: &[Request],
    time: Duration,
) -> Result<f64> {
    let end = Instant::now() + time;
    let next =
        |n: usize| requests.get(n.checked_rem(requests.len())?).filter(|_| Instant::now() < end);
    let (taken, answers) = in_parallel(address, clients, next, drop)?;
    Ok(answers.len() as f64 / taken.as_secs_f64())
}

fn in_parallel<'a, T: Send>(
    address: SocketAddr,
    clients: usize,
    nth_request: impl Fn(usize) -> Option<&'a Request> + Sync,
    keep: fn(Vec<u8>) -> T,
) -> Result<(Duration, Vec<T>)> {
    let sent = AtomicUsize::new(0);
    let client = || -> Result<Vec<T>> {
        let mut connection = Connection::open(address)?;
        let mut kept = Vec::new();
        while let Some(request) = nth_request(sent.fetch_add(1, Ordering::Relaxed)) {
            kept.push(keep(connection.send(request)?));
        }
        Ok(kept)
    };
    let start = Instant::now();
    thread::scope(|scope| {
        let threads: Vec<_> = (0..clients).map(|_| scope.spawn(client)).collect();
        let mut kept = Vec::new();
        for thread in threads {
            kept.extend(thread.join().map_err(|_| anyhow!("a client thread failed"))??);
        }
        Ok((start.elapsed(), kept))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let latencies = Latencies((1..=200).map(Duration::from_secs).collect());
        assert_eq!(latencies.percentile(50), 100_000.0);
        assert_eq!(latencies.percentile(99), 198_000.0);
    }
}
