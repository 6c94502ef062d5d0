//! Tells whether a process runs on someone's own computer or on a server, and what it runs in.
//!
//! ```
//! let detector = hostkind::Detector::new()?;
//! let verdict = detector.detect()?;
//! println!("{verdict}"); // "local" or "server"
//! # Ok::<(), hostkind::Error>(())
//! ```
//!
//! This crate gathers facts, and a sandboxed WebAssembly component makes every decision.
//! Nothing touches the network, and no `HOSTKIND_*` variable is read.
//!
//! # Other machines, other policies
//!
//! A [`Detector`] judges any [`Probes`]: the [`Live`] machine, a [`Snapshot`], or your own.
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
//! A host with its own wasmtime engine can use [`embed`] instead.
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `cli` (default) | the `hostkind` program, and both features below |
//! | `policy-components` | `Policy::from_component`, with Cranelift and Tokio |
//! | `schema` | JSON Schemas of the file formats |

mod capture;
mod case;
mod catalog;
mod detector;
pub mod embed;
mod error;
mod grant;
mod input;
pub mod limits;
mod needs;
mod pattern;
mod policy;
mod probes;
mod report;
mod sandbox;
#[cfg(feature = "schema")]
pub mod schema;
mod snapshot;

pub use capture::Capture;
pub use case::{Case, Mismatch};
pub use catalog::{Question, known_tags};
pub use detector::{Detector, Session};
pub use error::{Error, Limit, Place};
pub use grant::Grant;
pub use policy::Policy;
pub use probes::{Failure, Live, Output, Probes};
pub use report::{Answer, Report, Signal, Source, Tag, Verdict, Warning, WarningKind};
pub use snapshot::{Snapshot, SnapshotLine, SnapshotLines};
