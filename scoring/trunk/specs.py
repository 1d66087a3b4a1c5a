"""Every trunk that a bundle may name. All are SigLIP 2 image towers."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class TrunkSpec:
    name: str  # its repository on the Hugging Face hub
    revision: str
    downloads: dict[str, str]  # each file's SHA-256
    licence: str
    file_stem: str  # of what is kept on this machine
    digest: str  # over the kept tensors, not their file, whose header may differ between versions of safetensors
    pooling_digest: str  # over those of its last step, which are read apart from the compiled blocks
    parameters: int
    size: int  # of its square input, in pixels
    patch: int
    width: int
    heads: int
    blocks: int
    first_kept_block: int  # counting from 1
    face_tokens: tuple[slice, slice]  # the rows and columns from the brows to the chin, in the standard crop

    @property
    def grid(self) -> int:
        return self.size // self.patch

    @property
    def shape(self) -> tuple[int, int]:
        """Of a face's features: each kept block's mean token, the pooled output, and each block's mean on the face."""
        return 2 * (self.blocks - self.first_kept_block + 1) + 1, self.width


SIGLIP_BASE = TrunkSpec(
    name="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    downloads={
        "model.safetensors": "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        "tokenizer.model": "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    },
    licence="Apache-2.0",
    file_stem="siglip2",
    digest="aee688559bf5e5d0849761dfdec9e14616907354e73846770047ea28d7d6b7ec",
    pooling_digest="2581fce4b0e7512ee0b5ff7163f274f2f5b03bf1ee0e9dd7dfd5f9a4ed80505e",
    parameters=92_884_224,
    size=224,
    patch=16,
    width=768,
    heads=12,
    blocks=12,
    first_kept_block=8,
    face_tokens=(slice(4, 13), slice(3, 11)),
)
SIGLIP_LARGE = TrunkSpec(
    name="google/siglip2-large-patch16-256",
    revision="787800c8990e6f058423089178e718139608408c",
    downloads={
        "model.safetensors": "fa34f822f016dbb167d8d0e3a8af99b5e199aa28573360d4295252b9ec418e2a",
        "tokenizer.model": "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    },
    licence="Apache-2.0",
    file_stem="siglip2-large",
    digest="3b90311430e01619a1f6672038b954eda4b09a47ea94b5c1129473c43057eca1",
    pooling_digest="17f12c8d51f1d381b5ad3bd939c7df75d49d990880eab1e213e48ad2ea3be5a6",
    parameters=315_956_224,
    size=256,
    patch=16,
    width=1024,
    heads=16,
    blocks=24,
    first_kept_block=17,
    face_tokens=(slice(5, 15), slice(3, 13)),
)
TRUNKS = {spec.name: spec for spec in (SIGLIP_BASE, SIGLIP_LARGE)}
DEFAULT_TRUNK = SIGLIP_BASE
