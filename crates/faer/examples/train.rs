//! Trains a two-layer network with Muon on the spectral sphere.
//!
//! `cargo run --release --example train` shows the loss fall while each `‖W‖₂` stays at the radius.

use spectral_sphere::optimizer::{Optimizer, Settings};
use spectral_sphere::{Matrix, Oracle, Radius, Result, Threads};
use spectral_sphere_faer::{Faer, FaerOracle};

const INPUTS: usize = 8;
const HIDDEN: usize = 32;
const OUTPUTS: usize = 4;
const SAMPLES: usize = 256;
const STEPS: usize = 300;
const RADIUS: f64 = 2.0;

/// A matrix of evenly scattered numbers in `[−1, 1)`.
fn scattered(rows: usize, columns: usize, salt: f64) -> Matrix {
    Matrix::from_fn(rows, columns, |i, j| ((i * columns + j + 1).pow(2) as f64 * salt.sqrt()).fract() * 2.0 - 1.0)
}

/// The mean squared error of `W₂·tanh(W₁·x)`, and the direction of its gradient in each layer.
fn loss_and_gradients(
    oracle: &dyn Oracle,
    layers: &[Matrix; 2],
    inputs: &Matrix,
    targets: &Matrix,
) -> (f64, [Matrix; 2]) {
    let hidden = oracle.product(layers[0].view(), inputs.view()).view().map(f64::tanh);
    let errors =
        oracle.product(layers[1].view(), hidden.view()).view().zip_with(targets.view(), |y, target| y - target);
    let back = oracle.product(layers[1].view().transposed(), errors.view());
    let back = back.view().zip_with(hidden.view(), |error, h| error * (1.0 - h * h));
    let gradients = [(&back, inputs), (&errors, &hidden)]
        .map(|(error, input)| oracle.product(error.view(), input.view().transposed()));
    (errors.view().dot(errors.view()) / SAMPLES as f64, gradients)
}

/// The loss before each step, and each layer's norm after it.
fn train() -> Result<Vec<(f64, [f64; 2])>> {
    let oracle = FaerOracle::new(Threads::ONE);
    let inputs = scattered(INPUTS, SAMPLES, 2.0);
    let targets = oracle.product(scattered(OUTPUTS, INPUTS, 3.0).view(), inputs.view()).view().map(|x| (x / 2.0).sin());
    let mut layers = [scattered(HIDDEN, INPUTS, 5.0), scattered(OUTPUTS, HIDDEN, 7.0)];
    let mut optimizer = Optimizer::new(Settings { radius: Radius::Fixed(RADIUS), ..Settings::default() });
    let mut record = Vec::new();
    for step in 0..STEPS {
        let (loss, gradients) = loss_and_gradients(&oracle, &layers, &inputs, &targets);
        optimizer.settings.learning_rate = 0.05 * (1.0 - step as f64 / STEPS as f64);
        optimizer.step(&Faer, &mut layers, &gradients.each_ref().map(Matrix::view))?;
        record
            .push((loss, [oracle.singular_values(layers[0].view())?[0], oracle.singular_values(layers[1].view())?[0]]));
    }
    Ok(record)
}

fn main() -> Result<()> {
    println!("step      loss           ‖W₁‖₂           ‖W₂‖₂");
    for (step, (loss, [first, second])) in train()?.iter().enumerate().filter(|(step, _)| step % 30 == 29 || *step == 0)
    {
        println!("{:4}  {loss:8.5}  {first:.12}  {second:.12}", step + 1);
    }
    Ok(())
}

#[test]
fn the_loss_falls_while_every_norm_stays_at_the_radius() {
    let record = train().unwrap();
    assert!(record[STEPS - 1].0 < record[1].0 / 20.0);
    assert!(record.iter().flat_map(|(_, norms)| norms).all(|norm| (norm / RADIUS - 1.0).abs() < 1e-12));
}
