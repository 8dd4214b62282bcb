//! Each rule of the verifier, on a module that breaks only that rule.

use throughline_ir::{read, verify};

fn faults(text: &str) -> Vec<String> {
    verify::code(&read(text.as_bytes()).unwrap()).iter().map(ToString::to_string).collect()
}

fn in_function(code: &str) -> String {
    format!(
        "define void @f(i32 %i, float %x, ptr %p, i1 %c, <2 x i32> %v) {{\nentry:\n{code}\n}}\ndeclare void @g(i32)"
    )
}

#[track_caller]
fn assert_fault(text: &str, expected: &str) {
    let faults = faults(text);
    assert!(faults.len() == 1 && faults[0].contains(expected), "{text}\nwanted `{expected}`, got {faults:?}");
}

#[test]
fn instructions_with_the_wrong_types_are_faults() {
    for (code, expected) in [
        ("%a = fadd i32 %i, %i", "must be floats"),
        ("%a = and float %x, %x", "must be integers"),
        ("%a = zext i32 %i to i16", "this cast"),
        ("%a = bitcast <2 x i32> %v to i32", "this cast"),
        ("%a = addrspacecast ptr %p to ptr", "this cast"),
        ("%a = icmp eq float %x, %x", "cannot be compared"),
        ("%a = select i32 %i, i32 1, i32 2", "the condition"),
        ("%a = load i32, i32 %i", "must be a pointer"),
        ("%a = load atomic i32, ptr %p release, align 4", "ordering"),
        ("%a = atomicrmw fadd ptr %p, i32 1 monotonic", "this update"),
        ("%a = atomicrmw add ptr %p, <2 x i32> %v monotonic", "only elementwise"),
        ("%a = atomicrmw elementwise add ptr %p, i32 1 monotonic", "needs a vector"),
        ("%a = bitcast ptr %p to b32", "this cast"),
        ("%a = getelementptr i8, ptr %p, float %x", "must be an integer"),
        ("%a = getelementptr {i8, i8}, ptr %p, i32 0, i64 1", "a constant `i32`"),
        ("%a = insertelement <2 x i32> %v, float %x, i32 0", "its element type"),
        ("%a = insertvalue {i8} undef, i32 %i, 0", "member of this type"),
        ("%a = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>", "the mask"),
        ("%a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v", "the mask"),
        ("store i32 ptrtoint (i32 1 to i32), ptr %p", "this cast"),
    ] {
        assert_fault(&in_function(&format!("{code}\nret void")), expected);
    }
}

#[test]
fn broken_control_flow_is_a_fault() {
    for (code, expected) in [
        ("ret i32 %i", "returns another type"),
        ("br label %entry", "branch to the entry"),
        ("switch i32 %i, label %a [i32 1, label %a i32 1, label %a]\na: ret void", "the same value"),
        ("%a = add i32 %b, 1\n%b = add i32 1, 1\nret void", "does not dominate"),
        ("br label %a\na: %n = add i32 %n, 1\nbr label %a", "does not dominate"),
        ("%m = add i32 %n, 1\nbr label %a\na: %n = add i32 1, 1\nret void", "does not dominate"),
        ("ret void\na: %n = add i32 1, 1\nbr label %a\nb: %m = phi i32 [%n, %a]\nret void", "one entry for each edge"),
        (
            "br i1 %c, label %a, label %b\na: %n = add i32 1, 1\nbr label %b\nb: %m = add i32 %n, 1\nret void",
            "dominate",
        ),
        ("br i1 %c, label %a, label %a\na: %n = phi i32 [0, %entry]\nret void", "one entry for each edge"),
        ("br i1 %c, label %a, label %a\na: %n = phi i32 [0, %entry], [1, %entry]\nret void", "two values"),
        ("br label %a\na: %m = add i32 1, 1\n%n = phi i32 [0, %entry]\nret void", "must come first"),
        ("br label %a\na: %n = phi i32 [%m, %entry]\n%m = add i32 1, 1\nret void", "does not dominate"),
    ] {
        assert_fault(&in_function(code), expected);
    }
}

#[test]
fn broken_globals_are_faults() {
    assert_fault("declare i32 @llvm.smax.i32(i32)", "this intrinsic");
    assert_fault("declare i32 @llvm.sadd.with.overflow.i32(i32, i32)", "this intrinsic");
    assert_fault("define void @f(metadata %m) {\nret void\n}", "must have a size");
    assert_fault("define token @f() {\nret token none\n}", "must have a size");
    assert_fault("%t = type opaque\ndefine void @f(ptr byval(%t) %p) {\nret void\n}", "must have a size");
    assert_fault("%t = type opaque\n@a = global [2 x %t] undef", "does not fit");
    assert_fault("@a = alias i8, ptr @a", "back to itself");
}

#[test]
fn unreachable_code_need_not_be_dominated() {
    let code = "br label %b\na: %n = add i32 %m, 1\nbr label %b\nb: %m = phi i32 [0, %entry], [%n, %a]\nret void";
    assert_eq!(faults(&in_function(code)), [""; 0]);
}
