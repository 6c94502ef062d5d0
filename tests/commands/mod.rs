//! The program's commands, and what they print.

mod batch;
mod capture;
mod case_runner;
mod command_line;
mod compare;
mod explain;
mod help;
