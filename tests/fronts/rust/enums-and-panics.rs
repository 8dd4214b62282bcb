// Slices, enums and checked arithmetic. A panic ends only its own work-item, and its formatting is dropped.
// ITEMS: 4
// EXPECT: 105 34 117 0 1 1 1 1
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

static BONUSES: [u32; 3] = [100, 0, 100];

enum Pick<'a> {
    Sum(&'a [u32]),
    Twice(u32),
}

#[inline(never)]
fn total(pick: Pick) -> u32 {
    match pick {
        Pick::Sum(words) => words.iter().sum(),
        Pick::Twice(word) => 2 * word,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn test(out: *mut u32, input: *const u32) {
    let words = unsafe { core::slice::from_raw_parts(input, 64) };
    let item = unsafe { core::arch::nvptx::_thread_idx_x() } as usize;
    unsafe { *out.add(4 + item) = 1 };
    assert!(words[item] > 0, "word {item} is {:?}", words[item]);
    let pair = words.get(item..item + 2).filter(|_| item % 2 == 0);
    let pick = pair.map_or(Pick::Twice(17), Pick::Sum);
    unsafe { *out.add(item) = total(pick) + BONUSES[item] };
}
