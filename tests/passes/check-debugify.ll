; `check-debugify` lists the made-up lines and variables that are gone.
; RUN: opt --passes debugify,dce,check-debugify
; WARNING: 1 of 3 lines are gone: 2
; WARNING: 1 of 2 variables are gone: 2
define i32 @f(i32 %a) {
  %used = add i32 %a, 1
  %unused = udiv i32 7, %a
  ret i32 %used
}
