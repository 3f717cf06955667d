"""The C++ kernels written again, plainly: to check their results, and to measure their speed."""
