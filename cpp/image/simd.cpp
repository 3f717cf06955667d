#include "image/simd.h"

#include <atomic>

namespace vseg {
namespace {

bool cpu_has_avx2() {
#ifdef VSEG_HAS_AVX2_PATH
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

std::atomic<bool> use_avx2{cpu_has_avx2()};

}  // namespace

bool simd_enabled() { return use_avx2.load(std::memory_order_relaxed); }

void set_simd_enabled(bool enabled) { use_avx2 = enabled && cpu_has_avx2(); }

}  // namespace vseg
