// Run-time choice of the instruction set, so that one wheel is both portable and fast.
#pragma once

// Promises that the next loop's iterations do not depend on each other. Unlike `omp simd` it leaves
// local structs alone, which GCC would otherwise turn into arrays that it cannot vectorise.
#if defined(__clang__)
#define VSEG_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__)
#define VSEG_INDEPENDENT _Pragma("GCC ivdep")
#else
#define VSEG_INDEPENDENT
#endif

namespace vseg {

// True when kernels take the AVX2 path: the CPU has it and it has not been switched off.
bool simd_enabled();

// Switches the AVX2 path for the whole process, to compare it with the portable one.
void set_simd_enabled(bool enabled);

#if defined(__x86_64__) && defined(__GNUC__)
#define VSEG_HAS_AVX2_PATH 1

// Flattening inlines everything the kernel calls, which compiles a second copy of it for AVX2.
// The copy of the kernel is one that no store of bytes can alias, so loops over those vectorise.
template <class Kernel>
__attribute__((target("avx2,popcnt"), flatten)) auto run_with_avx2(const Kernel& kernel) {
  const Kernel own = kernel;
  return own();
}
#endif

// Runs `kernel`, a lambda of plain loops, with the widest instructions available. Eigen fixes its
// packet width at compile time, so its expressions gain nothing here.
template <class Kernel>
auto vectorised(const Kernel& kernel) {
#ifdef VSEG_HAS_AVX2_PATH
  if (simd_enabled()) return run_with_avx2(kernel);
#endif
  return kernel();
}

}  // namespace vseg
