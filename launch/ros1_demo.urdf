<?xml version="1.0"?>
<!-- The demo's robot, for RViz. It has one link, so it needs no robot_state_publisher. -->
<robot name="demo">
  <material name="paint"><color rgba="1 0.55 0.1 1"/></material>
  <material name="rubber"><color rgba="0.1 0.1 0.1 1"/></material>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.16"/>
      <geometry><box size="0.7 0.46 0.16"/></geometry>
      <material name="paint"/>
    </visual>
    <visual>
      <origin xyz="0.2 0 0.3"/>
      <geometry><cylinder radius="0.08" length="0.12"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 0.28 0.15" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.15" length="0.08"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 -0.28 0.15" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.15" length="0.08"/></geometry>
      <material name="rubber"/>
    </visual>
  </link>
</robot>
