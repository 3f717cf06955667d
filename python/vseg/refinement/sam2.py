"""SAM 2 (Ravi et al., 2024), from the modules of transformers.

Its own video session holds every frame and memory, and takes whole frames. Here the caller chooses
the image and the memories of each step.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe

from vseg.arrays import Field, Pixels
from vseg.frames.working import resize
from vseg.networks.runtime import fastest_dtype, inference, load_pretrained, quiet
from vseg.refinement.network import MaskPrediction, Prompt

SIDE = 448
"""Pixels. The encoder's windows of 14 tokens tile it, where 512 is padded to 672."""
MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # ImageNet's, in RGB.
CERTAIN = 10.0  # The log-odds of a given mask, as in training.
WHOLENESS = 0.15  # Quality for each factor e of area: a part is easier to be sure of than a whole.
EXCLUDE, INCLUDE, TOP_LEFT, BOTTOM_RIGHT, PADDING = 0, 1, 2, 3, -1  # Kinds of point.


@dataclass(frozen=True, slots=True, eq=False)
class _Features:
    shape: tuple[int, int]
    """Of the image."""
    fine: list[Tensor]
    """At 1/4 and 1/8 of the side, for the decoder."""
    coarse: Tensor
    """(1, channels, rows, columns), at 1/16."""
    position: Tensor


@dataclass(frozen=True, slots=True, eq=False)
class _Memory:
    tokens: Tensor
    """(places, 1, channels)."""
    pointer: Tensor
    """The object as a whole, as a few tokens of the same width."""


