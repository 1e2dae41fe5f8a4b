cmake_minimum_required(VERSION 3.20)
project(envqa_interfaces)

if(SKBUILD)
  # In a wheel, the Python package belongs in site-packages and everything else under the prefix.
  set(PYTHON_INSTALL_DIR "${SKBUILD_PLATLIB_DIR}" CACHE STRING "" FORCE)
endif()

find_package(ament_cmake REQUIRED)

# The ROS wheels have no setup script to put their prefix on the ament index's path.
get_filename_component(ament_prefix "${ament_cmake_DIR}/../../.." ABSOLUTE)
if("$ENV{AMENT_PREFIX_PATH}" STREQUAL "")
  set(ENV{AMENT_PREFIX_PATH} "${ament_prefix}")
else()
  set(ENV{AMENT_PREFIX_PATH} "$ENV{AMENT_PREFIX_PATH}:${ament_prefix}")
endif()

find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Episode.msg
  msg/Evidence.msg
  msg/ObjectState.msg
  msg/RoomState.msg
  msg/Sighting.msg
  msg/Step.msg
  srv/Ask.srv
  srv/Perform.srv
  srv/Play.srv
  srv/Query.srv
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs
)

# The wheels' Python bindings export include folders of the machine that built them.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported_targets)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
