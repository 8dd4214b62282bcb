//! Debug info that could grow with the square of the input is bounded, and what that loses has a reason.

use throughline::{OptOptions, Options, Output, Target, compile, opt};

/// For Vulkan, with a variable for each value.
fn described(definitions: &str, code: &str, optimize: bool) -> Output {
    let module =
        format!("{definitions}\ndefine spir_kernel void @test(ptr addrspace(1) %p, i32 %x) {{\n{code}ret void\n}}");
    let mut debugify = OptOptions::default();
    debugify.passes = vec!["debugify".to_owned()];
    let mut options = Options::default();
    options.target = Some(Target::Vulkan);
    options.optimize = optimize;
    options.debug_report = true;
    compile(&opt(module.as_bytes(), &debugify).unwrap().bytes, &options).unwrap()
}

#[test]
fn calls_that_share_an_array() {
    let callee = "define internal void @f(ptr addrspace(1) %p, i32 %x) {
      %array = alloca [64 x i32]
      %element = getelementptr i32, ptr %array, i32 %x
      store i32 %x, ptr %element
      %first = load i32, ptr %array
      store i32 %first, ptr addrspace(1) %p
      ret void
    }";
    let call = "call void @f(ptr addrspace(1) %p, i32 %x)\n";
    let [small, large] = [50, 200].map(|count| described(callee, &call.repeat(count), false).bytes.len());
    assert!(large < 5 * small, "{small} bytes become {large}");
}

#[test]
fn a_variable_in_very_many_pieces() {
    let is_given_up = |count: usize| {
        let store = |n| format!("%m{n} = getelementptr i32, ptr %all, i32 {n}\nstore i32 %x, ptr %m{n}\n");
        let code = format!("%all = alloca {{ {}i32 }}\n", "i32, ".repeat(count));
        let output = described("", &(code + &(0..count).map(store).collect::<String>()), true);
        output.debug_report.unwrap().contains("too many pieces")
    };
    assert_eq!([256, 257].map(is_given_up), [false, true]);
}
