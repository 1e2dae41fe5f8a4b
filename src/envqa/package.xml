<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>envqa</name>
  <version>0.1.0</version>
  <description>Ask a robot what it did and saw: the recorder and question-answering nodes, and the command line.</description>
  <maintainer email="maintainers@envqa.invalid">envqa maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- rosdep has no system package for the rest of pyproject.toml's dependencies, so pip installs them: docs/install.md -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>envqa_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-dateutil</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-protobuf</exec_depend>
  <exec_depend>python3-requests</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-typing-extensions</exec_depend>
  <exec_depend>python3-urllib3</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <exec_depend>python3-werkzeug</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
