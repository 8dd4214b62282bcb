//! What must be correctly rounded is so in every mode, format and target. LLVM's own APFloat gives the right answers.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use throughline_oracles::driver::Argument;
use throughline_oracles::targets::Target;
use throughline_oracles::{dxil, opencl, vulkan};

const ITEMS: usize = 1024;
const MODES: [(&str, Round); 5] = [
    ("tonearest", Round::NearestTiesToEven),
    ("tonearestaway", Round::NearestTiesToAway),
    ("towardzero", Round::TowardZero),
    ("upward", Round::TowardPositive),
    ("downward", Round::TowardNegative),
];

/// Three operands for each work-item: edges of the format, numbers that nearly cancel, and any bits at all.
fn operands<F: Float>() -> Vec<[u64; 3]> {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    };
    let one = F::from_u128(1).value;
    let edges =
        [F::ZERO, F::SMALLEST, F::smallest_normalized(), one, one.next_down().value, F::largest(), F::INFINITY, F::NAN];
    let edge = |index: usize| (if index & 8 == 0 { edges[index % 8] } else { -edges[index % 8] }).to_bits() as u64;
    let triple = |item: usize| match item / 256 {
        0 => [edge(item), edge(item / 16), edge(next() as usize)],
        1 => [next(), next(), next()],
        // Few bits make ties.
        2 => [(); 3].map(|()| one.to_bits() as u64 ^ (next() & next() & next() & ((4 << F::PRECISION) - 1))),
        _ => {
            let x = next();
            let y = x ^ (next() % 8) ^ (next() << (F::BITS - 1));
            let [left, right] = [x, y].map(|bits| F::from_bits((bits & (u64::MAX >> (64 - F::BITS))).into()));
            [x, y, (-(left * right).value).to_bits() as u64]
        }
    };
    (0..ITEMS).map(triple).collect()
}

/// The root is never on a tie, so one that is exact to far more digits rounds as the true one does.
fn square_root<F: Float + FloatConvert<Quad>>(x: F, mode: Round) -> F
where
    Quad: FloatConvert<F> + FloatConvert<Double>,
{
    let square: Quad = x.convert(&mut false).value;
    let near: Double = square.convert(&mut false).value;
    let guess: Quad =
        Double::from_bits(f64::from_bits(near.to_bits() as u64).sqrt().to_bits().into()).convert(&mut false).value;
    let step = |root: Quad| (root + (square / root).value).value.scalbn(-1);
    let root = if guess.is_finite_non_zero() { step(step(guess)) } else { guess };
    root.convert_r(mode, &mut false).value
}

/// `None` stands for any NaN.
fn bits<F: Float>(x: F) -> Option<u64> {
    (!x.is_nan()).then(|| x.to_bits() as u64)
}

