//! Snapshots in, reports out: in order, streamed and in constant memory.
//!
//! One thread deals chunks of lines to the workers in turn, and this one collects them in the
//! same turn. The channels are short, so a slow reader of the output slows the input.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use hostkind::{Detector, SnapshotLine, SnapshotLines};
use hostkind_core::commands::Request;
use hostkind_core::commands::arguments::Options;
use hostkind_core::commands::output;
use hostkind_core::commands::short::Outcome;
use hostkind_core::commands::{self, STDIN};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

use crate::native::Native;

const CHUNK_LINES: usize = 128;
const MOST_WORKERS: usize = 16;
/// A run that is shorter shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Results {
    lines: Vec<u8>,
    input_bytes: u64,
    any_bad: bool,
}

#[derive(Serialize)]
struct BadLine {
    line: usize,
    error: String,
}

pub fn run(path: &Path, options: &Options, request: &Request, host: &Native) -> Result<Outcome> {
    let detector = request.detector_without_variables(host)?;
    let name = if commands::is_stdin(path) { Path::new(STDIN) } else { path };
    let (lines, size) = if commands::is_stdin(path) {
        (SnapshotLines::new(io::stdin()), None)
    } else {
        let file =
            File::open(path).with_context(|| format!("{}: cannot be read", path.display()))?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        (SnapshotLines::new(file), size)
    };
    let lines = lines.map_err(|error| error.in_file(name))?;

    // Not scoped: when the output closes, the dealer may be waiting on an input that never ends.
    let (mut inboxes, mut outboxes, mut workers) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS) {
        let ((inbox, chunks), (results, outbox)) =
            (sync_channel::<Vec<SnapshotLine>>(1), sync_channel(1));
        let detector = detector.clone();
        let work =
            move || chunks.iter().all(|chunk| results.send(judge(&detector, &chunk)).is_ok());
        workers.push(thread::Builder::new().spawn(work).context("cannot start a thread")?);
        inboxes.push(inbox);
        outboxes.push(outbox);
    }
    let dealer = thread::Builder::new()
        .spawn(move || deal(lines, &inboxes))
        .context("cannot start a thread")?;

    let bar = progress_bar(size)?;
    let collected = collect(&outboxes, &bar, options.quiet);
    bar.finish_and_clear();
    let (any_bad, output_open) = collected?;
    if output_open {
        drop(outboxes);
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().map(drop))
            .map_err(|_| anyhow!("a worker panicked"))?;
        dealer
            .join()
            .map_err(|_| anyhow!("the reader panicked"))?
            .map_err(|error| error.in_file(name))?;
    }
    Ok(if any_bad { Outcome::BadInput } else { Outcome::Yes })
}

/// A chunk ends where the input buffer does, which bounds its size and keeps the output flowing.
fn deal(
    mut lines: SnapshotLines,
    inboxes: &[SyncSender<Vec<SnapshotLine>>],
) -> Result<(), hostkind::Error> {
    for inbox in inboxes.iter().cycle() {
        let mut chunk = Vec::new();
        while chunk.is_empty() || chunk.len() < CHUNK_LINES && lines.is_ready() {
            let Some(line) = lines.next().transpose()? else { break };
            chunk.push(line);
        }
        if chunk.is_empty() || inbox.send(chunk).is_err() {
            break;
        }
    }
    Ok(())
}

fn judge(detector: &Detector, chunk: &[SnapshotLine]) -> Result<Results> {
    let (mut results, mut session) = (Results::default(), detector.session());
    for line in chunk {
        results.input_bytes += line.size() as u64;
        match line.parse().and_then(|snapshot| session.report(&snapshot)) {
            Ok(report) => output::json_line(&mut results.lines, &report)?,
            Err(error) => {
                results.any_bad = true;
                output::json_line(
                    &mut results.lines,
                    &BadLine { line: line.number(), error: error.to_string() },
                )?;
            }
        }
    }
    Ok(results)
}

/// Whether a line was bad, and whether the output is still open.
fn collect(
    outboxes: &[Receiver<Result<Results>>],
    bar: &ProgressBar,
    quiet: bool,
) -> Result<(bool, bool)> {
    let mut show_at = (!quiet && io::stderr().is_terminal()).then(|| Instant::now() + PATIENCE);
    let shares_the_screen = io::stdout().is_terminal();
    let mut any_bad = false;
    for results in outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()) {
        let results = results?;
        any_bad |= results.any_bad;
        let print = || output::print(&results.lines);
        if !if shares_the_screen { bar.suspend(print) } else { print() }? {
            return Ok((any_bad, false));
        }
        if show_at.take_if(|at| Instant::now() >= *at).is_some() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(results.input_bytes);
    }
    Ok((any_bad, true))
}

fn progress_bar(size: Option<u64>) -> Result<ProgressBar> {
    let template =
        if size.is_some() { "{wide_bar} {percent}% {eta} left" } else { "{spinner} {bytes} read" };
    Ok(ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template(template)?))
}
