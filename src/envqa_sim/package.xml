<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>envqa_sim</name>
  <version>0.1.0</version>
  <description>envqa's simulators, the scripts that they play, and their node.</description>
  <maintainer email="maintainers@envqa.invalid">envqa maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- rosdep has no system package for the 'sim' and 'thor' extras, which pip installs: docs/install.md -->
  <exec_depend>envqa</exec_depend>
  <exec_depend>envqa_interfaces</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
