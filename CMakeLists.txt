# The ament package. The executable links to nothing of ROS: it loads the sourced rcl when it runs.
cmake_minimum_required(VERSION 3.16)
project(landmark_ekf NONE)

find_package(ament_cmake REQUIRED)
ament_package_xml()

file(STRINGS go.mod go_needed REGEX "^go ")
string(REPLACE "go " "" go_needed "${go_needed}")

# Ubuntu's own Go may be too old, and may hide a newer one, so each is tried. -DGO=PATH names one.
set(go_candidates "${GO}")
if(NOT GO)
  string(REPLACE ":" "/go;" go_candidates "$ENV{PATH}:")
  file(GLOB go_versioned /usr/lib/go-*/bin/go)
  list(APPEND go_candidates /usr/local/go/bin/go /snap/bin/go ${go_versioned})
endif()
# Go 1.21 and later can fetch the version that go.mod names, but distributions may turn that off by default.
set(go_toolchain "$ENV{GOTOOLCHAIN}")
if(NOT go_toolchain)
  set(go_toolchain auto)
endif()
set(go_run "${CMAKE_COMMAND}" -E env CGO_ENABLED=0 "GOTOOLCHAIN=${go_toolchain}")
foreach(candidate IN LISTS go_candidates)
  if(NOT go_found AND EXISTS "${candidate}")
    execute_process(COMMAND ${go_run} "${candidate}" version WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE version ERROR_QUIET)
    string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
    if(version VERSION_GREATER_EQUAL go_needed)
      set(go_found "${candidate}")
    endif()
  endif()
endforeach()
if(NOT go_found)
  # The first space keeps CMake from wrapping the line.
  message(FATAL_ERROR " landmark_ekf needs Go ${go_needed} or later: run `sudo snap install go --classic`, or see https://go.dev/doc/install")
endif()

# Go knows best what is out of date, so this runs on every build.
add_custom_target(build_ekf_node ALL
  COMMAND ${go_run}
    "${go_found}" build -buildvcs=false "-ldflags=-X main.version=${landmark_ekf_VERSION}" -o "${PROJECT_BINARY_DIR}/ekf_node" ./cmd/ekf_node
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

install(PROGRAMS "${PROJECT_BINARY_DIR}/ekf_node" DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY bags launch params DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

file(READ systemd/landmark-ekf@.service unit)
string(REPLACE /usr/bin/ekf_node "${CMAKE_INSTALL_PREFIX}/lib/${PROJECT_NAME}/ekf_node" unit "${unit}")
file(WRITE "${PROJECT_BINARY_DIR}/landmark-ekf@.service" "${unit}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS systemd/landmark-ekf@.service go.mod)
install(FILES "${PROJECT_BINARY_DIR}/landmark-ekf@.service" DESTINATION lib/systemd/system)

ament_package()
