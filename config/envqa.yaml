# The parameters that are not launch arguments, at their defaults. docs/ros.md describes them.
/**/sim:
  ros__parameters:
    frame_rate: 5.0
    frame_size: 300
    room: ""
    wait_for_recorder: 5.0
    camera_frame_id: camera_optical_frame
    odom_frame_id: odom
    base_frame_id: base_link

/**/recorder:
  ros__parameters:
    max_frame_rate: 5.0
    silence_warning: 10.0
    disk_budget_mb: 10000

/**/qa:
  ros__parameters:
    deadline: 60.0
    device: auto
    vocabulary: ""
    t5_checkpoint: ""
    tsea_checkpoint: ""
    perceived_checkpoint: ""
    encode_ahead: true
    long_question: 0.05
    vlm_model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct
    vlm_server: ""
    search_model: google/siglip-base-patch16-224
