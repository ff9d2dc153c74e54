find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT profile.pb-c.c profile.pb-c.h DEPENDS profile.proto
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. profile.proto VERBATIM)
add_library(proto STATIC profile.pb-c.c)
target_include_directories(proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(proto PUBLIC protobuf-c)
