//! A small input that would take a great deal of time or memory is refused, in words that name the limit.

use throughline::{Options, Target, compile};

/// The error for a module with these definitions, and a kernel with this code.
fn refusal(target: Target, definitions: &str, code: &str) -> String {
    let module =
        format!("{definitions}\ndefine spir_kernel void @test(ptr addrspace(1) %p, i1 %c) {{\n{code}ret void\n}}");
    let mut options = Options::default();
    options.target = Some(target);
    compile(module.as_bytes(), &options).map(drop).unwrap_err().to_string()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn short_forms_of_huge_constants() {
    let splats = lines(300, |n| format!("@g{n} = addrspace(2) constant <65536 x i32> splat (i32 {n})"));
    let integers = lines(150, |n| format!("@g{n} = addrspace(2) constant i8388608 {n}"));
    for definitions in [splats, integers] {
        let error = refusal(Target::OpenCl, &definitions, "");
        assert!(error.contains("more than 16777216 lanes and words"), "{error}");
    }
}

#[test]
fn huge_arguments_and_push_constants() {
    for length in [(1 << 22) + 1, i64::MAX] {
        let kernel = format!("define spir_kernel void @huge([{length} x i32] %all) {{\nret void\n}}");
        let constants = format!(
            "@all = external addrspace(13) global [{length} x i32]\n\
             define void @main() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"1,1,1\" {{\nret void\n}}"
        );
        for definitions in [kernel, constants] {
            let error = refusal(Target::Vulkan, &definitions, "");
            assert!(error.contains("more than 16777216 bytes"), "{error}");
        }
    }
}

#[test]
fn a_pointer_into_too_many_objects() {
    let choices = lines(1030, |n| format!("%s{n} = alloca i32\n%p{} = select i1 %c, ptr %p{n}, ptr %s{n}", n + 1));
    let error = refusal(Target::Vulkan, "", &format!("%p0 = alloca i32\n{choices}store i32 1, ptr %p1030\n"));
    assert!(error.contains("more than 1024 objects"), "{error}");
}

#[test]
fn inlining_that_is_too_large_only_in_all_kernels_together() {
    let tree =
        lines(18, |n| format!("define void @f{}() {{\ncall void @f{n}()\ncall void @f{n}()\nret void\n}}", n + 1));
    let kernels = lines(9, |n| format!("define spir_kernel void @k{n}() {{\ncall void @f18()\nret void\n}}"));
    let error = refusal(Target::Vulkan, &format!("define void @f0() {{\nret void\n}}\n{tree}{kernels}"), "");
    assert!(error.contains("would add more than 4194304 instructions"), "{error}");
}

#[test]
fn too_many_long_vectors_to_split() {
    let copies = lines(8300, |n| format!("%v{n} = insertelement <8192 x i32> %v, i32 {n}, i32 0"));
    let error = refusal(Target::OpenCl, "", &format!("%v = load <8192 x i32>, ptr addrspace(1) %p\n{copies}"));
    assert!(error.contains("takes more than 4194304 instructions"), "{error}");
}

#[test]
fn deep_loops_with_several_entries() {
    let down = lines(1030, |n| format!("br i1 %c, label %in{n}, label %out{}\nin{n}:", n + 1));
    let up = lines(1030, |n| format!("out{}:\nbr i1 %c, label %in{n}, label %out{n}", n + 1));
    let error = refusal(Target::Vulkan, "", &format!("{down}br label %out1030\n{up}out0:\n"));
    assert!(error.contains("nested more than 1023 deep"), "{error}");
}
