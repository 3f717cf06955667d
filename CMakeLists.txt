cmake_minimum_required(VERSION 3.18...4.0)
project(vseg LANGUAGES CXX)

option(VSEG_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# PATHS is searched last, so the cmeel-eigen build requirement serves only where the system has no
# Eigen 3.4.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import sys; print(*(p + '/cmeel.prefix/share/eigen3/cmake' for p in sys.path), sep=';')"
  OUTPUT_VARIABLE cmeel_eigen_paths OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Eigen3 3.4 REQUIRED NO_MODULE PATHS ${cmeel_eigen_paths})
message(STATUS "Eigen ${Eigen3_VERSION}: ${Eigen3_DIR}")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "cpp/bindings/[^/]+$")
add_library(vseg_core STATIC ${core_sources})
target_include_directories(vseg_core PUBLIC cpp)
target_link_libraries(vseg_core PUBLIC Eigen3::Eigen Threads::Threads)
if(NOT MSVC)
  # Loops vectorise only without errno and traps; no contraction keeps CPUs in agreement.
  target_compile_options(vseg_core PUBLIC -Wall -Wextra -fopenmp-simd -fno-math-errno
                                          -fno-trapping-math -ffp-contract=off)
endif()
if(VSEG_SANITIZE)
  target_compile_options(vseg_core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(vseg_core PUBLIC -fsanitize=address,undefined)
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
target_link_libraries(_core PRIVATE vseg_core)
if(VSEG_SANITIZE)
  # Optimising instrumented pybind11 code would be most of the build, and it has no hot loops.
  target_compile_options(_core PRIVATE -O0)
endif()
install(TARGETS _core DESTINATION vseg)
