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

execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import sys; print(*(p + '/cmeel.prefix/share/eigen3/cmake' for p in sys.path), sep=';')"
  OUTPUT_VARIABLE cmeel_eigen_paths OUTPUT_STRIP_TRAILING_WHITESPACE)
# No one request fits all: Eigen 3.4.0 refuses a range of major versions, and 5 a plain 3.4.
set(given_eigen ${Eigen3_DIR})  # A search that fails clears it.
find_package(Eigen3 5 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  # PATHS comes last, so the cmeel-eigen build requirement serves only where no Eigen is installed.
  find_package(Eigen3 3.4 REQUIRED NO_MODULE HINTS ${given_eigen} PATHS ${cmeel_eigen_paths})
endif()
message(STATUS "Eigen ${Eigen3_VERSION}: ${Eigen3_DIR}")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "cpp/bindings/[^/]+$")
# Objects are linked before the bindings, so that an inline function keeps its fully optimised copy.
add_library(vseg_core OBJECT ${core_sources})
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
# pybind11's code is slow to optimise. Below -O2, though, GCC frees an image pixel by pixel.
if(VSEG_SANITIZE)
  target_compile_options(_core PRIVATE -O0)
elseif(NOT MSVC)
  target_compile_options(_core PRIVATE -O2)
endif()

# Each folder compiles as one unit, so that its files share the work on the templates of Eigen and
# pybind11. Names that are local to a file must therefore differ within a folder.
set_target_properties(vseg_core _core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS core_sources binding_sources)
  get_filename_component(folder "${source}" DIRECTORY)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/cpp" "${folder}")
  string(MAKE_C_IDENTIFIER "${folder}" unit)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${unit}")
endforeach()

install(TARGETS _core DESTINATION vseg)
