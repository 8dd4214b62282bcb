//! The linker's rules, on modules of a line or two.

use throughline_ir::link::{Linked, Part, link};
use throughline_ir::{print, read, verify};

/// The whole, or the position of the blamed part and the message.
fn join(texts: &[&str]) -> Result<Linked, String> {
    let part = |(text, name): (&&str, _)| {
        let module = read(text.as_bytes()).unwrap();
        assert_eq!(verify::code(&module), []);
        Part { name, module, first_offset: 0 }
    };
    let parts = texts.iter().zip(["a", "b", "c"]).map(part).collect();
    let linked = link(parts).map_err(|blame| format!("{}: {}", blame.part, blame.error))?;
    assert_eq!(verify::code(&linked.module), []);
    Ok(linked)
}

#[track_caller]
fn gives(texts: &[&str], wanted: &[&str]) -> String {
    let whole = String::from_utf8(print(&join(texts).unwrap().module)).unwrap();
    read(whole.as_bytes()).unwrap();
    for wanted in wanted {
        assert!(whole.contains(wanted), "`{wanted}` is missing from\n{whole}");
    }
    whole
}

#[track_caller]
fn refuses(texts: &[&str], wanted: &str) {
    let message = join(texts).map(drop).unwrap_err();
    assert!(message.contains(wanted), "{message}");
}

#[test]
fn one_module_comes_through_as_it_is() {
    let text = include_str!("everything.ll");
    let alone = String::from_utf8(print(&read(text.as_bytes()).unwrap())).unwrap();
    assert_eq!(gives(&[text], &[]), alone);
    // Here every id of the second module has to change.
    let after = gives(&["@unrelated = global { i7, half } { i7 3, half 1.0 }, section \"x\"", text], &[]);
    let kept: Vec<&str> = after.lines().filter(|line| !line.contains("@unrelated")).collect();
    assert_eq!(kept, alone.lines().filter(|line| !line.starts_with("source_filename")).collect::<Vec<_>>());
}

#[test]
fn the_stronger_definition_wins_in_either_order() {
    let ladder = [
        "@v = extern_weak global i32",
        "@v = external global i32",
        "@v = available_externally global i32 1",
        "@v = linkonce_odr global i32 2",
        "@v = weak global i32 3",
        "@v = common global i32 0",
        "@v = common global i64 0",
        "@v = global i32 4",
    ];
    for (position, stronger) in ladder.iter().enumerate() {
        for weaker in &ladder[..position] {
            gives(&[weaker, stronger], &[stronger]);
            gives(&[stronger, weaker], &[stronger]);
        }
    }
    gives(&["@v = weak global i32 1", "@v = weak_odr global i32 2"], &["i32 1"]);
}

#[test]
fn what_a_declaration_relies_on_goes_on_holding() {
    gives(&["@v = external constant i32", "@v = external global i32"], &["@v = external global i32"]);
    gives(
        &["@v = external hidden global i8, align 16", "@v = unnamed_addr global i8 1"],
        &["@v = hidden global i8 1, align 16"],
    );
}

#[test]
fn local_names_give_way() {
    let [first, third] =
        [1, 3].map(|n| format!("@v = internal global i32 {n}\n@p{n} = global ptr @v\n@0 = global i8 {n}"));
    gives(
        &[&first, "@v = global i32 2", &third],
        &[
            "@v = global i32 2",
            "@v.0 = internal global i32 1",
            "@p1 = global ptr @v.0",
            "@p3 = global ptr @v.2",
            "@1 = global i8 3",
        ],
    );
}

#[test]
fn a_clash_names_both_parts() {
    let defined = "define void @f() {\nret void\n}";
    refuses(&["", defined, defined], "1: `f` is defined in this file, and again in `c`");
    refuses(&[defined, "@f = external global i8"], "0: `f` is a function in this file, and a variable in `b`");
    refuses(&["@v = external global i8", "@v = addrspace(1) global i8 0"], "in address space 1 in `b`");
    let declared = "declare void @f(i32)";
    let called = format!("{declared}\ndefine void @g() {{\ncall void @f(i32 1)\nret void\n}}");
    refuses(&[defined, &called], "0: `f` is called as `void (i32)` in `b`, but is `void ()` in this file");
    gives(&[defined, declared], &["define void @f()"]);
}

#[test]
fn a_comdat_is_kept_or_dropped_whole() {
    let group = |rule: &str, ty: &str, value: u32| {
        format!(
            "$g = comdat {rule}\n@g = global {ty} {value}, comdat\n@other = global i8 {value}, comdat($g)\n\
             define internal void @init{value}() comdat($g) {{\nret void\n}}\n\
             @llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 0, ptr @init{value}, ptr @g}}]"
        )
    };
    let one_constructor = "appending global [1 x";
    gives(
        &[&group("any", "i8", 1), &group("any", "i32", 2)],
        &["@other = global i8 1", "ptr @init1,", one_constructor],
    );
    gives(
        &[&group("any", "i8", 1), &group("largest", "i32", 2)],
        &["@other = global i8 2", "ptr @init2,", one_constructor],
    );
    gives(&[&group("exactmatch", "i8", 1), &group("exactmatch", "i8", 1)], &["$g = comdat exactmatch"]);
    refuses(
        &[&group("exactmatch", "i8", 1), &group("exactmatch", "i8", 2)],
        "different contents in this file and in `b`",
    );
    refuses(&[&group("samesize", "i8", 1), &group("samesize", "i32", 1)], "different sizes");
    refuses(&[&group("any", "i8", 1), &group("samesize", "i8", 1)], "different rules");
    refuses(&[&group("nodeduplicate", "i8", 1), &group("nodeduplicate", "i8", 1)], "and again in `b`");
}