class Sam2:
    """Fills `Network`."""

    def __init__(self, folder: Path, device: torch.device, threads: int) -> None:
        self._device, self._threads = device, threads
        self._dtype = fastest_dtype(device)
        with self._computing():
            self._model = model = load_model(folder, SIDE).to(device)
            # Whatever encodes a position keeps float32: bfloat16 would blur it by pixels.
            attention = model.memory_attention
            heavy = model.vision_encoder, model.memory_encoder, attention.layers
            for module in (*heavy, attention.layer_norm):
                module.to(self._dtype)
            if device.type == "cpu" and self._dtype == torch.bfloat16:
                AttentionInterface.register("vseg_matmul", _matmul_attention)
                with quiet():
                    model.set_attn_implementation("vseg_matmul")
            self._decoder_position = model.get_image_wide_positional_embeddings()
            shape = torch.Size((1, model.mem_dim, SIDE // 16, SIDE // 16))
            position = model.memory_encoder.position_encoding(shape, device, torch.float32)
            self._memory_position = _as_tokens(position)

    def encode(self, image: Pixels) -> _Features:
        with self._computing():
            square = self._tensor(resize(image, SIDE, SIDE))
            pixels = (square - self._tensor(MEAN)) / self._tensor(DEVIATION)
            encoded = self._model.vision_encoder(pixels[None].permute(0, 3, 1, 2).to(self._dtype))
            quarter, eighth, coarse = (each.float() for each in encoded.fpn_hidden_states)
            decoder = self._model.mask_decoder
            fine = [decoder.conv_s0(quarter), decoder.conv_s1(eighth)]
            shape = image.shape[0], image.shape[1]
            return _Features(shape, fine, coarse, encoded.fpn_position_encoding[-1])

    def outline(self, features: _Features, prompt: Prompt) -> list[MaskPrediction]:
        with self._computing():
            unconditioned = features.coarse + self._model.no_memory_embedding.view(1, -1, 1, 1)
            masks, qualities, tokens, _ = self._decode(features, unconditioned, prompt)
            return [
                MaskPrediction(_enlarged(mask, features.shape), float(quality), token)
                for mask, quality, token in zip(masks, qualities, tokens, strict=True)
            ]

    def follow(
        self, features: _Features, key: _Memory, recent: Sequence[_Memory]
    ) -> MaskPrediction:
        with self._computing():
            conditioned = self._attend(features, key, recent)
            masks, qualities, tokens, visible = self._decode(features, conditioned, Prompt())
            if not visible:
                return MaskPrediction(np.full(features.shape, -CERTAIN, np.float32), 0.0)
            areas = (masks > 0).sum(dim=(1, 2)).clamp(min=1)
            best = int((qualities + WHOLENESS * areas.log()).argmax())
            log_odds = _enlarged(masks[best], features.shape)
            return MaskPrediction(log_odds, float(qualities[best]), tokens[best])

    def remember(self, features: _Features, outline: MaskPrediction) -> _Memory:
        with self._computing():
            model, token = self._model, outline.token
            inside = self._square(outline.mask.astype(np.float32), SIDE)
            if token is None:
                _, qualities, tokens, _ = self._decode(
                    features, features.coarse, Prompt(rough=outline.mask)
                )
                token = tokens[qualities.argmax()]
            scaled = CERTAIN * (2 * inside - 1)
            encoded, _ = model.memory_encoder(
                features.coarse.to(self._dtype), scaled.to(self._dtype)
            )
            pointer = model.object_pointer_proj(token).view(-1, 1, model.mem_dim)
            return _Memory(_as_tokens(encoded).contiguous(), pointer.to(self._dtype))

    def _attend(self, features: _Features, key: _Memory, recent: Sequence[_Memory]) -> Tensor:
        """The coarse features, conditioned on the memories."""
        model, memories = self._model, [*recent, key]
        by_age = model.memory_temporal_positional_encoding  # The last one marks a key frame.
        positions = [self._memory_position + age for age in (*by_age[: len(recent)], by_age[-1])]
        pointer_positions = self._pointer_positions(len(memories))[:, None]
        positions.append(pointer_positions.repeat_interleave(len(key.pointer), dim=0))
        conditioned: Tensor = model.memory_attention(
            _as_tokens(features.coarse).to(self._dtype),
            torch.cat([each.tokens for each in memories] + [each.pointer for each in memories]),
            _as_tokens(features.position),
            torch.cat(positions).to(self._dtype),
            len(positions[-1]),
        )
        return conditioned.flatten(0, -2).T.reshape(features.coarse.shape).float()

    def _pointer_positions(self, count: int) -> Tensor:
        """(count, channels). Those of SAM 2.1 encode each pointer's age; those of 2.0 nothing."""
        model = self._model
        if not model.config.enable_temporal_pos_encoding_for_object_pointers:
            return torch.zeros(count, model.mem_dim, device=self._device)
        ages = self._tensor(range(1, count + 1)) / (model.config.max_object_pointers_in_encoder - 1)
        waves = get_1d_sine_pe(ages, model.hidden_dim)
        positions: Tensor = model.temporal_positional_encoding_projection_layer(waves)
        return positions

    def _decode(
        self, features: _Features, coarse: Tensor, prompt: Prompt
    ) -> tuple[Tensor, Tensor, Tensor, bool]:
        """Three masks, their qualities and tokens, and whether the object is in sight."""
        corners = () if prompt.corners is None else prompt.corners
        points = [
            *zip(corners, (TOP_LEFT, BOTTOM_RIGHT), strict=False),
            *((point, INCLUDE) for point in prompt.include),
            *((point, EXCLUDE) for point in prompt.exclude),
        ] or [((0, 0), PADDING)]
        places = self._tensor([place for place, _ in points])
        places *= SIDE / self._tensor(features.shape[::-1])
        kinds = self._tensor([kind for _, kind in points]).int()
        rough = None
        if prompt.rough is not None:
            inside = self._square(prompt.rough.astype(np.float32), SIDE // 4)
            rough = CERTAIN * (2 * inside - 1)
        sparse, dense = self._model.prompt_encoder(
            places[None, None], kinds[None, None], None, rough
        )
        masks, qualities, tokens, in_sight = self._model.mask_decoder(
            coarse, self._decoder_position, sparse, dense, True, features.fine
        )
        return masks[0, 0], qualities[0, 0], tokens[0, 0], bool(in_sight > 0)

    def _square(self, field: Field, side: int) -> Tensor:
        square = cv2.resize(field, (side, side), interpolation=cv2.INTER_AREA)
        return self._tensor(square)[None, None]

    def _tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(self._device)

    def _computing(self) -> AbstractContextManager[None]:
        return inference(
            self._threads,
            out_of_memory=f"too little memory for SAM 2 on the device {self._device}: free 2 GB, "
            "choose smaller --weights or another --device, or run without --refine",
        )


def load_model(folder: Path, side: int) -> Any:
    """The model, set up for images of `side` pixels."""

    def configure(config: Any) -> None:
        config.image_size = config.prompt_encoder_config.image_size = side
        config.memory_attention_rope_feat_sizes = [side // 16] * 2
        config.vision_config.backbone_feature_sizes = [[side // n] * 2 for n in (4, 8, 16)]

    kind = "SAM 2's video model, such as facebook/sam2.1-hiera-tiny"
    return load_pretrained(Sam2VideoModel, folder, kind, configure)


def _matmul_attention(
    module: object, query: Tensor, key: Tensor, value: Tensor, *, scaling: float, **_: object
) -> tuple[Tensor, None]:
    """torch's fused attention gains nothing from bfloat16 on a CPU; plain products do."""
    weights = ((query * scaling) @ key.transpose(-1, -2)).softmax(-1)
    return (weights @ value).transpose(1, 2), None


def _as_tokens(grid: Tensor) -> Tensor:
    return grid.flatten(2).permute(2, 0, 1)


def _enlarged(log_odds: Tensor, shape: tuple[int, int]) -> Field:
    return np.asarray(cv2.resize(log_odds.cpu().numpy(), shape[::-1]), np.float32)
