//! Deadlines. A thread ticks while calls are being made, and each tick makes a running guest look at its stopwatch. A
//! call that ends between two ticks, as nearly all do, never reads a clock.

use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize, fence};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(10);

/// The thread parks after this many ticks without a call. Parking at once would make sparse calls pay for waking it.
const IDLE_TICKS: u32 = 100;

/// Goes up in the child of a fork, which has none of its parent's threads.
static GENERATION: AtomicU32 = AtomicU32::new(1);

pub(super) struct Ticker {
    engine: wasmtime::Engine,
    /// The generation that has asked for the next tick, or 0.
    requested: AtomicU32,
    stopwatches: AtomicUsize,
    thread: Mutex<Option<(u32, Thread)>>,
}

impl Ticker {
    pub(super) fn new(engine: wasmtime::Engine) -> Arc<Self> {
        #[cfg(unix)]
        count_forks();
        Arc::new(Self { engine, requested: 0.into(), stopwatches: 0.into(), thread: Mutex::new(None) })
    }

    /// Makes sure of a tick after the deadline that the caller has just set. Under load it only reads.
    #[inline]
    pub(super) fn request(self: &Arc<Self>) -> io::Result<()> {
        // Pairs with the fence in `tick`: whoever has seen a tick also sees that its request is spent.
        fence(Acquire);
        if self.requested.load(Relaxed) == GENERATION.load(Relaxed) { Ok(()) } else { self.wake() }
    }

    #[cold]
    fn wake(self: &Arc<Self>) -> io::Result<()> {
        let generation = GENERATION.load(Relaxed);
        let mut slot = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        let thread = match slot.take() {
            Some((born, thread)) if born == generation => thread,
            _ => {
                let ticker = Arc::downgrade(self);
                thread::Builder::new().name("errwarden-tick".into()).spawn(move || run(&ticker))?.thread().clone()
            }
        };
        self.requested.store(generation, Relaxed);
        thread.unpark();
        *slot = Some((generation, thread));
        Ok(())
    }

    /// Says whether anyone was waiting for this tick.
    fn tick(&self) -> bool {
        let requested = self.requested.swap(0, Relaxed) != 0;
        fence(Release);
        self.engine.increment_epoch();
        requested || self.stopwatches.load(Relaxed) > 0
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        if let Ok(Some((_, thread))) = self.thread.get_mut() {
            thread.unpark();
        }
    }
}

fn run(ticker: &Weak<Ticker>) {
    let mut idle = 0;
    while ticker.strong_count() > 0 {
        thread::sleep(TICK);
        idle = if ticker.upgrade().is_some_and(|ticker| ticker.tick()) { 0 } else { idle + 1 };
        if idle >= IDLE_TICKS {
            thread::park();
        }
    }
}

/// Times a call that has outlived a tick, and keeps the ticks coming.
pub(super) struct Stopwatch {
    ticker: Arc<Ticker>,
    started: Duration,
}

impl Stopwatch {
    pub(super) fn start(ticker: &Arc<Ticker>) -> io::Result<Self> {
        ticker.stopwatches.fetch_add(1, Relaxed);
        let stopwatch = Self { ticker: Arc::clone(ticker), started: thread_time() };
        ticker.wake().map(|()| stopwatch)
    }

    pub(super) fn elapsed(&self) -> Duration {
        thread_time().saturating_sub(self.started)
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        self.ticker.stopwatches.fetch_sub(1, Relaxed);
    }
}

/// The processor time that this thread has used, which a busy machine does not inflate.
#[cfg(unix)]
fn thread_time() -> Duration {
    // SAFETY: all zeros is a valid `timespec`, and the call writes only to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn thread_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

/// Servers that load their application and then fork, as Python's do, keep their deadlines.
#[cfg(unix)]
fn count_forks() {
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only adds to an atomic, which is allowed in the child of a fork.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}
