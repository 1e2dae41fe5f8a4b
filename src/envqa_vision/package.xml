<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>envqa_vision</name>
  <version>0.1.0</version>
  <description>envqa's answerers that look at camera frames, with their weights.</description>
  <maintainer email="maintainers@envqa.invalid">envqa maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- rosdep has no system package for the 'models' extra, which pip installs: docs/install.md -->
  <exec_depend>envqa</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
