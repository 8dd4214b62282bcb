//! Times each stage on the README's kernel, or on the module that `THROUGHLINE_BENCH` names.
//! A stage's own time is its line less the one before it, where it builds on that.

use std::sync::LazyLock;

use divan::{Bencher, black_box};
use throughline::{DebugInfo, OptOptions, Options, Target};
use throughline_ir as ir;

static INPUT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/tonemap.ll");
    let path = std::env::var_os("THROUGHLINE_BENCH").unwrap_or(example.into());
    std::fs::read(path).expect("the module can be read")
});

fn main() {
    divan::main();
}

fn module() -> ir::Module {
    ir::read(&INPUT).expect("the module is sound")
}

#[divan::bench]
fn read() -> ir::Module {
    module()
}

#[divan::bench]
fn verify_code(bencher: Bencher) {
    let module = module();
    bencher.bench_local(|| ir::verify::code(black_box(&module)));
}

#[divan::bench]
fn verify_debug_info(bencher: Bencher) {
    let module = module();
    bencher.bench_local(|| ir::verify::debug_info(black_box(&module)));
}

#[divan::bench]
fn print(bencher: Bencher) {
    let module = module();
    bencher.bench_local(|| ir::print(black_box(&module)));
}

/// Reading, verifying, one pass and printing.
#[divan::bench(args = ["strip-debug", "legalize", "inline", "sroa", "fold", "cse", "simplify-cfg", "dce"])]
fn pass(bencher: Bencher, name: &str) {
    let mut options = OptOptions::default();
    options.passes = vec![name.to_owned()];
    bencher.bench_local(|| throughline::opt(&INPUT, &options).expect("the pass succeeds"));
}

fn compile(bencher: Bencher, configure: impl FnOnce(&mut Options)) {
    let mut options = Options::default();
    configure(&mut options);
    bencher.bench_local(|| throughline::compile(&INPUT, &options).expect("the module compiles"));
}

#[divan::bench(args = [DebugInfo::None, DebugInfo::Lines, DebugInfo::OpenCl, DebugInfo::NonSemantic])]
fn compile_with_debug_info(bencher: Bencher, debug_info: DebugInfo) {
    compile(bencher, |options| options.debug_info = Some(debug_info));
}

#[divan::bench(args = [Target::OpenCl, Target::Vulkan, Target::Dxil])]
fn compile_optimized(bencher: Bencher, target: Target) {
    compile(bencher, |options| (options.target, options.optimize) = (Some(target), true));
}
