//! A thread that does one job at a time, and wakes the interface when it has. Only the newest waiting job is kept.

use eframe::egui::{Context, Id};
use ludus_core::{Error, ErrorCode, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A job that takes longer than this does not keep the editor from ending.
const LAST_WAIT: Duration = Duration::from_secs(10);

type Job<S, T> = Box<dyn FnOnce(&mut S) -> Result<T> + Send>;

/// `S` is what its jobs share. Dropping it waits for nothing, and drops the result of a job that is running.
pub struct Worker<T, S = ()> {
    jobs: Sender<Job<S, T>>,
    results: Receiver<Result<T>>,
    is_running: bool,
    next: Option<Job<S, T>>,
}

/// All the workers of one window. Drop it after them: it waits for their threads, since a graphics driver can crash if
/// the process ends while one of those is still using it.
pub struct Crew(pub Context);

impl Crew {
    fn share(context: &Context) -> Arc<()> {
        context.data_mut(|data| data.get_temp_mut_or_default::<Arc<()>>(Id::new("crew")).clone())
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        let (share, start) = (Self::share(&self.0), Instant::now());
        // This function holds one reference and the context another. Any more belong to running threads.
        while Arc::strong_count(&share) > 2 && start.elapsed() < LAST_WAIT {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl<T: Send + 'static, S: Default + 'static> Worker<T, S> {
    pub fn new(context: &Context) -> Self {
        let ((jobs, inbox), (outbox, results), context) = (channel::<Job<S, T>>(), channel(), context.clone());
        let share = Crew::share(&context);
        std::thread::spawn(move || {
            let _share = share;
            let mut state = S::default();
            for job in inbox {
                // A fault in a job must not cost the user their drafts.
                let result = catch_unwind(AssertUnwindSafe(|| job(&mut state))).unwrap_or_else(|_| {
                    state = S::default();
                    Err(Error::new(
                        ErrorCode::Device,
                        "Ludus failed in the background",
                        "save your work, and report what it printed",
                    ))
                });
                if outbox.send(result).is_ok() {
                    context.request_repaint();
                }
            }
        });
        Self { jobs, results, is_running: false, next: None }
    }

    pub fn start(&mut self, job: impl FnOnce(&mut S) -> Result<T> + Send + 'static) {
        self.next = Some(Box::new(job));
        self.send_next();
    }

    fn send_next(&mut self) {
        if let Some(job) = self.next.take_if(|_| !self.is_running) {
            self.is_running = self.jobs.send(job).is_ok();
        }
    }

    /// Never waits. If it is still [busy](Self::is_busy) afterwards, a newer job has overtaken the result.
    pub fn take(&mut self) -> Option<Result<T>> {
        let result = self.results.try_recv().ok()?;
        self.is_running = false;
        self.send_next();
        Some(result)
    }

    pub fn is_busy(&self) -> bool {
        self.is_running
    }
}
