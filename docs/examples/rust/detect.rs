//! Detection with the defaults: `cargo run --example detect`.

fn main() -> Result<(), hostkind::Error> {
    let detector = hostkind::Detector::new()?;
    let verdict = detector.detect()?;
    println!("{verdict}");
    Ok(())
}
