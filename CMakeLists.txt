cmake_minimum_required(VERSION 3.18)
project(perfconv VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Converts Linux perf recordings to pprof, flame graphs and timelines")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(PERFCONV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(PERFCONV_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
option(PERFCONV_INTEL_PT "Decode Intel PT traces, if libipt is installed" ON)
option(PERFCONV_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Asserts guard against our own faults, which must not become wrong profiles.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 PERFCONV_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${PERFCONV_WERROR}>:-Werror>)
if(PERFCONV_SANITIZE)
  add_compile_options(-fsanitize=${PERFCONV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PERFCONV_SANITIZE})
else()
  # Each sample passes through dozens of small functions in as many files.
  include(CheckIPOSupported)
  check_ipo_supported(RESULT can_link_whole_program)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ${can_link_whole_program})
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_link_whole_program})
endif()
if(PERFCONV_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
include_directories(src .)

find_package(Threads REQUIRED)
find_library(LIBIPT ipt)
if(PERFCONV_INTEL_PT AND LIBIPT)
  set(LIBIPT_IS_USED ON)
else()
  message(STATUS "Intel PT is left out: it needs libipt")
endif()

# A library of all the C files in and below the current folder. Its links are the only layers it may use.
function(perfconv_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

enable_testing()
foreach(folder src/base src/profile src/views src/ingest src/arch src/binary src/resolve src/trace proto
               converters src/pipeline src/record src/cli packaging tests)
  add_subdirectory(${folder})
endforeach()
