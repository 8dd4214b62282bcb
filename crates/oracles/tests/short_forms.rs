//! The shorter code that a shader gets for speed gives the same results, at the edges above all.

use anyhow::{Result, bail, ensure};
use rustc_apfloat::ieee::{Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use spirv::Op;
use throughline_oracles::binary::{Binary, to_bytes, to_words};
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;

const SHADERS: [Target; 2] = [Target::Vulkan, Target::Dxil];
const ITEMS: usize = 256;

/// Runs `test(out, in)`, and gives the `count` words of `out`.
fn run(kernel: &Kernel, target: Target, input: &[u32], count: usize) -> Result<Vec<u32>> {
    let mut buffers = [Argument::Buffer(vec![0; 4 * count]), Argument::Buffer(to_bytes(input))];
    kernel.launch(target, ITEMS as u32, &mut buffers)?;
    let Argument::Buffer(out) = &buffers[0] else { bail!("it is a buffer") };
    Ok(to_words(out))
}

/// A kernel that works out each expression for each pair of `a` and `b`, which have the type `operand`.
fn table<'a>(operand: &str, result: &str, expressions: impl Iterator<Item = &'a str>, flags: &str) -> Result<Kernel> {
    let line = |(row, expression): (usize, &str)| format!("out[{row} * {ITEMS} + id] = {expression};\n");
    let source = format!(
        "kernel void test(global {result} *out, global const {operand} *in) {{
           size_t id = get_global_id(0); {operand} a = in[id % 16], b = in[id / 16]; {} }}",
        expressions.enumerate().map(line).collect::<String>()
    );
    Kernel::new(&source, flags)
}

/// Each row of a table with each pair of operands, and what the device made of them.
fn results<'a, R>(
    rows: &'a [R],
    operands: &'a [u32; 16],
    out: &'a [u32],
) -> impl Iterator<Item = (&'a R, u32, u32, u32)> {
    out.iter().enumerate().map(|(at, &got)| (&rows[at / ITEMS], operands[at % 16], operands[at % ITEMS / 16], got))
}

