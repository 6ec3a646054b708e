cmake_minimum_required(VERSION 3.20)
project(shield VERSION 0.1.0 LANGUAGES CXX)

set(SHIELD_SANITIZERS "" CACHE STRING "A value for -fsanitize")
option(SHIELD_WERROR "Stop at a warning" OFF)
set(SHIELD_JAVA_HOME "" CACHE PATH "A JDK, to build the JNI library and not the C++ one")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_path(ROCKSDB_INCLUDE_DIR rocksdb/file_system.h REQUIRED)
include(cmake/rocksdb_version.cmake)

# RocksDB's releases are built with NDEBUG, and some without RTTI. Its classes must look the same here.
add_compile_options(-O2 -fno-rtti -DNDEBUG -fstack-protector-strong
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers $<$<BOOL:${SHIELD_WERROR}>:-Werror>)
if(SHIELD_SANITIZERS)
  add_compile_options(-O1 -g1 -fsanitize=${SHIELD_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SHIELD_SANITIZERS})
endif()
# Compiling the same templates for each file takes longer than the tests do.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(main ${CMAKE_CURRENT_SOURCE_DIR}/src/main/cpp)
file(GLOB format_sources CONFIGURE_DEPENDS ${main}/*.cc ${main}/crypto/*.cc ${main}/format/*.cc)
file(GLOB fs_sources CONFIGURE_DEPENDS ${main}/fs/*.cc ${main}/placement/*.cc
  ${main}/offload/job_folders.cc ${main}/offload/watching_file_system.cc)
file(GLOB engine_sources CONFIGURE_DEPENDS ${main}/anchor/*.cc ${main}/integrity/*.cc ${main}/engine/*.cc)
file(GLOB standalone_sources CONFIGURE_DEPENDS ${main}/standalone/*.cc)

if(SHIELD_JAVA_HOME)
  include(cmake/jni.cmake)
else()
  include(cmake/library.cmake)
endif()
