//! Tells which way of signing in will work, whether a process runs on someone's own computer or
//! on a server, and what it runs in.
//!
//! ```
//! use hostkind::{Detector, Live, Login};
//!
//! let detector = Detector::new()?;
//! match detector.login(&Live)?.value {
//!     Login::Browser => println!("open a page with `detector.open`, and wait for its callback"),
//!     Login::DeviceCode => println!("show a device code"),
//!     Login::None => println!("ask nothing"),
//! }
//! println!("{}", detector.detect()?); // "local" or "server"
//! # Ok::<(), hostkind::Error>(())
//! ```
//!
//! This crate gathers facts, and a sandboxed WebAssembly component makes every decision.
//! Nothing touches the network, and no `HOSTKIND_*` variable is read. The machine's installed policy
//! applies only if you load it with [`Policy::installed`].
//!
//! # Other machines, other policies
//!
//! A [`Detector`] judges any [`Probes`]: the [`Live`] machine, a [`Snapshot`] such as one of the
//! [`known_places`], or your own.
//! Its [`Policy`] is bundled, written in TOML, or someone else's component under a [`Grant`].
//!
//! ```
//! use hostkind::{Detector, Grant, Policy, Snapshot, Verdict};
//!
//! let toml = r#"
//!     name = "office"
//!     threshold = 1
//!
//!     [[signal]]
//!     name = "build-farm"
//!     weight = 1
//!     any = [{ tag = "ci" }, { file = "/etc/office-role", contains = "builder" }]
//! "#;
//! let detector = Detector::with_policy(Policy::from_toml(toml, Grant::new())?)?;
//! let report = detector.report(&Snapshot::new().with_variable("GITLAB_CI", "true"))?;
//! assert_eq!(report.verdict, Verdict::Server);
//! assert!(report.has("ci:gitlab"));
//! # Ok::<(), hostkind::Error>(())
//! ```
//!
//! Your own probes need only the methods that they can answer.
//!
//! ```
//! use hostkind::{Detector, Failure, Probes, Verdict};
//!
//! struct OverSsh;
//!
//! impl Probes for OverSsh {
//!     fn variable(&self, name: &str) -> Result<String, Failure> {
//!         (name == "SSH_CLIENT").then(|| "192.0.2.1 50000 22".into()).ok_or(Failure::Absent)
//!     }
//! }
//!
//! assert_eq!(Detector::new()?.verdict(&OverSsh)?.value, Verdict::Server);
//! # Ok::<(), hostkind::Error>(())
//! ```
//!
//! A [`Case`] is a machine with the results that are expected of it.
//!
//! ```
//! use hostkind::{Case, Detector};
//!
//! let file = r#"{"name": "docker", "snapshot": {"files": {"/.dockerenv": ""}},
//!                "expect": {"verdict": "server", "has": ["container"]}}"#;
//! for case in Case::from_reader(file.as_bytes())? {
//!     assert_eq!(case.check(&Detector::new()?.report(&case.snapshot)?), []);
//! }
//! # Ok::<(), hostkind::Error>(())
//! ```
//!
//! A host with its own wasmtime engine can use [`embed`] instead, and [`plugin`] to tell its
//! plugins the result.
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `async` (default) | [`embed`] for an asynchronous store |
//! | `cli` (default) | the full `hostkind` program, which is all the features below |
//! | `policy-components` | `Policy::from_component`, with Cranelift and Tokio |
//! | `program` | the `hostkind` program with no compiler, which refuses policy components |
//! | `schema` | JSON Schemas of the file formats |

mod detection;
pub mod embed;
pub mod plugin;
mod runtime;

pub use detection::{Detector, Library, Loader, Policy, Session};
pub use hostkind_core::access::{Capture, Grant};
pub use hostkind_core::base::{Error, Limit, Place, limits};
pub use hostkind_core::compare::{Change, Comparison, Difference, Group, Tried};
pub use hostkind_core::facts::{
    Failure, KnownPlace, Live, Origin, Output, Probes, Snapshot, SnapshotLine, SnapshotLines,
    Warning, WarningKind, known_places,
};
#[cfg(feature = "schema")]
pub use hostkind_core::formats::schema;
pub use hostkind_core::formats::{
    Ability, Answer, Answers, Assumptions, Case, CaseReader, Concern, Finding, Login, Machine,
    Mismatch, Question, Report, Signal, Source, Tag, Truth, Verdict, known_tags,
};
pub use hostkind_core::opener::{NotOpened, Url};
#[cfg(feature = "policy-components")]
pub use runtime::component::Event;
#[cfg(feature = "policy-components")]
#[doc(hidden)]
pub use runtime::component::serve_as_compiler_if_asked;
