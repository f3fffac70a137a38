"""Growth with the number of variables, and the gain from a second rank."""

from pathlib import Path

from commands import NMC, Measured, Target, Words, install, markdown, time_command, time_nmc
from tables import count_pairs, planted, save

SAMPLES = 1000
SIZES = [25000, 50000, 200000]
RANK_SIZES = [20000, 70000]
# mpirun listens on every interface, so it gets a network of its own.
MPIRUN: Words = [
    *("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"),
    *("mpirun", "--allow-run-as-root", "--bind-to", "none", "-H", "localhost:2", "-np"),
]


def growth(folder: Path) -> tuple[Target, str]:
    rows = []
    costs = []
    for size in SIZES:
        table = save(folder, planted(SAMPLES, size))
        timing = time_nmc(["network", table], folder / "out", threads=2)
        costs.append(timing.seconds / count_pairs(size) * 1e9)
        ratio = timing.megabytes * 1e6 / table.stat().st_size
        memory = [f"{timing.megabytes:,.0f}", f"{ratio:.1f}"]
        rows.append([f"{size:,}", f"{timing.seconds:.1f}", f"{costs[-1]:.1f}", *memory])
    target = Target(
        f"`nmc network` of {SIZES[-1]:,} × 1,000, two threads",
        f"{rows[-1][1]} s",
        f"{SIZES[0]:,} variables",
        f"{costs[-1] / costs[0]:.2f} × the time per pair",
        "grows as the pairs",
        costs[-1] <= 1.1 * costs[0],
    )
    header = ["Variables", "Seconds", "ns per pair", "Peak MB", "Over the table"]
    return target, markdown(header, rows)


def ranks(folder: Path, size: int) -> Target:
    output = folder / "out"
    words: Words = [NMC, "pairs", save(folder, planted(SAMPLES, size)), "-o", output, "-q"]
    seconds = []
    edges = set()
    for count in "12":
        seconds.append(time_command([*MPIRUN, count, *words, "--threads", "1"], output, {}).seconds)
        edges.add((output / "edges.tsv").read_bytes())
    gain = seconds[0] / seconds[1]
    return Target(
        f"All pairs of {size:,} × 1,000 on two ranks",
        f"{seconds[1]:.1f} s",
        f"one rank {seconds[0]:.1f} s",
        f"{gain:.2f} × as fast, {'identical' if len(edges) == 1 else 'DIFFERENT'} edges",
        "≥ 1.8",
        gain >= 1.8 and len(edges) == 1,
    )


def measure(folder: Path, _data: Path | None) -> Measured:
    install("openmpi-bin", "iproute2")
    target, table = growth(folder)
    return Measured([target, *(ranks(folder, size) for size in RANK_SIZES)], {"growth": table})
