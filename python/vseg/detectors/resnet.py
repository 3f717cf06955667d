"""The ResNet under DETR and its kin, which takes most of their time."""

from typing import Any

import torch
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers import ResNetBackbone, ResNetConfig
from transformers.models.resnet.modeling_resnet import ResNetConvLayer, ResNetShortCut

DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}
BATCH_NORM_EPSILON = 1e-5


def without_timm(config: Any) -> dict[str, str] | None:
    """Put transformers' own ResNet in the place of timm's, which would bring torchvision along.

    Returns the renaming of its weights.
    """
    timm = getattr(config, "backbone_config", None)
    name = getattr(timm, "backbone", None) or getattr(timm, "architecture", None)
    if timm is None or name not in DEPTHS or getattr(config, "dilation", False):
        return None
    config.backbone_config = ResNetConfig(depths=DEPTHS[name], out_indices=list(timm.out_indices))
    names = {
        r"\.model\.conv1\.": ".model.embedder.embedder.convolution.",
        r"\.model\.bn1\.": ".model.embedder.embedder.normalization.",
        r"\.downsample\.0\.": ".shortcut.convolution.",
        r"\.downsample\.1\.": ".shortcut.normalization.",
    }
    for at in range(3):
        names[rf"\.conv{at + 1}\."] = f".layer.{at}.convolution."
        names[rf"\.bn{at + 1}\."] = f".layer.{at}.normalization."
    return names | {rf"\.layer{at + 1}\.": f".encoder.stages.{at}.layers." for at in range(4)}


def speed_up(model: Any, dtype: torch.dtype) -> None:
    """Fold each batch norm into its convolution, and compute the backbone alone in `dtype`.

    The rest keeps float32: in bfloat16, a box would be off by pixels.
    """
    for backbone in [each for each in model.modules() if isinstance(each, ResNetBackbone)]:
        for layer in list(backbone.modules()):
            if isinstance(layer, ResNetConvLayer | ResNetShortCut):
                _fold(layer)
        backbone.to(dtype, memory_format=torch.channels_last)
        backbone.register_forward_pre_hook(
            lambda _, inputs: inputs[0].to(dtype, memory_format=torch.channels_last)
        )
        backbone.register_forward_hook(_to_float32)


def _fold(layer: Any) -> None:
    conv, norm = layer.convolution, layer.normalization
    statistics = norm.running_mean, norm.running_var, BATCH_NORM_EPSILON
    conv.weight, conv.bias = fuse_conv_bn_weights(
        conv.weight, conv.bias, *statistics, norm.weight, norm.bias
    )
    layer.normalization = torch.nn.Identity()


def _to_float32(module: object, inputs: object, output: Any) -> None:
    output["feature_maps"] = tuple(each.float() for each in output["feature_maps"])