type Exact = (&'static str, fn(u32, u32) -> i128);

fn check_exactly(kernel: &Kernel, rows: &[Exact], operands: &[u32; 16]) -> Result<()> {
    for target in SHADERS {
        let out = run(kernel, target, operands, rows.len() * ITEMS)?;
        for (&(expression, truth), a, b, got) in results(rows, operands, &out) {
            ensure!(got == truth(a, b) as u32, "{target:?}: {expression} is {got:#x} for {a:#x} and {b:#x}");
        }
    }
    Ok(())
}

const WORDS: [u32; 16] = [
    0,
    1,
    2,
    3,
    31,
    32,
    33,
    0xFFFF,
    0x1_0000,
    0x1234_5678,
    0x7FFF_FFFF,
    0x8000_0000,
    0x8000_0001,
    0xDEAD_BEEF,
    0xFFFF_FFFE,
    0xFFFF_FFFF,
];

fn signed(word: u32) -> i128 {
    word.cast_signed().into()
}

fn unsigned(word: u32) -> i128 {
    word.into()
}

#[test]
fn wide_arithmetic_that_fits_a_word_needs_no_wide_integers() -> Result<()> {
    const ROWS: &[Exact] = &[
        ("(ulong)a < (int)b", |a, b| (u64::from(a) < signed(b) as u64).into()),
        ("(long)a < (int)b", |a, b| (unsigned(a) < signed(b)).into()),
        ("(long)(int)a >= (long)b", |a, b| (signed(a) >= unsigned(b)).into()),
        ("(long)a == (int)b", |a, b| (unsigned(a) == signed(b)).into()),
        ("(ulong)a * b >> 32", |a, b| (unsigned(a) * unsigned(b)) >> 32),
        ("(long)(int)a * (int)b >> 35", |a, b| (signed(a) * signed(b)) >> 35),
        ("((long)a * 3 + (int)b) << 5", |a, b| (unsigned(a) * 3 + signed(b)) << 5),
        ("(long)(int)a / (long)((b & 0xFFFF) + 1)", |a, b| signed(a) / ((unsigned(b) & 0xFFFF) + 1)),
        ("(long)(int)a % (long)((b & 0xFFFF) + 1)", |a, b| signed(a) % ((unsigned(b) & 0xFFFF) + 1)),
        ("(ulong)a / (int)(b | 1)", |a, b| (u64::from(a) / signed(b | 1) as u64).into()),
        ("(ulong)a % (int)(b | 1)", |a, b| (u64::from(a) % signed(b | 1) as u64).into()),
        ("convert_uint2((ulong2)(a, b) * (ulong2)(3, 5) + (ulong2)(b, a).yx).y", |_, b| 6 * unsigned(b)),
        ("(long)(int)a >> (b & 31)", |a, b| signed(a) >> (b & 31)),
        ("(long)(((ulong)a << 32) + ((ulong)b << 34)) >> 33", |a, b| signed(a.wrapping_add(b << 2)) >> 1),
        ("min((ulong)a, (ulong)(b >> 1) + 7)", |a, b| unsigned(a).min(unsigned(b >> 1) + 7)),
        ("max((long)(int)a, (long)(b >> 2) - 9)", |a, b| signed(a).max(unsigned(b >> 2) - 9)),
        ("mul_hi(a, b)", |a, b| (unsigned(a) * unsigned(b)) >> 32),
        ("mul_hi((int2)a, (int2)(1, b)).y", |a, b| (signed(a) * signed(b)) >> 32),
        ("rotate(a, b)", |a, b| a.rotate_left(b).into()),
        ("rotate((uchar)a, (uchar)b)", |a, b| (a as u8).rotate_left(b).into()),
    ];
    let kernel = table("uint", "uint", ROWS.iter().map(|row| row.0), "-O2")?;
    check_exactly(&kernel, ROWS, &WORDS)?;
    assert!(!kernel.reflect(Target::Vulkan, &[])?["features"].to_string().contains("shaderInt64"));
    assert_eq!(kernel.reflect(Target::Dxil, &["--workgroup-size=1,1,1"])?["features"], 0);
    Ok(())
}

#[test]
fn wide_arithmetic_that_just_fails_to_fit_stays_wide() -> Result<()> {
    const ROWS: &[Exact] = &[
        ("(ulong)a + 1 > b", |a, b| (unsigned(a) + 1 > unsigned(b)).into()),
        ("((ulong)a + b) >> 1", |a, b| (unsigned(a) + unsigned(b)) >> 1),
        ("((ulong)a + b) / 3", |a, b| (unsigned(a) + unsigned(b)) / 3),
        ("(long)(int)a / (int)(b | 1) >> 1", |a, b| (signed(a) / signed(b | 1)) >> 1),
        ("(long)a / (int)(b | 1)", |a, b| unsigned(a) / signed(b | 1)),
        ("(ulong)(int)a / (b | 1)", |a, b| (signed(a) as u64 / u64::from(b | 1)).into()),
        ("(ulong)(int)a >> (b & 31)", |a, b| (signed(a) as u64 >> (b & 31)).into()),
        ("(ulong)a << (b & 63)", |a, b| unsigned(a) << (b & 63)),
        ("(long)a * (int)b >> 32", |a, b| (unsigned(a) * signed(b)) >> 32),
        ("(ulong)a * b >> 31", |a, b| (unsigned(a) * unsigned(b)) >> 31),
        ("as_uint((float)(ulong)(int)a)", |a, _| (signed(a) as u64 as f32).to_bits().into()),
    ];
    check_exactly(&table("uint", "uint", ROWS.iter().map(|row| row.0), "-O2")?, ROWS, &WORDS)
}

#[test]
fn conversions_saturate() -> Result<()> {
    const ROWS: &[Exact] = &[
        ("convert_uchar_sat(a)", |a, _| (f32::from_bits(a) as u8).into()),
        ("convert_char4_sat_rte((float4)a).z", |a, _| (f32::from_bits(a).round_ties_even() as i8).into()),
        ("convert_ushort_sat(a)", |a, _| (f32::from_bits(a) as u16).into()),
        ("convert_short_sat(a)", |a, _| (f32::from_bits(a) as i16).into()),
        ("convert_uint_sat(a)", |a, _| (f32::from_bits(a) as u32).into()),
        ("convert_int_sat(a)", |a, _| (f32::from_bits(a) as i32).into()),
        ("convert_int_sat((double)a)", |a, _| (f32::from_bits(a) as i32).into()),
        ("convert_long_sat(a) >> 32", |a, _| (f32::from_bits(a) as i64 >> 32).into()),
        ("convert_ulong_sat(a) >> 32", |a, _| (f32::from_bits(a) as u64 >> 32).into()),
    ];
    let [word, inf] = [2f32.powi(31), f32::INFINITY];
    let operands = [
        f32::NAN,
        inf,
        -inf,
        -0.9,
        127.5,
        -128.9,
        255.9,
        256.0,
        -32769.0,
        65535.5,
        word.next_down(),
        word,
        -word,
        2.0 * word,
        (2.0 * word).next_down(),
        1e19,
    ];
    check_exactly(&table("float", "uint", ROWS.iter().map(|row| row.0), "-O2")?, ROWS, &operands.map(f32::to_bits))
}

#[test]
fn relaxed_functions_are_as_accurate_as_opencl_asks() -> Result<()> {
    const UNITS: f64 = 8192.0;
    type Row = (&'static str, fn(f64, f64) -> f64);
    const ROWS: &[Row] = &[
        ("pow(a, b)", f64::powf),
        ("powr(fabs(a), b)", |a, b| a.abs().powf(b)),
        ("sinh(a)", |a, _| a.sinh()),
        ("cosh(a)", |a, _| a.cosh()),
        ("tanh(a)", |a, _| a.tanh()),
        ("atan2(a, b)", f64::atan2),
        ("asin(a)", |a, _| a.asin()),
        ("acos(a)", |a, _| a.acos()),
        ("hypot(a, b)", f64::hypot),
        ("log10(a)", |a, _| a.log10()),
        ("rsqrt(a)", |a, _| a.sqrt().recip()),
        ("normalize((float2)(a, b)).x", |a, b| if a == 0.0 { 0.0 } else { a / a.hypot(b) }),
    ];
    let operands = [0.0, 1e-6, 0.007, 0.008, -0.01, 0.3, -0.9, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 11.0, -89.0, 1e25];
    let operands = operands.map(f32::to_bits);
    let kernel = table("float", "float", ROWS.iter().map(|row| row.0), "-O2 -cl-fast-relaxed-math")?;
    for target in SHADERS {
        let out = run(&kernel, target, &operands, ROWS.len() * ITEMS)?;
        for (&(expression, truth), a, b, got) in results(ROWS, &operands, &out) {
            let [a, b, got] = [a, b, got].map(|bits| f64::from(f32::from_bits(bits)));
            let wanted = truth(a, b);
            let bound = UNITS * f64::from(f32::EPSILON) / 2.0 * wanted.abs() + f64::from(f32::MIN_POSITIVE);
            let is_right = !(wanted as f32).is_finite() || (got - wanted).abs() <= bound;
            ensure!(is_right, "{target:?}: {expression} is {got} for {a} and {b}, not {wanted}");
        }
    }
    Ok(())
}

/// A kernel that does `statement` for each `i` below `count`.
fn for_each(statement: &str, count: usize) -> Result<Kernel> {
    let source = format!(
        "kernel void test(global float *out, global const float *in) {{
           for (uint i = get_global_id(0); i < {count}; i += {ITEMS}) {statement}; }}"
    );
    Kernel::new(&source, "-O2")
}

