//! Which resources must bypass a device's caches, and which may change under a reader.

use crate::shader::{Interface, ResourceKind};

/// Settles the resources of an entry point whose accesses are all lowered. `orders` says whether it has a barrier,
/// a fence, or an atomic operation that acquires or releases.
pub(super) fn settle(interface: &mut Interface, entry: usize, orders: bool) {
    let Interface { entries, resources, device_memory, .. } = interface;
    let numbers = || entries[entry].resources.iter().chain(&*device_memory).map(|&number| number as usize);
    let writes_an_alias = numbers().any(|number| resources[number].is_writable && resources[number].may_alias);
    for number in numbers() {
        let resource = &mut resources[number];
        // `readonly` speaks of one pointer. Another argument may be the same buffer.
        resource.may_change |= resource.may_alias && writes_an_alias;
        let is_buffer = matches!(resource.kind, ResourceKind::Buffer { .. });
        resource.is_coherent |= orders && (resource.is_writable || (is_buffer && resource.may_change));
    }
}
