"""Ask an engine that emulates x86-64 whether it has AVX, without which TensorFlow aborts."""

from tfmatrix.envs.docker.engine import PLATFORM, Engine, engine_faults, run_to_end
from tfmatrix.errors import Fault

#: In the ECX register of CPUID's first leaf.
AVX_BIT = 28
# An emulator shows the host's /proc/cpuinfo, so this asks as TensorFlow does. The bytes are:
# push rbx; mov eax, 1; cpuid; mov eax, ecx; pop rbx; ret
PROBE = """\
import ctypes, mmap
page = mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
page.write(bytes.fromhex("53 b801000000 0fa2 89c8 5b c3"))
print(ctypes.CFUNCTYPE(ctypes.c_uint32)(ctypes.addressof(ctypes.c_char.from_buffer(page)))())
"""


def require_avx(engine: Engine, base: str) -> None:
    if engine.info.get("Architecture") == "x86_64":
        return
    with engine_faults("run an x86-64 container"):
        container = engine.create(base, ["python3", "-c", PROBE], platform=PLATFORM)
        try:
            printed = run_to_end(container, "the test for AVX", 120)[1].strip()
        finally:
            engine.remove(str(container.id))
    if not printed.isdigit():
        raise Fault(
            f"this Docker engine cannot run x86-64 programs: {printed[-200:]}",
            "Register QEMU for linux/amd64, or use --backend venv for the releases built for Arm.",
        )
    if not int(printed) >> AVX_BIT & 1:
        raise Fault(
            "Docker emulates an x86-64 processor without AVX here, and TensorFlow needs AVX",
            "In Docker Desktop's general settings, turn Rosetta off, so that QEMU is used. "
            "Or use --backend venv for the releases built for Arm.",
        )
