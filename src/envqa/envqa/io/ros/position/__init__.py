"""Where a robot is: from odometry, localisation, TF and GPS to one track of its travel and one of its position."""
