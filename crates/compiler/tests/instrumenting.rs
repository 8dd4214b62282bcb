//! The options of `--watch` and `--check`, by the names that the C API takes, and what they add to the reflection.

use serde_json::{Value, json};
use throughline::{ErrorKind, Options, compile};

const KERNEL: &str = r#"target triple = "spir64"
    define spir_kernel void @test(ptr addrspace(1) %out, float %x, ptr addrspace(3) %tile) {
      store float %x, ptr addrspace(1) %out
      ret void
    }"#;

fn options(settings: &[(&str, &str)]) -> Options {
    let mut options = Options::default();
    settings.iter().for_each(|(name, value)| options.set(name, value).unwrap());
    options
}

fn entry_point(target: &str) -> Value {
    let output = compile(KERNEL.as_bytes(), &options(&[("target", target), ("check", "bounds"), ("reflect", "true")]));
    serde_json::from_str::<Value>(&output.unwrap().reflection.unwrap()).unwrap()["entry_points"][0].take()
}

#[test]
fn lists_add_up_and_a_bad_item_changes_nothing() {
    let mut options = options(&[("watch", "a, f::b"), ("watch", "k.cl:3"), ("watch-item", "1,0,2"), ("check", "nan")]);
    for (name, value) in [("watch", "c,"), ("watch-item", "1,2"), ("check", "bounds,races")] {
        assert!(options.set(name, value).is_err(), "{name} {value}");
    }
    assert_eq!(options.watch, ["a", "f::b", "k.cl:3"]);
    assert_eq!((options.watch_item, options.check_bounds, options.check_nan), (Some([1, 0, 2]), false, true));
}

#[test]
fn only_opencl_is_told_the_sizes_of_its_buffers() {
    let entry = entry_point("opencl");
    let size =
        |name: &str, of: usize| json!({ "name": name, "kind": "value", "size": 8, "hidden": true, "size_of": of });
    assert_eq!(entry["arguments"].as_array().unwrap()[3..], [size("out.size", 0), size("tile.size", 2)]);
    assert_eq!(entry["parameters"][1], json!({ "name": "x", "scalar": "f32" }));

    let entry = entry_point("vulkan");
    assert_eq!((entry["arguments"].as_array().unwrap().len(), &entry["constants"]), (3, &json!([])));
    assert_eq!(entry["resources"][3]["variables"], json!([{ "name": "test.bounds", "offset": 0, "size": 4 }]));
}

#[test]
fn watching_needs_debug_info() {
    let error = compile(KERNEL.as_bytes(), &options(&[("watch", "x")])).unwrap_err();
    assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains("with -g"), "{error}");
    let output = compile(KERNEL.as_bytes(), &options(&[("watch-item", "1,0,0")])).unwrap();
    assert!(output.warnings[0].to_string().contains("--watch-item has no effect without --watch"));
}