fn pairs(halves: &[u16]) -> Vec<u32> {
    halves.chunks(2).map(|pair| u32::from(pair[0]) | u32::from(pair[1]) << 16).collect()
}

fn widened(half: u16) -> f32 {
    let single: Single = Half::from_bits(half.into()).convert(&mut false).value;
    f32::from_bits(single.to_bits() as u32)
}

#[test]
fn every_half_is_loaded_exactly() -> Result<()> {
    let halves: Vec<u16> = (0..=u16::MAX).collect();
    let kernel = for_each("vstore4(vload_half4(i, (global half *)in), i, out)", halves.len() / 4)?;
    for target in SHADERS {
        for (&half, got) in halves.iter().zip(run(&kernel, target, &pairs(&halves), halves.len())?) {
            let wanted = widened(half);
            let is_right = if wanted.is_nan() { f32::from_bits(got).is_nan() } else { got == wanted.to_bits() };
            ensure!(is_right, "{target:?}: {half:#x} is loaded as {got:#x}");
        }
    }
    Ok(())
}

#[test]
fn floats_around_every_tie_are_stored_as_the_nearest_half() -> Result<()> {
    let tie = |half: u16| f32::midpoint(widened(half), widened(half + 1).min(65536.0));
    let sizes = (0..0x7C00).flat_map(|half| [widened(half), tie(half).next_down(), tie(half), tie(half).next_up()]);
    let extremes = [f32::from_bits(1), f32::MAX, f32::INFINITY, f32::from_bits(0x7F80_0001)];
    let floats: Vec<u32> = sizes.chain(extremes).flat_map(|size| [size, -size]).map(f32::to_bits).collect();
    let kernel = for_each("vstore_half4(vload4(i, in), i, (global half *)out)", floats.len() / 4)?;
    for target in SHADERS {
        let out = run(&kernel, target, &floats, floats.len() / 2)?;
        for (&float, got) in floats.iter().zip(out.iter().flat_map(|word| [word & 0xFFFF, word >> 16])) {
            let wanted: Half = Single::from_bits(float.into()).convert(&mut false).value;
            let stored = Half::from_bits(got.into());
            let is_right = if wanted.is_nan() { stored.is_nan() } else { stored.bitwise_eq(wanted) };
            ensure!(is_right, "{target:?}: {float:#x} is stored as {got:#x}");
        }
    }
    Ok(())
}

#[test]
fn calls_that_follow_each_other_share_their_arrays() -> Result<()> {
    let source = include_str!("../../../tests/speed/arrays-of-calls.cl");
    for (level, flags) in [("-O0", "-O0"), ("-O0", "-O1"), ("-O2", "-O0")] {
        let module = Binary::read(&Kernel::new(source, level)?.compile(Target::Vulkan, &[flags])?)?;
        let is_array = |ty: u32| module.all(Op::TypeArray).any(|array| array[0] == ty);
        let leads_to_array =
            |ty: u32| module.all(Op::TypePointer).any(|pointer| pointer[0] == ty && is_array(pointer[2]));
        assert_eq!(
            module.all(Op::Variable).filter(|variable| leads_to_array(variable[0])).count(),
            2,
            "{level} {flags}"
        );
    }
    Ok(())
}
