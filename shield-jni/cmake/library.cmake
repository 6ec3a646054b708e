# The library for C++ programs and RocksDB's own tools; see docs/guides/cpp.md.
include(GNUInstallDirs)
option(BUILD_SHARED_LIBS "Build libshield.so, and not libshield.a" ON)

find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)
if(BUILD_SHARED_LIBS AND ROCKSDB_LIBRARY MATCHES "\\.a$")
  message(FATAL_ERROR "${ROCKSDB_LIBRARY} is static, and a process must have only one RocksDB; add -DBUILD_SHARED_LIBS=OFF")
endif()

add_library(shield ${format_sources} ${fs_sources} ${engine_sources} ${standalone_sources})
set_source_files_properties(${format_sources} PROPERTIES UNITY_GROUP format)
set_source_files_properties(${fs_sources} ${standalone_sources} PROPERTIES UNITY_GROUP fs)
set_source_files_properties(${engine_sources} PROPERTIES UNITY_GROUP engine)
set_target_properties(shield PROPERTIES UNITY_BUILD_MODE GROUP SOVERSION 1 INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(shield PRIVATE ${main} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(shield SYSTEM PUBLIC ${ROCKSDB_INCLUDE_DIR})
target_link_libraries(shield PUBLIC ${ROCKSDB_LIBRARY} PRIVATE ${OPENSSL_CRYPTO_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
target_include_directories(shield SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_options(shield PRIVATE LINKER:-z,now,-z,relro,-z,nodelete)

install(TARGETS shield EXPORT shield)
install(DIRECTORY ${main}/include/ TYPE INCLUDE)
install(EXPORT shield NAMESPACE shield:: FILE shield-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shield)
