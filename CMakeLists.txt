# The ament package. The executable links to nothing of ROS: it loads the sourced rcl when it runs.
cmake_minimum_required(VERSION 3.16)
project(landmark_ekf NONE)

find_package(ament_cmake REQUIRED)
ament_package_xml()

file(STRINGS go.mod go_needed REGEX "^go ")
string(REPLACE "go " "" go_needed "${go_needed}")
find_program(GO go PATHS /usr/local/go/bin /snap/bin)
if(GO)
  # Asked inside the module, Go 1.21 and later fetch the version that go.mod names.
  execute_process(COMMAND "${GO}" version WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE go_found)
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" go_found "${go_found}")
endif()
if(NOT go_found OR go_found VERSION_LESS go_needed)
  unset(GO CACHE)
  message(FATAL_ERROR "landmark_ekf needs Go ${go_needed} or later on PATH (found: \"${go_found}\"). See https://go.dev/doc/install")
endif()

# Go knows best what is out of date, so this runs on every build.
add_custom_target(build_ekf_node ALL
  COMMAND "${CMAKE_COMMAND}" -E env CGO_ENABLED=0
    "${GO}" build -buildvcs=false "-ldflags=-X main.version=${landmark_ekf_VERSION}" -o "${PROJECT_BINARY_DIR}/ekf_node" ./cmd/ekf_node
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

install(PROGRAMS "${PROJECT_BINARY_DIR}/ekf_node" DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY bags launch params DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_package()
