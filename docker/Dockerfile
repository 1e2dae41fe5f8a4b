# Two targets, cpu and cuda. docs/install.md describes them, and compose.yaml builds and runs them.
# ROS_DISTRO may also be kilted. Humble's Python is too old for requirements.lock.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base AS base

COPY docker/install_packages.sh docker/packages*.txt /tmp/docker/
RUN /tmp/docker/install_packages.sh /tmp/docker/packages.txt && rm -rf /var/lib/apt/lists/*

# Ubuntu's own ordinary user. A volume takes its owner from the folder that it covers, so those are made now.
USER 1000:1000
ENV HOME=/home/ubuntu
RUN mkdir -p ~/.ros ~/.cache ~/.ai2thor ~/envqa
WORKDIR /home/ubuntu/envqa
ENV ENVQA_WORKSPACE=/home/ubuntu/envqa \
    VIRTUAL_ENV=/home/ubuntu/venv \
    PATH=/home/ubuntu/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1
ENTRYPOINT ["/home/ubuntu/envqa/docker/entrypoint.sh"]
CMD ["ros2", "launch", "envqa", "sim_qa.launch.py"]
# `ros2 launch` stops its nodes in order only on this signal.
STOPSIGNAL SIGINT


# PyPI's torch brings CUDA's libraries, and NVIDIA's container toolkit the driver: Vulkan's and EGL's with "graphics".
FROM base AS cuda
USER 0
RUN /tmp/docker/install_packages.sh /tmp/docker/packages-cuda.txt && rm -rf /var/lib/apt/lists/*
USER 1000:1000
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics,display
COPY --chown=1000:1000 . .
RUN tools/install.sh --system-site-packages "$VIRTUAL_ENV" ".[distro,camera,sim,thor,data,train,video]" \
    && /ros_entrypoint.sh python -m colcon build


FROM base AS cpu
# An index of torch's CPU builds, which leave out CUDA's libraries.
ARG TORCH_INDEX=""
COPY --chown=1000:1000 . .
RUN tools/install.sh --system-site-packages "$VIRTUAL_ENV" ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch torchvision \
    && tools/install.sh --system-site-packages "$VIRTUAL_ENV" ".[distro,camera,sim,thor,data,eval,models,video]" \
    && /ros_entrypoint.sh python -m colcon build
