//! Tags, answers and places: what hostkind says of a machine.

mod classic;
mod corrections;
mod login;
mod places;
mod tags;
