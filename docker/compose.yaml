# docker compose -f docker/compose.yaml up cpu    (or cuda)
name: envqa

x-common: &common
  # DDS finds the robot by multicast, and passes images through shared memory.
  network_mode: host
  ipc: host
  init: true
  stop_grace_period: 30s
  environment:
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-SUBNET}
    # Passed on where they are set, so that a host that keeps ROS to itself, as Humble does it, is not opened up.
    ROS_LOCALHOST_ONLY:
    ROS_STATIC_PEERS:
  volumes:
    - memory:/home/ubuntu/.ros
    - models:/home/ubuntu/.cache
    - ai2thor:/home/ubuntu/.ai2thor

services:
  cpu:
    <<: *common
    image: envqa:cpu
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cpu
      args:
        TORCH_INDEX: ${TORCH_INDEX:-}

  cuda:
    <<: *common
    profiles: [cuda] # so that a bare `up` does not start two robots in one namespace
    image: envqa:cuda
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, compute, utility, graphics, display]

volumes:
  memory:
  models:
  ai2thor:
