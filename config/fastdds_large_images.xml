<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's own shared memory segment is 512 kB, less than one raw image, so a best-effort camera loses its frames.
     The segment is the publisher's: start the camera's driver with this profile too. UDP keeps other hosts in reach. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>envqa_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>envqa_udp</transport_id>
      <type>UDPv4</type>
      <!-- Linux grants no more than net.core.rmem_max. -->
      <receiveBufferSize>16777216</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="envqa_large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>envqa_shared_memory</transport_id>
        <transport_id>envqa_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