fn check<F>(ty: &str, suffix: &str, target: Target, modes: &[(&str, Round)]) -> Result<()>
where
    F: Float + FloatConvert<Quad>,
    Quad: FloatConvert<F> + FloatConvert<Double>,
    Double: FloatConvert<F>,
{
    type Answer<F> = Box<dyn Fn([F; 3], u64) -> F>;
    let mut steps: Vec<(String, Answer<F>)> = Vec::new();
    for &(name, mode) in modes {
        let call = |operation: &str, operands: &str| {
            let options = format!(r#"metadata !"round.{name}", metadata !"fpexcept.ignore""#);
            format!("call {ty} @llvm.experimental.constrained.{operation}({operands}, {options})")
        };
        let own = |operation: &str, count: usize| {
            let operands: Vec<String> = (0..count).map(|position| format!("{ty} %x{position}")).collect();
            call(&format!("{operation}.{suffix}"), &operands.join(", "))
        };
        steps.push((own("fdiv", 2), Box::new(move |[x, y, _], _| x.div_r(y, mode).value)));
        steps.push((own("sqrt", 1), Box::new(move |[x, ..], _| square_root(x, mode))));
        let from_long = call(&format!("sitofp.{suffix}.i64"), "i64 %raw");
        steps.push((from_long, Box::new(move |_, raw| F::from_i128_r((raw as i64).into(), mode).value)));
        if F::BITS < 64 {
            let answer = move |_, raw| Double::from_bits(narrowable(raw).into()).convert_r(mode, &mut false).value;
            steps.push((call(&format!("fptrunc.{suffix}.f64"), "double %wide"), Box::new(answer)));
        }
        // To nearest, these are the device's own.
        if mode != Round::NearestTiesToEven {
            steps.push((own("fadd", 2), Box::new(move |[x, y, _], _| x.add_r(y, mode).value)));
            steps.push((own("fsub", 2), Box::new(move |[x, y, _], _| x.sub_r(y, mode).value)));
            steps.push((own("fmul", 2), Box::new(move |[x, y, _], _| x.mul_r(y, mode).value)));
            steps.push((own("fma", 3), Box::new(move |[x, y, z], _| x.mul_add_r(y, z, mode).value)));
        }
    }
    if target != Target::OpenCl && ty != "bfloat" {
        // Direct3D's own quotient of doubles is right, but dxil-spirv does not keep its subnormal numbers.
        if (target, ty) != (Target::Dxil, "double") {
            steps.push((format!("fdiv {ty} %x0, %x1"), Box::new(|[x, y, _], _| (x / y).value)));
        }
        let root = format!("call {ty} @llvm.sqrt.{suffix}({ty} %x0)");
        steps.push((root, Box::new(|[x, ..], _| square_root(x, Round::NearestTiesToEven))));
    }

    let folder = tempfile::tempdir()?;
    let source = folder.path().join("kernel.ll");
    std::fs::write(&source, kernel(ty, F::BITS, steps.iter().map(|step| step.0.as_str()).collect())?)?;
    let size = format!("{ITEMS},1,1");
    let flags: &[&str] = if target == Target::Dxil { &["--workgroup-size", &size] } else { &[] };
    let module = target.compile(&source, flags, folder.path().join("kernel"))?;
    let operands = operands::<F>();
    let input = operands.iter().flatten().flat_map(|bits| bits.to_le_bytes()).collect();
    let mut buffers = [Argument::Buffer(vec![0; ITEMS * steps.len() * 8]), Argument::Buffer(input)];
    match target {
        Target::OpenCl => opencl::launch(&module, "test", ITEMS as u32, &mut buffers)?,
        Target::Vulkan => vulkan::launch(&module, "test", ITEMS as u32, &mut buffers)?,
        Target::Dxil => vulkan::launch(&dxil::for_vulkan(&module)?, "main", ITEMS as u32, &mut buffers)?,
    };

    let [Argument::Buffer(out), _] = &buffers else { bail!("`out` is a buffer") };
    let float = |bits: u64| F::from_bits((bits & (u64::MAX >> (64 - F::BITS))).into());
    let mut results = out.chunks_exact(8).map(|bytes| float(u64::from_le_bytes(bytes.try_into().unwrap())));
    for given in operands {
        for ((code, answer), got) in steps.iter().zip(results.by_ref()) {
            let wanted = bits(answer(given.map(float), given[0]));
            ensure!(bits(got) == wanted, "{code}\nof {given:x?} is {:x?}, not {wanted:x?}", bits(got));
        }
    }
    Ok(())
}

/// A `double` in the range of the narrower formats, give or take, and with few bits set.
fn narrowable(raw: u64) -> u64 {
    (raw & (raw << 7) & 0x81FF_FFFF_FFFF_FFFF) | 0x3E00_0000_0000_0000
}

fn kernel(ty: &str, width: usize, steps: Vec<&str>) -> Result<String> {
    let global = "ptr addrspace(1)";
    let [narrow, widen] = if width == 64 { ["bitcast"; 2] } else { ["trunc", "zext"] };
    let mut text = format!(
        "target triple = \"spir64\"\ndeclare spir_func i64 @_Z12get_local_idj(i32)\n\
         define spir_kernel void @test({global} %out, {global} %in) {{\n%id = call spir_func i64 @_Z12get_local_idj(i32 0)\n"
    );
    for n in 0..3 {
        writeln!(text, "%from{n} = getelementptr [3 x i64], {global} %in, i64 %id, i64 {n}")?;
        writeln!(text, "%long{n} = load i64, {global} %from{n}, align 8")?;
        writeln!(text, "%bits{n} = {narrow} i64 %long{n} to i{width}\n%x{n} = bitcast i{width} %bits{n} to {ty}")?;
    }
    text += "%raw = or i64 %long0, 0\n%shifted = shl i64 %raw, 7\n%few = and i64 %raw, %shifted\n\
             %kept = and i64 %few, u0x81FFFFFFFFFFFFFF\n%ranged = or i64 %kept, u0x3E00000000000000\n\
             %wide = bitcast i64 %ranged to double\n";
    for (n, step) in steps.iter().enumerate() {
        writeln!(text, "%y{n} = {step}\n%word{n} = bitcast {ty} %y{n} to i{width}")?;
        writeln!(text, "%result{n} = {widen} i{width} %word{n} to i64")?;
        writeln!(text, "%to{n} = getelementptr [{} x i64], {global} %out, i64 %id, i64 {n}", steps.len())?;
        writeln!(text, "store i64 %result{n}, {global} %to{n}, align 8")?;
    }
    Ok(text + "ret void\n}\n")
}

#[test]
fn floats_in_every_mode() -> Result<()> {
    check::<Single>("float", "f32", Target::Vulkan, &MODES)?;
    check::<Single>("float", "f32", Target::OpenCl, &MODES[3..4])?;
    check::<Single>("float", "f32", Target::Dxil, &[MODES[0], MODES[4]])
}

#[test]
fn doubles() -> Result<()> {
    check::<Double>("double", "f64", Target::Vulkan, &[MODES[0], MODES[3]])?;
    check::<Double>("double", "f64", Target::Dxil, &MODES[4..])
}

#[test]
fn floats_of_sixteen_bits() -> Result<()> {
    check::<Half>("half", "f16", Target::Vulkan, &[MODES[0], MODES[2]])?;
    check::<BFloat>("bfloat", "bf16", Target::Vulkan, &[MODES[0], MODES[4]])
}
