"""`Plan`, a compiled model, and `Runner`, which runs a plan on this machine or on a board."""

import json
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .bin import _core

Array = NDArray[Any]
Files = str | PathLike[str] | Sequence[str | PathLike[str]]


class Note(UserWarning):
    """A warning that the `ingot` command would print as a note, such as a lossy conversion."""


def to_tensor(values: ArrayLike) -> _core.Tensor:
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ValueError("the array has masked elements; fill them, as with filled(np.nan)")
    array = np.asarray(values)
    return _core.Tensor(
        array.dtype.name, array.shape, array.astype(array.dtype.newbyteorder("=")).tobytes()
    )


def to_paths(files: Files) -> list[str | PathLike[str]]:
    listed = [files] if isinstance(files, str | PathLike) else files
    return [Path(file).absolute() for file in listed]


def to_array(tensor: _core.Tensor) -> Array:
    return np.frombuffer(tensor.data, tensor.dtype).reshape(tensor.shape)


@dataclass(frozen=True)
class Port:
    """Describes an input or output of a plan.

    If `scale` is not zero, the tensor is quantised, and an element q represents the real value
    scale * (q - zero_point). For each of `bounded_axes`, `shape` has the largest extent.
    """

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    alias: str = ""
    scale: float = 0
    zero_point: int = 0
    labels: tuple[str, ...] = ()
    bounded_axes: tuple[int, ...] = ()

    @staticmethod
    def from_json(entry: Mapping[str, Any]) -> "Port":
        more = {key: entry[key] for key in ("alias", "scale", "zero_point") if key in entry}
        return Port(
            entry["name"],
            np.dtype(entry["dtype"]),
            tuple(entry["shape"]),
            labels=tuple(entry.get("labels", ())),
            bounded_axes=tuple(entry.get("bounded_axes", ())),
            **more,
        )


def position_of(name: str, ports: Sequence[Port]) -> int:
    for known in ([port.name for port in ports], [port.alias for port in ports]):
        if name and name in known:
            return known.index(name)
    raise KeyError(f"there is no {name!r}, only {[port.name for port in ports]}")


class Outputs:
    """The output arrays of a run, indexed by position or by name. It unpacks like a tuple."""

    def __init__(self, ports: Sequence[Port], arrays: Sequence[Array]) -> None:
        self._ports, self._arrays = ports, arrays

    def __getitem__(self, key: int | str) -> Array:
        return self._arrays[position_of(key, self._ports) if isinstance(key, str) else key]

    def __iter__(self) -> Iterator[Array]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr({port.name: array for port, array in zip(self._ports, self, strict=True)})


def device_options(
    backend: str = "auto",
    device: str = "",
    isa: str = "",
    threads: int = 0,
    board: str = "",
    port: str = "",
    via: str = "",
    erase_rollback: bool = False,
    operators: Files = (),
) -> _core.DeviceOptions:
    if sum(map(bool, (board, port, via))) > 1:
        raise ValueError("give only one of board, port and via")
    if not 0 <= threads <= 64:
        raise ValueError("a run can use 1 to 64 threads")
    options = _core.DeviceOptions()
    options.set_backend(backend)
    if isa:
        options.set_isa(isa)
    options.gpu, options.threads = device, threads
    options.board, options.port, options.via = board, port, via
    options.may_erase_rollback = erase_rollback
    options.operator_files = to_paths(operators)
    return options


