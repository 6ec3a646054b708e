# Uses the installed C++ library as any program would, and in C++17 where RocksDB allows, as Pegasus does.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

find_package(shield REQUIRED)
find_package(GTest REQUIRED)
get_target_property(includes shield::shield INTERFACE_INCLUDE_DIRECTORIES)
find_file(ROCKSDB_VERSION_H rocksdb/version.h HINTS ${includes} REQUIRED)
file(STRINGS ${ROCKSDB_VERSION_H} needs_20 REGEX "^#define ROCKSDB_MAJOR 1[1-9]")
set(CMAKE_CXX_STANDARD 17)
if(needs_20)
  set(CMAKE_CXX_STANDARD 20)
endif()
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(consumer_tests ${sources})
target_compile_options(consumer_tests PRIVATE -DNDEBUG -Wall -Wextra -Werror)
target_compile_definitions(consumer_tests PRIVATE "FIXTURES=\"${PROJECT_SOURCE_DIR}/../fixtures\"")
target_link_libraries(consumer_tests PRIVATE shield::shield GTest::gtest_main)
# conda-forge's RocksDB finds the newer C++ runtime that it needs beside itself.
target_link_options(consumer_tests PRIVATE LINKER:--allow-shlib-undefined)
