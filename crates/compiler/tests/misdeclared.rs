//! A module may declare a builtin with any types at all. None of these calls has a valid form in SPIR-V.

use throughline::{Options, compile};

const IMAGE: &str = r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)"#;
const MISFIT: &str = "is called with types that it does not have";
const SIGNATURE: &str = "this intrinsic cannot have this signature";

/// Types with constants.
type Arguments<'a> = &'a [(&'a str, &'a str)];

/// Compiles one call, and gives the error.
fn refusal(target: &str, result: &str, name: &str, arguments: Arguments) -> String {
    let types: Vec<&str> = arguments.iter().map(|argument| argument.0).collect();
    let arguments: Vec<String> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
    let module = format!(
        "declare {result} @{name}({})\ndefine spir_kernel void @test() {{\ncall {result} @{name}({})\nret void\n}}",
        types.join(", "),
        arguments.join(", ")
    );
    let mut options = Options::default();
    options.set("target", target).unwrap();
    options.set("spirv-ext", "+all").unwrap();
    compile(module.as_bytes(), &options).map(drop).expect_err(name).to_string()
}

#[test]
fn on_opencl() {
    let one = ("i32", "1");
    let subgroup = ("i32", "3");
    let global = ("ptr addrspace(1)", "null");
    let image = (IMAGE, "undef");
    let sampler = (r#"target("spirv.Sampler")"#, "undef");
    let pipe = (r#"target("spirv.Pipe", 1)"#, "undef");
    let cases: &[(&str, &str, Arguments, &str)] = &[
        ("i32", "__spirv_IAdd", &[("float", "1.0"), one], MISFIT),
        ("i1", "__spirv_IAdd", &[("i1", "true"), ("i1", "true")], MISFIT),
        ("i32", "__spirv_UConvert", &[one], MISFIT),
        ("i1", "__spirv_GroupNonUniformElect", &[("i32", "0")], MISFIT),
        ("i32", "__spirv_GroupNonUniformIAdd", &[subgroup, ("i32", "3"), one], MISFIT),
        ("i32", "__spirv_ReadPipe", &[pipe, ("ptr addrspace(4)", "null"), one, one], MISFIT),
        ("i32", "__spirv_AtomicLoad", &[global, one, ("i32", "4")], MISFIT),
        ("<4 x float>", "_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i", &[image, sampler, one], MISFIT),
        ("<4 x float>", "_Z11read_imagef14ocl_image2d_roDv2_i", &[image, ("<2 x float>", "undef")], MISFIT),
        ("void", "__spirv_ControlBarrier", &[("i32", "9"), one, ("i32", "0")], "a value that is not allowed"),
        ("void", "__spirv_MemoryBarrier", &[one, ("i32", "6")], "a value that is not allowed"),
        ("i32", "__spirv_GraphInputARM", &[one], "cannot be called as a function"),
        ("i32", "_Z10atomic_maxPU3AS1Vjj", &[("ptr addrspace(2)", "null"), one], "constant memory cannot be written"),
        ("i32", "printf", &[("ptr addrspace(2)", "null"), ("bfloat", "1.0")], MISFIT),
        ("i16", "_Z11bit_reversei", &[one], MISFIT),
        ("i64", "llvm.expect.i64", &[("i64", "3"), one], SIGNATURE),
        ("float", "llvm.convert.from.fp16.f32", &[one], SIGNATURE),
        ("i16", "llvm.convert.to.fp16.bf16", &[("bfloat", "1.0")], SIGNATURE),
        ("i32", "llvm.experimental.convergence.entry", &[], SIGNATURE),
    ];
    for &(result, name, arguments, expected) in cases {
        let error = refusal("opencl", result, name, arguments);
        assert!(error.contains(expected), "{name}: {error}");
    }
}

#[test]
fn handles_with_parameters_that_a_kernel_cannot_have() {
    for (parameters, expected) in [
        (r#""spirv.CooperativeMatrixKHR", float, 1, 8, 8, 2"#, "a cooperative matrix has parameters"),
        (r#""spirv.CooperativeMatrixKHR", float, 2, 8, 8, 2"#, "a cooperative matrix has parameters"),
        (r#""spirv.Image", float, 4173, 0, 0, 0, 0, 0, 0"#, "an image has parameters"),
        (r#""spirv.Image", void, 1, 0, 0, 1, 2, 0, 0"#, "an image has parameters"),
        (r#""spirv.Image", i64, 1, 0, 0, 0, 0, 1, 0"#, "Shader is not available"),
        (r#""spirv.SampledImage", void, 1, 0, 0, 0, 2, 0, 0"#, "a sampled image has parameters"),
        (r#""spirv.SampledImage", void, 5, 0, 0, 0, 0, 0, 0"#, "a sampled image has parameters"),
    ] {
        let error = refusal("opencl", &format!("target({parameters})"), "make", &[]);
        assert!(error.contains(expected), "{parameters}: {error}");
    }
}

#[test]
fn in_a_shader() {
    let cases =
        [("i1", "llvm.spv.isnan.f32", ("ptr", "null")), ("<2 x i1>", "llvm.spv.splitdouble.i32", ("double", "1.0"))];
    for (result, name, argument) in cases {
        let error = refusal("vulkan", result, name, &[argument]);
        assert!(error.contains("has the wrong types"), "{name}: {error}");
    }
    let error = refusal("vulkan", "<1 x i32>", "_Z15convert_int_satf", &[("float", "1.0")]);
    assert!(error.contains("convert_int_sat"), "{error}");
}
