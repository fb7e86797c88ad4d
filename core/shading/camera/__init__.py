"""From a point of the film to a ray, through a pinhole, a thin lens or a real one."""