#[test]
fn appending_arrays_and_named_metadata_follow_each_other() {
    let first = "@list = appending global [2 x i32] [i32 1, i32 2]\n!names = !{!0}\n!0 = !{!\"a\"}";
    let second = "@list = appending global [1 x i32] zeroinitializer\n!names = !{!0}\n!0 = !{ptr @list}";
    gives(&[first, second], &["[3 x i32] [i32 1, i32 2, i32 0]", "!names = !{!0, !1}", "!1 = !{ptr @list}"]);
    refuses(&[first, "@list = appending global [1 x i8] c\"x\""], "no arrays of one type");
    let used = |name: &str, ty: &str| format!("@llvm.used = appending global [1 x {ty}] [{ty} @{name}]\n");
    let in_space_1 = used("y", "ptr addrspace(1)") + "@y = addrspace(1) global i8 0";
    gives(
        &[&(used("x", "i8*") + "@x = global i8 0"), &in_space_1],
        &["[ptr @x, ptr addrspacecast (ptr addrspace(1) @y to ptr)]"],
    );
}

#[test]
fn structs_merge_even_if_they_point_to_themselves() {
    let list = "%List = type { i32, %List* }\n@head = global %List zeroinitializer\n%Image = type opaque\n@i = global %Image* null";
    let renamed = "%Node = type { i32, %Node* }\n@head = external global %Node\n@p = global %Node* @head\n\
                   %Image.3 = type opaque\n@j = global %Image.3* null";
    let unrelated = "%List = type { float }\n@other = global %List* null";
    let wanted = [
        "@p = global %List* @head",
        "@j = global %Image* null",
        "%List.2 = type { float }",
        "@other = global %List.2* null",
    ];
    gives(&[list, renamed, unrelated], &wanted);
    gives(
        &["%List = type opaque\n@q = global %List* @head\n@head = external global %List", list],
        &["%List = type { i32, %List* }"],
    );
    let cycle = ["%A = type opaque\n%B = type { %A }", "%B = type opaque\n%A = type { %B }"];
    refuses(&cycle, "contains itself");
}

#[test]
fn pointers_become_opaque_unless_all_parts_agree() {
    let typed = "@v = external global [0 x i32]\n@p = global i8* bitcast ([0 x i32]* @v to i8*)\n\
                 declare void @f(i64* byval, i8* sret)";
    let wanted = ["@p = global ptr @v", "ptr byval(i64), ptr sret(i8)"];
    gives(&[typed, "@q = global ptr null"], &wanted);
    gives(&[typed, "@v = global [1 x i32] [i32 7]\n@q = global i8* null"], &wanted);
}

#[test]
fn each_form_of_an_intrinsic_stays() {
    let with = |params: &str, arguments: &str| {
        format!(
            "declare void @llvm.lifetime.start.p0({params})\n\
             define internal void @f() {{\n%s = alloca i8\ncall void @llvm.lifetime.start.p0({arguments})\nret void\n}}"
        )
    };
    gives(
        &[&with("i64, ptr", "i64 1, ptr %s"), &with("ptr", "ptr %s")],
        &["start.p0(i64 1, ptr %s)", "start.p0.1(ptr %s)"],
    );
}

#[test]
fn layouts_may_differ_only_to_no_effect() {
    let wide = "target datalayout = \"e-i64:64-i128:128\"";
    let narrow = "target datalayout = \"e-i64:64\"\n@x = global i128 0\n";
    gives(&["", wide, narrow], &[wide]);
    refuses(&[wide, &format!("{narrow}@s = external global {{ i8, i128 }}")], "disagree on the type `{ i8, i128 }`");
    refuses(&[wide, "target datalayout = \"e-p:32:32-i64:64\""], "of this file and of `b` disagree on the type `ptr`");
    refuses(&[wide, "target datalayout = \"E-i64:64\""], "the order of bytes");
}

#[test]
fn module_flags_merge_by_their_behaviours() {
    let flag = |(behaviour, value): (u32, &str)| {
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 {behaviour}, !\"k\", {value}}}")
    };
    for (first, second, wanted, warnings) in [
        ((1, "!{!{i32 1}}"), (1, "!{!{i32 1}}"), "!llvm.module.flags = !{!0}\n", 0),
        ((2, "i32 1"), (2, "i32 2"), "!\"k\", i32 1}", 1),
        ((1, "i32 1"), (4, "i32 2"), "!\"k\", i32 2}", 0),
        ((5, "!{i8 1}"), (5, "!{i8 1, i8 2}"), "!{i8 1, i8 1, i8 2}", 0),
        ((6, "!{i8 1}"), (6, "!{i8 1, i8 2}"), "!{i8 1, i8 2}", 0),
        ((2, "i32 4"), (7, "i32 5"), "!\"k\", i32 5}", 0),
        ((8, "i32 4"), (8, "i32 3"), "!\"k\", i32 3}", 0),
    ] {
        let texts = [first, second].map(flag);
        let texts = texts.each_ref().map(String::as_str);
        gives(&texts, &[wanted]);
        assert_eq!(join(&texts).unwrap().warnings.len(), warnings, "{texts:?}");
    }
    refuses(&[&flag((1, "i32 1")), &flag((1, "i32 2"))], "`k` has different values in this file and in `b`");
    refuses(&[&flag((4, "i32 1")), &flag((4, "i32 2"))], "`k` has different values");
    gives(&[&flag((1, "i32 1")), &flag((3, "!{!\"k\", i32 1}"))], &[]);
    refuses(&[&flag((1, "i32 1")), &flag((3, "!{!\"k\", i32 2}"))], "`b` requires a value for the module flag `k`");
}
