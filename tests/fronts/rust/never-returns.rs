// A function that never returns is no panic if it does the kernel's work, even though it may panic itself.
// EXPECT: 4 7
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

#[inline(never)]
fn copy_and_stop(out: &mut [u32], words: &[u32]) -> ! {
    let first = words[0] as usize;
    assert!(first < 9, "{first} is too far");
    out[0] = words[first];
    out[1] = words[first + 1];
    unsafe { core::arch::nvptx::trap() }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn test(out: *mut u32, input: *const u32) {
    unsafe { copy_and_stop(core::slice::from_raw_parts_mut(out, 64), core::slice::from_raw_parts(input, 64)) }
}
