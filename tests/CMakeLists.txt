add_subdirectory(guests)
add_subdirectory(unit)
if(PROCTOR_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()

file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
  cmake_path(GET file STEM name)
  string(REPLACE test_ cli/ name ${name})
  add_test(NAME ${name} COMMAND pytest-3 -q -p no:cacheprovider "${file}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "PROCTOR_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
