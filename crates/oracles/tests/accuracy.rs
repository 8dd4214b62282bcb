//! The math that a shader gets as formulas is as accurate as `docs/builtins.md` says.

use std::f64::consts::PI;

use anyhow::{Result, bail, ensure};
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::{gpus, vulkan};

const ITEMS: usize = 1024;

/// An expression in `x`, the true function, the range of `x`, and the units in the last place that it may be off.
type Row = (&'static str, fn(f64) -> f64, [f64; 2], f64);

const DOUBLES: &[Row] = &[
    ("exp(x)", f64::exp, [-700.0, 700.0], 3.0),
    ("exp2(x)", f64::exp2, [-1000.0, 1000.0], 3.0),
    ("expm1(x)", f64::exp_m1, [-3.0, 3.0], 3.0),
    ("log(x)", f64::ln, [0.001, 9.0], 3.0),
    ("log2(x)", f64::log2, [0.001, 9.0], 3.0),
    ("log10(x)", f64::log10, [0.001, 9.0], 3.0),
    ("log1p(x)", f64::ln_1p, [-0.99, 2.0], 3.0),
    ("sin(x)", f64::sin, [-1e6, 1e6], 4.0),
    ("cos(x)", f64::cos, [-1e6, 1e6], 4.0),
    ("tan(x)", f64::tan, [-1e6, 1e6], 5.0),
    ("sinpi(x)", |x| (PI * x).sin(), [-0.5, 0.5], 4.0),
    ("asin(x)", f64::asin, [-1.0, 1.0], 4.0),
    ("acos(x)", f64::acos, [-1.0, 1.0], 4.0),
    ("atan(x)", f64::atan, [-4.0, 4.0], 4.0),
    ("sinh(x)", f64::sinh, [-25.0, 25.0], 4.0),
    ("cosh(x)", f64::cosh, [-25.0, 25.0], 4.0),
    ("tanh(x)", f64::tanh, [-3.0, 3.0], 4.0),
    ("asinh(x)", libm::asinh, [-9.0, 9.0], 4.0),
    ("acosh(x)", libm::acosh, [1.0, 9.0], 4.0),
    ("atanh(x)", libm::atanh, [-1.0, 1.0], 4.0),
    ("rsqrt(x)", |x| x.powf(-0.5), [0.0, 1e9], 2.0),
    ("cbrt(x)", f64::cbrt, [-1e9, 1e9], 2.0),
    ("hypot(x, 3.0)", |x| x.hypot(3.0), [-9.0, 9.0], 4.0),
    ("erf(x)", libm::erf, [-5.0, 5.0], 16.0),
    ("erfc(x)", libm::erfc, [-5.0, 25.0], 16.0),
    ("tgamma(x)", libm::tgamma, [-20.0, 170.0], 16.0),
    ("pow(x, 2.5)", |x| x.powf(2.5), [0.25, 4.0], 16.0),
    ("pow(x, 100.5)", |x| x.powf(100.5), [0.5, 32.0], 1024.0),
    ("exp10(x)", libm::exp10, [-150.0, 150.0], 1024.0),
];

#[test]
fn functions_of_doubles() -> Result<()> {
    let line = |(row, (expression, ..)): (usize, &Row)| format!("x = *at({row}); *at({row}) = {expression};\n");
    let source = format!(
        "#define at(row) (all + row * {ITEMS} + get_local_id(0))\nkernel void test(global double *all) {{ double x; {} }}",
        DOUBLES.iter().enumerate().map(line).collect::<String>()
    );
    let kernel = Kernel::new(&source, "-O2")?;
    // Steps of the golden ratio spread over a range, with all their digits.
    let sample =
        |[low, high]: [f64; 2], item: usize| low + (high - low) * ((item + 1) as f64 * 0.618_033_988_749_894_9).fract();
    let input = DOUBLES.iter().flat_map(|row| (0..ITEMS).flat_map(|item| sample(row.2, item).to_le_bytes()));
    let mut buffers = [Argument::Buffer(input.collect())];
    vulkan::launch(&kernel.compile(Target::Vulkan, &[])?, "test", ITEMS as u32, &mut buffers)?;

    let [Argument::Buffer(out)] = &buffers else { bail!("it is a buffer") };
    let mut faults = String::new();
    for (&(expression, truth, range, bound), results) in DOUBLES.iter().zip(out.chunks(8 * ITEMS)) {
        let error = |(item, bytes): (usize, &[u8; 8])| {
            let wanted = truth(sample(range, item));
            (f64::from_le_bytes(*bytes) - wanted).abs() / (wanted.abs().next_up() - wanted.abs())
        };
        let worst = results.as_chunks().0.iter().enumerate().map(error).max_by(f64::total_cmp).unwrap();

        if worst.total_cmp(&bound).is_gt() {
            faults += &format!("{expression} is {worst} units off in {range:?}\n");
        }
    }
    ensure!(faults.is_empty(), "{faults}");
    Ok(())
}

/// lavapipe rounds these correctly of its own accord, and AMD's compiler does not.
#[test]
fn amd_gets_no_operation_that_it_would_round_twice() -> Result<()> {
    let code = |statement: &str, flags: &str| {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void test(global double *d, global half *h, global float *f, global ulong *l) {{
              uint i = get_global_id(0); {statement};
            }}"
        );
        let kernel = Kernel::new(&source, flags)?;
        gpus::amd_assembly(&kernel.compile(Target::Vulkan, &[])?, "test")
    };
    // It would multiply by a reciprocal, and not mend that by a whole number of units.
    assert!(!code("d[i] /= d[i + 64]", "-O2 -cl-fast-relaxed-math")?.contains("v_rndne_f32"));
    assert!(code("d[i] /= d[i + 64]", "-O2")?.contains("v_rndne_f32"));
    // It would go through a `float`.
    assert!(code("h[i] = (float)d[i]", "-O2")?.contains("v_cvt_f32_f64"));
    assert!(!code("h[i] = convert_half_rte(d[i])", "-O2")?.contains("v_cvt_f32_f64"));
    // It would convert the two halves, and add them.
    assert_eq!(code("f[i] = convert_float_rte(l[i])", "-O2")?.matches("v_cvt_f32_u32").count(), 1);
    Ok(())
}
