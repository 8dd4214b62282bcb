//! What modules for NVIDIA's and AMD's targets are told, and what they tell a host.

use serde_json::Value;
use throughline::{Options, Target};

const NVIDIA: &str = "target triple = \"nvptx64-nvidia-cuda\"\n";
const AMD: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

/// The message for a kernel with this code, after these declarations.
fn refusal(start: &str, code: &str) -> String {
    let convention = if start.starts_with(NVIDIA) { "ptx_kernel" } else { "amdgpu_kernel" };
    let module = format!("{start}\ndefine {convention} void @test(ptr %p, i32 %n) {{\n{code}\nret void\n}}");
    throughline::compile(module.as_bytes(), &Options::default()).map(|_| ()).expect_err(code).to_string()
}

#[test]
fn assembly_that_is_not_supported_is_named() {
    for (text, wanted) in [
        ("mma.sync.aligned.m8n8k4.f64 {$0}, {$1};", "`mma.sync.aligned.m8n8k4.f64` is not supported: tensor cores"),
        ("tex.1d.v4.s32.s32 {$0,_,_,_}, [t, {$1}];", "`tex.1d.v4.s32.s32` is not supported: textures"),
        ("mov.u32 $0, %envreg2;", "`%envreg2` is not supported: barriers for the whole grid"),
        ("again: bra again;", "the label `again:`"),
        ("add.rn.u32 $0, $1, 1;", "the PTX instruction `add.rn.u32`"),
        ("add.u32 $0, $1, 1, 2;", "the PTX instruction `add.u32`"),
        ("bar.sync 1, 64;", "the PTX instruction `bar.sync`"),
        ("add.u32 $0, $7, 1;", "the PTX register `$7`"),
        ("ld.shared.u32 $0, [$1];", "an address of 32 bits"),
    ] {
        let message = refusal(NVIDIA, &format!("%r = call i32 asm \"{text}\", \"=r,r\"(i32 %n)"));
        assert!(message.contains(wanted) && message.contains("in function `test`"), "{message}");
    }
    assert!(refusal(AMD, "call void asm \"s_nop 0\", \"\"()").contains("the inline assembly `s_nop 0`"));
}

