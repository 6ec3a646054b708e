cmake_minimum_required(VERSION 3.20)
project(shield LANGUAGES CXX)

set(SHIELD_PREFIX "" CACHE PATH "Holds RocksDB's headers, a static libcrypto and, for tests, librocksdb and GoogleTest")
set(SHIELD_JAVA_HOME "" CACHE PATH "A JDK, to build the JNI library against")
set(SHIELD_SANITIZERS "" CACHE STRING "A value for -fsanitize")
option(SHIELD_TESTS "Add the shield_tests target" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(PREPEND CMAKE_PREFIX_PATH "${SHIELD_PREFIX}")

find_package(Threads REQUIRED)
find_path(ROCKSDB_INCLUDE_DIR rocksdb/file_system.h REQUIRED)
find_path(OPENSSL_INCLUDE_DIR openssl/core_names.h REQUIRED)
find_library(CRYPTO_LIBRARY libcrypto.a REQUIRED)

# RocksJava's library is built without RTTI and with NDEBUG, and its classes must look the same here.
add_compile_options(-O2 -fno-rtti -DNDEBUG -fstack-protector-strong
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Werror)
if(SHIELD_SANITIZERS)
  add_compile_options(-O1 -g1 -fsanitize=${SHIELD_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SHIELD_SANITIZERS})
endif()
# Compiling the same templates for each file takes longer than the tests do.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(main src/main/cpp)

file(GLOB format_sources CONFIGURE_DEPENDS ${main}/*.cc ${main}/crypto/*.cc ${main}/format/*.cc)
add_library(shield_format STATIC ${format_sources})
target_include_directories(shield_format PUBLIC ${main})
target_include_directories(shield_format SYSTEM PRIVATE "${OPENSSL_INCLUDE_DIR}")
target_link_libraries(shield_format PRIVATE "${CRYPTO_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB fs_sources CONFIGURE_DEPENDS ${main}/fs/*.cc ${main}/placement/*.cc ${main}/anchor/*.cc
  ${main}/offload/*.cc ${main}/table/*.cc ${main}/versions/*.cc)
add_library(shield_fs STATIC ${fs_sources})
target_include_directories(shield_fs SYSTEM PUBLIC "${ROCKSDB_INCLUDE_DIR}")
target_link_libraries(shield_fs PUBLIC shield_format)
set(slow_headers <rocksdb/file_system.h> <rocksdb/options.h> <algorithm> <condition_variable> <set>)
target_precompile_headers(shield_fs PRIVATE ${slow_headers})

if(SHIELD_JAVA_HOME)
  # RocksJava unpacks its library under a random name. This empty stand-in makes ours ask for a file
  # beside itself, where NativeLibrary.java puts a link to the copy that is already loaded.
  file(CONFIGURE OUTPUT empty.cc CONTENT "namespace shield {}\n")
  file(CONFIGURE OUTPUT soname.rsp CONTENT "-soname=$ORIGIN/librocksdbjni.so\n" @ONLY)
  add_library(rocksdbjni_stand_in SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
  set_target_properties(rocksdbjni_stand_in PROPERTIES NO_SONAME ON)
  target_link_options(rocksdbjni_stand_in PRIVATE -Wl,@soname.rsp)

  # "now" turns a missing RocksDB symbol into a load error instead of a later crash, and "nodelete"
  # keeps the code of Envs that outlive their class loader.
  function(add_plug_in name)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} SYSTEM PRIVATE
      "${SHIELD_JAVA_HOME}/include" "${SHIELD_JAVA_HOME}/include/linux")
    target_link_libraries(${name} PRIVATE shield_fs -Wl,--no-as-needed rocksdbjni_stand_in)
    set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON UNITY_BUILD OFF)
    target_link_options(${name} PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${main}/jni/exports.map"
      LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:-z,now,-z,relro,-z,nodelete,-z,noexecstack)
  endfunction()

  file(GLOB jni_sources CONFIGURE_DEPENDS ${main}/jni/*.cc)
  add_plug_in(shieldjni ${jni_sources})
  target_precompile_headers(shieldjni PRIVATE ${slow_headers})
  add_plug_in(ctrbaseline EXCLUDE_FROM_ALL src/bench/cpp/ctr_baseline.cc ${main}/jni/rocks_env.cc)
endif()

if(SHIELD_TESTS)
  add_subdirectory(src/test/cpp EXCLUDE_FROM_ALL)
endif()

add_executable(stored_file_fuzzer EXCLUDE_FROM_ALL src/fuzz/cpp/stored_file_fuzzer.cc ${main}/fs/file_names.cc)
target_include_directories(stored_file_fuzzer PRIVATE src/test/cpp)
target_link_libraries(stored_file_fuzzer PRIVATE shield_format -fsanitize=fuzzer)
