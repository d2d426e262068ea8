"""Type stubs for the extension module that tools/python/core.cpp defines."""

from collections.abc import Callable
from os import PathLike

version: str

class Error(Exception): ...

class Tensor:
    def __init__(self, dtype: str, shape: tuple[int, ...], data: bytes, /) -> None: ...
    dtype: str
    shape: list[int]
    data: bytearray

class ImportOptions:
    signature: str
    shapes: dict[str, list[int]]
    least_shapes: dict[str, list[int]]
    dimensions: dict[str, tuple[int, int]]
    operator_files: list[str | PathLike[str]]
    max_turns: int | None
    constants: dict[str, str | Tensor]
    inputs: list[str]
    outputs: list[str]
    states: dict[str, str]
    float32: bool
    microphones: dict[str, str]
    integer_io: bool
    def add_camera(self, name: str, camera: CameraOptions, /) -> None: ...

class CameraOptions:
    pixels: str
    frame: tuple[int, int] | None
    crop: tuple[int, int, int, int] | None
    bgr: bool
    def set_fit(self, fit: int, /) -> None: ...
    def set_scaling(self, mean: list[float], scale: list[float], /) -> None: ...

class MemoryOptions:
    prefetches: bool
    external: set[str]
    are_all_external: bool

class CompileOptions:
    target: str
    model: ImportOptions
    memory: MemoryOptions
    metadata: dict[str, str]
    self_test: bool
    test_inputs: list[Tensor]
    threads: int
    winograd: bool
    winograd_tile: int
    format: int | None
    outline: bool
    print_after: list[str]
    def set_weights(self, type: int, /) -> None: ...
    def set_ram(self, size: str, /) -> None: ...
    def add_pool(self, pool: str, /) -> None: ...
    def set_flash(self, size: str, /) -> None: ...
    def set_quantize(self, type: str, float_io: bool, max_error: float, /) -> None: ...
    def add_shaders(self) -> None: ...

class Examples:
    paths: list[str | PathLike[str]]
    rate: int | None
    reset: bool
    stream: bool
    def on_note(self, take: Callable[[str], None], /) -> None: ...
    def set_columns(self, columns: list[str], /) -> None: ...
    def set_pictures(
        self, fit: int, bgr: bool, mean: list[float], scale: list[float], /
    ) -> None: ...
    def add_stack(
        self, name: str, dtype: str, shape: tuple[int, ...], rows: Callable[[int, int], Tensor], /
    ) -> None: ...

def compile(
    models: list[tuple[str, bytes | str | PathLike[str]]],
    options: CompileOptions,
    examples: Examples,
    /,
) -> tuple[bytes, list[str], str]: ...

class Plan:
    def __init__(self, name: str, data: bytes, /) -> None: ...
    def select(self, name: str, /) -> None: ...
    def json(self, board: str, /) -> str: ...
    def text(self, board: str, /) -> str: ...
    def html(self, board: str, /) -> str: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    def bytes(self) -> bytes: ...

class DeviceOptions:
    gpu: str
    threads: int
    board: str
    port: str
    via: str
    operator_files: list[str | PathLike[str]]
    may_erase_rollback: bool
    def set_backend(self, name: str, /) -> None: ...
    def set_isa(self, name: str, /) -> None: ...

class Session:
    def __init__(self, plan: Plan, options: DeviceOptions, /) -> None: ...
    def write(self, inputs: list[Tensor], /) -> list[str]: ...
    def run(self) -> list[Tensor]: ...
    def dump(self) -> list[tuple[str, int, Tensor]]: ...
    def reset(self) -> None: ...
    def select(self, name: str, /) -> None: ...
    def self_test(self) -> str: ...
    def where(self) -> str: ...

def labels_in(array: Tensor, /) -> list[str]: ...
def evaluate(
    plan: Plan,
    where: DeviceOptions,
    examples: Examples,
    labels: list[str],
    other: Plan | None,
    layers: bool,
    /,
) -> tuple[str, str, str]: ...