#[test]
fn functions_that_are_not_supported_are_named() {
    for (triple, name, wanted) in [
        (NVIDIA, "llvm.nvvm.tex.unified.1d.v4s32.s32", "textures"),
        (NVIDIA, "llvm.nvvm.read.ptx.sreg.smid", "smid` is not supported"),
        (NVIDIA, "cudaLaunchDevice", "launches from the device"),
        (NVIDIA, "malloc", "allocations on the device"),
        (NVIDIA, "__nv_sinf", "this form of `__nv_sinf`"),
        (NVIDIA, "vprintf", "it has the wrong arguments"),
        (AMD, "llvm.amdgcn.mfma.f32.4x4x1f32", "tensor cores"),
        (AMD, "printf", "its format is not a string literal"),
    ] {
        let message = refusal(&format!("{triple}declare i32 @{name}(ptr)"), &format!("%r = call i32 @{name}(ptr %p)"));
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn memory_that_would_change_its_meaning_is_refused() {
    let short = "store ptr addrspace(3) null, ptr %p";
    assert!(refusal(AMD, short).contains("a short pointer"));
    let start = format!("{AMD}declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()");
    let header = "%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n%r = load i16, ptr addrspace(4) %packet";
    assert!(refusal(&start, header).contains("only loads of the launch's sizes"));
    assert!(refusal(NVIDIA, "store i32 0, ptr addrspace(6) null").contains("address space 6"));
}

/// Whatever types a vendor's function is declared with, the answer is a module or an error that is not internal.
#[test]
fn misdeclared_functions_cause_no_fault() {
    let names = "__nv_fadd_rz __nv_jn __nv_erfinvf __nv_modf __nv_norm __nv_byte_perm __nv_hadd __nv_sincosf __nv_isinfd \
        __nv_float2half_rn __nv_hiloint2double llvm.nvvm.shfl.sync.i32 llvm.nvvm.vote.sync llvm.nvvm.redux.sync.add \
        llvm.nvvm.atomic.load.add llvm.nvvm.atomic.cas.gen.i.cta.i32 llvm.nvvm.ldg.global llvm.nvvm.ptr.gen.to.global \
        llvm.nvvm.barrier0.popc llvm.nvvm.isspacep.local __ocml_sincos_f32 __ocml_fract_f32 __ocml_pown_f32 \
        __ockl_wfscan_add_u32 __ockl_wgred_or_i32 __ockl_get_local_id llvm.amdgcn.mbcnt.lo llvm.amdgcn.readlane \
        llvm.amdgcn.ds.permute llvm.amdgcn.class llvm.amdgcn.frexp.exp llvm.amdgcn.ballot llvm.amdgcn.ubfe llvm.amdgcn.fdot2 \
        llvm.amdgcn.is.shared llvm.amdgcn.dispatch.ptr llvm.amdgcn.update.dpp __ockl_printf_append_args __assertfail";
    let types = ["i1", "i32", "double", "ptr", "<2 x half>", "{ i32, i1 }"];
    for name in names.split_whitespace() {
        let triple = if name.contains("nv") { NVIDIA } else { AMD };
        for (ty, count) in types.into_iter().flat_map(|ty| (0..7).map(move |count| (ty, count))) {
            let [params, arguments] = [ty.to_owned(), format!("{ty} %x")].map(|item| vec![item; count].join(", "));
            let module = format!(
                "{triple}declare {ty} @{name}({params})
                define ptx_kernel void @test(ptr %p) {{
                  %x = load {ty}, ptr %p
                  %r = call {ty} @{name}({arguments})
                  store {ty} %r, ptr %p
                  ret void
                }}"
            );
            if let Err(error) = throughline::compile(module.as_bytes(), &Options::default()) {
                assert_ne!(error.kind(), throughline::ErrorKind::Internal, "{module}\n{error}");
            }
        }
    }
}

/// The same for each instruction with every type, whether or not PTX has it.
#[test]
fn assembly_of_any_type_causes_no_fault() {
    let binary = "add.sat addc.cc sub.rz mul.hi mul.wide mul24.hi div div.rn rem min.relu max.xorsign.abs and shl shr bmsk.wrap \
        szext.clamp copysign setp.lt set.eq.T set.lt.ftz.T match.any.sync redux.sync.min";
    let unary = "abs neg not cnot clz brev bfind popc rcp.rp sqrt.rz.ftz rsqrt.approx ex2.approx testp.normal mov cvt.T cvt.rzi.T \
        cvt.rp.sat.T cvta.shared";
    let ternary =
        "mad.wide mad.hi.sat fma.rm.relu sad bfe fns shf.l.wrap prmt selp slct.T dp4a.T vadd4.sat.u32.T vset2.lt.T";
    let with = |names: &'static str, operands: &'static str| names.split_whitespace().map(move |name| (name, operands));
    let accesses =
        with("ld ld.acquire.gpu", "$0, [$2]").chain(with("st st.release.cta red.add red.min red.inc", "[$2], $3"));
    let others =
        [("atom.cas", "$0, [$2], $1, 7"), ("mov", "{$0, _}, $3"), ("mov", "$0, {$1, 7}"), ("st.v2", "[$2], {$1, $2}")];
    let forms = with(unary, "$0, $3").chain(with(binary, "$0, $1, $3")).chain(with(ternary, "$0, $1, $3, -1"));
    let kinds = ["pred", "s8", "u16", "s16x2", "b32", "s64", "f16", "f16x2", "bf16", "f32", "f64"];
    let mut accepted = 0;
    for (name, operands) in forms.chain(accesses).chain(others) {
        let others = if name.contains('T') { &kinds[..] } else { &[""] };
        for (kind, other) in kinds.iter().flat_map(|kind| others.iter().map(move |other| (kind, other))) {
            let text = format!("@$4 {}.{kind} {operands};", name.replace('T', other));
            let module = format!(
                r#"{NVIDIA}define ptx_kernel void @test(ptr %p, i32 %n, i64 %l) {{
                  %b = icmp eq i32 %n, 0
                  %r = call i32 asm "{text}", "=r,r,l,l,b"(i32 %n, ptr %p, i64 %l, i1 %b)
                  store i32 %r, ptr %p
                  ret void
                }}"#
            );
            match throughline::compile(module.as_bytes(), &Options::default()) {
                Ok(_) => accepted += 1,
                Err(error) => assert_ne!(error.kind(), throughline::ErrorKind::Internal, "{text}\n{error}"),
            }
        }
    }
    assert!(accepted > 400, "only {accepted} were accepted");
}

