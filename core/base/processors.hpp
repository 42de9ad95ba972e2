#pragma once

// Compiles a function for each width of SIMD, and lets the loader pick. It picks before
// ThreadSanitizer has started, and would crash under it.
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define FOR_EACH_PROCESSOR [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define FOR_EACH_PROCESSOR
#endif
