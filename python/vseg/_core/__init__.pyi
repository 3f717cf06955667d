from . import engine as engine
from . import image as image
from . import labelling as labelling
from . import motion as motion
from . import recognition as recognition
from . import rendering as rendering
from . import segmentation as segmentation
from . import thirde as thirde
from . import trajectories as trajectories

def simd_enabled() -> bool: ...
def set_simd_enabled(enabled: bool) -> None: ...