#[test]
fn the_size_of_a_wavefront_is_stated_or_chosen_or_warned_of() {
    let compile = |attributes: &str, chosen: Option<u32>| {
        let module = format!(
            "{AMD}declare i32 @llvm.amdgcn.wavefrontsize()
            define amdgpu_kernel void @test(ptr %out) {attributes} {{
              %size = call i32 @llvm.amdgcn.wavefrontsize()
              store i32 %size, ptr %out
              ret void
            }}"
        );
        let mut options = Options::default();
        options.wavefront_size = chosen;
        options.reflect = true;
        let output = throughline::compile(module.as_bytes(), &options).ok()?;
        let reflection: Value = serde_json::from_str(&output.reflection?).ok()?;
        Some((reflection["entry_points"][0]["subgroup_size"].as_u64()?, output.warnings.len()))
    };
    let old_chip = r#""target-cpu"="gfx90a""#;
    assert_eq!(compile(old_chip, None), Some((64, 0)));
    assert_eq!(compile(old_chip, Some(32)), None);
    assert_eq!(compile("", Some(64)), Some((64, 0)));
    assert_eq!(compile("", None), Some((32, 1)));
}

const TWO_KERNELS: &str = r#"
    declare i32 @llvm.nvvm.read.ptx.sreg.laneid()
    define ptx_kernel void @_Z4fillIjEvPT_(ptr %out) "nvvm.maxntid"="16,4" {
      %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
      store i32 %lane, ptr %out
      ret void
    }
    define ptx_kernel void @_Z5clearPj(ptr %out) { ret void }
    define ptx_kernel void @_Z5clearPf(ptr %out) { ret void }"#;

fn reflect(target: Target, entry: &str, items: u32) -> Result<Value, String> {
    let mut options = Options::default();
    options.target = Some(target);
    options.entry = Some(entry.to_owned());
    options.workgroup_size = Some([items, 1, 1]);
    options.reflect = true;
    let output = throughline::compile(TWO_KERNELS.as_bytes(), &options).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str::<Value>(&output.reflection.unwrap()).unwrap()["entry_points"][0].take())
}

#[test]
fn a_kernel_has_both_its_names_its_bound_and_its_warps() {
    for target in [Target::OpenCl, Target::Vulkan, Target::Dxil] {
        let fill = reflect(target, "fill<unsigned int>", 64).unwrap();
        assert_eq!(fill["name"], "_Z4fillIjEvPT_");
        assert_eq!(fill["demangled_name"], "void fill<unsigned int>(unsigned int*)");
        assert_eq!([&fill["max_workgroup_items"], &fill["subgroup_size"]], [64, 32]);
        assert_eq!(fill["arguments"][0]["kind"], "buffer");
        assert_eq!(reflect(target, "clear(float*)", 64).unwrap()["subgroup_size"], Value::Null);
    }
    assert!(reflect(Target::Dxil, "clear", 64).unwrap_err().contains("may be any of `clear(unsigned int*)`"));
    assert!(reflect(Target::Dxil, "_Z4fillIjEvPT_", 65).unwrap_err().contains("launch bound of 64"));
}
