# With PERFCONV_FUZZ each target is a libFuzzer program, for scripts/fuzz. Without it, it replays the files
# that it is given, and its test replays the seeds and every input that once made it fail.
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL fuzz.c $<$<NOT:$<BOOL:${PERFCONV_FUZZ}>>:replay.c>)
target_link_libraries(fuzz_support PUBLIC pipeline $<$<BOOL:${PERFCONV_FUZZ}>:-fsanitize=fuzzer>)
target_compile_definitions(fuzz_support PUBLIC FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")

add_custom_target(fuzzers)
add_dependencies(tests fuzzers)
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} fuzz_support)
  add_dependencies(fuzzers ${name})
  add_test(NAME fuzz/${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py
           ${name} ${CMAKE_CURRENT_BINARY_DIR}/seeds/${name} --replay $<TARGET_FILE:${name}>)
endforeach()
