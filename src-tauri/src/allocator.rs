//! After one large scan the GNU allocator raises its thresholds, and each thread then holds on to megabytes.

/// Keeps the thresholds where they start. Call it before any thread has started.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn keep_small() {
    use std::ffi::c_int;

    const M_TRIM_THRESHOLD: c_int = -1;
    unsafe extern "C" {
        fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    // SAFETY: there is no other thread that could be allocating.
    unsafe { mallopt(M_TRIM_THRESHOLD, 128 * 1024) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_small() {}
