<?xml version="1.0" encoding="UTF-8"?>
<!-- For `envqa eval` with live nodes. A reader acknowledges only when a heartbeat asks it to, by default every 3 s. -->
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="envqa_replay" is_default_profile="true">
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    <times>
      <heartbeat_period><sec>0</sec><nanosec>10000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