class Plan:
    """A compiled model. `bytes(plan)` gives the plan file that is deployed to the device."""

    def __init__(
        self, data: bytes, name: str = "the plan", entry: str = "", operators: Files = ()
    ) -> None:
        self._plan = _core.Plan(name, data)
        self._plan.select(entry)
        facts = self.inspect()
        self.entry_points: tuple[str, ...] = tuple(facts.get("entry_points", ()))
        self.inputs = tuple(map(Port.from_json, facts["inputs"]))
        self.outputs = tuple(map(Port.from_json, facts["outputs"]))
        self.metadata: dict[str, str] = facts["metadata"]
        self.ram_bytes: int = facts["ram_bytes"]
        # The bytes that the plan uses in each of its pools, the fastest first.
        self.pools: dict[str, int] = {
            pool["name"]: pool["bytes"] for pool in facts.get("pools", ())
        }
        self.plan_bytes: int = facts["plan_bytes"]
        # If `compile` has just quantised the model, what it says about the result.
        self.quantization = ""
        # The files in which a runner on this machine finds the code of any custom operators.
        self.operators = to_paths(operators)

    def __bytes__(self) -> bytes:
        return self._plan.bytes()

    def __repr__(self) -> str:
        return f"<ingot.Plan: {self.ram_bytes:,} bytes of RAM, {self.plan_bytes:,} of flash>"

    def entry(self, name: str) -> "Plan":
        """Returns the plan with the inputs, outputs and steps of one of its `entry_points`."""
        return Plan(bytes(self), entry=name, operators=self.operators)

    def save(self, path: str | PathLike[str]) -> None:
        self._plan.save(path)

    def inspect(self, board: str = "") -> dict[str, Any]:
        """Returns the data that `ingot inspect --json` prints, as a dictionary."""
        facts: dict[str, Any] = json.loads(self._plan.json(board))
        return facts

    def report(self, board: str = "", *, html: bool = False) -> str:
        """Returns the report that `ingot inspect` prints, or its HTML page if `html` is set."""
        return self._plan.html(board) if html else self._plan.text(board)

    def runner(
        self,
        *,
        backend: Literal["auto", "cpu", "vulkan"] = "auto",
        device: str = "",
        isa: str = "",
        threads: int = 0,
        board: str = "",
        port: str = "",
        via: str = "",
        erase_rollback: bool = False,
    ) -> "Runner":
        """Loads the plan on a device. The arguments are the options of `ingot run`."""
        options = device_options(
            backend, device, isa, threads, board, port, via, erase_rollback, self.operators
        )
        return Runner(self, _core.Session(self._plan, options))

    def run(self, /, *inputs: ArrayLike, **named: ArrayLike) -> Outputs:
        """Runs the plan once from its initial state. For repeated runs, keep a `runner()`."""
        return self.runner().run(*inputs, **named)

    def self_test(self) -> str:
        """Runs the self-test on this machine. Returns its TAP report, or raises `Error`."""
        return self.runner().self_test()


class Runner:
    """A plan that is loaded on a device, and keeps its state from one run to the next.

    Used as a context manager, it closes the device and stops any emulator on exit.
    """

    def __init__(self, plan: Plan, session: _core.Session) -> None:
        self.plan = plan
        self._open: _core.Session | None = session
        self._turn = threading.Lock()
        self._entries: dict[str, Plan] = {}

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self._open = None

    @property
    def _session(self) -> _core.Session:
        if self._open is None:
            raise ValueError("the runner is closed")
        return self._open

    @property
    def device(self) -> str:
        """A description of the hardware that runs the plan, such as 'the CPU (avx2)'."""
        with self._turn:
            return self._session.where()

    def _write(self, inputs: Sequence[ArrayLike], named: Mapping[str, ArrayLike]) -> None:
        ports, given = self.plan.inputs, dict(enumerate(inputs))
        for name, values in named.items():
            if (position := position_of(name, ports)) in given:
                raise TypeError(f"the input {name!r} is given twice")
            given[position] = values
        if len(given) != len(ports):
            raise TypeError(f"the plan takes {[port.name for port in ports]}, and got {len(given)}")
        tensors = []
        for position, port in enumerate(ports):
            array = np.asarray(given[position])
            # Plain Python integers have no dtype, so they are accepted for a float input.
            is_plain = isinstance(given[position], list | tuple | int)
            is_widened = is_plain and port.dtype.kind == "f" and array.dtype.kind in "iu"
            tensors.append(to_tensor(array.astype(np.float64) if is_widened else given[position]))
        for text in self._session.write(tensors):
            warnings.warn(text, Note, stacklevel=3)

    def run(self, /, *inputs: ArrayLike, **named: ArrayLike) -> Outputs:
        """Runs the plan on inputs given by position or name, converted as in `ingot run`."""
        with self._turn:
            self._write(inputs, named)
            return Outputs(self.plan.outputs, [to_array(tensor) for tensor in self._session.run()])

    def dump(self, /, *inputs: ArrayLike, **named: ArrayLike) -> dict[str, Array]:
        """Runs the plan, and returns every model tensor that it computes, in execution order."""
        with self._turn:
            self._write(inputs, named)
            return {name: to_array(tensor) for name, _, tensor in self._session.dump()}

    def select(self, entry: str) -> None:
        """Switches to another of the plan's entry points, and keeps the state."""
        with self._turn:
            self._session.select(entry)
            if entry not in self._entries:
                self._entries[entry] = self.plan.entry(entry)
            self.plan = self._entries[entry]

    def reset(self) -> None:
        with self._turn:
            self._session.reset()

    def self_test(self) -> str:
        """Runs the self-test. Returns its TAP report, or raises `Error` for the first bad step."""
        with self._turn:
            return self._session.self_test()


def load(path: str | PathLike[str], *, operators: Files = ()) -> Plan:
    """Opens a plan file. `operators` names the host builds of any custom operators."""
    return Plan(Path(path).read_bytes(), str(path), operators=operators)
