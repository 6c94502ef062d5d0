//! Policy components that nobody has vouched for.
//!
//! Each evaluation has a thread and a store of its own. The guest runs as a future, so that
//! the deadline ends a sleep as well as a loop. Its probes are made on the caller's thread,
//! which therefore never returns while a command is still running.

mod cache;
mod child;
mod engine;
mod load;
mod refusal;
mod settings;
mod shape;
mod stderr;

use std::time::Instant;

use hostkind_core::access::{Gate, Grant};
use hostkind_core::base::{Error, Limit, limits};
use hostkind_core::facts::Probes;
use hostkind_core::formats::{Answer, Report, Signal, Tag};
use wasmtime::Store;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

pub use self::child::serve_as_compiler_if_asked;
use self::exports::hostkind::detect::scoring;
pub use self::settings::Event;
pub(crate) use self::settings::Settings;
use self::stderr::Tail;
use super::bridge::{self, Caller};
use super::forward::Forward;
use super::guest_error;
use super::limiter::Limiter;

wasmtime::component::bindgen!({
    path: "wit",
    world: "policy",
    exports: { default: async },
    with: { "hostkind:detect/probes": crate::runtime::bindings::hostkind::detect::probes },
});

/// Fuel between two looks at the clock.
const FUEL_SLICE: u64 = 100_000;

#[derive(Clone)]
pub(crate) struct PolicyComponent {
    pre: PolicyPre<State>,
    settings: Settings,
}

struct State {
    gate: Gate<Forward<Caller>>,
    limiter: Limiter,
    /// Made at the first call of WASI, since seeding it needs `/dev/random` in a static program.
    wasi: Option<WasiCtx>,
    stderr: Tail,
    handles: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        // A new context has no files, variables, arguments or streams.
        let ctx = self.wasi.get_or_insert_with(|| {
            WasiCtx::builder()
                .stderr(self.stderr.clone())
                .allow_tcp(false)
                .allow_udp(false)
                .allow_ip_name_lookup(false)
                .max_random_size(limits::TRANSFER_BYTES as u64)
                .build()
        });
        WasiCtxView { ctx, table: &mut self.handles }
    }
}

impl PolicyComponent {
    /// The report has the policy's own warnings, and no tags.
    pub(crate) fn report(
        &self,
        probes: &dyn Probes,
        grant: &Grant,
        tags: &[Tag],
    ) -> Result<Report, Error> {
        let stderr = Tail::default();
        self.evaluate(probes, grant, tags, stderr.clone()).inspect_err(|_| {
            let stderr = &stderr.text();
            if !stderr.is_empty() {
                self.settings.tell(Event::Failed { stderr });
            }
        })
    }

    fn evaluate(
        &self,
        probes: &dyn Probes,
        grant: &Grant,
        tags: &[Tag],
        stderr: Tail,
    ) -> Result<Report, Error> {
        let names = tags.iter().map(|tag| tag.name.clone()).collect();
        let deadline = Instant::now() + limits::POLICY_DEADLINE;
        let (caller, requests) = bridge::open();
        let (component, gate) = (self.clone(), Gate::for_policy(caller, grant.clone()));
        let thread = std::thread::Builder::new().name("hostkind-policy".into());
        let thread = thread.spawn(move || component.run(gate, names, stderr, deadline));
        let thread = thread.map_err(Error::engine)?;
        // At the deadline the thread is left to end by itself, since a host call may hold it up.
        requests.serve(probes, Some(deadline))?;
        let Answer { value, warnings, .. } =
            thread.join().map_err(|_| Error::engine("the policy's thread panicked"))??;
        let mut report = checked_report(value)?;
        report.warnings = warnings;
        Ok(report)
    }

    fn run(
        &self,
        gate: Gate<Forward<Caller>>,
        tags: Vec<String>,
        stderr: Tail,
        deadline: Instant,
    ) -> Result<Answer<scoring::Evaluation>, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .map_err(Error::engine)?;
        let mut store = self.store(gate, stderr).map_err(Error::engine)?;
        let call = async {
            let policy = self.pre.instantiate_async(&mut store).await?;
            policy.hostkind_detect_scoring().call_evaluate(&mut store, &tags).await
        };
        let outcome =
            runtime.block_on(async { tokio::time::timeout_at(deadline.into(), call).await });
        let value = outcome.map_err(|_| Error::from(Limit::Deadline))?.map_err(guest_error)?;
        Ok(Answer::new(value, store.data_mut().gate.take_warnings()))
    }

    fn store(&self, gate: Gate<Forward<Caller>>, stderr: Tail) -> wasmtime::Result<Store<State>> {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(limits::WASI_HANDLES);
        let limiter = Limiter::new(limits::POLICY_MEMORY_BYTES);
        let state = State { gate, limiter, wasi: None, stderr, handles };
        let mut store = Store::new(self.pre.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_fuel(limits::POLICY_FUEL)?;
        store.fuel_async_yield_interval(Some(FUEL_SLICE))?;
        store.set_hostcall_fuel(limits::TRANSFER_BYTES);
        Ok(store)
    }
}

/// An error if the guest breaks the promise that every report makes.
fn checked_report(evaluation: scoring::Evaluation) -> Result<Report, Error> {
    let scoring::Evaluation { policy, verdict, score, threshold, signals } = evaluation;
    if (verdict == scoring::Verdict::Server) != (score >= threshold) {
        return Err(Error::guest(format_args!(
            "its verdict contradicts its score of {score} and threshold of {threshold}"
        )));
    }
    let signal = |it: scoring::Finding| Signal::new(it.name, it.weight, it.matched, it.evidence);
    Ok(Report::detected(policy, score, threshold, signals.into_iter().map(signal).collect()))
}
