//! The debug report and `explain`.

use serde_json::{Value, json};
use throughline::{DebugInfo, Options, Style, Target};

/// `kept` has a value, `product` one that SPIR-V cannot express, and `unused` one that -O1 removes.
const KERNEL: &str = r#"
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, i32 %x) !dbg !4 {
entry:
    #dbg_value(i32 %x, !10, !DIExpression(), !20)
    #dbg_value(i32 %x, !11, !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value), !20)
  %unused = udiv i32 1000, %x, !dbg !20
    #dbg_value(i32 %unused, !12, !DIExpression(), !21)
  %small = icmp ult i32 %x, 9, !dbg !21
  br i1 %small, label %then, label %done, !dbg !21
then:
    #dbg_value(i32 poison, !10, !DIExpression(), !22)
  store i32 %x, ptr addrspace(1) %out, !dbg !22
  br label %done, !dbg !22
done:
  ret void, !dbg !23
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/nowhere" SOURCE)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "uint", size: 32, encoding: DW_ATE_unsigned)
!10 = !DILocalVariable(name: "kept", scope: !4, file: !1, line: 1, type: !5)
!11 = !DILocalVariable(name: "product", scope: !4, file: !1, line: 2, type: !5)
!12 = !DILocalVariable(name: "unused", scope: !4, file: !1, line: 2, type: !5)
!20 = !DILocation(line: 2, scope: !4)
!21 = !DILocation(line: 3, scope: !4)
!22 = !DILocation(line: 4, scope: !4)
!23 = !DILocation(line: 5, scope: !4)
"#;

fn report(input: &str, configure: impl FnOnce(&mut Options)) -> Value {
    let mut options = Options::default();
    options.debug_report = true;
    configure(&mut options);
    let output = throughline::compile(input.replace(" SOURCE", "").as_bytes(), &options).unwrap();
    serde_json::from_str(&output.debug_report.unwrap()).unwrap()
}

fn explain(source: &str, style: Style) -> String {
    let output =
        throughline::explain(KERNEL.replace(" SOURCE", source).as_bytes(), &Options::default(), style).unwrap();
    String::from_utf8(output.bytes).unwrap()
}

#[test]
fn each_loss_has_its_step_and_its_reason() {
    let report = report(KERNEL, |options| options.optimize = true);
    assert_eq!((&report["version"], &report["records"]), (&json!(1), &json!({"in": 4, "out": 2, "lost": 2})));
    let [kept, product, unused] = &report["functions"][0]["variables"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!(kept["records"], json!({"in": 2, "out": 2, "lost": 0}));
    assert_eq!(
        product["losses"],
        json!([{"line": 2, "step": "emit", "reason": "an optimiser left it as a formula that SPIR-V cannot state; compile without optimisation"}])
    );
    assert_eq!(
        unused["losses"][0]["reason"],
        "the code does not need its value; store it to a buffer, or compile without optimisation"
    );
    assert_ne!(unused["losses"][0]["step"], "emit");
    assert_eq!(report["functions"][0]["lines_without_code"], json!([{"file": "/nowhere/k.cl", "line": 2}]));
}

#[test]
fn stripped_records_are_counted_as_lost() {
    let report = report(KERNEL, |options| options.debug_info = Some(DebugInfo::Lines));
    assert_eq!(report["records"], json!({"in": 4, "out": 0, "lost": 4}));
    assert_eq!(report["functions"][0]["variables"][0]["losses"][0]["step"], "strip-variables");
}

#[test]
fn the_counts_add_up_on_every_target() {
    let kernel = include_str!("../../../examples/tonemap.ll");
    for (target, optimize) in
        [Target::OpenCl, Target::Vulkan, Target::Dxil].into_iter().flat_map(|target| [(target, false), (target, true)])
    {
        let report = report(kernel, |options| (options.target, options.optimize) = (Some(target), optimize));
        let count = |name: &str| report["records"][name].as_u64().unwrap() as usize;
        let variables = report["functions"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|function| function["variables"].as_array().unwrap());
        assert_eq!(count("in"), kernel.matches("#dbg_").count());
        assert_eq!(
            count("lost"),
            variables.map(|variable| variable["losses"].as_array().unwrap().len()).sum::<usize>()
        );
        assert!(count("in") == count("out") + count("lost") && count("out") >= 15, "{target:?}: {}", report["records"]);
    }
}

#[test]
fn explain_works_without_the_source_file() {
    let text = explain("", Style::Plain);
    assert!(
        text.contains("4 [k.cl]") && text.contains("○ product is unavailable: an optimiser left it as a formula"),
        "{text}"
    );
    // One path to line 5 has ended `kept`.
    assert!(
        text.contains("kept has a value on lines 2-3\n") && text.contains("unused has a value on lines 3-5\n"),
        "{text}"
    );
}

#[test]
fn source_text_stays_text() {
    let source = r#", source: "one\0A</div><script>alert(1)</script>\1B[2J\0Athree\0Afour\0Afive""#;
    let page = explain(source, Style::Html);
    assert!(page.contains("&lt;script&gt;alert(1)") && page.matches("<script>").count() == 1);
    assert_eq!(page.matches("<svg").count(), 3);
    let text = explain(source, Style::Plain);
    assert!(text.contains("2 </div><script>") && !text.contains('\x1b'));
}
