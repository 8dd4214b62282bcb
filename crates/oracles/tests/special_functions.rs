//! The functions of libdevice and OCML that OpenCL lacks are as accurate as `docs/front-ends.md` says.

use std::f64::consts::{PI, SQRT_2};

use anyhow::{Result, bail, ensure};
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;

const ITEMS: usize = 128;

/// What an error is measured against.
#[derive(Clone, Copy)]
enum Scale {
    Result,
    /// The result or 1, whichever is greater. The functions that oscillate are no better near their zeros.
    AtLeastOne,
}

/// A function, its operands before `x`, the true function, and the range of `x`.
type Row = (&'static str, &'static str, fn(f64) -> f64, [f64; 2], Scale);

const ROWS: &[Row] = &[
    ("j0", "", libm::j0, [-60.0, 60.0], Scale::AtLeastOne),
    ("j1", "", libm::j1, [-60.0, 60.0], Scale::AtLeastOne),
    ("jn", "5,", |x| libm::jn(5, x), [-40.0, 40.0], Scale::AtLeastOne),
    ("jn", "12,", |x| libm::jn(12, x), [0.5, 12.0], Scale::Result),
    ("y0", "", libm::y0, [0.0, 60.0], Scale::AtLeastOne),
    ("y1", "", libm::y1, [0.0, 60.0], Scale::AtLeastOne),
    ("yn", "4,", |x| libm::yn(4, x), [0.0, 40.0], Scale::AtLeastOne),
    ("cyl_bessel_i0", "", |x| modified_bessel(0.0, x), [-60.0, 60.0], Scale::Result),
    ("cyl_bessel_i1", "", |x| modified_bessel(1.0, x), [-60.0, 60.0], Scale::Result),
    ("erfcx", "", |x| (x * x).exp() * libm::erfc(x), [-5.0, 20.0], Scale::Result),
    ("erfinv", "", |y| solve(libm::erf, y), [-0.9, 0.9], Scale::Result),
    ("erfcinv", "", |y| solve(|x| -libm::erfc(x), -y), [0.0, 0.01], Scale::Result),
    ("normcdf", "", |x| libm::erfc(-x / SQRT_2) / 2.0, [-4.0, 6.0], Scale::Result),
    ("normcdfinv", "", |p| solve(|x| libm::erfc(-x / SQRT_2) / 2.0, p), [0.0, 0.95], Scale::AtLeastOne),
];

/// By the trapezoidal rule, which is exact to the last digits for a periodic function.
fn modified_bessel(order: f64, x: f64) -> f64 {
    let at = |step: i32| f64::from(step) * PI / 100.0;
    (-100..100).map(|step| (x * at(step).cos()).exp() * (order * at(step)).cos()).sum::<f64>() / 200.0
}

/// Where a rising function reaches `target`.
fn solve(rising: fn(f64) -> f64, target: f64) -> f64 {
    let halve = |[low, high]: [f64; 2], _| {
        if rising(low.midpoint(high)) < target { [low.midpoint(high), high] } else { [low, low.midpoint(high)] }
    };
    (0..80).fold([-30.0, 30.0], halve)[0]
}

/// A `float` holds each sample, and a `double` its square.
fn sample([low, high]: [f64; 2], item: usize) -> f64 {
    f64::from((low + (high - low) * ((item + 1) as f64 * 0.618_033_988_749_894_9).fract()) as f32)
}

fn check(target: Target, ty: &str, suffix: &str, bound: f64) -> Result<()> {
    let line = |(row, (name, before, ..)): (usize, &Row)| {
        let order = if before.is_empty() { "" } else { "int, " };
        format!(
            "__device__ {ty} __nv_{name}{suffix}({order}{ty}); x[{row} * {ITEMS}] = __nv_{name}{suffix}({before} x[{row} * {ITEMS}]);\n"
        )
    };
    let source = format!(
        "#define __device__ __attribute__((device))
        extern \"C\" {{ __attribute__((global)) void test(double *x) {{ x += __nvvm_read_ptx_sreg_tid_x(); {} }} }}",
        ROWS.iter().enumerate().map(line).collect::<String>()
    );
    let input = ROWS.iter().flat_map(|row| (0..ITEMS).flat_map(|item| sample(row.3, item).to_le_bytes()));
    let mut buffers = [Argument::Buffer(input.collect())];
    Kernel::cuda(&source)?.launch(target, ITEMS as u32, &mut buffers)?;

    let [Argument::Buffer(out)] = &buffers else { bail!("it is a buffer") };
    let mut faults = String::new();
    for (&(name, before, truth, range, scale), results) in ROWS.iter().zip(out.chunks(8 * ITEMS)) {
        let error = |(item, bytes): (usize, &[u8; 8])| {
            let wanted = truth(sample(range, item));
            (f64::from_le_bytes(*bytes) - wanted).abs()
                / if let Scale::Result = scale { wanted.abs() } else { wanted.abs().max(1.0) }
        };
        let worst = results.as_chunks().0.iter().enumerate().map(error).max_by(f64::total_cmp).unwrap();
        if worst.total_cmp(&bound).is_gt() {
            faults += &format!("{name}{suffix}({before} x) is off by {worst:e} in {range:?}\n");
        }
    }
    ensure!(faults.is_empty(), "{faults}");
    Ok(())
}

#[test]
fn of_doubles() -> Result<()> {
    [Target::OpenCl, Target::Vulkan].into_iter().try_for_each(|target| check(target, "double", "", 1e-14))
}

#[test]
fn of_floats() -> Result<()> {
    [Target::OpenCl, Target::Vulkan].into_iter().try_for_each(|target| check(target, "float", "f", 1e-5))
}
