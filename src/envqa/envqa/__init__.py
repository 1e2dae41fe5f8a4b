"""Ask a ROS 2 robot what it did and saw.

The public interface is the `envqa` command and the ROS topics and services. The modules below are internal.
"""

__version__ = "0.1.0"
