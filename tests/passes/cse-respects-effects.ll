; Equal arithmetic and loads merge. Loads across a store, volatile loads, and convergent calls under a branch do not.
; RUN: opt --passes cse
; CHECK: %sum = add i32 %a, %b
; CHECK: call void @use(i32 %sum, i32 %first, i32 %third, i32 %fourth, i32 %some)
define void @f(i32 %a, i32 %b, ptr %p, ptr %q, i1 %flag) {
  %sum = add nsw i32 %a, %b
  %all = call i32 @vote(i32 %a)
  %first = load i32, ptr %p
  br i1 %flag, label %then, label %done
then:
  %some = call i32 @vote(i32 %a)
  %same = add i32 %b, %a
  %second = load i32, ptr %p
  store i32 0, ptr %q
  %third = load i32, ptr %p
  %fourth = load volatile i32, ptr %p
  call void @use(i32 %same, i32 %second, i32 %third, i32 %fourth, i32 %some)
  br label %done
done:
  ret void
}

declare i32 @vote(i32) convergent memory(none)
declare void @use(i32, i32, i32, i32, i32)
