"""From options to a network. torch is first imported here."""

from vseg.networks.extras import require_extra
from vseg.refinement.network import Network
from vseg.refinement.options import RefineOptions
from vseg.refinement.weights import weights_folder
from vseg.threads import thread_count


def prepare(options: RefineOptions) -> None:
    """Check and download once, before several processes load the network."""
    if options.refine is not None:
        require_extra("sam", "--refine sam2")
        weights_folder(options.weights)


def load_network(options: RefineOptions, threads: int | None = None) -> Network:
    """Load the network, downloading its weights on first use.

    Raises:
        VsegError: The extra, the device or the weights are missing.
    """
    require_extra("sam", "--refine sam2")
    from vseg.networks.runtime import device_named
    from vseg.refinement.sam2 import Sam2

    device = device_named(options.device)
    return Sam2(weights_folder(options.weights), device, thread_count(threads))
