//! Policy components that nobody has vouched for.
//!
//! Each evaluation has a thread and a store of its own. The guest runs as a future, so that
//! the deadline ends a sleep as well as a loop. Its probes are made on the caller's thread,
//! which therefore never returns while a command is still running.

mod load;
mod relay;

use std::sync::mpsc;
use std::time::Instant;

use wasmtime::Store;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use self::exports::hostkind::detect::scoring;
use self::relay::{Message, Relay};
use super::gate::Gate;
use super::limiter::Limiter;
use crate::{Answer, Error, Grant, Limit, Probes, Report, Signal, Source, Tag, Verdict, limits};

wasmtime::component::bindgen!({
    path: "wit",
    world: "policy",
    exports: { default: async },
    with: { "hostkind:detect/probes": crate::sandbox::bindings::hostkind::detect::probes },
});

/// Fuel between two looks at the clock.
const FUEL_SLICE: u64 = 100_000;

#[derive(Clone)]
pub(crate) struct Stranger {
    pre: PolicyPre<State>,
}

struct State {
    gate: Gate<Relay>,
    limiter: Limiter,
    wasi: WasiCtx,
    handles: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

impl Stranger {
    pub(crate) fn report(
        &self,
        probes: &dyn Probes,
        grant: &Grant,
        tags: Answer<Vec<Tag>>,
    ) -> Result<Report, Error> {
        let names = tags.value.iter().map(|tag| tag.name.clone()).collect();
        let deadline = Instant::now() + limits::POLICY_DEADLINE;
        let (sender, messages) = mpsc::channel();
        let (stranger, gate) = (self.clone(), Gate::new(Relay(sender.clone()), grant.clone()));
        let thread = std::thread::Builder::new().name("hostkind-policy".into());
        thread
            .spawn(move || sender.send(Message::Done(stranger.run(gate, names, deadline))))
            .map_err(Error::engine)?;
        let Answer { value: evaluation, warnings: own } =
            relay::serve(&messages, probes, deadline)?;

        let mut warnings = tags.warnings;
        let new: Vec<_> = own.into_iter().filter(|warning| !warnings.contains(warning)).collect();
        warnings.extend(new);
        let signal = |scoring::Finding { name, weight, matched, evidence }| Signal {
            name,
            weight,
            matched,
            evidence,
        };
        Ok(Report {
            version: Report::VERSION,
            verdict: verdict(&evaluation)?,
            source: Source::Detected,
            policy: evaluation.policy,
            score: Some(evaluation.score),
            threshold: Some(evaluation.threshold),
            signals: evaluation.signals.into_iter().map(signal).collect(),
            tags: tags.value,
            warnings,
        })
    }

    fn run(
        &self,
        gate: Gate<Relay>,
        tags: Vec<String>,
        deadline: Instant,
    ) -> Result<Answer<scoring::Evaluation>, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .map_err(Error::engine)?;
        let mut store = self.store(gate).map_err(Error::engine)?;
        let call = async {
            let policy = self.pre.instantiate_async(&mut store).await?;
            policy.hostkind_detect_scoring().call_evaluate(&mut store, &tags).await
        };
        let outcome =
            runtime.block_on(async { tokio::time::timeout_at(deadline.into(), call).await });
        let value = outcome.map_err(|_| Error::from(Limit::Deadline))?.map_err(Error::guest)?;
        Ok(Answer { value, warnings: store.data_mut().gate.take_warnings() })
    }

    fn store(&self, gate: Gate<Relay>) -> wasmtime::Result<Store<State>> {
        // A new context has no files, variables, arguments or streams.
        let wasi = WasiCtx::builder()
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .max_random_size(limits::TRANSFER_BYTES as u64)
            .build();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(limits::WASI_HANDLES);
        let limiter = Limiter::new(limits::POLICY_MEMORY_BYTES);
        let mut store = Store::new(self.pre.engine(), State { gate, limiter, wasi, handles });
        store.limiter(|state| &mut state.limiter);
        store.set_fuel(limits::POLICY_FUEL)?;
        store.fuel_async_yield_interval(Some(FUEL_SLICE))?;
        store.set_hostcall_fuel(limits::TRANSFER_BYTES);
        Ok(store)
    }
}

/// The guest's verdict, unless it breaks the promise that every report makes.
fn verdict(evaluation: &scoring::Evaluation) -> Result<Verdict, Error> {
    let scoring::Evaluation { score, threshold, .. } = evaluation;
    match (evaluation.verdict, score >= threshold) {
        (scoring::Verdict::Server, true) => Ok(Verdict::Server),
        (scoring::Verdict::Local, false) => Ok(Verdict::Local),
        _ => Err(Error::Guest {
            message: format!(
                "its verdict contradicts its score of {score} and threshold of {threshold}"
            ),
        }),
    }
}
