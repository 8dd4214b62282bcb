//! Input as other compilers write it: DXC's containers, bitcode and text, and LLVM's bitcode.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use throughline_oracles::dxil::{dxc, through_llvm};
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{self, attempt, run};

const COMPUTE: &str = "
    struct Particle { float3 place; int id; int twice() { return 2 * id; } };
    enum Kind { Plain, Odd = -3 };
    namespace state { static float drift = 2; }
    RWStructuredBuffer<Particle> particles;
    groupshared uint tile[8][4];
    void swap(inout float a, inout float b) { float held = a; a = b; b = held; }
    [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
        Particle moved = particles[id];
        Kind kind = id ? Plain : Odd;
        swap(moved.place.x, moved.place.y);
        state::drift += kind;
        InterlockedAdd(tile[id][1], moved.twice(), moved.id);
        moved.place.z = state::drift;
        particles[id] = moved;
    }";

const PIXEL: &str = "
    Texture2D<float4> picture;
    SamplerState smooth;
    float4 main(float2 at : TEXCOORD) : SV_Target {
        float4 moved = picture.Sample(smooth, at);
        if (moved.a < 0.5) discard;
        return moved;
    }";

fn opt(input: &Path, flags: &[&str], output: &Path) -> Result<()> {
    run(tools::throughline().arg("opt").arg(input).args(flags).arg("-o").arg(output)).map(drop)
}

fn assemble(text: &Path, bitcode: &Path) -> Result<()> {
    let flags = ["-cc1", "-triple", "spir64", "-w", "-disable-llvm-passes", "-emit-llvm-bc", "-o"];
    run(tools::clang().args(flags).arg(bitcode).arg(text)).map(drop)
}

#[test]
fn what_llvm_23_added_runs_from_text_and_from_bitcode() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bitcode = scratch.path().join("kernel.bc");
    for (name, expected) in [
        ("crates/oracles/tests/inputs/byte-types.ll", [4, 77, 0x6261, 7, 0, 5, 5, 0x20001, 0]),
        ("tests/legalize/elementwise-atomics.ll", [11, 24, 37, 50, 1, 4, 7, 10, 0x20000]),
    ] {
        let text = tools::root().join(name);
        assemble(&text, &bitcode)?;
        for (input, &target) in
            [&text, &bitcode].into_iter().flat_map(|input| std::iter::repeat(input).zip(Target::ALL))
        {
            let module = target.compile(input, &["--workgroup-size=1,1,1"], scratch.path().join("kernel"))?;
            assert_eq!(target.launch(&module, 1)?.out[..9], expected, "{input:?} on {}", target.name());
        }
    }
    Ok(())
}

#[test]
fn a_record_ahead_of_its_value_changes_no_code_in_bitcode() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let text = tools::root().join("tests/debug/record-ahead-of-its-value.ll");
    let [bitcode, stripped] = ["described.bc", "stripped.ll"].map(|name| scratch.path().join(name));
    assemble(&text, &bitcode)?;
    opt(&bitcode, &["--passes", "strip-debug"], &stripped)?;
    let printed = run(tools::throughline().arg("opt").arg(&bitcode).args(["-o", "-"]))?;
    ensure!(printed.matches("#dbg_value(i32 %twice").count() == 2, "a record has lost its value:\n{printed}");
    for target in ["opencl", "vulkan"] {
        let flags = ["compile", "--target", target, "--debug", "none", "--emit", "asm"];
        let code = |input: &Path| run(tools::throughline().args(flags).arg(input));
        ensure!(code(&bitcode)? == code(&stripped)?, "the code for {target} differs");
    }
    Ok(())
}

#[test]
fn what_dxc_writes_becomes_modern_ir_with_its_debug_info() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [source, binary, old, modern] =
        ["hlsl", "bin", "old.ll", "ll"].map(|extension| scratch.path().join("shader").with_extension(extension));
    for (shader, flags) in
        [(COMPUTE, "cs_6_0 -Od"), (COMPUTE, "cs_6_6 -O3"), (COMPUTE, "cs_6_0 -fcgl"), (PIXEL, "ps_6_0 -O3")]
    {
        fs::write(&source, shader)?;
        run(dxc().arg("compile").args([&source, &binary]).args(flags.split(' ')).args(["-Zi", "-Qembed_debug"]))?;
        opt(&binary, &[], &old)?;
        ensure!(fs::read_to_string(&old)?.contains("subprograms: !"), "{flags}: the text is not that of LLVM 3.7");
        for input in [&binary, &old] {
            opt(input, &["--passes", "repair-debug-info", "--modern"], &modern)?;
            let text = through_llvm(&modern)?;
            for wanted in ["!DILocalVariable(name: \"moved\"", "distinct !DISubprogram(name: \"main\"", "#dbg_"] {
                ensure!(text.contains(wanted), "{flags}: `{wanted}` is lost from {}", input.display());
            }
        }
    }
    Ok(())
}

#[test]
fn a_damaged_container_is_named_as_one() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("shader.hlsl");
    let binary = scratch.path().join("shader.dxil");
    fs::write(&source, PIXEL)?;
    run(dxc().arg("compile").args([&source, &binary]).arg("ps_6_0"))?;
    let (status, _, messages) = attempt(tools::throughline().arg("compile").arg(&binary).arg("-o").arg(&source))?;
    ensure!(status == Some(1) && messages.contains("is DXIL already"), "{messages}");
    let bytes = fs::read(&binary)?;
    fs::write(&binary, &bytes[..bytes.len() - 8])?;
    let (status, _, messages) = attempt(tools::throughline().arg("verify").arg(&binary))?;
    ensure!(status == Some(1) && messages.contains("the DXIL container is damaged"), "{messages}");
    Ok(())
}

#[test]
fn reading_and_printing_changes_nothing_that_llvm_can_see() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = tools::root().join("crates/ir/tests/everything.ll");
    let [bitcode, wrapped, printed] = ["plain.bc", "wrapped.bc", "printed.ll"].map(|name| scratch.path().join(name));
    run(tools::clang()
        .args(["-cc1", "-triple", "spir", "-disable-llvm-passes", "-emit-llvm-bc"])
        .arg(&source)
        .arg("-o")
        .arg(&bitcode))?;
    let bytes = fs::read(&bitcode)?;
    let header = [0x0B17_C0DE, 0, 20, bytes.len() as u32, 0].map(u32::to_le_bytes);
    fs::write(&wrapped, [header.as_flattened(), &bytes].concat())?;
    // The first line names the file, and the comments on blocks follow the order of their uses.
    let canonical = |module: &Path| -> Result<Vec<String>> {
        Ok(through_llvm(module)?
            .lines()
            .skip(1)
            .map(|line| line.split("; preds").next().unwrap_or(line).to_owned())
            .collect())
    };
    let wanted = canonical(&source)?;
    for input in [&source, &bitcode, &wrapped] {
        opt(input, &[], &printed)?;
        let got = canonical(&printed)?;
        let difference = wanted.iter().zip(&got).find(|pair| pair.0 != pair.1);
        ensure!(got == wanted, "from {}: {difference:#?}", input.display());
    }
    Ok(())
}
