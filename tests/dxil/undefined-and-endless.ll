; What the validator refuses is rewritten: undefined operands, a zero divisor, `unreachable`, a loop with no exit.
; TARGETS: dxil
; EXPECT: 0xBF800000
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one = load i32, ptr addrspace(1) %in
  switch i32 %one, label %never [ i32 1, label %done  i32 2, label %forever ]
never:
  %quotient = udiv i32 %one, 0
  %sum = add i32 %quotient, undef
  store volatile i32 %sum, ptr addrspace(1) %out
  store volatile float undef, ptr addrspace(1) %out
  unreachable
forever:
  store volatile i32 9, ptr addrspace(1) %out
  br label %forever
done:
  %frozen = freeze i32 %one
  %real = uitofp i32 %frozen to float
  %negated = fneg float %real
  store float %negated, ptr addrspace(1) %out
  ret void
}
