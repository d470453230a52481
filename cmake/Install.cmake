# The libraries, and all that `cmake --install` and CPack deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(shared SHARED)
target_link_libraries(shared PRIVATE objects)
target_link_options(shared PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(shared PROPERTIES OUTPUT_NAME proctor EXPORT_NAME proctor
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The static library is one object that shows only the API, so that no name of ours or of
# Wasmtime's can clash with a program's own.
set(own_libraries "$<TARGET_PROPERTY:wasmtime,IMPORTED_LOCATION>")
set(private_libraries "-lm")

if(WASMTIME_LIBRARY MATCHES "\\.so")
  set(own_libraries "")
  set(private_libraries "-L\${libdir}/proctor -lwasmtime -lm")
  file(REAL_PATH "${WASMTIME_LIBRARY}" wasmtime_file)
  install(FILES "${wasmtime_file}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/proctor RENAME libwasmtime.so)
  set_target_properties(proctor PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/proctor")
  set_target_properties(shared PROPERTIES INSTALL_RPATH "$ORIGIN/proctor")
endif()
add_custom_command(OUTPUT libproctor.a DEPENDS objects "$<TARGET_OBJECTS:objects>"
  COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o proctor.o "$<TARGET_OBJECTS:objects>" ${own_libraries}
  COMMAND "${CMAKE_OBJCOPY}" --strip-debug --wildcard --keep-global-symbol=proctor_*
          --remove-section=.llvmbc --remove-section=.llvmcmd proctor.o
  COMMAND "${CMAKE_AR}" rcs libproctor.a proctor.o
  COMMAND_EXPAND_LISTS VERBATIM)

function(install_description kind file folder)
  set(made "${PROJECT_BINARY_DIR}/described/proctor.${kind}")
  add_custom_command(OUTPUT "${made}" DEPENDS proctor COMMAND proctor describe ${kind} > "${made}")
  install(FILES "${made}" DESTINATION "${folder}" RENAME "${file}")
  set(descriptions ${descriptions} "${made}" PARENT_SCOPE)
endfunction()
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/described")
install_description(man proctor.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_description(bash proctor ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_description(zsh _proctor ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install_description(fish proctor.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# A sanitized build is for tests only, and need not spend time on these.
if(PROCTOR_SANITIZE)
  set_target_properties(shared PROPERTIES EXCLUDE_FROM_ALL TRUE)
else()
  add_custom_target(deliverables ALL DEPENDS libproctor.a ${descriptions})
endif()

target_include_directories(shared INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
install(TARGETS proctor)
install(TARGETS shared EXPORT proctor INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES "${PROJECT_BINARY_DIR}/libproctor.a" TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/proctor)
install(EXPORT proctor NAMESPACE proctor:: FILE proctor-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(proctor-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/proctor-config-version.cmake" DESTINATION ${package_folder})

file(RELATIVE_PATH up_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
list(TRANSFORM packages_LIBRARIES PREPEND -l OUTPUT_VARIABLE package_libraries)
list(JOIN package_libraries " " package_libraries)
configure_file(cmake/proctor.pc.in proctor.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/proctor.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES TRUE)
set(CPACK_PACKAGE_CONTACT "The Proctor maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS TRUE)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS TRUE)
include(CPack)
